"""The agreement report and every other page, in a simulated study of the paper's size and ten times that."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import benchmarks.installation  # noqa: F401

# isort: split

import time
import tracemalloc
from dataclasses import dataclass
from itertools import islice
from statistics import median

from django.test import Client

from annotator.agreement.models import StoredReport
from annotator.agreement.report import build_report
from annotator.annotation.rounds import set_feedback
from annotator.exchange.imports.storing import import_records
from annotator.projects.models import Role
from benchmarks.reporting import Target, argument_parser, print_table, summarise
from benchmarks.simulated_study import decisions
from tests.study import Study, client_of, run_jobs

REPORT, MEMORY = "The agreement report of all three layers", "Its peak of memory, MB"


@dataclass
class Measured:
    figures: dict[str, float]
    pages: dict[str, float]
    longest_request: float  # for a report; the rest of the wait is a job with progress


def build(times: int) -> Study:
    study = Study(f"Study times {times}")
    study.preset()
    records = decisions(times)
    while batch := list(islice(records, 100)):
        import_records(study.manager, "simulation", batch)
    # One of the simulated students signs in.
    simulated = study.project.members.get(name="simulated-01")
    simulated.user = study.a.user
    study.a.delete()
    simulated.save()
    study.a = simulated
    set_feedback(study.manager, study.project.rounds.last(), True)
    return study


def seconds_for(client: Client, url: str) -> float:
    start = time.perf_counter()
    response = client.get(url)
    if response.status_code != 200:
        sys.exit(f"{url} answered {response.status_code}.")
    return time.perf_counter() - start


def other_pages(study: Study) -> dict[str, tuple[Client, str]]:
    manager, student = client_of(study.add("overseer", Role.EXPERT, Role.MANAGER)), client_of(study.a)
    steps, round_ = study.layer("steps"), study.project.rounds.last()
    longest = steps.golds.filter(open_disputes__gt=0).order_by("document__length").last()
    sheet = study.a.sheets.filter(layer=steps).order_by("document__length").last()
    paths = [
        "",
        "documents/",
        "rounds/",
        "rounds/new/",
        f"rounds/{round_.pk}/",
        "people/",
        "layers/",
        "disputes/",
    ]
    paths += ["export/", "search/?q=Maßnahme", "search/?q=nirgends", f"statistics/?layer={steps.pk}"]
    paths += [f"agreement/?layer={steps.pk}", f"agreement/{steps.pk}/0/{study.label('balancing').pk}/"]
    return {
        **{
            "".join(c for c in path if not c.isdigit()) or "overview": (manager, study.url(path))
            for path in paths
        },
        "adjudicating the longest": (manager, f"/documents/{longest.document_id}/gold/{steps.pk}/"),
        "queue": (student, study.url("queue/")),
        "feedback": (student, study.url(f"rounds/{round_.pk}/feedback/")),
        "the longest sheet": (student, f"/sheets/{sheet.pk}/"),
    }


def measure(study: Study) -> Measured:
    client, layers = client_of(study.manager), list(study.project.layers.exclude(name="sentences"))
    seconds_for(client, study.url())  # templates load once in a server's life
    StoredReport.objects.all().delete()
    requests, start = [], time.perf_counter()
    for layer in layers:
        url = study.url(f"agreement/?layer={layer.pk}")
        requests.append(seconds_for(client, url))
        if study.project.jobs.filter(state="queued").exists():
            run_jobs()
            requests.append(seconds_for(client, url))
    figures = {REPORT: time.perf_counter() - start}
    tracemalloc.start()
    build_report(study.layer("steps"), 2)
    figures[MEMORY] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    pages = {name: median(seconds_for(*page) for _ in range(3)) for name, page in other_pages(study).items()}
    return Measured(figures, pages, max(requests))


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--quick", action="store_true", help="only the paper's size")
    options = parser.parse_args()
    found = [measure(build(times)) for times in ([1] if options.quick else [1, 10])]
    columns = [{**one.figures, **one.pages} for one in found]
    rows = [[name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]]
    print_table("Seconds", ["", "The paper's size", "Ten times"][: 1 + len(found)], rows)
    small = found[0]
    targets = [
        Target("The agreement report, s", small.figures[REPORT], 3, at_most=True),
        Target("The slowest other page, s", max(small.pages.values()), 0.3, at_most=True),
    ]
    for large in found[1:]:
        slowest = max(large.longest_request, *large.pages.values())
        targets += [
            Target(
                "Ten times: the report's time grows by",
                large.figures[REPORT] / small.figures[REPORT],
                12,
                True,
            ),
            Target("Ten times: its memory grows by", large.figures[MEMORY] / small.figures[MEMORY], 12, True),
            Target(
                "Ten times: the pages' time grows by",
                sum(large.pages.values()) / sum(small.pages.values()),
                12,
                True,
            ),
            Target("Ten times: the longest request outside a job, s", slowest, 4, at_most=True),
        ]
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
