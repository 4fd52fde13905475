"""The default label method on three corpora, and every method on the German decision parts.

Run it from the repository's root: python -m benchmarks.classifiers --check
"""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from typing import NamedTuple

from annotator.formats.reading import read_paths
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters import labels
from segmenters.labels.evaluation import Result
from segmenters.labels.scoring import ANY, MACRO, MEASURES, Row
from segmenters.method import LABELS, Method, Settings
from segmenters.store import registry


class Corpus(NamedTuple):
    title: str
    file: str
    layer: str
    row: str
    goal: float


PARTS = Corpus("German decision parts, macro F1", "german-decision-parts.jsonl", "part", MACRO, 0.92)
CORPORA = [
    PARTS,
    Corpus('German unfair clauses, F1 of "any label"', "german-unfair-clauses.jsonl", "unfair", ANY, 0.69),
    Corpus("English rhetorical roles, macro F1", "english-rhetorical-roles.jsonl", "role", MACRO, 0.60),
]
MOST_SECONDS = 120

# Model-written from how German decisions are worded, and not tuned. The first rule that hits wins.
PART_RULES = [
    r"outcome: \b(wird|werden)\b.{0,200}"
    r"\b(zurückgewiesen|verworfen|aufgehoben|abgewiesen|zurückverwiesen)\.$",
    r"background: \b(beantragt|beantragen|macht geltend|trägt vor|sei|seien|habe|hätten)\b"
    r" UNLESS es sei denn",
    r"analysis: \w",
]
# By encoder: what lets the slow methods finish in minutes on one core.
SHORTENED: dict[str, Settings] = {
    "embeddings": {"epochs": 3, "max_tokens": 32, "learning_rate": 0.003},
    "word2vec": {"epochs": 5},
    "bert": {"epochs": 5, "max_tokens": 32, "bert": "distilbert/distilbert-base-german-cased"},
}


def measure(corpus: Corpus, method: str, settings: Settings, folder: str | None) -> tuple[Row, Result]:
    print(f"{method} on {corpus.file}", file=sys.stderr)
    records = read_paths([corpora_folder(f"labels/{corpus.file}", folder)], lambda message: None)
    result = labels.crossvalidate(records, method, settings, layer=corpus.layer)
    return next(row for row in result["scores"] if row["kind"] == corpus.row), result


def default_targets(folder: str | None) -> list[Target]:
    method, rows, targets, seconds = registry.best(LABELS).name, [], [], []
    for corpus in CORPORA:
        row, result = measure(corpus, method, {}, folder)
        seconds.append(result["training_seconds"])
        each = " ".join(f"{fold['f1']:.3f}" for fold in row["folds"])
        rows.append([corpus.title, f"{row['f1']:.3f}", each, f"{seconds[-1]:.0f}"])
        targets.append(Target(corpus.title, row["f1"], corpus.goal, digits=3))
    print_table(f"The default, {method}", ["Data", "Mean", "Folds", "CPU seconds a training"], rows)
    return [*targets, Target("Slowest training, CPU seconds", max(seconds), MOST_SECONDS, True, 0)]


def method_row(method: Method, full: bool, cache: str, folder: str | None) -> list[str]:
    if advice := method.missing():
        return [method.name, *["-"] * (len(MEASURES) + 1), advice]
    shortened = {} if full else SHORTENED.get(method.defaults.get("encoder", ""), {})
    shortened = {name: value for name, value in shortened.items() if name in method.settings}
    given = {"rules": PART_RULES, "cache": cache}
    settings = shortened | {name: value for name, value in given.items() if name in method.settings}
    row, result = measure(PARTS, method.name, settings, folder)
    note = ", ".join(f"{name}={value}" for name, value in shortened.items())
    return [method.name, *(f"{row[key]:.3f}" for key in MEASURES), f"{result['training_seconds']:.1f}", note]


def main() -> int:
    methods = registry.methods(LABELS)
    # Shortened, the multilingual methods would only repeat the German ones.
    others = [name for name in methods if name != registry.best(LABELS).name and not name.startswith("mbert")]
    parser = argument_parser(__doc__)
    parser.add_argument("--methods", nargs="*", choices=list(methods), default=others, metavar="NAME")
    parser.add_argument("--full", action="store_true", help="run the methods with their defaults, for hours")
    parser.add_argument("--cache", default="", metavar="DIR", help="keep BERT's vectors here between runs")
    parser.add_argument("--no-targets", action="store_true", help="only compare the methods")
    options = parser.parse_args()
    targets = [] if options.no_targets else default_targets(options.corpora)
    rows = [
        method_row(methods[name], options.full, options.cache, options.corpora) for name in options.methods
    ]
    if rows:
        header = ["Method", "Precision", "Recall", "F1", "Accuracy", "CPU seconds a training", "Shortened to"]
        print_table("German decision parts, macro means", header, rows)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
