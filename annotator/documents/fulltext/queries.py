"""What counts as a word for the search, and what someone who types a query means."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

MAX_QUERY = 200
MAX_WORD = 200
MIN_INSIDE = 4  # letters. Fewer are found at the start of a word only, or "Art" would find "Partei"

_SIGNS = "§¶€£$%"  # each is a word
_WORD = rf"[^\W_]+|[{_SIGNS}]"
_BETWEEN = rf"(?:[^\w{_SIGNS}]|_)"
_NO_LETTER_BEFORE, _NO_LETTER_AFTER = r"(?<![^\W_])(?<!\u00ad)", r"(?!\u00ad?[^\W_])"
_REST_OF_WORD = r"(?:\u00ad|[^\W_])*"
_FOLDS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ς": "σ", "i\u0307": "i", "\u00ad": ""}
_SPELLINGS = {
    "ae": "(?:ä|a\u00ad?e)",
    "oe": "(?:ö|o\u00ad?e)",
    "ue": "(?:ü|u\u00ad?e)",
    "ss": "(?:ß|s\u00ad?s)",
}


def fold(text: str) -> str:
    """Without letter case and soft hyphens, and with one spelling of umlauts and ß."""
    text = text.lower()
    for written, folded in _FOLDS.items():
        text = text.replace(written, folded)
    return text


def words_in(text: str) -> list[str]:
    return [word[:MAX_WORD] for word in re.findall(_WORD, fold(text))]


@dataclass(frozen=True)
class Term:
    word: str
    open_end: bool = False  # the text's word may go on


@dataclass(frozen=True)
class Sequence:
    """Words that follow each other, whatever punctuation stands between them."""

    terms: tuple[Term, ...]
    open_start: bool  # the first may be the later part of a compound
    typed: str

    @property
    def pattern(self) -> str:
        if not self.terms:
            return r"\s+".join(map(re.escape, self.typed.split()))
        first, last = self.terms[0], self.terms[-1]
        found = ""
        for term, following in pairwise(self.terms):
            may_touch = term.word in _SIGNS or following.word in _SIGNS
            rest = _REST_OF_WORD if term.open_end and term.word not in _SIGNS else ""
            found += _spelt(term.word) + rest + _BETWEEN + ("*" if may_touch else "+")
        found += _spelt(last.word)
        if not self.open_start and first.word not in _SIGNS:
            found = _NO_LETTER_BEFORE + found
        if not last.open_end and last.word not in _SIGNS:
            found += _NO_LETTER_AFTER
        opening = re.split(_WORD, self.typed, maxsplit=1)[0].strip("* ")
        return f"(?:{re.escape(opening)})?{found}" if opening else found


def _spelt(word: str) -> str:
    return "\u00ad?".join(_SPELLINGS.get(part) or re.escape(part) for part in re.findall("[aou]e|ss|.", word))


def _sequence(typed: str, exact: bool) -> Sequence:
    terms = [Term(word, bool(star)) for word, star in re.findall(rf"({_WORD})(\*?)", fold(typed))]
    if terms and not exact and terms[-1].word[-1].isalpha() and fold(typed).endswith(terms[-1].word):
        terms[-1] = Term(terms[-1].word, open_end=True)
    inside = bool(terms) and not exact and len(terms[0].word) >= MIN_INSIDE and terms[0].word.isalpha()
    return Sequence(tuple(terms), inside, typed)


def parse(query: str) -> list[Sequence]:
    """A text must have them all. Quotation marks ask for whole words, and * lets a word go on."""
    query = unicodedata.normalize("NFC", query[:MAX_QUERY]).replace("\0", "")
    parts = [(part.strip(), at % 2 == 1) for at, part in enumerate(re.split('["„“”«»]', query))]
    found = [_sequence(part, exact) for part, exact in parts if part]
    return [sequence for sequence in found if sequence.terms] or found


def pattern_for(sequences: list[Sequence]) -> re.Pattern[str]:
    return re.compile("|".join(sequence.pattern for sequence in sequences), re.IGNORECASE)
