"""Marks the messages that people read. They stay English unless an application plugs in a translator."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Translator:
    gettext: Callable[[str], str] = str
    ngettext: Callable[[str, str, int], str] = lambda one, many, count: one if count == 1 else many
    thousands: Callable[[int], str] = "{:,}".format


_translator = Translator()


def use(translator: Translator) -> None:
    global _translator
    _translator = translator


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(one: str, many: str, count: int) -> str:
    return _translator.ngettext(one, many, count)


def thousands(number: int) -> str:
    return _translator.thousands(number)


class _Lazy(str):
    message: str
    values: dict[str, str]

    def __str__(self) -> str:
        return gettext(self.message).format(**self.values) if self.values else gettext(self.message)


def gettext_lazy(message: str, /, **values: str) -> str:
    """For a text defined on import: translated when it is printed, English in comparisons and JSON."""
    english = {name: str.__str__(value) for name, value in values.items()}
    lazy = _Lazy(message.format(**english) if values else message)
    lazy.message, lazy.values = message, values
    return lazy
