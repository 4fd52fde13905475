"""The main path of each editor and of adjudication in Firefox, by mouse and by keyboard."""

import shutil

import pytest
from django.conf import settings
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

from annotator.annotation.marks import marks_of
from tests.browser.actions import MIDDLE_OF
from tests.coding import Coding
from tests.span_study import BGH, SpanStudy
from tests.study import after, client_of, span


class Firefox:
    def __init__(self, driver, server):
        self.driver, self.server = driver, server

    def wait(self, script):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda driver: driver.execute_script(script))

    def open(self, member, path):
        self.driver.get(f"{self.server.url}/login/")
        session = client_of(member).cookies[settings.SESSION_COOKIE_NAME].value
        self.driver.add_cookie({"name": settings.SESSION_COOKIE_NAME, "value": session})
        self.driver.get(self.server.url + path)
        self.wait("return document.body.dataset.ready")
        self.driver.execute_script(
            "addEventListener('error', (event) => (sessionStorage.fault = event.message));"
            "addEventListener('unhandledrejection', (event) => (sessionStorage.fault = event.reason))"
        )

    def point_of(self, characters):
        return [
            round(at) for at in self.driver.execute_script(f"return ({MIDDLE_OF})(arguments[0])", characters)
        ]

    def drag(self, first, last=None):
        """Without `last` a click."""
        mouse = ActionBuilder(self.driver, duration=30)
        mouse.pointer_action.move_to_location(*self.point_of(first)).pointer_down()
        if last:
            mouse.pointer_action.move_to_location(*self.point_of(last))
        mouse.pointer_action.pointer_up()
        mouse.perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def finish(self, sheet):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
        self.wait("return location.pathname.endsWith('/queue/') && document.readyState === 'complete'")
        assert self.driver.execute_script("return sessionStorage.fault") is None
        return marks_of([sheet])[sheet.pk]


@pytest.fixture(scope="module")
def driver():
    program, gecko = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and gecko):
        pytest.skip("Firefox or geckodriver is not on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for argument in ("--headless", "--width=1280", "--height=900"):
        options.add_argument(argument)
    options.set_preference("intl.accept_languages", "en")
    with webdriver.Firefox(options, webdriver.FirefoxService(gecko)) as running:
        yield running


@pytest.fixture
def firefox(driver, server, transactional_db):
    yield Firefox(driver, server)
    driver.execute_script("localStorage.clear(); sessionStorage.clear()")
    driver.get("about:blank")


def test_boundaries_are_marked_and_adjudicated(study, firefox):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.b, after("zulässig."))
    firefox.open(study.a, f"/sheets/{study.sheet(study.a).pk}/")
    for word in ("zulässig", "Klägerin"):
        firefox.drag(word)
    firefox.press("z")
    firefox.drag("nicht")
    assert [mark.end for mark in firefox.finish(study.sheet(study.a))] == [after("zulässig"), after("nicht")]
    firefox.open(study.expert, study.url("disputes/next/"))
    firefox.press("1")
    firefox.wait("return document.querySelector('#status').textContent === 'Gold is final'")
    assert len(study.gold(document).marks) == 2


def test_sentences_are_labelled(study, firefox):
    study.preset()
    study.document(sentences=[span("Die", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")])
    study.round(study.a, layer=study.layer("part"))
    facts, merits = study.label("facts"), study.label("merits")
    firefox.open(study.a, f"/sheets/{study.sheet(study.a).pk}/")
    firefox.drag("zulässig")
    firefox.press(facts.key)
    firefox.drag("Anspruch")
    firefox.press("f", merits.key)
    assert [mark.label for mark in firefox.finish(study.sheet(study.a))][:2] == [facts.pk, merits.pk]


def test_a_span_is_dragged_and_labelled(firefox):
    spans = SpanStudy()
    spans.begin(spans.a)
    firefox.open(spans.a, f"/sheets/{spans.sheet(spans.a).pk}/")
    firefox.drag("so der B", "so der BGH")
    firefox.press("2")
    assert [mark[:2] for mark in firefox.finish(spans.sheet(spans.a))] == [tuple(BGH[:2])]


def test_a_form_is_filled_in(study, firefox):
    coding = Coding(study)
    study.round(study.a, layer=coding.layer)
    firefox.open(study.a, f"/sheets/{study.sheet(study.a).pk}/")
    firefox.press("2")
    [answer] = firefox.finish(study.sheet(study.a))
    assert answer.detail == (study.label("denied").pk,)
