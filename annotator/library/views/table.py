from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from annotator.annotation.blindness import glance
from annotator.core.web.pages import number, page_of
from annotator.curation.filter_bar import filter_bar
from annotator.curation.filter_bar.bar import address_with
from annotator.documents.filters import Filter
from annotator.library.actions import links_for
from annotator.library.table import META, Sorted, rows_of
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member

KEYS_AT_FIRST = 5


def _columns(request: HttpRequest, member: Member, keys: list[str], layers: list[str]) -> list[str]:
    """The choice lasts as long as the session. Keys that came since are shown while there is room."""
    name = f"columns-{member.project_id}"
    if "columns" in request.GET:
        request.session[name] = {one: one in request.GET.getlist("columns") for one in keys + layers}
    chosen = request.session.get(name, {})
    room = max(1, KEYS_AT_FIRST - sum(chosen.get(key, False) for key in keys))
    new = [key for key in keys if key not in chosen][:room]
    return [one for one in keys + layers if chosen.get(one, one in new or one in layers)]


@project_view(*OVERSEERS)
def documents(request: HttpRequest, member: Member) -> HttpResponse:
    sight = glance(member)
    bar, sort = filter_bar(request, sight), request.GET.get("sort", "name").replace("\0", "")
    keys = {META + key: key for key in bar.keys}
    layers = {f"layer:{layer.pk}": layer for layer in member.project.layers.all()}
    shown = _columns(request, member, list(keys), list(layers))
    if "columns" in request.GET:
        query = request.GET.copy()
        del query["columns"]
        return redirect(f"{request.path}?{query.urlencode()}")
    shown_keys = {name: key for name, key in keys.items() if name in shown}
    shown_layers = [layer for name, layer in layers.items() if name in shown]
    page = page_of(request, Sorted(sight, bar.filter, sort))
    rows = rows_of(sight, list(page), list(shown_keys.values()), shown_layers)
    headings = [
        (name, key, any(row.values[at][1] for row in rows))
        for at, (name, key) in enumerate(shown_keys.items())
    ]
    context = {
        "bar": bar,
        "page": page,
        "rows": rows,
        "total": member.project.documents.count() if bar.filter else page.paginator.count,
        "sort": sort,
        "headings": [("name", _("Name"), False), *headings, ("words", _("Words"), True)],
        "layers": shown_layers,
        "columns": [(name, title, name in shown) for name, title in (keys | layers).items()],
        "links": links_for(member),
        "hidden_count": bar.hidden_count,
        "has_bin": member.project.deletions.exists(),
    }
    return render(request, "library/documents.html", context)


@require_GET
@project_view(*OVERSEERS)
def act(request: HttpRequest, member: Member) -> HttpResponse:
    """From ticked rows, or all that match, to the page of an action."""
    chosen = tuple(pk for pk in map(number, request.GET.getlist("chosen")) if pk)
    route = request.GET.get("action", "")
    if route not in (link.route for link in links_for(member)) or not (chosen or "all" in request.GET):
        messages.error(request, _("Select documents first."))
        return redirect("documents", member.project_id)
    wanted = Filter.from_json(request.GET["all"]) if "all" in request.GET else Filter(documents=chosen)
    return redirect(address_with(reverse(route, args=[member.project_id]), wanted))
