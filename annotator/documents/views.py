from itertools import islice

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.documents import search as searching
from annotator.projects.access import project_view
from annotator.projects.models import Member


@project_view()
def search(request: HttpRequest, member: Member) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    after = request.GET.get("after", "").replace("\0", "")
    found = (
        list(islice(searching.search(member.project, query, after), searching.DOCUMENTS_SHOWN))
        if query
        else []
    )
    more_after = found[-1].document.name if len(found) == searching.DOCUMENTS_SHOWN else None
    return render(
        request, "documents/search.html", {"query": query, "found": found, "more_after": more_after}
    )
