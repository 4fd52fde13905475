"""Made-up sentences around the stops that gold has too few of, from a language's file and its own gold.

Each has a real sentence's beginning and another's end, with a title, an initial, a company or a citation
between them or in place of that end. They make no sense.
"""

import random
import re
from collections import Counter
from collections.abc import Sequence
from math import isqrt
from string import ascii_lowercase, ascii_uppercase

from segmenters.sentences.languages.language import Language, entries
from segmenters.sentences.network.layouts import CUT
from segmenters.text.words import WORD

_PLAIN = re.compile(r"[^\W\d][^\d.§:;()\[\]\"„“”«»]{20,300}[^\W\dA-Z]{2}\.")
_SLOT = re.compile(r"<(\w+)>|#")

# The sentence goes on after these,
_INSIDE = (
    *("<lead> <title>. <Name>", "<lead> <title>. <Name>", "<title>. <title>. <Name> <Name>"),
    *("<lead> <Clipped>. <Name>", "<person> <Name>", "<title>. <L>. <Name>"),
    *("<Noun> <L>. <Name>", "<L>. <Name>", "<person> <L>. <Name>", "<Name> <L>. <Name>", "<L>. <L>. <Name>"),
    *("<person> <L>.", "<person> <L>. <L>.", "<person> <L>...", "<Name> <closing>", "<dotted>"),
    *("<abbreviation>. ##", "<abbreviation>. #", "<abbreviation>. <Name>", "<abbreviation>. <brand>"),
    *("(<citation>)", "(<citation>)", "<citation>", "(<citation> – <dotted>)", "<open><Noun><close>"),
    *("<lead> <L>.", "<lead> <L>. <Name>", "<lead> <real> <Clipped>. <Name>"),
    *("<lead> <L>. <particle> <Name>", "<real> <L>. <particle> <Name>"),
    *("<real> <L>. <L>. <Name>", "<real> <L>. <Name>", "<real> <L>. <Name>"),
    *("<example> <brand>", "<example> <Name>", "<person> <L>. <Name>", "<L>.-<L>. <Name>"),
)
# and ends with these. Only the next word shows that, so it is one that begins sentences.
_AT_THE_END = (
    *("<lead> <person> <L>.", "<lead> <person> <L>.", "<person> <L>.", "<Noun> <L>.", "<Name> <L>."),
    *("<person> <L>. <L>.", "<person> <L>...", "<lead> <Clipped>.", "<lead> <dotted>", "<citation>."),
    *["<Name> <closing>."] * 6,
    *("<lead> <L>.", "<lead> <L>.", "<word> <L>.", "<lead> <L>. <L>.", "<real> <L>.<L>."),
)
# After these, any sentence may follow.
_CLEAR_ENDS = (
    *("(<citation> – <dotted>).", "(<dotted>).", "(<Name> <closing>).", "(<person> <L>.).", "(<citation>)."),
    *("(<citation>, <Name>).", "<open><Noun><close>.", "<lead> <person> <Name>."),
    *["<real>."] * 6,
    "<lead> <Place>.",
)
_BRANDS = ("<l><Stem>", "<l><Stem>", "<stem><Stem>", "<stem><Stem>", "<stem>.<domain>")  # eBay, easyJet
_LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 9, 12, 18)  # of the real parts, in words
_OFTEN = 30  # a rarer word with a capital cannot be told from a surname
# The share of sentences that stop at any word. Gold alone teaches that "Senat" never ends a sentence.
_CUT_SHORT = 0.4
_DOUBLE_STOP = re.compile(r"(?<!\.)\.\.(?!\.)")


def _never_abbreviated(sentences: Sequence[str]) -> list[str]:
    """The words after which a stop can only end a sentence. A common one is listed several times."""
    inner = Counter(word for one in sentences for word in one.split()[1:-1])
    return [
        word
        for word, count in sorted(inner.items())
        if len(word) > 1 and word.isalpha() and count > max(2, 20 * inner[f"{word}."])
        for _ in range(isqrt(count))
    ]


