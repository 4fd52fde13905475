"""Every marked string has its German. After a failure here, run `make messages`."""

import re
from collections import Counter, defaultdict
from gettext import GNUTranslations
from io import BytesIO

import pytest

from tests import catalogue

pytestmark = pytest.mark.parametrize("domain", catalogue.SOURCES)
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\(\w+\)\w|%%|</?\w[^<>]*>")


def forms(message):
    """Pairs of English and German."""
    if message.pluralizable:
        return zip(message.id, message.string, strict=True)
    return [(message.id, message.string)]


def test_every_marked_string_is_translated_and_every_translation_is_used(domain):
    german = {(one.context, one.id) for one in catalogue.read(domain) if catalogue.is_translated(one)}
    marked = {(context, text) for context, text, _ in catalogue.marked_strings(domain)}
    assert marked - german == set()
    assert german - marked <= {(None, "")}  # the header

    # Gettext finds a plural by its singular, so a second use of that would get the first one's forms.
    uses = defaultdict(set)
    for context, text in marked:
        uses[context, text if isinstance(text, str) else text[0]].add(text)
    assert [texts for texts in uses.values() if len(texts) > 1] == []


def test_translations_keep_their_placeholders_and_markup(domain):
    pairs = [pair for message in catalogue.read(domain) if message.id for pair in forms(message)]
    assert [pair for pair in pairs if len({frozenset(PLACEHOLDER.findall(text)) for text in pair}) > 1] == []
    # Templates trust a translation: a stray quote would end an attribute, and a stray % break the page.
    for english, german in pairs:
        signs = [Counter(re.findall('["<%]', PLACEHOLDER.sub("", text))) for text in (english, german)]
        assert not signs[1] - signs[0], german


def test_the_compiled_catalogue_is_current(domain):
    stored = GNUTranslations(BytesIO((catalogue.FOLDER / f"{domain}.mo").read_bytes()))
    fresh = GNUTranslations(BytesIO(catalogue.compiled(catalogue.read(domain))))
    assert {**stored._catalog, "": ""} == {**fresh._catalog, "": ""}
