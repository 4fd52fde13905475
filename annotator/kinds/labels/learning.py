from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Marked, Pinned, Ruled, Suggestion
from annotator.kinds.outputs import (
    EXTRA,
    MISSED,
    NEGLIGIBLE,
    PRECISION_AND_RECALL,
    RIGHT,
    RULES,
    Crossvalidating,
    Judgement,
    Objection,
    Offer,
    Output,
    Predictor,
    Verdict,
    count,
    verdict_kind,
)
from annotator.kinds.units import Units
from segmenters.labels import evaluation, loading
from segmenters.labels.classifier import LabelledSentence
from segmenters.labels.target import Sentences, boundaries_of
from segmenters.method import LABELS, Progress
from segmenters.scoring.alignment import match_spans
from segmenters.scoring.boundaries import Counts
from segmenters.store.folders import Card, Model
from segmenters.text.passages import merged
from segmenters.text.record import Record
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Span, Words

OFFER = Offer(
    methods=LABELS,
    measures={
        "sentences": gettext_lazy("Sentences"),
        "strict": gettext_lazy("Passages, strict"),
        "lenient": gettext_lazy("Passages, lenient"),
    },
    finds_passages=True,
    crossvalidating=Crossvalidating(
        evaluation.crossvalidate,
        compared=("majority", "svc"),
        columns=PRECISION_AND_RECALL | {"accuracy": gettext_lazy("Accuracy")},
    ),
)

_DOUBT = 0.2  # a label is doubtful if its probability is nearer than this to one half


def built_in_models(layer: LayerDefinition) -> list[str]:
    return loading.model_names([name for name, label in layer.by_name().items() if not label.parts])


def open_built_in(name: str) -> Model:
    return loading.open_model(name)


def _either(chances: Sequence[float], exclusive: bool) -> float:
    """Labels that exclude each other add up. Of others, the likeliest is a lower bound."""
    return round(min(1.0, sum(chances)) if exclusive else max(chances, default=0.0), 3)


def load(layer: LayerDefinition, model: Model) -> Predictor:
    classifier, known, single = loading.load(model), layer.by_name(), layer.stored_kind == SINGLE
    is_rules = model.card.method == RULES
    if is_rules and not model.card.settings.get("target"):  # rules fit a layer of either kind
        classifier.target = replace(classifier.target, single=single)
    exclusive = classifier.target.single
    names = defaultdict(list)  # several, where labels have been merged
    for name in classifier.target.labels:
        if name in known:
            names[known[name].id].append(name)

    def weigh(one: LabelledSentence) -> tuple[list[Suggestion], list[Suggestion]]:
        weighed = [
            Suggestion(one.start, one.end, pk, _either([one.probabilities[name] for name in own], exclusive))
            for pk, own in sorted(names.items())
        ]
        chosen = [mark for mark in weighed if set(names[mark.label]) & set(one.labels)]
        if single and chosen:
            chosen = [max(chosen, key=lambda mark: mark.confidence)]
        return chosen, [mark for mark in weighed if mark not in chosen and mark.confidence >= NEGLIGIBLE]

    def predict(record: Record, pinned: Pinned) -> Output:
        boundaries = boundaries_of(replace(record, boundaries=pinned.boundaries))
        found = [*map(weigh, classifier.predict(replace(record, boundaries=boundaries), pinned.scope))]
        marks, rejected = ([mark for sentence in found for mark in sentence[side]] for side in (0, 1))
        return Output(marks, rejected, sorted(names), Pinned(boundaries, pinned.scope), not is_rules)

    return predict


def doubts(output: Output) -> list[Suggestion]:
    """One for a sentence at most."""
    unsure = sorted(one for one in (*output.marks, *output.rejected) if abs(one.confidence - 0.5) < _DOUBT)
    return [next(group) for _start, group in groupby(unsure, key=lambda one: one.start)]


def _verdicts(
    layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], labels: Collection[int]
) -> list[Verdict] | None:
    """One for each sentence and label that either side has. A label that the model lacks, it misses."""
    units = Units.of(words, output.pinned.boundaries)
    if not len(words) or not (inside := units.within(output.pinned.scope)):
        return None
    spans, said, has = units.spans(), units.labels(output.marks), units.labels(gold)
    sure = {(one.start, one.label): one.confidence for one in (*output.marks, *output.rejected)}
    verdicts = []
    for pk in labels:
        parts = layer.labels[pk].stands_for | {pk}  # a model of one derived label gives that label itself
        for at in inside:
            found, wanted = bool(said[at] & parts), bool(has[at] & parts)
            if found or wanted:
                chances = [sure.get((spans[at][0], part), float(part in said[at])) for part in parts]
                chance = _either(chances, layer.stored_kind == SINGLE)
                verdicts.append(Verdict(*spans[at], pk, verdict_kind(found, wanted), chance))
    return sorted(verdicts)


def _passage_counts(words: Words, verdicts: Sequence[Verdict]) -> dict[str, Counts]:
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


def judge(
    layer: LayerDefinition,
    words: Words,
    output: Output,
    gold: Sequence[Marked],
    labels: Collection[int] | None = None,
) -> Judgement | None:
    verdicts = _verdicts(layer, words, output, gold, layer.settable() if labels is None else labels)
    if verdicts is None:
        return None
    return Judgement(verdicts, {"sentences": count(verdicts), **_passage_counts(words, verdicts)})


def objections(
    layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], least: float
) -> list[Objection]:
    def titles(labels: set[int]) -> str:
        return ", ".join(layer.labels[pk].title for pk in sorted(labels)) or _("no label")

    kinds = {EXTRA, MISSED} if output.exhaustive else {EXTRA}
    found = []
    verdicts = _verdicts(layer, words, output, gold, layer.settable()) or []
    for (start, end), group in groupby(verdicts, key=lambda verdict: verdict[:2]):
        here = list(group)
        wrong = [one for one in here if one.kind in kinds and one.label in output.labels]
        if not (sure := [one for one in wrong if one.confidence >= least]):
            continue
        has = {one.label for one in here if one.kind != EXTRA}
        proposed = has ^ {one.label for one in sure}
        if layer.stored_kind == SINGLE:  # the model's one choice replaces gold's, however sure it is of that
            proposed = {one.label for one in here if one.kind != MISSED}
        text = _("Gold has: {gold}. The model proposes: {model}.")
        found.append(
            Objection(
                max(sure, key=lambda one: one.confidence),
                text.format(gold=titles(has), model=titles(proposed)),
                [Ruled(start, end, sorted(has))],
                [Ruled(start, end, sorted(proposed))],
            )
        )
    return found


def held_out_scores(model: Model, records: Sequence[Record], progress: Progress) -> Any:
    classifier = loading.load(model)
    if not any(Sentences(record, classifier.target.scope_in(record)).texts for record in records):
        return []
    return evaluation.evaluate(classifier, records, progress)["scores"]


def caveats(card: Card) -> list[str]:
    return []
