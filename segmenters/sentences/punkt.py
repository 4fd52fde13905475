"""NLTK's Punkt, which learns abbreviations from bare text. Its parameters are stored as JSON."""

import json
from collections.abc import Iterator, Sequence

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer

from segmenters.base import Candidates, Segmenter, certain
from segmenters.method import Files, Settings, Training
from segmenters.sentences import abbreviations
from segmenters.text.record import Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _

FILE = "punkt.json"
_BATCH = 1_000_000  # characters. Punkt judges a word by the counts so far, so single documents are too few.


class Punkt(Segmenter):
    def __init__(self, parameters: PunktParameters) -> None:
        self.tokenizer = PunktSentenceTokenizer(parameters)

    def candidates(self, words: Words) -> Candidates:
        return certain(words.gaps(end for _, end in self.tokenizer.span_tokenize(words.text)))


def _batches(records: Sequence[Record]) -> Iterator[tuple[float, str]]:
    texts, size = [], 0
    for number, record in enumerate(records, 1):
        texts.append(record.text)
        size += len(record.text)
        if size >= _BATCH or number == len(records):
            yield (number - len(texts)) / len(records), "\n\n".join(texts)
            texts, size = [], 0


def train(training: Training) -> Files:
    known = {"".join(tokens[:-1]) for tokens in abbreviations.typed(training.settings["abbreviations"])}
    if training.settings["legal_abbreviations"]:
        known |= abbreviations.ABBREVIATIONS
    trainer = PunktTrainer()
    for done, text in _batches(training.records):
        training.progress(done, _("Counting words"))
        try:
            trainer.train(text, finalize=False)
        except (ValueError, ZeroDivisionError):  # its likelihoods are undefined if every word has a full stop
            continue
    learned = trainer.get_params()
    stored = {
        "abbreviations": sorted(learned.abbrev_types | {word.lower() for word in known}),
        "collocations": sorted(learned.collocations),
        "starters": sorted(learned.sent_starters),
        "orthography": learned.ortho_context,
    }
    return {FILE: json.dumps(stored, sort_keys=True).encode()}


def load(files: Files, settings: Settings) -> Punkt:
    stored = json.loads(files[FILE])
    parameters = PunktParameters()
    parameters.abbrev_types = set(stored["abbreviations"])
    parameters.collocations = set(map(tuple, stored["collocations"]))
    parameters.sent_starters = set(stored["starters"])
    parameters.ortho_context.update(stored["orthography"])
    return Punkt(parameters)
