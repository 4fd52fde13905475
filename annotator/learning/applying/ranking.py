"""Which documents to annotate next, if one is looking for a rare label."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.models import Sheet
from annotator.core.errors import Conflict, Refused
from annotator.documents.models import Document
from annotator.documents.texts import batches, excerpt
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.learning.applying import predictions
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.training import corpus
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import manage

KEPT = 100


def unannotated(member: Member, layer: Layer) -> QuerySet[Document]:
    """Without gold in the layer, and dealt to nobody."""
    dealt = layer.sheets.exclude(state=Sheet.State.WITHDRAWN).values("document")
    with_gold = layer.golds.filter(final=True).values("document")
    return corpus.visible_documents(member).exclude(pk__in=dealt).exclude(pk__in=with_gold)


@transaction.atomic
def request_ranking(manager: Member, label: Label, reference: str) -> Job:
    manage(manager)
    entry = catalogue.find(label.layer, reference)
    if not unannotated(manager, label.layer).exists():
        raise Conflict(_("Every document is annotated or dealt in this layer. Upload more documents first."))
    title = _("Ranking by “{label}” with {model}").format(label=label, model=entry.title)
    return enqueue(manager, title, ranking_job, slow=True, label_id=label.pk, reference=reference)


def ranking_job(run: Run, label_id: int, reference: str) -> None:
    """By the probability of each document's likeliest sentence, then by the sum over its sentences."""
    label = Label.objects.get(pk=label_id)
    classifier = catalogue.load_classifier(label.layer, reference)
    if label.name not in classifier.target.names:
        raise Refused(_("This model does not know the label “{label}”. Choose another.").format(label=label))
    documents = list(unannotated(run.member, label.layer))
    rows: list[dict[str, Any]] = []
    done = 0
    for batch in batches(documents):
        grounds = corpus.grounds(label.layer, batch)
        for document in batch:
            run.progress(done / len(documents), document.name)
            done += 1
            record, ground = predictions.record_of(document), grounds[document.pk]
            output = predictions.label_output(classifier, record, ground)
            said = output["labels"][label.name]
            if sure := said["probability"]:
                start, end = output["sentences"][sure.index(max(sure))]
                rows.append(
                    {
                        "document": document.pk,
                        "probability": max(sure),
                        "expected": sum(sure),
                        "predicted": sum(said["predicted"]),
                        "excerpt": excerpt(record.text, start, min(end, start + 300), 0),
                        "lacks_scope": bool(label.layer.scope) and ground.scope is None,
                    }
                )
    rows.sort(key=lambda row: (-row["probability"], -row["expected"]))
    url = reverse("ranking", args=[run.job.project_id, run.job.pk])
    run.result = {"url": url, "ranking": rows[:KEPT], "layer": label.layer_id, "read": len(documents)}
