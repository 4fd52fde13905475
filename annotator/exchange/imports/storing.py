"""Storing the records of one file: all of them, or none."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from annotator.annotation.history import record
from annotator.annotation.marks import add_marks, marks_of
from annotator.annotation.models import Pin, Round, Sheet
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import Phrase, nphrase, phrase
from annotator.curation.gold import import_gold, sheets_changed
from annotator.curation.models import Gold
from annotator.curation.queries import final_boundaries, scope_in_gold
from annotator.curation.records import definitions_of
from annotator.documents.indexing import index_new
from annotator.documents.models import Document, Source
from annotator.documents.texts import checksum
from annotator.kinds.marks import GoldMark, Marked
from annotator.kinds.stretches import words_within
from annotator.projects.coding_forms import lacking
from annotator.projects.layers import add_scheme, layers_by_name
from annotator.projects.models import Layer, Member
from annotator.projects.services import give_pseudonyms, log, manage
from segmenters.store.folders import fingerprint
from segmenters.text.passages import merged
from segmenters.text.record import Record, SheetRecord
from segmenters.text.scheme import MULTI, SINGLE, Scheme, gold_sheets, infer_scheme
from segmenters.text.words import Words

IMPORTED_ROUND = "Imported"


def describe(added: Counter[str]) -> Phrase:
    parts = {
        "documents": nphrase("{count} document", "{count} documents", added["documents"]),
        "golds": nphrase("{count} gold sheet", "{count} gold sheets", added["golds"]),
        "sheets": nphrase("{count} annotator's sheet", "{count} annotators' sheets", added["sheets"]),
    }
    found = [part for kind, part in parts.items() if added[kind]]
    return phrase("added {things}", things=found) if found else phrase("nothing new")


def import_records(
    manager: Member,
    file_name: str,
    records: Sequence[Record],
    scheme: Scheme | None = None,
    round_order: Sequence[str] = (),
) -> Counter[str]:
    """Add what the project lacks and change nothing that it has. Returns how much of each kind was added."""
    # Whatever reads every text comes before the lock, for which annotators wait.
    inferred = infer_scheme(records)
    measured = [(checksum(one.text), len(Words(one.text))) for one in records]
    with atomic_in_turn():
        manage(manager)
        if scheme:
            add_scheme(manager, scheme)
        if inferred:
            _add_inferred_layers(manager, inferred, declared=scheme or {})
        importer = _Importer(manager, file_name)
        importer.add_rounds(_rounds_in_order(records, round_order))
        for one, (digest, word_count) in zip(records, measured, strict=True):
            try:
                importer.add(one, digest, word_count)
            except Refused as error:
                raise type(error)(about(one, str(error))) from None
        importer.finish()
        if importer.added.total():
            log(
                manager,
                phrase("imported {file}: {outcome}", file=file_name, outcome=describe(importer.added)),
            )
    return importer.added


def about(one: Record, message: str) -> str:
    return _('document "{name}": {message}').format(name=one.name, message=message)


def name_is_taken() -> str:
    return _("another text has this name already; rename this one, or correct the other")


def _add_inferred_layers(manager: Member, inferred: Scheme, declared: Scheme) -> None:
    layers = layers_by_name(manager.project)
    for name, spec in inferred.items():
        if spec.fields and (layer := layers.get(name)):
            # In a form that someone has set up or worked with, an unknown option is a slip.
            is_guess = not (name in declared or layer.title or layer.rounds.filter(annotators_each__gt=0))
            spec.fields = lacking(layer, spec.fields, add_options=is_guess)
    add_scheme(manager, inferred)
    # An earlier file may have shown no overlap. A layer that someone has set up or worked in keeps its kind.
    multi = [name for name, spec in inferred.items() if spec.kind == MULTI and name not in declared]
    guessed = manager.project.layers.filter(name__in=multi, kind=SINGLE, title="")
    guessed.exclude(rounds__annotators_each__gt=0).update(kind=MULTI)


def _natural(name: str) -> list[Any]:
    return [(len(part), part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]


def _rounds_in_order(records: Sequence[Record], stated: Sequence[str]) -> list[str]:
    """As stated. Else as people's earlier and later sheets show it, else by number and name."""
    before: dict[str, set[str]] = {}
    for one in records:
        taken_part = defaultdict(list)
        for sheet in one.sheets:
            taken_part[sheet.annotator, sheet.layer].append(sheet.round or IMPORTED_ROUND)
            before.setdefault(sheet.round or IMPORTED_ROUND, set())
        for names in taken_part.values():
            for earlier, later in pairwise(names):
                before[later].add(earlier)
    ordered = list(dict.fromkeys(stated))
    numbers = {sheet.round: sheet.round_number or 0 for one in records for sheet in one.sheets}
    left = sorted(before.keys() - set(ordered), key=lambda name: (numbers.get(name, 0), _natural(name)))
    while left:
        ordered.append(next((name for name in left if before[name].isdisjoint(left)), left[0]))
        left.remove(ordered[-1])
    return ordered


