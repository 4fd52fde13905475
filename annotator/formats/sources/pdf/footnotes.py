"""Footnotes: small type at the foot of a page, led by a mark that the text above cites."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, takewhile
from statistics import median

from annotator.formats.sources.pdf.lines import DIGITS, Line, Page
from annotator.formats.sources.pdf.margins import leading

_OPENING = re.compile(r"(\d{1,4}(?![\d.,/])|[*†]{1,3})\)?\s*")
_GLUED = re.compile(r"(?:(?<=[a-zäöüß)“”\"])|(?<=[a-zäöüß)“”\"][.,;:]))(?:\d{1,3}|\*{1,3})(?![\w*])")
_UNIT = re.compile(r"(?:^|[\s\d/])[kcm]?m$")  # as in m²
_COLUMN_LINES, _COLUMN_WIDTH = 5, 100  # at least; the width in points

Citation = tuple[Line, int, int]


@dataclass
class Footnote:
    mark: str
    citation: Citation | None
    lines: list[Line]
    start: int  # of its text, in the first line


def _citations(lines: list[Line]) -> dict[str, Citation]:
    """By mark, the likeliest place that cites it."""
    raised = [(line, *span) for line in lines for span in line.raised if span[0]]
    glued = [(line, *found.span()) for line in lines for found in _GLUED.finditer(line.text)]

    def doubt(citation: Citation) -> tuple[bool, bool]:
        line, start, end = citation
        return line.text[end : end + 1].isalpha(), bool(_UNIT.search(line.text[:start]))

    found: dict[str, Citation] = {}
    for line, start, end in sorted(raised, key=doubt) + glued:
        # A raised number between a blank and a word counts a statute's sentences.
        if not (line.text[start - 1].isspace() and line.text[end : end + 1].isalpha()):
            found.setdefault(line.text[start:end].translate(DIGITS), (line, start, end))
    return found


def _opening(line: Line) -> tuple[str, int, bool]:
    """The mark that a line may begin with, where its text starts, and whether the mark is raised."""
    if line.raised and line.raised[0][0] == 0:
        rest = line.text[line.raised[0][1] :].removeprefix(")").lstrip()
        return line.text[: line.raised[0][1]].translate(DIGITS), len(line.text) - len(rest), True
    found = _OPENING.match(line.text)
    return (found[1], found.end(), False) if found else ("", 0, False)


def cited_openings(pages: list[Page]) -> Iterator[Line]:
    """Lines that may start a footnote. "1 Ibid." and, a page on, "2 Ibid." look like a running foot."""
    for page in pages:
        cited = _citations(page)
        for line in page:
            mark, start, _ = _opening(line)
            if mark in cited and line.text[start : start + 1].isalpha():
                yield line


def _body_size(pages: list[Page]) -> float:
    """The largest size in which much is set: footnotes can outweigh the text."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size, 1)] += len(line.text)
    much = max(sizes.values(), default=0) / 3
    return max((size for size, count in sizes.items() if count >= much), default=0)


def _columns(page: Page) -> list[Page]:
    """A second column begins where the text jumps up and to the right, and stays there."""
    for at in range(_COLUMN_LINES, len(page) - _COLUMN_LINES):
        last, first = page[at - 1], page[at]
        if first.height > last.height + _COLUMN_LINES * first.size and first.left > last.left:
            edge = median(line.left for line in page[:at]) + _COLUMN_WIDTH
            return [page[:at], page[at:]] if all(line.left > edge for line in page[at:]) else [page]
    return [page]


def footnotes(pages: list[Page]) -> list[Footnote]:
    small, step = 0.96 * _body_size(pages), leading(pages)
    notes: list[Footnote] = []
    may_go_on = False
    for page in chain.from_iterable(map(_columns, pages)):
        upwards = sorted(page, key=lambda line: line.height)
        low = set(takewhile(lambda line: line.size < small, upwards))
        foot = [line for line in page if line in low]
        if not foot or len(foot) == len(page):
            may_go_on = False
            continue
        gap = upwards[len(foot)].height - upwards[len(foot) - 1].height
        last = notes[-1] if notes else None
        new = _notes_of(page, foot, last.mark if last else "0", uncited=gap > 2 * step)
        rest = foot[: foot.index(new[0].lines[0])] if new else foot
        # Small type above the notes is a quotation, unless the page before left a note unfinished.
        goes_on = (
            last and may_go_on and gap > 1.2 * step and not last.lines[-1].text.endswith((".", "!", "?"))
        )
        if last and goes_on:
            last.lines += rest
        notes += new
        may_go_on = bool(new or goes_on)
    return notes


def _notes_of(page: Page, foot: list[Line], before: str, uncited: bool) -> list[Footnote]:
    """`uncited`: the foot stands so far apart that the next number is proof enough."""
    notes: list[Footnote] = []
    low = set(foot)
    cited = _citations([line for line in page if line not in low])
    all_raised = False
    for line in foot:
        mark, start, raised = _opening(line)
        follows = before.isdecimal() and mark == str(int(before[-9:]) + 1)
        if notes:
            opens = raised == all_raised and (
                mark in cited or (follows and (raised or not notes[0].citation))
            )
        else:
            opens = mark in cited or (follows and uncited and line is foot[0])
        if opens:
            notes.append(Footnote(mark, cited.pop(mark, None), [line], start))
            before, all_raised = mark, raised
        elif notes:
            notes[-1].lines.append(line)
        else:  # a quotation in small type can cite a note too
            cited = _citations([line]) | cited
    return notes
