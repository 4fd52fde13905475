"""Adding, choosing and removing a project's models."""

from contextlib import suppress
from dataclasses import asdict
from itertools import count

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_all
from annotator.annotation.models import OPEN
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.learning.applying.predictions import request_scores
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.entries import Entry
from annotator.learning.models import Favourite, StoredModel
from annotator.projects.models import OVERSEERS, Layer, Member
from annotator.projects.services import log, manage
from segmenters.store.folders import Card, Model


@transaction.atomic
def add_model(manager: Member, layer: Layer, name: str, card: Card, file: str) -> StoredModel:
    """List a model whose file is stored whole. A name that is taken gets a number."""
    manage(manager)
    taken = {entry.title for entry in catalogue.all_entries(layer).values()}
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    name = next(one for one in names if one not in taken)
    stored = layer.stored_models.create(
        name=name, card=asdict(card), labels=catalogue.plain_labels(layer), file=file, member_id=manager.pk
    )
    log(manager, phrase("added the model {model} to {layer}", model=name, layer=layer))
    with suppress(Conflict):  # no gold, or a full queue: the leaderboard offers it again
        request_scores(manager, layer)
    return stored


@transaction.atomic
def choose_model(manager: Member, layer: Layer, reference: str) -> None:
    """For new rounds. One that is open keeps its model, so that all its sheets start alike."""
    manage(manager)
    entry = catalogue.find(layer, reference)
    if not entry.suggests:
        raise Refused(_("This model knows only a derived label, which nobody can set, so it cannot suggest."))
    Favourite.objects.update_or_create({"reference": reference}, layer=layer)
    log(manager, phrase("chose the model {model} to suggest in {layer}", model=entry.title, layer=layer))


@transaction.atomic
def remove_model(manager: Member, layer: Layer, reference: str) -> None:
    manage(manager)
    entry = catalogue.all_entries(layer).get(reference) or catalogue.find(layer, reference)
    if (stored := entry.stored) is None:
        raise Refused(_("A built-in model cannot be removed."))
    for round_ in layer.rounds.filter(sheets__state__in=OPEN).distinct():
        if reference in round_.suggesters.values():
            raise Conflict(_("This model suggests in {round}, which is not finished.").format(round=round_))
    Favourite.objects.filter(layer=layer, reference=reference).delete()
    layer.predictions.filter(reference=reference).delete()
    stored.delete()
    transaction.on_commit(lambda: default_storage.delete(stored.file))
    log(manager, phrase("removed the model {model} from {layer}", model=stored.name, layer=layer))


def take_out(member: Member, entry: Entry) -> Model:
    """A model for download. It holds what it learned from gold, and its card holds scores against gold."""
    member.require(*OVERSEERS)
    golds = (
        entry.stored.layer.golds.filter(final=True).values_list("document", flat=True) if entry.stored else []
    )
    if not reveal_all(member, golds):
        raise Conflict(_("This model may rest on a document that you are still annotating. Finish first."))
    return entry.open()
