"""How often a finding's intervals hold the truth, along the whole path from the draw to the groups."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from annotator.findings.estimates.answers import answer_to
from annotator.findings.estimates.evidence import EARLIER, SAMPLED, UNDRAWN, UNKNOWN, Axis, Evidence, Level
from annotator.findings.samples.design import allocated, new_strata
from benchmarks.reporting import Target, argument_parser, print_table, summarise
from segmenters.scoring.estimates import Estimate

DOCUMENTS, GROUPS = 3000, 3


@dataclass(frozen=True)
class Case:
    share: float = 0.35  # in the middle group
    draws: tuple[int, ...] = (120,)
    strata: str = ""  # "model", or "courts" of very different sizes. Each gets equally many
    picked_before: int = 0  # the documents that the model is surest of, coded by hand
    picked_after: int = 0
    uncoded: float = 0  # of the sample
    applies: float = 1  # the share of documents that have a value
    by_gold: bool = False
    amounts: bool = False  # skewed numbers in place of yes and no
    run_on_sample_only: bool = False


CASES = {
    "Simple, extended twice": Case(draws=(40, 30, 50)),
    "Equally many from courts of unequal size": Case(strata="courts"),
    "A rare label, favoured by the model": Case(share=0.06, strata="model"),
    "Picked by hand before the draw": Case(picked_before=300),
    "Picked by hand after the draw": Case(picked_after=300),
    "A third of the sample not coded": Case(draws=(150,), strata="model", uncoded=1 / 3),
    "A run on little more than the sample": Case(run_on_sample_only=True),
    "A field that is asked of half": Case(applies=0.5, draws=(150,)),
    "Grouped by a gold field": Case(by_gold=True),
    "A rare label by a gold field, some picked by hand": Case(share=0.08, by_gold=True, picked_before=100),
    "A skewed number that half have": Case(amounts=True, applies=0.5, draws=(300,)),
}


def coverage(case: Case, repeats: int, seed: int = 1) -> dict[str, list[bool]]:
    """By what is estimated, whether each interval held the true value. The model misses a third."""
    random = np.random.default_rng(seed)
    group, court = random.integers(GROUPS, size=DOCUMENTS), random.choice(3, DOCUMENTS, p=[0.7, 0.2, 0.1])
    truth = 1.0 * (random.random(DOCUMENTS) < case.share * (0.6 + 0.4 * group) * (0.8 + 0.4 * court))
    predicted = 1.0 * (random.random(DOCUMENTS) < np.where(truth, 0.67, 0.03))
    if case.amounts:
        truth = random.lognormal(group / 4, 0.7)
        predicted = 0.7 * truth * random.lognormal(0, 0.3, DOCUMENTS)
    truth[random.random(DOCUMENTS) > case.applies] = np.nan
    predicted[np.isnan(truth) ^ (random.random(DOCUMENTS) < 0.1 * (case.applies < 1))] = np.nan
    means = [float(np.nanmean(truth[group == at])) for at in range(GROUPS)]
    strata = {"": 0 * court, "courts": court, "model": (predicted > 0).astype(int)}[case.strata]
    ranking, levels = np.argsort(-predicted, kind="stable"), [Level(str(at), "", at) for at in range(GROUPS)]
    held = defaultdict(list)

    def note(what: str, found: Estimate, true: float) -> None:
        if found.low is not None and found.high is not None:
            held[what].append(found.low <= true <= found.high)

    for _repeat in range(repeats):
        order = random.permutation(DOCUMENTS)
        members = {str(one): order[strata[order] == one].tolist() for one in np.unique(strata)}
        drawn = new_strata(members, equal=True)
        for size in case.draws:
            drawn = allocated(drawn, size)
        roles = np.full(DOCUMENTS, UNDRAWN)
        roles[[pk for one in drawn for pk in one.documents[: one.drawn]]] = SAMPLED
        roles[ranking[: case.picked_before]] = EARLIER
        coded = (roles == EARLIER) | ((roles == SAMPLED) & (random.random(DOCUMENTS) >= case.uncoded))
        coded[ranking[~coded[ranking]][: case.picked_after]] = True
        in_run = coded | (random.random(DOCUMENTS) < 0.01) | (not case.run_on_sample_only)
        axis = Axis("", levels, np.where(coded, group, UNKNOWN) if case.by_gold else group, case.by_gold)
        gold, guesses = np.where(coded, truth, np.nan), np.where(in_run, predicted, np.nan)
        bounds = (None, None) if case.amounts else (0, 1)
        answer = answer_to(Evidence(order, strata, roles, coded, gold, in_run, guesses, [axis], *bounds))
        note("whole", answer.whole.figures.corrected, float(np.nanmean(truth)))
        for one, mean in zip(answer.groups, means, strict=True):
            note("groups", one.figures.corrected, mean)
        assert answer.difference
        note("difference", answer.difference.estimate, means[-1] - means[0])
        note("trend", answer.trends[0].estimate, (means[-1] - means[0]) / 2)
    return held


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--repeats", type=int, default=1000)
    options = parser.parse_args()
    rows, targets, parts = [], [], ("whole", "groups", "difference", "trend")
    for name, case in CASES.items():
        held = coverage(case, options.repeats)
        shares = [float(np.mean(held[part])) for part in parts]
        given = len(held["groups"]) / GROUPS / options.repeats
        rows.append([name, *(f"{share:.1%}" for share in (*shares, given))])
        targets.append(Target(name, min(shares), 0.92))
    print_table("Coverage of 95% intervals", ["Case", *map(str.title, parts), "Groups with one"], rows)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
