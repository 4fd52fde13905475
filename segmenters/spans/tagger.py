"""What every span method implements."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import NamedTuple

from segmenters.labels.target import Target
from segmenters.method import Files, Training
from segmenters.scoring.spans import span_keys
from segmenters.text.passages import merged
from segmenters.text.record import LabelSpan, Link, Record
from segmenters.text.words import WORD, Span, Words

LINKS_FILE = "links.json"
LINK_METHODS = {"linear": "segmenters.spans.links.linear", "nearest": "segmenters.spans.links.nearest"}


class FoundSpan(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float


class FoundLink(NamedTuple):
    source: int  # places in the list of spans
    target: int
    label: str
    confidence: float


def stretches(text: str, scope: Sequence[Span] | None) -> list[Span]:
    """A scope in order, with those parts joined that have no word between them. None is no limit."""
    found: list[Span] = []
    for start, end in [(0, len(text))] if scope is None else merged(scope):
        while 0 < start < len(text) and text[start - 1 : start + 1].isalnum():
            start += 1  # a word belongs to where it starts
        while 0 < end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        if found and not WORD.search(text, found[-1][1], start):
            start = found.pop()[0]
        found.append((start, end))
    return found


def common_files(training: Training) -> Files:
    """What every span model holds: its layer's labels and scope and, if the gold has links, a link model."""
    target = Target.trained_by(training)
    name = training.settings.get("links")
    if name not in LINK_METHODS or not any(record.links.get(target.layer) for record in training.records):
        return target.files()
    facts, files = import_module(LINK_METHODS[name]).train(training, target.layer)
    return target.files() | files | {LINKS_FILE: json.dumps({"method": name, **facts}).encode()}


class Tagger(ABC):
    def __init__(self, files: Files) -> None:
        """`files` has the `common_files`."""
        self.target = Target.read(files)
        self.labels = list(self.target.labels)
        facts = json.loads(files.get(LINKS_FILE, b"null"))
        self.linker = facts and import_module(LINK_METHODS[facts["method"]]).load(facts, files)

    @abstractmethod
    def find(self, text: str) -> Iterable[FoundSpan]:
        """The spans of a text, which need not be normalised, in any order. None begins or ends in a word."""

    def predict(self, record: Record | str, scope: Sequence[Span] | None = None) -> list[FoundSpan]:
        """The sorted spans in scope: that of these offsets, else that of the record's gold, else all.

        Of spans that compare equal, the surest stays.
        """
        record = Record("", record) if isinstance(record, str) else record
        text = record.text
        found = [
            FoundSpan(start + first, start + last, label, confidence)
            for start, end in stretches(text, self.target.scope_in(record) if scope is None else scope)
            for first, last, label, confidence in self.find(text[start:end])
        ]
        found.sort(key=lambda span: (span.confidence, span.end - span.start))
        keys = span_keys(Words(text), (span[:3] for span in found))
        return sorted(dict(zip(keys, found, strict=True)).values())

    def link(self, text: str, spans: Sequence[LabelSpan | FoundSpan]) -> list[FoundLink]:
        """The links between these spans, which may be the model's own or a person's, in any order."""
        return sorted(self.linker.link(text, [span[:3] for span in spans])) if self.linker else []

    def marks(
        self, record: Record, scope: Sequence[Span] | None = None
    ) -> tuple[list[LabelSpan], list[Link]]:
        """The prediction as a record's spans and links."""
        spans = [span[:3] for span in self.predict(record, scope)]
        return spans, [link[:3] for link in self.link(record.text, spans)]
