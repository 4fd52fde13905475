"""The models that a project can use, each under a reference that a round can store."""

from dataclasses import dataclass, field
from functools import cache, cached_property

from django.db.models import QuerySet
from django.utils.translation import gettext as _

import segmenters
from annotator.core.errors import Refused
from annotator.documents.models import Document
from annotator.kinds import kind_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.outputs import Predictor
from annotator.learning.catalogue import archives
from annotator.learning.models import Favourite, Run, StoredModel
from annotator.projects.models import Layer
from segmenters.llm.settings import LLM
from segmenters.method import Method
from segmenters.store import registry
from segmenters.store.folders import Card, Model

MARKUP = "markup"  # not a model: the labels that a source's own markup implies
TAUGHT_BY = "labelled_by_model"  # in a card's data: the model whose marks it learnt in place of gold
UPLOADED = "uploaded"  # the method of a model that ran elsewhere


@dataclass
class Entry:
    reference: str
    title: str
    card: Card
    layer: Layer
    known: LayerDefinition = field(compare=False)  # today's labels, under the names that the model knows
    stored: StoredModel | None = None
    run: Run | None = None  # of a model that ran elsewhere: all that is here of it is its uploaded sheets

    @cached_property
    def _texts(self) -> frozenset[str]:
        return frozenset(self.card.texts)

    def has_seen(self, document: Document) -> bool:
        return not self._texts.isdisjoint([document.fingerprint, *document.former_fingerprints])

    def learnt_from(self, documents: QuerySet[Document]) -> list[Document]:
        """Those whose gold it can give away. A copy of a training text counts, whatever its name."""
        method = self.stored and methods_of(self.layer).get(self.method)
        if not self.stored or (method and not method.needs_gold):
            documents = documents.filter(golds__layer=self.layer, golds__ready=True)
        return [one for one in documents if self.has_seen(one)] if self._texts else []

    @property
    def method(self) -> str:
        return self.card.method.removeprefix(registry.TEMPLATE_PREFIX)

    @property
    def is_prompted(self) -> bool:
        return self.card.method == LLM

    @property
    def has_only_runs(self) -> bool:
        """Whatever needs its output takes that from its runs: it ran elsewhere, or each text costs tokens."""
        return bool(self.run) or self.is_prompted

    @cached_property
    def runs(self) -> list[Run]:
        """Of a model that `has_only_runs`, the latest first."""
        if self.is_prompted:
            return list(self.layer.runs.filter(reference=self.reference))
        return [self.run] if self.run else []

    @property
    def is_quick(self) -> bool:
        return self.method in self.layer.plugin.learning.OFFER.quick_methods

    @property
    def only_label(self) -> int | None:
        """The id of the one label that it was trained for, or 0 if that is gone. None for a whole layer."""
        if not (name := self.card.settings.get("target")):
            return None
        label = self.known.by_name().get(name)
        return label.id if label else 0

    @property
    def suggests(self) -> bool:
        """A model of one derived label cannot: nobody can set that label."""
        return self.only_label is None or self.only_label in self.known.settable()

    @property
    def lost_labels(self) -> list[str]:
        """Those that it knows and that the layer no longer has."""
        return [
            name for pk, name in (self.stored.labels if self.stored else []) if pk not in self.known.labels
        ]

    def open(self) -> Model:
        if self.run:
            raise Refused(_("Only this model's marks were uploaded, so it cannot be used on other texts."))
        if self.stored:
            return archives.read(self.stored.file, self.title)
        return self.layer.plugin.learning.open_built_in(self.reference)

    def load(self) -> Predictor:
        return self.layer.plugin.learning.load(self.known, self.open())


@cache
def _built_in_card(stored_kind: str, name: str) -> Card:
    return kind_of(stored_kind).learning.open_built_in(name).card


def methods_of(layer: Layer) -> dict[str, Method]:
    return registry.methods(layer.plugin.learning.OFFER.methods)


def method_for(layer: Layer, name: str) -> Method:
    return registry.find(name, layer.plugin.learning.OFFER.methods)


def best_method(layer: Layer) -> Method:
    return registry.best(layer.plugin.learning.OFFER.methods)


def favourite(layer: Layer) -> str:
    """The reference of the model that suggests unless a round says otherwise. Empty if there is none."""
    chosen = Favourite.objects.filter(layer=layer).values_list("reference", flat=True).first()
    return chosen or layer.plugin.learning.OFFER.default_model


def entry_of(stored: StoredModel, layer: Layer, today: LayerDefinition) -> Entry:
    known = today.as_known(stored.labels)
    return Entry(stored.reference, stored.name, Card(**stored.card), layer, known, stored)


def models_of(layer: Layer) -> dict[str, Entry]:
    """By reference, the favourite first."""
    stored_models, today = list(layer.stored_models.filter(run=None)), layer.definition()
    found = [
        Entry(name, name, _built_in_card(layer.kind, name), layer, today)
        for name in layer.plugin.learning.built_in_models(today)
    ]
    found += [entry_of(stored, layer, today) for stored in stored_models]
    for run in layer.runs.filter(reference="").order_by("id"):
        card = Card(UPLOADED, layer.plugin.learning.OFFER.methods, layer.name)
        found.append(Entry(run.key, run.title, card, layer, today, run=run))
    first = favourite(layer)
    return {entry.reference: entry for entry in sorted(found, key=lambda entry: entry.reference != first)}


def find_model(layer: Layer, reference: str) -> Entry:
    if entry := models_of(layer).get(reference):
        return entry
    raise Refused(_("This model does not exist any more. Choose another one."))


def markup_names(layer: Layer) -> list[str]:
    """The names under which a file's markup may speak of this layer."""
    return [layer.name, *layer.former_names] if layer.plugin.learning.OFFER.finds_passages else []


def suggesters(layer: Layer) -> dict[str, str]:
    """What can suggest: titles by reference, the default first."""
    found = {reference: entry.title for reference, entry in models_of(layer).items() if entry.suggests}
    names = markup_names(layer)
    if names and layer.project.documents.filter(source__suggested__has_any_keys=names).exists():
        markup = {MARKUP: _("the files' own markup")}
        return found | markup if favourite(layer) else markup | found
    return found


def load_segmenter(layer: Layer, reference: str) -> segmenters.Segmenter:
    return segmenters.load(find_model(layer, reference).open())
