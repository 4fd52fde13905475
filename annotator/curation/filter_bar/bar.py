from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote_plus, urlsplit

from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight
from annotator.core.errors import Refused
from annotator.core.phrases import translate
from annotator.curation.filtering import keys_of, leaves_out_hidden
from annotator.documents.filters import Filter
from annotator.documents.models import SavedFilter

MAX_IN_ADDRESS = 6000  # characters; nginx refuses an address of more than 8 kB


def address_with(page: str, wanted: Filter) -> str:
    """The first page of this list, under another filter."""
    if len(quote_plus(str(wanted))) > MAX_IN_ADDRESS:
        raise Refused(_("This filter is too long. Tick fewer values, or tag the documents in several goes."))
    parts = urlsplit(page)
    query = QueryDict(parts.query, mutable=True)
    for outdated in ("page", "after", "filter"):
        query.pop(outdated, None)
    if wanted:
        query["filter"] = str(wanted)
    return parts._replace(query=query.urlencode()).geturl()


@dataclass
class FilterBar:
    sight: Sight
    filter: Filter
    page: str  # the address without a filter

    @property
    def parts(self) -> list[tuple[str, str]]:
        """Each condition in words, and the address without it."""
        parts = self.filter.parts(self.sight.member.project)
        return [(translate(words.wording), address_with(self.page, rest)) for words, rest in parts]

    @cached_property
    def keys(self) -> list[str]:
        return keys_of(self.sight)

    @cached_property
    def saved(self) -> list[tuple[SavedFilter, str]]:
        saved = self.sight.member.project.saved_filters.all()
        return [(one, address_with(self.page, one.filter)) for one in saved]

    @property
    def in_use(self) -> SavedFilter | None:
        return next((one for one, _address in self.saved if one.filter == self.filter), None)

    @property
    def hidden_count(self) -> int:
        return len(self.sight.hidden) if leaves_out_hidden(self.sight, self.filter) else 0


def filter_bar(request: HttpRequest, sight: Sight) -> FilterBar:
    wanted = Filter.from_json(request.GET.get("filter", ""))
    return FilterBar(sight, wanted, address_with(request.get_full_path(), Filter()))
