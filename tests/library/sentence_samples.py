"""Small model-written statutes with gold sentences, and settings that train on them in moments."""

import random
from functools import cache

import pytest

import segmenters
from segmenters.scoring.boundaries import Score, score_documents
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.words import Words

SUBJECTS = ["Der Verein", "Die Behörde", "Das Gericht", "Der Mieter", "Die Gemeinde", "Jeder Gläubiger"]
ACTS = [
    "prüft den Antrag",
    "trägt die Kosten",
    "führt ein Verzeichnis",
    "erteilt Auskunft",
    "setzt eine Frist",
]
TERMS = [
    "",
    " nach Abs. 2",
    " gem. § 4 Nr. 3",
    " bis zum 1. März",
    ", soweit es nötig ist",
    " (vgl. Anlage 1)",
]
TITLES = ["Zweck", "Kosten und Fristen", "Aufsicht", "Pflichten der Beteiligten"]
QUICK = {
    "crf": {"iterations": 30},
    "network": {"epochs": 4},
    "opennlp": {"iterations": 30},
    "rnn": {"hidden_size": 16, "vector_size": 8, "window": 3, "epochs": 3, "learning_rate": 0.02},
}


def record_of(name, pieces, **meta):
    """A record whose gold sentences are these pieces, each with the white space that follows it."""
    text, ends = "", []
    for piece in pieces:
        ends.append(len(text) + len(piece.rstrip()))
        text += piece
    return Record(name, text, meta, Words(text).boundaries(ends))


def statute(number, sections=5, heading="§ {} {}\n", paragraph="({}) {}\n"):
    pick = random.Random(number).choice
    pieces = []
    for section in range(1, sections + 1):
        pieces.append(heading.format(section, pick(TITLES)))
        for count in (1, 2):
            first, second = (f"{pick(SUBJECTS)} {pick(ACTS)}{pick(TERMS)}." for _ in range(2))
            opening, closing = paragraph.format(count, "\0").split("\0")
            pieces += [f"{opening}{first} ", second + closing]
    return record_of(f"statute-{number}", pieces, type="law" if number % 2 else "terms")


TRAIN = [statute(number) for number in range(10)]
TEST = [statute(number) for number in range(100, 103)]


def require(method):
    if advice := registry.find(method).missing():
        pytest.skip(advice)


def quick_train(method, settings=None, records=TRAIN, **options):
    require(method)
    quick = QUICK.get(method.removeprefix("template+"), {})
    return segmenters.train(records, method, quick | (settings or {}), **options)


@cache
def trained(method):
    """One model for all tests, which must not change it."""
    return quick_train(method)


def f1(model, records=TEST):
    return sum(score_documents(segmenters.load(model), records), Score()).strict.f1
