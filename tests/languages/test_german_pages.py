"""Who gets which language, and what must stay the same in both."""

import json
import re

import pytest
from django.test import Client
from django.utils import translation
from lxml import html

import segmenters
from annotator.core.errors import Refused
from annotator.formats.checks import FormatError
from annotator.formats.reading import read_bytes
from annotator.jobs.services import enqueue
from annotator.projects.layers import save_layer
from annotator.projects.models import Project
from annotator.projects.services import invite
from tests.study import after, client_of, run_jobs, span

ENDS = [after("zulässig."), after("nicht."), after("Kosten")]


def german(member):
    client = client_of(member)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "de-AT,de;q=0.9,en;q=0.5"
    return client


def body(response):
    return response.getvalue().decode()


@pytest.fixture
def two_rounds(study):
    study.document()
    for kept in (1, 2):
        study.round(study.a, study.b)
        study.mark(study.a, *ENDS)
        study.mark(study.b, *ENDS[:kept])
    return study


@pytest.mark.parametrize(
    ("asked", "given"), [("de-CH", "de"), ("en-US", "en"), ("fr,de;q=0.5", "de"), ("fr", "en")]
)
def test_the_browsers_language_decides(study, asked, given):
    assert f'<html lang="{given}"' in Client(headers={"Accept-Language": asked}).get("/login/").text


def test_the_switch_works_before_signing_in_and_overrides_the_browser(study):
    client = Client(headers={"Accept-Language": "de"})
    assert client.post("/language/", {"language": "en", "next": "/login/"}).url == "/login/"
    assert '<html lang="en"' in client.get("/login/").text
    assert client.post("/language/", {"language": "de", "next": "https://example.org/"}).url == "/"


def test_numbers_are_german_for_readers_but_not_in_charts_or_files(two_rounds):
    address = two_rounds.url("agreement/?tab=rounds")
    pages = [client_of(two_rounds.manager), german(two_rounds.manager)]
    english, translated = (html.fromstring(client.get(address).text) for client in pages)
    assert [page.find_class("figure")[0].text.strip() for page in (english, translated)] == ["0.800", "0,800"]
    geometry = "//figure/svg//@*[name() != 'aria-label']"
    assert any("." in value for value in english.xpath(geometry))
    assert translated.xpath(geometry) == english.xpath(geometry)
    for kind in ("csv", "latex"):
        assert len({body(client.get(address, {"format": kind})) for client in pages}) == 1


def test_a_stored_report_gives_its_reasons_in_each_readers_language(study):
    study.document()
    study.round(study.a, study.b)
    study.mark(study.a)
    study.mark(study.b)
    assert (
        "Hier hat niemand eine Markierung gesetzt." in german(study.manager).get(study.url("agreement/")).text
    )
    assert "Nobody set a mark here." in client_of(study.manager).get(study.url("agreement/")).text


def test_history_is_read_in_the_readers_language_and_names_stay_text(two_rounds):
    study = two_rounds
    with translation.override("de"):
        invite(study.manager, "expert", days=1, places=3)
        save_layer(study.manager, None, "<b>{layer} %(x)s", "single")
    english, translated = (get(study.manager).get(study.url("activity/")).text for get in (client_of, german))
    assert "made a link that invites up to 3 as expert" in english
    assert "hat einen Link erstellt, der bis zu 3 als Experte einlädt" in translated
    assert "hat die Ebene &lt;b&gt;{layer} %(x)s gespeichert" in translated
    sheet = study.sheet(study.a)
    assert "hat ein Satzende gesetzt" in german(study.a).get(f"/sheets/{sheet.pk}/history/").text
    assert "Alle Dokumente." in german(study.manager).get(study.url(f"rounds/{sheet.round_id}/")).text


def test_names_inside_a_translated_sentence_stay_text(study):
    study.preset()
    study.document(labels={"part": [[*span("Die Klage", "zulässig."), "merits"]]})
    label = study.label("merits")
    label.title = "<script>x</script>"
    label.save()
    page = german(study.manager).get(study.url(f"labels/{label.pk}/remove/")).text
    assert "„&lt;script&gt;x&lt;/script&gt;“ entfernen" in page and "<script>x" not in page
    assert "0 Markierungen auf 0 Bögen und steht im Goldstandard von 1 Dokument." in page


def test_the_api_translates_its_messages_but_not_its_codes(two_rounds):
    change = {"id": "x", "kind": "boundary", "start": ENDS[0], "end": ENDS[0], "on": False}
    address = f"/api/v1/sheets/{two_rounds.sheet(two_rounds.a).pk}/changes/"
    error = german(two_rounds.a).post(address, {"changes": [change]}, "application/json").json()["error"]
    assert error["code"] == "closed" and error["message"].startswith("Dieser Bogen ist")


def test_the_library_and_the_formats_speak_the_active_language():
    title = segmenters.methods()["rules"].title
    with translation.override("de"):
        assert (f"{title}", json.dumps(title)) == ("Regeln", '"Rules"')
        with pytest.raises(FormatError, match='Zeile 1: "name" muss eine Zeichenkette sein'):
            read_bytes("a.jsonl", b'{"name": 1, "text": "Ja."}', print)
    assert f"{title}" == "Rules"


def refuse(run):
    raise Refused(translation.gettext("Not possible"))


def test_a_job_speaks_the_language_of_whoever_started_it(study, monkeypatch):
    monkeypatch.setattr("annotator.jobs.services.function_named", lambda path: refuse)
    with translation.override("de"):
        enqueue(study.manager, "Eins", refuse)
    enqueue(study.expert, "Two", refuse)
    run_jobs()
    messages = dict(study.project.jobs.values_list("title", "message"))
    assert messages == {"Eins": "Nicht möglich", "Two": "Not possible"}


def test_a_sample_made_in_german_has_german_guidelines_labels_and_rounds(study):
    german(study.manager).post("/sample/")
    project = Project.objects.get(name="Beispielprojekt")
    assert project.guidelines.get().text.startswith("# Wo ein Satz endet")
    assert project.layers.get(name="part").labels.get(name="merits").title == "Begründetheit"
    assert project.rounds.filter(name="Sie sind dran").exists()


def test_the_page_carries_a_small_catalogue_for_its_scripts(study):
    def carried(client):
        return re.search(r'<script id="catalogue".*?>(.*?)</script>', client.get("/").text)[1]

    assert carried(client_of(study.a)) == "{}"
    catalogue = carried(german(study.a))
    assert json.loads(catalogue)["Saved"] == "Gespeichert" and len(catalogue) < 25_000
