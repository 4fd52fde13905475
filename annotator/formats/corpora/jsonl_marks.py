"""The keys "spans", "links", "values" and "evidence" of Satzwerk's corpus format."""

import math
import unicodedata
from collections.abc import Iterator
from typing import Any

from annotator.formats.checks import (
    FormatError,
    SourceText,
    Warn,
    clean_name,
    expect,
    optional,
    storable,
    whole,
)
from annotator.formats.corpora.spans import survivors, tidy
from annotator.formats.scheme_json import free_layer_name
from segmenters.text.record import LabelSpan, Link, SheetRecord
from segmenters.text.scheme import FIELDS, SPANS
from segmenters.text.words import Words
from segmenters.translation import gettext as _


def _layers(entry: dict[str, Any], key: str, dependent: str) -> Iterator[tuple[str, str]]:
    """Each layer under a key, as it is written and as it is named."""
    layers = {layer: marks for layer, marks in optional(entry, key, dict).items() if marks is not None}
    for layer, marks in optional(entry, dependent, dict).items():
        if marks and layer not in layers:
            raise FormatError(
                _('layer "{layer}" has "{dependent}" but no "{key}"').format(
                    layer=layer, dependent=dependent, key=key
                )
            )
    for layer in layers:
        yield layer, free_layer_name(clean_name(layer, _("a layer's name")))


def _listed(entry: dict[str, Any], layer: str, source: SourceText) -> tuple[list[LabelSpan], list[Link]]:
    what = _('layer "{layer}"').format(layer=layer)
    a_span, a_label = _("a span of {what}").format(what=what), _("a label of {what}").format(what=what)
    spans, links = [], []
    for row in expect(entry["spans"][layer], list, what):
        if not isinstance(row, list) or len(row) != 3:
            raise FormatError(
                _("each span of {what} must be [{shape}], not {row}").format(
                    what=what, shape="start, end, label", row=str(row)[:60]
                )
            )
        spans.append((*source.span(row[0], row[1], a_span), clean_name(row[2], a_label)))
    places = range(len(spans))
    for row in optional(optional(entry, "links", dict), layer, list):
        if not isinstance(row, list) or len(row) != 3 or row[0] not in places or row[1] not in places:
            raise FormatError(
                _(
                    "each link of {what} must be [from, to, label], with places in its list of {count} "
                    "spans counted from 0, not {row}"
                ).format(what=what, count=len(spans), row=str(row)[:60])
            )
        links.append((whole(row[0], a_span), whole(row[1], a_span), clean_name(row[2], a_label)))
    return spans, links


def span_sheets(
    annotator: str, entry: dict[str, Any], source: SourceText, words: Words, warn: Warn
) -> Iterator[SheetRecord]:
    for layer, name in _layers(entry, "spans", "links"):
        listed_spans, listed_links = _listed(entry, layer, source)
        spans, links = tidy(words, listed_spans, listed_links)
        for message, count in (
            (_('empty or doubled spans dropped from "{layer}": {count}'), len(listed_spans) - len(spans)),
            (
                _('links dropped from "{layer}", as they are doubled or lack two different ends: {count}'),
                len(listed_links) - len(links),
            ),
        ):
            if count:
                warn(message.format(layer=name, count=count))
        yield SheetRecord(annotator, name, spans=spans, links=links, kind=SPANS)


def listed_and_kept(
    entry: dict[str, Any], layer: str, source: SourceText, words: Words
) -> tuple[list[Any], list[Any]]:
    """A layer's spans and then its links, as the file lists them and as they are read, in comparable form."""
    listed_spans, listed_links = _listed(entry, layer, source)
    standing = survivors(words, listed_spans)
    spans, links = tidy(words, listed_spans, listed_links)
    return (
        [*standing, *((standing[a], standing[b], label) for a, b, label in listed_links)],
        [*spans, *((spans[a], spans[b], label) for a, b, label in links)],
    )


def _answer(value: Any, what: str) -> Any:
    if isinstance(value, list):
        return list(dict.fromkeys(clean_name(option, what) for option in value))
    if isinstance(value, str):
        return unicodedata.normalize("NFC", storable(value, what))
    if isinstance(value, dict) or (isinstance(value, float) and math.isinf(value)):
        raise FormatError(
            _("{what} must be a string, a list of strings, a number, true, false or null").format(what=what)
        )
    return value


def field_sheets(annotator: str, entry: dict[str, Any], source: SourceText) -> Iterator[SheetRecord]:
    for layer, name in _layers(entry, "values", "evidence"):
        sheet = SheetRecord(annotator, name, kind=FIELDS)
        for key, value in optional(entry["values"], layer, dict).items():
            if (field := clean_name(key, _("a field's name"))) in sheet.values:
                raise FormatError(_('two fields are named "{field}"').format(field=field))
            sheet.values[field] = _answer(value, _('the answer to "{field}"').format(field=field))
        for key, row in optional(optional(entry, "evidence", dict), layer, dict).items():
            what = _('the evidence for "{field}"').format(field=key)
            field = clean_name(key, _("a field's name"))
            if not isinstance(row, list) or len(row) != 2 or field not in sheet.values:
                raise FormatError(_("{what} must be [start, end] and belong to an answer").format(what=what))
            sheet.evidence[field] = source.span(row[0], row[1], what)
        yield sheet
