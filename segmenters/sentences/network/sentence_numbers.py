"""Statutes with official sentence numbers, made from statutes without them.

Where a statute numbers its sentences, the numbers decide: no cut at a semicolon or inside a list.
"""

import random
import re

from segmenters.sentences.network.layouts import CUT

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_REFERENCES = ("nach Absatz", "nach Satz", "nach Art. 7 Abs.", "gemäß § 12 Abs. 1 Nr.", "nach Art.", "nach §")
_NOUN = re.compile(r"\b[A-ZÄÖÜ][a-zäöüß]{4,}")
_ARTICLE = re.compile(r"^(\s*)(?:Der|Die|Das|Eine?) (?=[A-ZÄÖÜ])")
_SUBSECTION = re.compile(r"\s*\(\d+[a-z]?\) ")
_LIST_ITEM = re.compile(r"\s*(\d+[a-z]?\.|[a-z]{1,2}\))\s")
_PAGE_FOOTER = re.compile(rf"^- Seite \d+ von \d+ -{CUT}?\n", re.MULTILINE)


def _official_sentences(marked: str) -> list[str]:
    sentences: list[str] = []
    for part in _PAGE_FOOTER.sub("", marked).split(CUT):
        opens_anew = _SUBSECTION.match(part) or part.startswith("\n§")
        continues = _LIST_ITEM.match(part) or part.lstrip()[:1].islower()
        if sentences and not opens_anew and (continues or sentences[-1].endswith((";", ",", ":"))):
            sentences[-1] += part
        else:
            sentences.append(part)
    return sentences


def _subsections(sentences: list[str]) -> list[list[str]]:
    """The runs of sentences that are counted together. A heading is a run of its own."""
    runs: list[list[str]] = []
    for sentence in sentences:
        if runs and runs[-1][-1].endswith(".") and sentence.endswith(".") and not _SUBSECTION.match(sentence):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return runs


def numbered(marked: str, rng: random.Random) -> str:
    """A marked statute with its sentences numbered in one of the styles "1Der", "¹Der", "1 Der", "¹ Der"."""
    raised, space = rng.choice(
        [(False, ""), (False, ""), (True, ""), (False, " "), (False, " "), (True, " ")]
    )
    fewest = rng.choice([1, 2, 2, 2])
    sentences = []
    for run in _subsections(_official_sentences(marked)):
        for number, sentence in enumerate(run, 1):
            if len(run) >= fewest and sentence.endswith("."):
                if rng.random() < 0.15:  # a number on both sides of the stop is the hardest case
                    sentence = f"{sentence[:-1]} {rng.choice(_REFERENCES)} {rng.randint(1, 12)}."
                elif rng.random() < 0.3 and (nouns := _NOUN.findall(sentence)):
                    # A rare short word looks like "Abs.", so only the count tells that a sentence ends.
                    sentence = f"{sentence[:-1]} das {rng.choice(nouns)[: rng.randint(3, 5)]}."
                if rng.random() < 0.5:  # "2 Sitzungen" looks like an amount
                    sentence = _ARTICLE.sub(r"\1", sentence)
                label = _SUBSECTION.match(sentence)
                at = label.end() if label else len(sentence) - len(sentence.lstrip())
                digits = str(number).translate(_RAISED) if raised else str(number)
                sentence = sentence[:at] + digits + space + sentence[at:]
            sentences.append(sentence)
    return CUT.join(sentences)
