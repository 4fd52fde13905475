"""A run over a large corpus by the real worker: against the bare library, and beside a class that saves."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

import psutil

import benchmarks.installation  # noqa: F401

# isort: split
from django.conf import settings
from threadpoolctl import threadpool_limits

import segmenters
from annotator.annotation.blindness import glance
from annotator.documents.filters import Filter
from annotator.formats.reading import read_bytes
from annotator.learning.applying import runs, summaries
from annotator.learning.catalogue import archives
from annotator.learning.catalogue.services import add_model
from annotator.learning.models import Run
from annotator.projects.layers import add_scheme, sentence_layer
from annotator.projects.models import Layer, Member
from benchmarks import large_corpus, load
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters.labels import loading
from segmenters.text.scheme import infer_scheme
from tests.operations.installation import Installation, wait_for

LAYER, TRAINING_DOCUMENTS = "part", 20
LIBRARY_SAMPLE = 0.05  # of the documents, before the run and again after it

Library = Callable[[segmenters.Record], object]


class Meter(Thread):
    """The processor time and the memory of the processes that the worker starts."""

    def __init__(self, worker: psutil.Process) -> None:
        super().__init__(daemon=True)
        self.worker, self.stopping = worker, Event()
        self.seconds: dict[int, float] = {}
        self.megabytes: list[float] = []

    def run(self) -> None:
        while not self.stopping.wait(1):
            memory = 0
            for process in self.worker.children(recursive=True):
                with suppress(psutil.Error):
                    self.seconds[process.pid] = sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
            self.megabytes.append(memory / 1e6)

    def peak(self, start: float, end: float) -> float:
        count = len(self.megabytes)
        return max(self.megabytes[int(start * count) : int(end * count) + 1])


def add_trained_model(manager: Member, corpora: str | None) -> tuple[Layer, str, Library]:
    """The default labeller, trained on other decisions than the corpus has."""
    path = corpora_folder("labels/german-decision-parts.jsonl", corpora)
    records = list(read_bytes(path.name, path.read_bytes(), lambda message: None))[:TRAINING_DOCUMENTS]
    add_scheme(manager, infer_scheme(records))
    layer, model = manager.project.layers.get(name=LAYER), segmenters.train(records, layer=LAYER)
    with archives.storing(model) as file:
        stored = add_model(manager, layer, "Parts", model.card, file, layer.definition())
    return layer, stored.reference, loading.load(model).predict


def built_in_segmenter(manager: Member, name: str) -> tuple[Layer, str, Library]:
    segmenter = segmenters.load(name)
    return sentence_layer(manager.project), name, lambda record: segmenter.segment(record.text)


def library_seconds(predict: Library, text_of: Callable[[int], str], numbers: range) -> float:
    """Processor seconds a document, with the texts in memory and the model loaded."""
    records = [segmenters.Record(str(n), text_of(n)) for n in numbers]
    with threadpool_limits(1):
        predict(records[0])
        started = time.process_time()
        for record in records:
            predict(record)
        return (time.process_time() - started) / len(records)


def reading_seconds(manager: Member, run: Run) -> tuple[float, float]:
    quantity = run.layer.plugin.summaries.quantities(run.layer.definition())[-1]
    started, cpu = time.monotonic(), time.process_time()
    summaries.numbers(glance(manager), run, quantity)
    return time.monotonic() - started, time.process_time() - cpu


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--segmenter", help="apply this built-in segmenter, not a trained labeller")
    parser.add_argument("--annotators", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=20, help="how long the annotators work each time")
    options = parser.parse_args()
    cores, count = os.cpu_count() or 1, options.documents
    installation = Installation(
        settings.DATA_DIR, os.environ["DATABASE_URL"], SATZWERK_CORES=str(cores), SATZWERK_LOG_LEVEL="ERROR"
    ).seed(options.annotators)
    text_of = large_corpus.real_sentences(options.corpora)
    manager = large_corpus.build(count, text_of, index_words=False)
    if options.segmenter:
        layer, reference, predict = built_in_segmenter(manager, options.segmenter)
    else:
        layer, reference, predict = add_trained_model(manager, options.corpora)
    half = max(1, int(count * LIBRARY_SAMPLE))
    before = library_seconds(predict, text_of, range(half))
    with installation.server() as server:
        clients = [load.Client(server.port, **person) for person in installation.cast["annotators"]]
        load.drive(server, clients, 2 * load.PAUSE_SECONDS, load.PAUSE_SECONDS)
        calm = load.drive(server, clients, options.seconds, load.PAUSE_SECONDS)
        [worker] = (process for process, answers in server.workers().items() if not answers)
        meter, started = Meter(worker), time.monotonic()
        meter.start()
        run = runs.start_run(manager, layer, reference, Filter())
        wait_for(run.sheets.exists, 600)
        busy = load.drive(server, clients, options.seconds, load.PAUSE_SECONDS)
        outlasted = installation.job(run.job_id).state == "running"
        while installation.job(run.job_id).state == "running":
            time.sleep(0.5)
        wall = time.monotonic() - started
        meter.stopping.set()
    library = count * (before + library_seconds(predict, text_of, range(half, 2 * half))) / 2
    cpu, (reading, reading_cpu) = sum(meter.seconds.values()), reading_seconds(manager, run)
    figures = {
        "The library, processor seconds, from a sample": library,
        "The run, processor seconds": cpu,
        "The run, seconds on the clock": wall,
        "MB at most, in its first third": meter.peak(0, 1 / 3),
        "MB at most, in its last third": meter.peak(2 / 3, 1),
        "Saves without the run, p95 ms": calm.p95,
        "Reading one number of each document, processor seconds": reading_cpu,
    }
    print_table(f"{count} documents", ["Figure", "Measured"], ([k, f"{v:.2f}"] for k, v in figures.items()))
    targets = [
        Target("Documents with a sheet", run.sheets.count(), count, digits=0),
        Target("Share of the library's speed, by processor time", library / cpu, 0.7),
        Target("The same by the clock, if the library had every core", library / cores / wall, 0.7),
        Target("Memory, last third against first", meter.peak(2 / 3, 1) / meter.peak(0, 1 / 3), 1.2, True),
        Target("Saves beside the run, p95 ms", busy.p95 if outlasted else None, 100, True, 0),
        Target("Saves that failed", calm.errors + busy.errors, 0, True, 0),
        Target("Reading one number of each document, seconds", reading, 1, True),
    ]
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
