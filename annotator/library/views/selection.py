"""The documents that a page is about to change."""

import hashlib
from functools import cached_property

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.core.errors import Conflict
from annotator.core.phrases import translate
from annotator.curation.filter_bar.bar import address_with
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.projects.models import Member

NAMES_SHOWN = 5


class Selection:
    """Its template, "library/selection.html", stands inside the page's form."""

    def __init__(self, request: HttpRequest, member: Member) -> None:
        self.request, self.member, self.sight = request, member, glance(member)
        self.filter = Filter.from_json(request.GET.get("filter", ""))
        self.documents = matching(self.sight, self.filter)
        self.ids = sorted(self.documents.order_by().values_list("pk", flat=True))

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(repr(self.ids).encode()).hexdigest()

    @property
    def names(self) -> list[str]:
        return list(self.documents.values_list("name", flat=True)[:NAMES_SHOWN])

    @property
    def description(self) -> str:
        return "; ".join(translate(part.wording) for part in self.filter.describe(self.member.project))

    @property
    def library(self) -> str:
        wanted = self.filter if self.filter.documents is None else Filter()
        return address_with(reverse("documents", args=[self.member.project_id]), wanted)

    def confirmed(self) -> list[int]:
        """The ids, if they are still those that the page spoke of."""
        if self.request.POST.get("seen") != self.checksum:
            raise Conflict(
                _("Other documents fit the filter by now. Check them, and press the button again.")
            )
        return self.ids

    def back(self) -> HttpResponse:
        return redirect(self.library)
