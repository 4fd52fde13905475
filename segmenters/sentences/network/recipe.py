"""How the shipped model is made: python -m segmenters.sentences.network.recipe CORPUS/train OUTPUT"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.method import Point, Training
from segmenters.sentences.network import fitting, layouts, prose
from segmenters.sentences.network.sentence_numbers import numbered
from segmenters.sentences.thesis_corpus import FOLDS, held_out, read_corpus
from segmenters.store import folders
from segmenters.store.folders import Card, Model, fingerprint
from segmenters.text.record import Record

SETTINGS = {"epochs": 36, "other_layouts": 0.5}
COPIES = {"privacy": 3}  # the corpus has only five privacy policies
ARTICLES = 250  # of made-up prose in each epoch
NUMBERED_SHARE = 0.2  # of the statutes come once more in each epoch, with sentence numbers
TEMPERATURE = 1.6  # divides the logits; fitted on the held-out folds

NOTES = (
    "Trained on the training part of the corpus of Moser's thesis (2019; MIT licence; "
    "github.com/sebischair/Legal-Sentence-Boundary-Detection), on copies of it in other layouts and with "
    "sentence numbers, and on prose from a model-written grammar. For German only."
)


def _texts(records: Sequence[Record], gold: Sequence[str], other_layouts: float) -> fitting.Texts:
    write_article = prose.writer(gold)

    def deal(rng: random.Random) -> list[str]:
        texts = [write_article(rng) for _ in range(ARTICLES)]
        for record, marked in zip(records, gold, strict=True):
            for piece in layouts.pieces(marked, 40_000, rng) * COPIES.get(record.meta["type"], 1):
                texts.append(layouts.restyle(piece, rng) if rng.random() < other_layouts else piece)
            if record.meta["type"] == "law":
                chosen = [
                    piece for piece in layouts.pieces(marked, 8_000, rng) if rng.random() < NUMBERED_SHARE
                ]
                texts += [layouts.unwrap(numbered(layouts.restyle(piece, rng), rng), rng) for piece in chosen]
        return [piece for text in texts for piece in fitting.varied(text, other_layouts, rng)]

    return deal


def make(records: Sequence[Record], seed: int, epochs: int) -> Model:
    card = Card("network", settings={**SETTINGS, "epochs": epochs}, seed=seed, notes=NOTES)
    card.texts = sorted(fingerprint(record.text) for record in records)
    card.data = {
        "documents": len(records),
        "characters": sum(len(record.text) for record in records),
        "sentences": sum(len(record.boundaries or ()) + 1 for record in records),
        "types": dict(Counter(record.meta["type"] for record in records)),
    }

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            card.curve.append({key: round(float(value), 5) for key, value in point.items()})
            print(f"{message}: loss {point['loss']:.4f}", file=sys.stderr)

    gold = [layouts.mark(record) for record in records]
    # The words of the made-up prose need their place in the vocabulary too.
    known = [*gold, *[prose.GRAMMAR.read_text("utf-8")] * fitting.RAREST_WORD]
    texts = _texts(records, gold, card.settings["other_layouts"])
    layers = fitting.learn(Training(records, card.settings, seed, report), known, texts)
    for parameter in layers.output.parameters():
        parameter.data /= TEMPERATURE
    return Model(card, fitting.as_files(layers))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the shipped sentence model.")
    parser.add_argument("corpus", type=Path, help="the folder german-legal-sentences/train")
    parser.add_argument("output", type=Path, help="the model folder to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=SETTINGS["epochs"])
    parser.add_argument(
        "--without-fold", type=int, choices=range(FOLDS), help="hold documents out, to validate"
    )
    arguments = parser.parse_args()
    try:
        folders.check_destination(arguments.output)
        records = read_corpus(arguments.corpus)
        if arguments.without_fold is not None:
            held = {record.name for record in held_out(records, arguments.without_fold)}
            records = [record for record in records if record.name not in held]
        folders.save(make(records, arguments.seed, arguments.epochs), arguments.output)
    except SatzwerkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
