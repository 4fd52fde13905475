"""Reading a document's text and words."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from cachetools import LRUCache, cached
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.documents.models import Document, Source
from segmenters.text.record import Record
from segmenters.text.words import Words

CACHED_CHARACTERS = 25_000_000
_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 2_000_000, 200


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


# A text never changes, so each process can keep the words of those in use.
@cached(
    LRUCache(CACHED_CHARACTERS, getsizeof=lambda words: len(words.text)),
    key=lambda document: document.checksum,
    lock=threading.Lock(),
)
def words_of(document: Document) -> Words:
    return Words(Source.objects.values_list("text", flat=True).get(pk=document.pk))


def require_inside(document: Document, start: int, end: int) -> None:
    if not 0 <= start <= end <= document.length:
        raise Refused(
            _("The place must lie within the text's {length} characters.").format(length=document.length)
        )


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Groups that are small enough to hold in memory with all their sheets."""
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += document.length
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def sources_of(batch: Iterable[Document]) -> dict[int, Source]:
    return Source.objects.in_bulk([document.pk for document in batch])


def bare_record(document: Document, source: Source) -> Record:
    """The document without anyone's marks."""
    return Record(
        name=document.name,
        text=source.text,
        meta=document.meta,
        outline=[(start, end, level) for start, end, level in source.outline],
        settled=dict(source.settled),
        suggested={
            layer: [(start, end, label) for start, end, label in spans]
            for layer, spans in source.suggested.items()
        },
    )


def for_browser(document: Document) -> dict[str, Any]:
    """What the text view needs."""
    outline = Source.objects.values_list("outline", flat=True).get(pk=document.pk)
    return {"text": words_of(document).text, "outline": outline}


def excerpt(text: str, start: int, end: int, margin: int = 80) -> dict[str, Any]:
    """A place with the whole words around it."""
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    if start > margin:
        before = "… " + before.partition(" ")[2]
    if end + margin < len(text):
        after = after.rpartition(" ")[0] + " …"
    return {"start": start, "before": before, "hit": text[start:end], "after": after}
