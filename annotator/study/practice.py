"""How a person did in a practice round, and whether they may go on to real work."""

from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse

from annotator.agreement.measuring.loading import annotated_documents
from annotator.agreement.scores import personal_measure, value_of
from annotator.annotation.blindness import Sight
from annotator.annotation.models import OPEN, Admission, Round, Sheet
from annotator.annotation.notices import notify
from annotator.core.database import locked
from annotator.core.phrases import phrase
from annotator.kinds.tallies import WHOLE_LAYER
from annotator.projects.models import Layer, Member
from annotator.projects.services import log, manage
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.counting import Counts

HAIR = 1e-9  # 4 of 5 reaches a mark of 0.8, however the division rounds


@dataclass
class Result:
    person: Member
    finished: int
    total: int
    score: float | None  # in the person's weakest layer
    admission: Admission | None


def _score(layer: Layer, tallies: list[Counts]) -> float:
    """Where sheet and gold leave nothing to tell apart, such as two empty ones, the measure is undefined."""
    if (value := value_of(personal_measure(layer), tallies)) is not None:
        return value
    return value_of("observed_agreement", tallies) or 0


def _scores(round_: Round, sight: Sight, people: list[int]) -> dict[int, float]:
    found: dict[int, float] = {}
    for layer in round_.layers.all():
        sheets = sight.of(round_.sheets.filter(layer=layer, member__in=people, state=Sheet.State.FINISHED))
        tallies: dict[int, list[Counts]] = {}
        for item in annotated_documents(layer, sheets, DEFAULT_TOLERANCE):
            for sheet, rated in item.sheets.items():
                if item.gold:
                    tally = item.counting.tally([rated, item.gold])[WHOLE_LAYER]
                    tallies.setdefault(sheet.member_id, []).append(tally)
        for person, own in tallies.items():
            found[person] = min(found.get(person, 1), _score(layer, own))
    return found


def results(round_: Round, sight: Sight, only: Member | None = None) -> list[Result]:
    sheets = round_.sheets.exclude(state=Sheet.State.WITHDRAWN)
    states: dict[int, list[str]] = {}
    for person, state in (sheets.filter(member=only) if only else sheets).values_list("member", "state"):
        states.setdefault(person, []).append(state)
    scores = _scores(round_, sight, list(states))
    admissions = {one.member_id: one for one in round_.admissions.all()}
    return [
        Result(one, own.count(Sheet.State.FINISHED), len(own), scores.get(one.pk), admissions.get(one.pk))
        for one in round_.project.members.filter(pk__in=states)
        for own in [states[one.pk]]
    ]


def sheet_finished(sheet: Sheet) -> None:
    """With a person's last practice sheet, their score decides."""
    round_ = sheet.round
    if round_.pass_mark is None:
        return
    person = locked(sheet.member)  # two tabs may finish the last two sheets at once
    if round_.sheets.filter(member=person, state__in=OPEN).exists():
        return
    score = _scores(round_, Sight(person, frozenset()), [person.pk]).get(person.pk)
    if score is not None and score + HAIR >= round_.pass_mark:
        Admission.objects.get_or_create(round=round_, member=person)
    else:
        text = phrase("Someone has missed the pass mark of {round}.", round=round_)
        url = reverse("practice_results", args=[round_.project_id, round_.pk])
        notify(round_.project.members.filter(is_manager=True), text, url)


@transaction.atomic
def admit(manager: Member, round_: Round, person: Member) -> None:
    manage(manager)
    if Admission.objects.get_or_create({"by_manager": True}, round=round_, member=person)[1]:
        log(manager, phrase("let {member} go on without passing {round}", member=person, round=round_))
        text = phrase("The manager has let you go on from {round} to real work.", round=round_)
        notify([person], text, reverse("queue", args=[round_.project_id]))
