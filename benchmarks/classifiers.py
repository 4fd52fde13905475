"""The best label methods on four corpora, and any method on the German decision parts.

Run it from the repository's root: python -m benchmarks.classifiers --check
"""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import json
import re
import time
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import segmenters
from annotator.formats.reading import read_paths
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters import labels
from segmenters.labels.evaluation import Result
from segmenters.labels.scoring import ANY, MACRO, MEASURES, Row
from segmenters.method import LABELS, Method, Settings
from segmenters.scoring.curves import calibration
from segmenters.scoring.folds import split
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.words import Words


class Corpus(NamedTuple):
    title: str
    file: str
    layer: str
    row: str
    goal: float
    evened: bool = False


PARTS = Corpus("German decision parts, macro F1", "german-decision-parts.jsonl", "part", MACRO, 0.93)
CORPORA = [
    PARTS,
    PARTS._replace(title="The same, split evenly", evened=True),
    Corpus('German unfair clauses, F1 of "any label"', "german-unfair-clauses.jsonl", "unfair", ANY, 0.72),
    Corpus("English rhetorical roles, macro F1", "english-rhetorical-roles.jsonl", "role", MACRO, 0.62),
    Corpus('English proportionality, F1 of "any step"', "english-proportionality.jsonl", "steps", ANY, 0.65),
]
BEST = ("context", "context-encoder", "sequence")

# Model-written from how German decisions are worded, and not tuned. The first rule that hits wins.
PART_RULES = [
    r"outcome: \b(wird|werden)\b.{0,200}"
    r"\b(zurückgewiesen|verworfen|aufgehoben|abgewiesen|zurückverwiesen)\.$",
    r"background: \b(beantragt|beantragen|macht geltend|trägt vor|sei|seien|habe|hätten)\b"
    r" UNLESS es sei denn",
    r"analysis: \w",
]
FEW_DOCUMENTS = (5, 10, 20)
# After a boundary: a margin number on the next line, and labels such as "II. 1.".
_MARGIN_NUMBER = re.compile(r"\W*\n\d{1,3}(?= )(?: ?(?:\d{1,2}|[A-Za-z]{1,2}|[IVX]+) ?[.)])*(?= ?\S)")


def _split_evenly(record: Record) -> Record:
    """With each margin number at the end of a sentence.

    The decision parts were split into sentences one part at a time. A margin number therefore opens the first
    sentence of a part and no other, which gives the gold away.
    """
    moved = [
        number.end() if (number := _MARGIN_NUMBER.match(record.text, offset)) else offset
        for offset in record.boundaries or ()
    ]
    return replace(record, boundaries=Words(record.text).boundaries(moved))


def _records(corpus: Corpus, folder: str | None) -> list[Record]:
    records = read_paths([corpora_folder(f"labels/{corpus.file}", folder)], lambda message: None)
    return [_split_evenly(record) if corpus.evened else record for record in records]


def _row(corpus: Corpus, result: Result) -> Row:
    return next(row for row in result["scores"] if row["kind"] == corpus.row)


def _known(given: Settings, method: Method) -> Settings:
    return {name: value for name, value in given.items() if name in method.settings}


def best_methods(
    corpora: list[Corpus], methods: list[str], curves: bool, given: Settings, folder: str | None
) -> list[Target]:
    scores, reliability, growth, best = [], [], [], dict.fromkeys(corpora, 0.0)
    for corpus, method in product(corpora, methods):
        print(f"{method} on {corpus.title}", file=sys.stderr)
        settings = _known(given, registry.find(method, LABELS))
        run = partial(labels.crossvalidate, _records(corpus, folder), method, settings, layer=corpus.layer)
        row = _row(corpus, result := run())
        best[corpus] = max(best[corpus], row["f1"])
        each = " ".join(f"{fold['f1']:.3f}" for fold in row["folds"])
        scores.append([corpus.title, method, f"{row['f1']:.3f}", each, f"{result['training_seconds']:.0f}"])
        print(*scores[-1][2:], file=sys.stderr)
        bands = ", ".join(f"{said:.2f}: {gold:.2f}" for said, gold, _count in calibration(result))
        reliability.append([corpus.title, method, bands])
        if curves:
            found = (_row(corpus, run(most_documents=size))["f1"] for size in FEW_DOCUMENTS)
            growth.append([corpus.title, method, *(f"{score:.3f}" for score in (*found, row["f1"]))])
    print_table("Five folds", ["Data", "Method", "Mean", "Folds", "CPU seconds a training"], scores)
    print_table("Calibration", ["Data", "Method", "Mean probability: share in gold"], reliability)
    if curves:
        print_table("By training documents", ["Data", "Method", *map(str, FEW_DOCUMENTS), "All"], growth)
    return [Target(corpus.title, score, corpus.goal, digits=3) for corpus, score in best.items()]


def method_row(method: Method, given: Settings, folder: str | None) -> list[str]:
    """Trained on folds 1 to 4 and scored on fold 0, as five trainings of a network take too long."""
    if advice := method.missing():
        return [method.name, *["-"] * len(MEASURES), advice]
    records, started = _records(PARTS, folder), time.process_time()
    training, test = split(records, [at for at, one in enumerate(records) if one.meta["fold"] == 0])
    model = segmenters.train(training, method.name, _known(given, method), layer=PARTS.layer)
    seconds = time.process_time() - started
    row = _row(PARTS, labels.evaluate(labels.load(model), test))
    print(method.name, row["f1"], seconds, file=sys.stderr)
    return [method.name, *(f"{row[key]:.3f}" for key in MEASURES), f"{seconds:.0f}"]


def main() -> int:
    methods = registry.methods(LABELS)
    parser = argument_parser(__doc__)
    parser.add_argument("--best", nargs="*", choices=BEST, default=BEST, help="to run on all four corpora")
    parser.add_argument(
        "--layers", nargs="+", choices=sorted({one.layer for one in CORPORA}), help="only these corpora"
    )
    parser.add_argument("--curves", action="store_true", help="also train those on few documents")
    parser.add_argument("--methods", nargs="*", choices=list(methods), default=[], metavar="NAME")
    parser.add_argument(
        "--settings", type=json.loads, default={}, help="as JSON, for the methods that have them"
    )
    parser.add_argument("--cache", default="", metavar="DIR", help="keep encoders' vectors here between runs")
    options = parser.parse_args()
    given = {"rules": PART_RULES, "cache": options.cache, **options.settings}
    corpora = [one for one in CORPORA if not options.layers or one.layer in options.layers]
    targets = (
        best_methods(corpora, options.best, options.curves, given, options.corpora) if options.best else []
    )
    if rows := [method_row(methods[name], given, options.corpora) for name in options.methods]:
        header = ["Method", "Precision", "Recall", "F1", "Accuracy", "CPU seconds to train"]
        print_table("German decision parts, macro means on fold 0", header, rows)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
