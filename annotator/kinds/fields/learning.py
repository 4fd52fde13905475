from collections.abc import Collection, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.core.errors import Refused
from annotator.core.phrases import translate, wording_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.editing import in_words
from annotator.kinds.fields.form import CANNOT_TELL, FIELD, NO_WORDS, Field, Form, supporting
from annotator.kinds.marks import AnyMark, Marked, Pinned, Ruled, Suggestion
from annotator.kinds.outputs import (
    EXTRA,
    MISSED,
    RIGHT,
    Crossvalidating,
    Judgement,
    Objection,
    Offer,
    Output,
    Predictor,
    Verdict,
    count,
)
from segmenters.fields import answerer, evaluation
from segmenters.fields.answerer import Answer
from segmenters.fields.answerer import caveats as caveats
from segmenters.method import Progress
from segmenters.store.folders import Model
from segmenters.store.loading import open_model
from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS
from segmenters.text.words import Words

OFFER = Offer(
    methods=FIELDS,
    measures={"answers": gettext_lazy("Answers")},
    quick_methods={"majority"},
    audit_from=75,
    part_role=FIELD,
    part=gettext_lazy("Field"),
    all_parts=gettext_lazy("All fields"),
    crossvalidating=Crossvalidating(
        evaluation.crossvalidate,
        compared=("majority",),
        columns={"value": gettext_lazy("Score"), "accuracy": gettext_lazy("Accuracy")},
    ),
)

_DOUBT = 0.7  # an answer that is less likely is doubtful


def built_in_models(layer: LayerDefinition) -> list[str]:
    return []


def open_built_in(name: str) -> Model:
    return open_model(name)


def _suggestion(field: Field, answer: Answer) -> Suggestion | None:
    """None if the field has changed so that the answer no longer fits it."""
    value, sure, ids = answer.value, answer.confidence, field.option_ids
    if isinstance(value, list):
        value = list({ids[name]: name for name in value if name in ids}.values())
    elif value in ids and answer.probabilities.get(value):  # options that were merged add up
        merged = sum(chance for name, chance in answer.probabilities.items() if ids.get(name) == ids[value])
        sure *= merged / answer.probabilities[value]
    try:
        detail = field.detail(value)
    except Refused:
        return None
    return Suggestion(*supporting(answer.evidence or NO_WORDS), field.id, round(min(sure, 1.0), 3), detail)


def load(layer: LayerDefinition, model: Model) -> Predictor:
    predictor, form = answerer.load(model), Form(layer)
    fields = {
        spec.name: form.by_name[spec.name] for spec in predictor.form.fields if spec.name in form.by_name
    }
    decided = sorted({pk for field in fields.values() for pk in (field.id, *field.options)})

    def predict(record: Record, pinned: Pinned) -> Output:
        """What it would answer to a field that its own answers do not call for is kept as rejected."""
        judged = predictor.judge(record)
        answers = judged | predictor.called_for(judged)
        found = [
            one for name in answers if name in fields and (one := _suggestion(fields[name], answers[name]))
        ]
        asked = form.counted(found)
        rejected = [one for one in found if one.label not in asked]
        return Output(sorted(asked.values()), rejected, decided, Pinned())

    return predict


def doubts(output: Output) -> list[Suggestion]:
    return [mark for mark in output.marks if mark.confidence < _DOUBT]


def _is_scored(field: Field, mark: Marked) -> bool:
    """Not free text, and "cannot tell" only where it is a category and no missing data."""
    return field.spec.type != "text" and (
        mark.detail != CANNOT_TELL or field.spec.type in ("choice", "yes_no")
    )


def _compared(form: Form, output: Output, gold: Sequence[Marked]) -> list[tuple[Marked, Suggestion | None]]:
    """A field is scored where gold answers it, so a wrong answer above it does not count twice."""
    said = {one.label: one for one in (*output.marks, *output.rejected)}
    answers = form.counted(gold).items()
    return [(mark, said.get(pk)) for pk, mark in answers if _is_scored(form.fields[pk], mark)]


def _verdict(mark: AnyMark, kind: str, probability: float) -> Verdict:
    return Verdict(mark.start, mark.end, mark.label, kind, probability, mark.detail)


def judge(
    layer: LayerDefinition,
    words: Words,
    output: Output,
    gold: Sequence[Marked],
    labels: Collection[int] | None = None,
) -> Judgement | None:
    """A wrong answer is one extra and one missed, so F1 is the share of right ones if it gives them all."""
    verdicts = []
    for wanted, said in _compared(Form(layer), output, gold):
        if labels is not None and wanted.label not in labels:
            continue
        if said:
            verdicts.append(_verdict(said, RIGHT if said.detail == wanted.detail else EXTRA, said.confidence))
        if not said or said.detail != wanted.detail:
            verdicts.append(_verdict(wanted, MISSED, 0.0))
    if not verdicts:
        return None
    return Judgement(sorted(verdicts, key=lambda one: one[:4]), {"answers": count(verdicts)})


def _ruled(mark: AnyMark) -> list[Ruled]:
    return [Ruled(mark.start, mark.end, [mark.label], (mark.label, *mark.detail))]


def _shown(field: Field, mark: AnyMark) -> str:
    text = in_words(field, mark.detail)
    return translate(wording) if (wording := wording_of(text)) else text


def objections(
    layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], least: float
) -> list[Objection]:
    form, raised = Form(layer), []
    for wanted, said in _compared(form, output, gold):
        if said and said.detail != wanted.detail and said.confidence >= least:
            field = form.fields[said.label]
            text = _("Gold has: {gold}. The model proposes: {model}.")
            text = f"{field.title} – " + text.format(gold=_shown(field, wanted), model=_shown(field, said))
            raised.append(
                Objection(_verdict(said, EXTRA, said.confidence), text, _ruled(wanted), _ruled(said))
            )
    return raised


def held_out_scores(model: Model, records: Sequence[Record], progress: Progress) -> Any:
    return evaluation.evaluate(answerer.load(model), records, progress)["scores"]
