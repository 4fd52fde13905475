"""The most frequent answer, or for ordered answers the median, whatever the text."""

import json
from statistics import fmean, median_low
from typing import Any

from segmenters.fields.answerer import Answer, Answerer, decide
from segmenters.fields.form import QUANTITIES, Column, categories, columns
from segmenters.method import Files, Settings, Training
from segmenters.text.record import Record

_FILE = "shares.json"


class Majority(Answerer):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        stored = json.loads(files[_FILE])
        self.answers = {
            spec.name: Answer(*stored[spec.name])
            if spec.type in QUANTITIES
            else decide(spec, stored[spec.name])
            for spec in self.form.fields
            if spec.name in stored
        }

    def judge(self, record: Record) -> dict[str, Answer]:
        return dict(self.answers)


def _summary(column: Column) -> list[Any]:
    if column.spec.type in QUANTITIES:
        middle = median_low(column.answers)
        return [middle, fmean(answer == middle for answer in column.answers)]
    given = [answer if isinstance(answer, list) else [answer] for answer in column.answers]
    return [fmean(option in answer for answer in given) for option in categories(column.spec)]


def train(training: Training) -> Files:
    form, found = columns(training)
    return form.files() | {_FILE: json.dumps({one.spec.name: _summary(one) for one in found}).encode()}


def load(files: Files, settings: Settings) -> Majority:
    return Majority(files)
