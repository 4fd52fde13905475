"""Page numbers and running heads: lines at a page's top or bottom that other pages have too."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from annotator.formats.sources.pdf.lines import Line, Page

_PAGE = r"(?:Seite|Page|Blatt|Strana|S\.|p\.) ?\d{1,5}(?: ?(?:/|von|of|z|sur) ?\d{1,5})?"
_SURELY_A_PAGE = re.compile(rf"[-–—] ?\d{{1,5}} ?[-–—]|(?![Sp]\.){_PAGE}", re.IGNORECASE)
PAGE_NUMBER = re.compile(rf"[-–—\[( ]*(?:{_PAGE}|\d{{1,5}}(?: ?(?:/|von|of) ?\d{{1,5}})?)[-–—\]) ]*", re.I)
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
# "§ 1" on the first page and "§ 2" on the second are no page numbers.
_DIVISION = re.compile(r"(?:§|\b(?:Art\.?|Arti[ck]\w+|Anlage|Abschnitt|Kapitel|Teil|Section|Nr\.)) ?$", re.I)
_MOST_ROWS = 3
_LONGEST = 250

Signature = tuple[int, str, int | None]


@dataclass(eq=False)
class _Row:
    lines: list[Line]  # side by side
    page: int
    depth: int  # how many rows lie further out
    apart: bool = False  # a wide gap parts it from the next row inwards

    @property
    def text(self) -> str:
        return " ".join(" ".join(line.text for line in self.lines).split())

    @property
    def height(self) -> int:
        return round(self.lines[0].height)


def leading(pages: list[Page]) -> float:
    """The usual distance between two lines."""
    steps = (round(one.height - other.height) for page in pages for one, other in pairwise(page))
    counts = Counter(step for step in steps if step > 3)
    usual = max(counts.values(), default=0) / 2
    return min((step for step, count in counts.items() if count >= usual), default=14)


def running_lines(pages: list[Page], spared: set[Line]) -> list[Line]:
    """In the order of the pages. `spared` are known to be something else."""
    gap = 1.4 * leading(pages)
    rows = [
        row
        for top in (True, False)
        for row in _running([_edge(page, number, top, gap) for number, page in enumerate(pages, 1)], spared)
    ]
    return list(dict.fromkeys(line for row in sorted(rows, key=lambda row: row.page) for line in row.lines))


def _edge(page: Page, number: int, top: bool, gap: float) -> list[_Row]:
    """The outermost rows, from the edge inwards."""
    rows: list[_Row] = []
    for line in sorted(page, key=lambda line: line.height, reverse=top):
        if rows and abs(rows[-1].lines[0].height - line.height) < 0.4 * line.size:
            rows[-1].lines.append(line)
        else:
            rows.append(_Row([line], number, len(rows)))
    for row, inner in pairwise(rows):
        row.apart = abs(row.height - inner.height) > gap
    return rows[: _MOST_ROWS + 1]


def _signatures(row: _Row) -> set[Signature]:
    """What stays from page to page: the whole text, or all but a number that goes up with the pages."""
    text = row.text
    if len(text) > _LONGEST:
        return set()
    return {(row.depth, text, None)} | {
        (row.depth, f"{text[: number.start()]}#{text[number.end() :]}", int(number[0]) - row.page)
        for number in _NUMBER.finditer(text)
        if not _DIVISION.search(text[: number.start()])
    }


def _near(heights: Counter[int], row: _Row) -> int:
    return sum(heights[row.height + step] for step in range(-2, 3))


def _running(edges: list[list[_Row]], spared: set[Line]) -> Iterator[_Row]:
    signatures = {row: _signatures(row) for rows in edges for row in rows}
    seen = Counter(found for rows in edges for found in set().union(*map(signatures.__getitem__, rows)))
    repeats = {row: max((seen[one] for one in found), default=0) for row, found in signatures.items()}
    used = Counter(row.height for row in repeats)
    repeated = Counter(row.height for row, count in repeats.items() if count > 1)

    def is_page_number(row: _Row) -> bool:
        alone = row.apart and re.fullmatch(rf"{row.page}(?: ?(?:/|von|of) ?{len(edges)})?", row.text)
        return bool(_SURELY_A_PAGE.fullmatch(row.text) or (alone and len(edges) <= 2))

    def recurs(row: _Row) -> bool:
        if spared.intersection(row.lines):
            return False
        # At a height where other pages have their text, a line that comes twice is text too.
        share = _near(repeated, row) / _near(used, row)
        # A chapter of one page has a head that no other page has.
        like_the_others = row.apart and row.page > 1 and share >= 0.75 and _near(repeated, row) >= 3
        return is_page_number(row) or (repeats[row] > 1 and share > 0.5) or like_the_others

    for rows in edges:
        run = list(takewhile(recurs, rows))
        ends = len(run) <= _MOST_ROWS and len(run) < len(rows)  # else whole pages are alike
        del run[_MOST_ROWS:]
        while run and not (
            run[-1].apart
            or is_page_number(run[-1])
            or (ends and repeats[run[-1]] >= max(3, len(edges) - 1))
            or (ends and PAGE_NUMBER.fullmatch(run[-1].text) and repeats[run[-1]] == len(edges))
        ):
            run.pop()
        yield from run
