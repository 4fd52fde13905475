"""Made-up sentences around the stops that gold has too few of, from a language's file and its own gold.

Each has a real sentence's beginning and another's end, with a title, an initial, a company or a citation
between them or in place of that end. They make no sense.
"""

import random
import re
from collections import Counter
from collections.abc import Sequence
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
    *("<lead> <L>.", "<lead> <L>. <Name>"),
)
# and ends with these. Only the next word shows that, so it is one that begins sentences.
_AT_THE_END = (
    *("<lead> <person> <L>.", "<lead> <person> <L>.", "<person> <L>.", "<Noun> <L>.", "<Name> <L>."),
    *("<person> <L>. <L>.", "<person> <L>...", "<lead> <Clipped>.", "<lead> <dotted>", "<citation>."),
    *["<Name> <closing>."] * 6,
    *("<lead> <L>.", "<lead> <L>.", "<word> <L>."),
)
# After these, any sentence may follow.
_CLEAR_ENDS = (
    *("(<citation> – <dotted>).", "(<dotted>).", "(<Name> <closing>).", "(<person> <L>.).", "(<citation>)."),
    *("(<citation>, <Name>).", "<open><Noun><close>.", "<lead> <person> <Name>."),
)
_DOUBLE_STOP = re.compile(r"(?<!\.)\.\.(?!\.)")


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
        # The gold has these only inside sentences, which would teach that they never begin one.
        self.brands = [word for word in long if word[0].islower() and word[1:].istitle()]
        self.choices = {
            "word": [word.lower() for word in long],
            "Noun": [word for word in long if word.istitle() and inner[word] > inner[word.lower()]],
            "L": list(ascii_uppercase),
            "lead": language.before_names.split(),
            "title": language.titles.split(),
            "person": entries(language.persons),
            "closing": entries(language.closing),
            "abbreviation": language.abbreviations.split(),
            "citation": list(language.citations),
        }

    def _name(self, rng: random.Random) -> str:
        first, second = rng.choices(self.choices["word"], k=2)
        return (first[: rng.randint(2, 5)] + second[-rng.randint(1, 4) :]).title()

    def _fill(self, pattern: str, rng: random.Random) -> str:
        quotes = rng.choice(self.language.quotes)

        def slot(found: re.Match[str]) -> str:
            match found[1]:
                case None:
                    return str(rng.randint(1, 9))
                case "open" | "close":
                    return quotes[found[1] == "close"]
                case "Name":
                    return self._name(rng) if rng.random() < 0.7 else rng.choice(self.choices["Noun"])
                case "Clipped":
                    return (self._name(rng)[: rng.randint(3, 5)].rstrip("aeiou") + "r")[: rng.randint(3, 5)]
                case "brand" if self.brands and rng.random() < 0.25:
                    return rng.choice(self.brands)
                case "brand":
                    return rng.choice(ascii_lowercase) + self._name(rng)[: rng.randint(3, 9)]
                case "dotted":
                    return ".".join(rng.choices(ascii_uppercase, k=rng.randint(2, 7))) + "."
            return _SLOT.sub(slot, rng.choice(self.choices[found[1]]))

        return _DOUBLE_STOP.sub(".", _SLOT.sub(slot, pattern))

    def _end(self, rng: random.Random) -> str:
        words = rng.choice(self.plain)[1:][-rng.randint(1, 6) :] or ["."]
        return " ".join([words[0].lower(), *words[1:]])

    def _paragraph(self, rng: random.Random) -> str:
        sentences: list[str] = []
        needs_sure_start = False
        for _ in range(rng.choice([1, 2, 2, 3, 5])):
            words = rng.choice(self.sure if needs_sure_start else self.plain)[:-1][: rng.randint(1, 7)]
            last, chance = sentences[-1] if sentences else "", rng.random()
            company = last.endswith(tuple(form.rstrip(".") + "." for form in self.choices["closing"]))
            if chance < (0.5 if company else 0.1 * (not needs_sure_start)):
                words = [self._fill("<brand>", rng), *(word.lower() for word in words[1:2]), *words[2:]]
            elif chance > 0.92 and not needs_sure_start:
                words = [self._fill(rng.choice(["<Name>", "<title>. <Name>", "<person> <Name>"]), rng)]
            start, chance = " ".join(words), rng.random()
            start = start if words and start[1:2].isupper() else start[:1].upper() + start[1:]
            if needs_sure_start := chance < 0.3:
                rest = self._fill(rng.choice(_AT_THE_END), rng)
            elif chance < 0.42:
                rest = self._fill(rng.choice(_CLEAR_ENDS), rng)
            elif chance < 0.85:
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
