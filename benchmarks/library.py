"""The library, the search and a metadata join with 100,000 short documents, on the tests' database."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, cast

import benchmarks.installation  # noqa: F401

# isort: split
from django.core.management import call_command
from django.db import connection
from django.test import Client

from annotator.annotation.models import Sheet
from annotator.core.database import refresh_statistics
from annotator.curation.models import Gold
from annotator.documents.filters import Condition, Filter, LayerState
from annotator.projects.models import Member
from benchmarks import large_corpus
from benchmarks.reporting import Target, argument_parser, print_table, summarise

QUERIES = ["Schadensersatz", '"nicht zulässig"', "verhältnism*", "§ 5 Abs. 2", "ÄNDERUNG", "der"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of the database's process, where this machine shows them


def _cpu_seconds() -> float:
    if connection.vendor == "postgresql":
        statistics = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
        if statistics.exists():
            return time.process_time() + int(statistics.read_text().split()[0]) / 1e9
    return time.process_time()


def cost_of(work: Callable[[], object]) -> Cost:
    began, used = time.perf_counter(), _cpu_seconds()
    work()
    return Cost(time.perf_counter() - began, _cpu_seconds() - used)


def deal(manager: Member) -> int:
    """A sheet on every tenth document, and final gold on every twentieth."""
    project, layer = manager.project, manager.project.layers.get()
    ids = list(project.documents.values_list("pk", flat=True))
    place = {
        "round": project.rounds.create(name="Simulated"),
        "member": project.members.create(name="simulated"),
    }
    Sheet.objects.bulk_create(Sheet(document_id=pk, layer=layer, **place) for pk in ids[::10])
    Gold.objects.bulk_create(Gold(document_id=pk, layer=layer, ready=True, final=True) for pk in ids[::20])
    refresh_statistics()
    return layer.pk


def library_pages(count: int, layer: int) -> dict[str, dict[str, object]]:
    court, years = Condition("court", ("BGH", "BAG")), Condition("date", low="2000-01-01", high="2014-12-31")
    new = (LayerState(layer, ("new",)),)
    return {
        "First page": {},
        "Last page": {"page": count // 50},
        "Sorted by a date, middle page": {"sort": "-meta:date", "page": count // 100},
        "Sorted by a number that a third lack, last page": {"sort": "meta:amount", "page": count // 50},
        "Two courts": {"filter": Filter(meta=(court,))},
        "A range of dates, sorted by court": {"filter": Filter(meta=(years,)), "sort": "meta:court"},
        "A part of the name": {"filter": Filter(name="77")},
        "In no round": {"filter": Filter(states=new)},
        "A word in nearly every text, sorted": {"filter": Filter(words="der"), "sort": "meta:date"},
        "All at once": {"filter": Filter("", "Revision", (court, years), new), "sort": "-meta:amount"},
    }


def join(manager: Member, count: int) -> Cost:
    """Three new columns, and a year that is corrected in every tenth row."""
    rows = (
        f"decision-{n:06};{large_corpus.metadata(n)['year'] + (n % 10 == 0)};Senat {n % 12};{n},50;"
        f"{n % 28 + 1}.3.2019\n"
        for n in range(count)
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_text("name;year;panel;costs;filed\n" + "".join(rows))
        cost = cost_of(
            partial(call_command, "import_metadata", manager.project.name, path, stdout=io.StringIO())
        )
    assert manager.project.documents.get(name=f"decision-{count - 1:06}").meta["costs"] == count - 0.5
    return cost


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    options = parser.parse_args()
    manager = large_corpus.build(options.documents, large_corpus.real_sentences(options.corpora))
    client = Client()
    assert manager.user
    client.force_login(manager.user)

    def visit(page: str, query: dict[str, object]) -> Cost:
        def get() -> None:
            assert client.get(f"/projects/{manager.project_id}/{page}/", cast(Any, query)).status_code == 200

        return sorted(cost_of(get) for _ in range(3))[1]

    pages = library_pages(options.documents, deal(manager))
    library = {title: visit("documents", query) for title, query in pages.items()}
    library |= {
        f"Choices of {key}": visit("filter", {"on": f"meta:{key}"}) for key in ("court", "file_number")
    }
    search = {f"Search for {query}": visit("search", {"q": query}) for query in QUERIES}
    header = ["", "Seconds", "CPU seconds"]
    rows = [[title, *(f"{part:.2f}" for part in cost)] for title, cost in (library | search).items()]
    print_table(
        f"{options.documents:,} documents on {connection.display_name}, medians of three", header, rows
    )
    joined = join(manager, options.documents)
    print_table("Metadata", header, [["Joining a table", *(f"{part:.1f}" for part in joined)]])
    targets = [
        Target("The slowest page of the library, s", max(library.values()).seconds, 0.5, at_most=True),
        Target("The slowest search, s", max(search.values()).seconds, 0.3, at_most=True),
        Target("A metadata join, s", joined.seconds, 20, at_most=True),
    ]
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
