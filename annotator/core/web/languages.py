"""The language switch, numbers as people read them, and the part of the catalogue that scripts need."""

import gettext
from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.utils.formats import number_format
from django.views import i18n

from annotator.config import assets

set_language = login_not_required(i18n.set_language)


def thousands(number: int) -> str:
    return number_format(number, force_grouping=True)


def decimal(number: float, places: int) -> str:
    # Django would cut the digits off instead of rounding.
    return number_format(f"{number:.{places}f}")


@cache
def script_catalogue(language: str) -> dict[str, str | list[str]]:
    """English text to its translation, or to its singular and plural. Empty for English."""
    found = gettext.translation("djangojs", assets.LOCALE, [language], fallback=True)
    entries = getattr(found, "_catalog", {})  # gettext has no public way to list a catalogue
    catalogue = {key: text for key, text in entries.items() if key and isinstance(key, str)}
    for key in entries:
        if isinstance(key, tuple):
            catalogue[key[0]] = [entries[key[0], 0], entries[key[0], 1]]
    return catalogue
