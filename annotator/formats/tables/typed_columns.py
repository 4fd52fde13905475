"""A column's cells as numbers, dates, or yes and no. What one cell leaves open, the others may settle."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from annotator.formats.tables.cells import Number
from segmenters.text.typed import (
    Ambiguous,
    BadValue,
    day_comes_first,
    decimal_sign,
    parse_date,
    parse_number,
    parse_yes_no,
)

Parser = Callable[[str], Any]

_CODE = re.compile(r"0\d+|\d+\.")  # a postcode or an ordinal, which a number would spoil


def parsers(cells: Sequence[str]) -> dict[str, Parser]:
    """By field type, what reads a cell of this column."""
    decimal = decimal_sign(cell for cell in cells if not isinstance(cell, Number))
    day_first = day_comes_first(cells)
    return {
        "number": lambda cell: cell.value if isinstance(cell, Number) else parse_number(cell, decimal),
        "date": lambda cell: parse_date(cell, day_first),
        "yes_no": parse_yes_no,
    }


def looks_like(parse: Parser, cell: str) -> bool:
    try:
        parse(cell)
    except BadValue as error:
        return isinstance(error, Ambiguous)
    return not _CODE.fullmatch(cell)
