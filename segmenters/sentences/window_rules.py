"""Window rules: a few tokens before and after `//`, such as `Anlage <number> // <upper>`.

A rule holds no regular expression and no repetition, so matching takes linear time whatever a user types.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.sentences.token_classes import CLASSES, LINE_BREAK_CLASSES, TokenClasses
from segmenters.text.tokens import CLOSING, NEWLINE, OPENING, QUOTES, tokenise
from segmenters.text.words import SOFT_HYPHEN, Ints
from segmenters.translation import gettext as _

CUT = "//"
LONGEST_WINDOW = 15

_CLASS = re.compile(r"(<\w+>)")
# A rule looks past these kinds of token, unless it names one of the kind.
_PASSED_OVER = {
    "<newline>": {NEWLINE, *(f"<{name}>" for name in LINE_BREAK_CLASSES)},
    "<bracket>": {"<bracket>", "<item>", "<label>", *OPENING, *CLOSING},
    "<quote>": {"<quote>", *QUOTES},
}


@dataclass(frozen=True)
class WindowRule:
    window: tuple[tuple[str, ...], ...]  # for each token, the words, signs and <classes> that it may be
    cut: int  # how many of them come before the place that the rule is about

    def gaps(self, classes: TokenClasses) -> Ints:
        """The gaps at which the rule matches. The text counts as having a line break before it."""
        tokens = classes.tokens
        named = {choice for choices in self.window for choice in choices}
        seen = np.ones(len(tokens), dtype=np.bool_)
        for kind, members in _PASSED_OVER.items():
            if not named & members:
                seen &= ~classes[kind]
        # One line break stands for several.
        seen[1:] &= ~(tokens.newlines[1:] & tokens.newlines[:-1])
        indices = np.flatnonzero(seen)
        starts = np.arange(-1, len(indices) - len(self.window) + 1)
        for position, choices in enumerate(self.window):
            fits = np.logical_or.reduce([classes[choice] for choice in choices])[indices]
            starts = starts[np.append(fits, "<newline>" in choices)[starts + position]]
        if self.cut:
            before = starts + self.cut - 1
            return tokens.gaps[indices[before[before >= 0]]]
        return np.searchsorted(tokens.words.starts, tokens.starts[indices[starts[starts >= 0]]])


def _pieces(text: str) -> list[str]:
    """Classes and tokens, so that "Abs." is two pieces, as it is two tokens in a document."""
    pieces = []
    for part in _CLASS.split(text):
        if not _CLASS.fullmatch(part):
            pieces += tokenise(part)
        elif part[1:-1].lower() in CLASSES:
            pieces.append(part.lower())
        else:
            known = " ".join(f"<{name}>" for name in CLASSES)
            raise ValueError(
                _("there is no class {part}. The classes are: {known}").format(part=part, known=known)
            )
    return pieces


def _window(side: str) -> list[tuple[str, ...]]:
    window: list[tuple[str, ...]] = []
    for item in side.split():
        choices = [_pieces(choice) for choice in item.split("|")]
        if len(choices) == 1:
            window += [(piece,) for piece in choices[0]]
        elif all(len(choice) == 1 for choice in choices):
            window.append(tuple(choice[0] for choice in choices))
        else:
            raise ValueError(
                _("put one word, sign or class on each side of |, with no spaces, as in: Abs|Nr .")
            )
    return window


def parse(rule: str) -> WindowRule:
    sides = unicodedata.normalize("NFC", rule).replace(SOFT_HYPHEN, "").split(CUT)
    try:
        if len(sides) != 2:
            raise ValueError(
                _("mark the place with one {cut}, as in: Anlage <number> {cut} <upper>").format(cut=CUT)
            )
        before, after = map(_window, sides)
        if not 0 < len(before) + len(after) <= LONGEST_WINDOW:
            raise ValueError(
                _("it needs between 1 and {longest_window} words, signs or classes").format(
                    longest_window=LONGEST_WINDOW
                )
            )
    except ValueError as error:
        raise SatzwerkError(
            _('The rule "{rule}" cannot be used: {error}').format(rule=rule[:80], error=error)
        ) from None
    return WindowRule((*before, *after), len(before))
