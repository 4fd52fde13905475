"""Label layers as plain data: their kinds, labels, scopes and derived labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from segmenters.passages import overlapping
from segmenters.record import SENTENCES, Record
from segmenters.words import Words

SINGLE, MULTI = "single", "multi"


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
class LayerSpec:
    name: str
    kind: str = SINGLE
    title: str = ""
    labels: list[LabelSpec] = field(default_factory=list)
    scope: tuple[str, str] | None = None  # (layer, label) that a sentence must carry in gold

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
