"""A coding form from its sheets to gold, and through files."""

import pytest

from annotator.annotation.marks import marks_of
from annotator.core.errors import Conflict, Refused
from annotator.curation import services as curation
from annotator.projects.layers import add_scheme, scheme_of
from annotator.study import feedback, finishing
from tests.coding import BLANK, FIELDS, Coding, scheme
from tests.study import Study, client_of

GRANTED = {"outcome": "granted", "amount": 5000.5, "costs": True, "due": "2019-03-01"}
DENIED = {"outcome": "denied"}
FULL = {**GRANTED, "rights": ["art-5", "art-12"], "intensity": "strict", "remark": None}


@pytest.fixture
def coding(study):
    return Coding(study)


def send(coding, field, *detail, **more):
    change = {"id": "x", "kind": "answer", "start": 0, "end": 0, "label": field, "detail": detail, **more}
    path = f"/api/v1/sheets/{coding.study.sheet(coding.study.a).pk}/changes/"
    return client_of(coding.study.a).post(path, {"changes": [change]}, "application/json")


def test_a_scheme_comes_back_as_it_went_in(study, coding):
    add_scheme(study.manager, scheme())
    assert scheme_of(study.project) == scheme()
    with pytest.raises(Conflict, match="another type"):
        add_scheme(study.manager, scheme([{"name": "amount", "type": "date"}]))


def test_an_answer_that_does_not_fit_its_field_is_refused(study, coding):
    coding.round(None)
    foreign, own = coding.option("rights", "other").pk, coding.option("outcome", "other").pk
    for field, *detail in [
        ("outcome", foreign),
        ("outcome", own, own),
        ("outcome",),
        ("outcome", "granted"),
        ("rights", foreign, None),
        ("amount", "5"),
        ("amount", True),
        ("amount", 1e20),
        ("costs", 1),
        ("due", "2019-02-30"),
        ("remark", 5),
    ]:
        assert send(coding, coding.field(field).pk, *detail).status_code == 400, (field, detail)
    assert send(coding, own, own).status_code == 400
    assert send(coding, coding.field("outcome").pk, own, end=10_000).status_code == 400
    assert not study.sheet(study.a).marks.exists()
    assert send(coding, coding.field("outcome").pk, own).status_code == 200


def test_finishing_needs_the_required_fields_that_are_asked(study, coding):
    coding.round(None)
    for answers, lacking in [({}, "outcome"), ({"outcome": "granted"}, "costs")]:
        with pytest.raises(Refused, match=f"need an answer: {lacking}\\."):
            coding.answer(study.a, **answers)
    coding.answer(study.a, costs=None)
    assert coding.answers() == {"outcome": "granted", "costs": None}


def test_answers_that_are_asked_no_more_stay_on_the_sheet_and_count_nowhere(study, coding):
    coding.round(None, DENIED)
    coding.answer(study.a, finish=False, **GRANTED)
    coding.answer(study.a, **DENIED)
    assert study.sheet(study.a).marks.count() == 4 and coding.answers() == DENIED
    [line] = study.export(annotators=True)
    assert [one["values"] for one in line["annotators"].values()] == [{"coding": DENIED}] * 2
    study.load(line)  # and it is known again
    assert coding.layer.sheets.count() == 2


def test_the_history_says_what_was_answered(study, coding):
    coding.round(None)
    coding.answer(study.a, finish=False, rights=["art-12", "art-5"], costs=False, remark=None)
    coding.answer(study.a, finish=False, costs=False, words={"costs": (4, 9)})
    assert [one.text for one in study.sheet(study.a).changes.reverse()][-4:] == [
        "answered “rights”: art-5, art-12",
        "answered “costs”: no",
        "answered “remark”: cannot tell",
        "pointed to supporting words for “costs”",
    ]


def test_equal_answers_are_gold_whatever_their_words_order_and_spelling(coding):
    coding.round(
        {**DENIED, "rights": ["art-5", "art-12"], "remark": "Zu  spät", "words": {"outcome": (4, 9)}},
        {**DENIED, "rights": ["art-12", "art-5"], "remark": "zu SPÄT ", "words": {"outcome": (0, 22)}},
        {**DENIED, "rights": ["art-12", "art-5"], "remark": "zu SPÄT "},
    )
    assert coding.answers() == {**DENIED, "rights": ["art-5", "art-12"], "remark": "zu SPÄT "}
    assert coding.form.evidence(coding.gold.marks) == {"outcome": (0, 22)} and not coding.gold.disputes


def test_blank_none_of_these_and_cannot_tell_all_differ(coding):
    coding.round({**DENIED, "rights": [], "remark": None}, {**DENIED, "rights": None, "intensity": "loose"})
    assert coding.disputes() == ["rights", "intensity", "remark"]
    coding.decide(rights=[], intensity=BLANK, remark=None)
    assert coding.answers() == {**DENIED, "rights": [], "remark": None}


def test_settling_a_field_settles_those_that_hang_on_it(study, coding):
    coding.round(GRANTED, DENIED)
    assert coding.disputes() == ["outcome"]
    with pytest.raises(Refused, match="is not asked"):
        coding.decide(amount=1)
    coding.decide(outcome="granted")
    assert coding.answers() == GRANTED
    coding.decide(outcome="denied")
    assert coding.answers() == DENIED and len(coding.gold.marks) == 1
    for _decision in range(2):
        curation.undo(study.expert, coding.document, coding.layer)
    assert coding.disputes() == ["outcome"] and not coding.gold.marks


def test_a_majority_leaves_open_what_its_voters_differ_on(coding):
    coding.round(GRANTED, {**GRANTED, "amount": 7}, DENIED)
    coding.take_majority()
    assert coding.disputes() == ["amount"]
    with pytest.raises(Conflict, match="No open dispute has a majority"):
        coding.take_majority()
    coding.decide(amount=7)
    assert coding.answers() == {**GRANTED, "amount": 7}


