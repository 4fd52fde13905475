"""Marks the messages that people read. They stay English unless an application plugs in a translator."""

from gettext import NullTranslations
from typing import Protocol


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, one: str, many: str, count: int, /) -> str: ...


_translator: Translator = NullTranslations()


def use(translator: Translator) -> None:
    global _translator
    _translator = translator


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(one: str, many: str, count: int) -> str:
    return _translator.ngettext(one, many, count)


def gettext_noop(message: str) -> str:
    """Mark a text that is defined on import. Whoever shows it calls `gettext`."""
    return message
