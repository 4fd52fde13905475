"""The shipped model: accuracy, other layouts, unseen kinds of text, calibration, speed and memory."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import re
import statistics
import subprocess
import textwrap
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from tempfile import TemporaryDirectory

import numpy as np
from nltk.tokenize.punkt import PunktSentenceTokenizer

import segmenters
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters.base import THRESHOLD, Segmenter
from segmenters.sentences.doubt import is_doubtful
from segmenters.sentences.network.layouts import CUT, mark, unmark
from segmenters.sentences.training_corpora import fold_of, in_language, read_part
from segmenters.store.loading import open_model
from segmenters.text.record import Record

Judged = Sequence[tuple[Segmenter, Record]]  # each document with a model that has not seen it

F1_GOALS = {
    **{"law": 97.3, "judgment": 98.8, "terms": 98.65, "privacy": 94.5, "wikipedia": 95.91},
    **{"en": 96.0, "es": 96.0, "fr": 96.0, "it": 95.0},
}
EARLIER = "satzwerk-1"
LONG_TEXT = 15_000_000
UNSEEN = Path(__file__).with_name("unseen")

# The peak that the kernel reports for a new program; getrusage would count its parent's too.
_MEMORY_PROBE = """
import re, sys, segmenters
from pathlib import Path
segmenters.load(sys.argv[1]).segment(Path(sys.argv[2]).read_text("utf-8"))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def paragraph_a_line(marked: str) -> str:
    """Joins every line that ends inside a sentence to the next, unless a list item starts there."""
    return re.sub(rf"(?<![{CUT}\n]) *\n(?!\n|\d+[a-z]?\.\n|[a-z]+\)\n) *", " ", marked)


def wrapped(width: int) -> Callable[[str], str]:
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return lambda marked: "\n".join(map(wrapper.fill, paragraph_a_line(marked).split("\n")))


LAYOUTS: dict[str, Callable[[str], str]] = {
    "as published": lambda marked: marked,
    "one paragraph a line": paragraph_a_line,
    "the same with blank lines": lambda marked: paragraph_a_line(marked).replace("\n", "\n\n"),
    "wrapped, blank lines between paragraphs": lambda marked: marked.replace(CUT + "\n", CUT + "\n\n"),
    "a blank line after every line": lambda marked: marked.replace("\n", "\n\n"),
    "60 columns": wrapped(60),
    "80 columns": wrapped(80),
    "140 columns": wrapped(140),
    "CRLF": lambda marked: marked.replace("\n", "\r\n"),
    "no-break spaces": lambda marked: re.sub(r"(?<=[§.\d]) ", "\u00a0", marked),
}


def f1(texts: Iterable[tuple[Segmenter, str]]) -> float:
    """Strict F1 in per cent, pooled over marked texts."""
    right = total = 0
    for segmenter, marked in texts:
        words, gold = unmark(marked)
        found = segmenter.candidates(words).boundaries()
        right, total = right + len(set(found) & set(gold)), total + len(found) + len(gold)
    return 200 * right / total


def accuracy(judged: Judged, quick: bool) -> list[Target]:
    """German by type and the others by language. No model is told the language."""
    by_type = defaultdict(list)
    for segmenter, record in judged:
        by_type[record.meta["type" if record.meta["language"] == "de" else "language"]].append(
            (segmenter, mark(record))
        )
    kinds = [kind for kind in F1_GOALS if kind in by_type]
    table = {
        name: [f1((segmenter, change(marked)) for segmenter, marked in by_type[kind]) for kind in kinds]
        for name, change in list(LAYOUTS.items())[: 1 if quick else None]
    }
    rows = [[name, *(f"{score:.2f}" for score in scores)] for name, scores in table.items()]
    print_table("Strict F1 by layout", ["Layout", *kinds], rows)
    published = table["as published"]
    worst = float(np.max(np.array(published) - np.array(list(table.values()))))
    return [
        *(Target(f"F1, {kind}", score, F1_GOALS[kind]) for kind, score in zip(kinds, published, strict=True)),
        Target("Points lost to a layout, worst type", worst, 1, at_most=True),
    ]


def unseen_text(name: str) -> str:
    """One paragraph a line, from a file of one sentence a line with blank lines between paragraphs."""
    paragraphs = (UNSEEN / name).read_text("utf-8").strip().split("\n\n")
    return (CUT + "\n").join(paragraph.replace("\n", CUT + " ") for paragraph in paragraphs)


def generalisation(segmenter: Segmenter) -> list[Target]:
    statute, prose = unseen_text("statute.txt"), unseen_text("prose.txt")
    plain_digits = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
    spaced = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"\g<0> ", statute)
    texts = {
        'statute, "¹Der"': (statute, 99),
        'statute, "1Der"': (statute.translate(plain_digits), 99),
        'statute, "1 Der"': (spaced.translate(plain_digits), 99),
        "prose": (prose, 98),
        "prose on one line": (prose.replace("\n", " "), 98),
    }
    return [
        Target(f"F1, model-written {name}", f1([(segmenter, text)]), goal)
        for name, (text, goal) in texts.items()
    ]


def hard_stops(segmenter: Segmenter) -> None:
    """Blocks of a title and one passage a line, in which `|` is a boundary."""
    models, rows = (segmenter, segmenters.load(EARLIER)), []
    for block in (UNSEEN / "hard_stops.txt").read_text("utf-8").strip().split("\n\n"):
        title, *passages = block.splitlines()
        right = (
            sum(" |".join(model.strings(one.replace("|", ""))) == one for one in passages) for model in models
        )
        rows.append([title, len(passages), *right])
    print_table("Model-written passages without an error", ["Kind", "Passages", "Model", EARLIER], rows)


