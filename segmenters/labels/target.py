"""What a label model predicts, and the sentences of a record that it is asked about."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from segmenters.base import Segmenter
from segmenters.errors import SatzwerkError
from segmenters.method import Files, Training
from segmenters.sentences.suggesting import suggest
from segmenters.store.loading import load
from segmenters.text.passages import carriers, passages, sentence_ranges
from segmenters.text.record import LabelSpan, Record
from segmenters.text.scheme import SINGLE, Scheme
from segmenters.text.words import Ints, Span, Words
from segmenters.translation import gettext as _

Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]

_FILE = "target.json"


@cache
def _default_segmenter() -> Segmenter:
    return load()


def boundaries_of(record: Record) -> list[int]:
    """The record's own boundaries, else the default segmenter's."""
    return suggest(_default_segmenter(), record) if record.boundaries is None else record.boundaries


class Sentences:
    """A record's sentences that lie in a scope. None is no limit."""

    def __init__(self, record: Record, scope: Sequence[Span] | None = None) -> None:
        self._words = words = Words(record.text)
        boundaries = boundaries_of(record)
        self._ranges = sentence_ranges(words, boundaries) if len(words) else []
        self.numbers = list(range(len(self._ranges))) if scope is None else self._within(scope)
        spans = words.sentences(words.gaps(boundaries))
        self.spans = [spans[number] for number in self.numbers]
        self.texts = [" ".join(record.text[start:end].split()) for start, end in self.spans]

    def _within(self, spans: Sequence[Span]) -> list[int]:
        runs = passages(self._words, [(start, end, True) for start, end in spans])
        return carriers(self._ranges, runs.get(True, []))

    def carry(self, marks: Sequence[LabelSpan], groups: Sequence[Sequence[str]]) -> Flags:
        """For each sentence and each group of stored labels, whether it carries one of them."""
        flags = np.zeros((len(self._ranges), len(groups)), dtype=np.bool_)
        for column, group in enumerate(groups):
            for name in group:
                flags[self._within([mark[:2] for mark in marks if mark[2] == name]), column] = True
        return flags[self.numbers]


@dataclass(frozen=True)
class Target:
    """Each label comes with the stored labels that it stands for."""

    layer: str
    single: bool  # at most one label a sentence
    labels: dict[str, list[str]]  # those that the model decides on, in the order of its columns
    derived: dict[str, list[str]] = field(default_factory=dict)  # those that follow from its decisions
    scope_layer: str | None = None
    scope_labels: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, scheme: Scheme, layer: str, only: str = "") -> "Target":
        """A whole layer, or with `only` the yes-or-no question of one label, stored or derived."""
        spec = scheme.get(layer)
        if spec is None or not spec.labels:
            raise SatzwerkError(
                _('The layer "{layer}" has no labels. Use documents or a scheme that have some.').format(
                    layer=layer
                )
            )
        labels = {label.name: [label.name] for label in spec.labels if not label.any_of}
        derived = {label.name: label.any_of for label in spec.labels if label.any_of}
        if only and only not in labels | derived:
            raise SatzwerkError(
                _(
                    'The layer "{layer}" has no label "{only}". Choose one of: {labels}. A derived label '
                    "needs the scheme that defines it."
                ).format(layer=layer, only=only, labels=", ".join(labels | derived))
            )
        if only:
            labels, derived = {only: spec.stands_for(only)}, {}
        parent, label = spec.scope or (None, "")
        inside = scheme[parent].stands_for(label) if parent in scheme else [label] if parent else []
        return cls(layer, spec.kind == SINGLE and not only, labels, derived, parent, inside)

    @classmethod
    def trained_by(cls, training: Training) -> "Target":
        assert training.layer
        return cls.of(training.scheme, training.layer.name, training.settings.get("target", ""))

    @classmethod
    def read(cls, files: Files) -> "Target":
        return cls(**json.loads(files[_FILE]))

    def files(self) -> Files:
        return {_FILE: json.dumps(asdict(self)).encode()}

    @property
    def names(self) -> list[str]:
        return [*self.labels, *self.derived]

    def scope_in(self, record: Record) -> list[Span] | None:
        """The scope by the record's gold. Without gold in the layer that sets it there is no limit."""
        if self.scope_layer is None or self.scope_layer not in record.labels:
            return None
        return [mark[:2] for mark in record.labels[self.scope_layer] if mark[2] in self.scope_labels]

    def classes(self, gold: Flags) -> Ints:
        """For a single choice: each sentence's column, or the one after the last for "no label"."""
        return np.column_stack([gold, ~gold.any(axis=1)]).argmax(axis=1)

    def flags(self, classes: Ints) -> Flags:
        """The reverse of `classes`."""
        return classes[:, None] == np.arange(len(self.labels))


@dataclass
class Examples:
    """What a method learns from: each document's sentences in scope, and their gold."""

    target: Target
    documents: list[list[str]]
    gold: Flags  # a row for each of `texts`, a column for each of the target's labels

    @classmethod
    def of(cls, training: Training) -> "Examples":
        target = Target.trained_by(training)
        documents, gold = [], []
        for record in training.records:
            sentences = Sentences(record, target.scope_in(record))
            if sentences.texts:
                documents.append(sentences.texts)
                gold.append(sentences.carry(record.labels[target.layer], [*target.labels.values()]))
        if not documents:
            either = " {} ".format(_("or"))
            raise SatzwerkError(
                _(
                    'No sentence lies in the scope of the layer "{layer}". Label some as {labels} in '
                    '"{scope_layer}" first.'
                ).format(
                    layer=target.layer,
                    labels=either.join(target.scope_labels),
                    scope_layer=target.scope_layer,
                )
            )
        return cls(target, documents, np.vstack(gold))

    @property
    def texts(self) -> list[str]:
        return [text for document in self.documents for text in document]

    @property
    def lengths(self) -> list[int]:
        return [len(document) for document in self.documents]

    def by_document(self, rows: NDArray) -> list[NDArray]:
        return np.split(rows, np.cumsum(self.lengths)[:-1])