class Writer:
    def __init__(self, language: Language, gold: Sequence[str]) -> None:
        self.language = language
        sentences = [" ".join(sentence.split()) for text in gold for sentence in text.split(CUT)]
        self.quotable = [
            one for one in sentences if 40 < len(one) < 300 and one[0].isupper() and one[-1] == "."
        ]
        self.plain = [one.split() for one in sentences if one[:1].isupper() and _PLAIN.fullmatch(one)]
        inner = Counter(word for one in sentences for word in WORD.findall(one)[1:])
        common = set(language.common.lower().split())
        self.sure = [
            one for one in self.plain if inner[one[0].lower()] > 3 * inner[one[0]] or one[0].lower() in common
        ]
        long = sorted(
            word for word in inner if len(word) > 3 and word.isalpha() and word.lower() not in common
        )
        nouns = [word for word in long if word.istitle() and inner[word] > inner[word.lower()]]
        real = _never_abbreviated(sentences)
        self.real = set(real)
        # The gold has these only inside sentences, which would teach that they never begin one.
        self.brands = [word for word in long if word[0].islower() and word[1:].istitle()]
        self.choices = {
            "word": [word.lower() for word in long],
            "real": real,
            "Noun": nouns,
            "Common": sorted(map(str.title, common)),
            "Opener": [word.title() for word in real if word.islower() and inner[word] >= _OFTEN],
            "L": list(ascii_uppercase),
            "l": list(ascii_lowercase),
            "domain": ["com", language.code],
            "lead": language.before_names.split(),
            "particle": entries(language.particles),
            "example": entries(language.examples),
            "title": language.titles.split(),
            "person": entries(language.persons),
            "closing": entries(language.closing),
            "abbreviation": language.abbreviations.split(),
            "citation": list(language.citations),
        }

    def _stem(self, rng: random.Random) -> str:
        first, second = rng.choices(self.choices["word"], k=2)
        return first[: rng.randint(2, 5)] + second[-rng.randint(1, 4) :]

    def _name(self, rng: random.Random) -> str:
        if (chance := rng.random()) < 0.2:
            return rng.choice(self.choices["Noun"])
        ending = rng.choice(self.language.name_endings.split()) if chance < 0.7 else ""
        return (self._stem(rng)[: rng.randint(3, 7) if ending else None] + ending).title()

    def _clipped(self, rng: random.Random) -> str:
        """A title that no list has: cut short, without its vowels, or the end of a compound."""
        stem, chance = self._stem(rng), rng.random()
        if chance < 0.2:
            return (stem[:5] + rng.choice(self.choices["title"])).title()
        rest = re.sub("[aeiou]", "", stem[1:]) if chance < 0.5 else stem[1:]
        return (stem[0] + (rest[: rng.randint(2, 4)].rstrip("aeiou") or "r")).title()

    def _fill(self, pattern: str, rng: random.Random) -> str:
        quotes = rng.choice(self.language.quotes)

        def slot(found: re.Match[str]) -> str:
            match found[1]:
                case None:
                    return str(rng.randint(1, 9))
                case "open" | "close":
                    return quotes[found[1] == "close"]
                case "stem":
                    return self._stem(rng)
                case "Stem":
                    return self._stem(rng)[: rng.randint(3, 9)].title()
                case "Place":
                    return self._stem(rng)[: rng.randint(3, 5)].title()
                case "Name":
                    return self._name(rng)
                case "Clipped":
                    return self._clipped(rng)
                case "brand":
                    known = self.brands and rng.random() < 0.2
                    return _SLOT.sub(slot, rng.choice(self.brands if known else _BRANDS))
                case "dotted":
                    return ".".join(rng.choices(ascii_uppercase, k=rng.randint(2, 7))) + "."
            return _SLOT.sub(slot, rng.choice(self.choices[found[1]]))

        return _DOUBLE_STOP.sub(".", _SLOT.sub(slot, pattern))

    def _end(self, rng: random.Random) -> str:
        words = rng.choice(self.plain)[1:][-rng.choice(_LENGTHS) :] or ["."]
        return " ".join([words[0].lower(), *words[1:]])

    def _first_word(self, before: str, must_be_sure: bool, rng: random.Random) -> str:
        """A pattern for the word that follows this sentence, or nothing to keep a real sentence's own."""
        forms = [form for form in self.choices["closing"] if before.endswith(f" {form.rstrip('.')}.")]
        if forms and rng.random() < 0.6:
            # "AG" has no dot of its own, so even a name like "adidas" can only begin a sentence.
            has_dot = any(form.endswith(".") for form in forms)
            return "<brand>" if has_dot or rng.random() < 0.5 else "<stem>"
        if must_be_sure:
            return rng.choice(["", "", "", "<Common>", "<Common>", "<Opener>"])
        names = rng.choice(["<Name>", "<title>. <Name>", "<person> <Name>"])
        return rng.choices(["", "<Noun>", "<real>", "<brand>", names], [8, 2, 6, 2, 2])[0]

    def _paragraph(self, rng: random.Random) -> str:
        sentences: list[str] = []
        needs_sure_start = False
        for _ in range(rng.choice([1, 2, 2, 3, 5])):
            words = rng.choice(self.sure if needs_sure_start else self.plain)[:-1][: rng.choice(_LENGTHS)]
            if first := self._first_word(sentences[-1] if sentences else "", needs_sure_start, rng):
                inner = rng.choice(self.plain)[1:-1][rng.randint(0, 3) :][: len(words)]
                words = [self._fill(first, rng), *(word.lower() for word in inner[:1]), *inner[1:]]
                if first not in ("<brand>", "<stem>"):
                    words[0] = words[0][0].upper() + words[0][1:]
            start, chance = " ".join(words), rng.random()
            if len(words) > 1 and words[-1] in self.real and rng.random() < _CUT_SHORT:
                sentences.append(f"{start}.")
                needs_sure_start = False
                continue
            # "Die Zeugin A." is no sentence yet.
            if needs_sure_start := chance < 0.4 and len(words) > 1:
                rest = self._fill(rng.choice(_AT_THE_END), rng)
            elif 0.4 <= chance < 0.54:
                rest = self._fill(rng.choice(_CLEAR_ENDS), rng)
            elif chance < 0.9:
                rest = f"{self._fill(rng.choice(_INSIDE), rng)} {self._end(rng)}"
            else:
                rest = self._end(rng)
            sentences.append(f"{start} {rest}".strip())
        return (CUT + " ").join(sentences)

    def article(self, rng: random.Random) -> str:
        """One marked text: a few paragraphs, at times under the labels of a list or as quotations."""
        lone = self.language.lone_labels.split()
        style = rng.choice([*lone, *self.language.list_labels.split()]) if rng.random() < 0.2 else ""
        paragraphs = []
        for number in range(rng.choice([1, 2, 5, 12, 25])):
            label = style.replace("1", str(number + 1)).replace("a", ascii_lowercase[number])
            paragraph = self._paragraph(rng)
            if rng.random() < 0.08:
                paragraph = paragraph.join(rng.choice(self.language.quotes))
            paragraphs.append(f"{label}{CUT * (style in lone)} {paragraph}".strip())
        return (CUT + rng.choice(["\n", "\n", "\n\n"])).join(paragraphs)

    def quotation(self, rng: random.Random) -> str:
        """A few sentences of this language, for a text in another."""
        if rng.random() < 0.4:
            return self._paragraph(rng)
        return (CUT + " ").join(rng.choices(self.quotable, k=rng.randint(1, 3)))


def with_quotations(marked: str, language: Language, others: Sequence[Writer], rng: random.Random) -> str:
    """The text with a passage in another language after some of its full stops."""

    def quote(stop: re.Match[str]) -> str:
        if rng.random() > 0.04:
            return stop[0]
        passage = rng.choice(others).quotation(rng).join(rng.choice(language.quotes))
        return f"{stop[0]}{passage}{CUT}{stop[1]}"

    return re.sub(rf"(?<=[a-z]{{4}})\.{CUT}(\s+)", quote, marked)
