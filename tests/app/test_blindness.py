"""A has finished and B has not: nothing shows B anything of A's."""

import pytest

from annotator.annotation.queries import queue_of
from annotator.annotation.rounds import set_feedback
from annotator.core.errors import Conflict
from annotator.projects.models import Role
from annotator.study import finishing
from tests.study import TEXT, after, client_of

ONE, TWO, THREE = after("zulässig"), after("unbegründet"), after("Kosten")


@pytest.fixture(params=[[Role.ANNOTATOR], list(Role)], ids=["annotator", "also expert and manager"])
def blind(request, study):
    """Someone with an unfinished sheet on a document that has gold and two other people's sheets."""
    member = study.add("blind", *request.param)
    study.document(sentences=[[0, TWO]])
    study.round(study.a, study.b, member)
    study.mark(study.a, ONE)
    study.mark(study.b, THREE)
    return member


def test_others_sheets_and_gold_are_closed(study, blind):
    client, sheet = client_of(blind), study.sheet(study.a)
    case = f"documents/{sheet.document_id}/gold/{study.sentences.pk}/"
    closed = [f"/sheets/{sheet.pk}/{page}" for page in ("", "history/", "feedback/")]
    closed += [f"/api/v1/sheets/{sheet.pk}/", f"/{case}", f"/{case}history/", f"/api/v1/{case}"]
    assert {url: client.get(url).status_code in (403, 404) for url in closed} == dict.fromkeys(closed, True)
    for route in ("changes", "finish", "reopen"):
        assert (
            client.post(
                f"/api/v1/sheets/{sheet.pk}/{route}/", {}, content_type="application/json"
            ).status_code
            == 404
        )


def test_an_expert_sees_the_document_once_finished_and_then_cannot_reopen(study):
    member = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    document = study.document()
    study.round(study.a, member)
    study.mark(study.a, ONE)
    study.mark(member)
    assert client_of(member).get(f"/documents/{document.pk}/gold/{study.sentences.pk}/").status_code == 200
    with pytest.raises(Conflict, match="locked"):
        finishing.reopen(member, study.sheet(member))
    assert finishing.reopen(study.a, study.sheet(study.a)).is_open


def test_a_sheet_dealt_without_suggestions_shows_none(study):
    study.document()
    round_ = study.round(study.a, study.b, suggesters={str(study.sentences.pk): "rules"})
    round_.sheets.filter(member=study.b).update(with_suggestions=False)
    states = [
        client_of(one).get(f"/api/v1/sheets/{study.sheet(one).pk}/").json() for one in (study.a, study.b)
    ]
    assert states[0]["suggestions"] and (
        states[1]["suggestions"],
        states[1]["doubts"],
        states[1]["marks"],
    ) == ([], [], [])


def test_feedback_shows_gold_and_reasons_only_once_opened_and_never_others_sheets(study):
    document = study.document()
    round_ = study.round(study.a, study.b)
    sheet = study.mark(study.a, ONE)
    study.mark(study.b, TWO, THREE)
    study.decide(document, (ONE, False), (TWO, True), reason="Semikolon trennt")
    study.decide(document, (THREE, False), reason="Nur B hatte das")
    client, url = client_of(study.a), f"/sheets/{sheet.pk}/feedback/"
    assert (
        client.get(url).status_code
        == client.get(study.url(f"rounds/{round_.pk}/feedback/")).status_code
        == 404
    )
    set_feedback(study.manager, round_, True)
    assert url in client.get(study.url(f"rounds/{round_.pk}/feedback/")).text
    page = client.get(url)
    assert [place[1] for place in page.context["data"]["case"]["places"]] == [ONE, TWO]
    assert "Semikolon trennt" in page.text and "student-b" not in page.text and "Nur B" not in page.text
    study.round(study.a)
    assert client.get(url).status_code == 404


def test_the_route_that_segments_refuses_the_text_of_ones_own_open_sheet(study, blind):
    def segment(text):
        return client_of(blind).post("/api/v1/segment/", {"text": text}, content_type="application/json")

    assert (segment(TEXT).status_code, segment("Ein anderer Text. Ganz neu.").status_code) == (400, 200)


def test_a_label_sheet_is_held_back_while_its_sentences_or_scope_are_ones_own_open_work(study):
    study.preset()
    document = study.document(sentences=[[0, TWO]], labels={"part": [[0, TWO, "merits"]]})
    study.round(study.a)
    sentences = study.sheet(study.a)
    study.round(study.a, layer=study.layer("part"))
    part = study.sheet(study.a)
    round_ = study.round(study.a, layer=study.layer("steps"))
    scoped, client = study.sheet(study.a), client_of(study.a)

    def reachable():
        listed = {one["id"] for one in client.get(f"/api/v1{study.url('sheets/')}").json()["results"]}
        opening = {
            one.pk for one in (sentences, part, scoped) if client.get(f"/sheets/{one.pk}/").status_code == 200
        }
        assert listed == opening
        return opening

    assert reachable() == {sentences.pk} == {one.pk for one in queue_of(study.a)}
    assert client.get(f"/api/v1{study.url(f'rounds/{round_.pk}/sentences/')}").json()["results"] == []
    finishing.finish(study.a, sentences)
    assert reachable() == {sentences.pk, part.pk}
    with pytest.raises(Conflict, match="locked"):
        finishing.reopen(study.a, sentences)
    finishing.finish(study.a, part)
    assert reachable() == {sentences.pk, part.pk, scoped.pk} and document.sheets.get(pk=part.pk).locked


def test_annotators_see_only_the_metadata_that_the_manager_chose(study):
    document = study.document(meta={"court": "BGH", "outcome": "stattgegeben"})
    client, urls = client_of(study.a), [f"/documents/{document.pk}/", f"/api/v1/documents/{document.pk}/"]
    assert not any("BGH" in client.get(url).text for url in urls)
    client_of(study.manager).post(study.url("documents/visible/"), {"keys": ["court"]})
    assert all("BGH" in (page := client.get(url).text) and "stattgegeben" not in page for url in urls)
    assert all("stattgegeben" in client_of(study.expert).get(url).text for url in urls)


def test_feedback_says_why_a_document_of_a_second_round_is_missing(study):
    study.document()
    round_ = study.round(study.a)
    study.mark(study.a, ONE)
    set_feedback(study.manager, round_, True)
    second = study.round(study.a)
    page = client_of(study.a).get(study.url(f"rounds/{round_.pk}/feedback/")).text
    assert "in your queue again" in page and "has final gold yet" not in page
    assert "Waits for this round" in client_of(study.manager).get(study.url(f"rounds/{second.pk}/")).text
