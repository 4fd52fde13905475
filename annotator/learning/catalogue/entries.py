"""The models that a project can use, each under a reference that a round can store."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from django.utils.translation import gettext as _

import segmenters
from annotator.core.errors import Refused
from annotator.documents.models import Document
from annotator.learning.catalogue import archives
from annotator.learning.models import Favourite, StoredModel
from annotator.projects.layers import scheme_of
from annotator.projects.models import Layer
from segmenters import labels
from segmenters.labels import loading as label_loading
from segmenters.labels.target import Target
from segmenters.sentences.methods import DEFAULT_MODEL
from segmenters.store import loading, registry
from segmenters.store.folders import Card, Model
from segmenters.text.record import SENTENCES

MARKUP = "markup"  # not a model: the labels that a source's own markup implies
RULES = "rules"

# These sentence methods need neither torch nor another program, so a page may run them.
_QUICK_METHODS = {RULES, "template", "punkt", "crf", "network"}


@dataclass
class Entry:
    reference: str
    title: str
    card: Card
    stored: StoredModel | None = None
    suggests: bool = True  # a model of one derived label cannot: nobody can set that label
    outdated: bool = False  # a label that it knows by name has been renamed, merged or removed

    @cached_property
    def _texts(self) -> frozenset[str]:
        return frozenset(self.card.texts)

    def has_seen(self, document: Document) -> bool:
        return document.fingerprint in self._texts

    @property
    def is_quick(self) -> bool:
        method = self.card.method.removeprefix(registry.TEMPLATE_PREFIX)
        return self.card.kind == SENTENCES and method in _QUICK_METHODS

    def open(self) -> Model:
        if self.stored:
            return archives.read(self.stored.file, self.title)
        return _open_built_in(self.reference, self.card.kind != SENTENCES)


def _open_built_in(name: str, has_labels: bool) -> Model:
    return (label_loading if has_labels else loading).open_model(name)


@cache
def _built_in_card(name: str, has_labels: bool) -> Card:
    return _open_built_in(name, has_labels).card


def favourite(layer: Layer) -> str:
    """The reference of the model that suggests unless a round says otherwise. Empty if there is none."""
    chosen = Favourite.objects.filter(layer=layer).values_list("reference", flat=True).first()
    return chosen or ("" if layer.has_labels else DEFAULT_MODEL)


def plain_labels(layer: Layer) -> list[list[Any]]:
    return [[pk, name] for pk, name in layer.labels.filter(derived=False).values_list("pk", "name")]


def entries(layer: Layer) -> dict[str, Entry]:
    """The models that can be used. An outdated one would be scored wrongly, and mislead the audit."""
    return {reference: entry for reference, entry in all_entries(layer).items() if not entry.outdated}


def all_entries(layer: Layer) -> dict[str, Entry]:
    """By reference, the favourite first."""
    today = plain_labels(layer)
    plain = [name for _pk, name in today]
    names = labels.model_names(plain) if layer.has_labels else loading.model_names()
    found = [Entry(name, name, _built_in_card(name, layer.has_labels)) for name in names]
    for stored in layer.stored_models.all():
        card = Card(**stored.card)
        suggests = not layer.has_labels or card.settings.get("target", "") in ("", *plain)
        outdated = any(label not in today for label in stored.labels)
        found.append(Entry(stored.reference, stored.name, card, stored, suggests, outdated))
    first = favourite(layer)
    return {entry.reference: entry for entry in sorted(found, key=lambda entry: entry.reference != first)}


def find(layer: Layer, reference: str) -> Entry:
    if entry := entries(layer).get(reference):
        return entry
    raise Refused(_("This model does not exist any more. Choose another one."))


def choices(layer: Layer) -> dict[str, str]:
    """What can suggest: titles by reference, the default first."""
    found = {reference: entry.title for reference, entry in entries(layer).items() if entry.suggests}
    if layer.has_labels and layer.project.documents.filter(source__suggested__has_key=layer.name).exists():
        markup = {MARKUP: _("the files' own markup")}
        return found | markup if favourite(layer) else markup | found
    return found


def load_segmenter(layer: Layer, reference: str) -> segmenters.Segmenter:
    return segmenters.load(find(layer, reference).open())


def load_classifier(layer: Layer, reference: str) -> labels.Classifier:
    """With the layer's derived labels as they are today."""
    classifier = labels.load(find(layer, reference).open())
    own, today = classifier.target, Target.of(scheme_of(layer.project), layer.name)
    derived = {name: group for name, group in today.derived.items() if set(group) <= set(own.labels)}
    single = today.single if reference in labels.model_names() else own.single  # built-in rules fit any kind
    classifier.target = replace(own, derived=derived, single=single)
    return classifier
