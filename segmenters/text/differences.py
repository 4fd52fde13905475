"""Where a corrected text differs from the earlier one, as a reader would say."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from segmenters.errors import SatzwerkError
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_CHANGED_WORDS = 50_000
_TOKEN = re.compile(r"[^\W_]+|\S")
_ANCHOR = 8  # so many equal tokens in a row are no coincidence
_CLOSE_LOOK = 1500  # tokens between anchors, or letters of a respelling, that are worth a slower comparison

Run = tuple[int, int, int]  # equal tokens: the first in the old text, the first in the new, their number


class Difference(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int
    # For a respelling, the letters that differ, counted from its start. None: other words stand there now.
    letters: "list[Difference] | None" = None


def differences(old: str, new: str) -> list[Difference]:
    before, after = ([match.span() for match in _TOKEN.finditer(text)] for text in (old, new))
    runs = _equal_runs([old[a:b] for a, b in before], [new[a:b] for a, b in after])
    found: list[Difference] = []
    at = new_at = 0
    for first, new_first, size in _slid(runs, old, new, before, after):
        stretch = (before[first][0], before[first + size - 1][1])
        new_stretch = (after[new_first][0], after[new_first + size - 1][1])
        pairs = [(stretch, new_stretch)]
        if old[slice(*stretch)] != new[slice(*new_stretch)]:  # in their white space
            pairs = list(zip(before[first : first + size], after[new_first : new_first + size], strict=True))
        for (start, end), (new_start, new_end) in pairs:
            found += _between(old[at:start], new[new_at:new_start], at, new_at)
            at, new_at = end, new_end
    return [*found, *_between(old[at:], new[new_at:], at, new_at)]


def _equal_runs(old: list[str], new: list[str]) -> list[Run]:
    """The edit distance is quick, but scatters a deletion over any "die" and "." in it. difflib does not."""
    distance = Levenshtein.distance(old, new, score_cutoff=MAX_CHANGED_WORDS, score_hint=64)
    if distance > MAX_CHANGED_WORDS:
        message = _("A correction can change at most {limit} words and signs at once.")
        raise SatzwerkError(message.format(limit=thousands(MAX_CHANGED_WORDS)))
    runs: list[Run] = []
    short: list[Run] = []
    at = new_at = 0
    for first, new_first, size in Levenshtein.editops(old, new, score_hint=distance).as_matching_blocks():
        if 0 < size < _ANCHOR:
            short.append((first, new_first, size))
            continue
        if short and max(first - at, new_first - new_at) <= _CLOSE_LOOK:
            closer = SequenceMatcher(None, old[at:first], new[new_at:new_first], autojunk=False)
            short = [(at + a, new_at + b, length) for a, b, length in closer.get_matching_blocks()]
        runs += [run for run in (*short, (first, new_first, size)) if run[2]]
        short, at, new_at = [], first + size, new_first + size
    return runs


def _break_before(text: str, tokens: Sequence[tuple[int, int]], at: int) -> int:
    if not 0 < at < len(tokens):
        return 3
    return 2 * ("\n" in text[tokens[at - 1][1] : tokens[at][0]]) + (text[tokens[at - 1][0]] in ".!?")


def _slid(
    runs: list[Run], old: str, new: str, before: list[tuple[int, int]], after: list[tuple[int, int]]
) -> list[Run]:
    """Where a sentence goes and the next begins alike, either beginning could have gone. Take its own."""
    runs = [(0, 0, 0), *runs, (len(before), len(after), 0)]
    for at in range(len(runs) - 1):
        (a, b, size), (next_a, next_b, next_size) = runs[at : at + 2]
        if (a + size == next_a) == (b + size == next_b):
            continue
        text, tokens, first, last = (
            (new, after, b + size, next_b) if a + size == next_a else (old, before, a + size, next_a)
        )
        shifts = [0]
        for step, room in ((-1, size), (1, next_size)):
            for shift in range(step, step * (room + 1), step):
                edge = shift if step < 0 else shift - 1
                if text[slice(*tokens[first + edge])] != text[slice(*tokens[last + edge])]:
                    break
                shifts.append(shift)
        best = max(shifts, key=lambda by: sum(_break_before(text, tokens, one + by) for one in (first, last)))
        runs[at : at + 2] = (a, b, size + best), (next_a + best, next_b + best, next_size - best)
    return [run for run in runs if run[2]]


def _between(old: str, new: str, at: int, new_at: int) -> Iterator[Difference]:
    """Words that replace others are a difference apart from the white space around them."""
    if old == new:
        return
    if not (old.strip() and new.strip()):
        yield Difference(at, at + len(old), new_at, new_at + len(new))
        return
    for was, now in zip(_white_and_words(old), _white_and_words(new), strict=True):
        if was != now:
            yield Difference(at, at + len(was), new_at, new_at + len(now), _letters(was, now))
        at, new_at = at + len(was), new_at + len(now)


def _white_and_words(text: str) -> tuple[str, str, str]:
    return text.partition(text.strip())


def _letters(old: str, new: str) -> list[Difference] | None:
    if max(len(old), len(new)) > _CLOSE_LOOK or Levenshtein.normalized_similarity(old, new) < 0.6:
        return None
    return [
        Difference(step.src_start, step.src_end, step.dest_start, step.dest_end)
        for step in Levenshtein.opcodes(old, new)
        if step.tag != "equal"
    ]
