"""A text file: one document without marks."""

from annotator.formats.checks import SourceText, Warn, clean_name
from segmenters.record import Record


def read(source: str, stem: str, warn: Warn) -> list[Record]:
    return [Record(clean_name(stem, "the file's name"), SourceText(source).text)]
