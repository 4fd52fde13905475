"""The passages that someone asks for, document by document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.annotation.blindness import Sight
from annotator.core.id_sets import among
from annotator.core.phrases import translate
from annotator.core.web.languages import thousands
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.documents.fulltext.queries import parse, pattern_for
from annotator.documents.models import Document, Source
from annotator.documents.search import ids_with
from annotator.documents.texts import batches, excerpt
from annotator.kinds.definition import LabelDefinition
from annotator.kinds.marks import Passage
from annotator.projects.models import OVERSEERS, Label, Layer
from annotator.study.passages.sources import MarkSource
from segmenters.text.words import Words

PAGE = 50
CONTEXT = 160  # characters on either side
COUNTED_CHARACTERS = 20_000_000  # of text that a page reads beyond its own passages, for the total


class Quotation(NamedTuple):
    document: Document
    label: Label
    start: int
    end: int
    excerpt: dict[str, Any]
    links: list[tuple[Label, str]]


class Found(NamedTuple):
    document: Document
    text: str
    passages: list[Passage]


@dataclass
class Question:
    sight: Sight
    layer: Layer
    source: MarkSource
    chosen: Sequence[int] = ()  # label ids. None means all that can be set
    within: Filter = field(default_factory=Filter)
    words: str = ""  # that a passage must have

    def __post_init__(self) -> None:
        self.sight.member.require(*OVERSEERS)

    @cached_property
    def labels(self) -> dict[int, Label]:
        return self.layer.labels.in_bulk()

    @cached_property
    def wanted(self) -> list[LabelDefinition]:
        layer = self.layer.definition()
        chosen = [label for pk, label in layer.labels.items() if pk in self.chosen and not label.role]
        return chosen or list(layer.settable().values())

    @cached_property
    def fitting(self) -> QuerySet[Document]:
        return self.sight.of(matching(self.sight, self.within), "pk")

    @property
    def documents(self) -> QuerySet[Document]:
        return self.fitting.filter(self.source.documents)

    def found(self) -> Iterator[Found]:
        """By name, also the documents that have none."""
        documents, kind = self.documents, self.layer.plugin.passages
        assert kind
        if patterns := [pattern_for([sequence]) for sequence in parse(self.words)]:
            documents = documents.filter(pk__in=among(ids_with(self.layer.project, self.words)))
        for batch in batches(documents.iterator()):
            marks = self.source.marks(batch)
            marked = Source.objects.filter(pk__in=[pk for pk, some in marks.items() if some])
            texts = dict(marked.values_list("pk", "text"))
            for document in batch:
                text = texts.get(document.pk, "")
                passages = kind.passages_of(Words(text), marks[document.pk], self.wanted) if text else []
                kept = [one for one in passages if all(p.search(text, one.start, one.end) for p in patterns)]
                yield Found(document, text, kept)

    def quoted(self, found: Found, passage: Passage) -> Quotation:
        start, end, label, links = passage
        targets = [(self.labels[pk], found.text[first:last]) for pk, (first, last) in links]
        in_context = excerpt(found.text, start, end, CONTEXT)
        return Quotation(found.document, self.labels[label], start, end, in_context, targets)

    def quotations(self) -> Iterator[Quotation]:
        return (self.quoted(found, passage) for found in self.found() for passage in found.passages)

    def extent(self) -> str:
        """Which documents are read, so that a count is not taken for one of the whole corpus."""
        read, fitting = self.documents.count(), self.fitting.count()
        message = ngettext(
            "{source}: on {read} of {count} document.", "{source}: on {read} of {count} documents.", fitting
        )
        return message.format(source=self.source.title, read=thousands(read), count=thousands(fitting))

    def in_words(self) -> list[str]:
        """What was asked, for the head of a file."""
        lines = [f"{self.layer}: {', '.join(label.title for label in self.wanted)}", self.extent()]
        if parts := self.within.describe(self.layer.project):
            lines.append(f"{_('Documents')}: {'; '.join(translate(part.wording) for part in parts)}")
        if self.words:
            lines.append(f"{_('Words in the passage')}: {self.words}")
        if self.sight.hidden:
            lines.append(_("Documents that you are still annotating are left out."))
        return lines


@dataclass
class Listing:
    """One page of passages, and how many there are."""

    shown: list[Quotation] = field(default_factory=list)
    total: int = 0
    documents: int = 0
    complete: bool = True  # else the counts are those of the first documents


def listing(question: Question, page: int) -> Listing:
    first, result, read = (page - 1) * PAGE, Listing(), 0
    for found in question.found():
        if read > COUNTED_CHARACTERS:
            result.complete = False
            break
        wanted = slice(max(first - result.total, 0), max(first + PAGE - result.total, 0))
        result.shown += [question.quoted(found, passage) for passage in found.passages[wanted]]
        result.total += len(found.passages)
        result.documents += bool(found.passages)
        if result.total > first + PAGE:
            read += found.document.length
    return result
