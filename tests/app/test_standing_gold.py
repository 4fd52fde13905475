"""Final gold changes only by an expert's or a manager's own act."""

import pytest

from annotator.annotation.blindness import reveal
from annotator.core.errors import Conflict
from annotator.curation import services, worklist
from annotator.curation.case import load_case
from annotator.curation.state import case_state
from annotator.projects.layers import save_label, save_layer
from annotator.study import feedback, finishing
from annotator.study.labels import remove_label
from annotator.study.rounds import ending
from tests.app.test_adjudication import FIRST, NEAR, ONE, SECOND, THIRD, THREE, TWO, annotated, gold, post
from tests.study import Study, after, client_of

FAR, FARTHER = after("Abs"), after("Anspruch")


def again(study, *sheets, **options):
    people = [study.a, study.b][: len(sheets)]
    study.round(*people, **options)
    for person, marks in zip(people, sheets, strict=True):
        if marks is not None:
            study.mark(person, *marks)


def state(study, document, layer=None):
    found = study.gold(document, layer)
    return found.final, found.open_disputes


def disputes(study, document):
    found = load_case(study.gold(document)).comparison.disputes
    return [[place.end for place in dispute.places] for dispute in found]


def test_a_slip_that_a_second_round_agrees_on_is_a_dispute_and_gold_stands(study):
    document = annotated(study, [ONE, TWO], [ONE])
    first = study.sheet(study.b)
    study.decide(document, (TWO, True))
    again(study, [TWO, THREE], None)
    assert state(study, document) == (True, 0)
    study.mark(study.b, TWO, THREE)
    assert state(study, document) == (True, 2) and gold(study, document) == {ONE: "unanimous", TWO: "expert"}
    assert [one.document for one in worklist.disputed(reveal(study.expert))] == [document]
    assert [place[4] for place in feedback.differences(first)["places"]] == ["unanimous", "expert"]
    with pytest.raises(Conflict, match="No open dispute has a majority"):
        services.accept_majority(study.expert, document, study.sentences, study.gold(document).revision)
    study.decide(document, (ONE, True), (THREE, True))
    assert state(study, document) == (True, 0) and list(gold(study, document)) == [ONE, TWO, THREE]


def test_one_confirmation_turns_down_all_that_a_later_round_says_but_not_a_third(study):
    document = study.document(sentences=[FIRST, SECOND, THIRD])
    before = gold(study, document)
    again(study, [TWO], [TWO])
    assert state(study, document) == (True, 3)
    post(study.expert, document, study.sentences, "confirm", revision=study.gold(document).revision)
    assert state(study, document) == (True, 0) and gold(study, document) == before
    again(study, [ONE], [ONE])
    assert state(study, document) == (True, 1)


def test_a_student_who_reopens_cannot_change_final_gold(study):
    document = annotated(study, [ONE], [ONE])
    finishing.reopen(study.a, study.sheet(study.a))
    assert state(study, document) == (True, 0)
    study.mark(study.a, THREE)
    assert state(study, document) == (True, 1) and gold(study, document) == {ONE: "unanimous"}


def test_opening_a_second_round_early_does_not_hold_up_the_first(study):
    document = annotated(study, [ONE], None)
    unfinished = study.sheet(study.b)
    study.round(study.c)
    finishing.finish(study.b, unfinished)
    study.decide(document, (ONE, True))
    assert state(study, document) == (True, 0) and study.sheet(study.c).is_open


@pytest.mark.parametrize("final", [True, False])
def test_a_later_rounds_cut_beside_a_decided_one_is_one_dispute_and_no_second_cut(study, final):
    document = annotated(study, [ONE] if final else [ONE, THREE], [])
    study.decide(document, (ONE, True))
    again(study, [NEAR], [NEAR])
    assert disputes(study, document) == [[ONE, NEAR]] and gold(study, document) == {ONE: "expert"}
    assert state(study, document) == (final, 1)
    study.decide(document, (ONE, False), (NEAR, True))
    assert state(study, document) == (True, 0) and gold(study, document) == {NEAR: "expert"}


def test_labels_stand_against_a_second_round_and_follow_a_merge(study):
    study.preset()
    document, part = study.document(sentences=[FIRST, SECOND, THIRD]), study.layer("part")
    again(study, [[*FIRST, "facts"]], [[*FIRST, "facts"]], layer=part)
    again(study, [[*FIRST, "merits"]], [[*FIRST, "merits"]], layer=part)
    assert state(study, document, part) == (True, 1)
    assert study.export()[0]["labels"] == {"part": [[*FIRST, "facts"]]}
    remove_label(study.manager, study.label("facts"), study.label("merits"))
    assert state(study, document, part) == (True, 0)
    assert study.export()[0]["labels"] == {"part": [[*FIRST, "merits"]]}


@pytest.mark.parametrize(
    ("then", "left"),
    [([(ONE, True)], ONE), ([(ONE, False), (FARTHER, True)], FARTHER)],
    ids=["an annotator's version", "elsewhere again"],
)
def test_a_cut_made_elsewhere_is_one_version_of_its_dispute(study, then, left):
    document = annotated(study, [ONE], [])
    study.decide(document, (ONE, False), (FAR, True))
    assert disputes(study, document) == [[ONE, FAR]]
    study.decide(document, *then)
    assert gold(study, document) == {left: "expert"}
    services.undo(study.expert, document, study.sentences)
    assert gold(study, document) == {FAR: "expert"}


