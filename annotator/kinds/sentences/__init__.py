"""Sentence boundaries. A mark is a cut, whose start and end are its stored offset."""

from django.utils.translation import gettext_lazy

from annotator.kinds.protocol import Kind
from annotator.kinds.sentences import adjudication, agreement, editing, learning, moving, records, summaries
from segmenters.text.record import SENTENCES

KIND = Kind(
    name="sentences",
    stored_as={SENTENCES: gettext_lazy("Sentence boundaries")},
    editing=editing,
    adjudication=adjudication,
    agreement=agreement,
    records=records,
    moving=moving,
    learning=learning,
    summaries=summaries,
    built_in=True,
)
