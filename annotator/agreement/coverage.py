"""What a layer's pooled figures rest on, and what they leave out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from annotator.agreement.measuring.loading import measured_sheets
from annotator.annotation.exclusions import excluded_in, excluded_sheets
from annotator.annotation.models import COUNTING, OPEN
from annotator.core.phrases import Phrase, nphrase, phrase
from annotator.curation.sentence_counts import documents_with_changed_scope
from annotator.projects.models import Layer

NAMES_SHOWN = 50


@dataclass(frozen=True)
class Notice:
    """Something that a reader of figures must know about some documents."""

    text: Phrase
    names: list[str]  # of the first few of them
    documents: int

    @property
    def unnamed(self) -> int:
        return self.documents - len(self.names)


def notice(layer: Layer, documents: Collection[int], text: Phrase) -> Notice:
    first = layer.project.documents.filter(pk__in=sorted(documents)[:NAMES_SHOWN])
    names = sorted(first.values_list("name", flat=True))
    return Notice(text, names, len(documents))


def changed_scope(layer: Layer, documents: Iterable[int]) -> list[Notice]:
    if not (changed := documents_with_changed_scope(layer).intersection(documents)):
        return []
    text = nphrase(
        "In {count} document, gold now gives another scope than the annotators were asked about. "
        "The figures keep the scope that they were asked about.",
        "In {count} documents, gold now gives another scope than the annotators were asked about. "
        "The figures keep the scope that they were asked about.",
        len(changed),
    )
    return [notice(layer, changed, text)]


def exclusions(layer: Layer, hidden: Collection[int]) -> list[Notice]:
    documents = set(excluded_sheets(layer, hidden).values_list("document", flat=True))
    return [notice(layer, documents, text) for text in excluded_in(layer, hidden)] if documents else []


def hidden_phrases(count: int) -> list[Phrase]:
    text = nphrase(
        "{count} document is left out, as the person who asked for these figures is still annotating it.",
        "{count} documents are left out, as the person who asked for these figures is still annotating them.",
        count,
    )
    return [text] if count else []


@dataclass(frozen=True)
class Coverage:
    documents: int  # with two people's finished sheets in the rounds that count
    annotators: int
    rounds: list[str]
    set_aside: list[str]
    tolerance: int | None  # None where no measure has one
    hidden: int
    notices: list[Notice]
    excluded: list[Phrase]  # among the notices, and true of every figure

    @property
    def basis(self) -> list[Phrase]:
        found = [
            phrase(
                "{documents} and {annotators}, with each person's latest finished sheet before adjudication.",
                documents=nphrase("{count} document", "{count} documents", self.documents),
                annotators=nphrase("{count} annotator", "{count} annotators", self.annotators),
            )
        ]
        if self.rounds:
            found.append(phrase("Rounds that count: {rounds}.", rounds=self.rounds))
        if self.set_aside:
            found.append(phrase("Rounds that do not count: {rounds}.", rounds=self.set_aside))
        return found + self.setting

    @property
    def setting(self) -> list[Phrase]:
        if self.tolerance is None:
            return []
        return [nphrase("The tolerance is {count} word.", "The tolerance is {count} words.", self.tolerance)]

    def __str__(self) -> str:
        """In English, for files and the terminal."""
        return " ".join([*self.basis, *(one.text for one in self.notices), *hidden_phrases(self.hidden)])


def coverage_of(layer: Layer, tolerance: int, hidden: Collection[int]) -> Coverage:
    rounds = {round_.pk: round_.name for round_ in layer.project.rounds.all()}
    counted = set(layer.project.rounds.filter(set_aside=None).values_list("pk", flat=True))
    people: dict[int, set[int]] = defaultdict(set)
    used, measured = set(), set()
    for document, member, round_ in measured_sheets(layer, hidden).values_list("document", "member", "round"):
        used.add(round_)
        measured.add(document)
        if round_ in counted:
            people[document].add(member)
    compared = {document for document, found in people.items() if len(found) >= 2}
    waiting = layer.sheets.filter(COUNTING, state__in=OPEN, round__set_aside=None).exclude(
        document__in=hidden
    )
    in_pool = layer.vacancies.filter(round__set_aside=None).exclude(document__in=hidden)
    unfinished = Counter(pk for rows in (waiting, in_pool) for pk in rows.values_list("document", flat=True))

    notices = []
    if pending := unfinished.keys() - compared:
        text = nphrase(
            "{count} document is left out until it has two finished sheets.",
            "{count} documents are left out until they have two finished sheets.",
            len(pending),
        )
        notices.append(notice(layer, pending, text))
    if partly := unfinished.keys() & compared:
        text = nphrase(
            "{count} document counts without its sheets that are not finished yet.",
            "{count} documents count without their sheets that are not finished yet.",
            len(partly),
        )
        notices.append(notice(layer, partly, text))
    if alone := people.keys() - compared - pending:
        text = nphrase(
            "{count} document is left out, as only one person annotated it.",
            "{count} documents are left out, as only one person annotated them.",
            len(alone),
        )
        notices.append(notice(layer, alone, text))
    excluded = exclusions(layer, hidden)
    return Coverage(
        documents=len(compared),
        annotators=len({member for document in compared for member in people[document]}),
        rounds=[name for pk, name in rounds.items() if pk in used & counted],
        set_aside=[name for pk, name in rounds.items() if pk in used - counted],
        tolerance=tolerance if layer.plugin.agreement.TAKES_TOLERANCE else None,
        hidden=layer.sheets.filter(document__in=hidden).values("document").distinct().count(),
        notices=notices + excluded + changed_scope(layer, measured),
        excluded=[one.text for one in excluded],
    )
