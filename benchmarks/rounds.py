"""Opening and reassigning rounds of many short documents, while a student saves in another process."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import multiprocessing
import time
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import connection, connections

import benchmarks.installation  # noqa: F401
from annotator.annotation import handover, sheets
from annotator.annotation.models import Round, Sheet
from annotator.formats import scheme_json
from annotator.jobs import services as jobs
from annotator.projects.layers import add_scheme, sentence_layer
from annotator.projects.models import Member, Role, User
from annotator.projects.services import join
from annotator.study.opening import Plan, open_round
from benchmarks import large_corpus
from benchmarks.reporting import Target, argument_parser, print_table, summarise

STUDENTS = 30
SECONDS_BETWEEN_SAVES = 0.02


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    queries: int
    longest_save: float


def keep_saving(sheet_id: int, longest: Any, ready: Any, stop: Any) -> None:
    sheet = Sheet.objects.select_related("member", "document", "layer").get(pk=sheet_id)
    note = {"kind": "note", "start": 0, "end": 1, "text": "?"}
    while True:
        began = time.perf_counter()
        sheets.apply_changes(sheet.member, sheet, [{**note, "id": uuid.uuid4().hex}])
        if ready.is_set():
            longest.value = max(longest.value, time.perf_counter() - began)
        ready.set()
        if stop.wait(SECONDS_BETWEEN_SAVES):
            return


def cost_of(step: Callable[[], object], sheet: Sheet) -> Cost:
    context, queries = multiprocessing.get_context("fork"), []
    longest, ready, stop = context.Value("d", 0), context.Event(), context.Event()
    connections.close_all()
    student = context.Process(target=keep_saving, args=(sheet.pk, longest, ready, stop), daemon=True)
    student.start()
    if not ready.wait(60):
        sys.exit("The student could not save.")

    def counted(execute: Callable[..., Any], *arguments: Any) -> Any:
        queries.append(1)
        return execute(*arguments)

    began, cpu = time.perf_counter(), time.process_time()
    with connection.execute_wrapper(counted):
        step()
        while job := jobs.claim(slow=False):
            jobs.execute(job)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu
    stop.set()
    student.join()
    if student.exitcode:
        sys.exit("A save failed.")
    return Cost(seconds, cpu_seconds, len(queries), longest.value)


def measure(count: int, corpora: str | None) -> dict[str, Cost]:
    manager = large_corpus.build(count, large_corpus.real_sentences(corpora), index_words=False)
    project = manager.project
    add_scheme(manager, scheme_json.load("proportionality"))
    users = [User.objects.create(username=f"student-{count}-{n}") for n in range(STUDENTS + 1)]
    saver, *students = [join(project, user, [Role.ANNOTATOR]) for user in users]
    sentences, part = sentence_layer(project), project.layers.get(name="part")

    def opened(name: str, layer: int, people: list[Member], each: int = 2, **options: Any) -> object:
        return open_round(manager, Plan(name, [layer], [one.pk for one in people], each, **options))

    def named(name: str) -> Round:
        return project.rounds.get(name=name)

    opened("Beside", sentences.pk, [saver], 1, sample_size=1)
    opened("Of two", sentences.pk, students[:2])
    steps = {
        "Opening": lambda: opened("Dealt", sentences.pk, students[1:]),
        "Opening a pool": lambda: opened("Pool", sentences.pk, students, pool=True),
        "Opening for labels": lambda: opened("Labels", part.pk, students, segmenter="rules"),
        "Reassigning": lambda: handover.reassign(manager, named("Of two"), students[0], students[2:]),
        "A late joiner": lambda: handover.add_person(manager, named("Labels"), saver),
    }
    costs = {name: cost_of(step, named("Beside").sheets.get()) for name, step in steps.items()}
    if named("Labels").pins.count() != count or named("Of two").sheets.count() != 3 * count:
        sys.exit("Not every document was dealt.")
    return costs


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=2000)
    arguments = parser.parse_args()
    few, many = arguments.documents // 10, arguments.documents
    costs = {count: measure(count, arguments.corpora) for count in (few, many)}
    print_table(
        f"Rounds for {STUDENTS} students, two to a document",
        ["Step", "Documents", "Seconds", "CPU seconds", "Queries", "Longest save, seconds"],
        (
            [step, count, *(f"{value:.2f}".removesuffix(".00") for value in costs[count][step])]
            for step in costs[many]
            for count in costs
        ),
    )
    targets = []
    for step, cost in costs[many].items():
        if step.startswith("Opening"):
            targets.append(Target(f"{step}: seconds", cost.seconds, 2, at_most=True))
        growth = cost.cpu_seconds / costs[few][step].cpu_seconds
        targets.append(Target(f"{step}, tenfold: times the CPU time", growth, 12, at_most=True, digits=1))
        targets.append(Target(f"{step}: longest save, seconds", cost.longest_save, 0.5, at_most=True))
    return summarise(targets, arguments.check)


if __name__ == "__main__":
    sys.exit(main())
