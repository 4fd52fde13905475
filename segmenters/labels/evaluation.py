"""Scores and predictions of a label model or method, as plain JSON. docs/classifiers.md lists the keys."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.labels import scoring
from segmenters.labels.classifier import Classifier
from segmenters.labels.loading import load
from segmenters.labels.target import Sentences, Target
from segmenters.method import LABELS, Progress, silent
from segmenters.scoring.crossvalidation import each_fold
from segmenters.scoring.folds import DEFAULT_FOLDS, folds
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme, infer_scheme
from segmenters.training import gold_of_kind, train, with_gold
from segmenters.translation import gettext as _

Result = dict[str, Any]
LeftOut = dict[str, Any]  # "documents" by name, and "labels" with the number of their marks
_Judged = tuple[dict[str, Any], list[scoring.LabelScore]]


def sort_out(records: Iterable[Record], target: Target) -> tuple[list[Record], LeftOut]:
    """The gold that a model learns from and is scored on, and what is left out."""
    gold = gold_of_kind(records, target.layer, LABELS)
    kept, outside = [], []
    for record in gold:
        if Sentences(record, target.scope_in(record)).texts:
            kept.append(record)
        else:
            outside.append(record.name)
    known = {*target.names, *(name for stored in target.labels.values() for name in stored)}
    marks = Counter(mark[2] for record in gold for mark in record.labels[target.layer])
    return kept, {"documents": outside, "labels": {name: marks[name] for name in sorted(set(marks) - known)}}


def _scorable(records: Iterable[Record], target: Target) -> tuple[list[Record], LeftOut]:
    kept, left_out = sort_out(records, target)
    if kept:
        return kept, left_out
    raise SatzwerkError(
        _('No sentence lies in the scope of the layer "{layer}". Add documents that have some.').format(
            layer=target.layer
        )
    )


def _judge(classifier: Classifier, records: Sequence[Record], progress: Progress) -> list[_Judged]:
    target, judged = classifier.target, []
    for done, record in enumerate(records):
        progress(done / len(records), record.name)
        sentences = Sentences(record, target.scope_in(record))
        # A label also stands for itself: a model of one derived label writes it so.
        groups = [[name, *stored] for name, stored in (target.labels | target.derived).items()]
        gold = sentences.carry(record.labels[target.layer], groups)
        probabilities, chosen = classifier.judge_all(sentences.texts)
        strips = {
            name: {
                "gold": gold[:, column].astype(int).tolist(),
                "probability": np.round(probabilities[:, column], 3).tolist(),
                "predicted": chosen[:, column].astype(int).tolist(),
            }
            for column, name in enumerate(target.names)
        }
        document = {
            "name": record.name,
            "errors": int((gold != chosen).any(axis=1).sum()),
            "sentences": [list(span) for span in sentences.spans],
            "labels": strips,
        }
        judged.append((document, scoring.score(gold, chosen)))
    return judged


def _result(target: Target, judged: list[list[_Judged]], left_out: LeftOut) -> Result:
    documents = [document | {"fold": number} for number, fold in enumerate(judged) for document, _ in fold]
    return {
        "layer": target.layer,
        "folds": len(judged),
        "scores": scoring.rows(target, [[scores for _, scores in fold] for fold in judged]),
        "documents": sorted(documents, key=lambda document: (-document["errors"], document["name"])),
        "left_out": left_out,
    }


def evaluate(classifier: Classifier, records: Iterable[Record], progress: Progress = silent) -> Result:
    """A model against the gold of these records, within the scope of its layer."""
    target = classifier.target
    kept, left_out = _scorable(records, target)
    return _result(target, [_judge(classifier, kept, progress)], left_out)


def _strata(records: Sequence[Record], target: Target) -> list[str]:
    """Documents with a label apart from those without, and among the first by their rarest label."""
    asked = {name for stored in target.labels.values() for name in stored}
    held = [{name for _, _, name in record.labels[target.layer]} & asked for record in records]
    frequency = Counter(name for names in held for name in names)
    return [min((f"{frequency[name]:09} {name}" for name in names), default="") for names in held]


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
    """Each document is judged by a model trained on the other folds, which do not depend on the method."""
    records = list(records)
    settled = registry.find(method, LABELS).settle(settings)
    with_gold(records, layer)
    scheme = infer_scheme(records) | (scheme or {})  # of all folds, so that each model has the same labels
    target = Target.of(scheme, layer, settled.get("target", ""))
    records, left_out = _scorable(records, target)
    dealt = folds(records, fold_count, seed, _strata(records, target))
    learn = partial(train, method=method, settings=settled, seed=seed, layer=layer, scheme=scheme)
    judged, seconds = each_fold(
        records, dealt, learn, lambda model, *rest: _judge(load(model), *rest), progress, most_documents
    )
    facts = {"method": method, "settings": settled, "seed": seed, "training_seconds": seconds}
    return facts | _result(target, judged, left_out)
