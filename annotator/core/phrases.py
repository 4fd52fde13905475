"""Texts that are stored now and read later, by people with different languages."""

from typing import Any

from django.utils.translation import gettext, ngettext

Wording = dict[str, Any]  # JSON: "text", its "values", and "plural" if it has one


class Phrase(str):
    """An English text that knows its wording, from which `translate` makes it again."""

    wording: Wording


def phrase(text: str, /, **values: object) -> Phrase:
    """A value may be a phrase or a list of phrases, which are translated too."""
    return _english({"text": text, "values": {name: _plain(value) for name, value in values.items()}})


def nphrase(one: str, many: str, count: int, /, **values: object) -> Phrase:
    plain = {name: _plain(value) for name, value in values.items()}
    return _english({"text": one, "plural": many, "values": {**plain, "count": count}})


def stored_phrase(text: str, wording: Wording | None) -> str:
    """A stored text, to be a value of another phrase."""
    return _english(wording) if wording else text


def wording_of(text: str) -> Wording | None:
    """What to store beside a text. A plain string has none, and is shown as it is."""
    return text.wording if isinstance(text, Phrase) else None


def translate(wording: Wording, english: bool = False) -> str:
    values = {name: _shown(value, english) for name, value in wording["values"].items()}
    one, many, count = wording["text"], wording.get("plural"), wording["values"].get("count")
    if many:
        text = (one if count == 1 else many) if english else ngettext(one, many, count)
    else:
        text = one if english else gettext(one)
    return text.format(**values)


def _english(wording: Wording) -> Phrase:
    made = Phrase(translate(wording, english=True))
    made.wording = wording
    return made


def _plain(value: object) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.wording if isinstance(value, Phrase) else str(value)


def _shown(value: Any, english: bool) -> str:
    if isinstance(value, list):
        return ", ".join(_shown(item, english) for item in value)
    return translate(value, english) if isinstance(value, dict) else str(value)
