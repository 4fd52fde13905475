"""A model's output against marks: where it is right, where it has a mark too many, and where one too few."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from annotator.documents.texts import excerpt
from annotator.kinds.marks import BOUNDARY, Marked, labelled
from annotator.learning.applying.predictions import Output, boundaries_in
from annotator.projects.models import Label, Layer
from segmenters.scoring.alignment import match_spans
from segmenters.scoring.boundaries import Counts, compare
from segmenters.text.passages import carriers, merged, passages
from segmenters.text.words import Span, Words

RIGHT, EXTRA, MISSED = "right", "extra", "missed"
_LONGEST_QUOTE = 600


class Verdict(NamedTuple):
    start: int
    end: int
    label: int
    kind: str
    probability: float  # the model's, of the mark being there


def labels_by_name(layer: Layer) -> dict[str, Label]:
    return {label.name: label for label in layer.labels.prefetch_related("any_of")}


def own_labels(output: Output, known: dict[str, Label]) -> list[Label]:
    """Those that the model decides on and that the layer still has."""
    return [known[name] for name in output["own"] if name in known]


def _kind(found: bool, wanted: bool) -> str:
    return RIGHT if found and wanted else EXTRA if found else MISSED


def count(verdicts: Iterable[Verdict]) -> Counts:
    kinds = [verdict.kind for verdict in verdicts]
    return Counts(*map(kinds.count, (RIGHT, EXTRA, MISSED)))


def boundary_verdicts(output: Output, marks: Sequence[Marked]) -> list[Verdict]:
    sure = dict(output["places"])
    found, wanted = set(boundaries_in(output)), {mark[1] for mark in marks}
    return [
        Verdict(at, at, BOUNDARY, _kind(at in found, at in wanted), sure.get(at, 0.0))
        for at in sorted(found | wanted)
    ]


def boundary_counts(words: Words, output: Output, marks: Sequence[Marked]) -> dict[str, Counts]:
    score = compare(words.gaps(boundaries_in(output)), words.gaps(mark[1] for mark in marks))
    return {"strict": score.strict, "lenient": score.lenient}


def label_verdicts(
    words: Words, output: Output, marks: Sequence[Marked], labels: Iterable[Label]
) -> list[Verdict]:
    """One for each sentence and label that either side has. A label that the model lacks, it misses."""
    spans = output["sentences"]
    ranges, runs = words.inside(spans), passages(words, labelled(marks))
    verdicts = []
    for label in labels:
        said = output["labels"].get(label.name, {"predicted": [], "probability": [0.0] * len(spans)})
        found = {at for at, flag in enumerate(said["predicted"]) if flag}
        wanted = {at for part in label.stands_for() for at in carriers(ranges, runs.get(part, []))}
        verdicts += [
            Verdict(
                spans[at][0],
                spans[at][1],
                label.pk,
                _kind(at in found, at in wanted),
                said["probability"][at],
            )
            for at in found | wanted
        ]
    return sorted(verdicts)


def passage_counts(words: Words, verdicts: Sequence[Verdict]) -> dict[str, Counts]:
    """Runs of sentences with one label, matched as in agreement."""

    def runs(label: int, kind: str) -> list[Span]:
        mine = (one[:2] for one in verdicts if one.label == label and one.kind in (RIGHT, kind))
        return merged(words.inside(mine))

    totals = {"strict": Counts(), "lenient": Counts()}
    for label in {verdict.label for verdict in verdicts}:
        found, wanted = runs(label, EXTRA), runs(label, MISSED)
        matches = {"strict": len(set(found) & set(wanted)), "lenient": len(match_spans(found, wanted))}
        for way, right in matches.items():
            totals[way] += Counts(right, len(found) - right, len(wanted) - right)
    return totals


def quoted(words: Words, verdict: Verdict) -> dict[str, Any]:
    """A labelled sentence, or the word before a boundary with its closing signs, in its surroundings."""
    if verdict.label != BOUNDARY:
        return excerpt(words.text, verdict.start, min(verdict.end, verdict.start + _LONGEST_QUOTE), 60)
    [gap] = words.gaps([verdict.end])
    return excerpt(words.text, int(words.starts[gap - 1]), words.sentences([gap])[0][1])
