"""CSV that a spreadsheet opens without running any cell as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

# Apostrophes in front count too, so that `unguard` can tell ours from the text's own.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])")


def guard(cell: object) -> object:
    """Text that could start a formula gets an apostrophe in front. Numbers stay numbers."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """One comma-separated line for each row, with its line end. None is an empty cell."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(guard, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()
