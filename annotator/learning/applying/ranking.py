"""Which documents to annotate next, if one is looking for a rare label."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal
from annotator.annotation.models import COUNTING, Sheet
from annotator.core.errors import Conflict, Refused
from annotator.documents.models import Document
from annotator.documents.texts import excerpt, words_of
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.kinds.marks import Suggestion
from annotator.kinds.outputs import Output
from annotator.learning.applying.running import apply_model
from annotator.learning.catalogue.entries import find_model
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import manage
from segmenters.text.words import WORD

KEPT = 100
_TELLING = 4  # words. A shorter sentence is mostly a margin number or a heading


def unannotated(member: Member, layer: Layer) -> QuerySet[Document]:
    """Without gold in the layer, and dealt to nobody. Not a copy of a text that the person annotates."""
    dealt = layer.sheets.filter(COUNTING).exclude(state=Sheet.State.WITHDRAWN).values("document")
    with_gold = layer.golds.filter(final=True).values("document")
    sight = reveal(member)
    own = Document.objects.filter(pk__in=sight.hidden).values("fingerprint")
    return sight.documents.exclude(fingerprint__in=own).exclude(pk__in=dealt).exclude(pk__in=with_gold)


@transaction.atomic
def request_ranking(manager: Member, label: Label, reference: str) -> Job:
    manage(manager)
    entry = find_model(label.layer, reference)
    if not unannotated(manager, label.layer).exists():
        raise Conflict(_("Every document is annotated or dealt in this layer. Upload more documents first."))
    title = _("Ranking by “{label}” with {model}").format(label=label, model=entry.title)
    return enqueue(manager, title, ranking_job, slow=True, label_id=label.pk, reference=reference)


def _likeliest(text: str, weighed: list[Suggestion], whole_sentences: bool) -> Suggestion:
    def is_telling(one: Suggestion) -> bool:
        return (
            not whole_sentences or sum(map(str.isalpha, WORD.findall(text, one.start, one.end))) >= _TELLING
        )

    return max([*filter(is_telling, weighed)] or weighed, key=lambda one: one.confidence)


def _row(label: Label, wanted: frozenset[int], document: Document, output: Output) -> dict[str, Any]:
    text, layer = words_of(document).text, label.layer
    marks = [one for one in output.marks if one.label in wanted]
    weighed = marks + [one for one in output.rejected if one.label in wanted]
    best = _likeliest(text, weighed or [Suggestion(0, 0, label.pk, 0.0)], layer.plugin.needs_sentences)
    return {
        "document": document.pk,
        "probability": best.confidence,
        "expected": sum(one.confidence for one in weighed),
        "predicted": len({one[:2] for one in marks}),
        "excerpt": excerpt(text, best.start, min(best.end, best.start + 300), 0),
        "lacks_scope": bool(layer.scope_id) and output.pinned.scope is None,
    }


def ranking_job(run: Run, label_id: int, reference: str) -> None:
    """By the probability of each document's likeliest place, then by the sum over its places."""
    label = Label.objects.get(pk=label_id)
    wanted, documents = label.stands_for() | {label.pk}, list(unannotated(run.member, label.layer))
    rows: list[dict[str, Any]] = []
    for done, (document, output) in enumerate(apply_model(find_model(label.layer, reference), documents), 1):
        if wanted.isdisjoint(output.labels):
            message = _("This model does not know the label “{label}”. Choose another.")
            raise Refused(message.format(label=label))
        if output.pinned.scope != []:
            rows.append(_row(label, wanted, document, output))
        run.progress(done / len(documents), document.name)
    rows.sort(key=lambda row: (-row["probability"], -row["expected"]))
    url = reverse("ranking", args=[run.job.project_id, run.job.pk])
    run.result = {"url": url, "ranking": rows[:KEPT], "layer": label.layer_id, "read": len(documents)}
