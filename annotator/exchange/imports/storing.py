"""Storing records. All of them are checked first, and then saved in short turns of whole documents."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Round
from annotator.core.database import atomic_in_turn, refresh_statistics
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import Phrase, nphrase, phrase
from annotator.exchange.imports.layers import Layers, add_layers, open_to_models, require_labels
from annotator.exchange.imports.planning import (
    Plan,
    Present,
    check_namesakes,
    plans_for,
    present_in,
    round_of,
)
from annotator.exchange.imports.rows import UNSAVED, Cast, Rows, exclusions_in, save, save_runs
from annotator.projects.models import Event, Member, Role
from annotator.projects.services import manage
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme, infer_scheme

PART_DOCUMENTS, PART_CHARACTERS = 200, 1_000_000  # read and worked out at once
TURN_COST = 50  # as `Rows.cost` counts


class File(NamedTuple):
    name: str
    records: Sequence[Record]


Part = list[tuple[int, Record]]  # each record with the number of its file
Done = Callable[[list[Record]], None]


def describe(added: Counter[str]) -> Phrase:
    parts = {
        "documents": nphrase("{count} document", "{count} documents", added["documents"]),
        "golds": nphrase("{count} gold sheet", "{count} gold sheets", added["golds"]),
        "sheets": nphrase("{count} annotator's sheet", "{count} annotators' sheets", added["sheets"]),
        "of_models": nphrase("{count} sheet of a model", "{count} sheets of a model", added["of_models"]),
    }
    found = [part for kind, part in parts.items() if added[kind]]
    said = [phrase("added {things}", things=found)] if found else []
    if count := added["metadata"]:
        said.append(
            nphrase(
                "updated the metadata of {count} document", "updated the metadata of {count} documents", count
            )
        )
    if count := added["replaced"]:
        said.append(nphrase("replaced {count} sheet of a model", "replaced {count} sheets of a model", count))
    if not said:
        return phrase("nothing new")
    return reduce(lambda first, second: phrase("{added}; {updated}", added=first, updated=second), said)


def import_records(
    manager: Member, file_name: str, records: Sequence[Record], scheme: Scheme | None = None
) -> Counter[str]:
    """Add what the project lacks, and update metadata. Returns how much of each kind."""
    [added] = Import(manager, [File(file_name, records)], scheme or {}).run()
    return added


class Import:
    """Of one file, or of several small ones. Running it again after a kill adds the rest."""

    def __init__(
        self,
        manager: Member,
        files: Sequence[File],
        scheme: Scheme,
        stated_rounds: Mapping[str, int | None] | None = None,  # in their order, with guideline versions
        opening: Callable[[], None] | None = None,  # is done together with the first documents
        of_models: bool = False,  # the records' sheets become runs
    ) -> None:
        manager.require(Role.MANAGER)
        self.manager, self.project, self.files = manager, manager.project, files
        self.declared, self.inferred = scheme, infer_scheme(self.records())
        self.of_models = of_models
        self.addable = open_to_models(self.project, self.inferred) if of_models else self.inferred
        self.stated_rounds, self.opening = stated_rounds or {}, opening
        self.round_order = _rounds_in_order(self.records(), list(self.stated_rounds))
        self.wanted_rounds: set[str] = set()
        self.added: list[Counter[str]] = [Counter() for _file in files]
        self.events: dict[int, Event] = {}
        self.begun, self.next_turn, self.saved = False, 0.0, 0

    def records(self) -> Iterator[Record]:
        return (one for file in self.files for one in file.records)

    def check(self, checked: Done = lambda records: None) -> None:
        """Refuses all if any record cannot be imported. Changes nothing."""
        self.layers = self._rehearsed_layers()
        if self.of_models:
            require_labels(self.layers, self.inferred)
        seen, again = set[int](), set[int]()
        for part in self._parts():
            for plan in self._plans(part):
                self.wanted_rounds |= plan.rounds
                (again if (name := hash(plan.record.name)) in seen else seen).add(name)
            checked([one for _file, one in part])
        if again:
            check_namesakes(one for one in self.records() if hash(one.name) in again)

    def run(
        self, checked: Done = lambda records: None, stored: Done = lambda records: None
    ) -> list[Counter[str]]:
        self.check(checked)
        try:
            for part in self._parts():
                for batch in _turns(self._rows(part, self._plans(part))):
                    self._store(batch)
                stored([one for _file, one in part])
            if not self.begun and (self.declared or self.opening):
                self._store([])
        except Refused as error:
            if not self.saved:
                raise
            message = _("{error}. Documents that are in already: {count}")
            raise Conflict(message.format(error=str(error).rstrip("."), count=self.saved)) from None
        return self.added

    def _parts(self) -> Iterator[Part]:
        """A name that recurs begins a new one, so that it meets the first as stored."""
        part: dict[str, tuple[int, Record]] = {}
        characters = 0
        for number, file in enumerate(self.files):
            for one in file.records:
                if one.name in part or len(part) >= PART_DOCUMENTS or characters >= PART_CHARACTERS:
                    yield list(part.values())
                    part, characters = {}, 0
                part[one.name] = number, one
                characters += len(one.text)
        yield list(part.values())

    def _current_layers(self) -> Layers:
        return Layers.of(self.project, self.inferred)

    def _rehearsed_layers(self) -> Layers:
        """Marks can be checked only against labels that exist, and a refused file must leave none behind."""
        if not (self.declared or self.addable):
            return self._current_layers()
        with atomic_in_turn():
            manage(self.manager)
            add_layers(self.manager, self.declared, self.addable)
            layers = self._current_layers()
            transaction.set_rollback(True)
        return layers

    def _plans(self, part: Part, present: dict[str, Present] | None = None) -> list[Plan]:
        records = [one for _file, one in part]
        present = present or present_in(self.project, (one.name for one in records))
        return plans_for(records, self.layers, present, self.of_models)

    def _rows(self, part: Part, plans: list[Plan]) -> list[tuple[int, Rows]]:
        news = [(file, plan) for (file, _one), plan in zip(part, plans, strict=True) if plan.added.total()]
        rounds = {name: Round(pk=UNSAVED + at, name=name) for at, name in enumerate(self.round_order)}
        rounds |= {one.name: one for one in self.project.rounds.filter(name__in=rounds)}
        names = {sheet.annotator for _file, plan in news for sheet, _marks in plan.sheets}
        members = {name: Member(pk=UNSAVED + at, name=name) for at, name in enumerate(names)}
        members |= {one.name: one for one in self.project.members.filter(name__in=names)}
        cast = Cast(rounds, members, exclusions_in(self.project))
        return [(file, Rows(plan, self.files[file].name, cast)) for file, plan in news]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite has one lock for all writers. It is left to the others for as long as it was held."""
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(max(0, self.next_turn - time.monotonic()))
        with atomic_in_turn():
            began = time.monotonic()
            manage(self.manager)
            yield
        self.next_turn = 2 * time.monotonic() - began

    def _store(self, batch: list[tuple[int, Rows]]) -> None:
        with self._turn():
            if self.opening and not self.begun:
                self.opening()
            if not self.begun or self._current_layers() != self.layers:
                add_layers(self.manager, self.declared, self.addable)
                self.layers = self._current_layers()
            now = present_in(self.project, (rows.plan.record.name for _file, rows in batch), lock=True)
            exclusions = exclusions_in(self.project)
            if not all(rows.still_fit(self.layers, now, exclusions) for _file, rows in batch):
                part = [(file, rows.plan.record) for file, rows in batch]
                batch = self._rows(part, self._plans(part, now))
            self.wanted_rounds.update(*(rows.plan.rounds for _file, rows in batch))
            save(self.manager, [rows for _file, rows in batch], self._rounds())
            save_runs(self.manager, [rows for _file, rows in batch])
            self._log(batch)
        before, self.saved, self.begun = self.saved, self.saved + len(batch), True
        if self.saved > PART_DOCUMENTS and self.saved.bit_length() > before.bit_length():
            refresh_statistics()

    def _rounds(self) -> dict[str, Round]:
        rounds = {one.name: one for one in self.project.rounds.filter(name__in=self.wanted_rounds)}
        for name in self.round_order:
            if name in self.wanted_rounds and name not in rounds:
                selection = phrase("Imported from files.")
                rounds[name] = self.project.rounds.create(
                    name=name,
                    selection=selection,
                    selection_wording=selection.wording,
                    guidelines_version=self.stated_rounds.get(name),
                )
        return rounds

    def _log(self, batch: list[tuple[int, Rows]]) -> None:
        """A line for each file, which is true at whichever turn the import ends."""
        for file, rows in batch:
            self.added[file] += rows.plan.added + Counter(replaced=rows.replaced)
            self.added[file] -= Counter(of_models=rows.replaced)
        new = []
        for file in dict.fromkeys(file for file, _rows in batch):
            outcome = describe(self.added[file])
            text = phrase("imported {file}: {outcome}", file=self.files[file].name, outcome=outcome)
            event = self.events.setdefault(file, Event(project=self.project, member_id=self.manager.pk))
            event.text, event.wording = text, text.wording
            if event.pk:
                event.save()
            else:
                new.append(event)
        Event.objects.bulk_create(new)


