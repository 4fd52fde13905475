"""Word lists and patterns that people write. The patterns are those of the label rules, with their limits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.labels import rules as patterns
from segmenters.labels.target import Target
from segmenters.method import Files, Settings, Training
from segmenters.spans.phrases.lookup import MAX_TOKENS, Phrases, longest
from segmenters.spans.tagger import FoundSpan, Tagger
from segmenters.spans.tagging.chain import Likely
from segmenters.spans.tagging.examples import as_found
from segmenters.spans.tagging.tokens import Tokens, plain
from segmenters.text.words import SOFT_HYPHEN, code_points
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_PHRASES = 50_000

_NUMBER, _REST = "##", "**"  # no token of a text is written so
_KEY = re.compile(r"\*?[^\W_]+\*?|\S")
_NUMBERED = re.compile(r"\d+[a-z]?")
_BLANK = re.compile(r"\s")
_TIMED_TEXT = 50_000  # characters that a pattern must get through in its timeout
_LONGEST_PART = 40  # of a word, before or after a *


def _keys(phrase: str, number: int) -> list[str]:
    keys = _KEY.findall(" ".join(map(plain, phrase.split())))
    if len(keys) > MAX_TOKENS:
        raise SatzwerkError(
            _("A phrase in word list {number} has more than {limit} words and signs. Shorten it.").format(
                number=number, limit=MAX_TOKENS
            )
        )
    if any(key[0] == key[-1] == "*" or ("*" in key and len(key) > _LONGEST_PART) for key in keys):
        raise SatzwerkError(
            _('In word list {number}, put * at one end of a word, as in "Gericht*" or "*gericht".').format(
                number=number
            )
        )
    return [_NUMBER if key == "#" else key.replace("*", _REST) for key in keys]


def parse_lists(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each phrase's line, label and keys. Semicolons part the phrases, or commas on a line that has none."""
    count = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        label, _colon, listed = line.partition(": " if ": " in line else ":")
        phrases = [phrase for phrase in listed.split(";" if ";" in listed else ",") if phrase.strip()]
        if not label or not phrases:
            raise SatzwerkError(
                _('Write word list {number} as "label: phrase; phrase".').format(number=number)
            )
        if (count := count + len(phrases)) > MAX_PHRASES:
            raise SatzwerkError(
                _("The word lists have more than {limit} phrases. Remove some.").format(
                    limit=thousands(MAX_PHRASES)
                )
            )
        yield from ((number, label.strip(), _keys(phrase, number)) for phrase in phrases)


class Rules(Tagger):
    """Spans of different labels may overlap. Within a label, the first and longest wins."""

    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(files)
        self.rules = [(rule, self.labels.index(rule.label)) for rule in patterns.parse(settings["rules"])]
        self.phrases: Phrases[int] = Phrases()
        self.known: set[str] = set()
        for _number, label, keys in parse_lists(settings["words"]):
            self.phrases.add(keys, self.labels.index(label))
            self.known.update(keys)

    def _answers_to(self, token: str) -> set[str]:
        """A key in small letters fits any case, and one with a capital only itself: "SG" is not "sg"."""
        token = plain(token)
        keys = {_NUMBER} if _NUMBERED.fullmatch(token) else set()
        for word in {token, token.lower()}:
            sizes = range(1, min(len(word), _LONGEST_PART) + 1)
            keys.update([word], (word[:n] + _REST for n in sizes), (_REST + word[-n:] for n in sizes))
        return keys & self.known

    def _matches(self, text: str, tokens: Tokens) -> Iterator[tuple[int, int, int]]:
        if self.known:
            yield from self.phrases.find(tokens, [*map(self._answers_to, tokens.vocabulary)])
        offsets = np.flatnonzero(code_points(text) != ord(SOFT_HYPHEN))
        text = _BLANK.sub(" ", text.replace(SOFT_HYPHEN, ""))
        for rule, label in self.rules:
            for start, end in rule.matches(text, patterns.TIMEOUT * (1 + len(text) / _TIMED_TEXT)):
                if text[start:end].strip():  # the span takes in all of each token that the match touches
                    first = tokens.ends.searchsorted(offsets[start], "right")
                    yield int(first), int(tokens.starts.searchsorted(offsets[end - 1], "right")), label

    def find(self, text: str) -> list[FoundSpan]:
        tokens, by_label = Tokens(text), defaultdict(list)
        for first, last, label in self._matches(text, tokens):
            if first < last:
                by_label[label].append((first, last, label))
        spans = [Likely(*match, 1.0) for matches in by_label.values() for match in longest(matches)]
        return as_found(tokens, spans, self.labels)


def train(training: Training) -> Files:
    """Nothing is learned: this checks the rules against the layer, and notes its labels and its scope."""
    target = Target.trained_by(training)
    for rule in patterns.parse(training.settings["rules"]):
        patterns.check_label(rule.number, rule.label, target.layer, [*target.labels])
    for number, label, _phrase in parse_lists(training.settings["words"]):
        if label not in target.labels:
            raise SatzwerkError(
                _(
                    'Word list {number} is for "{label}", which "{layer}" lacks. Choose one of: {known}.'
                ).format(number=number, label=label, layer=target.layer, known=", ".join(target.labels))
            )
    return target.files()


def load(files: Files, settings: Settings) -> Rules:
    return Rules(files, settings)
