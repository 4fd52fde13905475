"""One number for each document of a corpus, by gold and by a model, as an estimate takes them."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from segmenters.labels.classifier import Classifier
from segmenters.labels.target import Sentences, boundaries_of
from segmenters.method import Progress, part_of
from segmenters.scoring.folds import folds, split
from segmenters.scoring.spans import span_keys
from segmenters.store.folders import Model, fingerprint
from segmenters.store.loading import build
from segmenters.text.passages import passages, sentence_ranges
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Words
from segmenters.training import has_gold

MEASURES = ("any", "share", "count")

Prediction = tuple[Record, list[LabelSpan]]  # a document as the model read it, and the model's marks


@dataclass(frozen=True)
class Outcome:
    layer: str
    labels: Sequence[str]  # the label, and the stored ones that it stands for
    measure: str
    of_spans: bool

    def by_gold(self, record: Record) -> float | None:
        marks = (record.spans if self.of_spans else record.labels).get(self.layer)
        return None if marks is None else self.of(record, marks)

    def of(self, record: Record, marks: Sequence[LabelSpan]) -> float:
        marks = [mark for mark in marks if mark[2] in self.labels]
        if not marks:
            return 0.0
        words = Words(record.text)
        if self.measure == "share":
            return self._share(record, words, marks)
        if self.of_spans:
            count = len(set(span_keys(words, marks)))
        else:
            count = len(passages(words, [(*mark[:2], True) for mark in marks]).get(True, []))
        return float(count if self.measure == "count" else count > 0)

    def _share(self, record: Record, words: Words, marks: Sequence[LabelSpan]) -> float:
        if not len(words):
            return 0.0
        if not self.of_spans:
            return float(Sentences(record).carry(marks, [self.labels]).mean())
        marked = bytearray(len(words))
        for first, last in words.touched(mark[:2] for mark in marks):
            marked[first:last] = b"\1" * (last - first)
        sentences = sentence_ranges(words, boundaries_of(record))
        return sum(any(marked[first:last]) for first, last in sentences) / len(sentences)


def alike(records: Sequence[Record]) -> list[Record]:
    """Without the sentences and layers that only some have.

    A model that is helped by gold on the coded documents errs less there, and the correction would be wrong.
    """
    segmented = all(record.boundaries is not None for record in records)
    common = set.intersection(*(set(record.labels) for record in records))
    return [
        replace(
            record,
            boundaries=record.boundaries if segmented else None,
            labels={layer: record.labels[layer] for layer in common},
        )
        for record in records
    ]


def predicted_by(predictor: Any, records: Sequence[Record], progress: Progress) -> Iterator[Prediction]:
    for done, record in enumerate(records):
        progress(done / len(records), record.name)
        if isinstance(predictor, Classifier):
            record = replace(record, boundaries=boundaries_of(record))
            yield record, predictor.marks(record)
        else:
            yield record, [span[:3] for span in predictor.predict(record)]


def predicted_out_of_fold(
    records: Sequence[Record], layer: str, learn: Callable[..., Model], seed: int, progress: Progress
) -> list[Prediction]:
    """Each coded document by the fold that left it out, and each other one by a fold drawn by lot.

    A model trained on all coded documents would err in other ways than the folds', whose errors are measured.
    """
    coded = [replace(record, meta={}) for record in records if has_gold(record, layer)]
    dealt, lot = folds(coded, seed=seed), random.Random(seed)
    homes = {fingerprint(coded[at].text): number for number, fold in enumerate(dealt) for at in fold}
    numbers = [homes.setdefault(fingerprint(record.text), lot.randrange(len(dealt))) for record in records]
    bare, found = alike(records), dict[int, Prediction]()
    for number, fold in enumerate(dealt):
        report = part_of(progress, number / len(dealt), (number + 1) / len(dealt))
        predictor = build(learn(split(coded, fold)[0], progress=part_of(report, 0, 0.7)))
        places = [at for at, its in enumerate(numbers) if its == number]
        values = predicted_by(predictor, [bare[at] for at in places], part_of(report, 0.7, 1))
        found.update(zip(places, values, strict=True))
    return [found[at] for at in range(len(records))]
