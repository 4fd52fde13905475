from itertools import islice

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.documents import search as searching
from annotator.documents.filters import Filter
from annotator.documents.fulltext.queries import MAX_QUERY
from annotator.projects.access import project_view
from annotator.projects.models import Member


@project_view()
def search(request: HttpRequest, member: Member) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()
    after = request.GET.get("after", "").replace("\0", "")
    documents = searching.documents_with(member.project, query)
    found = list(islice(searching.search(documents, query, after), searching.DOCUMENTS_SHOWN))
    more_after = found[-1].document.name if len(found) == searching.DOCUMENTS_SHOWN else None
    context = {"query": query, "found": found, "more_after": more_after, "count": documents.count()}
    context["filter"] = str(Filter(words=query[:MAX_QUERY]))
    return render(request, "documents/search.html", context)
