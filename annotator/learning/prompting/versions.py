"""Drafting a prompt, saving it as a model of its own, and trying it on a few documents."""

import json
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance, reveal
from annotator.core.errors import Refused
from annotator.curation.queries import final_marks
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.learning.applying import runs, scopes
from annotator.learning.catalogue import archives
from annotator.learning.catalogue.entries import Entry, find_model, models_of
from annotator.learning.catalogue.services import add_model
from annotator.learning.models import Endpoint, Run, StoredModel
from annotator.learning.prompting.metering import forecast
from annotator.learning.training import corpus
from annotator.projects.models import Layer, Member, Project, Role
from segmenters.llm import coders, prompts
from segmenters.llm.settings import LLM, LOCAL_SETTINGS
from segmenters.method import Settings

TRIED = 3
MOST_EXAMPLE_DOCUMENTS = 5
RELEASE_FILE = "language-models.json"


def versions_of(layer: Layer) -> list[Entry]:
    """The latest first."""
    found = {
        entry.stored.pk: entry for entry in models_of(layer).values() if entry.stored and entry.is_prompted
    }
    return [found[pk] for pk in sorted(found, reverse=True)]


def _example_documents(manager: Member, layer: Layer) -> list[Document]:
    """Few that show many labels, since each is lost to the scores."""
    candidates = list(corpus.gold_documents(manager, layer).order_by("fingerprint")[:200])
    golds = final_marks(layer, candidates)
    lacking = {one: {mark.label for mark in golds.get(one.pk, []) if mark.end} for one in candidates}
    chosen: list[Document] = []
    while any(lacking.values()) and len(chosen) < MOST_EXAMPLE_DOCUMENTS:
        chosen.append(max(lacking, key=lambda one: len(lacking[one])))
        lacking = {one: labels - lacking[chosen[-1]] for one, labels in lacking.items()}
    return chosen


def draft(manager: Member, layer: Layer, with_examples: bool) -> tuple[str, list[Document]]:
    """The prompt, and the documents that its examples come from."""
    manager.require(Role.MANAGER)
    documents = _example_documents(manager, layer) if with_examples else []
    scheme, layers = corpus.snapshot(layer.project)
    gold, guidelines = corpus.records_for(layer, layers, documents), layer.project.guidelines.last()
    return prompts.draft(
        scheme[layers[layer.pk].name], guidelines.text if guidelines else "", gold
    ), documents


def _trial_documents(
    manager: Member, layer: Layer, with_gold: bool, examples: Sequence[int]
) -> list[Document]:
    """Those of earlier trials come first, so that versions can be compared and no further gold is lost."""
    documents = glance(manager).documents.exclude(pk__in=examples).order_by("fingerprint")
    if (
        layer.scope
        and (scoped := documents.exclude(pk__in=scopes.without_gold(layer.scope.layer, documents))).exists()
    ):
        documents = scoped
    bare = scopes.without_gold(layer, documents)
    coded = documents.exclude(pk__in=bare)
    earlier = {text for entry in versions_of(layer) for text in entry.card.data["tried_on"]}
    wanted, others = (coded, bare) if with_gold else (bare, coded)
    parts = [one for part in (wanted, others) for one in (part.filter(fingerprint__in=earlier), part)]
    return [*dict.fromkeys(document for part in parts for document in part[:TRIED])][:TRIED]


def save_and_try(
    manager: Member,
    layer: Layer,
    name: str,
    endpoint: Endpoint,
    settings: Settings,
    examples: Sequence[int],
    with_gold: bool,
) -> Run:
    """Whoever wrote this version may have learnt from the examples and the trials of all earlier ones."""
    manager.require(Role.MANAGER)
    if not (tried := _trial_documents(manager, layer, with_gold, examples)):
        raise Refused(_("There is no document to try it on. Upload some first."))
    scheme, layers = corpus.snapshot(layer.project)
    model = coders.prompted(scheme, layers[layer.pk].name, settings | {"model": endpoint.model})
    card = model.card
    shown = reveal(manager, examples).documents.filter(pk__in=examples).values_list("fingerprint", flat=True)
    earlier = [text for one in versions_of(layer) for text in (*one.card.texts, *one.card.data["tried_on"])]
    card.texts = sorted({*shown, *earlier})
    card.data = {"endpoint": endpoint.url, "tried_on": [document.fingerprint for document in tried]}
    card.settings = {key: value for key, value in card.settings.items() if key not in LOCAL_SETTINGS}
    with archives.storing(model) as file, transaction.atomic():
        stored = add_model(manager, layer, name, card, file, layers[layer.pk], endpoint)
        ids = tuple(document.pk for document in tried)
        budget = forecast(find_model(layer, stored.reference), Document.objects.filter(pk__in=ids)).budget
        return runs.start_run(manager, layer, stored.reference, Filter(documents=ids), None, False, budget)


def for_a_release(project: Project) -> Iterator[tuple[str, list[bytes]]]:
    """A file with every prompt that has been run, if there is any."""
    found = [
        {
            "name": stored.name,
            "layer": stored.layer.name,
            "created": stored.created_at.isoformat(timespec="seconds"),
            **{key: stored.card["settings"][key] for key in ("model", "temperature", "window", "max_tokens")},
            "prompt": stored.card["settings"]["prompt"],
            "runs": [
                {
                    "name": run.title,
                    "started": run.created_at.isoformat(timespec="seconds"),
                    "documents": run.sheets.count(),
                }
                | run.usage
                for run in stored.layer.runs.filter(reference=stored.reference).order_by("id")
            ],
        }
        for stored in StoredModel.objects.filter(layer__project=project, card__method=LLM)
    ]
    if found:
        yield RELEASE_FILE, [json.dumps(found, ensure_ascii=False, indent=1).encode()]
