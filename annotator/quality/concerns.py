"""The warnings about annotators. docs/quality.md explains each, and benchmarks/quality.py tries them."""

import math
from collections.abc import Collection, Sequence
from statistics import median
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotator.core.web.languages import decimal, thousands
from annotator.quality.evidence import GOLD, Evidence, Work
from segmenters.scoring.counting import Counts, add

TITLES = {
    "too_fast": gettext_lazy("Too fast to have read"),
    "marks_nothing": gettext_lazy("Marks nothing"),
    "guessing": gettext_lazy("No better than guessing"),
    "far_off": gettext_lazy("Far from the others"),
    "accepts_everything": gettext_lazy("Accepts everything"),
}

FASTEST_READING, FASTEST_SKIMMING = 1500, 20_000  # words a minute
MIN_WORDS = 300  # on a shorter text, a few seconds decide the pace
RELIABLE, GOOD = 0.3, 0.6  # κ: to be a witness, and the most that is asked of anyone
STANDARD_ERRORS = 2.5
MIN_MISSED, MIN_WRONG = 8, 10  # marks
MIN_WRONG_SHARE = 0.02


class Concern(NamedTuple):
    code: str
    numbers: list[float]  # the evidence, as `worded` takes it
    sheets: list[int]  # those that show it


class BeyondChance(NamedTuple):
    kappa: float
    chances: float  # the disagreements that guessing would give: what the κ rests on
    documents: int


def _by_chance(counts: Counts) -> float:
    """Disagreements if the two people's answers were paired across different items. No bias with few."""
    keys: list[Any] = list(counts)
    items, firsts = counts["items"], [key for key in keys if key[0] == "first"]
    alike = sum(counts[key] * counts.get(("second", key[1]), 0) for key in firsts)
    return items - (alike - counts["agreement"]) / (items - 1)


def beyond_chance(evidence: Evidence, person: int, witnesses: Collection[int]) -> BeyondChance | None:
    """Cohen's κ of one person against the witnesses, pooled."""
    met = [one for other, one in evidence.meetings[person].items() if other == GOLD or other in witnesses]
    differing = chances = most = 0.0
    for subject in evidence.by_chance:
        counts: Counts = {}
        for one in met:
            add(counts, one.tally[subject])
        if counts.get("items", 0) > 1:
            differing += counts["items"] - counts["agreement"]
            chances += _by_chance(counts)
            most += counts.get("marks", math.inf)  # the words of one span are one judgment
    if chances < 1e-9:
        return None
    documents = len(set().union(*(one.documents for one in met)))
    repeats = sum(len(one.documents) for one in met) / documents
    return BeyondChance(1 - differing / chances, min(chances, most) / repeats, documents)


def reliable_core(evidence: Evidence, candidates: Collection[int]) -> dict[int, float]:
    """Those who agree with each other, and their κ. The worst leaves first, and then drags nobody down."""
    core = set(candidates)
    found = {person: beyond_chance(evidence, person, core) for person in sorted(core)}
    while True:
        kappas = {person: one.kappa for person, one in found.items() if one}
        if not kappas:
            return kappas
        worst = min(kappas, key=kappas.__getitem__)
        if kappas[worst] >= max(RELIABLE, median(kappas.values()) * 2 / 3):
            return kappas
        core.remove(worst)
        del found[worst]
        for person in core:
            if worst in evidence.meetings[person]:
                found[person] = beyond_chance(evidence, person, core)


def _guessing(evidence: Evidence, person: int, core: dict[int, float]) -> Concern | None:
    if person in core or (own := beyond_chance(evidence, person, core)) is None:
        return None
    usual = median(core.values()) if core else GOOD
    asked, numbers = min(usual, GOOD), [own.kappa, own.documents, *([usual] if core else [])]
    if asked - own.kappa <= STANDARD_ERRORS * math.sqrt((1 - asked) / own.chances):
        return None
    if own.kappa < asked / 3:
        return Concern("guessing", numbers, [])
    return Concern("far_off", numbers, []) if core and usual >= GOOD and own.kappa < usual / 2 else None


