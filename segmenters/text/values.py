"""Answers to the fields of a coding form: which are asked, how they are stored, and how people type them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from segmenters.text.record import Answers
from segmenters.text.scheme import FieldSpec, is_iso_date
from segmenters.text.typed import MAX_DIGITS, BadValue, parse_date, parse_number, parse_yes_no
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_TEXT = 10_000
CANNOT_TELL = frozenset(["cannot tell", "can't tell", "nicht feststellbar", "nicht erkennbar", "?"])
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def asked(fields: Sequence[FieldSpec], answers: Answers) -> list[FieldSpec]:
    """The fields that these answers call for. One that hangs on a field not asked is not asked either."""
    found: dict[str, FieldSpec] = {}
    for spec in fields:
        if spec.when:
            parent, wanted = spec.when
            answer = answers.get(parent) if parent in found else None
            if not (wanted in answer if isinstance(answer, list) else answer == wanted):
                continue
        found[spec.name] = spec
    return list(found.values())


def only_asked(fields: Sequence[FieldSpec], answers: Answers) -> Answers:
    """The answers that count, in the form's order."""
    return {spec.name: answers[spec.name] for spec in asked(fields, answers) if spec.name in answers}


def missing(fields: Sequence[FieldSpec], answers: Answers) -> list[FieldSpec]:
    """The required fields that are asked and have no answer. "Cannot tell" is one."""
    return [spec for spec in asked(fields, answers) if spec.required and spec.name not in answers]


def _no_option(spec: FieldSpec, value: Any) -> BadValue:
    return BadValue(
        _('"{value}" is none of the options ({options})').format(
            value=str(value)[:60], options=", ".join(option.name for option in spec.options)[:300]
        )
    )


def check_answer(spec: FieldSpec, value: Any) -> Any:
    """The one form in which this answer is stored, so that equal answers are equal values, or BadValue."""
    if value is None:
        return None
    if spec.type in ("choice", "scale", "choices"):
        names = [option.name for option in spec.options]
        chosen = value if spec.type == "choices" and isinstance(value, list) else [value]
        for name in chosen:
            if name not in names:
                raise _no_option(spec, name)
        return [name for name in names if name in chosen] if spec.type == "choices" else value
    if spec.type == "yes_no" and isinstance(value, bool):
        return value
    if spec.type == "number" and type(value) in (int, float):
        if abs(value) >= 10**MAX_DIGITS or math.isnan(value):
            raise BadValue(_("a number may have {limit} digits at most").format(limit=MAX_DIGITS))
        return int(value) if value == int(value) else value
    if spec.type == "date" and is_iso_date(value):
        return value
    if spec.type == "text" and isinstance(value, str) and not _UNSTORABLE.search(value):
        if len(value) > MAX_TEXT:
            raise BadValue(
                _("an answer may have {limit} characters at most").format(limit=thousands(MAX_TEXT))
            )
        return unicodedata.normalize("NFC", value)
    messages = {
        "yes_no": _("the answer must be true or false, not {value}"),
        "number": _("the answer must be a number, not {value}"),
        "date": _("the answer must be a date like 2019-03-01, not {value}"),
        "text": _("the answer must be a text, not {value}"),
    }
    raise BadValue(messages[spec.type].format(value=repr(value)[:60]))


def folded(text: str) -> str:
    """For comparing what people typed: without regard to case and white space."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _option(spec: FieldSpec, typed: str) -> str | None:
    for matches in (
        [option for option in spec.options if option.name == typed.strip()],
        [option for option in spec.options if folded(option.name) == folded(typed)],
        [option for option in spec.options if option.title and folded(option.title) == folded(typed)],
    ):
        if len(matches) == 1:
            return matches[0].name
    return None


def parse_answer(
    spec: FieldSpec, typed: str, decimal: str | None = None, day_first: bool | None = None
) -> Any:
    """The stored form of what a person typed, or BadValue. The caller takes a blank for no answer."""
    if (option := _option(spec, typed)) is not None:
        return check_answer(spec, option)
    if folded(typed) in CANNOT_TELL:
        return None
    match spec.type:
        case "yes_no":
            return parse_yes_no(typed)
        case "number":
            return parse_number(typed, decimal)
        case "date":
            return parse_date(typed, day_first)
        case "text":
            return check_answer(spec, typed.strip())
        case "choices":
            parts = [part.strip() for part in re.split(r"[;|\n]", typed)]
            parts = [p for part in parts for p in ([part] if _option(spec, part) else part.split(","))]
            return check_answer(spec, [_option(spec, p) or p.strip() for p in parts if p.strip(" -–")])
    raise _no_option(spec, typed.strip())
