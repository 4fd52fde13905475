"""What the network sees of a text: the candidate gaps, the words around them and the layout.

Everything is computed on whole arrays. Trained weights rely on all of it, so a change needs a new edition.
The second has candidates after labels, measures of structure and lists, and capitals inside a word.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network import structure
from segmenters.sentences.network import symbols as sym
from segmenters.sentences.network.symbols import SIGN, Bytes, Floats, Spelling
from segmenters.text.words import SOFT_HYPHEN, Ints, Words, is_joiner

Keys = NDArray[np.uint64]

EDITION = 2  # of a new network

WORDS_BEFORE, WORDS_AFTER = 5, 4
_WINDOW = np.arange(-WORDS_BEFORE, WORDS_AFTER)
WORDS_SEEN = {1: 9, 2: 10}  # for each candidate, by edition
_AROUND_END, _AROUND_START = np.arange(-6, 6), np.arange(-2, 2)
LETTERS = len(_AROUND_END) + len(_AROUND_START)

# A word's traits share one table of embeddings: its ending, its shape, the gap after it, the gap before it.
_TRAIT_BITS = (13, 10, 10, 8)
TRAIT_ROWS = 1 + sum(1 << bits for bits in _TRAIT_BITS)

# Long texts are read in overlapping blocks of words, which keeps time linear and memory flat.
BLOCK, OVERLAP = 16_000, 500

_MIX, _OTHER_MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)
_LAST_BYTES = ~_FIRST_BYTES[::-1]
_LENGTH_CLASS = np.array([0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7])


class Block(NamedTuple):
    """A stretch of text. `keys` and `traits` are padded with zeros, so every candidate has a whole window."""

    spelling: Spelling
    numbers: Ints  # for each word, the digits of its sentence number
    labels: structure.Labels | None
    keys: Keys  # for each word, a hash of its spelling
    traits: NDArray[np.int16]  # (4, words)
    following: Ints  # for each candidate, the index in `keys` of the word after it
    gaps: Ints  # for each candidate, its gap in the whole text
    possible: Ints  # as `following`, with the places that a sieve has settled as boundaries
    own: range  # the gaps that it answers for; the others are its context

    def own_candidates(self) -> slice:
        return slice(*self.gaps.searchsorted((self.own.start, self.own.stop)).tolist())


class Features(NamedTuple):
    """What the network reads of a block."""

    words: NDArray[np.int32]  # each word's row in the lexicon
    traits: NDArray[np.int16]
    following: Ints
    seen: Ints  # (candidates, WORDS_SEEN[edition]), as indexes in `words`
    letters: Bytes  # (candidates, LETTERS)
    measures: Floats  # (candidates, MEASURES[edition] and the lexicon's)


def _eight_bytes(symbols: Bytes) -> Keys:
    """At each index, the eight symbols that start there as one number."""
    return np.ndarray(len(symbols) - 7, dtype="<u8", buffer=symbols.data, strides=(1,))


def _sentence_number_lengths(spelling: Spelling) -> Ints:
    """How many digits of each word are an official sentence number, as in "2Die" or "²Die"."""
    symbols, starts = spelling.symbols, spelling.starts
    lengths = np.zeros(len(starts), dtype=np.int64)
    numeric = np.flatnonzero(symbols[starts] < sym.LOWER)
    at = starts[numeric]
    digits = 1 + ((symbols[at + 1] >= sym.DIGIT) & (symbols[at + 1] < sym.LOWER))
    capital = (symbols[at + digits] >= sym.UPPER) & (symbols[at + digits + 1] >= sym.LOWER)
    lengths[numeric] = digits * capital
    return lengths


def _second_letters(spelling: Spelling, bare: Ints, edition: int) -> Ints:
    """Where each word's is. A later capital stands in for it, so that "easyJet" has the shape of "eBay"."""
    symbols = spelling.symbols
    second = np.minimum(bare + 1, spelling.ends - 1)
    if edition > 1:
        capitals = np.flatnonzero((symbols[1:] >= sym.UPPER) & sym.is_lower(symbols[:-1])) + 1
        words = bare.searchsorted(capitals) - 1
        small = symbols[bare[words]] < sym.UPPER
        second[words[small]] = capitals[small]
    return second


