"""What a user can say about an import."""

from dataclasses import dataclass, field, fields
from typing import Any

from annotator.formats.checks import FormatError, clean_name, expect, optional
from annotator.formats.sources import encodings
from segmenters.text.record import SENTENCES
from segmenters.translation import gettext as _

DEFAULT_LAYER = "label"
# What a table's column can hold. "labels": names of labels. "flag": yes or no for the label in its header.
ROLES = ("document", "text", "annotator", "labels", "flag", "ignore")


@dataclass(frozen=True)
class Options:
    """`dataclasses.asdict` gives its JSON."""

    columns: dict[str, str] = field(default_factory=dict)  # header -> role. Empty: go by the headers' names
    spans_are_sentence_ends: bool = False
    span_layer: str = ""  # the layer for spans and flags. Empty: the file's own name for it, or DEFAULT_LAYER
    encoding: str = ""  # of files that are not Unicode. Empty: Windows-1252
    keep_everything: bool = False  # a PDF's page numbers, running heads and footnotes stay where they are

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
        layer = optional(value, "span_layer", str).strip()
        if layer == SENTENCES:
            raise FormatError(_('a label layer cannot be named "{name}"').format(name=SENTENCES))
        encoding = optional(value, "encoding", str)
        return cls(
            columns,
            ends,
            layer and clean_name(layer, _("a layer's name")),
            encoding=encoding and encodings.checked(encoding),
            keep_everything=value.get("keep_everything") is True,
        )
