"""The leaderboard and the models' cards."""

from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.annotation.blindness import glance
from annotator.core.web import pages
from annotator.documents.models import Document
from annotator.jobs.models import ACTIVE, Job
from annotator.learning.applying import predictions
from annotator.learning.catalogue import archives, services
from annotator.learning.catalogue.entries import favourite, models_of
from annotator.learning.evaluation.leaderboard import Board, Line, board
from annotator.learning.training import charts
from annotator.learning.views.common import entry_or_404, layer_in, show, to_leaderboard
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Layer, Member, Role
from segmenters.store.folders import Model


def _table(found: Board, layer: Layer, lines: list[Line]) -> dict[str, Any]:
    """A column is a title, the documents that it counts for a line, and a measure."""
    everything, (_first, *further) = found.documents, layer.plugin.learning.OFFER.measures.items()
    columns: list[tuple[str, Callable[[Line], list[Document]], str]] = []

    def add(title: Any, documents: list[Document], measure: str = "") -> None:
        columns.append((str(title), lambda line: documents, measure))

    if len(lines) > 1 and found.shared and any(len(line.counts) > len(found.shared) for line in lines):
        add(_("Unseen by all models"), found.shared)
    add(_("All unseen documents"), everything)
    if suggested := any(line.suggested for line in lines):
        title = _("Without its own suggestions")
        columns.append((title, lambda line: [one for one in everything if one not in line.suggested], ""))
    for measure, name in further:
        if any(measure in counts for line in lines for counts in line.counts.values()):
            add(name, everything, measure)
    for name, documents in found.types.items():
        add(name, documents)
    return {
        "titles": [column[0] for column in columns],
        "suggested": suggested,
        "rows": [
            (line, [line.figure(of(line), measure) for _title, of, measure in columns]) for line in lines
        ],
    }


def _jobs(layer: Layer) -> QuerySet[Job]:
    return layer.project.jobs.filter(state__in=ACTIVE, slow=True, arguments__layer_id=layer.pk)


def _cell(line: Line, document: Document) -> dict[str, Any]:
    return {
        "entry": line.entry,
        "seen": line.entry.has_seen(document),
        "counts": line.headline(document),
        "suggested": document in line.suggested,
    }


@project_view(*OVERSEERS)
def leaderboard(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    label = layer.labels.filter(
        role=layer.plugin.learning.OFFER.part_role, pk=pages.number(request.GET.get("label"))
    ).first()
    found = board(member, layer, label)
    lines = [line for line in found.ranked if not line.has_seen_all]
    table, page = _table(found, layer, lines), pages.page_of(request, found.documents, 25)
    return show(
        request,
        member,
        layer,
        "leaderboard",
        label=label,
        board=found,
        table=table,
        best=found.best(),
        waiting=any(line.waiting for line in found.lines),
        unranked=not found.shared and any(line.counts for line in found.lines),
        favourite=favourite(layer),
        folded=[line.entry for line in found.lines if line.has_seen_all],
        others=[one for one in models_of(layer).values() if all(one != line.entry for line in found.lines)],
        jobs=_jobs(layer),
        page=page,
        documents=[(one, [_cell(line, one) for line in lines]) for one in page],
    )


@require_POST
@project_view(*OVERSEERS)
def score(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    return redirect("job", member.project_id, predictions.request_scores(member, layer).pk)


@require_POST
@project_view(Role.MANAGER)
def choose(request: HttpRequest, member: Member, layer_id: int, reference: str) -> HttpResponse:
    layer = get_object_or_404(member.project.layers, pk=layer_id)
    services.choose_model(member, layer, reference)
    messages.success(request, _("New rounds now offer this model first. Open rounds keep their model."))
    return to_leaderboard(layer)


@require_POST
@project_view(Role.MANAGER)
def remove(request: HttpRequest, member: Member, layer_id: int, reference: str) -> HttpResponse:
    layer = get_object_or_404(member.project.layers, pk=layer_id)
    services.remove_model(member, layer, reference)
    return to_leaderboard(layer)


@project_view(*OVERSEERS)
def card(request: HttpRequest, member: Member, layer_id: int, reference: str) -> HttpResponse:
    layer = get_object_or_404(member.project.layers, pk=layer_id)
    entry = entry_or_404(layer, reference)
    label = layer.labels.filter(pk=entry.only_label or 0).first()
    found = board(member, layer, label, only=entry)
    settings = [
        (name, "\n".join(value) if isinstance(value, list) else str(value))
        for name, value in sorted(entry.card.settings.items())
        if name != "prompt" or services.may_examine(member, entry)  # it can quote gold
    ]
    return show(
        request,
        member,
        layer,
        "card",
        entry=entry,
        board=found,
        table=_table(found, layer, found.lines),
        caveats=layer.plugin.learning.caveats(entry.card),
        settings=settings,
        types=sorted(entry.card.data.get("types", {}).items()),
        job=_jobs(layer).first(),
        plots=charts.curves(entry.card.curve) if services.may_examine(member, entry) else [],
        favourite=favourite(layer),
        seen=[document for document in glance(member).documents if entry.has_seen(document)],
    )


def _zip_chunks(model: Model) -> Iterator[bytes]:
    with archives.zipped(model) as file:
        while chunk := file.read(1 << 20):
            yield chunk


@project_view(*OVERSEERS)
def download(request: HttpRequest, member: Member, layer_id: int, reference: str) -> StreamingHttpResponse:
    entry = entry_or_404(get_object_or_404(member.project.layers, pk=layer_id), reference)
    return pages.download(
        _zip_chunks(services.take_out(member, entry)), entry.title, ".zip", "application/zip"
    )
