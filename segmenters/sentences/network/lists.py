"""What the items of a list have in common.

German gold cuts a list whose items conclude a clause, and keeps an enumeration of things in one sentence.
A few hundred lists are too few to learn that from the words, so the network is told. In German a clause
ends in its verb, and a thing in a noun with its capital.
"""

import numpy as np

from segmenters.sentences.network import symbols as sym
from segmenters.sentences.network.structure import BULLET, Flags, Labels, Lines
from segmenters.sentences.network.symbols import SIGN, Floats, Spelling
from segmenters.text.words import Ints

# How a part of the text opens. The parts of one period that open alike are a list.
_STYLES = _BARE, _NUMBER, _LETTER, _IN_BRACKETS, _LETTER_IN_BRACKETS, _BULLET, _SEMICOLON, _PERIOD = range(8)
_SHORT_LINE = 0.7  # of the usual width
_LONGEST_ITEM = 60  # words


def _words_after(spelling: Spelling, signs: Flags) -> Ints:
    return spelling.starts.searchsorted(signs.nonzero()[0])


def _parts(spelling: Spelling, lines: Lines, labels: Labels, periods: Ints) -> tuple[Ints, Ints]:
    """The first word and the style of each part: a period, or what follows ";" or a meant line break."""
    symbols, starts, ends, _ = spelling
    words = np.minimum(starts.searchsorted(lines.breaks), len(starts) - 1)
    opener, closer, sign = symbols[lines.breaks + 1], symbols[lines.breaks - 1], symbols[ends[words]]
    labelled = labels.starts[words] & ((sign == SIGN["."]) | (sign == SIGN[")"]))
    label_style = _NUMBER + (opener >= sym.LOWER) + 2 * (opener == SIGN["("])
    style = np.where(labelled, label_style, _BULLET * BULLET.take(opener))
    meant = (style > _BARE) | (lines.lengths[:-1] < _SHORT_LINE * lines.widths[:-1])
    meant |= (closer == SIGN[":"]) | (closer == SIGN[";"]) | (symbols[lines.breaks] > sym.BREAK)
    meant &= ~labels.ended[words]
    styles = np.full(len(starts) + 1, -1, dtype=np.int8)
    styles[_words_after(spelling, symbols == SIGN[";"])] = _SEMICOLON
    styles[words[meant]] = style[meant]
    styles[periods] = styles[0] = _PERIOD
    firsts = (styles[:-1] >= 0).nonzero()[0]
    return firsts, styles[firsts].astype(np.int64)


def describe(
    spelling: Spelling, lines: Lines, labels: Labels, joining: Flags, periods: Ints, following: Ints
) -> Floats:
    """Rows with a column for each candidate, which is zero unless an item of a list follows it.

    `joining` marks words such as "und", and `periods` are the words after a plain or settled stop.
    """
    symbols, starts, ends, _ = spelling
    firsts, styles = _parts(spelling, lines, labels, periods)
    heads, after_colon = styles == _PERIOD, symbols[ends[firsts - 1]] == SIGN[":"]
    # Without labels, only its colon parts a list from a heading above.
    lists = (heads | (after_colon & (styles == _BARE))).cumsum() * len(_STYLES) + styles

    past = np.concatenate((firsts[1:], [len(starts)]))
    # A comma before a small letter mostly opens a relative clause, whose verb is not the item's.
    commas = _words_after(spelling, symbols == SIGN[","])
    clauses = np.concatenate((commas[sym.is_lower(symbols[starts.take(commas, mode="clip")])], [len(starts)]))
    last_words = np.array((np.minimum(clauses[clauses.searchsorted(firsts + 1)], past), past)) - 1
    own_verb, final_verb = sym.is_lower(symbols[starts[last_words - joining[last_words]]])
    labelled = (styles > _BARE) & (styles < _BULLET)
    capital = symbols[starts.take(firsts + labelled, mode="clip")] >= sym.UPPER
    length = np.log(np.minimum(past - firsts, _LONGEST_ITEM)) / 2 - 1

    part = np.minimum(firsts.searchsorted(following), len(firsts) - 1)
    own, order = lists[part], lists.argsort(kind="stable")
    low, high = lists[order].searchsorted((own, own + 1))
    first, last, count = order[low], order[high - 1], high - low
    verbs, capitals, lengths = (np.bincount(lists, one)[own] / count for one in (own_verb, capital, length))
    listed = (firsts[part] == following) & ~heads[part] & (count > 1)
    # Bare lines that no colon announces are headings, or those of an address.
    listed &= (styles[part] != _BARE) | after_colon[first]
    rows = (
        listed,
        part == first,
        after_colon[first],
        ~heads.take(last + 1, mode="wrap"),  # the sentence goes on after the list
        2 * verbs - 1,
        2 * capitals - 1,
        lengths,
        2 * own_verb[part - 1] - 1,
        2 * final_verb[last] - 1,
    )
    return np.array(rows, dtype=np.float32) * listed
