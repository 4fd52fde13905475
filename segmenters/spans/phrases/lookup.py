"""Finding many phrases at once, token by token, so that blanks and line breaks make no difference."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from segmenters.spans.tagging.tokens import Tokens

Value = TypeVar("Value")

MAX_TOKENS = 60  # of a phrase; it bounds the time spent on a token


@dataclass
class Phrases(Generic[Value]):
    """A tree with a branch for each next token."""

    values: list[Value] = field(default_factory=list)  # of the phrases that end here
    following: dict[str, "Phrases[Value]"] = field(default_factory=dict)

    def add(self, keys: Iterable[str], value: Value) -> None:
        node = self
        for key in keys:
            node = node.following.setdefault(key, Phrases())
        node.values.append(value)

    def find(self, tokens: Tokens, keys: Sequence[Collection[str]]) -> Iterator[tuple[int, int, Value]]:
        """Every match, as a range of tokens. `keys` has, for each of the vocabulary, what it answers to."""
        alive: list[tuple[int, Phrases[Value]]] = []
        for at, token in enumerate(tokens.ids.tolist()):
            alive = [
                (first, node.following[key])
                for first, node in (*alive, (at, self))
                for key in keys[token]
                if key in node.following
            ]
            for first, node in alive:
                yield from ((first, at + 1, value) for value in node.values)


def longest(matches: Iterable[tuple[int, int, Value]]) -> Iterator[tuple[int, int, Value]]:
    """From the left, the longest match that overlaps no earlier one."""
    reached = 0
    for match in sorted(matches, key=lambda match: (match[0], -match[1])):
        if match[0] >= reached:
            reached = match[1]
            yield match
