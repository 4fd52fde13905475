from collections.abc import Collection, Sequence
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LINK, LayerDefinition
from annotator.kinds.marks import AnyMark, Marked, Pinned, Suggestion
from annotator.kinds.outputs import (
    EXTRA,
    MISSED,
    PRECISION_AND_RECALL,
    RIGHT,
    Crossvalidating,
    Judgement,
    Objection,
    Offer,
    Output,
    Predictor,
    Verdict,
)
from annotator.kinds.spans import places, shapes
from annotator.kinds.spans.shapes import Key
from segmenters.method import Progress
from segmenters.scoring.spans import LinkKey, SpanKey, compare_links, compare_spans, differences
from segmenters.spans import evaluation, loading
from segmenters.spans.loading import caveats as caveats
from segmenters.spans.tagger import stretches
from segmenters.store.folders import Model
from segmenters.store.loading import open_model
from segmenters.text.record import Record
from segmenters.text.scheme import SPANS
from segmenters.text.words import Words

OFFER = Offer(
    methods=SPANS,
    measures={
        "strict": gettext_lazy("Strict"),
        "lenient": gettext_lazy("Lenient"),
        "links": gettext_lazy("Links"),
    },
    quick_methods={"memory", "network"},
    finds_passages=True,
    crossvalidating=Crossvalidating(
        evaluation.crossvalidate,
        compared=("memory",),
        columns=PRECISION_AND_RECALL | {"lenient_f1": gettext_lazy("Lenient F1")},
    ),
)

_DOUBT = 0.7  # a mark that is less likely is doubtful


def built_in_models(layer: LayerDefinition) -> list[str]:
    return loading.model_names(layer.by_name())


def open_built_in(name: str) -> Model:
    return open_model(name)


def load(layer: LayerDefinition, model: Model) -> Predictor:
    tagger, labels, link_labels = loading.load(model), layer.by_name(), layer.by_name(LINK)
    decided = {labels[name].id for name in tagger.labels if name in labels}
    decided |= set(layer.settable(LINK) if tagger.linker else ())

    def predict(record: Record, pinned: Pinned) -> Output:
        words, scope = Words(record.text), pinned.scope and stretches(record.text, pinned.scope)
        found = [span for span in tagger.predict(record, scope) if span.label in labels]
        marks = [Suggestion(start, end, labels[name].id, round(sure, 3)) for start, end, name, sure in found]
        for source, target, name, sure in tagger.link(record.text, found):
            if name in link_labels:
                drawn = shapes.link(marks[source].mark, marks[target].mark, link_labels[name].id)
                marks.append(Suggestion(*drawn[:3], round(sure, 3), drawn.detail))
        kept = shapes.tidied(words, [mark for mark in marks if shapes.in_scope(words, mark, scope)])
        # A tagger gives no probability for a span that it leaves out.
        return Output(kept, [], sorted(decided), Pinned(None, scope), exhaustive=False)

    return predict


def doubts(output: Output) -> list[Suggestion]:
    return [mark for mark in output.marks if not mark.detail and mark.confidence < _DOUBT]


def _by_key(words: Words, output: Output, marks: Sequence[Any], labels: Collection[int]) -> dict[Key, Any]:
    inside = [
        one for one in marks if one.label in labels and shapes.in_scope(words, one, output.pinned.scope)
    ]
    return dict(zip(shapes.keys_of(words, inside), inside, strict=True))


def _spans(keys: Collection[Key]) -> list[SpanKey]:
    return [key for key in keys if isinstance(key, SpanKey)]


def _links(keys: Collection[Key]) -> list[LinkKey]:
    return [key for key in keys if isinstance(key, LinkKey)]


def _verdict(mark: AnyMark, kind: str, probability: float) -> Verdict:
    return Verdict(mark.start, mark.end, mark.label, kind, probability, mark.detail)


def judge(
    layer: LayerDefinition,
    words: Words,
    output: Output,
    gold: Sequence[Marked],
    labels: Collection[int] | None = None,
) -> Judgement | None:
    if output.pinned.scope == []:
        return None
    asked = layer.labels if labels is None else labels
    found, wanted = (_by_key(words, output, marks, asked) for marks in (output.marks, gold))
    verdicts = [
        _verdict(one, RIGHT if key in wanted else EXTRA, one.confidence) for key, one in found.items()
    ]
    verdicts += [_verdict(one, MISSED, 0.0) for key, one in wanted.items() if key not in found]
    score = compare_spans(_spans(found), _spans(wanted))
    counts = {"strict": score.strict, "lenient": score.lenient}
    if _links(found) or _links(wanted):
        counts["links"] = compare_links(_links(found), _links(wanted)).strict
    return Judgement(sorted(verdicts), counts)


def _in_words(layer: LayerDefinition, words: Words, mark: Marked) -> str:
    quoted = (Truncator(words.text[one.start : one.end]).chars(80, "…") for one in shapes.spans_in(mark))
    shown = " → ".join(_("“{words}”").format(words=some) for some in quoted)
    return f"{shown} ({layer.labels[mark.label].title})"


def objections(
    layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], least: float
) -> list[Objection]:
    """Spans that it would add, relabel or move, and links that it would draw between gold's spans."""
    found, wanted = (_by_key(words, output, marks, layer.labels) for marks in (output.marks, gold))
    split = differences(_spans(found), _spans(wanted))
    pairs: list[tuple[Key, Key | None]] = [*split.other_label, *split.other_extent]
    pairs += [(key, None) for key in split.only_left]
    pairs += [(key, None) for key in _links(found) if key not in wanted and {*key[:2]} <= wanted.keys()]
    raised = []
    for key, instead in pairs:
        if (said := found[key]).confidence < least:
            continue
        values = {"model": _in_words(layer, words, said.mark), "gold": _("nothing")}
        keep, correct = [places.verdict(said.mark, False)], [places.verdict(said.mark, True)]
        if instead:
            values["gold"] = _in_words(layer, words, wanted[instead])
            keep.append(places.verdict(wanted[instead], True))
            correct.append(places.verdict(wanted[instead], False))
        text = _("Gold has: {gold}. The model proposes: {model}.").format(**values)
        if instead and (lost := sum(instead in link[:2] for link in _links(wanted))):
            text += " " + _("Links on gold's span: {count}. Check them after a correction.").format(
                count=lost
            )
        raised.append(Objection(_verdict(said, EXTRA, said.confidence), text, keep, correct))
    return raised


def held_out_scores(model: Model, records: Sequence[Record], progress: Progress) -> Any:
    return evaluation.evaluate(loading.load(model), records, progress)["scores"]
