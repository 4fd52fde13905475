from collections.abc import Collection, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import BOUNDARY, Marked, Pinned, Ruled, Suggestion
from annotator.kinds.outputs import (
    MISSED,
    NEGLIGIBLE,
    RIGHT,
    RULES,
    Judgement,
    Objection,
    Offer,
    Output,
    Predictor,
    Verdict,
    verdict_kind,
)
from segmenters.base import THRESHOLD
from segmenters.method import Progress
from segmenters.scoring.boundaries import Score, compare, score_documents
from segmenters.sentences.doubt import is_doubtful
from segmenters.sentences.methods import DEFAULT_MODEL
from segmenters.sentences.suggesting import candidates_for
from segmenters.store import loading
from segmenters.store.folders import Card, Model
from segmenters.store.registry import TEMPLATE_PREFIX
from segmenters.text.record import SENTENCES, Record
from segmenters.text.words import Words

OFFER = Offer(
    methods=SENTENCES,
    measures={"strict": gettext_lazy("Strict"), "lenient": gettext_lazy("Lenient")},
    default_model=DEFAULT_MODEL,
    quick_methods={RULES, "template", "punkt", "crf", "network"},
    prefixes={TEMPLATE_PREFIX: gettext_lazy("Also cut at each document's numbering and headings")},
    audit_from=97,
)


def built_in_models(layer: LayerDefinition) -> list[str]:
    return loading.model_names()


def open_built_in(name: str) -> Model:
    return loading.open_model(name)


def load(layer: LayerDefinition, model: Model) -> Predictor:
    segmenter = loading.load(model)

    def predict(record: Record, pinned: Pinned) -> Output:
        words = Words(record.text)
        found = candidates_for(segmenter, record, words)
        places = [
            # Rounded down, which never carries a place across the threshold.
            Suggestion(at, at, BOUNDARY, int(sure * 10_000) / 10_000)
            for at, sure in zip(words.offsets(found.gaps), found.probabilities.tolist(), strict=True)
            if sure >= NEGLIGIBLE
        ]
        marks = [one for one in places if one.confidence >= THRESHOLD]
        return Output(marks, [one for one in places if one.confidence < THRESHOLD], [], Pinned())

    return predict


def doubts(output: Output) -> list[Suggestion]:
    return sorted(one for one in (*output.marks, *output.rejected) if is_doubtful(one.confidence))


def _verdicts(output: Output, gold: Sequence[Marked]) -> list[Verdict]:
    sure = {one.end: one.confidence for one in (*output.marks, *output.rejected)}
    found, wanted = {one.end for one in output.marks}, {one.end for one in gold}
    return [
        Verdict(at, at, BOUNDARY, verdict_kind(at in found, at in wanted), sure.get(at, 0.0))
        for at in sorted(found | wanted)
    ]


def judge(
    layer: LayerDefinition,
    words: Words,
    output: Output,
    gold: Sequence[Marked],
    labels: Collection[int] | None = None,
) -> Judgement:
    score = compare(words.gaps(one.end for one in output.marks), words.gaps(one.end for one in gold))
    return Judgement(_verdicts(output, gold), {"strict": score.strict, "lenient": score.lenient})


def _objection(verdict: Verdict) -> Objection:
    cut, uncut = ([Ruled(verdict.end, verdict.end, labels)] for labels in ([BOUNDARY], []))
    if verdict.kind == MISSED:
        text = _("In gold a sentence ends after the marked word. The model reads on.")
        return Objection(verdict, text, cut, uncut)
    return Objection(
        verdict, _("The model ends a sentence after the marked word. Gold reads on."), uncut, cut
    )


def objections(
    layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], least: float
) -> list[Objection]:
    return [
        _objection(one) for one in _verdicts(output, gold) if one.kind != RIGHT and one.confidence >= least
    ]


def held_out_scores(model: Model, records: Sequence[Record], progress: Progress) -> Any:
    return sum(score_documents(loading.load(model), records, progress=progress), Score()).as_json()


def caveats(card: Card) -> list[str]:
    return []
