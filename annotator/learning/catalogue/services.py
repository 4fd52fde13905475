"""Adding, choosing and removing a project's models."""

from contextlib import suppress
from dataclasses import asdict
from itertools import count

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance, reveal_all
from annotator.annotation.models import OPEN
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.jobs.models import ACTIVE
from annotator.kinds.definition import LayerDefinition
from annotator.learning.applying.predictions import request_scores
from annotator.learning.catalogue.entries import Entry, find_model, models_of
from annotator.learning.models import Endpoint, Favourite, StoredModel
from annotator.projects.models import OVERSEERS, Label, Layer, Member
from annotator.projects.services import log, manage
from segmenters.store.folders import Card, Model


def followed(then: LayerDefinition, today: LayerDefinition) -> list[tuple[int, str]]:
    """The names that a model learnt, with today's ids: a label may have been merged while it trained."""
    found = []
    for pk, label in then.labels.items():
        heirs = [
            one.id
            for one in today.labels.values()
            if (one.role, one.parent) == (label.role, label.parent)
            and label.name in one.former_names
            and (one.id not in then.labels or label.name not in then.labels[one.id].former_names)
        ]
        found.append((pk if pk in today.labels or not heirs else heirs[-1], label.name))
    return found


def follow_merge(label: Label, into: Label) -> None:
    """What the models say for one label counts for the other from now on."""
    for stored in label.layer.stored_models.all():
        stored.labels = [(into.pk if pk == label.pk else pk, name) for pk, name in stored.labels]
        stored.save(update_fields=["labels"])


@transaction.atomic
def add_model(
    manager: Member,
    layer: Layer,
    name: str,
    card: Card,
    file: str,
    known: LayerDefinition,
    endpoint: Endpoint | None = None,
) -> StoredModel:
    """List a model whose file is stored, made when the layer was `known`. A taken name gets a number."""
    manage(manager)
    taken = {entry.title for entry in models_of(layer).values()}
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    name = next(one for one in names if one not in taken)
    stored = layer.stored_models.create(
        name=name,
        card=asdict(card),
        labels=followed(known, layer.definition()),
        file=file,
        endpoint=endpoint,
        member_id=manager.pk,
    )
    log(manager, phrase("added the model {model} to {layer}", model=name, layer=layer))
    if not endpoint:
        with suppress(Conflict):  # no gold, or a full queue: the leaderboard offers it again
            request_scores(manager, layer)
    return stored


@transaction.atomic
def choose_model(manager: Member, layer: Layer, reference: str) -> None:
    """For new rounds. One that is open keeps its model, so that all its sheets start alike."""
    manage(manager)
    entry = find_model(layer, reference)
    if not entry.suggests:
        raise Refused(_("This model knows only a derived label, which nobody can set, so it cannot suggest."))
    Favourite.objects.update_or_create({"reference": reference}, layer=layer)
    log(manager, phrase("chose the model {model} to suggest in {layer}", model=entry.title, layer=layer))


def release_reference(layer: Layer, reference: str) -> None:
    """Before a model or an uploaded run is removed."""
    unfinished = Q(sheets__state__in=OPEN) | Q(pk__in=layer.vacancies.values("round"))
    for round_ in layer.rounds.filter(unfinished).distinct():
        if reference in round_.suggesters.values():
            raise Conflict(_("This model suggests in {round}, which is not finished.").format(round=round_))
    Favourite.objects.filter(layer=layer, reference=reference).delete()


@transaction.atomic
def remove_model(manager: Member, layer: Layer, reference: str) -> None:
    manage(manager)
    entry = find_model(layer, reference)
    if entry.run:
        raise Refused(_("This model's marks were uploaded. Remove them under Runs."))
    if (stored := entry.stored) is None:
        raise Refused(_("A built-in model cannot be removed."))
    if layer.runs.filter(reference=reference, job__state__in=ACTIVE).exists():
        raise Conflict(_("A run of this model is under way. Let it finish, or cancel it."))
    release_reference(layer, reference)
    layer.predictions.filter(reference=reference).delete()
    stored.delete()
    transaction.on_commit(lambda: default_storage.delete(stored.file))
    log(manager, phrase("removed the model {model} from {layer}", model=stored.name, layer=layer))


def may_examine(member: Member, entry: Entry) -> bool:
    """A model holds the gold that it has learnt, and its card holds scores against the rest."""
    if not entry.stored:
        return True
    own = member.project.documents.filter(pk__in=glance(member).hidden)
    golds = entry.layer.golds.filter(final=True, document__in=own).values_list("document", flat=True)
    return reveal_all(member, [*golds, *(document.pk for document in entry.learnt_from(own))])


def take_out(member: Member, entry: Entry) -> Model:
    """For a download, or to run it on any text."""
    member.require(*OVERSEERS)
    if not may_examine(member, entry):
        raise Conflict(_("This model may rest on a document that you are still annotating. Finish first."))
    return entry.open()
