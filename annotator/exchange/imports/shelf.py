"""Lists of records that lie in a temporary file, so that an import's memory does not grow with its size."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator, MutableSequence
from functools import cached_property
from typing import IO, Any, cast

from segmenters.text.record import Record


class Shelf:
    """Its file has no name and ends with the process, so only what was put here is ever unpickled."""

    def __init__(self) -> None:
        self.size = 0

    @cached_property
    def file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the last list on it)
        weakref.finalize(self, file.close)
        return file

    def put(self, record: Record) -> int:
        place = self.file.seek(self.size)
        self.size += self.file.write(pickle.dumps(record, pickle.HIGHEST_PROTOCOL))
        return place

    def take(self, place: int) -> Record:
        self.file.seek(place)
        return pickle.load(self.file)

    def holding(self, records: Iterable[Record]) -> list[Record]:
        """Like a list, except that it gives copies: a record that was changed has to be assigned again."""
        return cast(list[Record], _Shelved(self, array("q", map(self.put, records))))


class _Shelved(MutableSequence[Record]):
    def __init__(self, shelf: Shelf, places: "array[int]") -> None:
        self.shelf, self.places = shelf, places

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Record]:
        return map(self.shelf.take, self.places)

    def __getitem__(self, at: Any) -> Any:
        found = self.places[at]
        return self.shelf.take(found) if isinstance(found, int) else _Shelved(self.shelf, found)

    def __setitem__(self, at: Any, record: Any) -> None:
        self.places[at] = self.shelf.put(record)

    def __delitem__(self, at: Any) -> None:
        del self.places[at]

    def insert(self, at: int, record: Record) -> None:
        self.places.insert(at, self.shelf.put(record))
