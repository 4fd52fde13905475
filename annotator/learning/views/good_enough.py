"""A model beside the annotators."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.agreement.output.tables import TITLES
from annotator.agreement.services import sight_of
from annotator.annotation.exclusions import excluded_in
from annotator.core.web.pages import number
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.jobs.models import ACTIVE
from annotator.learning.catalogue.entries import Entry, models_of
from annotator.learning.evaluation import good_enough
from annotator.learning.evaluation.beside_people import EVERYONE
from annotator.learning.evaluation.good_enough import Comparison, Error
from annotator.learning.evaluation.quoting import quoted
from annotator.learning.views.common import entry_or_404, layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member
from segmenters.scoring.alternative_annotator import MARGINS, MIN_ITEMS, outcome_of

ERRORS_SHOWN = 6


def _address(entry: Entry, document: Document) -> str:
    """Where its errors show in the text. Those on a document that it learnt from are a fold model's."""
    if entry.has_seen(document):
        return reverse("document", args=[document.pk])
    return reverse("evaluation", args=[document.pk, entry.layer.pk], query={"model": entry.reference})


def _errors(entry: Entry, errors: list[Error]) -> list[dict[str, Any]]:
    labels = entry.layer.definition().labels
    documents = Document.objects.in_bulk(pk for error in errors for pk, _verdict in error.examples)
    return [
        {
            **error._asdict(),
            "title": labels[error.label].title if error.label in labels else "",
            "places": [
                (documents[pk], _address(entry, documents[pk]), quoted(words_of(documents[pk]), verdict))
                for pk, verdict in error.examples
                if pk in documents
            ],
        }
        for error in errors
    ]


def _shown(request: HttpRequest, entry: Entry, found: Comparison, is_current: bool) -> dict[str, Any]:
    layer = entry.layer
    margin = next((one for one in MARGINS if str(one) == request.GET.get("margin")), MARGINS[1])
    rows, undecided = list[dict[str, Any]](), []
    for subject in layer.plugin.agreement.subjects(layer.definition()):
        if standings := found.standings.get(subject.id):
            test = outcome_of({person: one.duels for person, one in standings.items()}, margin)
            verdict = good_enough.verdict_of(standings[EVERYONE].with_people, test)
            row = {"subject": subject, "measure": TITLES[subject.headline], "test": test, "verdict": verdict}
            rows.append(row | standings[EVERYONE]._asdict())
        elif subject.id:
            undecided.append(subject.title)
    if not rows:
        return {}
    chosen = next((row for row in rows if row["subject"].id == number(request.GET.get("label"))), rows[0])
    subject = chosen["subject"]
    own = found.standings[subject.id]
    wanted = {subject.id, *layer.definition().labels[subject.id].parts} if subject.id else None
    errors = [one for one in found.errors if wanted is None or one.label in wanted]
    return {
        "rows": rows,
        "chosen": chosen,
        "undecided": undecided,
        "people": [(one, own[one.pk]) for one in layer.project.members.filter(pk__in=own)],
        # The offsets of outdated ones may be those of a text that has been corrected since.
        "errors": _errors(entry, errors[:ERRORS_SHOWN]) if is_current else [],
        "other_errors": sum(one.times for one in errors[ERRORS_SHOWN:]),
        "margin": margin,
    }


@project_view(*OVERSEERS)
def page(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    entries = [*models_of(layer).values()]
    if not entries:
        return show(request, member, layer, "good_enough")
    entry = entry_or_404(layer, request.GET.get("model") or entries[0].reference)
    if request.method == "POST":
        good_enough.request_comparison(member, entry)
        return redirect(request.get_full_path())
    hidden = sight_of(member, layer).hidden
    found = good_enough.digester(entry).find(layer, hidden)
    jobs = member.project.jobs.filter(
        member=member, function="model-comparison", arguments__layer_id=layer.pk
    )
    job = jobs.filter(arguments__reference=entry.reference).order_by("pk").last()
    if found.needs_job and not (job and job.state != "done"):
        job = good_enough.request_comparison(member, entry)
    is_lacking = found.needs_job or (found.content and found.content.waiting)
    return show(
        request,
        member,
        layer,
        "good_enough",
        entries=entries,
        entry=entry,
        job=job if job and (job.state in ACTIVE or (is_lacking and job.state != "done")) else None,
        found=found.content,
        outdated_since=found.outdated_since,
        excluded=excluded_in(layer, hidden),
        margins=MARGINS,
        min_items=MIN_ITEMS,
        shortfall=good_enough.SHORTFALL,
        **(_shown(request, entry, found.content, not found.outdated_since) if found.content else {}),
    )
