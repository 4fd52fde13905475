"""How `legal-entities` is made: python -m segmenters.spans.network.recipe CORPUS OUTPUT

Several networks learn from the gold. Together they tag the unlabelled sentences, and one of them goes on
learning from both.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import numpy as tensors

from segmenters.errors import SatzwerkError
from segmenters.labels.target import Target
from segmenters.method import Point
from segmenters.spans.network import fitting
from segmenters.spans.network.corpus import FOLDS, LAYER, read_sentences
from segmenters.spans.network.dealing import Dealer
from segmenters.spans.network.inference import WEIGHTS_FILE, Lexicon, Network, Weights
from segmenters.spans.network.layers import Layers
from segmenters.spans.network.vectors import word_vectors
from segmenters.spans.tagging import chain
from segmenters.spans.tagging.examples import example
from segmenters.spans.tagging.tokens import LINE_BREAK, Tokens
from segmenters.store import folders
from segmenters.store.folders import Card, Model, fingerprint
from segmenters.text.record import Record
from segmenters.text.scheme import SPANS

TEACHERS = 3
EPOCHS = 16
GUESSES = 12_000  # unlabelled sentences drawn for each epoch
TEMPERATURE = 2.0  # divides the scores; chosen on a held-out fold

NOTES = (
    "Trained on sentences of German federal court decisions that Leitner, Rehm and Moreno-Schneider (2019; "
    "CC BY 4.0; github.com/elenanereiss/Legal-Entity-Recognition) published and labelled, and on further "
    "sentences of that corpus, model-labelled. For German only."
)


def _cooled(weights: Weights) -> Weights:
    return {
        name: array / TEMPERATURE if name.startswith("output") else array for name, array in weights.items()
    }


def _guessed(
    lexicon: Lexicon, teachers: Sequence[Weights], sentences: Sequence[str]
) -> Iterator[fitting.Piece]:
    networks = [Network(lexicon, _cooled(weights)) for weights in teachers]
    for start in range(0, len(sentences), 500):
        tokens = Tokens("\n".join(sentences[start : start + 500]))
        found = chain.likely_spans(np.mean([network.scores(tokens) for network in networks], axis=0))
        within = [span[:3] for span in found if LINE_BREAK not in tokens.gaps[span.first + 1 : span.last]]
        tagged = fitting.as_piece(lexicon, tokens, chain.tags_of(within, len(tokens)))
        yield from np.split(tagged, np.flatnonzero(tokens.gaps == LINE_BREAK))


def make(records: Sequence[Record], unlabelled: Sequence[str], seed: int, epochs: int) -> Model:
    labels = sorted({span[2] for record in records for span in record.spans[LAYER]})
    texts = [record.text for record in records]
    card = Card("network", SPANS, LAYER, {"epochs": epochs}, seed, notes=NOTES)
    card.texts = [fingerprint("".join(texts))]
    card.data = {"characters": sum(map(len, texts)), "sentences": len(texts), "labels": labels}
    lexicon = Lexicon(*word_vectors([Tokens("\n".join(dict.fromkeys([*unlabelled, *texts])))], seed))
    material = (example(record.text, record.spans[LAYER], labels, Counter()) for record in records)
    gold = [fitting.as_piece(lexicon, one.tokens, one.tags) for one in material]

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            print(f"{message}: loss {point['loss']:.4f}", file=sys.stderr)

    def learn(number: int, guessed: Sequence[fitting.Piece] = (), start: Weights | None = None) -> Weights:
        torch.manual_seed(seed + number)
        layers = Layers(len(labels), lexicon.vectors.shape[1])
        if start:
            layers.start_from(start, {tag: tag for tag in range(chain.tag_count(len(labels)))})
        dealer = Dealer(gold, guessed, GUESSES, lexicon.words.index("."))
        fitting.learn(layers, lexicon, fitting.Schedule(epochs, dealer), seed + number, report)
        return layers.weights()

    teachers = [learn(number) for number in range(TEACHERS)]
    labelled = set(texts)
    others = [sentence for sentence in dict.fromkeys(unlabelled) if sentence not in labelled]
    weights = _cooled(learn(TEACHERS, [*_guessed(lexicon, teachers, others)], teachers[0]))
    target = Target(LAYER, False, {label: [label] for label in labels})
    return Model(card, target.files() | lexicon.files() | {WEIGHTS_FILE: tensors.save(dict(weights))})


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the shipped span model.")
    parser.add_argument("corpus", type=Path, help="the folder with train.conll and unlabelled.txt")
    parser.add_argument("output", type=Path, help="the model folder to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument(
        "--without-fold", type=int, choices=range(FOLDS), help="hold every fifth sentence out, to validate"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # so that the seed fixes the result
    torch.set_flush_denormal(True)
    try:
        folders.check_destination(arguments.output)
        records = read_sentences(arguments.corpus / "train.conll")
        held = {record.text for at, record in enumerate(records) if at % FOLDS == arguments.without_fold}
        lines = (arguments.corpus / "unlabelled.txt").read_text("utf-8").split("\n")
        unlabelled = [line for line in lines if line.strip() and line not in held]
        records = [record for record in records if record.text not in held]
        folders.save(make(records, unlabelled, arguments.seed, arguments.epochs), arguments.output)
    except (SatzwerkError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
