"""Live evaluation: models on one document, against gold or against an annotator's own sheet."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_document
from annotator.annotation.marks import marks_of
from annotator.annotation.models import Sheet
from annotator.annotation.sheets import suggestions_for
from annotator.core.errors import Conflict
from annotator.core.web.filters import score
from annotator.curation.queries import gold_of
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.kinds.marks import Marked
from annotator.kinds.outputs import Judgement, Output
from annotator.learning.applying import predictions
from annotator.learning.catalogue.entries import Entry
from annotator.projects.models import Layer, Member
from segmenters.scoring.boundaries import Counts
from segmenters.text.words import Words


def _row(title: str, counts: Counts) -> dict[str, Any]:
    measures = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    shown = [*map(score, measures.values())]
    return {"title": title, **measures, **vars(counts), "shown": shown}


def _judged(
    layer: Layer, words: Words, output: Output, marks: Sequence[Marked], only_label: int | None = None
) -> dict[str, Any]:
    learning, definition = layer.plugin.learning, layer.definition()
    titles = learning.OFFER.measures
    asked = None if only_label is None else {only_label} & definition.labels.keys()
    nothing = Judgement([], dict.fromkeys(titles, Counts()))
    found = learning.judge(definition, words, output, marks, asked) or nothing
    return {
        "rows": [_row(str(titles[measure]), counts) for measure, counts in found.counts.items()],
        # Whether it can say what gold should have at a place.
        "sets_all": definition.settable().keys() <= set(output.labels),
        "verdicts": [verdict._asdict() for verdict in found.verdicts],
    }


def outputs_for(member: Member, document: Document, layer: Layer, entries: Sequence[Entry]) -> list[Output]:
    reveal_document(member, document)
    if not gold_of(document, layer).final:
        raise Conflict(_("This document has no final gold to compare with. Adjudicate it first."), "no_gold")
    outputs = [output for entry in entries if (output := predictions.at_hand(entry, document))]
    if len(outputs) < len(entries):
        raise Conflict(_("These models have not been run on this document as it is now."), "not_run")
    return outputs


def against_gold(
    document: Document, layer: Layer, entries: Sequence[Entry], outputs: Sequence[Output]
) -> dict[str, Any]:
    gold, words = gold_of(document, layer), words_of(document)
    marks = [one.mark for one in gold.marks]
    return {
        "revision": gold.revision,
        "models": [
            {"title": entry.title, "seen": entry.has_seen(document)}
            | _judged(layer, words, output, marks, entry.only_label)
            for entry, output in zip(entries, outputs, strict=True)
        ],
    }


def against_own_sheet(sheet: Sheet) -> dict[str, Any]:
    """Only the suggestions that this sheet started from. On any other sheet no model's output exists."""
    if not sheet.suggested_by or not (suggestions := suggestions_for(sheet)):
        raise Http404
    output = Output(suggestions.marks, [], [], sheet.pinned)
    found = _judged(sheet.layer, words_of(sheet.document), output, marks_of([sheet])[sheet.pk])
    return {"revision": sheet.revision, "models": [{"title": suggestions.model, "seen": False, **found}]}
