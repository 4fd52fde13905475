"""A manager's own rules, for sentences or for labels: trying them on gold, and saving them as a model."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

import segmenters
from annotator.core.errors import Refused
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.learning.applying import predictions
from annotator.learning.catalogue import archives
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.entries import RULES
from annotator.learning.catalogue.services import add_model
from annotator.learning.evaluation import verdicts
from annotator.learning.models import StoredModel
from annotator.learning.training import corpus
from annotator.learning.training.services import checked_settings, method_for
from annotator.projects.layers import scheme_of
from annotator.projects.models import Layer, Member, Role
from segmenters import labels
from segmenters.labels import rules as label_rules
from segmenters.method import Settings, Training
from segmenters.scoring.boundaries import Counts
from segmenters.store import loading
from segmenters.store.folders import Card, Model

TRIAL_CHARACTERS = 600_000
TRIAL_SECONDS = 20
EXAMPLES = 8  # of each kind of error


@dataclass
class Trial:
    total: int  # the documents with gold
    documents: int = 0  # those that were tried
    counts: dict[Any, Counts] = field(default_factory=lambda: defaultdict(Counts))  # by label, or "strict"
    examples: dict[str, list[dict[str, Any]]] = field(
        default_factory=lambda: {verdicts.EXTRA: [], verdicts.MISSED: []}
    )


def latest_settings(layer: Layer) -> Settings:
    """Those of the last saved rules, else of the built-in ones that fit the layer."""
    found = [entry for entry in catalogue.entries(layer).values() if entry.card.method == RULES]
    latest = max(found, key=lambda entry: entry.stored.pk if entry.stored else 0, default=None)
    return method_for(layer, RULES).settle(latest.card.settings if latest else {})


def example(layer: Layer) -> str:
    if not layer.has_labels:
        return "Anlage <number> // <upper>\n<newline> Leitsatz : //\n; // sonst|ferner"
    name = layer.labels.values_list("name", flat=True).first() or "label"
    return f"{name}: milderes Mittel|gleich wirksam\n{name}: verhältnismäßig UNLESS verhältnismäßig gering"


def _model(layer: Layer, settings: Settings) -> Model:
    """Rules learn nothing, so their card names no text. A faulty rule is refused here."""
    method = method_for(layer, RULES)
    model = Model(Card(RULES, method.kind, layer.name, checked_settings(method, settings)))
    if layer.has_labels:
        scheme = scheme_of(layer.project)
        model.files = label_rules.train(
            Training([], model.card.settings, layer=scheme[layer.name], scheme=scheme)
        )
    loading.build(model)
    return model


def save_rules(manager: Member, layer: Layer, settings: Settings) -> StoredModel:
    """Each version is a model of its own, so that a round's suggestions can always be traced."""
    manager.require(Role.MANAGER)
    model = _model(layer, settings)
    with archives.storing(model) as file:
        return add_model(manager, layer, _("Own rules"), model.card, file)


def _sample(documents: list[Document]) -> Iterator[Document]:
    """Always the same documents, as many as a page can wait for."""
    room = TRIAL_CHARACTERS
    for document in sorted(documents, key=lambda document: document.checksum):
        if document.length <= room:
            room -= document.length
            yield document


class _Hurried(labels.Classifier):
    """Rules that give up at a deadline: many patterns can each stay just under their own time limit."""

    def __init__(self, rules: labels.Classifier) -> None:
        super().__init__(rules.target)
        self.rules, self.deadline = rules, time.monotonic() + TRIAL_SECONDS

    def judge(self, texts: list[str]) -> Any:
        parts = []
        for text in texts:
            if time.monotonic() > self.deadline:
                raise Refused(
                    _("These rules are too slow to try here. Simplify them, or save them to score them.")
                )
            parts.append(self.rules.judge([text]))
        return tuple(np.vstack(column) for column in zip(*parts, strict=True))


def try_rules(manager: Member, layer: Layer, settings: Settings) -> Trial:
    manager.require(Role.MANAGER)
    model = _model(layer, settings)
    predictor: Any = _Hurried(labels.load(model)) if layer.has_labels else segmenters.load(model)
    documents = list(corpus.gold_documents(manager, layer))
    sample, trial = list(_sample(documents)), Trial(len(documents))
    golds, grounds = final_marks(layer, sample), corpus.grounds(layer, sample)
    known = {label.pk: label for label in verdicts.labels_by_name(layer).values()}
    for document in sample:
        words, record, marks = words_of(document), predictions.record_of(document), golds[document.pk]
        if layer.has_labels:
            output = predictions.label_output(predictor, record, grounds[document.pk])
            found = verdicts.label_verdicts(words, output, marks, known.values())
            counts: dict[Any, Counts] = {
                label: verdicts.count(one for one in found if one.label == pk) for pk, label in known.items()
            }
        else:
            output = predictions.boundary_output(predictor, record)
            found = verdicts.boundary_verdicts(output, marks)
            strict, lenient = verdicts.boundary_counts(words, output, marks).values()
            counts = {_("Strict"): strict, _("Lenient"): lenient}
        trial.documents += 1
        for key, some in counts.items():
            trial.counts[key] += some
        for one in found:
            label = known.get(one.label)
            if (
                one.kind != verdicts.RIGHT
                and len(trial.examples[one.kind]) < EXAMPLES
                and not (label and label.derived)
            ):
                place = verdicts.quoted(words, one)
                trial.examples[one.kind].append({"document": document, "label": label, "excerpt": place})
    return trial
