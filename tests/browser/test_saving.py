"""No mark is lost or doubled, whatever happens to the server, the network, the tab or the login."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.study.deletion import delete_project
from annotator.study.labels import remove_label
from annotator.study.removal import remove_member
from tests.browser.actions import click, look, press, ready, status
from tests.study import after, span

ONE, TWO, THREE = after("zulässig"), after("unbegründet"), after("Kosten")


@pytest.fixture
def sheet(study):
    study.document()
    study.round(study.a, study.b)
    return study.sheet(study.a)


@pytest.fixture
def page(study, sheet, page_of):
    return ready(page_of(study.a), f"/sheets/{sheet.pk}/")


def ends(sheet):
    return sorted(sheet.marks.values_list("end", flat=True))


def cut_off_api(page):
    page.context.route("**/api/**", lambda route: route.abort())


def test_marks_made_while_the_server_is_killed_arrive_once_it_is_back(page, sheet, server):
    click(page, "zulässig")
    status(page, "Saved")
    click(page, "unbegründet")
    server.kill()
    try:
        click(page, "Kosten", "Klage", "Klage")
        expect(page.locator("#text .end.own")).to_have_count(3)
        status(page, "Offline")
    finally:
        server.start()
    status(page, "Saved")
    assert ends(sheet) == [ONE, TWO, THREE] and sheet.changes.count() == 5


def test_the_queue_survives_a_reload(page, sheet):
    cut_off_api(page)
    click(page, "zulässig")
    page.reload()
    expect(page.locator("#text .end.own")).to_have_count(1)
    status(page, "Offline, 1 change kept")
    page.context.unroute("**/api/**")
    status(page, "Saved")
    assert ends(sheet) == [ONE]


def test_any_page_sends_what_a_closed_tab_left(study, page, sheet):
    cut_off_api(page)
    click(page, "zulässig")
    later = page.context.new_page()
    page.close()
    later.goto(study.url("queue/"))
    expect(later.locator("#unsent")).to_contain_text("1 change")
    later.context.unroute("**/api/**")
    expect(later.locator("#unsent")).to_be_empty()
    assert ends(sheet) == [ONE]


def test_a_request_whose_answer_is_lost_is_not_applied_twice(page, sheet):
    page.route("**/changes/", lambda route: (route.fetch(), route.abort()))
    click(page, "zulässig", "Kosten", "zulässig")
    status(page, "Offline")
    page.unroute_all(behavior="ignoreErrors")
    status(page, "Saved")
    assert ends(sheet) == [THREE] and sheet.changes.count() == 3


def test_two_tabs_see_and_keep_each_others_marks(page, sheet):
    other = ready(page.context.new_page(), page.url)
    click(page, "zulässig")
    click(other, "Kosten")
    click(page, "unbegründet")
    for tab in (page, other):
        expect(tab.locator("#text .end.own")).to_have_count(3)
        status(tab, "Saved")
    assert ends(sheet) == [ONE, TWO, THREE] and sheet.changes.count() == 3


def test_marks_from_another_computer_appear_with_the_next_save(study, page, sheet):
    status(page, "Saved")
    study.mark(study.a, TWO, finish=False)
    click(page, "zulässig")
    expect(page.locator("#text .end.own")).to_have_count(2)


def test_after_an_expired_login_the_queue_waits_for_its_owner_and_never_goes_to_the_next_user(
    study, page, sheet, sign_in
):
    Session.objects.all().delete()
    click(page, "zulässig")
    status(page, "Signed out, 1 change kept")
    theirs = ready(sign_in(page.context.new_page(), study.b), f"/sheets/{study.sheet(study.b).pk}/")
    expect(theirs.locator("#text .end")).to_have_count(0)
    click(theirs, "Kosten")
    status(theirs, "Saved")
    with page.expect_response(lambda response: response.status == 404):
        page.bring_to_front()
    assert (ends(sheet), ends(study.sheet(study.b))) == ([], [THREE])
    sign_in(page, study.a)
    status(page, "Saved")
    assert (ends(sheet), ends(study.sheet(study.b))) == ([ONE], [THREE])


def test_changes_to_a_sheet_that_was_locked_meanwhile_are_kept_and_the_person_is_told(study, page, sheet):
    cut_off_api(page)
    click(page, "Kosten")
    study.mark(study.a, ONE)
    study.mark(study.b)
    study.decide(sheet.document, (ONE, True))
    page.context.unroute("**/api/**")
    status(page, "Not saved")
    page.reload()
    expect(page.locator("#notices")).to_contain_text("locked")
    expect(page.locator("#notices")).to_contain_text("kept in this browser: 1 change")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download").click()
    assert saved.value.path().read_text().strip().endswith("Kosten") and ends(sheet) == [ONE]


def test_changes_to_a_sheet_finished_elsewhere_arrive_when_it_is_reopened(study, page, sheet):
    cut_off_api(page)
    click(page, "Kosten")
    study.mark(study.a)
    page.context.unroute("**/api/**")
    page.get_by_role("button", name="Reopen").click()
    status(page, "Saved")
    assert ends(sheet) == [THREE]


def test_finishing_waits_for_the_queue(study, page, sheet):
    page.context.set_offline(True)
    click(page, "zulässig")
    press(page, "Control+Enter")
    expect(page.locator("#notices")).to_contain_text("as soon as your changes are saved")
    assert study.sheet(study.a).is_open
    page.context.set_offline(False)
    page.wait_for_url("**/queue/")
    assert ends(sheet) == [ONE] and not study.sheet(study.a).is_open


def test_a_full_storage_loses_nothing_while_the_tab_is_open(page, sheet):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    page.context.set_offline(True)
    click(page, "zulässig")
    expect(page.locator("#notices")).to_contain_text("Keep this tab open")
    page.context.set_offline(False)
    status(page, "Saved")
    assert ends(sheet) == [ONE]


def test_a_change_with_a_removed_label_holds_up_no_other(study, page_of):
    study.preset()
    study.document(sentences=[span("Die", "zulässig.")])
    study.round(study.a, layer=study.layer("part"))
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    remove_label(study.manager, study.label("facts"), None)
    press(page, "1", "ArrowDown", "4")
    expect(page.locator("#notices")).to_contain_text("may have removed it")
    press(page, "Control+Enter")
    expect(page.locator("#notices")).to_contain_text("Not finished")
    page.get_by_role("button", name="Discard").click()
    status(page, "Saved")
    assert [mark.label.name for mark in study.sheet(study.a).marks.all()] == ["merits"]


def test_guidelines_typed_while_the_network_is_down_are_kept_and_shown_as_unsaved(study, page_of):
    page = page_of(study.manager)
    page.goto(study.url("guidelines/edit/"))
    page.get_by_role("textbox").fill("# Neue Regeln")
    page.context.set_offline(True)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[data-draft-state]")).to_contain_text("the server cannot be reached")
    page.context.set_offline(False)
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("# Neue Regeln")
    look(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Neue Regeln")).to_be_visible()


@pytest.mark.parametrize("back_at", ["the queue", "the sheet", "a changed sheet"])
def test_a_sheet_finished_offline_is_finished_on_coming_back_unless_it_changed(study, page, sheet, back_at):
    cut_off_api(page)
    click(page, "zulässig")
    press(page, "Control+Enter")
    expect(page.locator("#notices")).to_contain_text("as soon as your changes are saved")
    later, editor = page.context.new_page(), page.url
    page.close()
    if back_at == "a changed sheet":
        study.mark(study.a, TWO, finish=False)
    later.context.unroute("**/api/**")
    later.goto(editor if back_at == "the sheet" else study.url("queue/"))
    told = {"the queue": "now saved and finished", "the sheet": "Reopen", "a changed sheet": "still open"}
    expect(later.get_by_text(told[back_at]).first).to_be_visible()
    assert ONE in ends(sheet) and study.sheet(study.a).is_open == (back_at == "a changed sheet")


@pytest.mark.parametrize("gone", ["project", "person"])
def test_a_sheet_that_is_gone_is_called_so_and_its_changes_can_be_given_up(study, page, gone):
    status(page, "Saved")
    if gone == "project":
        delete_project(study.manager, study.project.name)
    else:
        remove_member(study.manager, study.a)
    click(page, "zulässig")
    expect(page.locator("#notices")).to_contain_text("has been deleted, or you are no longer an annotator")
    status(page, "Not saved")
    page.goto("/")
    page.locator("#unsent").get_by_role("button", name="Discard").click()
    expect(page.locator("#unsent")).to_be_empty()
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes(':queue:'))") == []
