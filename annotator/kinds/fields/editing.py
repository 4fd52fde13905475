from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.form import CANNOT_TELL, NO_WORDS, Field, Form, supporting
from annotator.kinds.marks import Detail, Marked, Pinned, Suggestion
from annotator.kinds.protocol import Change, Edit, SheetMarks
from segmenters.text.words import Words

CHANGES: tuple[str, ...] = ("answer",)


def apply(layer: LayerDefinition, words: Words, sheet: SheetMarks, change: Change) -> Edit:
    field = Form(layer).field(change.label)
    removed = [mark for mark in sheet.everything() if mark.label == field.id]
    if not change.on:
        return Edit(removed, [], phrase("took back the answer to “{field}”", field=field.title), NO_WORDS)
    span, detail = supporting((change.start, change.end)), field.checked(change.detail)
    if not any(old.detail == detail and old[:2] != span for old in removed):
        text = phrase("answered “{field}”: {answer}", field=field.title, answer=in_words(field, detail))
    elif span == NO_WORDS:
        text = phrase("removed the supporting words of “{field}”", field=field.title)
    else:
        text = phrase("pointed to supporting words for “{field}”", field=field.title)
    return Edit(removed, [Marked(*span, field.id, detail)], text, span)


def in_words(field: Field, detail: Detail) -> str:
    if detail == CANNOT_TELL:
        return phrase("cannot tell")
    if field.options or not detail:
        titles = [option.title for pk, option in field.options.items() if pk in detail]
        return ", ".join(titles) or phrase("none of these")
    if isinstance(detail[0], bool):
        return phrase("yes") if detail[0] else phrase("no")
    return Truncator(str(detail[0])).chars(200, "…")


def check_finished(layer: LayerDefinition, sheet: SheetMarks) -> None:
    form, marks = Form(layer), sheet.everything()
    answered = form.counted(marks)
    if missing := [one.title for one in form.asked(marks) if one.spec.required and one.id not in answered]:
        message = _("These fields still need an answer: {fields}. If you do not see them, reload the page.")
        raise Refused(message.format(fields=", ".join(missing)), "incomplete")


def checked_suggestions(
    layer: LayerDefinition, words: Words, pinned: Pinned, marks: Sequence[Suggestion]
) -> list[Suggestion]:
    form = Form(layer)
    if len({mark.label for mark in marks}) < len(marks):
        raise Refused(_("A field can have only one suggested answer."))
    return sorted(
        Suggestion(*supporting((start, end)), label, confidence, form.field(label).checked(detail))
        for start, end, label, confidence, detail in marks
    )
