"""From finished sheets to final gold."""

import pytest

from annotator.annotation.blindness import reveal
from annotator.core.errors import Conflict, Refused
from annotator.curation import services, worklist
from annotator.curation.case import load_case
from annotator.study import finishing
from tests.study import TEXT, after, client_of, span

ONE, NEAR, TWO, THREE = after("zulässig"), after("Sie"), after("unbegründet"), after("Kosten")
FIRST, SECOND, THIRD = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")


def annotated(study, *sheets):
    document = study.document()
    people = [study.a, study.b, study.c][: len(sheets)]
    study.round(*people)
    for person, marks in zip(people, sheets, strict=True):
        if marks is not None:
            study.mark(person, *marks)
    return document


def gold(study, document):
    return {mark[1]: mark[3] for mark in study.gold(document).marks}


def post(member, document, layer, route, **body):
    url = f"/api/v1/documents/{document.pk}/gold/{layer.pk}/{route}/"
    return client_of(member).post(url, body, content_type="application/json")


def test_without_a_dispute_gold_is_final_at_once_and_an_expert_can_still_change_it(study):
    document = annotated(study, [ONE, TWO], [ONE, TWO])
    assert study.gold(document).final and gold(study, document) == {ONE: "unanimous", TWO: "unanimous"}
    study.decide(document, (TWO, False), (THREE, True))
    assert study.gold(document).final and gold(study, document) == {ONE: "unanimous", THREE: "expert"}


def test_a_single_annotators_marks_say_so(study):
    assert gold(study, annotated(study, [ONE])) == {ONE: "single"}


def test_gold_is_final_only_when_no_dispute_is_open(study):
    document = annotated(study, [ONE, TWO], [ONE, THREE])
    study.decide(document, (TWO, True))
    with pytest.raises(Conflict, match="nothing to export"):
        study.export()
    study.decide(document, (THREE, False))
    assert [end for _, end in study.export()[0]["sentences"]] == [ONE + 1, TWO + 1, len(TEXT)]


def test_a_near_miss_is_one_dispute_but_one_persons_two_marks_are_two(study):
    document = annotated(study, [ONE, after("nicht"), THREE], [NEAR])
    disputes = load_case(study.gold(document)).comparison.disputes
    assert [[place.end for place in one.places] for one in disputes] == [
        [ONE, NEAR],
        [after("nicht")],
        [THREE],
    ]


def test_of_fifty_documents_the_expert_gets_the_three_disputed_ones(study):
    def line(n):
        other = [FIRST] if n in (7, 20, 33) else [FIRST, SECOND]
        return {
            "name": f"d{n:02}",
            "annotators": {"x": {"sentences": [FIRST, SECOND]}, "y": {"sentences": other}},
        }

    documents = study.load(*map(line, range(50)))
    assert [one.document.name for one in worklist.disputed(reveal(study.expert))] == ["d07", "d20", "d33"]
    assert f"/documents/{documents[7].pk}/" in client_of(study.expert).get(study.url("disputes/next/")).url


def test_a_student_can_reopen_until_the_first_decision(study):
    document = annotated(study, [ONE], [])
    finishing.reopen(study.a, study.sheet(study.a))
    with pytest.raises(Conflict, match="not ready"):
        study.decide(document, (ONE, True))
    study.mark(study.a, TWO)
    study.decide(document, (TWO, False))
    with pytest.raises(Conflict, match="locked"):
        finishing.reopen(study.a, study.sheet(study.a))
    assert study.sheet(study.a).changes.first().text == "locked the sheet, as adjudication began"


def test_a_decision_survives_a_late_sheet_which_can_open_new_disputes(study):
    document = annotated(study, [ONE, TWO], [ONE], None)
    services.declare_ready(study.manager, document, study.sentences)
    study.decide(document, (TWO, False))
    assert study.gold(document).final
    assert study.mark(study.c, ONE, TWO, THREE).locked
    assert gold(study, document) == {ONE: "unanimous"}
    assert (study.gold(document).final, study.gold(document).open_disputes) == (True, 1)


def test_two_experts_never_overwrite_each_other_unawares(study):
    document = annotated(study, [TWO, THREE], [])
    seen = study.gold(document).revision

    def decide(expert, offset, labels, revision):
        places = [{"start": offset, "end": offset, "labels": labels}]
        return post(expert, document, study.sentences, "decisions", places=places, revision=revision)

    assert decide(study.expert, TWO, [0], seen).status_code == 200
    refused = decide(study.second_expert, TWO, [], seen)
    assert refused.status_code == 409 and "expert decided this place" in refused.json()["error"]["message"]
    elsewhere = decide(study.second_expert, THREE, [0], seen)
    assert gold(study, document) == {TWO: "expert", THREE: "expert"}
    assert decide(study.second_expert, TWO, [], elsewhere.json()["revision"]).status_code == 200
    assert gold(study, document) == {THREE: "expert"}


