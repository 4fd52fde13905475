"""The number of sentences."""

from django.utils.translation import gettext as _

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import BOUNDARY
from annotator.kinds.outputs import Output
from annotator.kinds.summaries import IN_SCOPE, Quantity, Summary, mean_doubt
from annotator.kinds.summaries import likeliest as likeliest
from segmenters.text.words import Words


def quantities(layer: LayerDefinition) -> list[Quantity]:
    return [Quantity("count:sentences", "count", _("Sentences"), BOUNDARY, IN_SCOPE)]


def summarise(layer: LayerDefinition, words: Words, output: Output) -> Summary:
    return {IN_SCOPE: len(output.marks) + 1 if len(words) else 0, **mean_doubt(output)}
