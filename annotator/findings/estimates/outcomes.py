"""What can be asked of a layer, in a lawyer's words."""

from django.utils.translation import gettext as _

from annotator.core.errors import Conflict
from annotator.kinds.summaries import Quantity
from annotator.projects.models import Layer

RANGES = {"any": (0, 1), "share": (0, 1), "count": (0, None), "number": (None, None)}
_ONE_ANSWER = ("choice", "yes_no", "scale")  # the types of field that put each document into one group


def outcomes_of(layer: Layer) -> list[Quantity]:
    return [one for one in layer.plugin.summaries.quantities(layer.definition()) if one.type in RANGES]


def outcome_of(layer: Layer, key: str) -> Quantity:
    if found := next((one for one in outcomes_of(layer) if one.key == key), None):
        return found
    raise Conflict(_("The label or answer that is asked for was removed, or merged into another."), "gone")


def title_of(outcome: Quantity) -> str:
    return {
        "any": _("Share of documents with “{label}”"),
        "share": _("Mean share of a document’s sentences with “{label}”"),
        "count": _("Mean number of “{label}” in a document"),
        "number": _("Mean of “{label}”"),
    }[outcome.type].format(label=outcome.title)


def grouping_fields(layer: Layer) -> dict[int, str]:
    labels = layer.definition().labels
    return {pk: label.title for pk, label in labels.items() if label.question.type in _ONE_ANSWER}
