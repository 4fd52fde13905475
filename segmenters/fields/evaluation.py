"""Scores and errors of a field model or method, as plain JSON. docs/span-models.md lists the keys."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from segmenters.fields.answerer import Answerer, load
from segmenters.fields.form import Form, as_quantity
from segmenters.method import Progress, silent
from segmenters.scoring.crossvalidation import each_fold
from segmenters.scoring.folds import DEFAULT_FOLDS, folds
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS, FieldSpec, Scheme, infer_scheme
from segmenters.training import gold_of_kind, train
from segmenters.translation import gettext_lazy

Result = dict[str, Any]
_Document = dict[str, Any]

MACRO_F1, MICRO_F1, MEAN_ERROR, ACCURACY = "macro_f1", "micro_f1", "mean_error", "accuracy"
MEASURES = {"choice": MACRO_F1, "yes_no": MACRO_F1, "choices": MICRO_F1}  # of the other types: MEAN_ERROR

_ALL = gettext_lazy("all fields")
_FREE_TEXT = gettext_lazy("Free text is not predicted.")
_NO_GOLD = gettext_lazy("The gold has no answer to this field.")
_NO_ANSWER = gettext_lazy("The model gave no answer to this field.")
_NOTHING = gettext_lazy("There is none, in gold or predicted.")


def _judge(answerer: Answerer, records: Sequence[Record], progress: Progress) -> list[_Document]:
    """A field is scored where gold asks it, so a wrong answer above it does not count twice."""
    judged = []
    texts = {spec.name for spec in answerer.form.fields if spec.type == "text"}
    for done, record in enumerate(records):
        progress(done / len(records), record.name)
        found, answers = answerer.judge(record), {}
        for name, gold in answerer.form.gold(record).items():
            if answer := found.get(name):
                facts = {"found": answer.value, "confidence": answer.confidence}
                answers[name] = {"gold": gold, "right": answer.value == gold, **facts}
            elif name not in texts:
                answers[name] = {"gold": gold, "right": False}
        errors = sum(not answer["right"] for answer in answers.values())
        judged.append({"name": record.name, "errors": errors, "answers": answers})
    return judged


def _value(spec: FieldSpec, answers: Sequence[Mapping[str, Any]]) -> float | None:
    pairs = [(answer["gold"], answer["found"]) for answer in answers if "found" in answer]
    if not pairs:
        return None
    if spec.type not in MEASURES:
        return fmean(abs(as_quantity(spec, gold) - as_quantity(spec, found)) for gold, found in pairs)
    if spec.type == "choices":
        marks = sum(len(answer["gold"]) + len(answer.get("found", ())) for answer in answers)
        return 2 * sum(len({*gold} & {*found}) for gold, found in pairs) / marks if marks else None
    uses = Counter([*(answer["gold"] for answer in answers), *(found for _, found in pairs)])
    right = Counter(gold for gold, found in pairs if gold == found)
    return fmean(2 * right[option] / count for option, count in uses.items())


def _counts(answers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {
        ACCURACY: fmean(answer["right"] for answer in answers) if answers else None,
        "answers": len(answers),
        "unanswered": sum("found" not in answer for answer in answers),
    }


def _row(spec: FieldSpec, documents: Sequence[_Document]) -> dict[str, Any]:
    answers = [one["answers"][spec.name] for one in documents if spec.name in one["answers"]]
    value, counts, reason = _value(spec, answers), _counts(answers), None
    if value is None:
        reason = _NO_GOLD if not answers else _NO_ANSWER if counts["unanswered"] else _NOTHING
    measure = MEASURES.get(spec.type, MEAN_ERROR)
    if spec.type == "text":
        measure, reason = ACCURACY, _FREE_TEXT
    return {
        "label": spec.name,
        "kind": spec.type,
        "measure": measure,
        "value": value,
        "reason": reason,
    } | counts


def _result(form: Form, judged: list[list[_Document]]) -> Result:
    documents: list[_Document] = [
        one | {"fold": number} for number, fold in enumerate(judged) for one in fold
    ]
    counts = _counts([answer for one in documents for answer in one["answers"].values()])
    total = {"label": _ALL, "kind": "all", "measure": ACCURACY, "value": counts[ACCURACY]}
    total["reason"] = None if counts["answers"] else _NOTHING
    return {
        "layer": form.layer,
        "kind": FIELDS,
        "folds": len(judged),
        "scores": [*(_row(spec, documents) for spec in form.fields), total | counts],
        "documents": sorted(documents, key=lambda document: (-document["errors"], document["name"])),
    }


def evaluate(answerer: Answerer, records: Iterable[Record], progress: Progress = silent) -> Result:
    """A model against the gold answers of these records."""
    gold = gold_of_kind(records, answerer.form.layer, FIELDS)
    return _result(answerer.form, [_judge(answerer, gold, progress)])


def crossvalidate(
    records: Iterable[Record],
    method: str,
    settings: Mapping[str, Any] | None = None,
    *,
    layer: str,
    scheme: Scheme | None = None,
    fold_count: int = DEFAULT_FOLDS,
    seed: int = 0,
    progress: Progress = silent,
    most_documents: int | None = None,
) -> Result:
    """Each document is judged by a model trained on the other folds, stratified by the first choice."""
    settled = registry.find(method, FIELDS).settle(settings)
    records = gold_of_kind(records, layer, FIELDS)
    scheme = infer_scheme(records) | (scheme or {})  # of all folds, so that each model has the same options
    form = Form(layer, scheme[layer].fields)
    first = next((spec.name for spec in form.fields if MEASURES.get(spec.type) == MACRO_F1), "")
    dealt = folds(records, fold_count, seed, [record.values[layer].get(first) for record in records])
    learn = partial(train, method=method, settings=settled, seed=seed, layer=layer, scheme=scheme)
    judged, seconds = each_fold(
        records, dealt, learn, lambda model, *rest: _judge(load(model), *rest), progress, most_documents
    )
    return {"method": method, "settings": settled, "seed": seed, "training_seconds": seconds} | _result(
        form, judged
    )
