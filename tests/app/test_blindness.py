"""A has finished and B has not: nothing shows B anything of A's."""

import re

import pytest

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


def body(response):
    return b"".join(response.streaming_content).decode() if response.streaming else response.text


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


def test_no_page_or_download_changes_with_what_others_marked(study, blind):
    client, sheet = client_of(blind), study.sheet(blind)
    pages = [
        "",
        "queue/",
        "documents/",
        "search/?q=Klage",
        "disputes/",
        "notes/",
        "statistics/",
        "agreement/",
    ]
    pages += [
        "agreement/?format=csv",
        "export/",
        "export/?format=jsonl&annotators=on",
        f"rounds/{sheet.round_id}/",
    ]
    urls = [
        *map(study.url, pages),
        f"/sheets/{sheet.pk}/",
        f"/api/v1/sheets/{sheet.pk}/",
        f"/documents/{sheet.document_id}/",
    ]

    def everything():
        return {url: re.sub(r'value="\w{64}"', "", body(client.get(url))) for url in urls}

    before = everything()
    finishing.reopen(study.a, study.sheet(study.a))
    study.mark(study.a, TWO, THREE)
    study.decide(sheet.document, (ONE, True))
    assert everything() == before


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
