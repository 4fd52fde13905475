"""How often the warnings about annotators catch and accuse wrongly, and what weighted votes gain.

Run it from the repository's root: python -m benchmarks.quality --check
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator

import benchmarks.installation  # noqa: F401
from annotator.curation.weighing import propose, weights_of
from annotator.quality.concerns import concerns_of
from benchmarks.reporting import Target, argument_parser, print_table, summarise
from tests.simulated_class import CARELESS, KINDS, Class

SETTINGS = {  # people, documents, and annotators for each
    "6 people, 20 documents, all": (6, 20, 6),
    "6 people, 30 documents, pairs": (6, 30, 2),
    "30 people, 100 documents, threes": (30, 100, 3),
    "6 people, 3 documents, all": (6, 3, 6),
}


def classes(kind: str, setting: str, way: str, runs: int, seed: int) -> Iterator[Class]:
    """The first two people are careless. The others get 5 to 15% of their decisions wrong."""
    people, documents, each = SETTINGS[setting]
    for run in range(runs):
        draw = random.Random(f"{kind} {setting} {way} {seed} {run}")
        ways = [way, way, 0.15, *(draw.uniform(0.05, 0.15) for _ in range(people - 3))]
        yield Class(kind, ways, documents, each, draw.getrandbits(32))


def warned(kind: str, setting: str, runs: int, seed: int) -> Counter[str]:
    found: Counter[str] = Counter()
    for way, codes in CARELESS.items():
        for one in classes(kind, setting, way, runs, seed):
            for person, concerns in concerns_of(one.evidence()).items():
                if person <= 2:
                    found[way] += any(concern.code in codes for concern in concerns)
                else:
                    found.update(careful=1, accused=bool(concerns))
    return found


def proposed(kind: str, setting: str, runs: int, seed: int) -> Counter[str]:
    """Over the disputes. A plain majority that ties is right as often as a lot among the tied would be."""
    found: Counter[str] = Counter()
    for one in classes(kind, setting, "guesses", runs, seed):
        voted = [one.voted(given) for _truth, _suggested, given in one.work]
        competence = weights_of(enumerate(voted)).competence
        assert competence
        for (truth, _suggested, _given), (voters, comparison, _items) in zip(one.work, voted, strict=True):
            places = one.voted({0: truth}).comparison.places
            right = {(at.start, at.end, at.detail): at.votes[0] for at in places}
            for dispute in comparison.disputes:
                true = tuple(right.get((at.start, at.end, at.detail), frozenset()) for at in dispute.places)
                versions = Counter(zip(*(place.votes for place in dispute.places), strict=True))
                tied = [version for version, votes in versions.items() if votes == max(versions.values())]
                proposal = propose(competence, dispute, voters)
                assert proposal
                is_right, is_sure = proposal.version == true, proposal.is_sure
                found.update(all=1, weighted=is_right, sure=is_sure, sure_and_right=is_sure and is_right)
                found["plain"] += (true in tied) / len(tied)  # type: ignore[assignment]
    return found


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--runs", type=int, default=10, help="classes for each kind, setting and way")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    runs, rows, votes, targets = options.runs, [], [], []
    for setting, (_people, documents, _each) in SETTINGS.items():
        for kind in KINDS:
            found = warned(kind, setting, runs, options.seed)
            caught = [found[way] / (2 * runs) for way in CARELESS]
            accused = f"{found['accused']} of {found['careful']}"
            rows.append([setting, kind, *(f"{share:.0%}" for share in caught), accused])
            wrongly = found["accused"] / found["careful"]
            targets.append(Target(f"{setting}, {kind}: accused wrongly", wrongly, 0.01, True, 3))
            if documents >= 20:
                targets.append(Target(f"{setting}, {kind}: caught", sum(caught) / len(caught), 0.8))
                found = proposed(kind, setting, runs, options.seed)
                shares = [found[name] / found["all"] for name in ("plain", "weighted", "sure")]
                right = f"{found['sure_and_right'] / found['sure']:.1%}" if found["sure"] else "–"
                votes.append([setting, kind, *(f"{share:.1%}" for share in shares), right])
    print_table("Careless people caught", ["Class", "Kind", *CARELESS, "Careful people accused"], rows)
    header = ["Class", "Kind", "Plain majority", "Weighted", "Sure", "Right where sure"]
    print_table("Disputes settled rightly, with two who guess", header, votes)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
