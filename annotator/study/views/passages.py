from itertools import groupby
from typing import TypeVar

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotator.annotation.blindness import glance
from annotator.core.web.pages import number
from annotator.curation.filter_bar import filter_bar
from annotator.exchange.exports.downloads import whole_file
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member
from annotator.study.passages.files import FORMATS, about
from annotator.study.passages.finding import PAGE, Question, listing
from annotator.study.passages.sources import sources_of_marks

Option = TypeVar("Option")


def _chosen(options: dict[str, Option], key: str | None) -> Option:
    """The first, if none is named."""
    if key and key not in options:
        raise Http404
    return options[key or next(iter(options))]


@project_view(*OVERSEERS)
def passages(request: HttpRequest, member: Member) -> HttpResponseBase:
    if not (layers := [layer for layer in member.project.layers.all() if layer.plugin.passages]):
        return render(request, "study/passages.html")
    asked, sight = request.GET, glance(member)
    layer = _chosen({str(one.pk): one for one in layers}, asked.get("layer"))
    sources, bar = sources_of_marks(sight, layer), filter_bar(request, sight)
    question = Question(
        sight,
        layer,
        _chosen({one.key: one for one in sources}, asked.get("source")),
        [number(pk) for pk in asked.getlist("label")],
        bar.filter,
        asked.get("q", "").strip(),
    )
    if written := FORMATS.get(suffix := asked.get("format", "")):
        name = f"{member.project} {layer.name} passages" + " incomplete" * bool(sight.hidden)
        return whole_file(written.write(question), name, f".{suffix}", written.media_type)
    wanted = max(number(asked.get("page")), 1)
    found = listing(question, wanted)
    page = Paginator(range(found.total), PAGE).get_page(wanted)
    shown = (found if page.number == wanted else listing(question, page.number)).shown
    context = {
        "question": question,
        "bar": bar,
        "layers": layers,
        "sources": sources,
        "labels": [label for label in layer.labels.all() if not label.role],
        "found": found,
        "page": page,
        "groups": [
            (document, about(document), question.source.link(document), list(some))
            for document, some in groupby(shown, lambda one: one.document)
        ],
        "formats": FORMATS,
        "hidden_count": len(sight.hidden),
    }
    return render(request, "study/passages.html", context)