def _describe_words(spelling: Spelling, numbers: Ints, edition: int) -> tuple[Keys, NDArray[np.int16]]:
    symbols, starts, ends, _ = spelling
    bare = starts + numbers
    lengths = ends - bare
    folded = symbols - ((symbols >= sym.UPPER) * np.uint8(sym.UPPER - sym.LOWER))
    # Which digit it is matters only in a number of one digit.
    first = folded[bare]
    folded[(symbols >= sym.DIGIT) & (symbols < sym.RAISED_DIGIT)] = sym.DIGIT
    single = lengths == 1
    folded[bare[single]] = first[single]
    eights, size = _eight_bytes(folded), np.minimum(lengths, 8)
    head, tail = eights[bare] & _FIRST_BYTES[size], eights[ends - 8] & _LAST_BYTES[size]
    keys = (head * _MIX + (tail ^ tail >> np.uint64(32)) + lengths.astype(np.uint64)) * _OTHER_MIX

    shape = _LENGTH_CLASS.take(lengths, mode="clip") * 2 + (numbers > 0)
    for at in (bare, _second_letters(spelling, bare, edition), ends - 1):
        shape = shape * 4 + (symbols[at] >> 5) - 2
    gap_lengths = np.append(starts, len(symbols) - sym.MARGIN) - np.append(sym.MARGIN, ends)
    after = eights[ends] & _FIRST_BYTES[np.minimum(gap_lengths[1:], 4)]
    before = eights[starts - 8] & _LAST_BYTES[np.minimum(gap_lengths[:-1], 2)]

    traits, row = np.empty((4, len(starts)), dtype=np.int16), 1
    values = (tail >> np.uint64(40), None, after, before >> np.uint64(48))
    for trait, value, bits in zip(traits, values, _TRAIT_BITS, strict=True):
        trait[:] = shape if value is None else value * _MIX >> np.uint64(64 - bits)
        trait += row
        row += 1 << bits
    return keys, traits


def _find_candidates(spelling: Spelling, numbers: Ints) -> Ints:
    """The words that follow a line break, a stop, a footnote's "]" or the middle of ") ("."""
    symbols, starts, ends, _ = spelling
    marks = (symbols >= sym.BREAK) & (symbols <= SIGN["]"])
    marks[:-2] |= (symbols[:-2] == SIGN[")"]) & (symbols[2:] == SIGN["("])
    marked = np.zeros(len(starts) + 1, dtype=np.bool_)
    marked[starts.searchsorted(np.flatnonzero(marks))] = True
    found = np.flatnonzero(marked[1:-1]) + 1
    # A bare stop inside "1.2", "z.B" or "shop.de" is none; one in "Ende.Der" may lack only its space.
    bare = (starts[found] - ends[found - 1] == 1) & (symbols[starts[found] - 1] >= SIGN["."])
    opening = (symbols[starts[found] + numbers[found]] >= sym.UPPER) & (ends[found] - starts[found] > 1)
    return found[~bare | opening]


def _block(words: Words, own: range, edition: int) -> Block:
    first, last = max(own.start - OVERLAP, 0), min(own.stop + OVERLAP, len(words))
    left = int(words.ends[first - 1]) if first else 0
    text = words.text[left : words.starts[last] if last < len(words) else None]
    spelling = sym.spell(text, words.starts[first:last] - left, words.ends[first:last] - left)
    numbers = _sentence_number_lengths(spelling)
    keys, traits = _describe_words(spelling, numbers, edition)
    following = _find_candidates(spelling, numbers)
    labels = structure.find_labels(spelling, following) if edition > 1 else None
    if labels:
        following = structure.with_labels(spelling, following, labels)
    if SOFT_HYPHEN in text:
        gaps = (spelling.origins[following] + first).tolist()
        following = following[np.array([not is_joiner(words.gap_text(gap)) for gap in gaps], dtype=np.bool_)]
    padded_keys = np.zeros(len(keys) + len(_WINDOW), dtype=np.uint64)
    padded_traits = np.zeros((4, len(padded_keys)), dtype=np.int16)
    padded_keys[WORDS_BEFORE:-WORDS_AFTER], padded_traits[:, WORDS_BEFORE:-WORDS_AFTER] = keys, traits
    after, in_text = following + WORDS_BEFORE, spelling.origins[following] + first
    return Block(spelling, numbers, labels, padded_keys, padded_traits, after, in_text, after, own)


def blocks(words: Words, edition: int = EDITION) -> Iterator[Block]:
    """Each block that has candidates of its own."""
    count = -(-len(words) // BLOCK)
    for number in range(count):
        block = _block(
            words, range(len(words) * number // count, len(words) * (number + 1) // count), edition
        )
        if len(block.gaps[block.own_candidates()]):
            yield block


def words_seen(block: Block, edition: int) -> Ints:
    """Those around each candidate. The second edition sees fewer, and three at the neighbouring ones."""
    window = block.following[:, None] + _WINDOW
    if edition == 1:
        return window
    # A neighbour that the sieve has settled is known by these words alone.
    edges = np.concatenate(([WORDS_BEFORE], block.possible, [len(block.keys) - WORDS_AFTER]))[:, None]
    at = block.possible.searchsorted(block.following)
    return np.concatenate((window[:, 1:-1], edges[at] + (-1, 0), edges[at + 2] - 1), axis=1)


def letters_around(block: Block) -> Bytes:
    spelling, following = block.spelling, block.following - WORDS_BEFORE
    around = (
        spelling.ends[following - 1, None] + _AROUND_END,
        spelling.starts[following, None] + _AROUND_START,
    )
    return spelling.symbols.take(np.concatenate(around, axis=1))


def keys_of(listed: Sequence[str]) -> Keys:
    """The keys that these words have in a text."""
    words = Words(" ".join(listed))
    spelling = sym.spell(words.text, words.starts, words.ends)
    return _describe_words(spelling, _sentence_number_lengths(spelling), EDITION)[0]
