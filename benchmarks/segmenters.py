"""Every sentence method by document type, with its speed, beside Punkt, spaCy and SoMaJo.

Run it from the repository's root: python -m benchmarks.segmenters --check
"""

import sys
from pathlib import Path

if not __package__:  # run as a script, this file would be found instead of the package of the same name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec

import segmenters
from annotator.formats.reading import read_paths
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from segmenters.base import Candidates, Segmenter, certain
from segmenters.method import Settings
from segmenters.scoring.boundaries import Score, by_type, compare
from segmenters.store import folders, registry
from segmenters.store.loading import open_model
from segmenters.text.record import Record
from segmenters.text.words import WORD, Words

TYPES = {
    "law": "Laws",
    "judgment": "Judgments",
    "terms": "Terms",
    "privacy": "Privacy",
    "wikipedia": "Wikipedia",
}
SHIPPED = "satzwerk"
CRF_ON_LAWS = 93.2  # what a CRF with the thesis's features for judgments reaches on `test`


@dataclass(frozen=True)
class Entry:
    """A row of a table: a method, its settings, and the one type that it trains on, if not all."""

    title: str
    method: str
    settings: Settings | None = None
    only_type: str | None = None


ENTRIES = [
    Entry("NLTK Punkt", "punkt", {"legal_abbreviations": False}),
    *(
        Entry(name, name)
        for name in ("template", "rules", "template+rules", "punkt", "template+punkt", "opennlp")
    ),
    Entry("crf, preset judgment", "crf", {"preset": "judgment"}),
    Entry("crf", "crf"),
    Entry("rnn", "rnn"),
    # By the last epoch the rate is a sixteenth of the first, and the best epoch on held-out places is kept.
    *(
        Entry(f"{unit}, 10 epochs", "rnn", {"unit": unit, "epochs": 10, "halve_rate_every": 2})
        for unit in ("rnn", "lstm", "gru")
    ),
]
CROSS_TYPE_ENTRIES = [
    Entry("crf, preset law, on laws", "crf", {"preset": "law"}, "law"),
    Entry("crf, preset judgment, on judgments", "crf", {"preset": "judgment"}, "judgment"),
    Entry("rnn on laws", "rnn", None, "law"),
    Entry("rnn on judgments", "rnn", None, "judgment"),
]


class Spacy(Segmenter):
    def __init__(self) -> None:
        import spacy

        self.pipeline = spacy.blank("de")
        self.pipeline.add_pipe("sentencizer")
        self.pipeline.max_length = 10**8

    def candidates(self, words: Words) -> Candidates:
        return certain(words.gaps(sentence.end_char for sentence in self.pipeline(words.text).sents))


class Somajo(Segmenter):
    def __init__(self) -> None:
        from somajo import SoMaJo

        self.tokenizer = SoMaJo("de_CMC", character_offsets=True)

    def candidates(self, words: Words) -> Candidates:
        sentences = self.tokenizer.tokenize_text([words.text])
        return certain(words.gaps(tokens[-1].character_offset[1] for tokens in sentences if tokens))


PEERS: dict[str, tuple[str, Callable[[], Segmenter]]] = {
    "spaCy sentencizer": ("spacy", Spacy),
    "SoMaJo": ("somajo", Somajo),
}


@dataclass
class Result:
    scores: dict[str, Score]
    speed: float  # million characters per CPU second, from text to sentences
    training_seconds: float | None = None

    def f1(self, kind: str) -> float:
        return 100 * (self.scores[kind].strict.f1 or 0.0)

    def cells(self) -> list[str]:
        training = "" if self.training_seconds is None else f"{self.training_seconds:.0f}"
        return [*(f"{self.f1(kind):.1f}" for kind in TYPES), f"{self.speed:.2f}", training]


def note(message: str) -> None:
    print(message, file=sys.stderr)


def cpu_seconds() -> float:
    """Of this process and its finished children, since OpenNLP and the CRF's training run in one."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def measure(segmenter: Segmenter, test: Sequence[Record]) -> Result:
    segmenter.segment("Ein Satz. Er wärmt die Tabellen vor.")
    started = cpu_seconds()
    found = [segmenter.segment(record.text) for record in test]
    speed = sum(len(record.text) for record in test) / 1e6 / (cpu_seconds() - started)
    scores = []
    for record, sentences in zip(test, found, strict=True):
        words = Words(record.text)
        scores.append(
            compare(words.gaps(end for _, end, _ in sentences), words.gaps(record.boundaries or ()))
        )
    return Result(by_type(test, scores), speed)


def trained(entry: Entry, train: Sequence[Record], keep: Path | None) -> folders.Model:
    """The entry's model, with its training time on the card. A kept one must have its settings and texts."""
    method = registry.find(entry.method)
    if not method.learns:
        return open_model(entry.method)
    records = [record for record in train if entry.only_type in (None, record.meta["type"])]
    folder = keep / "-".join(WORD.findall(entry.title)) if keep else None
    if folder and folder.exists():
        card = folders.read_card(folder)
        texts = {folders.fingerprint(record.text) for record in records}
        if (card.settings, set(card.texts)) == (method.settle(entry.settings), texts):
            return folders.read(folder)
    note(f"Training {entry.title}")
    started = cpu_seconds()
    model = segmenters.train(records, entry.method, entry.settings)
    model.card.data["cpu_seconds"] = cpu_seconds() - started
    if held_out := [f"{point['f1']:.4f}" for point in model.card.curve if "f1" in point]:
        note(f"F1 by epoch: {' '.join(held_out)}")
    if folder:
        segmenters.save(model, folder)
    return model


def run(
    entries: Sequence[Entry], train: Sequence[Record], test: Sequence[Record], keep: Path | None
) -> dict[str, Result]:
    results = {}
    for entry in entries:
        if advice := registry.find(entry.method).missing():
            note(f"Left out: {advice}")
            continue
        model = trained(entry, train, keep)
        result = measure(segmenters.load(model), test)
        results[entry.title] = replace(result, training_seconds=model.card.data.get("cpu_seconds"))
    return results


def show(title: str, results: dict[str, Result]) -> None:
    header = ["Method", *TYPES.values(), "Million characters per CPU second", "CPU seconds to train"]
    print_table(title, header, [[name, *result.cells()] for name, result in results.items()])


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="train only Punkt, and leave out the other peers"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep trained models here for the next run")
    parser.add_argument(
        "--only", nargs="+", metavar="ROW", help='the rows to measure, such as crf "rnn on laws"'
    )
    options = parser.parse_args()
    corpus = corpora_folder("german-legal-sentences", options.corpora)
    train, test = (list(read_paths([corpus / part], note)) for part in ("train", "test"))

    def wanted(title: str, is_slow: bool = True) -> bool:
        return title in options.only if options.only else not (is_slow and options.quick)

    results = {
        title: measure(peer(), test)
        for title, (module, peer) in PEERS.items()
        if wanted(title) and find_spec(module)
    }
    entries = [entry for entry in ENTRIES if wanted(entry.title, entry.method in ("opennlp", "crf", "rnn"))]
    results |= run(entries, train, test, options.keep)
    if wanted(SHIPPED, is_slow=False):
        results[SHIPPED] = measure(segmenters.load(SHIPPED), test)
    show("Strict F1 on `test`, trained on all of `train`", results)
    if entries := [entry for entry in CROSS_TYPE_ENTRIES if wanted(entry.title)]:
        show("Strict F1 on `test`, trained on one type", run(entries, train, test, options.keep))
    targets = [Target("crf: F1, Laws", results["crf"].f1("law"), CRF_ON_LAWS)] if "crf" in results else []
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
