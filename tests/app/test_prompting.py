"""A language model in a project, against a stand-in on the loopback address."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.storage import default_storage

from annotator.annotation.blindness import glance
from annotator.documents.filters import Filter
from annotator.exchange.releases.services import request_release
from annotator.formats.corpora import jsonl
from annotator.learning.applying import runs
from annotator.learning.catalogue.entries import find_model
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.models import Endpoint
from annotator.learning.prompting import endpoints
from annotator.learning.training.services import Order, request_training
from annotator.projects.layers import save_label
from segmenters.llm import transport
from tests.language_model import StandIn
from tests.library.label_samples import SCHEME, decision
from tests.study import client_of, run_jobs

KEY = "a-key-that-is-secret"


@pytest.fixture
def server(study, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0)
    lines = [json.loads(jsonl.write(decision(number))) for number in range(8)]
    study.load(*lines[:4], *({**line, "labels": {}} for line in lines[4:]), scheme=SCHEME)
    with StandIn() as running:
        given = {
            "name": "Local",
            "url": running.url,
            "model": "small",
            "key": KEY,
            "parallel": 2,
            "timeout": 60,
        }
        assert client_of(study.manager).post("/endpoints/", given).status_code == 302
        yield running
    endpoints.forget_answers(study.project.pk)


def prompted(study, query="", **changes):
    """Saves the form as it comes, and returns the trial."""
    layer, client = study.layer("part"), client_of(study.manager)
    url = study.url(f"models/prompt/?layer={layer.pk}{query}")
    given = {field.name: field.value() or "" for field in client.get(url).context["form"]}
    given |= {"endpoint": Endpoint.objects.get().pk, "temperature": 0} | changes
    assert client.post(url, given).status_code == 302
    run_jobs()
    return layer.runs.first()


def applied(study, trial, budget=10**6):
    run = runs.start_run(study.manager, trial.layer, trial.reference, Filter(), budget=budget)
    run_jobs()
    run.refresh_from_db()
    return run


def line_of(study, reference):
    layer = study.layer("part")
    return board(study.manager, layer, only=find_model(layer, reference)).lines[0]


def test_it_is_tried_on_three_documents_and_scored_only_by_a_run(study, server):
    trial = prompted(study, "&examples")
    assert trial.sheets.count() == 3 and not trial.sheets.filter(document__golds__layer=trial.layer)
    assert '- merits: "' in server.requests[0]["messages"][0]["content"] and server.keys == {f"Bearer {KEY}"}
    client, asked = client_of(study.manager), len(server.requests)
    client.post(study.url(f"models/score/?layer={trial.layer_id}"))
    run_jobs()
    assert len(server.requests) == asked and line_of(study, trial.reference).missing == 3

    page = client.get(study.url(f"models/runs/new/?layer={trial.layer_id}&model={trial.reference}"))
    assert f"The texts go to {server.url}" in page.text and "about 1 minute" in page.text
    run, line = applied(study, trial), line_of(study, trial.reference)
    assert (line.seen, len(line.counts), line.figure(line.counts)["value"]) == (1, 3, 1)
    spent = run.usage["tokens"] + trial.usage["tokens"]
    assert 0.5 * spent < page.context["forecast"].tokens < 2 * spent
    assert runs.standing_of(glance(study.manager), run).seen == 1
    assert trial.layer.golds.filter(final=True).count() == 4


def test_a_later_version_is_not_scored_on_what_earlier_ones_were_tried_on(study, server):
    first = prompted(study, with_gold="on")
    assert len(line_of(study, first.reference).counts) == 3
    save_label(study.manager, study.label("facts"), name="history")
    second = prompted(study, f"&from={first.reference}", prompt="Code it.", with_gold="on")
    assert second.documents == first.documents and second.title == "Prompt 2"
    assert (line_of(study, second.reference).seen, line_of(study, second.reference).counts) == (3, {})
    line = line_of(study, first.reference)
    assert line.figure(line.counts)["value"] == 1


def test_a_run_stops_at_its_budget_goes_on_and_asks_nothing_twice(study, server):
    trial = prompted(study, max_tokens=100)
    run = applied(study, trial, budget=2500)
    assert "budget of 2,500 tokens" in run.job.message and run.usage["tokens"] <= 2500
    assert run.sheets.count() < 8
    client, page = client_of(study.manager), study.url(f"models/runs/{run.pk}/")
    assert "Go on" in client.get(page).text
    client.post(page + "update/", {"budget": 100_000})
    run_jobs()
    assert run.sheets.count() == 8
    bodies = [json.dumps(body) for body in server.requests if body["max_tokens"] > 1]
    assert len(bodies) == len(set(bodies)) == 8


def test_nothing_is_sent_without_a_budget_or_after_the_endpoint_is_gone(study, server):
    trial = prompted(study)
    asked = len(server.requests)
    assert "budget" in applied(study, trial, budget=None).job.message
    client_of(study.manager).post(f"/endpoints/{Endpoint.objects.get().pk}/", {"remove": ""})
    assert "removed this model's endpoint" in applied(study, trial).job.message
    assert len(server.requests) == asked


def test_a_failed_document_is_missing_and_the_key_stays_in_its_file(study, server, caplog):
    trial = prompted(study)
    server.poison = "Volkes 1"
    run = applied(study, trial)
    assert runs.standing_of(glance(study.manager), run).failed == 1 == line_of(study, trial.reference).missing
    request_release(study.manager, "1.0")
    run_jobs()
    with default_storage.open(study.project.releases.get().path) as file, zipfile.ZipFile(file) as release:
        [recorded] = json.loads(release.read("language-models.json"))
    assert (recorded["model"], [one["documents"] for one in recorded["runs"]]) == ("small", [3, 7])
    assert recorded["prompt"].startswith("You code legal texts") and recorded["created"]

    client, card = client_of(study.manager), study.url(f"models/{run.layer_id}/{run.reference}/")
    pages = [
        "/endpoints/",
        f"/endpoints/{Endpoint.objects.get().pk}/",
        card,
        study.url(f"models/runs/{run.pk}/"),
    ]
    places = [client.get(page).content for page in pages] + [caplog.text.encode()]
    places += [
        b"".join(client.get(card + "download/").streaming_content),
        str(list(Endpoint.objects.values())).encode(),
    ]
    assert not any(KEY.encode() in place for place in places)
    # In another process: closing the database's file in this one would drop SQLite's locks on it.
    holding = subprocess.check_output(["grep", "-rlF", KEY, settings.DATA_DIR], text=True).splitlines()
    assert {Path(path).parent for path in holding} == {settings.DATA_DIR / "keys"}


def test_its_sheets_train_a_small_model_that_is_marked_as_such(study, server):
    run = applied(study, prompted(study))
    request_training(study.manager, run.layer, Order("Small", "svc", teacher=run.pk))
    run_jobs()
    small = run.layer.stored_models.get(name="Small")
    assert (small.card["data"]["documents"], small.card["texts"]) == (8, [])
    assert len(line_of(study, small.reference).counts) == 4
    assert (
        "trained on a model" in client_of(study.manager).get(study.url(f"models/?layer={run.layer_id}")).text
    )
