"""What a language file holds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Words are separated by white space, and `_` is a space inside an entry.

    A network stores the words when it is trained, so a change here alters no model that exists. The other
    fields serve for making up training sentences, where `#` is a digit and `<Name>` a name.
    """

    code: str  # ISO 639-1
    names: str  # other ways to name it, in lower case
    common: str  # they show the language, and with a capital they begin a sentence
    joining: str  # they stand between the last two items of a list
    abbreviations: str  # without their full stop
    titles: str  # abbreviations that stand before a name
    closing: str  # company forms and the like, as written: they often end a sentence
    persons: str  # what stands before an anonymised initial
    before_names: str  # words that lead up to a name
    examples: str  # abbreviations that lead up to an example
    particles: str  # capitalised words that open a surname
    name_endings: str  # of surnames
    quotes: tuple[tuple[str, str], ...]
    list_labels: str  # the first label of each style that is part of its item
    lone_labels: str  # likewise, where the language's gold takes the label as a sentence
    citations: tuple[str, ...]


def entries(listed: str) -> list[str]:
    return [entry.replace("_", " ") for entry in listed.split()]
