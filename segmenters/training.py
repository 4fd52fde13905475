"""The one training call, for every method of either kind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from segmenters import registry
from segmenters.errors import SatzwerkError
from segmenters.folders import Card, Model, fingerprint
from segmenters.loading import ModelSource, build, open_model
from segmenters.method import LABELS, Method, Point, Progress, Training, silent
from segmenters.record import SENTENCES, Record
from segmenters.scheme import Scheme, infer_scheme
from segmenters.words import WORD


def with_gold(records: Iterable[Record], layer: str = SENTENCES) -> list[Record]:
    """The records that have gold in a layer. It is an error if none has."""
    found = [
        record
        for record in records
        if (record.boundaries is not None if layer == SENTENCES else layer in record.labels)
    ]
    if not found:
        key = '"sentences"' if layer == SENTENCES else f'"labels" for "{layer}"'
        raise SatzwerkError(
            f'None of these documents has gold in the layer "{layer}". '
            f"Annotate and adjudicate some first, or use corpus files that have {key}."
        )
    return found


def _material(records: Iterable[Record], method: Method, layer: str) -> list[Record]:
    if not method.learns:
        return []
    usable = with_gold(records, layer) if method.needs_gold else records
    if found := [record for record in usable if WORD.search(record.text)]:
        return found
    raise SatzwerkError("There is no text to learn from. Add documents that hold some words.")


def _describe(records: Sequence[Record]) -> dict[str, Any]:
    return {
        "documents": len(records),
        "characters": sum(len(record.text) for record in records),
        "sentences": sum(len(record.boundaries) + 1 for record in records if record.boundaries is not None),
        "types": dict(Counter(str(record.meta["type"]) for record in records if "type" in record.meta)),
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
) -> Model:
    """Train on the records that have gold in the layer. Nothing is written: pass the result to `save` or `load`.

    Without a method, the best one that is installed. `settings` may name a "preset". `start` is a model to
    fine-tune. A method that does not learn gives a model that holds only its settings.
    """
    kind = SENTENCES if layer == SENTENCES else LABELS
    base = None if start is None else open_model(start)
    method = method or (base.card.method if base else None)
    chosen = registry.find(method, kind) if method else registry.best(kind)
    if base and not (chosen.fine_tunes and registry.find(base.card.method, kind).module == chosen.module):
        raise SatzwerkError(f"The method {chosen.name} cannot fine-tune this model. Train a new one instead.")
    if not 0 <= seed < 2**31:
        raise SatzwerkError(f"The seed must be a whole number from 0 to {2**31 - 1}.")
    card = Card(chosen.name, kind, layer, chosen.settle(settings), seed)
    module = registry.implementation(chosen, to_train=True)
    records = list(records)
    material = _material(records, chosen, layer)
    card.data = _describe(material)
    card.texts = sorted(
        {fingerprint(record.text) for record in material} | set(base.card.texts if base else ())
    )

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            card.curve.append({key: float(value) for key, value in point.items()})
        progress(min(fraction, 1.0), message, point)

    training = Training(material, card.settings, seed, report, start=base.files if base else None)
    if kind == LABELS:
        training.scheme = infer_scheme(records) | (scheme or {})
        training.layer = training.scheme.get(layer)
    report(0.0, "Starting")
    model = Model(card, module.train(training) if chosen.learns else {})
    card.scores = training.scores
    if not chosen.learns:
        build(model)  # so that a faulty rule shows now, not at first use
    report(1.0, "Done")
    return model