def test_undo_takes_back_ones_own_last_decision(study):
    document = annotated(study, [TWO, THREE], [])
    study.decide(document, (TWO, True))
    study.decide(document, (TWO, False))
    study.decide(document, (THREE, True), expert=study.second_expert)
    services.undo(study.expert, document, study.sentences)
    assert gold(study, document) == {TWO: "expert", THREE: "expert"}
    services.undo(study.expert, document, study.sentences)
    assert gold(study, document) == {THREE: "expert"} and not study.gold(document).final


def test_the_majority_is_recorded_as_such_and_leaves_ties_and_discussions_open(study):
    late = after("trägt")
    document = annotated(study, [after("Klage ist"), TWO, THREE], [ONE, TWO, THREE], [NEAR, late])
    thread = post(study.expert, document, study.sentences, "comments", start=TWO, end=TWO, text="Semikolon?")
    post(study.second_expert, document, study.sentences, "comments", start=TWO, end=TWO, text="Ja.")
    state = post(
        study.expert, document, study.sentences, "majority", revision=thread.json()["revision"]
    ).json()
    assert gold(study, document) == {THREE: "majority"}
    assert [dispute["open"] for dispute in state["disputes"]] == [True, True, False, False]
    assert [(one["by"], one["text"]) for one in state["comments"]] == [
        ("expert", "Semikolon?"),
        ("second-expert", "Ja."),
    ]
    assert study.gold(document).discussions == 1


def test_imported_gold_is_final_whatever_sheets_stand_beside_it(study):
    document = study.document(
        sentences=[FIRST, SECOND, THIRD], annotators={"x": {"sentences": [FIRST]}, "y": {"sentences": []}}
    )
    assert study.gold(document).final and set(gold(study, document).values()) == {"imported"}
    study.decide(document, (ONE, False))
    assert list(gold(study, document)) == [after("nicht")]


@pytest.mark.parametrize("place", [(0, 0, [0]), (5, 10_000, [0]), (ONE, ONE, [99])])
def test_an_impossible_decision_is_refused(study, place):
    document = annotated(study, [ONE], [])
    with pytest.raises(Refused):
        services.decide(study.expert, document, study.sentences, [place], study.gold(document).revision)
    assert not study.gold(document).decisions.exists()


def labelled(study, *sheets, sentences=(FIRST, SECOND, THIRD)):
    annotators = {f"p{n}": {"labels": {"topic": spans}} for n, spans in enumerate(sheets)}
    return study.document(sentences=sentences, annotators=annotators), study.layer("topic")


def test_the_order_of_labels_makes_no_dispute(study):
    document, layer = labelled(study, [[*FIRST, "x"], [*FIRST, "y"]], [[*FIRST, "y"], [*FIRST, "x"]])
    assert study.gold(document, layer).final


def test_consecutive_sentences_with_the_same_disagreement_are_one_dispute(study):
    document, layer = labelled(study, [[0, len(TEXT), "x"]], [[FIRST[0], SECOND[1], "y"]])
    disputes = load_case(study.gold(document, layer)).comparison.disputes
    assert [dispute.span for dispute in disputes] == [(FIRST[0], SECOND[1]), tuple(THIRD)]
    study.decide(document, (FIRST[0], SECOND[1], ["y"]), (*THIRD, []), layer=layer)
    study.decide(document, (*SECOND, ["x"]), layer=layer, reason="Siehe Leitlinie")
    assert study.export()[0]["labels"]["topic"] == [[*FIRST, "y"], [*SECOND, "x"]]
    with pytest.raises(Refused, match="not possible"):
        study.decide(document, (*SECOND, ["x", "y"]), layer=layer)


def test_spans_without_sentences_are_adjudicated_where_they_differ(study):
    document, layer = labelled(
        study, [[*span("Klage", "Anspruch"), "x"]], [[*span("Sie", "Anspruch"), "x"]], sentences=None
    )
    [dispute] = load_case(study.gold(document, layer)).comparison.disputes
    assert TEXT[slice(*dispute.span)] == "Klage ist zulässig."


def test_reopening_makes_gold_wait_again_instead_of_leaving_one_sheet_as_gold(study):
    document = annotated(study, [ONE], [TWO], None)
    services.declare_ready(study.manager, document, study.sentences)
    finishing.reopen(study.b, study.sheet(study.b))
    assert not study.gold(document).ready


def test_withdrawing_a_drop_outs_sheet_lets_the_document_go_on(study):
    document = annotated(study, [ONE], [ONE], None)
    round_ = study.project.rounds.get()
    client_of(study.manager).post(study.url(f"rounds/{round_.pk}/reassign/{study.c.pk}/"), {"withdraw": ""})
    assert study.gold(document).final and not study.sheet(study.c).is_open


def test_a_segmenters_pinned_sentences_can_be_taken_as_gold_and_corrected(study):
    study.preset()
    document = study.document()
    study.round(study.a, layer=study.layer("part"), segmenter="rules")
    client, url = client_of(study.expert), f"/documents/{document.pk}/gold/{study.sentences.pk}/"
    assert "Take the pinned sentences" in client.get(url).text
    client.post(url)
    study.decide(document, (ONE, False))
    assert list(gold(study, document)) == document.pins.get().boundaries[1:]
    assert "Take the pinned sentences" not in client.get(url).text