def _marks_nothing(evidence: Evidence, person: int, witnesses: Collection[int]) -> Concern | None:
    """On a document that no witness had, their usual density of marks stands in."""
    theirs = [work for other in witnesses if other != person for work in evidence.works[other]]
    density = sum(work.marks for work in theirs) / max(sum(work.words for work in theirs), 1)
    marked = sum(bool(work.marks) for work in theirs) / max(len(theirs), 1)
    due = {}
    for work in evidence.works[person]:
        seen = [marks for other, marks in work.others_marks.items() if other == GOLD or other in witnesses]
        if (expected := median(seen) if seen else density * work.words * (marked > 0.8)) >= 1:
            due[work] = expected
    empty = [work for work in due if not work.marks]
    missed = sum(due[work] for work in empty)
    if missed >= MIN_MISSED and len(empty) >= len(due) / 2 and missed >= sum(due.values()) / 2:
        numbers = [len(empty), len(evidence.works[person]), missed]
        return Concern("marks_nothing", numbers, [work.id for work in empty])
    return None


def _accepts_everything(evidence: Evidence, person: int) -> Concern | None:
    aided = {work.id: work.changed for work in evidence.works[person] if work.changed}
    changes, share = sum(one.differences for one in aided.values()), evidence.wrong_suggestions
    due = share * sum(one.size for one in aided.values())
    if share >= MIN_WRONG_SHARE and due >= MIN_WRONG and changes <= due / 10:
        untouched = [sheet for sheet, one in aided.items() if not one.differences]
        return Concern("accepts_everything", [len(aided), changes, due], untouched)
    return None


def _paces(works: Sequence[Work]) -> dict[Work, float]:
    timed = [(work, work.seconds) for work in works if work.words >= MIN_WORDS]
    return {work: 60 * work.words / max(seconds, 1) for work, seconds in timed if seconds is not None}


def _too_fast(evidence: Evidence, person: int, usual: float) -> Concern | None:
    """Some tasks need only skimming, so the limit rises with the pace of the class."""
    limit, paces = min(max(FASTEST_READING, 4 * usual), FASTEST_SKIMMING), _paces(evidence.works[person])
    fast = [work for work, pace in paces.items() if pace > limit]
    words = sum(work.words for work in fast)
    if fast and (words >= sum(work.words for work in paces) / 4 or max(paces.values()) > 5 * limit):
        seconds = sum(work.seconds or 0 for work in fast)
        return Concern("too_fast", [len(fast), words, seconds], [work.id for work in fast])
    return None


def concerns_of(evidence: Evidence) -> dict[int, list[Concern]]:
    people = list(evidence.works)
    accepting = {person: _accepts_everything(evidence, person) for person in people}
    # Two who leave the same suggestions as they are agree perfectly, and prove nothing.
    candidates = [one for one in people if not accepting[one] and not evidence.works[one][0].is_excluded]
    core, found = reliable_core(evidence, candidates), {}
    timed = {person: _paces(evidence.works[person]).values() for person in people}
    paces = {person: median(each) for person, each in timed.items() if each}
    for person in people:
        usual = median([pace for other, pace in paces.items() if other != person] or [0])
        poor = _marks_nothing(evidence, person, core or candidates) or _guessing(evidence, person, core)
        found[person] = [one for one in (_too_fast(evidence, person, usual), poor, accepting[person]) if one]
    return found


def worded(concern: Concern) -> str:
    """The evidence, in the reader's language."""
    count, second, *third = (thousands(round(number)) for number in concern.numbers)
    if concern.code in ("guessing", "far_off"):
        own, documents, *usual = concern.numbers
        text = ngettext(
            "On {count} document, agreement with reliable people or gold is κ = {kappa}. Chance gives 0.",
            "On {count} documents, agreement with reliable people or gold is κ = {kappa}. Chance gives 0.",
            round(documents),
        ).format(count=second, kappa=decimal(own, 2))
        others = [_("The others reach {kappa}.").format(kappa=decimal(one, 2)) for one in usual]
        return " ".join([text, *others])
    sheets = round(concern.numbers[0])
    if concern.code == "too_fast":
        text = ngettext(
            "{count} sheet of {words} words took {seconds} seconds: {pace} words a minute.",
            "{count} sheets of {words} words in all took {seconds} seconds: {pace} words a minute.",
            sheets,
        )
        pace = thousands(round(60 * concern.numbers[1] / max(concern.numbers[2], 1)))
        return text.format(count=count, words=second, seconds=third[0], pace=pace)
    if concern.code == "marks_nothing":
        text = _("Empty sheets: {count} of {total}. Judging by the others, about {marks} marks belong there.")
        return text.format(count=count, total=second, marks=third[0])
    text = _("Changes to the suggestions: {changes}. Judging by the others, about {due} were needed.")
    return text.format(changes=second, due=third[0])
