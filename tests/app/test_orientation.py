"""The menu, the overview, and other things that tell a person where they stand."""

from datetime import date

import pytest
from lxml import html

from annotator.agreement.report import build_report
from annotator.annotation.rounds import set_feedback
from annotator.learning.applying.predictions import request_scores
from annotator.projects.models import Role
from tests.classroom import Classroom
from tests.study import after, client_of


def menu(study, member):
    page = html.fromstring(client_of(member).get(study.url("guidelines/")).text)
    return page.xpath("//nav[@class='steps']//a/text()")


def test_the_menu_holds_what_the_role_and_the_layers_need(study):
    assert menu(study, study.a) == ["My queue", "Guidelines", "Search"]
    of_experts = ["Overview", "Search", "Documents", "Guidelines", "Agreement", "Disputes"]
    assert menu(study, study.expert) == [*of_experts, "Models", "Export and releases"]
    Classroom(study, "fields")
    assert {"Statistics", "Findings", "Rounds"} < {*menu(study, study.manager)}
    assert "Passages" not in menu(study, study.manager)


def test_the_overview_gives_the_reports_figure_and_who_is_behind_and_closes_no_sheet(study):
    room, both = Classroom(study, "spans"), study.add("both", Role.ANNOTATOR, Role.MANAGER)
    room.round(study.a, study.b)
    for person in (study.a, study.b):
        room.work(person, 0.2)
    expected = build_report(room.layer, 2).summary.lines[0].figures["strict_f1"]
    for _computed_then_stored in range(2):
        [line] = client_of(study.manager).get(study.url()).context["layers"]
        assert line["agreement"] == expected and line["disputed"] + line["final"] == 6
        client_of(study.manager).get(study.url("agreement/"))
    round_ = room.round(both, study.c, documents=[room.documents[0].pk])
    study.project.rounds.filter(pk=round_.pk).update(deadline=date(2020, 1, 1))
    room.work(both)
    page = client_of(both).get(study.url())
    assert page.context["layers"][0]["agreement"].documents == 5 and not study.sheet(both).locked
    assert [one.member for one in page.context["behind"][0][1]] == [study.c]


def test_feedback_begins_with_how_many_were_found(study):
    gold = [[0, 23], [24, 88], [89, 95], [96, 119]]
    study.document(sentences=gold)
    round_ = study.round(study.a)
    sheet = study.mark(study.a, after("zulässig."), after("besteht"), after("Abs."))
    set_feedback(study.manager, round_, True)
    for address in (study.url(f"rounds/{round_.pk}/feedback/"), f"/sheets/{sheet.pk}/feedback/"):
        text = " ".join(client_of(study.a).get(address).text.split())
        assert "You found 1 of 3. Nearly right: 1 more. Marks that gold does not have: 1." in text


@pytest.mark.parametrize("roles", [[Role.ANNOTATOR], list(Role)])
def test_the_editor_shows_only_the_metadata_that_the_manager_allows(study, roles):
    study.document(meta={"title": "Lüth", "outcome": "granted"})
    study.project.visible_meta = ["title"]
    study.project.save()
    study.round(person := study.add("person", *roles))
    page = client_of(person).get(f"/sheets/{study.sheet(person).pk}/").text
    assert " Lüth<" in page and "granted" not in page


def test_a_jobs_title_follows_the_readers_language(study):
    study.document(sentences=[[0, 23]])
    request_scores(study.manager, study.sentences)
    client = client_of(study.expert)
    assert "Scoring the models" in client.get(study.url("jobs/")).text
    assert "Scoring the models" not in client.get(study.url("jobs/"), HTTP_ACCEPT_LANGUAGE="de").text
