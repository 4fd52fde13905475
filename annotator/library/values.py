"""A value of metadata as people read and type it."""

import unicodedata
from typing import Any

from django.db.models import Count, Max
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import Sight
from annotator.curation.filtering import values_of
from annotator.documents.metadata import DATE, NUMBER, YES_NO, items_of, typed
from segmenters.text.typed import parse_date, parse_number, parse_yes_no, unambiguous

TAGS = "tags"
TYPES = {
    "text": gettext_lazy("Text"),
    "number": gettext_lazy("Number"),
    "date": gettext_lazy("Date"),
    "yes_no": gettext_lazy("Yes or no"),
    "list": gettext_lazy("List, divided by |"),
}
_NAMES = {NUMBER: "number", DATE: "date", YES_NO: "yes_no"}


def type_of(value: Any) -> str:
    if isinstance(value, list):
        return "list"
    return _NAMES.get(typed(value)[0], "text") if isinstance(value, str | int | float) else "text"


def usual_type(sight: Sight, key: str) -> str | None:
    """That of most of the key's values. None for a new key."""
    kinds = list(values_of(sight, key).values_list("type").annotate(Count("pk"), Max("position")))
    if key == TAGS or any(last_position for _kind, _count, last_position in kinds):
        return "list"
    return _NAMES.get(max(kinds, key=lambda one: one[1])[0], "text") if kinds else None


def _item(item: Any) -> str:
    return (_("yes") if item else _("no")) if isinstance(item, bool) else str(item)


def shown(value: Any) -> str:
    return ", ".join(map(_item, items_of(value)))


def written(value: Any) -> str:
    """For a box in which it is edited."""
    return unambiguous(value) if type(value) is float else " | ".join(map(_item, items_of(value)))


def read(kind: str, text: str) -> Any:
    text = unicodedata.normalize("NFC", text).strip()
    if kind == "list":
        return list(dict.fromkeys(filter(None, map(str.strip, text.split("|")))))
    parsers: dict[str, Any] = {"number": parse_number, "date": parse_date, "yes_no": parse_yes_no}
    return parsers.get(kind, str)(text)