@pytest.mark.parametrize("how", ["not waited for", "withdrawn", "exported"])
def test_a_sheet_that_is_left_alone_goes_to_an_expert(study, how):
    document = annotated(study, [ONE], None)
    if how == "withdrawn":
        ending.withdraw(study.manager, study.project.rounds.get(), study.b)
    elif how == "exported":
        lines, study = study.export(annotators=True), Study("Other")
        [document] = study.load(*lines)
    else:
        services.declare_ready(study.manager, document, study.sentences)
    assert not study.gold(document).final
    assert "to be confirmed" in client_of(study.expert).get(study.url("disputes/")).text
    answer = post(study.expert, document, study.sentences, "confirm", revision=study.gold(document).revision)
    assert answer.json()["final"] and gold(study, document) == {ONE: "single"}
    assert not services.undo(study.expert, document, study.sentences).gold.final


def test_an_expert_confirms_all_lone_sheets_only_as_counted(study):
    study.load(*({"name": name, "annotators": {"x": {"sentences": [FIRST]}}} for name in "ab"))
    client, url = client_of(study.expert), study.url("disputes/lone/")
    assert client.post(url, {"layer": study.sentences.pk, "count": 1}).status_code == 409
    client.post(url, {"layer": study.sentences.pk, "count": 2})
    assert len(study.export()) == 2


def test_undo_is_refused_for_a_page_that_is_behind_and_after_a_later_round(study):
    document = annotated(study, [ONE, THREE], [])
    study.decide(document, (ONE, True))
    seen = study.decide(document, (THREE, True)).gold.revision
    statuses = [
        post(study.expert, document, study.sentences, "undo", revision=seen).status_code for _ in "12"
    ]
    assert statuses == [200, 409] and gold(study, document) == {ONE: "expert"}
    study.decide(document, (THREE, False))
    again(study, [ONE], [ONE])
    with pytest.raises(Conflict, match="Decide the place anew"):
        services.undo(study.expert, document, study.sentences)


def test_nobody_decides_over_a_comment_that_they_have_not_seen(study):
    document = annotated(study, [ONE, THREE], [])
    seen = study.gold(document).revision
    services.comment(study.second_expert, document, study.sentences, ONE, ONE, "Vorsicht")
    with pytest.raises(Conflict, match="second-expert commented"):
        services.decide(study.expert, document, study.sentences, [(ONE, ONE, [0])], seen)
    answer = post(study.expert, document, study.sentences, "majority", revision=seen, reason="Mehrheit")
    assert answer.status_code == 409


def test_the_majority_keeps_its_reason(study):
    document = annotated(study, [ONE], [ONE], [])
    body = {"revision": study.gold(document).revision, "reason": "Mehrheit"}
    answer = post(study.expert, document, study.sentences, "majority", **body)
    assert [one["reason"] for one in answer.json()["decisions"].values()] == ["Mehrheit"]


@pytest.mark.parametrize("place", [ONE, TWO, THREE], ids=["decided", "unanimous", "unmarked"])
def test_a_comment_on_a_settled_place_reaches_the_experts(study, place):
    document = annotated(study, [ONE, TWO], [TWO])
    study.decide(document, (ONE, True))
    services.comment(study.second_expert, document, study.sentences, place, place, "Sicher?")
    [waiting] = worklist.disputed(reveal(study.expert))
    assert (waiting.final, waiting.open_disputes, waiting.discussions) == (True, 1, 1)
    assert f"/documents/{document.pk}/" in client_of(study.expert).get(study.url("disputes/next/")).url
    study.decide(document, (place, True))
    assert state(study, document) == (True, 0)


def test_going_on_from_the_last_document_leads_to_the_list(study):
    sheets = {"x": {"sentences": [FIRST]}, "y": {"sentences": []}}
    first, last = study.load(*({"name": name, "annotators": sheets} for name in "ab"))
    urls = [
        client_of(study.expert).get(study.url(f"disputes/next/?after={study.gold(one).pk}")).url
        for one in (first, last)
    ]
    assert urls == [f"/documents/{last.pk}/gold/{study.sentences.pk}/", study.url("disputes/")]


def test_adjudication_shows_the_notes_of_every_round_but_none_of_an_unfinished_sheet(study):
    def note(member, text, **more):
        change = {"id": text, "kind": "note", "start": 0, "end": 3, "text": text, **more}
        url = f"/api/v1/sheets/{study.sheet(member).pk}/changes/"
        assert client_of(member).post(url, {"changes": [change]}, "application/json").status_code == 200

    study.preset()
    document = annotated(study, None)
    note(study.a, "first")
    study.mark(study.a)
    again(study, [])
    study.round(study.c, layer=study.layer("part"))
    note(study.c, "unfinished", wrong_split=True)
    notes = case_state(study.expert, load_case(study.gold(document)))["notes"]
    assert [(one["text"], one["round"]) for one in notes] == [("first", "Round 1")]


def test_a_renamed_label_is_not_revived_by_its_preset_or_by_an_earlier_export(study):
    study.preset()
    study.document(labels={"part": [[*FIRST, "facts"]]})
    exported = study.export()
    save_label(study.manager, study.label("facts"), name="sachverhalt")
    save_layer(study.manager, study.layer("part"), "teil", "single")
    study.preset()
    study.load(*exported)
    assert not study.project.layers.filter(name="part").exists()
    assert study.export()[0]["labels"] == {"teil": [[*FIRST, "sachverhalt"]]}
