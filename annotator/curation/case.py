"""Everything that adjudication knows about one document in one layer."""

from collections.abc import Mapping
from dataclasses import dataclass

from annotator.annotation.marks import marks_of
from annotator.annotation.models import COUNTING, Sheet, Vacancy
from annotator.annotation.queries import latest_of_each
from annotator.curation.models import Comment, Decision, Gold
from annotator.curation.queries import final_boundaries, working_pins
from annotator.documents.texts import words_of
from annotator.kinds.comparing import compare
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Marked
from annotator.kinds.places import Ballot, Comparison, Dossier, Remark
from segmenters.text.words import Words


@dataclass
class Turnout:
    """The sheets that gold rests on. A round counts once it has no open sheet, or the manager says so."""

    sheets: list[Sheet]  # each person's latest finished one
    rounds: list[int]  # those that count and have a finished sheet

    @property
    def ids(self) -> list[int]:
        return [sheet.pk for sheet in self.sheets] if self.rounds else []


@dataclass
class Case:
    gold: Gold
    turnout: Turnout
    decisions: list[Decision]  # those that stand
    comments: list[Comment]
    dossier: Dossier
    comparison: Comparison

    @property
    def sheets(self) -> list[Sheet]:
        return self.turnout.sheets

    @property
    def is_recalled(self) -> bool:
        """It rested on a sheet that was excluded, and no expert has acted on it since."""
        recall = self.gold.recall
        return recall is not None and all(one.revision <= recall.revision for one in self.decisions)

    @property
    def awaits_confirmation(self) -> bool:
        """A lone sheet becomes gold by itself only where its round asked for one annotator."""
        if self.is_recalled:
            return self.gold.standing is not None or bool(self.turnout.rounds)
        if self.gold.standing is not None or len(self.turnout.ids) != 1:
            return False
        [sheet] = self.sheets
        asked_for_one = sheet.alone or sheet.round.annotators_each == 1
        return not asked_for_one and not any(sheet.round_id in one.rounds for one in self.decisions)


def turnout_of(gold: Gold) -> Turnout:
    sheets = Sheet.objects.filter(COUNTING, document=gold.document_id, layer=gold.layer_id)
    return turnout_among(gold, list(sheets.select_related("member", "pin", "round")))


def turnout_among(gold: Gold, found: list[Sheet]) -> Turnout:
    """An import asks this of sheets that are not saved yet."""
    running = {sheet.round_id for sheet in found if sheet.is_open}
    if any(sheet.round.is_pool for sheet in found):
        in_pool = Vacancy.objects.filter(document=gold.document_id, layer=gold.layer_id)
        running.update(in_pool.values_list("round", flat=True))
    running -= set(gold.closed_rounds)
    finished = [sheet for sheet in found if sheet.state == Sheet.State.FINISHED]
    counted = [sheet for sheet in finished if sheet.round_id not in running]
    # Until there is any gold, an expert can look at what is finished so far.
    shown = counted if counted or gold.final or gold.standing is not None else finished
    return Turnout(latest_of_each(shown), sorted({sheet.round_id for sheet in counted}))


def _sentences(gold: Gold, sheets: list[Sheet]) -> list[int] | None:
    if not gold.layer.plugin.needs_sentences:
        return None
    pins = [sheet.pin for sheet in sheets if sheet.pin] or working_pins(gold.document).filter(
        layer=gold.layer
    )
    return max(pins, key=lambda pin: pin.pk).boundaries if pins else final_boundaries(gold.document)


def load_case(gold: Gold, turnout: Turnout | None = None) -> Case:
    turnout = turnout or turnout_of(gold)
    marks = marks_of(turnout.sheets)
    decisions = list(gold.decisions.filter(undone=False).select_related("member")) if gold.pk else []
    comments = list(gold.comments.select_related("member")) if gold.pk else []
    layer, words, sentences = (
        gold.layer.definition(),
        words_of(gold.document),
        _sentences(gold, turnout.sheets),
    )
    return case_of(gold, turnout, layer, words, sentences, marks, decisions, comments)


def case_of(
    gold: Gold,
    turnout: Turnout,
    layer: LayerDefinition,
    words: Words,
    sentences: list[int] | None,
    marks: Mapping[int, list[Marked]],
    decisions: list[Decision],
    comments: list[Comment],
) -> Case:
    ballots = [
        Ballot(
            marks[one.pk],
            None if gold.is_imported and one.round.is_imported else one.round_id,
            one.pinned,
            one.newest_label,
        )
        for one in turnout.sheets
    ]
    dossier = Dossier(
        layer=layer,
        words=words,
        sheets=ballots,
        standing=gold.standing,
        rulings=decisions,
        remarks=[Remark(one.start, one.end, one.revision, one.detail) for one in comments],
        boundaries=sentences,
    )
    return Case(gold, turnout, decisions, comments, dossier, compare(dossier))
