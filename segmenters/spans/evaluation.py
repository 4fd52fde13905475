"""Scores and errors of a span model or method, as plain JSON. docs/span-models.md lists the keys."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from segmenters.method import Progress, silent
from segmenters.scoring import spans as scoring
from segmenters.scoring.boundaries import Score
from segmenters.scoring.crossvalidation import each_fold
from segmenters.scoring.folds import DEFAULT_FOLDS, folds
from segmenters.spans.loading import load
from segmenters.spans.tagger import Tagger, stretches
from segmenters.store import registry
from segmenters.text.record import Record
from segmenters.text.scheme import SPANS, Scheme, infer_scheme
from segmenters.text.words import Words
from segmenters.training import gold_of_kind, train
from segmenters.translation import gettext_lazy

Result = dict[str, Any]

LABEL, MICRO, MACRO, LINK, LINKS, GIVEN = "label", "micro", "macro", "link", "links", "links_given_spans"
MEASURES = ("precision", "recall", "f1", "lenient_precision", "lenient_recall", "lenient_f1")

_TITLES = {
    MICRO: gettext_lazy("all spans"),
    MACRO: gettext_lazy("macro mean"),
    LINKS: gettext_lazy("all links"),
    GIVEN: gettext_lazy("links between gold spans"),
}
_NOTHING = gettext_lazy("There is none, in gold or predicted.")


class _Judged(NamedTuple):
    document: dict[str, Any]
    scores: dict[tuple[str, str], Score]  # by the kind of row and its label


def _judge_one(tagger: Tagger, record: Record) -> _Judged:
    layer, text, words = tagger.target.layer, record.text, Words(record.text)
    marked, found = record.spans[layer], tagger.predict(record)
    scope = stretches(text, tagger.target.scope_in(record))
    marked_keys, found_keys = (scoring.span_keys(words, (s[:3] for s in side)) for side in (marked, found))
    gold = {
        key: span
        for key, span in zip(marked_keys, marked, strict=True)
        if any(start <= span[0] < end for start, end in scope)
    }

    def links(keys: list[scoring.SpanKey], drawn: Iterable[Sequence[Any]]) -> list[scoring.LinkKey]:
        return scoring.link_keys(keys, ((link[0], link[1], link[2]) for link in drawn))

    drawn = links(marked_keys, record.links.get(layer, []))
    gold_links = [link for link in drawn if link.source in gold and link.target in gold]
    found_links = links(found_keys, tagger.link(text, found))
    by_span = scoring.by_label(found_keys, gold, scoring.compare_spans)
    by_link = scoring.by_label(found_links, gold_links, scoring.compare_links)
    scores = {(LABEL, name): by_span.get(name, Score()) for name in [*tagger.labels, *by_span]}
    scores |= {(LINK, name): score for name, score in by_link.items()}
    scores[GIVEN, ""] = scoring.compare_links(links([*gold], tagger.link(text, [*gold.values()])), gold_links)
    own, split = dict(zip(found_keys, found, strict=True)), scoring.differences(found_keys, gold)
    errors = [
        *(("other_label", *pair) for pair in split.other_label),
        *(("other_extent", *pair) for pair in split.other_extent),
        *(("extra", key, None) for key in split.only_left),
        *(("missed", None, key) for key in split.only_right),
    ]
    listed: list[dict[str, Any]] = [
        {"kind": kind, "found": a and [*own[a]], "gold": b and [*gold[b]]} for kind, a, b in errors
    ]
    document = {
        "name": record.name,
        "errors": len(listed),
        "differences": sorted(listed, key=lambda one: (one["found"] or one["gold"])[:2]),
        "out_of_scope": len(set(marked_keys)) - len(gold),
    }
    return _Judged(document, scores)


def _judge(tagger: Tagger, records: Sequence[Record], progress: Progress) -> list[_Judged]:
    judged = []
    for done, record in enumerate(records):
        progress(done / len(records), record.name)
        judged.append(_judge_one(tagger, record))
    return judged


def _measures(score: Score) -> dict[str, float | None]:
    """With nothing to find and nothing found, none is defined. Else 0 of 0 counts as 0, as for labels."""
    return {
        prefix + name: None if counts.f1 is None else getattr(counts, name) or 0.0
        for prefix, counts in (("", score.strict), ("lenient_", score.lenient))
        for name in MEASURES[:3]
    }


def _row(kind: str, label: str, by_fold: Sequence[Score]) -> dict[str, Any]:
    total = sum(by_fold, Score())
    reason = _NOTHING if total.strict.f1 is None else None
    facts = {"label": _TITLES.get(kind, label), "kind": kind, **_measures(total), "reason": reason}
    return facts | vars(total.strict) | {"folds": [*map(_measures, by_fold)]}


def _macro(rows: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
    defined = [row for row in rows if row["f1"] is not None]
    return {name: fmean(row[name] for row in defined) if defined else None for name in MEASURES}


def _rows(judged: list[list[_Judged]]) -> list[dict[str, Any]]:
    """Counts are pooled over documents and folds."""
    sums: dict[tuple[str, str], list[Score]] = {}
    for number, fold in enumerate(judged):
        for one in fold:
            for (kind, label), score in one.scores.items():
                for key in ((kind, label), *{LABEL: [(MICRO, "")], LINK: [(LINKS, "")]}.get(kind, [])):
                    sums.setdefault(key, [Score()] * len(judged))[number] += score

    def of(*kinds: str) -> list[dict[str, Any]]:
        return [_row(*key, scores) for kind in kinds for key, scores in sums.items() if key[0] == kind]

    labels, [micro] = of(LABEL), of(MICRO)
    by_fold = [*map(_macro, zip(*(row["folds"] for row in labels), strict=True))]
    macro = micro | {"label": _TITLES[MACRO], "kind": MACRO, **_macro(labels), "folds": by_fold}
    return [*labels, micro, macro, *(of(LINK, LINKS, GIVEN) if (LINKS, "") in sums else [])]


def _result(layer: str, judged: list[list[_Judged]]) -> Result:
    documents = [one.document | {"fold": number} for number, fold in enumerate(judged) for one in fold]
    return {
        "layer": layer,
        "kind": SPANS,
        "folds": len(judged),
        "scores": _rows(judged),
        "documents": sorted(documents, key=lambda document: (-document["errors"], document["name"])),
    }


def evaluate(tagger: Tagger, records: Iterable[Record], progress: Progress = silent) -> Result:
    """A model against all gold of these records within its layer's scope, nested and stacked spans too."""
    layer = tagger.target.layer
    return _result(layer, [_judge(tagger, gold_of_kind(records, layer, SPANS), progress)])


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
    settled = registry.find(method, SPANS).settle(settings)
    records = gold_of_kind(records, layer, SPANS)
    scheme = infer_scheme(records) | (scheme or {})  # of all folds, so that each model has the same labels
    dealt = folds(records, fold_count, seed, [bool(record.spans[layer]) for record in records])
    learn = partial(train, method=method, settings=settled, seed=seed, layer=layer, scheme=scheme)
    judged, seconds = each_fold(
        records, dealt, learn, lambda model, *rest: _judge(load(model), *rest), progress, most_documents
    )
    return {"method": method, "settings": settled, "seed": seed, "training_seconds": seconds} | _result(
        layer, judged
    )
