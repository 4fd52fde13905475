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
from annotator.kinds.units import Units
from annotator.learning.applying import predictions
from annotator.learning.applying.predictions import Output
from annotator.learning.catalogue.entries import Entry
from annotator.learning.evaluation import verdicts
from annotator.projects.models import Layer, Member
from segmenters.base import THRESHOLD
from segmenters.scoring.boundaries import Counts
from segmenters.text.words import Words


def _row(title: str, counts: Counts) -> dict[str, Any]:
    measures = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    shown = [*map(score, measures.values())]
    return {"title": title, **measures, **vars(counts), "shown": shown}


def judged(layer: Layer, words: Words, output: Output, marks: Sequence[Marked]) -> dict[str, Any]:
    sets_all = True  # whether its labels, and only those, are the ones that gold can have
    if layer.has_labels:
        known = verdicts.labels_by_name(layer)
        labels = verdicts.own_labels(output, known)
        sets_all = set(labels) == {label for label in known.values() if not label.derived}
        found = verdicts.label_verdicts(words, output, marks, labels)
        counts = verdicts.passage_counts(words, found)
        rows = [
            _row(_("Sentences"), verdicts.count(found)),
            _row(_("Passages, strict"), counts["strict"]),
            _row(_("Passages, lenient"), counts["lenient"]),
        ]
    else:
        found, counts = (
            verdicts.boundary_verdicts(output, marks),
            verdicts.boundary_counts(words, output, marks),
        )
        rows = [_row(_("Strict"), counts["strict"]), _row(_("Lenient"), counts["lenient"])]
    return {"rows": rows, "sets_all": sets_all, "verdicts": [verdict._asdict() for verdict in found]}


def outputs_for(member: Member, document: Document, layer: Layer, entries: Sequence[Entry]) -> list[Output]:
    reveal_document(member, document)
    if not gold_of(document, layer).final:
        raise Conflict(_("This document has no final gold to compare with. Adjudicate it first."), "no_gold")
    outputs = [output for entry in entries if (output := predictions.at_hand(layer, entry, document))]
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
            {"title": entry.title, "seen": entry.has_seen(document), **judged(layer, words, output, marks)}
            for entry, output in zip(entries, outputs, strict=True)
        ],
    }


def _suggested_labels(sheet: Sheet, words: Words, suggested: Sequence[Any]) -> Output:
    assert sheet.pin
    units = Units.of(words, sheet.pin.boundaries)
    inside, spans = units.within(sheet.pin.scope), units.spans()
    carried = units.labels(suggested)
    flags = {
        label.name: [int(label.pk in carried[at]) for at in inside]
        for label in sheet.layer.labels.filter(derived=False)
    }
    return {
        "sentences": [spans[at] for at in inside],
        "own": list(flags),
        "labels": {name: {"predicted": some, "probability": some} for name, some in flags.items()},
    }


def against_own_sheet(sheet: Sheet) -> dict[str, Any]:
    """Only the suggestions that this sheet started from. On any other sheet no model's output exists."""
    if not sheet.suggested_by or not (suggestions := suggestions_for(sheet)):
        raise Http404
    words = words_of(sheet.document)
    if sheet.layer.has_labels:
        output = _suggested_labels(sheet, words, suggestions.marks)
    else:
        output = {"places": [(one.end, max(one.confidence, THRESHOLD)) for one in suggestions.marks]}
    found = judged(sheet.layer, words, output, marks_of([sheet])[sheet.pk])
    return {"revision": sheet.revision, "models": [{"title": suggestions.model, "seen": False, **found}]}
