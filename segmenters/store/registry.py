"""Methods by name: Satzwerk's own, and those that other packages add through an entry point."""

import logging
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from types import ModuleType

from segmenters.errors import SatzwerkError
from segmenters.llm import settings as llm
from segmenters.method import LABELS, Method
from segmenters.text.record import SENTENCES
from segmenters.text.scheme import FIELDS, SPANS
from segmenters.translation import gettext as _

ENTRY_POINT_GROUP = "satzwerk.methods"
TEMPLATE_PREFIX = "template+"

# Each of these modules has METHODS, a list, and BEST, the names to train without being told, best first.
_TABLES = {
    SENTENCES: "segmenters.sentences.methods",
    LABELS: "segmenters.labels.methods",
    SPANS: "segmenters.spans.methods",
    FIELDS: "segmenters.fields.methods",
}

logger = logging.getLogger(__name__)


@cache
def _added_methods() -> list[Method]:
    found = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            method = entry.load()
            if not isinstance(method, Method):
                raise TypeError(f"{entry.value} is not a segmenters.method.Method")
        except Exception as error:  # one broken package must not take the other methods with it
            logger.warning("The added method %s cannot be loaded: %s", entry.name, error)
        else:
            found.append(method)
    return found


def kind_of(layer: str, layer_kind: str = "") -> str:
    """The kind of the methods for a layer of this name and kind."""
    if layer_kind in (SPANS, FIELDS):
        return layer_kind
    return SENTENCES if layer == SENTENCES else LABELS


def methods(kind: str = SENTENCES) -> dict[str, Method]:
    """Every method of a kind, installed or not. Another package cannot replace one of Satzwerk's."""
    table = {method.name: method for method in import_module(_TABLES[kind]).METHODS}
    for method in _added_methods():
        if method.kind == kind:
            table.setdefault(method.name, method)
    return table


def find(name: str, kind: str = SENTENCES) -> Method:
    """The method of this name. For sentences, `template+X` is X with the structure that `template` finds."""
    table = methods(kind)
    if name in table:
        return table[name]
    if name == llm.LLM and kind != SENTENCES:
        return llm.method_for(kind)
    if kind == SENTENCES and (inner := table.get(name.removeprefix(TEMPLATE_PREFIX))):
        return replace(inner, name=name, title=f"{table['template'].title} + {inner.title}")
    raise SatzwerkError(
        _('There is no method "{name}" for {kind}. Choose one of: {methods}.').format(
            name=name, kind=kind, methods=", ".join(table)
        )
    )


def best(kind: str = SENTENCES) -> Method:
    """The best method of a kind that can be trained with what is installed."""
    ranked = [find(name, kind) for name in import_module(_TABLES[kind]).BEST]
    return next((method for method in ranked if not method.missing()), ranked[-1])


def require(method: Method, to_train: bool) -> None:
    if advice := method.missing(to_train):
        raise SatzwerkError(advice)


def implementation(method: Method, to_train: bool) -> ModuleType:
    require(method, to_train)
    return import_module(method.module)
