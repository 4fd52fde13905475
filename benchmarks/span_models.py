"""The shipped span model, the span and link methods, and the field methods, on public corpora.

Run it from the repository's root: python -m benchmarks.span_models --check
"""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import time
from collections.abc import Sequence
from dataclasses import replace

import segmenters
from annotator.formats.reading import read_paths
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters import fields, spans
from segmenters.scoring.boundaries import Counts
from segmenters.sentences.thesis_corpus import read_corpus
from segmenters.spans.evaluation import GIVEN, LABEL, MACRO, MICRO
from segmenters.spans.network.corpus import LAYER, read_sentences
from segmenters.spans.network.features import spelling
from segmenters.spans.tagger import LINK_METHODS
from segmenters.store.loading import SHIPPED_SPAN_MODELS
from segmenters.text.record import Record

SHIPPED = "legal-entities"


def _running_text(sentences: Sequence[Record]) -> Record:
    """One document, in which a sentence goes on in the line of one that ends in a full stop."""
    parts, marks, length = [], [], 0
    for record in sentences:
        marks += [(start + length, end + length, label) for start, end, label in record.spans[LAYER]]
        parts.append(record.text + (" " if record.text.endswith(".") else "\n"))
        length += len(parts[-1])
    return Record("running text", "".join(parts), spans={LAYER: marks})


def _exact_f1(tagger: spans.Tagger, records: Sequence[Record]) -> float:
    """By offsets, so that punctuation at a span's edge counts too, as in CoNLL's scorer."""
    total = Counts()
    for record in records:
        found, gold = set(tagger.marks(record)[0]), set(record.spans[LAYER])
        total += Counts(len(found & gold), len(found - gold), len(gold - found))
    return 100 * (total.f1 or 0)


def _speed(tagger: spans.Tagger, texts: Sequence[str]) -> float:
    """Million characters per CPU second: the median of three passes, each with no word remembered."""
    seconds = []
    for _ in range(3):
        spelling.cache_clear()
        started = time.process_time()
        for text in texts:
            tagger.predict(text)
        seconds.append(time.process_time() - started)
    return sum(map(len, texts)) / sorted(seconds)[1] / 1e6


def shipped(folder: str | None, judgments: Sequence[str]) -> list[Target]:
    tagger, path = spans.load(SHIPPED), corpora_folder("german-legal-entities/test.conll", folder)
    ordinary = read_sentences(path, ordinary_spacing=True)
    layouts = {
        "As published": read_sentences(path),
        "Ordinary spacing": ordinary,
        "Ordinary spacing, as one running text": [_running_text(ordinary)],
    }
    scores = {name: spans.evaluate(tagger, records)["scores"] for name, records in layouts.items()}
    table, strict = [], {}
    for name, rows in scores.items():
        micro, macro = (next(row for row in rows if row["kind"] == kind) for kind in (MICRO, MACRO))
        strict[name] = 100 * micro["f1"]
        shares = (micro["precision"], micro["recall"], micro["f1"], micro["lenient_f1"], macro["f1"])
        table.append(
            [name, *(f"{100 * one:.1f}" for one in shares), f"{_exact_f1(tagger, layouts[name]):.1f}"]
        )
    header = ["Layout", "Precision", "Recall", "Strict F1", "Lenient F1", "Macro F1", "F1 by exact offsets"]
    print_table(SHIPPED, header, table)
    labels = [row for row in scores["As published"] if row["kind"] == LABEL]
    print_table(
        "By label, as published",
        ["Label", "Gold spans", "Strict F1"],
        [[row["label"], row["right"] + row["missed"], f"{100 * (row['f1'] or 0):.0f}"] for row in labels],
    )
    size = sum(file.stat().st_size for file in SHIPPED_SPAN_MODELS[SHIPPED].iterdir()) / 1e6
    return [
        Target("Strict F1 as published", strict["As published"], 88, digits=1),
        Target("Strict F1 with ordinary spacing", strict["Ordinary spacing"], 87, digits=1),
        Target("Million characters per CPU second", _speed(tagger, judgments), 1),
        Target("Size in MB", size, 10, at_most=True, digits=1),
    ]


def span_methods(names: Sequence[str], folder: str | None, judgments: Sequence[str]) -> None:
    corpus, table = corpora_folder("german-legal-entities", folder), []
    training, test = (read_sentences(corpus / f"{part}.conll") for part in ("train", "test"))
    for name in names:
        tagger = spans.load(segmenters.train(training, name, layer=LAYER))
        micro = next(row for row in spans.evaluate(tagger, test)["scores"] if row["kind"] == MICRO)
        table.append([name, f"{100 * micro['f1']:.1f}", f"{_speed(tagger, judgments[:5]):.2f}"])
    print_table(
        "Trained on the gold alone", ["Method", "Strict F1", "Million characters per CPU second"], table
    )


def link_methods(folder: str | None) -> None:
    records, table = list(read_paths([corpora_folder("english-arguments.jsonl", folder)], print)), []
    for name in LINK_METHODS:
        rows = spans.crossvalidate(records, "memory", {"links": name}, layer="argument")["scores"]
        given = next(row for row in rows if row["kind"] == GIVEN)
        table.append([name, *(f"{100 * given[key]:.1f}" for key in ("precision", "recall", "f1"))])
    print_table("Links between gold spans, five folds", ["Method", "Precision", "Recall", "F1"], table)


def field_methods(names: Sequence[str], folder: str | None) -> None:
    """No public corpus has a coding form, so this one is derived from sentence labels and metadata."""
    records, table = [], []
    for record in read_paths([corpora_folder("labels/english-proportionality.jsonl", folder)], print):
        steps = sorted({label for _, _, label in record.labels["steps"]})
        answers = {"aim": "legitimate-aim" in steps, "steps": steps, "year": record.meta.get("year")}
        records.append(replace(record, labels={}, values={"coding": answers}))
    for name in names:
        rows = fields.crossvalidate(records, name, layer="coding")["scores"]
        table.append([name, *(f"{row['value']:.2f}" for row in rows[:3])])
    header = ["Method", "Yes or no: macro F1", "Choices: micro F1", "Year: mean error"]
    print_table("A form on 120 judgments, five folds", header, table)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--spans", nargs="*", default=[], metavar="METHOD", help="train and score these too")
    parser.add_argument("--fields", nargs="*", default=[], metavar="METHOD", help="cross-validate these too")
    parser.add_argument("--links", action="store_true", help="cross-validate the link methods too")
    parser.add_argument("--no-targets", action="store_true", help="leave the shipped model out")
    options = parser.parse_args()
    documents = read_corpus(corpora_folder("german-legal-sentences/test", options.corpora))
    judgments = [record.text for record in documents if record.meta["type"] == "judgment"]
    targets = [] if options.no_targets else shipped(options.corpora, judgments)
    if options.spans:
        span_methods(options.spans, options.corpora, judgments)
    if options.links:
        link_methods(options.corpora)
    if options.fields:
        field_methods(options.fields, options.corpora)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
