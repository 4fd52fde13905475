"""Figures that rest on all sheets of a layer: worked out at once if that is quick, and else by a job."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from django.db.models import Count, Max, Sum
from django.utils import timezone

from annotator.annotation.models import Sheet
from annotator.curation.models import Digest
from annotator.projects.models import Layer

Content = TypeVar("Content")

MAX_INLINE_SHEETS, MAX_INLINE_CHARACTERS = 500, 5_000_000
GOOD_FOR = timedelta(minutes=2)  # while a large class is at work, every figure is outdated at once
KEPT = 12  # a layer


class Found(NamedTuple):
    content: Any  # None if there is nothing yet
    outdated_since: datetime | None = None
    needs_job: bool = False


def _hashed(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


@dataclass(frozen=True)
class Digester(Generic[Content]):
    """`hidden` are the documents that the reader is blind on. Each such set has a digest of its own."""

    name: str  # a new one whenever the content's shape or a formula changes
    shape: type[Content]
    work_out: Callable[[Layer, Collection[int]], Content]
    also_rests_on: Callable[[Layer, Collection[int]], object] = lambda layer, hidden: None

    def _key(self, hidden: Collection[int]) -> str:
        return _hashed([self.name, sorted(hidden)])

    def _basis(self, layer: Layer, hidden: Collection[int]) -> tuple[str, bool]:
        """What tells whether a digest is outdated, and whether making one is quick."""
        sheets = layer.sheets.filter(state=Sheet.State.FINISHED).exclude(document__in=hidden)
        totals = sheets.aggregate(
            count=Count("pk"),
            length=Sum("document__length", default=0),
            ids=Sum("pk"),
            last=Max("finished_at"),
            corrected=Sum("corrections"),
        )
        excluded = list(sheets.filter(exclusion__isnull=False).values_list("pk", "exclusion"))
        labels = list(layer.labels.order_by("pk").values_list("pk"))
        is_quick = totals["count"] <= MAX_INLINE_SHEETS and totals["length"] <= MAX_INLINE_CHARACTERS
        return _hashed([totals, excluded, labels, self.also_rests_on(layer, hidden)]), is_quick

    def renew(self, layer: Layer, hidden: Collection[int]) -> Content:
        basis, _is_quick = self._basis(layer, hidden)  # first: a change meanwhile leaves it outdated
        content = self.work_out(layer, hidden)
        key, plain = self._key(hidden), msgspec.to_builtins(content, str_keys=True)
        made = layer.digests.create(key=key, basis=basis, content=plain)
        layer.digests.filter(key=key, pk__lt=made.pk).delete()
        old = list(layer.digests.order_by("-pk").values_list("pk", flat=True)[KEPT:])
        Digest.objects.filter(pk__in=old).delete()
        return content

    def find(self, layer: Layer, hidden: Collection[int]) -> Found:
        basis, is_quick = self._basis(layer, hidden)
        last = layer.digests.filter(key=self._key(hidden)).order_by("pk").last()
        if is_quick and not (last and last.basis == basis):
            return Found(self.renew(layer, hidden))
        if last is None:
            return Found(None, needs_job=True)
        content = msgspec.convert(last.content, self.shape, str_keys=True)
        if last.basis == basis:
            return Found(content)
        return Found(content, last.created_at, last.created_at < timezone.now() - GOOD_FOR)
