"""The JSON of Moser's corpus: a text, and the last token of each of its sentences."""

import json
from typing import Any

from annotator.formats.checks import SourceText, clean_name, expect, optional
from segmenters.sentences.thesis_corpus import TYPES
from segmenters.text.record import Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and "Text" in value and not {"name", "Name"} & value.keys()


def to_record(value: dict[str, Any], stem: str) -> Record:
    source = SourceText(expect(value["Text"], str, '"Text"'))
    ends = []
    for number, mark in enumerate(optional(value, "Annotations", list), 1):
        what = _("annotation {number}").format(number=number)
        ends.append(source.span(expect(mark, dict, what).get("start"), mark.get("end"), what)[1])
    prefix, underscore, _rest = stem.partition("_")
    return Record(
        name=clean_name(stem, _("the file's name")),
        text=source.text,
        meta={"type": TYPES[prefix]} if underscore and prefix in TYPES else {},
        # Even a single sentence has a last token, so no annotation at all means "not annotated".
        boundaries=Words(source.text).boundaries(ends) if ends else None,
    )


def write(record: Record) -> str:
    words = Words(record.text)
    last_words = [] if record.boundaries is None else [*words.gaps(record.boundaries), len(words)]
    spans = [(int(words.starts[gap - 1]), int(words.ends[gap - 1])) for gap in last_words]
    marks = [
        {"annotation": record.text[start:end], "end": end, "start": start, "type": "SBD"}
        for start, end in spans
    ]
    return json.dumps({"Annotations": marks, "Text": record.text}, ensure_ascii=False) + "\n"
