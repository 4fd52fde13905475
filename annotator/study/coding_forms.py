"""Changing a field in mid-study, together with what that does to gold."""

from typing import Any

from django.db import transaction

from annotator.curation.gold import hold, refresh
from annotator.curation.queries import gold_of
from annotator.kinds.definition import Question
from annotator.projects import coding_forms
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import manage
from annotator.study.labels import lock_layer


@transaction.atomic
def save_field(
    manager: Member, layer: Layer, field: Label | None, name: str, question: Question, **more: Any
) -> Label:
    """With another condition, sheets can differ where they did not. Final gold stands against that."""
    manage(manager)
    before = field and coding_forms.fields_of(layer).filter(pk=field.pk).first()
    documents = lock_layer(layer) if before and before.question != question else []
    saved = coding_forms.save_field(manager, layer, field, name, question, **more)
    for gold in (gold_of(document, layer) for document in documents):
        if gold.pk and before and before.question[1:] != question[1:]:
            if before.question.when != question.when:
                hold(gold)
            refresh(gold, marks_changed=True)
    return saved
