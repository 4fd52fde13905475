"""Storing a model's marks for a round."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Round, Sheet, Suggestions
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.documents.texts import corrected_meanwhile, require_inside, words_of
from annotator.formats.checks import clean_name
from annotator.kinds.marks import Pinned, Suggestion
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log, require_still
from segmenters.sentences.doubt import is_doubtful


@transaction.atomic
def store_suggestions(
    manager: Member, round_: Round, document: Document, layer: Layer, model: str, marks: Sequence[Suggestion]
) -> int:
    """From a model that runs outside. Returns how many sheets will start from them: the untouched ones."""
    if locked(document).checksum != document.checksum:
        raise corrected_meanwhile()
    require_still(manager, Role.MANAGER)
    model = clean_name(model, _("A model's name"))
    sheets = round_.sheets.filter(document=document, layer=layer)
    vacancies = round_.vacancies.filter(document=document, layer=layer)
    if (dealt := sheets.first() or vacancies.first()) is None:
        raise Refused(_("The round does not have this document in this layer."))
    if str(layer.pk) in round_.suggesters:
        # Its sheets without suggestions are a control group, and must stay one.
        raise Conflict(_("The round has a model of its own for this layer."))
    for mark in marks:
        require_inside(document, mark.start, mark.end)
    kept = layer.plugin.editing.checked_suggestions(
        layer.definition(), words_of(document), dealt.pin.pinned if dealt.pin else Pinned(), marks
    )
    given = {"model": model, "marks": kept, "doubts": [one for one in kept if is_doubtful(one.confidence)]}
    stored, is_new = Suggestions.objects.get_or_create(
        round=round_, document=document, layer=layer, defaults=given
    )
    if (stored.model, stored.marks) != (model, kept):
        raise Conflict(_("The round has other suggestions for this document, and they never change."))
    if is_new:
        log(manager, phrase("added suggestions of {model} for {document}", model=model, document=document))
    vacancies.update(with_suggestions=True)
    untouched = sheets.filter(state=Sheet.State.WAITING, revision=0).update(with_suggestions=True)
    return untouched + sum(vacancy.places for vacancy in vacancies)
