"""How long the page of a finding takes, over a finished run on a large corpus."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import json
import random
import statistics
import time

import benchmarks.installation  # noqa: F401

# isort: split
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils.http import urlencode

from annotator.core.database import refresh_statistics
from annotator.core.id_sets import among, in_parts
from annotator.curation.gold import import_gold
from annotator.findings.estimates.question import Grouping, Question
from annotator.findings.forms import fields_of
from annotator.findings.samples.design import Design
from annotator.findings.samples.services import draw_sample
from annotator.formats import scheme_json
from annotator.kinds.marks import GoldMark, Pinned, Suggestion
from annotator.kinds.outputs import Output
from annotator.learning.applying import sheets
from annotator.learning.applying.uploaded import uploaded_run
from annotator.learning.models import Run
from annotator.projects.layers import add_scheme
from annotator.projects.models import Member
from benchmarks.large_corpus import build
from benchmarks.reporting import Target, argument_parser, print_table, summarise
from segmenters.text.words import Words

TEXT = "Die Klage ist zulässig. Der Eingriff ist verhältnismäßig."
NAMES = ["aim", "suitability", "necessity", "balancing"]
SAMPLED, REPEATS = 500, 5


def has_it(document: int) -> bool:
    return random.Random(document).random() < 0.4


def finished_run(manager: Member) -> Run:
    """Of a model that marks four labels, and misses a fifth of the documents that have them."""
    layer = {"name": "steps", "kind": "spans", "labels": [{"name": name} for name in NAMES]}
    add_scheme(manager, scheme_json.read(json.dumps({"version": 2, "layers": [layer]}).encode()))
    run = uploaded_run(manager, manager.project.layers.get(name="steps"), "Model")
    definition, stored = run.layer.definition(), {}
    for found in (False, True):
        marks = [Suggestion(24, len(TEXT), label, 0.9) for label in definition.labels if found]
        output = Output(marks, [], list(definition.labels), Pinned())
        summary = sheets.summary_of(run, definition, Words(TEXT), output)
        stored[found] = sheets.encoded(output), sheets.encoded(summary)
    for part in in_parts(list(manager.project.documents.only("pk")), 5000):
        results = [sheets.Result(one, "done", *stored[has_it(one.pk) and one.pk % 5 > 0]) for one in part]
        with transaction.atomic():
            sheets.write(run, sheets.basis_of(run, definition), results)
    return run


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--documents", type=int, default=100_000)
    options = parser.parse_args()
    manager = build(options.documents, text_of=lambda number: TEXT, index_words=False)
    run, began = finished_run(manager), time.process_time()
    sample = draw_sample(manager, "Sample", SAMPLED, 1, design=Design("stratified", "court"))
    print(f"Drawing a stratified sample of {SAMPLED}: {time.process_time() - began:.2f} CPU seconds")
    label = run.layer.labels.get(name="balancing").pk
    with transaction.atomic():
        for one in manager.project.documents.filter(pk__in=among(sample.documents)):
            import_gold(one, run.layer, [GoldMark(24, len(TEXT), label, "imported")] * has_it(one.pk))
    refresh_statistics()
    assert manager.user
    (client := Client()).force_login(manager.user)

    def load(*by: Grouping) -> tuple[float, float, int]:
        query = urlencode(fields_of(Question(run.layer_id, f"any:{label}", sample.pk, run.pk, by)))
        wall, cpu = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/projects/{manager.project_id}/findings/ask/?{query}")
        assert b"narrower than that of gold alone" in page.content
        return time.perf_counter() - wall, time.process_time() - cpu, len(queries)

    periods = Grouping("year", width=5)
    cases = {"Whole corpus": (), "By period": (periods,), "By period and court": (periods, Grouping("court"))}
    measured = {"First page of a process, which also counts the gold": load(periods)}
    for name, by in cases.items():
        wall, cpu, queries = map(statistics.median, zip(*(load(*by) for _ in range(REPEATS)), strict=True))
        measured[name] = wall, cpu, int(queries)
    rows = [[name, f"{wall:.2f}", f"{cpu:.2f}", queries] for name, (wall, cpu, queries) in measured.items()]
    title = f"A finding over {options.documents:,} documents on {connection.vendor}"
    print_table(title, ["Question", "Seconds", "CPU seconds", "Queries"], rows)
    return summarise([Target(name, measured[name][0], 1, at_most=True) for name in cases], options.check)


if __name__ == "__main__":
    sys.exit(main())
