"""Reading a document's text and words."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from cachetools import LRUCache, cached
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict, Refused
from annotator.documents.fulltext import index
from annotator.documents.models import Document, Source
from segmenters.store.folders import fingerprint
from segmenters.text.moves import Moves
from segmenters.text.record import Record
from segmenters.text.words import Words

CACHED_CHARACTERS = 25_000_000
_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 2_000_000, 200


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


# Each process keeps the words of the texts in use. A corrected text has another checksum.
@cached(
    LRUCache(CACHED_CHARACTERS, getsizeof=lambda words: len(words.text)),
    key=lambda document: document.checksum,
    lock=threading.Lock(),
)
def words_of(document: Document) -> Words:
    sources = Source.objects.filter(pk=document.pk, document__checksum=document.checksum)
    if (text := sources.values_list("text", flat=True).first()) is None:
        raise corrected_meanwhile()
    return Words(text)


def corrected_meanwhile() -> Conflict:
    return Conflict(_("The text was corrected meanwhile. Load it again."), "stale")


def replace_text(document: Document, words: Words, moves: Moves) -> None:
    """Call with the document locked, and move everything that has offsets in the same transaction."""
    index.replace(document.project_id, document.pk, words_of(document).text, words.text)
    document.corrections.create(version=document.text_version, **vars(moves))
    document.former_fingerprints.append(document.fingerprint)
    document.checksum, document.fingerprint = checksum(words.text), fingerprint(words.text)
    document.length, document.word_count = len(words.text), len(words)
    document.save()
    Source.objects.filter(pk=document.pk).update(text=words.text)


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
    return {"text": words_of(document).text, "outline": outline, "text_version": document.text_version}


def excerpt(text: str, start: int, end: int, margin: int = 80) -> dict[str, Any]:
    """A place with the whole words around it."""
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    if start > margin:
        before = "… " + before.partition(" ")[2]
    if end + margin < len(text):
        after = after.rpartition(" ")[0] + " …"
    return {"start": start, "before": before, "hit": text[start:end], "after": after}
