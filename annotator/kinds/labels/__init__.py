"""Labels on sentences. A mark is a stretch of text, and a sentence carries what most of its words do."""

from django.utils.translation import gettext_lazy

from annotator.kinds.labels import adjudication, agreement, editing, learning, passages, records, summaries
from annotator.kinds.protocol import Kind
from segmenters.text.scheme import MULTI, SINGLE

KIND = Kind(
    name="labels",
    stored_as={
        SINGLE: gettext_lazy("Single-choice: one label a sentence at most"),
        MULTI: gettext_lazy("Multi-label: any number"),
    },
    editing=editing,
    adjudication=adjudication,
    agreement=agreement,
    passages=passages,
    records=records,
    learning=learning,
    summaries=summaries,
    needs_sentences=True,
    widens=(SINGLE, MULTI),
)
