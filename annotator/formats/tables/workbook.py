"""XLSX as a stream that is the same every time. Text is always text, never a formula.

Written as XML: openpyxl takes over ten times as long, and puts the time of day into the file.
"""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import chain, islice, product
from string import ascii_uppercase

from annotator.formats.archive import zip_chunks
from annotator.formats.checks import FormatError
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_576, 16_384, 32_767

Rows = Iterable[Sequence[object]]

# What XML cannot hold is written as _x000C_, and so is the underscore of text that looks like that.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_DAY_ZERO, _FIRST_DAY = datetime.date(1899, 12, 30), datetime.date(1900, 3, 1)
_OPEN_XML = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OPEN_XML}/spreadsheetml/2006/main"'
_RELATIONS = f"{_OPEN_XML}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_QUOTED, _DATE, _BOLD = 1, 2, 3  # places in cellXfs
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/></numFmts>'
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>'
    '<cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="4"><xf xfId="0"/>'
    '<xf xfId="0" quotePrefix="1"/><xf xfId="0" numFmtId="164" applyNumberFormat="1"/>'
    '<xf xfId="0" fontId="1" applyFont="1" quotePrefix="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def _cell(place: str, value: object, style: int = 0) -> str:
    if type(value) is int or (isinstance(value, float) and math.isfinite(value)):
        return f'<c r="{place}"><v>{value}</v></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{int(value)}</v></c>'
    if type(value) is datetime.date and value >= _FIRST_DAY:
        return f'<c r="{place}" s="{_DATE}"><v>{(value - _DAY_ZERO).days}</v></c>'
    if value is None or not (text := str(value)):
        return ""
    if len(text) > MAX_CELL:
        raise FormatError(
            _('"{value}…" is longer than an Excel cell can be; export CSV instead').format(value=text[:40])
        )
    if "_x" in text or not text.replace("\n", "").isprintable():
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found.group()):04X}_", text)
    style = style or _QUOTED * (text[0] in "=+-@#")  # still text after someone edits it
    content = f'<is><t xml:space="preserve">{escape(text, quote=False)}</t></is>'
    return f'<c r="{place}" s="{style}" t="inlineStr">{content}</c>'


def _sheet(rows: Rows) -> Iterator[bytes]:
    rows = iter(rows)
    opening = list(islice(rows, 50))
    count = max(map(len, opening), default=1)
    if count > MAX_COLUMNS:
        message = _("an Excel sheet holds {limit} columns at most; export CSV instead")
        raise FormatError(message.format(limit=thousands(MAX_COLUMNS)))
    names = ("".join(name) for length in (1, 2, 3) for name in product(ascii_uppercase, repeat=length))
    letters = list(islice(names, MAX_COLUMNS))
    widths = (max((len(str(row[at])) for row in opening if at < len(row)), default=0) for at in range(count))
    columns = "".join(
        f'<col min="{at}" max="{at}" width="{min(max(width, 9) + 2, 100)}" customWidth="1"/>'
        for at, width in enumerate(widths, 1)
    )
    parts = [
        f'{_DECLARATION}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>"
    ]
    for number, row in enumerate(chain(opening, rows), 1):
        if number > MAX_ROWS:
            message = _("an Excel sheet holds {limit} rows at most; export CSV instead")
            raise FormatError(message.format(limit=thousands(MAX_ROWS)))
        style = _BOLD * (number == 1)
        cells = [_cell(f"{name}{number}", value, style) for name, value in zip(letters, row, strict=False)]
        parts.append(f'<row r="{number}">{"".join(cells)}</row>')
        if len(parts) == 500:
            yield "".join(parts).encode()
            parts = []
    yield "".join([*parts, "</sheetData></worksheet>"]).encode()


def _relations(targets: list[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">{listed}</Relationships>'


def xlsx_chunks(sheets: Mapping[str, Rows]) -> Iterator[bytes]:
    """A workbook of these titles and rows, a header first. Cells are text, numbers, dates or None."""
    parts = [("worksheet", f"worksheets/sheet{number}.xml") for number in range(1, len(sheets) + 1)]
    parts.append(("styles", "styles.xml"))
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{MEDIA_TYPE.removesuffix("sheet")}{kind}+xml"/>'
        for kind, name in [("sheet.main", "workbook.xml"), *parts]
    )
    listed = "".join(
        f'<sheet name="{escape(title)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, title in enumerate(sheets, 1)
    )
    fixed = {
        "[Content_Types].xml": f'<Types xmlns="{_OPEN_XML}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/styles.xml": _STYLES,
    }
    return zip_chunks(
        chain(
            ((name, [(_DECLARATION + content).encode()]) for name, content in fixed.items()),
            ((f"xl/{name}", _sheet(rows)) for (_, name), rows in zip(parts, sheets.values(), strict=False)),
        ),
        level=1,  # the default would take a third of the export's time
    )