def calibration(judged: Judged) -> list[Target]:
    chances, answers, never_offered = [], [], 0
    for segmenter, record in judged:
        words, gold = unmark(mark(record))
        found = segmenter.candidates(words)
        chances.append(found.probabilities)
        answers.append(np.isin(found.gaps, gold))
        never_offered += len(gold) - int(answers[-1].sum())
    chance, answer = np.concatenate(chances), np.concatenate(answers)
    wrong = (chance >= THRESHOLD) != answer
    errors = wrong.sum() + never_offered
    edges = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]
    bins = np.digitize(chance, edges[1:-1])
    rows = [
        [
            f"{edges[at]} to {edges[at + 1]}",
            inside.sum(),
            f"{chance[inside].mean():.3f}",
            f"{answer[inside].mean():.3f}",
        ]
        for at in np.unique(bins)
        for inside in [bins == at]
    ]
    print_table(
        "Calibration", ["Probability", "Places", "Mean probability", "Share that are boundaries"], rows
    )
    print(f"\n{errors} errors, {never_offered} of them at a place that is no candidate.")
    doubtful = np.array([is_doubtful(probability) for probability in chance.tolist()])
    return [
        Target("Errors at doubtful places, %", 100 * wrong[doubtful].sum() / errors, 80, digits=1),
        Target("Candidates that are doubtful, %", 100 * doubtful.mean(), 10, at_most=True, digits=1),
    ]


def cpu_seconds(split: Callable[[str], object], texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        split(text)
    return time.process_time() - start


def speed(segmenter: Segmenter, records: Sequence[Record], training: Sequence[Record]) -> list[Target]:
    punkt = PunktSentenceTokenizer("\n\n".join(record.text for record in training))
    splitters = (segmenter.segment, segmenters.load(EARLIER).segment, punkt.tokenize)
    groups = {"all": [record.text for record in records]}
    for record in records:
        groups.setdefault(record.meta["type"], []).append(record.text)
    rows, ratios = [], {}
    for name, texts in groups.items():
        # Taking turns lets a busy machine slow both alike.
        turns = [[cpu_seconds(split, texts) for split in splitters] for _ in range(5)]
        own, earlier, other = (
            sum(map(len, texts)) / 1e6 / statistics.median(times) for times in zip(*turns, strict=True)
        )
        ratios[name] = own / other
        rows.append([name, f"{own:.1f}", f"{earlier:.1f}", f"{other:.1f}", f"{own / other:.2f}"])
    print_table("Million characters per CPU second", ["Documents", "Model", EARLIER, "Punkt", "Ratio"], rows)
    return [Target("Speed over Punkt's, all German documents", ratios["all"], 2.5)]


def peak_megabytes(model: str, text: str) -> float | None:
    if sys.platform != "linux":
        return None
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "long.txt").write_text(text, "utf-8")
        kibibytes = subprocess.check_output([sys.executable, "-c", _MEMORY_PROBE, model, path])
    return int(kibibytes) * 1024 / 1e6


def scale(model: str, records: Sequence[Record]) -> list[Target]:
    segmenter, unit = segmenters.load(model), "\n".join(record.text for record in records)
    text = (unit * (LONG_TEXT // len(unit) + 1))[:LONG_TEXT]
    tenths = [text[start : start + LONG_TEXT // 10] for start in range(0, LONG_TEXT, LONG_TEXT // 10)]
    whole, parts = (
        min(cpu_seconds(segmenter.segment, texts) for _ in range(2)) for texts in ([text], tenths)
    )
    print(f"\n15 million characters take {whole:.1f} CPU seconds.")
    return [
        Target(
            "Time for 15 million characters over that for their tenths", whole / parts, 1.25, at_most=True
        ),
        Target("Peak memory on them, MB", peak_megabytes(model, text), 500, at_most=True, digits=0),
        Target(
            "Size of the weights, MB", sum(map(len, open_model(model).files.values())) / 1e6, 10, at_most=True
        ),
    ]


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="satzwerk", help="a model's name or folder")
    parser.add_argument(
        "--folds",
        nargs="+",
        metavar="DIR",
        help="leave `test` alone, and score these models, trained --without-fold 0, 1, ..., on their folds",
    )
    parser.add_argument("--quick", action="store_true", help="only the published layout, and no speed")
    arguments = parser.parse_args()
    corpora = corpora_folder("legal-sentences", arguments.corpora).parent
    if arguments.folds:
        training, models = read_part(corpora, "train"), map(segmenters.load, arguments.folds)
        judged = [(model, record) for fold, model in enumerate(models) for record in fold_of(training, fold)]
        return summarise([*accuracy(judged, arguments.quick), *calibration(judged)], arguments.check)
    segmenter, test = segmenters.load(arguments.model), read_part(corpora, "test")
    judged = [(segmenter, record) for record in test]
    targets = [*accuracy(judged, arguments.quick), *generalisation(segmenter), *calibration(judged)]
    hard_stops(segmenter)
    if not arguments.quick:
        german, training = in_language(test, "de"), in_language(read_part(corpora, "train"), "de")
        targets += [*speed(segmenter, german, training), *scale(arguments.model, german)]
    return summarise(targets, arguments.check)


if __name__ == "__main__":
    sys.exit(main())
