"""Which documents to annotate next, if one is looking for a rare label."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal
from annotator.annotation.models import COUNTING, Sheet
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.documents.texts import excerpt, words_of
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds.marks import Suggestion
from annotator.kinds.outputs import Output
from annotator.kinds.summaries import expected_of, likeliest_of
from annotator.learning.applying.reading import bring_up_to_date
from annotator.learning.applying.runs import create_run
from annotator.learning.applying.sheets import NOTHING_IN_SCOPE, outputs_of
from annotator.learning.applying.summaries import entries, knows
from annotator.learning.catalogue.entries import find_model
from annotator.learning.models import Run
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import manage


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
    title = phrase("Ranking by “{label}” with {model}", label=label, model=entry.title)
    return enqueue(manager, title, ranking_job, slow=True, label_id=label.pk, reference=reference)


def _run_to_rank_by(manager: Member, layer: Layer, reference: str) -> Run:
    whole = (run for run in layer.runs.filter(reference=reference) if not run.documents)
    if run := next(whole, None) or next(iter(find_model(layer, reference).runs), None):
        return run
    return create_run(manager, layer, reference, Filter(), None, for_findings=False)


def ranking_job(attempt: Attempt, label_id: int, reference: str) -> None:
    label = Label.objects.get(pk=label_id)
    run = bring_up_to_date(attempt, _run_to_rank_by(attempt.member, label.layer, reference).pk)
    require_known(run, label)
    attempt.result["url"] = reverse("run_ranking", args=[attempt.job.project_id, run.pk, label.pk])


def require_known(run: Run, label: Label) -> None:
    if run.sheets.exists() and not knows(run, label.pk):
        raise Refused(_("This model does not know the label “{label}”. Choose another.").format(label=label))


def ranked(manager: Member, run: Run, label: Label) -> list[int]:
    """The ids of the unannotated documents: by their likeliest place, then by the sum over their places."""
    require_known(run, label)
    left = set(unannotated(manager, run.layer).order_by().values_list("pk", flat=True))
    rows = entries(reveal(manager), run, likeliest_of(label.pk), expected_of(label.pk), NOTHING_IN_SCOPE)
    order = sorted((-best, -total, pk) for pk, (best, total, empty) in rows if pk in left and not empty)
    return [pk for _best, _total, pk in order]


def _row(label: Label, wanted: frozenset[int], document: Document, output: Output) -> dict[str, Any]:
    words, layer = words_of(document), label.layer
    marks = [one for one in output.marks if one.label in wanted]
    weighed = marks + [one for one in output.rejected if one.label in wanted]
    best = layer.plugin.summaries.likeliest(words, weighed or [Suggestion(0, 0, label.pk, 0.0)])
    return {
        "probability": best.confidence,
        "predicted": len({one[:2] for one in marks}),
        "excerpt": excerpt(words.text, best.start, min(best.end, best.start + 300), 0),
        "lacks_scope": bool(
            layer.scope and not document.golds.filter(layer=layer.scope.layer_id, final=True)
        ),
    }


def rows_for(run: Run, label: Label, ids: Sequence[int]) -> list[tuple[Document, dict[str, Any]]]:
    """For one page of what `ranked` gave."""
    documents, wanted = Document.objects.in_bulk(ids), label.stands_for() | {label.pk}
    outputs = outputs_of(run, list(documents.values()))
    return [(documents[pk], _row(label, wanted, documents[pk], outputs[pk])) for pk in ids if pk in outputs]