def test_an_answer_that_nobody_gave_calls_for_the_required_fields_below_it(coding):
    coding.round(DENIED, {"outcome": "other"})
    coding.decide(outcome="granted")
    assert coding.disputes() == ["costs"] and not coding.gold.final
    coding.decide(costs=False)
    assert coding.answers() == {"outcome": "granted", "costs": False}


def test_a_discussion_ends_with_the_answer_that_called_for_its_field(study, coding):
    coding.round(GRANTED, GRANTED)
    curation.comment(study.expert, coding.document, coding.layer, 0, 0, "Net?", (coding.field("amount").pk,))
    assert coding.disputes() == ["amount"]
    coding.decide(outcome="denied")
    assert coding.disputes() == [] and coding.answers() == DENIED


def test_gold_stands_against_later_rounds_also_below_a_decision(coding):
    coding.round(DENIED, DENIED)
    coding.round(GRANTED, GRANTED)
    assert coding.answers() == DENIED and coding.disputes() == ["outcome"]
    coding.decide(outcome="granted")
    assert coding.answers() == GRANTED and coding.disputes() == []
    coding.round(*[{**GRANTED, "amount": 1}] * 2)
    assert coding.answers() == GRANTED and coding.disputes() == ["amount"]


def test_a_field_added_later_was_not_asked_and_can_be_answered_in_another_round(study, coding):
    coding.round(DENIED, DENIED)
    add_scheme(study.manager, scheme([{"name": "dissent", "type": "yes_no", "required": True}]))
    assert coding.disputes() == [] and coding.answers() == DENIED
    coding.round(*[{**DENIED, "dissent": True}] * 2)
    assert coding.disputes() == ["dissent"] and coding.answers() == DENIED
    coding.take_majority()
    assert coding.answers() == {**DENIED, "dissent": True}


@pytest.mark.parametrize("reopens", [False, True])
def test_a_field_added_between_two_sheets_is_no_dispute(study, coding, reopens):
    coding.round(DENIED, None)
    add_scheme(study.manager, scheme([{"name": "dissent", "type": "yes_no"}]))
    if reopens:
        finishing.finish(study.a, finishing.reopen(study.a, study.sheet(study.a)))
    coding.answer(study.b, **DENIED, dissent=True)
    assert coding.disputes() == (["dissent"] if reopens else [])
    if not reopens:
        assert [one.provenance for one in coding.gold.marks] == ["unanimous", "single"]
        assert feedback.differences(study.sheet(study.a))["disputes"] == []


def test_feedback_shows_the_fields_that_differ_with_the_reason(study, coding):
    coding.round(GRANTED, DENIED)
    coding.decide(outcome="granted")
    found = feedback.differences(study.sheet(study.b))
    [[place]] = [[found["places"][at] for at in one["places"]] for one in found["disputes"]]
    assert place[7] == (coding.field("outcome").pk,) and place[5] in found["decisions"]
    assert feedback.differences(study.sheet(study.a))["disputes"] == []


@pytest.mark.parametrize("with_scheme", [True, False])
def test_an_export_is_read_back_equal(study, coding, with_scheme):
    coding.round({**FULL, "words": {"amount": (4, 9)}}, {**FULL, "rights": []})
    coding.decide(rights=["other"])
    [line] = study.export(annotators=True)
    assert line["values"] == {"coding": {**FULL, "rights": ["other"]}}
    assert line["evidence"] == {"coding": {"amount": [4, 9]}}
    other = Study("Other")
    other.load(line, scheme=scheme() if with_scheme else None)
    [again] = other.export(annotators=True, real_names=True)
    if not with_scheme:  # options that come from data stand in their natural order
        assert again["values"] == line["values"] and again["evidence"] == line["evidence"]
    else:
        assert again == line


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"outcome": "Granted"}, 'field "outcome": "Granted" is none of the options'),
        ({"outcome": "granted", "amount": "much"}, "must be a number"),
        ({"outcome": "denied", "amount": 5}, 'asked only when "outcome" is "granted"'),
    ],
)
def test_an_import_that_does_not_fit_the_form_says_why(study, answers, message):
    with pytest.raises(Refused, match=message):
        study.load({"name": "x", "values": {"coding": answers}}, scheme=scheme(FIELDS))
    assert not study.project.documents.exists()


def test_a_form_that_came_from_data_takes_further_options_from_data(study):
    for name in ("granted", "denied"):
        study.load({"name": name, "values": {"coding": {"outcome": name}}})
    [field] = scheme_of(study.project)["coding"].fields
    assert [option.name for option in field.options] == ["granted", "denied"]


def test_a_sheet_starts_from_outside_suggestions(study, coding):
    round_ = coding.round(None)
    mark = coding.form.mark("outcome", "denied", (4, 9))
    body = {"document": coding.document.pk, "layer": coding.layer.pk, "model": "m"}
    path = f"/api/v1/projects/{study.project.pk}/rounds/{round_.pk}/suggestions/"
    marks = [{**mark._asdict(), "confidence": 0.6}]
    post = client_of(study.manager).post
    assert post(path, {**body, "marks": marks * 2}, "application/json").status_code == 400
    assert post(path, {**body, "marks": marks}, "application/json").json() == {"sheets": 1}
    sheet = study.sheet(study.a)
    state = client_of(study.a).get(f"/api/v1/sheets/{sheet.pk}/").json()
    assert state["suggestions"] == [[4, 9, mark.label, 0.6, list(mark.detail)]]
    assert marks_of([sheet])[sheet.pk] == [mark]
