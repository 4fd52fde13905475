"""Layers as plain data: their kinds, labels, scopes, derived labels, links and fields."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from segmenters.text.passages import overlapping
from segmenters.text.record import SENTENCES, Record, SheetRecord
from segmenters.text.words import Words

SINGLE, MULTI, SPANS, FIELDS = "single", "multi", "spans", "fields"
FIELD_TYPES = ("choice", "choices", "yes_no", "scale", "number", "date", "text")
WITH_OPTIONS = ("choice", "choices", "scale")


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


def kind_of(sheet: SheetRecord) -> str:
    """SENTENCES, SPANS, FIELDS, or SINGLE for any layer of labels."""
    if sheet.layer == SENTENCES:
        return SENTENCES
    return sheet.kind or (SPANS if sheet.spans else FIELDS if sheet.values else SINGLE)


def gold_sheets(record: Record) -> list[SheetRecord]:
    """A record's gold in the shape of sheets by nobody. They share their lists with the record."""
    return [
        *([] if record.boundaries is None else [SheetRecord("", SENTENCES, record.boundaries)]),
        *(SheetRecord("", layer, labels=labels) for layer, labels in record.labels.items()),
        *(
            SheetRecord("", layer, spans=spans, links=record.links.get(layer, []), kind=SPANS)
            for layer, spans in record.spans.items()
        ),
        *(
            SheetRecord("", layer, values=values, evidence=record.evidence.get(layer, {}), kind=FIELDS)
            for layer, values in record.values.items()
        ),
    ]


def set_gold(record: Record, sheet: SheetRecord) -> None:
    """Makes a sheet's marks the record's gold in that layer."""
    kind = kind_of(sheet)
    if kind == SENTENCES:
        record.boundaries = sheet.boundaries
    elif kind == SPANS:
        record.spans[sheet.layer] = sheet.spans
        record.links |= {sheet.layer: sheet.links} if sheet.links else {}
    elif kind == FIELDS:
        record.values[sheet.layer] = sheet.values
        record.evidence |= {sheet.layer: sheet.evidence} if sheet.evidence else {}
    else:
        record.labels[sheet.layer] = sheet.labels


def is_iso_date(value: Any) -> bool:
    try:
        return datetime.date.fromisoformat(value).isoformat() == value
    except (TypeError, ValueError):
        return False


def _natural(name: str) -> list[str]:
    """Sorts art-5 before art-12."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)] + [name]


def _type_of(value: Any) -> str:
    if isinstance(value, str):
        return "date" if is_iso_date(value) else "text"
    return "yes_no" if isinstance(value, bool) else "choices" if isinstance(value, list) else "number"


def infer_field(name: str, answers: Sequence[Any]) -> FieldSpec:
    """The type that most of these answers have. Strings are a choice if they are short, and few or recur."""
    types = Counter(_type_of(answer) for answer in answers if answer is not None)
    if types["text"]:
        types["choices" if types["choices"] else "text"] += types.pop("text") + types.pop("date", 0)
    found = next((found for found, _ in types.most_common(1)), "text")
    given = [one for answer in answers for one in (answer if isinstance(answer, list) else [answer])]
    given = [one for one in given if isinstance(one, str)]
    options = sorted(set(given), key=_natural)
    named = all(0 < len(one) <= 80 and one == one.strip() and one.isprintable() for one in options)
    if found == "text" and named and 0 < len(options) <= max(12, min(200, len(given) // 2)):
        found = "choice"
    return FieldSpec(name, found, options=[*map(LabelSpec, options)] if found in WITH_OPTIONS else [])


def infer_scheme(records: Iterable[Record]) -> Scheme:
    """The layers in these marks. One is multi-label if a word carries two of its labels on one sheet."""
    scheme: Scheme = {}
    labels: dict[str, set[str]] = {}
    links: dict[str, set[str]] = {}
    answers: dict[str, dict[str, list[Any]]] = {}
    for record in records:
        words = None
        for sheet in (*gold_sheets(record), *record.sheets):
            if sheet.layer == SENTENCES:
                continue
            layer = scheme.setdefault(sheet.layer, LayerSpec(sheet.layer, kind_of(sheet)))
            labels.setdefault(layer.name, set()).update(mark[2] for mark in (*sheet.labels, *sheet.spans))
            links.setdefault(layer.name, set()).update(link[2] for link in sheet.links)
            for name, answer in sheet.values.items():
                answers.setdefault(layer.name, {}).setdefault(name, []).append(answer)
            if layer.kind == SINGLE and len(sheet.labels) > 1:
                words = words or Words(record.text)
                layer.kind = MULTI if overlapping(words, sheet.labels) else SINGLE
    for layer in scheme.values():
        layer.labels = [*map(LabelSpec, sorted(labels[layer.name]))]
        layer.links = [*map(LabelSpec, sorted(links[layer.name]))]
        layer.fields = [infer_field(name, found) for name, found in answers.get(layer.name, {}).items()]
    return scheme
