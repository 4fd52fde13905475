"""The places where a model that has not seen a document confidently contradicts its gold."""

from dataclasses import dataclass, field
from itertools import groupby

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.curation import services as curation
from annotator.curation.models import Gold, Provenance
from annotator.documents.models import Document
from annotator.documents.texts import batches, words_of
from annotator.kinds.marks import BOUNDARY
from annotator.kinds.stretches import touching
from annotator.learning.applying import predictions
from annotator.learning.applying.predictions import Output
from annotator.learning.catalogue.entries import RULES, Entry
from annotator.learning.evaluation import verdicts
from annotator.learning.evaluation.verdicts import EXTRA, MISSED, Verdict
from annotator.learning.training.corpus import gold_documents
from annotator.projects.models import OVERSEERS, Label, Layer, Member
from segmenters.text.scheme import SINGLE


@dataclass
class Finding:
    document: Document
    revision: int  # of the gold that it was found in
    verdict: Verdict  # the surest one at this place
    confidence: float
    gold: list[int]  # the label ids that gold has here
    proposed: list[int]  # those that it would have if the model is right


@dataclass
class Audit:
    findings: list[Finding] = field(default_factory=list)
    documents: int = 0
    seen: int = 0
    waiting: int = 0


def _confidence(verdict: Verdict) -> float:
    return verdict.probability if verdict.kind == EXTRA else round(1 - verdict.probability, 4)


def _findings(
    gold: Gold, output: Output, labels: list[Label], least: float, kinds: set[str]
) -> list[Finding]:
    marks = [one.mark for one in gold.marks]
    if gold.layer.has_labels:
        found = verdicts.label_verdicts(words_of(gold.document), output, marks, labels)
        judged = {label.pk for label in labels if label.name in output["own"]}
    else:
        found, judged = verdicts.boundary_verdicts(output, marks), {BOUNDARY}
    findings = []
    for _span, group in groupby(found, key=lambda verdict: verdict[:2]):
        here = list(group)
        sure = [
            one for one in here if one.kind in kinds and one.label in judged and _confidence(one) >= least
        ]
        if not sure:
            continue
        has = {one.label for one in here if one.kind != EXTRA}
        proposed = has ^ {one.label for one in sure}
        if gold.layer.kind == SINGLE:  # the model's one choice replaces gold's, however sure it is of that
            proposed = {one.label for one in here if one.kind != MISSED}
        top = max(sure, key=_confidence)
        findings.append(
            Finding(gold.document, gold.revision, top, _confidence(top), sorted(has), sorted(proposed))
        )
    rulings = [one for one in gold.decisions.all() if not one.undone and one.provenance == Provenance.EXPERT]
    decided = [(place[0], place[1]) for ruling in rulings for place in ruling.places]
    settled = touching([finding.verdict[:2] for finding in findings], decided)
    return [finding for finding, done in zip(findings, settled, strict=True) if not done]


def audit(member: Member, layer: Layer, entry: Entry, least: float) -> Audit:
    """The surest first. A place that an expert has decided is not raised again."""
    member.require(*OVERSEERS)
    documents = list(gold_documents(member, layer))
    unseen = [document for document in documents if not entry.has_seen(document)]
    labels = [label for label in verdicts.labels_by_name(layer).values() if not label.derived]
    # Label rules know a few phrases. That none of them occurs says nothing against gold.
    kinds = {EXTRA} if layer.has_labels and entry.card.method == RULES else {EXTRA, MISSED}
    result = Audit(seen=len(documents) - len(unseen))
    for batch in batches(unseen):
        outputs = predictions.current(layer, batch, entry.reference)
        golds = (
            layer.golds.filter(document__in=batch).select_related("document").prefetch_related("decisions")
        )
        for gold in golds:
            if output := outputs.get((entry.reference, gold.document_id)):
                result.documents += 1
                result.findings += _findings(gold, output, labels, least, kinds)
            else:
                result.waiting += 1
    result.findings.sort(key=lambda one: (-one.confidence, one.document.name, one.verdict.start))
    return result


@transaction.atomic
def settle(
    expert: Member,
    document: Document,
    layer: Layer,
    place: tuple[int, int, list[int]],
    revision: int,
    keep: bool,
) -> None:
    """Confirming is a decision too: it goes into gold's history, and ends the finding."""
    reason = _("Confirmed in the gold audit.") if keep else _("Corrected in the gold audit.")
    curation.decide(expert, document, layer, [place], revision, reason)
