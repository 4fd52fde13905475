"""A manager's own rules: trying them on gold, and saving them as a model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, sources_of, words_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.outputs import EXTRA, MISSED, RIGHT, RULES, Judgement, count
from annotator.learning.applying.running import pinned_by_gold
from annotator.learning.catalogue import archives
from annotator.learning.catalogue.entries import Entry, method_for, models_of
from annotator.learning.catalogue.services import add_model
from annotator.learning.evaluation.quoting import quoted
from annotator.learning.models import StoredModel
from annotator.learning.training.corpus import gold_documents, snapshot
from annotator.learning.training.services import checked_settings
from annotator.projects.models import Layer, Member, Role
from segmenters.labels.rules import OutOfTime, time_limit
from segmenters.method import Settings, Training
from segmenters.scoring.boundaries import Counts
from segmenters.store import loading, registry
from segmenters.store.folders import Card, Model
from segmenters.text.scheme import Scheme

TRIAL_CHARACTERS = 600_000
TRIAL_SECONDS = 20
EXAMPLES = 8  # of each kind of error


@dataclass
class Trial:
    total: int  # the documents with gold
    documents: int = 0  # those that were tried
    by_label: dict[int, Counts] = field(default_factory=lambda: defaultdict(Counts))
    overall: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))  # by measure
    examples: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: {EXTRA: [], MISSED: []})


def latest_rules(layer: Layer) -> Entry | None:
    """The last saved ones, else the built-in ones that fit the layer."""
    found = [entry for entry in models_of(layer).values() if entry.card.method == RULES]
    return max(found, key=lambda entry: entry.stored.pk if entry.stored else 0, default=None)


def latest_settings(layer: Layer) -> Settings:
    """With today's names of the labels. A line for one that was removed becomes a comment."""
    if (latest := latest_rules(layer)) is None:
        return method_for(layer, RULES).defaults
    today = layer.definition().labels
    names = {name: today[label.id].name for name, label in latest.known.by_name().items()}

    def followed(line: str) -> str:
        name, colon, rest = line.partition(": " if ": " in line else ":")
        if colon and name.strip() in names:
            return names[name.strip()] + colon + rest
        return f"# {line}" if name.strip() in latest.lost_labels else line

    return {
        name: [*map(followed, value)] if isinstance(value, list) else value
        for name, value in method_for(layer, RULES).settle(latest.card.settings).items()
    }


def _model(layer: Layer, scheme: Scheme, settings: Settings) -> Model:
    """Rules learn nothing, so their card names no text. A faulty rule is refused here."""
    method = method_for(layer, RULES)
    model = Model(Card(RULES, method.kind, layer.name, checked_settings(method, settings)))
    if method.learns:
        training = Training([], model.card.settings, layer=scheme[layer.name], scheme=scheme)
        model.files = registry.implementation(method, to_train=True).train(training)
    loading.build(model)
    return model


def save_rules(manager: Member, layer: Layer, settings: Settings) -> StoredModel:
    """Each version is a model of its own, so that a round's suggestions can always be traced."""
    manager.require(Role.MANAGER)
    scheme, layers = snapshot(layer.project)
    model = _model(layer, scheme, settings)
    with archives.storing(model) as file:
        return add_model(manager, layer, _("Own rules"), model.card, file, layers[layer.pk])


def _sample(documents: list[Document]) -> Iterator[Document]:
    """Always the same documents, as many as a page can wait for."""
    room = TRIAL_CHARACTERS
    for document in sorted(documents, key=lambda document: document.checksum):
        if document.length <= room:
            room -= document.length
            yield document


def _add(trial: Trial, layer: LayerDefinition, document: Document, judged: Judgement) -> None:
    for measure, counts in judged.counts.items():
        trial.overall[measure] += counts
    for one in judged.verdicts:
        label = layer.labels.get(one.label)
        if one.kind != RIGHT and len(trial.examples[one.kind]) < EXAMPLES:
            place = quoted(words_of(document), one)
            example = {"document": document, "label": label and label.title, "excerpt": place}
            trial.examples[one.kind].append(example)


def _try(trial: Trial, layer: Layer, settings: Settings, sample: list[Document]) -> None:
    scheme, layers = snapshot(layer.project)
    learning, definition = layer.plugin.learning, layers[layer.pk]
    predict = learning.load(definition, _model(layer, scheme, settings))
    golds, pins, sources = final_marks(layer, sample), pinned_by_gold(layer, sample), sources_of(sample)
    labels = [pk for pk, label in definition.labels.items() if not label.role]
    for document in sample:
        output = predict(bare_record(document, sources[document.pk]), pins[document.pk])
        compared = (definition, words_of(document), output, golds.get(document.pk, []))
        trial.documents += 1
        if (each := learning.judge(*compared, labels)) is None:
            continue
        for pk in labels:
            trial.by_label[pk] += count(one for one in each.verdicts if one.label == pk)
        # Together, only what the rules can set: no derived label, and no link.
        _add(trial, definition, document, learning.judge(*compared, definition.settable()) or each)


def try_rules(manager: Member, layer: Layer, settings: Settings) -> Trial:
    manager.require(Role.MANAGER)
    documents = list(gold_documents(manager, layer))
    trial = Trial(len(documents))
    try:
        with time_limit(TRIAL_SECONDS):
            _try(trial, layer, settings, list(_sample(documents)))
    except OutOfTime:
        message = _("These rules are too slow to try here. Simplify them, or save them to score them.")
        raise Refused(message) from None
    return trial
