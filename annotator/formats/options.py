"""What a user can say about an import."""

from dataclasses import dataclass, field, fields
from typing import Any

from annotator.formats.checks import FormatError, clean_name, expect, optional
from annotator.formats.scheme_json import free_layer_name
from annotator.formats.sources import encodings
from segmenters.text.scheme import Scheme
from segmenters.translation import gettext as _

DEFAULT_LAYER = "label"
# What a table's column can hold. "labels": names of labels. "flag": yes or no for the label in its header.
# "coder": the labels of the person in its header. "field": the answer to the question in its header.
ROLES = ("document", "text", "annotator", "labels", "flag", "coder", "field", "ignore")
MARKS_AS = ("labels", "spans")
BLANKS = ("none", "missing")
GOLD, PEOPLE, MODEL = WHOSE = ("gold", "people", "model")


def _one_of(value: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    if (chosen := optional(value, key, str)) not in ("", *choices):
        raise FormatError(
            _('"{option}" must be one of {choices}').format(option=key, choices=", ".join(choices))
        )
    return chosen


@dataclass(frozen=True)
class Options:
    """`dataclasses.asdict` gives its JSON."""

    columns: dict[str, str] = field(default_factory=dict)  # header -> role. Empty: go by the headers' names
    spans_are_sentence_ends: bool = False
    span_layer: str = ""  # the layer for spans and flags. Empty: the file's own name for it, or DEFAULT_LAYER
    encoding: str = ""  # of files that are not Unicode. Empty: Windows-1252
    keep_everything: bool = False  # a PDF's page numbers, running heads and footnotes stay where they are
    marks_as: str = ""  # one of MARKS_AS. Empty: labels where all of a layer's marks are whole sentences
    blank: str = ""  # one of BLANKS, for a document that someone left without a mark. Empty: by the format
    keep_sentences: bool = False  # another tool's sentences are people's work, and not its splitter's
    unfinished: bool = False  # also take what INCEpTION lists as in progress
    text_key: str = ""  # where a Label Studio task has its text
    whose: str = ""  # one of WHOSE. Empty: as the file has it. Only an import into a project heeds it
    author: str = ""  # the person or model behind marks that the file gives to nobody
    # The layers that the marks go to. The importer fills it in, and `from_json` ignores it.
    known: Scheme = field(default_factory=dict)

    @classmethod
    def from_json(cls, value: Any) -> "Options":
        if unknown := expect(value, dict, _("the options")).keys() - {option.name for option in fields(cls)}:
            raise FormatError(_('there is no option "{unknown}"').format(unknown=min(unknown)))
        columns = optional(value, "columns", dict)
        if any(role not in ROLES for role in columns.values()):
            raise FormatError(_("a column's role must be one of {roles}").format(roles=", ".join(ROLES)))
        ends = value.get("spans_are_sentence_ends", False)
        if not isinstance(ends, bool):
            raise FormatError(_('"spans_are_sentence_ends" must be true or false'))
        layer = free_layer_name(optional(value, "span_layer", str).strip())
        encoding, author = optional(value, "encoding", str), optional(value, "author", str).strip()
        return cls(
            columns,
            ends,
            layer and clean_name(layer, _("a layer's name")),
            encoding=encoding and encodings.checked(encoding),
            keep_everything=value.get("keep_everything") is True,
            marks_as=_one_of(value, "marks_as", MARKS_AS),
            blank=_one_of(value, "blank", BLANKS),
            keep_sentences=value.get("keep_sentences") is True,
            unfinished=value.get("unfinished") is True,
            text_key=optional(value, "text_key", str),
            whose=_one_of(value, "whose", WHOSE),
            author=author and clean_name(author, _("a person's or model's name")),
        )
