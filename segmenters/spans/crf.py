"""A linear-chain conditional random field (python-crfsuite) over all tokens."""

from collections.abc import Iterator, Sequence
from typing import Any

import pycrfsuite

from segmenters import crfsuite
from segmenters.method import Files, Settings, Training
from segmenters.spans.tagger import FoundSpan, Tagger, common_files
from segmenters.spans.tagging.chain import Likely
from segmenters.spans.tagging.examples import as_found, examples, pieces
from segmenters.spans.tagging.tokens import Tokens, normal, shape
from segmenters.text.words import Span

_OUTSIDE, _BEGIN, _INSIDE = "O", "B", "I"  # the last two are followed by a label's number
_PIECE = 2000  # tokens in a sequence, at least
_NEAR = (-3, -2, -1, 1, 2, 3)


def _traits(token: str) -> tuple[str, str, list[str]]:
    word = normal(token).encode("utf-8", "replace").decode().replace("\0", "?")  # crfsuite takes C strings
    low, form = word.lower(), shape(word)
    return low, form, [f"w{low}", f"s{form}", f"p{low[:4]}", *(f"e{n}{word[-n:]}" for n in (1, 2, 4, 7))]


def _features(tokens: Tokens, ranges: Sequence[Span]) -> Iterator[list[list[str]]]:
    types, reach = [*map(_traits, tokens.vocabulary)], max(_NEAR)
    edge: list[tuple[str, str, list[str]]] = [("", "", [])] * reach
    row, gaps = edge + [types[at] for at in tokens.ids.tolist()] + edge, tokens.gaps.tolist()

    def of(at: int) -> list[str]:
        (word, form, own), before, after = row[at], row[at - 1], row[at + 1]
        return [
            *own,
            f"g{gaps[at - reach]}",
            *(f"{step}w{row[at + step][0]}" for step in _NEAR),
            *(f"{step}s{row[at + step][1]}" for step in _NEAR[1:-1]),
            f"<{before[0]} {word}",
            f">{word} {after[0]}",
            f"={before[1]} {form} {after[1]}",
        ]

    for first, last in ranges:
        yield [of(at + reach) for at in range(first, last)]


class Crf(Tagger):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self.model = crfsuite.checked(files[crfsuite.FILE])

    def find(self, text: str) -> list[FoundSpan]:
        """A span's confidence is the least probability among its tags and the one after it."""
        tokens, spans = Tokens(text), list[Likely]()
        ranges = pieces(tokens, [], _PIECE)
        tagger = pycrfsuite.Tagger()  # it holds the current sequence, so threads cannot share one
        with tagger.open_inmemory(self.model):
            for (offset, _), sequence in zip(ranges, _features(tokens, ranges), strict=True):
                tags, first = [*tagger.tag(sequence), _OUTSIDE], 0
                for at in range(1, len(tags)):
                    if tags[at] == _INSIDE + tags[at - 1][1:]:
                        continue
                    if tags[first] != _OUTSIDE:
                        places = range(first, min(at + 1, len(sequence)))
                        sure = min(1.0, *(tagger.marginal(tags[place], place) for place in places))
                        spans.append(Likely(offset + first, offset + at, int(tags[first][1:]), sure))
                    first = at
        return as_found(tokens, spans, self.labels)


def _sequences(documents: list[Any]) -> Iterator[tuple[float, Sequence[Any], list[str]]]:
    for done, (text, spans) in enumerate(documents):
        tokens = Tokens(text)
        tags = [_OUTSIDE] * len(tokens)
        for first, last, label in spans:
            tags[first:last] = [f"{_BEGIN}{label}", *[f"{_INSIDE}{label}"] * (last - first - 1)]
        ranges = pieces(tokens, spans, _PIECE)
        for (first, last), sequence in zip(ranges, _features(tokens, ranges), strict=True):
            yield done / len(documents), sequence, tags[first:last]


def train(training: Training) -> Files:
    job = {"settings": training.settings, "documents": [(one.text, one.spans) for one in examples(training)]}
    return crfsuite.train_in_child(__name__, job, training.progress) | common_files(training)


def load(files: Files, settings: Settings) -> Crf:
    return Crf(files)


if __name__ == "__main__":
    given = crfsuite.read_job()
    crfsuite.fit(_sequences(given["documents"]), given["settings"])
