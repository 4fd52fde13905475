"""Counting a model beside the annotators of the same documents. It needs no database."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from annotator.agreement.scores import value_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.tallies import Counting, Rated, Subject, Tally
from segmenters.scoring.alternative_annotator import Duels, duels_of
from segmenters.scoring.counting import Counts, add
from segmenters.scoring.measures import ON_ITEMS
from segmenters.scoring.resampling import CountTable, Estimate

EVERYONE = 0  # stands among people's ids


class Contrast(NamedTuple):
    """The model and people, each against the same thing on the same documents."""

    model: Estimate
    people: Estimate
    difference: Estimate
    documents: int


class Standing(NamedTuple):
    with_people: Contrast | None
    with_gold: Contrast | None
    duels: Duels


def decided_by(subjects: list[Subject], layer: LayerDefinition, labels: Collection[int]) -> list[Subject]:
    """Those that a model of these labels has a say on."""
    return [
        one
        for one in subjects
        for needed in [layer.labels[one.id].stands_for if one.id else layer.settable().keys()]
        if one.id in labels or set(needed) <= set(labels)
    ]


def _pooled(tallies: list[Counts], weight: float) -> Counts:
    counts: Counts = {}
    for more in tallies:
        add(counts, more)
    return {key: amount * weight for key, amount in counts.items()}


def _has_marks(counts: Counts) -> bool:
    return bool(counts.get("marks") or counts.get("links"))


class Beside:
    """Takes documents one by one and keeps only their counts."""

    def __init__(self, subjects: list[Subject]) -> None:
        self.subjects = subjects
        self._tables: dict[int, CountTable] = defaultdict(CountTable)
        self._sizes: dict[int, int] = defaultdict(int)
        # By subject, person, and whether it is against gold: the model's row and the people's.
        self._rows: dict[tuple[int, int, bool], list[tuple[int, int]]] = defaultdict(list)
        self._scores: dict[tuple[int, int], list[tuple[float, float]]] = defaultdict(list)

    def _keep(self, subject: Subject, person: int, with_gold: bool, model: Counts, people: Counts) -> None:
        if subject.headline in ON_ITEMS and not ("items" in model and "items" in people):
            return
        for counts in (model, people):
            self._tables[subject.id].append(counts)
        self._sizes[subject.id] += 2
        last = self._sizes[subject.id] - 1
        self._rows[subject.id, person, with_gold].append((last - 1, last))

    def add(self, counting: Counting, model: Rated, people: Mapping[int, Rated], gold: Rated | None) -> None:
        with_model = {person: counting.tally([own, model]) for person, own in people.items()}
        if len(people) >= 2:
            pairs = {}
            for one, other in combinations(people, 2):
                pairs[one, other] = pairs[other, one] = counting.tally([people[one], people[other]])
            together = counting.tally(list(people.values()))
            for subject in self.subjects:
                self._add_people(subject, with_model, pairs, together)
        if gold and people:
            # The scope is the people's, for the model too.
            latest = max(people.values(), key=lambda own: own.pin)
            gold = Rated(gold.marks, latest.pinned, latest.pin)
            of_model = counting.tally([model, gold])
            of_people = {person: counting.tally([own, gold]) for person, own in people.items()}
            for subject in self.subjects:
                each = {person: tally[subject.id] for person, tally in of_people.items()}
                each[EVERYONE] = _pooled(list(each.values()), 1 / len(people))
                for person, counts in each.items():
                    self._keep(subject, person, True, of_model[subject.id], counts)

    def _add_people(
        self,
        subject: Subject,
        with_model: Mapping[int, Tally],
        pairs: Mapping[tuple[int, int], Tally],
        together: Tally,
    ) -> None:
        of_model, count = {person: tally[subject.id] for person, tally in with_model.items()}, len(with_model)
        # A document weighs as much on the model's side as in the annotators' own figure.
        weight = 1 / count if subject.headline in ON_ITEMS else (count - 1) / 2
        self._keep(subject, EVERYONE, False, _pooled(list(of_model.values()), weight), together[subject.id])
        # Where nobody marked anything all would tie, and a model that never marks a rare label would pass.
        is_blank = any(name.endswith("_f1") for name in subject.readings) and not any(
            map(_has_marks, of_model.values())
        )
        for person, counts in of_model.items():
            others = {one: pairs[person, one][subject.id] for one in of_model if one != person}
            self._keep(subject, person, False, counts, _pooled(list(others.values()), 1 / (count - 1)))
            if not is_blank and (
                scores := _scores(subject, [(of_model[one], others[one]) for one in others])
            ):
                self._scores[subject.id, person].append(scores)

    def standings(self) -> dict[int, dict[int, Standing]]:
        """By subject and person."""
        found: dict[int, dict[int, Standing]] = {}
        for subject in self.subjects:
            people = sorted({EVERYONE, *(person for one, person, _gold in self._rows if one == subject.id)})
            found[subject.id] = {
                person: Standing(
                    self._contrast(subject, person, False),
                    self._contrast(subject, person, True),
                    duels_of(self._scores.get((subject.id, person), [])),
                )
                for person in people
            }
        return found

    def _contrast(self, subject: Subject, person: int, with_gold: bool) -> Contrast | None:
        if not (rows := self._rows.get((subject.id, person, with_gold))):
            return None
        model, people, difference = self._tables[subject.id].contrast(rows, subject.headline)
        return Contrast(model, people, difference, len(rows))


def _scores(subject: Subject, against: list[tuple[Counts, Counts]]) -> tuple[float, float] | None:
    """The model's and one person's mean agreement with each of the others, on one document."""
    if subject.headline in ON_ITEMS:
        # An answer that the person gave and the model did not counts against the model.
        shares = [
            (model.get("agreement", 0) / own["items"], own["agreement"] / own["items"])
            for model, own in against
            if own.get("items")
        ]
    else:
        shares = [(_f1(subject.headline, model), _f1(subject.headline, own)) for model, own in against]
    return (fmean(one[0] for one in shares), fmean(one[1] for one in shares)) if shares else None


def _f1(measure: str, counts: Counts) -> float:
    """Two sheets without a mark agree."""
    value = value_of(measure, [counts])
    return 1 if value is None else value
