"""The same sentences in another layout, to train on.

A marked text is one with CUT after the last character of each sentence but the last, so that
plain string operations carry the gold along.
"""

import random
import re
from itertools import accumulate

from segmenters.text.record import Record
from segmenters.text.words import Words

CUT = "\ufdd0"  # a noncharacter, which Unicode keeps out of texts for such uses

_LIST_MARKER = r"(?:\d{1,2}[a-z]?\.|\d{1,2}[°)]|[a-z]{1,2}\)|\(\d{1,2}[a-z]?\)|[-•–])"
_MARKER_ON_ITS_OWN_LINE = re.compile(rf"^({_LIST_MARKER})\n ?", re.MULTILINE)
_BREAK_IN_A_SENTENCE = re.compile(rf"(?<![{CUT}\n])\n(?![\n ])")
_BREAK_IN_A_CLAUSE = re.compile(rf"(?<![{CUT}\n])\n(?![\n ]|{_LIST_MARKER}\s)")
_FULL_LINE_AFTER_A_STOP = re.compile(rf"^(.{{85,125}}\.{CUT})\n(?=[A-ZÄÖÜ][a-zäöü])", re.MULTILINE)
_PAGE_FOOTER = re.compile(rf"^- Seite \d+ von \d+ -{CUT}?\n", re.MULTILINE)
_NUMBERED_ITEM = re.compile(r"^\d{1,2}\.\n ?", re.MULTILINE)
_LAST_STOP = re.compile(rf"(?<=[a-z]{{3}})\.(?={CUT}\n)")
_MARGIN_NUMBER = re.compile(rf"^\d{{1,3}}{CUT}\n", re.MULTILINE)
_SECTION_HEADING = re.compile(rf"(?<={CUT}\n)§ (\d+[a-z]?) ([A-ZÄÖÜ][^{CUT}]{{2,160}}(?<!\.)){CUT}\n")
_HEADING_STYLES = (
    *("{sign} {number} {title}", "{sign} {number}", "{sign} {number}" + CUT + "\n{title}"),
    *("{sign} {number} {title}", "{sign} {number}", "{sign} {number} [{title}]", "{sign} {number} - {title}"),
)


def mark(record: Record) -> str:
    text = record.text.replace(CUT, "\ufffd")
    words = Words(text)
    cuts = [end for _, end in words.sentences(words.gaps(record.boundaries or ()))[:-1]]
    return CUT.join(text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))


def unmark(marked: str) -> tuple[Words, list[int]]:
    """The words of the plain text, and the gaps that are boundaries."""
    sentences = marked.split(CUT)
    words = Words("".join(sentences))
    return words, words.gaps(accumulate(map(len, sentences[:-1])))


def unwrap(marked: str, rng: random.Random) -> str:
    """One paragraph a line."""
    if rng.random() < 0.7:
        marked = _PAGE_FOOTER.sub("", marked)
    if rng.random() < 0.7:
        marked = _FULL_LINE_AFTER_A_STOP.sub(r"\1 ", marked)
    if rng.random() < 0.12:
        return _BREAK_IN_A_SENTENCE.sub(" ", marked.replace("\n ", "\n"))
    marked = _BREAK_IN_A_CLAUSE.sub(" ", marked)
    return _MARKER_ON_ITS_OWN_LINE.sub(r"\1 ", marked) if rng.random() < 0.7 else marked


def wrap(marked: str, rng: random.Random) -> str:
    """Lines of a random width; a ragged one at times, as a proportional font gives."""
    width, jitter = (
        rng.randint(*rng.choice([(35, 85), (55, 130), (70, 160)])),
        rng.choice([0, 0, 0.04, 0.07, 0.1]),
    )
    lines = []
    for line in marked.split("\n"):
        start = 0
        while len(line) - start > (limit := round(width * (1 + rng.uniform(-jitter, jitter)))):
            end = max(line.rfind(" ", start + 1, start + limit + 1), 0) or line.find(" ", start + limit)
            if end < 0:
                break
            lines.append(line[start:end])
            start = end + 1
        lines.append(line[start:])
    return "\n".join(lines)


def restyle(marked: str, rng: random.Random) -> str:
    """Other customs for headings, list markers, margin numbers and the last stop of a paragraph."""
    if rng.random() < 0.3:
        marked = _LAST_STOP.sub(lambda stop: stop[0] * (rng.random() > 0.1), marked)
    if rng.random() < 0.4:
        sign, style = rng.choice(["§", "§", "Art", "Art.", "Artikel"]), rng.choice(_HEADING_STYLES)
        marked = _SECTION_HEADING.sub(
            lambda match: style.format(sign=sign, number=match[1], title=match[2]) + CUT + "\n", marked
        )
    if rng.random() < 0.2:
        marked = _NUMBERED_ITEM.sub(rng.choice(["• ", "- ", "    ", "    • ", ""]), marked)
    elif rng.random() < 0.2:
        marked = _MARKER_ON_ITS_OWN_LINE.sub(r"\1 ", marked)
    if rng.random() < 0.2:
        marked = _MARGIN_NUMBER.sub("", marked)
    return marked


def relayout(marked: str, rng: random.Random) -> str:
    """One of the layouts that users bring, at random."""
    choice = rng.random()
    if choice < 0.04:
        return " ".join(marked.split())
    if choice < 0.08:
        return marked.replace("\n", "\n\n")
    if choice < 0.18:
        return marked.replace(CUT + "\n", CUT + "\n\n")
    if choice < 0.22:
        return (
            _FULL_LINE_AFTER_A_STOP.sub(r"\1" + "\0", marked)
            .replace(CUT + "\n", CUT + "\n\n")
            .replace("\0", "\n")
        )
    if choice < 0.26:
        return re.sub(rf"([.:;?!]{CUT}?)\n", r"\1\n\n", marked)
    if choice < 0.30:
        return wrap(marked, rng)
    marked = unwrap(marked, rng)
    spacing = rng.random()
    if spacing < 0.2:
        marked = marked.replace("\n", "\n\n")
    elif spacing < 0.35:
        marked = marked.replace(CUT + "\n", CUT + "\n\n")
    elif spacing < 0.4:
        marked = re.sub(r"\n\s+", "\n", marked)
    return wrap(marked, rng) if rng.random() < 0.6 else marked


def respell(marked: str, rng: random.Random) -> str:
    """The text as if in a related language that no network has seen: a few letters change places."""
    vowels, consonants = "".join(rng.sample("aeiou", 2)), "".join(rng.sample("cdlnrst", 2))
    return marked.translate(str.maketrans(vowels + consonants, vowels[::-1] + consonants[::-1]))


def pieces(marked: str, size: int, rng: random.Random) -> list[str]:
    """The text cut at boundaries into pieces of around this many characters."""
    found, start = [], 0
    while (end := marked.find(CUT, start + int(size * rng.uniform(0.5, 1.5)))) >= 0:
        found.append(marked[start:end].strip())
        start = end + 1
    return [*found, marked[start:].strip()]
