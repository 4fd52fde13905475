"""The languages that the method `network` knows, one file each."""

import re

from segmenters.sentences.languages import de, en, es, fr, it

LANGUAGES = {module.LANGUAGE.code: module.LANGUAGE for module in (de, en, es, fr, it)}

_CODES = {name: code for code, language in LANGUAGES.items() for name in (code, *language.names.split())}


def code_of(name: object) -> str | None:
    """The code for "fr", "fr-CH", "fra" or "French". None for anything that names no language of ours."""
    return _CODES.get(re.split("[-_]", name.strip().lower())[0]) if isinstance(name, str) else None
