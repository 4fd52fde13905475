"""Made-up news and encyclopedia prose, for stops that are rare in legal texts, as in "19. Jahrhundert"."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_uppercase

from segmenters.sentences.network.layouts import CUT

GRAMMAR = Path(__file__).with_name("prose.txt")

_SLOT = re.compile(r"<([\w-]+)>")
_NOUN = re.compile(r"(?<=[a-z] )[A-ZÄÖÜ][a-zäöüß]{2,}(?= )")
_PLAIN_SENTENCE = re.compile(r"[A-ZÄÖÜ][a-zäöüß]+ [^\d§:;()]{15,200}[a-zäöüß]{2}\.")
_CLAUSE = re.compile(r", ([a-z][^,]{15,})\.$")
_DOUBLE_STOP = re.compile(r"(?<!\.)\.\.(?!\.)")  # an abbreviation's dot also ends the sentence


def _grammar() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = defaultdict(list)
    for line in GRAMMAR.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, choices = line.split(": ", 1)
            rules[name] += choices.replace("¦", CUT).split(" | ")
    return dict(rules)


def writer(corpus: Sequence[str]) -> Callable[[random.Random], str]:
    """A function that writes one marked article, with nouns and sentences from these marked texts."""
    sentences = [" ".join(sentence.split()) for text in corpus for sentence in text.split(CUT)]
    plain = [sentence for sentence in sentences if _PLAIN_SENTENCE.fullmatch(sentence)]
    nouns = sorted({noun for sentence in sentences for noun in _NOUN.findall(sentence)})
    clauses = [match[1] for sentence in plain if (match := _CLAUSE.search(sentence))]
    rules = _grammar() | {"Noun": nouns, "Letter": list(ascii_uppercase), "legal": plain, "clause": clauses}

    def expand(name: str, rng: random.Random) -> str:
        if name == "Name":
            return rng.choice(nouns)[: rng.randint(2, 5)] + rng.choice(nouns)[1:][-rng.randint(1, 4) :]
        if name[0].isdigit():
            return str(rng.randint(*map(int, name.split("-"))))
        if name in ("legal", "clause"):
            return rng.choice(rules[name])
        return _SLOT.sub(lambda slot: expand(slot[1], rng), rng.choice(rules[name]))

    def write(rng: random.Random) -> str:
        headings, footnotes = rng.choice([0, 0.2, 0.4]), rng.choice([0, 0, 0, 0.3])
        lines = []
        for _ in range(rng.choice([1, 2, 5, 10, 20])):
            while rng.random() < headings:
                lines.append(expand("heading", rng))
            paragraph = _DOUBLE_STOP.sub(".", expand("paragraph", rng))
            # As the corpus does with a reference such as "(Rn. 9)", cut at the stop, before the bracket.
            first, *others = paragraph.split(CUT)
            notes = [expand("footnote", rng) * (rng.random() < footnotes) for _ in range(len(others) + 1)]
            parts = [
                first,
                *(note + sentence for note, sentence in zip(notes, others, strict=False)),
                notes[-1],
            ]
            lines.append(CUT.join(filter(None, parts)))
        return (CUT + rng.choice(["\n", "\n", "\n\n"] + [" "] * (not headings))).join(lines)

    return write
