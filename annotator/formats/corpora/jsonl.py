"""Satzwerk's corpus format: one document a line. docs/formats.md describes the keys."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from annotator.formats.checks import (
    FormatError,
    SourceText,
    Warn,
    clean_meta,
    clean_name,
    expect,
    optional,
)
from annotator.formats.corpora import jsonl_marks
from annotator.formats.corpora.spans import in_order
from segmenters.text.record import PROVENANCES, SENTENCES, Heading, LabelSpan, PinRecord, Record, SheetRecord
from segmenters.text.scheme import FIELDS, SPANS, gold_sheets, kind_of, set_gold
from segmenters.text.words import WORD, Span, Words
from segmenters.translation import gettext as _

_MARKS = ("sentences", "labels", "spans", "links", "values", "evidence")
KEYS = ("meta", *_MARKS, "annotators", "pins", "provenance", "outline", "settled", "suggested")
MAX_LEVEL = 20


def to_record(value: Any, warn: Warn) -> Record:
    expect(value, dict, _("a document"))
    for key in ("name", "text"):
        if key not in value:
            keys = ", ".join(value) or _("none")
            raise FormatError(
                _('the document has no "{key}" (its keys are: {keys})').format(key=key, keys=keys)
            )
    for key in value:
        if key not in KEYS and key.strip().lower() in KEYS:
            raise FormatError(
                _('write the key "{key}" as "{correct}"').format(key=key, correct=key.strip().lower())
            )
    name = clean_name(value["name"], '"name"')
    marks = _MarkReader(expect(value["text"], str, '"text"'), lambda message: warn(f"{name}: {message}"))
    record = Record(name, marks.source.text, clean_meta(optional(value, "meta", dict)))
    for gold in marks.sheets("", value):
        set_gold(record, gold)
    for annotator, entry in optional(value, "annotators", dict).items():
        annotator = clean_name(annotator, _("an annotator's name"))
        expect(entry, dict, _("the entry of {annotator}").format(annotator=annotator))
        for version in [*optional(entry, "earlier", list), entry]:
            record.sheets += marks.sheets(annotator, expect(version, dict, _('an entry of "earlier"')))
    record.pins = [
        marks.pin(expect(pin, dict, _('an entry of "pins"'))) for pin in optional(value, "pins", list)
    ]
    record.outline = sorted(map(marks.heading, optional(value, "outline", list)))
    record.settled = marks.settled(optional(value, "settled", list))
    record.suggested = marks.labels(value, "suggested")
    record.provenance = marks.provenance(value, record)
    return record


class _MarkReader:
    def __init__(self, text: str, warn: Warn) -> None:
        self.source = SourceText(text)
        self.words = Words(self.source.text)
        self.warn = warn

    def _span(self, row: list[Any], what: str) -> tuple[Any, ...]:
        start, end = self.source.span(row[0], row[1], _("a span of {what}").format(what=what))
        return start, end, *(clean_name(label, _("a label of {what}").format(what=what)) for label in row[2:])

    def _spans(self, rows: Any, what: str, shape: tuple[str, ...]) -> list[Any]:
        kept: dict[tuple[Any, ...], None] = {}
        for row in expect(rows, list, what):
            if not isinstance(row, list) or len(row) != len(shape):
                raise FormatError(
                    _("each span of {what} must be [{shape}], not {row}").format(
                        what=what, shape=", ".join(shape), row=str(row)[:60]
                    )
                )
            span = self._span(row, what)
            if span in kept:
                self.warn(_("dropped the doubled span {row} of {what}").format(row=row, what=what))
            elif not WORD.search(self.source.text, span[0], span[1]):
                self.warn(
                    _("dropped the span {row} of {what}, which holds no word").format(row=row, what=what)
                )
            else:
                kept[span] = None
        return sorted(kept)

    def boundaries(self, rows: Any) -> list[int] | None:
        if rows is None:
            return None
        return self.words.boundaries(end for _, end in self._spans(rows, '"sentences"', ("start", "end")))

    def labels(self, entry: dict[str, Any], key: str = "labels") -> dict[str, list[LabelSpan]]:
        layers = {}
        for layer, rows in optional(entry, key, dict).items():
            layer = clean_name(layer, _("a layer's name"))
            if layer == SENTENCES:
                raise FormatError(_('a label layer cannot be named "{name}"').format(name=SENTENCES))
            if layer in layers:
                raise FormatError(_('two layers are named "{layer}"').format(layer=layer))
            if rows is not None:
                layers[layer] = self._spans(
                    rows, _('layer "{layer}"').format(layer=layer), ("start", "end", "label")
                )
        return layers

    def sheets(self, annotator: str, entry: dict[str, Any]) -> Iterator[SheetRecord]:
        sheets = [SheetRecord(annotator, layer, labels=spans) for layer, spans in self.labels(entry).items()]
        if (boundaries := self.boundaries(entry.get("sentences"))) is not None:
            sheets.insert(0, SheetRecord(annotator, SENTENCES, boundaries))
        sheets += jsonl_marks.span_sheets(annotator, entry, self.source, self.words, self.warn)
        sheets += jsonl_marks.field_sheets(annotator, entry, self.source)
        for layer, count in Counter(sheet.layer for sheet in sheets).items():
            if count > 1:
                raise FormatError(_('two layers are named "{layer}"').format(layer=layer))
        for sheet in sheets:
            facts = optional(optional(entry, "sheets", dict), sheet.layer, dict)
            if facts.get("round") is not None:
                sheet.round = clean_name(facts["round"], '"round"')
            if facts.get("round_number") is not None:
                sheet.round_number = expect(facts["round_number"], int, '"round_number"')
            if facts.get("guidelines") is not None:
                sheet.guidelines = expect(facts["guidelines"], int, '"guidelines"')
                if not 0 < facts["guidelines"] < 1_000_000:
                    raise FormatError(_('"guidelines" must be a version number, counted from 1'))
            if facts.get("suggestions") is not None:
                sheet.suggestions = clean_name(facts["suggestions"], '"suggestions"')
            yield sheet

    def pin(self, entry: dict[str, Any]) -> PinRecord:
        scope = entry.get("scope")
        return PinRecord(
            round=clean_name(entry.get("round"), _("a pin's round")),
            layer=clean_name(entry.get("layer"), _("a pin's layer")),
            boundaries=self.boundaries(entry.get("sentences")),
            scope=None if scope is None else self._spans(scope, '"scope"', ("start", "end")),
        )

    def heading(self, row: Any) -> Heading:
        if not isinstance(row, list) or len(row) != 3 or row[2] not in range(1, MAX_LEVEL + 1):
            raise FormatError(
                _('each entry of "outline" must be [start, end, level from 1 to {limit}]').format(
                    limit=MAX_LEVEL
                )
            )
        return *self.source.span(row[0], row[1], _("a heading")), int(row[2])

    def settled(self, rows: list[Any]) -> dict[int, bool]:
        offsets: dict[bool, list[int]] = {False: [], True: []}
        for row in rows:
            if not isinstance(row, list) or len(row) != 2 or not isinstance(row[1], bool):
                raise FormatError(_('each entry of "settled" must be [offset, true or false]'))
            offsets[row[1]].append(self.source.span(row[0], row[0], _('an entry of "settled"'))[0])
        return {at: is_cut for is_cut, found in offsets.items() for at in self.words.boundaries(found)}

    def provenance(self, value: dict[str, Any], record: Record) -> dict[str, list[str]]:
        """The file lists it in the order of its own spans, which reading sorts, moves and may drop."""
        layers = {}
        for layer, origins in optional(value, "provenance", dict).items():
            what = _('the provenance of "{layer}"').format(layer=layer)
            if any(origin not in PROVENANCES for origin in expect(origins, list, what)):
                raise FormatError(
                    _("{what} may only hold {provenances}").format(
                        what=what, provenances=", ".join(PROVENANCES)
                    )
                )
            name = clean_name(layer, _("a layer's name"))
            marks: list[Any]
            kept: list[Any]
            if name in record.spans:
                marks, kept = jsonl_marks.listed_and_kept(value, layer, self.source, self.words)
            elif name in record.values:
                marks = kept = list(record.values[name])
            elif layer == SENTENCES:
                ends = [self._span(row, what)[1] for row in value.get("sentences") or []]
                marks = [mark for end in ends for mark in self.words.boundaries([end])]
                kept = record.boundaries or []
            else:
                marks = [self._span(row, what) for row in optional(value, "labels", dict).get(layer) or []]
                kept = record.labels.get(name, [])
            if len(origins) != len(marks):
                raise FormatError(
                    _("{what} has {origins} entries for {marks} gold marks").format(
                        what=what, origins=len(origins), marks=len(marks)
                    )
                )
            origin_of = dict(zip(marks, origins, strict=True))
            layers[name] = [origin_of[mark] for mark in kept]
        return layers


def write(record: Record) -> str:
    """One line, with its line end. The same record always gives the same line."""
    words = Words(record.text)

    def sentences(boundaries: list[int]) -> list[Span]:
        return words.sentences(words.gaps(boundaries))

    def add_marks(entry: dict[str, Any], sheet: SheetRecord) -> None:
        kind = kind_of(sheet)
        if kind == SENTENCES:
            entry["sentences"] = sentences(sheet.boundaries)
            return
        parts: dict[str, Any] = {"labels": sorted(sheet.labels)}
        if kind == SPANS:
            parts = {"spans": sheet.spans, "links": sheet.links or None}
        elif kind == FIELDS:
            parts = {"values": sheet.values, "evidence": dict(sorted(sheet.evidence.items())) or None}
        for key, marks in parts.items():
            if marks is not None:
                entry.setdefault(key, {})[sheet.layer] = marks

    def add(entry: dict[str, Any], sheet: SheetRecord) -> dict[str, Any]:
        add_marks(entry, in_order(sheet)[0])
        facts = {"round": sheet.round, "guidelines": sheet.guidelines, "suggestions": sheet.suggestions}
        if sheet.round_number is not None:
            facts["round_number"] = sheet.round_number
        entry.setdefault("sheets", {})[sheet.layer] = facts
        return entry

    line: dict[str, Any] = {"name": record.name, "text": record.text}
    line["meta"] = json.loads(json.dumps(record.meta, sort_keys=True))
    provenance = dict(sorted(record.provenance.items()))
    for gold in sorted(gold_sheets(record), key=lambda sheet: (sheet.layer != SENTENCES, sheet.layer)):
        gold, places = in_order(gold)
        add_marks(line, gold)
        if places and len(provenance.get(gold.layer, [])) == len(places):
            provenance[gold.layer] = [provenance[gold.layer][place] for place in places]
    if provenance:
        line["provenance"] = provenance
    if record.outline:
        line["outline"] = sorted(record.outline)
    if record.settled:
        line["settled"] = sorted(record.settled.items())
    if record.suggested:
        line["suggested"] = {layer: sorted(spans) for layer, spans in sorted(record.suggested.items())}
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
    written = json.dumps(line, ensure_ascii=False)
    for char in "\x85\u2028\u2029":  # other people's readers take these for line ends
        written = written.replace(char, f"\\u{ord(char):04x}")
    return written + "\n"