class _Importer:
    def __init__(self, manager: Member, file_name: str) -> None:
        self.manager, self.project, self.file_name = manager, manager.project, file_name
        self.layers = layers_by_name(self.project)
        self.definitions = definitions_of(self.project)
        self.new_rounds: list[int] = []
        self.round_layers: set[tuple[Round, Layer]] = set()
        self.authors: set[Member] = set()
        self.new_texts: list[tuple[Document, str]] = []
        self.added: Counter[str] = Counter()

    @cached_property
    def members(self) -> dict[str, Member]:
        return {member.name: member for member in self.project.members.all()}

    @cached_property
    def rounds(self) -> dict[str, Round]:
        return {round_.name: round_ for round_ in self.project.rounds.all()}

    def finish(self) -> None:
        index_new(self.project, self.new_texts)
        for round_, layer in self.round_layers:
            round_.layers.add(layer)
        if self.authors:
            give_pseudonyms(self.project, self.authors)
        if self.new_rounds:
            Round.objects.filter(pk__in=self.new_rounds, sheets=None).delete()

    def add_rounds(self, names: Sequence[str]) -> None:
        for name in (name for name in names if name not in self.rounds):
            selection = phrase("Imported from files.")
            self.rounds[name] = self.project.rounds.create(
                name=name, selection=selection, selection_wording=selection.wording
            )
            self.new_rounds.append(self.rounds[name].pk)

    def add(self, one: Record, digest: str, word_count: int) -> None:
        golds = {sheet.layer: self.layers[sheet.layer] for sheet in gold_sheets(one)}
        layers = {*golds.values(), *(self.layers[sheet.layer] for sheet in one.sheets)}
        # Boundaries come checked, and the text's words cost time for which annotators wait.
        words = Words("" if all(layer.plugin.built_in for layer in layers) else one.text)
        document, is_new = self._document(one, digest, word_count)
        changed = set()
        for name, layer in golds.items():
            marks = layer.plugin.records.read_gold(self.definitions[layer.pk], words, one, name)
            if is_new and layer.plugin.built_in:
                self._first_gold(document, layer, marks)
            elif import_gold(document, layer, marks):
                self.added["golds"] += 1
        if one.boundaries is not None and not is_new:  # for label sheets that came before their sentences
            document.pins.filter(boundaries__isnull=True).update(boundaries=one.boundaries)
        self._pin_rounds(document, one, words)
        for sheet in one.sheets:
            if self._sheet(document, words, sheet):
                changed.add(self.layers[sheet.layer])
                self.added["sheets"] += 1
        if any(layer.is_pinned for layer in layers):
            document.pins.filter(sheets=None).delete()
        for layer in changed:
            sheets_changed(document, layer)

    def _document(self, one: Record, digest: str, word_count: int) -> tuple[Document, bool]:
        if document := self.project.documents.filter(name=one.name).first():
            if document.checksum != digest:
                raise Conflict(name_is_taken())
            return locked(document), False
        document = self.project.documents.create(
            name=one.name,
            meta=one.meta,
            checksum=digest,
            fingerprint=fingerprint(one.text),
            length=len(one.text),
            word_count=word_count,
        )
        markup = {"outline": one.outline, "settled": sorted(one.settled.items()), "suggested": one.suggested}
        Source.objects.create(document=document, text=one.text, **markup)
        self.new_texts.append((document, one.text))
        self.added["documents"] += 1
        return document, True

    def _first_gold(self, document: Document, layer: Layer, marks: list[GoldMark]) -> None:
        """What `import_gold` comes to on a document without anything else, in a tenth of the queries."""
        state = {"ready": True, "final": True, "is_imported": True, "revision": 1, "sheets_revision": 1}
        Gold.objects.create(document=document, layer=layer, standing=marks, marks=marks, **state)
        self.added["golds"] += 1

    def _pin_rounds(self, document: Document, one: Record, words: Words) -> None:
        """Pin what the file says was pinned, or else gold. Earlier rounds get the lower ids."""
        layers: dict[Round, set[str]] = defaultdict(set)
        for sheet in one.sheets:
            if self.layers[sheet.layer].is_pinned:
                layers[self.rounds[sheet.round or IMPORTED_ROUND]].add(sheet.layer)
        given = {(pin.round, self.layers.get(pin.layer)): pin for pin in one.pins}
        for round_ in sorted(layers, key=lambda round_: round_.pk):
            for layer in (self.layers[name] for name in sorted(layers[round_])):
                if pin := given.get((round_.name, layer)):
                    boundaries, scope = pin.boundaries, pin.scope and merged(pin.scope)
                else:
                    boundaries = final_boundaries(document)
                    scope = scope_in_gold(document, layer, words, boundaries)
                defaults = {
                    "boundaries": boundaries,
                    "scope": scope,
                    "words_in_scope": words_within(words, scope),
                }
                Pin.objects.get_or_create(round=round_, document=document, layer=layer, defaults=defaults)

    def _sheet(self, document: Document, words: Words, given: SheetRecord) -> bool:
        layer, round_ = self.layers[given.layer], self.rounds[given.round or IMPORTED_ROUND]
        marks = layer.plugin.records.read_sheet(self.definitions[layer.pk], words, given)
        if self._has(document, layer, round_, given, marks):
            return False
        if given.annotator not in self.members:
            self.members[given.annotator] = self.project.members.create(
                name=given.annotator, is_annotator=True
            )
        self.authors.add(author := self.members[given.annotator])
        self.round_layers.add((round_, layer))
        sheet = Sheet.objects.create(
            round=round_,
            document=document,
            layer=layer,
            member=author,
            pin=document.pins.filter(round=round_, layer=layer).first() if layer.is_pinned else None,
            state=Sheet.State.FINISHED,
            locked=True,
            newest_label=max(self.definitions[layer.pk].labels, default=0),
            guidelines_version=given.guidelines,
            with_suggestions=bool(given.suggestions),
            suggested_by=given.suggestions or "",
        )
        add_marks(sheet, marks)
        record(sheet, self.manager, phrase("imported the sheet from {file}", file=self.file_name))
        return True

    def _has(
        self, document: Document, layer: Layer, round_: Round, given: SheetRecord, marks: list[Marked]
    ) -> bool:
        """Whether this sheet is here already, under the person's name or, from an export, their pseudonym."""
        sheets = document.sheets.filter(layer=layer, round=round_).select_related("member")
        annotator, exported = given.annotator, given.round is not None
        theirs = [
            s for s in sheets if annotator == s.member.name or (exported and annotator == s.member.pseudonym)
        ]
        stored, records, definition = marks_of(theirs), layer.plugin.records, self.definitions[layer.pk]
        # As files have them: a sheet may hold more, such as answers to fields that it was asked no more.
        written = [SheetRecord("", "") for _sheet in [given, *theirs]]
        for one, held in zip(written, [marks, *(sorted(set(stored[s.pk])) for s in theirs)], strict=True):
            records.write_sheet(definition, one, held)
        if written[0] in written[1:]:
            return True
        if theirs:
            raise Conflict(
                _('{annotator} has another sheet in the layer "{layer}" and the round "{round}"').format(
                    annotator=annotator, layer=layer.name, round=round_
                )
            )
        return False
