"""Boundaries against gold. Scores are counts, so those of documents add up to those of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from segmenters.base import Segmenter
from segmenters.method import Progress, silent
from segmenters.scoring.alignment import DEFAULT_TOLERANCE, match_gaps
from segmenters.sentences.suggesting import suggest
from segmenters.text.record import Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

ALL = "all"
NO_TYPE = gettext_lazy("no type")


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Counts:
    """A measure is None where there is nothing to divide by."""

    right: int = 0
    extra: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.extra + other.extra, self.missed + other.missed)

    @property
    def precision(self) -> float | None:
        return _share(self.right, self.right + self.extra)

    @property
    def recall(self) -> float | None:
        return _share(self.right, self.right + self.missed)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.right, 2 * self.right + self.extra + self.missed)


@dataclass(frozen=True)
class Score:
    strict: Counts = Counts()
    lenient: Counts = Counts()
    documents: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.strict + other.strict, self.lenient + other.lenient, self.documents + other.documents
        )

    def as_json(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "right", "extra", "missed")
        return {"documents": self.documents} | {
            f"{way}_{name}": getattr(counts, name)
            for way, counts in (("strict", self.strict), ("lenient", self.lenient))
            for name in names
        }


def compare(found: Sequence[int], gold: Sequence[int], tolerance: int = DEFAULT_TOLERANCE) -> Score:
    """The score of one document, from sorted gaps as `Words.gaps` gives them."""

    def counts(distance: int) -> Counts:
        right = len(match_gaps(found, gold, distance))
        return Counts(right, len(found) - right, len(gold) - right)

    return Score(counts(0), counts(tolerance), documents=1)


def score_documents(
    segmenter: Segmenter,
    records: Sequence[Record],
    tolerance: int = DEFAULT_TOLERANCE,
    progress: Progress = silent,
) -> list[Score]:
    """One score for each record. A record without gold has an empty one, which counts for nothing."""
    scores = []
    for done, record in enumerate(records):
        progress(done / len(records), _("Scoring"))
        if record.boundaries is None:
            scores.append(Score())
        else:
            words = Words(record.text)
            found = words.gaps(suggest(segmenter, record))
            scores.append(compare(found, words.gaps(record.boundaries), tolerance))
    return scores


def by_type(records: Iterable[Record], scores: Iterable[Score]) -> dict[str, Score]:
    """The sum for each `meta.type`, if any record has one, and last the sum of all."""
    sums: dict[str, Score] = {}
    for record, score in zip(records, scores, strict=True):
        name = str(record.meta.get("type") or NO_TYPE)
        name = f'"{ALL}"' if name == ALL else name
        sums[name] = sums.get(name, Score()) + score
    types = {} if set(sums) == {NO_TYPE} else dict(sorted(sums.items()))
    return types | {ALL: sum(sums.values(), Score())}
