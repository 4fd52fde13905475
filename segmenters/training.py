"""The one training call, for every method of any kind."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from segmenters.errors import SatzwerkError
from segmenters.method import Method, Point, Progress, Training, part_of, silent
from segmenters.scoring.boundaries import Score, score_documents
from segmenters.scoring.folds import split
from segmenters.store import registry
from segmenters.store.folders import Card, Model, fingerprint
from segmenters.store.loading import ModelSource, build, open_model
from segmenters.text.record import SENTENCES, Record
from segmenters.text.scheme import FIELDS, SPANS, LayerSpec, Scheme, infer_scheme
from segmenters.text.words import WORD
from segmenters.translation import gettext as _

_LEARNING = 0.95  # of the progress; the rest is scoring
_TRAINING_SAMPLE = 3


def has_gold(record: Record, layer: str = SENTENCES) -> bool:
    if layer == SENTENCES:
        return record.boundaries is not None
    return layer in record.labels or layer in record.spans or layer in record.values


def with_gold(records: Iterable[Record], layer: str = SENTENCES) -> list[Record]:
    """The records that have gold in a layer. It is an error if none has."""
    found = [record for record in records if has_gold(record, layer)]
    if not found:
        keys = _('"labels", "spans" or "values" for "{layer}"').format(layer=layer)
        key = '"sentences"' if layer == SENTENCES else keys
        raise SatzwerkError(
            _(
                'None of these documents has gold in the layer "{layer}". Annotate and adjudicate some '
                "first, or use corpus files that have {key}."
            ).format(layer=layer, key=key)
        )
    return found


def gold_of_kind(records: Iterable[Record], layer: str, kind: str) -> list[Record]:
    """As `with_gold`, and an error if a record holds the layer as another kind."""
    found = with_gold(records, layer)
    for record in found if kind != SENTENCES else ():
        if layer not in (
            record.spans if kind == SPANS else record.values if kind == FIELDS else record.labels
        ):
            raise SatzwerkError(
                _(
                    'In "{name}", the layer "{layer}" is not of the kind {kind}. Use documents, a scheme '
                    "and a model that agree on its kind."
                ).format(name=record.name, layer=layer, kind=kind)
            )
    return found


def _to_learn_from(records: Iterable[Record], method: Method, layer: str) -> list[Record]:
    if not method.learns:
        return []
    usable = gold_of_kind(records, layer, method.kind) if method.needs_gold else records
    if found := [record for record in usable if WORD.search(record.text)]:
        return found
    raise SatzwerkError(_("There is no text to learn from. Add documents that hold some words."))


def _describe(records: Sequence[Record]) -> dict[str, Any]:
    return {
        "documents": len(records),
        "characters": sum(len(record.text) for record in records),
        "sentences": sum(len(record.boundaries) + 1 for record in records if record.boundaries is not None),
        "types": dict(Counter(str(record.meta["type"]) for record in records if "type" in record.meta)),
    }


def choose_method(
    name: str | None, layer: str = SENTENCES, start: ModelSource = None, layer_kind: str = ""
) -> Method:
    """The named method, else that of the model to fine-tune, else the best one installed for the layer."""
    kind = registry.kind_of(layer, layer_kind)
    if start is None:
        return registry.find(name, kind) if name else registry.best(kind)
    card = open_model(start).card
    method = registry.find(name or card.method, kind)
    if not method.fine_tunes or registry.find(card.method, card.kind).module != method.module:
        raise SatzwerkError(
            _("The method {method} cannot fine-tune this model. Train a new one instead.").format(
                method=method.name
            )
        )
    return method


def _hold_out(records: list[Record], share: float, seed: int) -> tuple[list[Record], list[Record]]:
    if not 0 <= share <= 0.5:
        raise SatzwerkError(_("The share of documents to hold out must be from 0 to 0.5."))
    texts = sorted({record.text for record in records if record.boundaries is not None})
    count = min(math.ceil(share * len(texts)), len(texts) - 1) if texts else 0
    held = set(random.Random(seed).sample(texts, count))
    return split(records, [index for index, record in enumerate(records) if record.text in held])


def _sentence_scores(model: Model, records: Sequence[Record], progress: Progress) -> dict[str, Any]:
    """The card's scores. A few of the training documents show whether it learned at all."""
    segmenter = build(model)  # also for a method that does not learn, so that a faulty rule shows now
    gold = [record for record in records if record.boundaries is not None]
    groups = {
        "held_out": [record for record in gold if not model.card.has_seen(record.text)],
        "training": [record for record in gold if model.card.has_seen(record.text)][:_TRAINING_SAMPLE],
    }
    return {
        name: sum(
            score_documents(segmenter, group, progress=part_of(progress, at / 2, (at + 1) / 2)), Score()
        ).as_json()
        for at, (name, group) in enumerate(groups.items())
        if group
    }


def train(
    records: Iterable[Record],
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
    layer: str = SENTENCES,
    scheme: Scheme | None = None,
    start: ModelSource = None,
    hold_out: float = 0.0,
) -> Model:
    """Train on the records that have gold in the layer. Pass the result to `save` or `load`.

    Without a method, the best one that is installed. `settings` may name a "preset". `start` is a model to
    fine-tune. A method that does not learn gives a model that holds only its settings. `hold_out` is the
    share of documents that a sentence method does not get, for the "held_out" scores on its card.
    """
    base = None if start is None else open_model(start)
    records = list(records)
    scheme = {} if layer == SENTENCES else infer_scheme(records) | (scheme or {})
    spec = None if layer == SENTENCES else scheme.get(layer, LayerSpec(layer))
    chosen = choose_method(method, layer, base, spec.kind if spec else "")
    kind = chosen.kind
    if not 0 <= seed < 2**31:
        raise SatzwerkError(_("The seed must be a whole number from 0 to {limit}.").format(limit=2**31 - 1))
    card = Card(chosen.name, kind, layer, chosen.settle(settings), seed)
    module = registry.implementation(chosen, to_train=True)
    if base and kind == SENTENCES:
        build(base)  # says so if it is damaged
    learning = _hold_out(records, hold_out, seed)[0] if kind == SENTENCES else records
    examples = _to_learn_from(learning, chosen, layer)
    card.data = _describe(examples)
    card.texts = sorted(
        {fingerprint(record.text) for record in examples} | set(base.card.texts if base else ())
    )

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            card.curve.append({key: float(value) for key, value in point.items()})
        progress(min(fraction, 1.0), message, point)

    learn = part_of(report, 0, _LEARNING)
    training = Training(examples, card.settings, seed, learn, spec, scheme, base.files if base else None)
    report(0.0, _("Starting"))
    model = Model(card, module.train(training) if chosen.learns else {})
    if kind == SENTENCES:
        card.scores = _sentence_scores(model, records, part_of(report, _LEARNING, 1))
    elif not chosen.learns:
        build(model)
    card.scores |= training.scores
    report(1.0, _("Done"))
    return model