def _turns(found: list[tuple[int, Rows]]) -> Iterator[list[tuple[int, Rows]]]:
    batch: list[tuple[int, Rows]] = []
    cost = 0.0
    for file, rows in found:
        if batch and cost + rows.cost > TURN_COST:
            yield batch
            batch, cost = [], 0
        batch.append((file, rows))
        cost += rows.cost
    if batch:
        yield batch


def _natural(name: str) -> list[Any]:
    return [(len(part), part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]


def _rounds_in_order(records: Iterable[Record], stated: Sequence[str]) -> list[str]:
    """As stated. Else as people's earlier and later sheets show it, else by number and name."""
    before: dict[str, set[str]] = defaultdict(set)
    numbers: dict[str | None, int] = {}
    for one in records:
        taken_part = defaultdict(list)
        for sheet in one.sheets:
            taken_part[sheet.annotator, sheet.layer].append(round_of(sheet))
            numbers[sheet.round] = sheet.round_number or 0
        for name in (*map(round_of, one.sheets), *(pin.round for pin in one.pins)):
            before.setdefault(name, set())
        for names in taken_part.values():
            for earlier, later in pairwise(names):
                before[later].add(earlier)
    ordered = list(dict.fromkeys(stated))
    left = sorted(before.keys() - set(ordered), key=lambda name: (numbers.get(name, 0), _natural(name)))
    while left:
        ordered.append(next((name for name in left if before[name].isdisjoint(left)), left[0]))
        left.remove(ordered[-1])
    return ordered
