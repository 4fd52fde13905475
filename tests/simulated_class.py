"""Simulated annotators for every kind of layer: careful ones with ordinary errors, and careless ones.

A text has sentences of ten words. Each sentence is one decision, or in a form each field.
"""

import random
from dataclasses import dataclass

from annotator.curation.weighing import voted_on
from annotator.kinds import kind_of
from annotator.kinds.definition import LabelDefinition, LayerDefinition, Question
from annotator.kinds.marks import Marked, Pinned
from annotator.kinds.places import Ballot, Dossier
from annotator.kinds.tallies import Rated
from annotator.quality.evidence import Evidence, Work
from segmenters.text.words import Words

KINDS = {"sentences": "sentences", "labels": "single", "spans": "spans", "fields": "fields"}
SHARES = [0.5, 0.3, 0.15, 0.05]  # of the four answers. Outside a form, the first is no mark
FIELDS = 6
CARELESS = {  # and the warnings that fit. Who guesses still knows where a span or a boundary can lie
    "guesses": ("guessing", "far_off"),
    "one answer": ("guessing", "far_off"),
    "marks nothing": ("marks_nothing",),
    "accepts": ("accepts_everything",),
    "rushes": ("too_fast",),
}


def layer_of(kind):
    labels = [LabelDefinition(pk, f"l{pk}", f"L{pk}") for pk in (1, 2, 3)] * (kind != "sentences")
    if kind == "fields":
        asked = Question("choice")
        labels = [LabelDefinition(pk, f"f{pk}", "", "field", question=asked) for pk in range(1, FIELDS + 1)]
        labels += [
            LabelDefinition(10 * field + at, f"o{at}", "", "option", parent=field)
            for field in range(1, FIELDS + 1)
            for at in range(4)
        ]
    return LayerDefinition(kind, KINDS[kind], lambda: labels)


def text_of(sentences):
    return " ".join(["Wort wort wort wort wort wort wort wort wort wort."] * sentences)


def marks_of(kind, answers):
    """For a boundary, the answer says after which word of ten it lies. None is no answer at all."""
    found = []
    for at, answer in enumerate(answers):
        start = 51 * at
        if kind == "fields" and answer is not None:
            found.append(Marked(0, 0, at + 1, (10 * (at + 1) + answer,)))
        elif answer and kind == "sentences":
            found.append(Marked(*[start + 15 * answer - 1] * 2, 0))
        elif answer:
            found.append(Marked(start, start + (50 if kind == "labels" else 14), answer))
    return found


def answering(way, truth, suggested, draw):
    """`way` is a share of ordinary errors, or one of CARELESS."""
    if way == "guesses":
        return [draw.randrange(4) for _ in truth]
    if way in ("one answer", "marks nothing"):
        return [1 if way == "one answer" else None] * len(truth)
    if way == "accepts":
        return suggested
    errors = 0.1 if way == "rushes" else way
    return [(one + draw.randrange(1, 4)) % 4 if draw.random() < errors else one for one in truth]


@dataclass
class Class:
    """`ways` has one for each person. No document has gold."""

    kind: str
    ways: list
    documents: int
    each: int
    seed: int
    sentences: int = 30

    def __post_init__(self):
        self.layer, self.words = layer_of(self.kind), Words(text_of(self.sentences))
        ends = [51 * at + 50 for at in range(self.sentences - 1)]
        self.pinned = Pinned(self.words.boundaries(ends) if self.kind == "labels" else None)
        draw, self.work, waiting = random.Random(self.seed), [], []
        for _document in range(self.documents):
            truth = draw.choices(range(4), SHARES, k=FIELDS if self.kind == "fields" else self.sentences)
            suggested = answering(0.2, truth, None, draw)
            if len(waiting) < self.each:
                waiting = draw.sample(range(len(self.ways)), len(self.ways))
            team = [waiting.pop() for _ in range(self.each)]
            given = {person + 1: answering(self.ways[person], truth, suggested, draw) for person in team}
            self.work.append((truth, suggested, given))

    def rated(self, answers):
        return Rated(marks_of(self.kind, answers), self.pinned, int(self.kind == "labels"))

    def evidence(self):
        agreement, draw = kind_of(KINDS[self.kind]).agreement, random.Random(self.seed)
        found, paces = Evidence(agreement, self.layer), [draw.lognormvariate(5, 0.4) for _ in self.ways]
        for document, (_truth, suggested, given) in enumerate(self.work):
            works = []
            for person, answers in given.items():
                pace = 5000 if self.ways[person - 1] == "rushes" else paces[person - 1]
                seconds = 60 * len(self.words) / pace * draw.lognormvariate(0, 0.4)
                work = Work(1000 * document + person, person, document, self.rated(answers))
                work.words, work.seconds = len(self.words), seconds
                work.suggested = self.rated(suggested) if "accepts" in self.ways else None
                works.append(work)
            found.add(agreement.counting(self.layer, self.words, 2), works, None, False)
        return found

    def voted(self, given):
        ballots = [Ballot(marks_of(self.kind, one), None, self.pinned) for one in given.values()]
        return voted_on(
            Dossier(self.layer, self.words, ballots, boundaries=self.pinned.boundaries), list(given)
        )
