"""A page of the table: its documents in order, and their cells."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotator.annotation.blindness import Sight
from annotator.annotation.models import Sheet
from annotator.curation.filtering import matching, values_of
from annotator.curation.models import Gold
from annotator.curation.queries import gold_summaries
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.library.values import shown
from annotator.projects.models import Layer

META = "meta:"
_OWN_ORDERS = {"name": ("name",), "words": ("word_count", "id")}
_BY_VALUE = ("type", "number", "folded", "document_id")


class Sorted:
    """Ids for a paginator. `sort` is "name", "words" or "meta:KEY", with a minus to turn it round."""

    def __init__(self, sight: Sight, wanted: Filter, sort: str) -> None:
        self.sight, self.wanted, self.documents = sight, wanted, matching(sight, wanted)
        self.sign, self.by = "-" * sort.startswith("-"), sort.removeprefix("-")

    def count(self) -> int:
        return self.documents.count()

    def __getitem__(self, page: slice) -> list[int]:
        if self.by.startswith(META):
            return self._by_value(self.by.removeprefix(META), page)
        return list(self._in_order(self.documents, _OWN_ORDERS.get(self.by, ("name",)), "pk")[page])

    def _in_order(self, rows: QuerySet[Any], order: tuple[str, ...], column: str) -> QuerySet[Any, int]:
        return rows.order_by(*(self.sign + name for name in order)).values_list(column, flat=True)

    def _by_value(self, key: str, page: slice) -> list[int]:
        """A list counts by its first item. Documents without a value come last in both directions."""
        all_values = values_of(self.sight, key).filter(position=0)
        values = all_values.filter(document__in=self.documents.values("pk")) if self.wanted else all_values
        found = list(self._in_order(values, _BY_VALUE, "document_id")[page])
        if (room := page.stop - page.start - len(found)) > 0:
            start = 0 if found else page.start - values.count()
            others = self.documents.exclude(pk__in=all_values.values("document")).order_by("name")
            found += others.values_list("pk", flat=True)[start : start + room]
        return found


@dataclass
class Row:
    document: Document
    values: list[tuple[str, bool]]  # each as it is shown, and whether it is a number
    states: list[tuple[Gold | None, bool]] | None  # by layer, and whether it was dealt. None: hidden


def rows_of(sight: Sight, ids: list[int], keys: list[str], layers: list[Layer]) -> list[Row]:
    documents, visible = Document.objects.in_bulk(ids), set(ids) - sight.hidden
    golds = {(one.document_id, one.layer_id): one for one in gold_summaries().filter(document__in=visible)}
    sheets = Sheet.objects.filter(document__in=visible).exclude(state=Sheet.State.WITHDRAWN)
    dealt = set(sheets.order_by().values_list("document", "layer"))
    rows = []
    for document in (documents[pk] for pk in ids if pk in documents):
        meta = sight.meta(document)
        values = [(shown(meta.get(key)), type(meta.get(key)) in (int, float)) for key in keys]
        places = [(document.pk, layer.pk) for layer in layers]
        states = [(golds.get(place), place in dealt) for place in places]
        rows.append(Row(document, values, states if document.pk in visible else None))
    return rows
