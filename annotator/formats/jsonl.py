"""Satzwerk's corpus format: one document a line. docs/formats.md describes the keys."""

import json
from collections.abc import Iterator
from typing import Any

from annotator.formats.checks import FormatError, SourceText, Warn, clean_meta, clean_name, expect, parse_json
from segmenters.record import SENTENCES, LabelSpan, PinRecord, Record, SheetRecord
from segmenters.words import WORD, Span, Words


def read(source: str, stem: str, warn: Warn) -> list[Record]:
    records = []
    # Not splitlines(): a text may hold U+2028 or a form feed as it is.
    for number, line in enumerate(source.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            value = parse_json(line, number)
            try:
                records.append(to_record(value, warn))
            except FormatError as error:
                raise FormatError(f"line {number}: {error}") from None
    return records


def to_record(value: Any, warn: Warn) -> Record:
    expect(value, dict, "a document")
    for key in ("name", "text"):
        if key not in value:
            raise FormatError(f'the document has no "{key}" (its keys are: {", ".join(value) or "none"})')
    name = clean_name(value["name"], '"name"')
    marks = _MarkReader(expect(value["text"], str, '"text"'), lambda message: warn(f"{name}: {message}"))
    record = Record(name, marks.source.text, clean_meta(_optional(value, "meta", dict)))
    record.boundaries = marks.boundaries(value.get("sentences"))
    record.labels = marks.labels(value)
    for annotator, entry in _optional(value, "annotators", dict).items():
        annotator = clean_name(annotator, "an annotator's name")
        expect(entry, dict, f"the entry of {annotator}")
        for version in [*_optional(entry, "earlier", list), entry]:
            record.sheets += marks.sheets(annotator, expect(version, dict, 'an entry of "earlier"'))
    record.pins = [marks.pin(expect(pin, dict, 'an entry of "pins"')) for pin in _optional(value, "pins", list)]
    return record


def _optional(value: dict[str, Any], key: str, kind: type) -> Any:
    return kind() if value.get(key) is None else expect(value[key], kind, f'"{key}"')


class _MarkReader:
    def __init__(self, text: str, warn: Warn) -> None:
        self.source = SourceText(text)
        self.words = Words(self.source.text)
        self.warn = warn

    def _spans(self, rows: Any, what: str, shape: tuple[str, ...]) -> list[Any]:
        kept: dict[tuple[Any, ...], None] = {}
        for row in expect(rows, list, what):
            if not isinstance(row, list) or len(row) != len(shape):
                raise FormatError(f"each span of {what} must be [{', '.join(shape)}], not {str(row)[:60]}")
            start, end = self.source.span(row[0], row[1], f"a span of {what}")
            span = (start, end, *(clean_name(label, f"a label of {what}") for label in row[2:]))
            if span in kept:
                self.warn(f"dropped the doubled span {row} of {what}")
            elif not WORD.search(self.source.text, start, end):
                self.warn(f"dropped the span {row} of {what}, which holds no word")
            else:
                kept[span] = None
        return sorted(kept)

    def boundaries(self, rows: Any) -> list[int] | None:
        if rows is None:
            return None
        return self.words.boundaries(end for _, end in self._spans(rows, '"sentences"', ("start", "end")))

    def labels(self, entry: dict[str, Any]) -> dict[str, list[LabelSpan]]:
        layers = {}
        for layer, rows in _optional(entry, "labels", dict).items():
            layer = clean_name(layer, "a layer's name")
            if layer == SENTENCES:
                raise FormatError(f'a label layer cannot be named "{SENTENCES}"')
            layers[layer] = self._spans(rows, f'layer "{layer}"', ("start", "end", "label"))
        return layers

    def sheets(self, annotator: str, entry: dict[str, Any]) -> Iterator[SheetRecord]:
        sheets = [SheetRecord(annotator, layer, labels=spans) for layer, spans in self.labels(entry).items()]
        if (boundaries := self.boundaries(entry.get("sentences"))) is not None:
            sheets.insert(0, SheetRecord(annotator, SENTENCES, boundaries))
        for sheet in sheets:
            facts = _optional(_optional(entry, "sheets", dict), sheet.layer, dict)
            if facts.get("round") is not None:
                sheet.round = clean_name(facts["round"], '"round"')
            if facts.get("guidelines") is not None:
                sheet.guidelines = expect(facts["guidelines"], int, '"guidelines"')
                if not 0 < facts["guidelines"] < 1_000_000:
                    raise FormatError('"guidelines" must be a version number, counted from 1')
            if facts.get("suggestions") is not None:
                sheet.suggestions = clean_name(facts["suggestions"], '"suggestions"')
            yield sheet

    def pin(self, entry: dict[str, Any]) -> PinRecord:
        scope = entry.get("scope")
        return PinRecord(
            round=clean_name(entry.get("round"), "a pin's round"),
            layer=clean_name(entry.get("layer"), "a pin's layer"),
            boundaries=self.boundaries(entry.get("sentences")),
            scope=None if scope is None else self._spans(scope, '"scope"', ("start", "end")),
        )


def write(record: Record) -> str:
    """One line, with its line end. The same record always gives the same line."""
    words = Words(record.text)

    def sentences(boundaries: list[int]) -> list[Span]:
        return words.sentences(words.gaps(boundaries))

    def add(entry: dict[str, Any], sheet: SheetRecord) -> dict[str, Any]:
        if sheet.layer == SENTENCES:
            entry["sentences"] = sentences(sheet.boundaries)
        else:
            entry.setdefault("labels", {})[sheet.layer] = sorted(sheet.labels)
        facts = {"round": sheet.round, "guidelines": sheet.guidelines, "suggestions": sheet.suggestions}
        entry.setdefault("sheets", {})[sheet.layer] = facts
        return entry

    line: dict[str, Any] = {"name": record.name, "text": record.text}
    line["meta"] = json.loads(json.dumps(record.meta, sort_keys=True))
    if record.boundaries is not None:
        line["sentences"] = sentences(record.boundaries)
    if record.labels:
        line["labels"] = {layer: sorted(spans) for layer, spans in sorted(record.labels.items())}
    latest = {(sheet.annotator, sheet.layer): sheet for sheet in record.sheets}
    for sheet in sorted(record.sheets, key=lambda sheet: (sheet.annotator, sheet.layer)):
        entry = line.setdefault("annotators", {}).setdefault(sheet.annotator, {})
        if latest[sheet.annotator, sheet.layer] is sheet:
            add(entry, sheet)
        else:
            entry.setdefault("earlier", []).append(add({}, sheet))
    for pin in sorted(record.pins, key=lambda pin: (pin.layer, pin.round)):
        pinned = None if pin.boundaries is None else sentences(pin.boundaries)
        line.setdefault("pins", []).append(
            {"round": pin.round, "layer": pin.layer, "sentences": pinned, "scope": pin.scope}
        )
    return json.dumps(line, ensure_ascii=False) + "\n"
