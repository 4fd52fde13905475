"""Segmenting a text that is not stored."""

from typing import Any

from django.utils.translation import gettext as _

import segmenters
from annotator.annotation.blindness import unfinished_documents
from annotator.core.errors import Refused
from annotator.documents.texts import words_of
from annotator.learning.catalogue.entries import find_model, models_of
from annotator.learning.catalogue.services import take_out
from annotator.projects.layers import sentence_layer
from annotator.projects.models import OVERSEERS, Member
from segmenters.sentences.doubt import is_doubtful

MAX_CHARACTERS = 100_000
_PROBE = 200  # characters


def quick_models(member: Member) -> dict[str, str]:
    found = models_of(sentence_layer(member.project))
    return {reference: entry.title for reference, entry in found.items() if entry.is_quick}


def refuse_own_sheet(member: Member, text: str) -> None:
    """Keeps someone from seeing a model's output on their own open sheet by oversight."""
    squeezed = "".join(text.split())
    probe = squeezed[max(0, len(squeezed) - _PROBE) // 2 :][:_PROBE]
    hidden = member.project.documents.filter(pk__in=unfinished_documents(member))
    if probe and any(probe in "".join(words_of(document).text.split()) for document in hidden):
        raise Refused(_("This text is from a document that you are still annotating. Finish it first."))


def segment_pasted(member: Member, text: str, model: str) -> list[dict[str, Any]]:
    member.require(*OVERSEERS)
    text = text.replace("\r\n", "\n")  # a browser sends two characters for each line break
    if len(text) > MAX_CHARACTERS:
        raise Refused(_("This text is too long for this page. Shorten it, or upload it as a document."))
    if model not in quick_models(member):
        raise Refused(_("This model does not exist any more. Choose another one."))
    refuse_own_sheet(member, text)
    found = segmenters.load(take_out(member, find_model(sentence_layer(member.project), model))).segment(text)
    return [
        {"text": text[start:end], "confidence": sure, "doubtful": is_doubtful(sure)}
        for start, end, sure in found
    ]
