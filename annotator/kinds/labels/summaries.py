"""For each label, its passages and its sentences. Both count within the scope."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Suggestion, labelled
from annotator.kinds.outputs import Output
from annotator.kinds.stretches import intersection
from annotator.kinds.summaries import (
    IN_SCOPE,
    Quantity,
    Summary,
    chances,
    count_of,
    mean_doubt,
    presence_and_count,
)
from annotator.kinds.units import Units
from segmenters.text.passages import merged, passages
from segmenters.text.words import WORD, Words

_TELLING = 4  # words. A shorter sentence is mostly a margin number or a heading


def quantities(layer: LayerDefinition) -> list[Quantity]:
    return [
        quantity
        for pk, label in layer.labels.items()
        for quantity in (
            *presence_and_count(label),
            Quantity(f"share:{pk}", "share", label.title, pk, f"s{pk}", IN_SCOPE),
        )
    ]


def _is_telling(text: str, start: int, end: int) -> bool:
    spelt = (word for word in WORD.finditer(text, start, end) if word[0].isalpha())
    return len([*islice(spelt, _TELLING)]) == _TELLING


def likeliest(words: Words, places: Sequence[Suggestion]) -> Suggestion:
    ranked = sorted(places, key=lambda one: -one.confidence)
    return next((one for one in ranked if _is_telling(words.text, one.start, one.end)), ranked[0])


def summarise(layer: LayerDefinition, words: Words, output: Output) -> Summary:
    units, scope = Units.of(words, output.pinned.boundaries), output.pinned.scope
    inside = set(units.within(scope)) if len(words) else set()
    allowed = merged([(0, len(words))] if scope is None else words.inside(scope))
    stored, weighed = passages(words, labelled(output.marks)), defaultdict(list)
    for one in (*output.marks, *output.rejected):
        weighed[one.label].append(one)
    found: Summary = {IN_SCOPE: len(inside), **mean_doubt(output)}
    for pk, label in layer.labels.items():
        parts = label.stands_for | {pk}  # a model of one derived label gives that label itself
        if places := [one for part in parts for one in weighed[part]]:
            found |= chances(pk, places, likeliest(words, places))
        if runs := intersection(merged(run for part in parts for run in stored.get(part, [])), allowed):
            found[count_of(pk)] = len(runs)
            found[f"s{pk}"] = len(inside.intersection(units.within_words(runs)))
    return found
