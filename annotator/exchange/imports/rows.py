"""A plan as unsaved rows, gold included, so that only the saving is left for the time of the lock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from annotator.annotation.history import begin_histories
from annotator.annotation.marks import add_to_sheets
from annotator.annotation.models import Exclusion, Pin, Round, Sheet
from annotator.core.phrases import phrase
from annotator.curation.case import case_of, turnout_among
from annotator.curation.gold import import_gold, sheets_changed, work_out
from annotator.curation.models import Gold, SentenceCounts
from annotator.curation.queries import scope_among
from annotator.curation.sentence_counts import count_sentences, counted
from annotator.documents.indexing import index_new
from annotator.documents.metadata import replace_metadata
from annotator.documents.models import Document, Source
from annotator.exchange.imports.layers import Layers
from annotator.exchange.imports.planning import Plan, Present, round_of
from annotator.kinds.stretches import words_within
from annotator.learning.applying.uploaded import Given, add_sheets, uploaded_run
from annotator.projects.models import Layer, Member, Project
from annotator.projects.services import give_pseudonyms
from segmenters.store.folders import fingerprint
from segmenters.text.passages import merged
from segmenters.text.record import SENTENCES, SheetRecord

UNSAVED = 10**15  # ids from here on stand for those that rows will get, and sort after all real ones


class Cast(NamedTuple):
    """What sheets point at. A round or a member that the project lacks is unsaved."""

    rounds: Mapping[str, Round]
    members: Mapping[str, Member]
    exclusions: Mapping[int, int]  # by member


def exclusions_in(project: Project) -> dict[int, int]:
    return dict(
        Exclusion.objects.filter(member__project=project, whole_person=True).values_list("member", "pk")
    )


class Rows:
    def __init__(self, plan: Plan, file_name: str, cast: Cast) -> None:
        self.plan, self.file_name, self.cast = plan, file_name, cast
        self.replaced = 0  # earlier sheets of a model
        one = plan.record
        self.document = plan.present.document or Document(
            name=one.name,
            meta=one.meta,
            checksum=plan.checksum,
            fingerprint=fingerprint(one.text),
            length=len(one.text),
            word_count=len(plan.words),
        )
        held = plan.present.golds
        self.final = {layer: gold.marks for layer, gold in held.items() if gold.final}
        self.final |= {layer.pk: marks for layer, marks in plan.golds.items()}
        self.pins = {(pin.round.name, pin.layer_id): pin for pin in plan.present.pins}
        self.new_pins = self._new_pins(cast.rounds)
        ids = count(UNSAVED)
        self.sheets = [self._sheet(next(ids), given) for given, _marks in plan.sheets]
        self.marks = {sheet.pk: marks for sheet, (_, marks) in zip(self.sheets, plan.sheets, strict=True)}
        changed = {*plan.golds, *(sheet.layer for sheet in self.sheets)}
        layers = sorted(changed, key=lambda layer: (not layer.plugin.built_in, layer.pk))
        # Beside earlier work, or sheets with rules of their own, gold is worked out after the saving.
        in_use = held.keys() | {sheet.layer_id for sheet in plan.present.sheets}
        in_use |= {sheet.layer_id for sheet in self.sheets if not (sheet.round.is_imported and sheet.counts)}
        self.in_use = [layer for layer in layers if layer.pk in in_use]
        self.golds = [self._gold(layer) for layer in layers if layer.pk not in in_use]
        is_bare = plan.present.is_bare and not self.in_use
        self.counts = self._counts() if is_bare else None
        of_sentences = any(layer.plugin.built_in or layer.plugin.needs_sentences for layer in layers)
        self.count_later = of_sentences and not is_bare

    @property
    def cost(self) -> float:
        """Of saving, roughly in milliseconds."""
        rows = (
            2 + 2 * len(self.sheets) + len(self.new_pins) + len(self.golds) + len(self.plan.record.meta) / 4
        )
        marks = sum(map(len, self.marks.values())) + sum(len(gold.marks) for gold in self.golds)
        later = len(self.in_use) * (8 + self.document.length / 5000) + 4 * self.count_later
        later += len(self.plan.of_models) * (2 + self.document.length / 1000)
        return rows / 6 + marks / 150 + self.document.length / 5000 + later

    def still_fit(
        self, layers: Layers, present: Mapping[str, Present], exclusions: Mapping[int, int]
    ) -> bool:
        then = self.plan.layers, self.plan.present.state, self.cast.exclusions
        return then == (layers, present[self.document.name].state, exclusions)

    def _sentences(self) -> list[int] | None:
        marks = self.final.get(self.plan.layers.named[SENTENCES].pk)
        return None if marks is None else [mark.end for mark in marks]

    def _new_pins(self, rounds: Mapping[str, Round]) -> list[Pin]:
        """What the file says was pinned, or else gold. Earlier rounds get the lower ids."""
        plan, named = self.plan, self.plan.layers.named
        given = {(pin.round, named.get(pin.layer)): pin for pin in plan.record.pins}
        wanted = {(round_of(sheet), named[sheet.layer]) for sheet, _marks in plan.sheets}
        wanted |= {(pin.round, named[pin.layer]) for pin in plan.pins_of_gold}
        made = []
        for name, layer in sorted(wanted, key=lambda key: (rounds[key[0]].pk, key[1].name)):
            if not layer.is_pinned or (name, layer.pk) in self.pins:
                continue
            if stated := given.get((name, layer)):
                boundaries, scope = stated.boundaries, stated.scope and merged(stated.scope)
            else:
                boundaries, scope = self._sentences(), None
                if layer.scope and (outer := self.final.get(layer.scope.layer_id)) is not None:
                    marks = [one.mark for one in outer]
                    scope = scope_among(marks, layer.scope.stands_for(), plan.words, boundaries)
            pin = Pin(round=rounds[name], layer=layer, boundaries=boundaries, scope=scope)
            pin.words_in_scope = words_within(plan.words, scope)
            self.pins[name, layer.pk] = pin
            made.append(pin)
        return made

    def _sheet(self, pk: int, given: SheetRecord) -> Sheet:
        layer, member = self.plan.layers.named[given.layer], self.cast.members[given.annotator]
        return Sheet(
            pk=pk,
            round=self.cast.rounds[round_of(given)],
            layer=layer,
            member=member,
            exclusion_id=self.cast.exclusions.get(member.pk),
            pin=self.pins.get((round_of(given), layer.pk)) if layer.is_pinned else None,
            state=Sheet.State.FINISHED,
            locked=True,
            revision=1,
            newest_label=max(self.plan.layers.definitions[layer.pk].labels, default=0),
            guidelines_version=given.guidelines,
            with_suggestions=bool(given.suggestions),
            suggested_by=given.suggestions or "",
        )

    def _gold(self, layer: Layer) -> Gold:
        plan = self.plan
        standing = plan.golds.get(layer)
        gold = Gold(layer=layer, standing=standing, is_imported=standing is not None)
        turnout = turnout_among(gold, [sheet for sheet in self.sheets if sheet.layer_id == layer.pk])
        if layer.plugin.built_in and standing is not None and not turnout.sheets:
            # What the comparison comes to, which for a long text takes as long as all the rest.
            gold.marks, gold.ready, gold.final, gold.revision, gold.sheets_revision = (
                standing,
                True,
                True,
                1,
                1,
            )
            return gold
        sentences = None
        if layer.plugin.needs_sentences:
            pins = [
                pin for pin in self.pins.values() if pin.layer_id == layer.pk and not pin.round.is_practice
            ]
            pins = [pin for pin in pins if any(sheet.pin is pin for sheet in turnout.sheets)] or pins
            sentences = pins[-1].boundaries if pins else self._sentences()
        definition = plan.layers.definitions[layer.pk]
        marks = {pk: sorted(found) for pk, found in self.marks.items()}
        work_out(case_of(gold, turnout, definition, plan.words, sentences, marks, [], []), gold.is_imported)
        if gold.final:
            self.final[layer.pk] = gold.marks
        return gold

    def _counts(self) -> SentenceCounts | None:
        labelled = [gold.marks for gold in self.golds if gold.final and gold.layer.plugin.needs_sentences]
        known = [pin.boundaries for pin in self.new_pins] + [self._sentences()] if labelled else []
        if (boundaries := next((one for one in reversed(known) if one is not None), None)) is None:
            return None
        pins = [sheet.pin for sheet in self.sheets if sheet.pin]
        scopes = [(pin.layer_id, pin.scope) for pin in pins if pin.scope is not None]
        return counted(self.plan.words, boundaries, labelled, scopes)


def save(manager: Member, batch: Sequence[Rows], rounds: Mapping[str, Round]) -> None:
    """Call with the project and the known documents locked."""
    project = manager.project
    new = [rows for rows in batch if rows.plan.present.document is None]
    for rows in new:
        rows.document.project = project
    Document.objects.bulk_create(rows.document for rows in new)
    Source.objects.bulk_create(_source(rows) for rows in new)
    index_new(project, [(rows.document, rows.plan.record.text) for rows in new])
    replace_metadata(project, {one.document.pk: one.plan.meta for one in batch if one.plan.meta is not None})

    for rows in batch:
        boundaries = rows.plan.record.boundaries  # for label sheets that came before their sentences
        if boundaries is not None and any(pin.boundaries is None for pin in rows.plan.present.pins):
            rows.document.pins.filter(boundaries__isnull=True).update(boundaries=boundaries)
        for pin in rows.new_pins:
            pin.document, pin.round = rows.document, rounds[pin.round.name]
    Pin.objects.bulk_create(pin for rows in batch for pin in rows.new_pins)
    _save_sheets(manager, batch, rounds)

    for rows in batch:
        for gold in rows.golds:
            gold.document, gold.sheets = rows.document, [rows.sheets[pk - UNSAVED].pk for pk in gold.sheets]
        if rows.counts:
            rows.counts.document = rows.document
    Gold.objects.bulk_create(gold for rows in batch for gold in rows.golds)
    SentenceCounts.objects.bulk_create(rows.counts for rows in batch if rows.counts)
    for rows in batch:
        for layer in rows.in_use:
            if layer in rows.plan.golds:
                import_gold(rows.document, layer, rows.plan.golds[layer])
            else:
                sheets_changed(rows.document, layer)
        if rows.count_later and not rows.in_use:
            count_sentences(rows.document)


def save_runs(manager: Member, batch: Sequence[Rows]) -> None:
    """Once the documents are saved."""
    found: dict[tuple[Layer, str], list[tuple[Rows, Given]]] = defaultdict(list)
    for rows in batch:
        sentences = {rows.plan.layers.named.get(pin.layer): pin.boundaries for pin in rows.plan.record.pins}
        for (layer, model), marks in rows.plan.of_models.items():
            found[layer, model].append((rows, (rows.document, marks, sentences.get(layer))))
    for (layer, model), some in found.items():
        run, documents = uploaded_run(manager, layer, model), [rows.document for rows, _given in some]
        earlier = set(run.sheets.filter(document__in=documents).values_list("document", flat=True))
        for rows, _given in some:
            rows.replaced += rows.document.pk in earlier
        add_sheets(manager, run, [given for _rows, given in some])


def _source(rows: Rows) -> Source:
    one = rows.plan.record
    markup = {"outline": one.outline, "settled": sorted(one.settled.items()), "suggested": one.suggested}
    return Source(document=rows.document, text=one.text, **markup)


def _save_sheets(manager: Member, batch: Sequence[Rows], rounds: Mapping[str, Round]) -> None:
    found = [(rows, sheet, rows.marks[sheet.pk]) for rows in batch for sheet in rows.sheets]
    if not found:
        return
    project = manager.project
    names = dict.fromkeys(sheet.member.name for _rows, sheet, _marks in found)
    members = {member.name: member for member in project.members.filter(name__in=names)}
    for name in (name for name in names if name not in members):
        members[name] = project.members.create(name=name, is_annotator=True)
    give_pseudonyms(project, members.values())
    for rows, sheet, _marks in found:
        sheet.pk, sheet.document = None, rows.document
        sheet.round, sheet.member = rounds[sheet.round.name], members[sheet.member.name]
    Sheet.objects.bulk_create(sheet for _rows, sheet, _marks in found)
    add_to_sheets((sheet, marks) for _rows, sheet, marks in found)
    files = {rows.file_name for rows in batch}
    lines = {name: phrase("imported the sheet from {file}", file=name) for name in files}
    begin_histories(((sheet, lines[rows.file_name]) for rows, sheet, _marks in found), manager)
    through = Round.layers.through
    pairs = {(sheet.round_id, sheet.layer_id) for _rows, sheet, _marks in found}
    through.objects.bulk_create(
        (through(round_id=round_, layer_id=layer) for round_, layer in pairs), ignore_conflicts=True
    )
