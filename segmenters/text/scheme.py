"""Label layers as plain data: their kinds, labels, scopes and derived labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from segmenters.text.passages import overlapping
from segmenters.text.record import SENTENCES, Record
from segmenters.text.words import Words

SINGLE, MULTI, SPANS, FIELDS = "single", "multi", "spans", "fields"
FIELD_TYPES = ("choice", "choices", "yes_no", "scale", "number", "date", "text")


@dataclass
class LabelSpec:
    name: str
    title: str = ""
    colour: str = ""
    key: str = ""
    definition: str = ""
    examples: str = ""
    any_of: list[str] = field(default_factory=list)  # set on a derived label: labels of the same layer


@dataclass
class FieldSpec:
    """One question about a whole document."""

    name: str
    type: str  # one of FIELD_TYPES
    title: str = ""
    help: str = ""
    required: bool = False
    options: list[LabelSpec] = field(default_factory=list)  # of a choice, choices or scale, in their order
    when: tuple[str, str | bool] | None = None  # asked only where this earlier field has this answer


@dataclass
class LayerSpec:
    name: str
    kind: str = SINGLE
    title: str = ""
    labels: list[LabelSpec] = field(default_factory=list)
    scope: tuple[str, str] | None = None  # (layer, label) that a sentence must carry in gold
    links: list[LabelSpec] = field(default_factory=list)  # the labels of links, in a layer of spans
    fields: list[FieldSpec] = field(default_factory=list)

    def stands_for(self, label: str) -> list[str]:
        """The stored labels behind a label: itself, or those that a derived label is any of."""
        return next((spec.any_of for spec in self.labels if spec.name == label and spec.any_of), [label])


Scheme = dict[str, LayerSpec]


def infer_scheme(records: Iterable[Record]) -> Scheme:
    """The layers in these marks. One is multi-label if a word carries two of its labels on one sheet."""
    names: dict[str, set[str]] = {}
    multi: set[str] = set()
    for record in records:
        sheets = [
            *record.labels.items(),
            *((s.layer, s.labels) for s in record.sheets if s.layer != SENTENCES),
        ]
        words = Words(record.text) if sheets else None
        for layer, spans in sheets:
            names.setdefault(layer, set()).update(label for _, _, label in spans)
            if words and layer not in multi and overlapping(words, spans):
                multi.add(layer)
    return {
        layer: LayerSpec(layer, MULTI if layer in multi else SINGLE, labels=[*map(LabelSpec, sorted(labels))])
        for layer, labels in names.items()
    }
