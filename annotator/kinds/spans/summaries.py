"""For each label, its spans or links within the scope. A span is never rounded to sentences."""

from collections import defaultdict

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.outputs import Output
from annotator.kinds.spans.shapes import in_scope
from annotator.kinds.summaries import Quantity, Summary, chances, count_of, mean_doubt, presence_and_count
from annotator.kinds.summaries import likeliest as likeliest
from segmenters.text.words import Words


def quantities(layer: LayerDefinition) -> list[Quantity]:
    return [quantity for label in layer.labels.values() for quantity in presence_and_count(label)]


def summarise(layer: LayerDefinition, words: Words, output: Output) -> Summary:
    by_label, found = defaultdict(list), mean_doubt(output)
    for mark in output.marks:
        if in_scope(words, mark, output.pinned.scope):
            by_label[mark.label].append(mark)
    for pk, label in layer.labels.items():
        if marks := [mark for part in label.stands_for for mark in by_label[part]]:
            found |= {count_of(pk): len(marks), **chances(pk, marks, likeliest(words, marks))}
    return found
