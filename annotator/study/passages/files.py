"""Passages as a table, or as a Word file to quote from."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.web.languages import thousands
from annotator.documents.metadata import items_of
from annotator.documents.models import Document
from annotator.formats.tables import workbook
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.formats.tables.writing import cell_pieces
from annotator.study.passages.finding import Question

MAX_IN_WORD = 5000
_HEADERS = ("document", "label", "start", "end", "before", "text", "after", "links", "source")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _cell(value: Any) -> Any:
    items = items_of(value)
    return items[0] if len(items) == 1 else "|".join(map(str, items))


def about(document: Document) -> list[str]:
    """Its metadata, as far as that fits on a line."""
    cells = ((key, str(_cell(value))) for key, value in document.meta.items())
    return [f"{key}: {cell}" for key, cell in cells if 0 < len(cell) <= 60][:8]


def _rows(question: Question, limited: bool) -> Iterator[list[Any]]:
    """With `limited` cells, a very long passage goes on in further rows with the same offsets."""
    metas = question.documents.order_by().values_list("meta", flat=True)
    keys = sorted({key for meta in metas.iterator() for key in meta})
    yield [*_HEADERS, *(f"meta:{key}" for key in keys)]
    for one in question.quotations():
        before, text, after = (one.excerpt[part] for part in ("before", "hit", "after"))
        links = "\n".join(f"{label.name}: {target}" for label, target in one.links)
        meta = [_cell(one.document.meta.get(key)) for key in keys]
        for first, last in cell_pieces(text, 0, len(text)) if limited else [(0, len(text))]:
            place = [one.document.name, one.label.name, one.start, one.end]
            yield [*place, before, text[first:last], after, links, question.source.title, *meta]


def _csv(question: Question) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without it, Excel does not read UTF-8
    yield from (line.encode() for line in csv_lines(_rows(question, limited=False)))


def _xlsx(question: Question) -> Iterator[bytes]:
    asked = [[line] for line in (question.layer.project.name, *question.in_words())]
    return workbook.xlsx_chunks({"Passages": _rows(question, limited=True), "About": asked})


def _docx(question: Question) -> Iterator[bytes]:
    import docx  # slow to load, and seldom needed
    from docx.shared import RGBColor

    quotations = list(islice(question.quotations(), MAX_IN_WORD + 1))
    if len(quotations) > MAX_IN_WORD:
        message = _("A Word file takes {limit} passages at most. Narrow the choice, or download a table.")
        raise Refused(message.format(limit=thousands(MAX_IN_WORD)))
    file, grey = docx.Document(), RGBColor(0x66, 0x66, 0x66)
    file.core_properties.author = file.core_properties.comments = ""
    end = file.add_paragraph()  # appending searches the whole body each time

    def plain(text: str) -> str:
        return _NOT_IN_XML.sub(" ", text)

    end.insert_paragraph_before(plain(f"{_('Passages')}: {question.layer.project}"), "Title")
    end.insert_paragraph_before(plain("\n".join(question.in_words())))
    for document, some in groupby(quotations, lambda one: one.document):
        end.insert_paragraph_before(plain(document.name), "Heading 1")
        if meta := about(document):
            end.insert_paragraph_before().add_run(plain(" · ".join(meta))).italic = True
        for one in some:
            paragraph = end.insert_paragraph_before()
            paragraph.add_run(plain(f"{one.label}: ")).bold = True
            for part in ("before", "hit", "after"):
                run = paragraph.add_run(plain(one.excerpt[part].replace("\n", " ")))
                if part != "hit":
                    run.font.color.rgb = grey
            for label, target in one.links:
                paragraph.add_run(plain(f"\n→ {label}: {' '.join(target.split())}")).italic = True
    file.save(written := io.BytesIO())
    yield written.getvalue()


class FileFormat(NamedTuple):
    media_type: str
    write: Callable[[Question], Iterable[bytes]]


FORMATS = {
    "csv": FileFormat("text/csv; charset=utf-8", _csv),
    "xlsx": FileFormat(workbook.MEDIA_TYPE, _xlsx),
    "docx": FileFormat("application/vnd.openxmlformats-officedocument.wordprocessingml.document", _docx),
}
