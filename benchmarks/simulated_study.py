"""A simulated study in the shape of Lüders and Stohlmann's: 300 decisions, 55,000 sentences, 13 students."""

import random
from collections.abc import Iterator
from itertools import groupby

from segmenters.text.record import LabelSpan, Record, SheetRecord
from segmenters.text.words import Span

ROUNDS = [(29, 3), (56, 3), (215, 2)]  # decisions, and annotators for each
DECISIONS, SENTENCES, STUDENTS = 300, 55_000, 13
STEPS = ["legitimate-aim", "suitability", "necessity", "balancing", "unspecific"]
CONTEXTS = ["civil-liberties", "equality", "state-organisation"]
WORDS = ["die", "Beschwerde", "Gesetz", "Eingriff", "ist", "nicht", "und", "verletzt", "Gericht", "Maßnahme"]


def _spans(sentences: list[Span], labels: list[str]) -> list[LabelSpan]:
    runs = (
        (label, list(run)) for label, run in groupby(zip(labels, sentences, strict=True), lambda one: one[0])
    )
    return [(run[0][1][0], run[-1][1][1], label) for label, run in runs if label]


def _truth(draw: random.Random, count: int) -> dict[str, list[str]]:
    facts = int(count * draw.uniform(0.3, 0.55))
    admissibility = int(count * 0.08) if draw.random() < 0.82 else count  # some decisions have no merits
    part = (["facts"] * facts + ["admissibility"] * admissibility + ["merits"] * count)[: count - 1]
    part.append("signatures")
    steps, step, has_test = [], "", draw.random() < 0.25
    for label in part:
        if draw.random() < 0.15:
            step = draw.choice([*STEPS, *[""] * 5])
        steps.append(step if has_test and label == "merits" else "")
    context = draw.choice(CONTEXTS)
    return {"part": part, "steps": steps, "context": [step and context for step in steps]}


def _misread(draw: random.Random, labels: list[str], others: list[str]) -> list[str]:
    """A student misses some changes of label by a sentence, and now and then picks another."""
    read = [labels[at - 1] if at and draw.random() < 0.3 else label for at, label in enumerate(labels)]
    return [draw.choice(others) if draw.random() < 0.01 else label for label in read]


def decisions(times: int) -> Iterator[Record]:
    """`times` as many decisions as the paper has. Every fifth still waits for the expert in `steps`."""
    draw = random.Random(1)
    weights = [draw.lognormvariate(0, 0.8) for _ in range(DECISIONS)]
    counts = [max(5, round(SENTENCES * weight / sum(weights))) for weight in weights]
    rounds = [(f"Round {n}", each) for n, (size, each) in enumerate(ROUNDS, 1) for _ in range(size)]
    for number in range(DECISIONS * times):
        lines = [
            " ".join(draw.choices(WORDS, k=draw.randint(8, 46))) + "."
            for _ in range(counts[number % DECISIONS])
        ]
        sentences: list[Span] = []
        for line in lines:
            start = sentences[-1][1] + 1 if sentences else 0
            sentences.append((start, start + len(line)))
        truth = _truth(draw, len(lines))
        record = Record(
            f"decision-{number:04}", " ".join(lines), boundaries=[end - 1 for _, end in sentences[:-1]]
        )
        adjudicated = list(truth) if number % 5 else ["part"]
        record.labels = {layer: _spans(sentences, truth[layer]) for layer in adjudicated}
        layers = {"part": sorted(set(truth["part"]))}
        layers |= {"steps": STEPS} if "merits" in truth["part"] else {}
        layers |= {"context": CONTEXTS} if number % 5 and any(truth["steps"]) else {}
        round_, each = rounds[number % DECISIONS]
        for student in draw.sample(range(1, STUDENTS + 1), each):
            for layer, others in layers.items():
                labels = _spans(sentences, _misread(draw, truth[layer], others))
                record.sheets.append(
                    SheetRecord(f"simulated-{student:02}", layer, labels=labels, round=round_)
                )
        yield record
