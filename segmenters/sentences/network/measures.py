"""The numbers that describe a candidate: its line, the layout around it, and how the text uses its words."""

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network import lists, structure
from segmenters.sentences.network import symbols as sym
from segmenters.sentences.network.features import WORDS_AFTER, WORDS_BEFORE, Block
from segmenters.sentences.network.structure import LONGEST_ASIDE, NEAR_LINES, Flags, Lines
from segmenters.sentences.network.symbols import SIGN, Floats, Spelling
from segmenters.text.words import Ints

Column = NDArray[np.number] | NDArray[np.bool_]

MEASURES = {1: 29, 2: 43}  # by edition
PLAIN_STOP = 0  # the column that says whether a candidate is one
LISTED = 34  # and whether an item of a list follows it

_NEAR_CANDIDATES = 40
_COUNTER_BITS = 15
_EVIDENCE = np.log1p(np.arange(7)) / 2  # of so many other occurrences


def _local_shares(flags: list[Column], reach: int) -> NDArray[np.floating]:
    """For each flag and position, the share of the positions within reach that have the flag."""
    count = len(flags[0])
    sums = np.zeros((len(flags), count + 1), dtype=np.int32)
    sums[:, 1:] = flags
    sums.cumsum(axis=1, out=sums)
    index = np.arange(count)
    low, high = np.maximum(index - reach, 0), np.minimum(index + reach + 1, count)
    return (sums.take(high, axis=1) - sums.take(low, axis=1)) / (high - low + 1)


def _layout(spelling: Spelling, lines: Lines, following: Ints) -> list[Column]:
    symbols, breaks, (edges, lengths, widths) = spelling.symbols, lines.breaks, lines
    last, closer, opener = symbols[edges[1:] - 1], symbols[edges[1:]], symbols[edges[1:] + 1]
    full = (lengths > 0.8 * widths) & (lengths < 1.15 * widths)
    stopped = (last >= SIGN["."]) & (last <= SIGN[";"])
    runs_on = sym.is_lower(opener)
    blank = (closer == sym.BLANK_LINE) | (closer == sym.INDENTED_BLANK_LINE)
    shares = _local_shares([full, stopped, runs_on, blank, full & runs_on, blank & runs_on], NEAR_LINES)

    end, start = spelling.ends[following - 1], spelling.starts[following]
    line, next_line = breaks.searchsorted(end), breaks.searchsorted(start)
    width, column = widths[line], end - edges[line]
    spaces = np.flatnonzero(symbols <= sym.INDENTED_BLANK_LINE)
    next_chunk = spaces[spaces.searchsorted(start)] - start
    broken = next_line > line
    # Had the next word fitted on this line, the break was meant.
    room = np.clip((width - lengths[line] - next_chunk) / 12, -1, 2) * broken
    stretches = np.array((column, edges[next_line + 1] - start, lengths[line - 1] * (line > 0)))
    return [
        broken,
        room,
        np.log(width) - 4.5,
        np.full(len(line), min(np.log(len(lengths)), 3.5) - 3.5),
        *np.minimum(stretches / width, 1.5),
        *(np.log1p(np.minimum(stretches, 2000)) / 2 - 2),
        *(2 * shares.take(line, axis=1)),
    ]


def _brackets(spelling: Spelling, following: Ints) -> list[Column]:
    """Whether a bracket or a quotation is open at the candidate, and whether it closes soon."""
    symbols, start = spelling.symbols, spelling.starts[following]
    brackets = np.flatnonzero((symbols >= SIGN["]"]) & (symbols <= SIGN["("]))
    quotes = np.flatnonzero(symbols == SIGN['"'])
    before_quote = symbols[quotes - 1]
    columns: list[Column] = []
    for places, opens in (
        (brackets, symbols[brackets] >= SIGN["["]),
        (quotes, (before_quote <= sym.INDENTED_BLANK_LINE) | (before_quote == SIGN["("])),
    ):
        places, opens = np.concatenate(([0], places, [0])), np.concatenate(([False], opens, [True]))
        earlier = places[1:-1].searchsorted(spelling.ends[following - 1])
        later = places[1:-1].searchsorted(start) + 1
        inside = opens[earlier] & (earlier + 1 == later) & (start - places[earlier] < LONGEST_ASIDE)
        columns += [inside, inside & ~opens[later] & (places[later] - start < 80)]
    return columns


