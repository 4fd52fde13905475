"""Finding the document that a table's cell names."""

from collections.abc import Collection
from functools import cached_property

from annotator.formats.reading import SUFFIXES
from segmenters.text.values import folded


def _plain(name: str) -> str:
    stem, _dot, suffix = name.rpartition(".")
    return folded(stem if stem and f".{suffix.lower()}" in SUFFIXES else name)


class NameMatcher:
    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    @cached_property
    def _alike(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self.names:
            plain = _plain(name)
            found[plain] = None if plain in found else name
        return found

    def find(self, cell: str) -> str | None:
        """The same name, or the only one that differs in no more than case, blanks and a file's ending."""
        return str(cell) if cell in self.names else self._alike.get(_plain(cell))
