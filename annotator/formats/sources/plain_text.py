"""Text files: one document without marks in, one sentence a line out."""

from collections.abc import Iterable, Iterator

from annotator.formats.checks import SourceText, clean_name
from annotator.formats.corpora.sentence_view import gold_sentences
from segmenters.text.record import Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _


def read(text: str, stem: str) -> Record:
    return Record(clean_name(stem, _("the file's name")), SourceText(text).text)


def write(records: Iterable[Record]) -> Iterator[str]:
    """An empty line parts two documents."""
    separator = ""
    for record in records:
        if sentences := gold_sentences(record, Words(record.text)):
            lines = (" ".join(record.text[start:end].split()) for start, end, _ in sentences)
            yield separator + "\n".join(lines) + "\n"
            separator = "\n"
