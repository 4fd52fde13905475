"""A coding form. A mark is the answer to one field, and its start and end are the words that support it."""

from django.utils.translation import gettext_lazy

from annotator.kinds.fields import (
    adjudication,
    agreement,
    contents,
    editing,
    learning,
    moving,
    records,
    relabelling,
    summaries,
)
from annotator.kinds.protocol import Kind
from segmenters.text.scheme import FIELDS

KIND = Kind(
    name="fields",
    stored_as={FIELDS: gettext_lazy("Coding form: questions about a whole document")},
    editing=editing,
    adjudication=adjudication,
    agreement=agreement,
    contents=contents,
    records=records,
    moving=moving,
    learning=learning,
    summaries=summaries,
    relabelling=relabelling,
    has_form=True,
)
