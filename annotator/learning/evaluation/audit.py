"""The places where a model that has not seen a document confidently contradicts its gold."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from annotator.curation.models import Gold, Provenance
from annotator.curation.services import decide
from annotator.documents.models import Document
from annotator.documents.texts import batches, words_of
from annotator.kinds.marks import Ruled
from annotator.kinds.outputs import Objection, Output
from annotator.learning.applying import predictions
from annotator.learning.catalogue.entries import Entry
from annotator.learning.training.corpus import gold_documents
from annotator.projects.models import OVERSEERS, Layer, Member


@dataclass
class Suspect:
    document: Document
    revision: int  # of the gold that it was found in
    objection: Objection


@dataclass
class Audit:
    suspects: list[Suspect] = field(default_factory=list)
    documents: int = 0
    seen: int = 0
    waiting: int = 0


def _suspects(entry: Entry, gold: Gold, output: Output, least: float) -> list[Suspect]:
    kind, marks = entry.layer.plugin, [one.mark for one in gold.marks]
    found = kind.learning.objections(entry.known, words_of(gold.document), output, marks, least)
    rulings = [one for one in gold.decisions.all() if not one.undone and one.provenance == Provenance.EXPERT]
    decided = [place for ruling in rulings for place in ruling.places]
    settled = kind.adjudication.meeting([objection.keep[0] for objection in found], decided)
    return [
        Suspect(gold.document, gold.revision, objection)
        for objection, done in zip(found, settled, strict=True)
        if not done
    ]


def audit(member: Member, entry: Entry, least: float) -> Audit:
    """The surest first. A place that an expert has decided is not raised again."""
    member.require(*OVERSEERS)
    layer = entry.layer
    documents = list(gold_documents(member, layer))
    unseen = [document for document in documents if not entry.has_seen(document)]
    result = Audit(seen=len(documents) - len(unseen))
    for batch in batches(unseen):
        outputs = predictions.current(layer, batch, entry)
        golds = layer.golds.filter(document__in=batch).select_related("document")
        for gold in golds.prefetch_related("decisions"):
            if output := outputs.get((entry.reference, gold.document_id)):
                result.documents += 1
                result.suspects += _suspects(entry, gold, output, least)
            else:
                result.waiting += 1
    result.suspects.sort(
        key=lambda one: (-one.objection.verdict.confidence, one.document.name, one.objection.verdict.start)
    )
    return result


def settle(
    expert: Member, document: Document, layer: Layer, places: list[Ruled], revision: int, keep: bool
) -> None:
    """Confirming is a decision too: it goes into gold's history, and the place is not raised again."""
    reason = _("Confirmed in the gold audit.") if keep else _("Corrected in the gold audit.")
    decide(expert, document, layer, places, revision, reason)