def _usage(spelling: Spelling, following: Ints, keys: NDArray[np.uint64], numbers: Ints) -> list[Column]:
    """Evidence on unknown words: does this one ever lack its dot, or the next one its capital?"""
    symbols, starts, ends, _ = spelling
    slots = (keys >> np.uint64(64 - _COUNTER_BITS)).astype(np.int64)
    initial = symbols[starts + numbers]
    dotted, small = symbols[ends] == SIGN["."], sym.is_lower(initial)
    runs_on = dotted & np.append(initial[1:] < sym.UPPER, False)

    before = following - 1
    # Only the words beside a candidate are counted, each under a small number. 0 stands for the others.
    asked = slots[np.concatenate((before, following))]
    counters = np.zeros(1 << _COUNTER_BITS, dtype=np.int32)
    counters[asked] = np.arange(1, len(asked) + 1)
    counter = counters.take(slots)

    def count(flags: NDArray[np.bool_], word: Ints) -> Column:
        counts = np.bincount(counter.compress(flags), minlength=len(asked) + 1)
        return _EVIDENCE.take(counts[counter[word]] - flags[word], mode="clip")

    return [count(dotted, before), count(~dotted, before), count(runs_on, before), count(small, following)]


def _numbering(spelling: Spelling, following: Ints, numbers: Ints) -> list[Column]:
    """How common official sentence numbers are nearby, joined to their word ("2Die") or not ("2 Die")."""
    symbols, start = spelling.symbols, spelling.starts[following]
    after_stop = (symbols[start - 2] == SIGN["."]) & (symbols[start - 1] <= sym.INDENTED_BLANK_LINE)
    loose = (
        (symbols[start] < sym.LOWER) & (symbols[start + 1] == sym.SPACE) & (symbols[start + 2] >= sym.UPPER)
    )
    loose &= after_stop & (symbols[start + 3] < sym.UPPER) & (symbols[start - 3] < sym.UPPER)
    return list(np.sqrt(4 * _local_shares([numbers[following] > 0, loose], _NEAR_CANDIDATES)))


def _plain_stops(spelling: Spelling, following: Ints, numbers: Ints) -> Flags:
    """Whether a full stop follows a word too long for most abbreviations, and a capital or more space it."""
    symbols, starts, ends, _ = spelling
    start, end, next_start = starts[following - 1], ends[following - 1], starts[following]
    capital = (symbols[next_start + numbers[following]] >= sym.UPPER) | (next_start - end > 2)
    return (symbols[end] == SIGN["."]) & (symbols[end - 1] >= sym.LOWER) & (end - start > 2) & capital


def measure(block: Block, joining: Flags) -> Floats:
    """For each candidate, a row of MEASURES numbers of the order of 1."""
    spelling, numbers, labels = block.spelling, block.numbers, block.labels
    keys = block.keys[WORDS_BEFORE:-WORDS_AFTER]
    following, possible = block.following - WORDS_BEFORE, block.possible - WORDS_BEFORE
    at = possible.searchsorted(following)
    settled = np.ones(len(possible), dtype=np.bool_)
    settled[at] = False
    plain = _plain_stops(spelling, possible, numbers)

    edges = np.concatenate(([0], possible, [len(keys)]))
    stretches = np.log(np.minimum(edges[1:] - edges[:-1], 100)) / 2 - 1
    lines = structure.find_lines(spelling.symbols)
    broken, room, *layout = _layout(spelling, lines, following)
    columns = [
        plain[at],
        stretches[at],
        stretches[at + 1],
        broken,
        room,
        *layout,
        *_brackets(spelling, following),
        *_usage(spelling, following, keys, numbers),
        *(shares[at] for shares in _numbering(spelling, possible, numbers)),
    ]
    if labels:
        columns += [
            *structure.describe(spelling, following, labels, broken > 0, room > 0.5),
            *settled.take((at - 1, at + 1), mode="clip"),
            *lists.describe(spelling, lines, labels, joining, possible[plain | settled], following),
        ]
    return np.array(columns, dtype=np.float32).T
