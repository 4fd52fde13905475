"""How the shipped model is made: python -m segmenters.sentences.network.recipe CORPORA OUTPUT"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.method import Point, Training
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.network import fitting, hard_cases, layouts, prose
from segmenters.sentences.network.sentence_numbers import numbered
from segmenters.sentences.thesis_corpus import FOLDS
from segmenters.sentences.training_corpora import fold_of, read_part
from segmenters.store import folders
from segmenters.store.folders import Card, Model, fingerprint
from segmenters.text.record import Record

SETTINGS = {"epochs": 96, "other_layouts": 0.5}
USES = 3  # epochs in which each deal serves, since making one takes longer than learning from it
SIEVE_DEALS, SIEVE_PARTS = 3, 4
# How often a deal holds a text, on average: the corpora differ much in size and in difficulty.
COPIES = {("de", "privacy"): 3, "de": 1, "en": 0.7, "es": 1.5, "fr": 1.5, "it": 1.5}
ARTICLES = 180  # of made-up German prose in each deal
HARD_CASES = {"de": 450, "en": 110, "es": 110, "fr": 140, "it": 110}  # articles in each deal
NUMBERED_SHARE = 0.35  # of the German statutes come once more, with sentence numbers
QUOTING_SHARE = 0.15  # of the judgments quote other languages
RESPELT_SHARE = 0.12  # of the texts that are not German stand in for an unknown language
TEMPERATURE = 1.55  # divides the logits; fitted on a held-out fold

NOTES = (
    "For German, English, Spanish, French and Italian. Trained on the training parts of the corpus of "
    "Moser's thesis (2019; MIT licence; github.com/sebischair/Legal-Sentence-Boundary-Detection) and of "
    "MultiLegalSBD (Brugger, Stürmer and Niklaus 2023; CC BY 4.0), whose English decisions are from "
    "Savelka, Walker, Grabmair and Ashley (2017); on copies of them in other layouts; and on sentences from"
    " model-written grammars and word lists."
)


def _copies(
    record: Record, marked: str, writers: Mapping[str, hard_cases.Writer], share: float, rng: random.Random
) -> Iterator[str]:
    """What one deal holds of a document."""
    code, kind = record.meta["language"], record.meta["type"]
    copies = COPIES.get((code, kind), COPIES[code])
    others = [writer for other, writer in writers.items() if other != code]
    for whole in layouts.pieces(marked, 40_000, rng):
        for _ in range(int(copies + rng.random())):
            piece = whole
            if kind == "judgment" and rng.random() < QUOTING_SHARE:
                piece = hard_cases.with_quotations(piece, LANGUAGES[code], others, rng)
            if code == "de":
                yield layouts.restyle(piece, rng) if rng.random() < share else piece
            else:
                yield layouts.respell(piece, rng) if rng.random() < RESPELT_SHARE else piece
    if (code, kind) == ("de", "law"):
        for piece in layouts.pieces(marked, 8_000, rng):
            if rng.random() < NUMBERED_SHARE:
                yield layouts.unwrap(numbered(layouts.restyle(piece, rng), rng), rng)


def _joined(texts: Sequence[tuple[Record, str]], rng: random.Random) -> Iterator[tuple[Record, str]]:
    """Most of the statutes that come article by article, joined to longer stretches as users bring them."""
    stretch: list[str] = []
    for (record, marked), following in zip(texts, [*texts[1:], None], strict=True):
        stretch.append(marked.strip())
        if not following or following[0].meta != record.meta or len(marked) > 3000 or rng.random() < 0.3:
            yield record, (layouts.CUT + rng.choice(["\n", "\n\n"])).join(stretch)
            stretch = []


def _texts(records: Sequence[Record], gold: Sequence[str], other_layouts: float) -> fitting.Texts:
    by_language: dict[str, list[str]] = {}
    for record, marked in zip(records, gold, strict=True):
        by_language.setdefault(record.meta["language"], []).append(marked)
    write_article = prose.writer(by_language["de"])
    writers = {code: hard_cases.Writer(LANGUAGES[code], texts) for code, texts in by_language.items()}

    labelled = list(zip(records, gold, strict=True))

    def deal(rng: random.Random) -> list[list[str]]:
        made_up = [write_article(rng) for _ in range(ARTICLES)]
        made_up += [writer.article(rng) for code, writer in writers.items() for _ in range(HARD_CASES[code])]
        parts = [made_up[number::SIEVE_PARTS] for number in range(SIEVE_PARTS)]
        for number, part in enumerate(parts):
            for record, marked in _joined(labelled[number::SIEVE_PARTS], rng):
                part += _copies(record, marked, writers, other_layouts, rng)
        return [
            [piece for text in part for piece in fitting.varied(text, other_layouts, rng)] for part in parts
        ]

    return deal


def make(records: Sequence[Record], seed: int, epochs: int) -> Model:
    card = Card("network", settings={**SETTINGS, "epochs": epochs}, seed=seed, notes=NOTES)
    card.texts = sorted(fingerprint(record.text) for record in records)
    card.data = {
        "documents": len(records),
        "characters": sum(len(record.text) for record in records),
        "sentences": sum(len(record.boundaries or ()) + 1 for record in records),
        "types": dict(Counter(record.meta["type"] for record in records)),
        "languages": dict(Counter(record.meta["language"] for record in records)),
    }

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            card.curve.append({key: round(float(value), 5) for key, value in point.items()})
            print(f"{message}: loss {point['loss']:.4f}", file=sys.stderr)

    gold = [layouts.mark(record) for record in records]
    # The words of the made-up prose need their place in the vocabulary too.
    known = [*gold, *[prose.GRAMMAR.read_text("utf-8")] * fitting.RAREST_WORD]
    texts = _texts(records, gold, card.settings["other_layouts"])
    languages = [LANGUAGES[code] for code in card.data["languages"]]
    layers = fitting.learn(
        Training(records, card.settings, seed, report), known, texts, languages, USES, SIEVE_DEALS
    )
    for parameter in layers.output.parameters():
        parameter.data /= TEMPERATURE
    return Model(card, fitting.as_files(layers))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the shipped sentence model.")
    parser.add_argument("corpora", type=Path, help="holds german-legal-sentences and legal-sentences")
    parser.add_argument("output", type=Path, help="the model folder to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=SETTINGS["epochs"])
    parser.add_argument(
        "--without-fold", type=int, choices=range(FOLDS), help="hold documents out, to validate"
    )
    parser.add_argument(
        "--without-language", choices=sorted(set(LANGUAGES) - {"de"}), help="leave out its gold and its file"
    )
    arguments = parser.parse_args()
    try:
        folders.check_destination(arguments.output)
        records = read_part(arguments.corpora, "train")
        records = [record for record in records if record.meta["language"] != arguments.without_language]
        if arguments.without_fold is not None:
            held = {record.name for record in fold_of(records, arguments.without_fold)}
            records = [record for record in records if record.name not in held]
        folders.save(make(records, arguments.seed, arguments.epochs), arguments.output)
    except SatzwerkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
