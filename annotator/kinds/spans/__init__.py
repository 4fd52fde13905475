"""Labelled stretches of text of any length, and labelled arrows between them. `shapes` says how they look."""

from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LINK
from annotator.kinds.protocol import Kind, LabelRole
from annotator.kinds.spans import (
    adjudication,
    agreement,
    contents,
    editing,
    learning,
    moving,
    passages,
    records,
    relabelling,
    summaries,
)
from segmenters.text.scheme import SPANS

KIND = Kind(
    name="spans",
    stored_as={SPANS: gettext_lazy("Spans and links: any words, such as citations, parties or premises")},
    editing=editing,
    adjudication=adjudication,
    agreement=agreement,
    contents=contents,
    passages=passages,
    records=records,
    moving=moving,
    learning=learning,
    summaries=summaries,
    relabelling=relabelling,
    label_roles={LINK: LabelRole(gettext_lazy("link"), gettext_lazy("Add a label for links"))},
)
