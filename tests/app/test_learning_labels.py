"""Label models in the browser: suggestions, rules, cross-validation, audit and ranking."""

import csv
import io

import pytest

from annotator.core.errors import Refused
from annotator.formats import scheme_json
from annotator.learning.applying import predictions
from annotator.learning.catalogue import services
from annotator.learning.catalogue.entries import find_model, suggesters
from annotator.learning.evaluation import audit
from annotator.learning.evaluation.crossvalidating import request_crossvalidation
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.training import rules
from annotator.learning.training.services import Order, request_training
from annotator.projects.layers import add_scheme
from annotator.projects.models import Role
from segmenters.scoring.boundaries import Counts
from tests.study import client_of, run_jobs

SHIPPED = "proportionality-rules"
SENTENCES = [
    "Der Kläger nennt ein milderes Mittel.",  # outside the merits
    "Ein milderes Mittel ist nicht ersichtlich.",
    "Der Betrag ist verhältnismäßig gering.",
    "Das Gewicht der Gründe überwiegt.",
]
TEXT = " ".join(SENTENCES)
SPANS = [[TEXT.index(one), TEXT.index(one) + len(one)] for one in SENTENCES]
STEPS = [[*SPANS[1], "necessity"], [*SPANS[3], "balancing"]]


def add(study, count=1, steps=STEPS, text=TEXT):
    first = study.project.documents.count()
    labels = {"part": [[SPANS[1][0], len(TEXT), "merits"]]} | ({} if steps is None else {"steps": steps})
    return study.load(
        *(
            {"name": f"beschluss-{n}", "text": text + "." * n, "sentences": SPANS, "labels": labels}
            for n in range(first, first + count)
        )
    )


@pytest.fixture
def steps(study):
    study.preset()
    return study.layer("steps")


def scored(study, steps, label=None):
    predictions.request_scores(study.manager, steps)
    run_jobs()
    return board(study.manager, steps, label and study.label(label))


@pytest.mark.parametrize("preset", ["proportionality", "proportionality-de"])
def test_the_preset_suggests_from_the_first_day_and_only_in_scope(study, preset):
    add_scheme(study.manager, scheme_json.load(preset))
    steps = study.layer("steps")
    assert list(suggesters(steps)) == [SHIPPED]
    assert suggesters(study.layer("part")) == {}
    add(study, steps=None)
    study.round(study.a, layer=steps, suggesters={str(steps.pk): SHIPPED})
    client, sheet = client_of(study.a), study.sheet(study.a)
    assert client.get(f"/api/v1/sheets/{sheet.pk}/").json()["marks"] == [
        [*SPANS[1], study.label("necessity").pk]
    ]
    study.mark(study.a, STEPS[1], finish=False)
    row = client.get(f"/api/v1/sheets/{sheet.pk}/evaluation/").json()["models"][0]["rows"][0]
    assert (row["precision"], row["recall"]) == (1, 0.5)


def test_a_trained_model_suggests_and_one_of_a_derived_label_cannot(study, steps):
    add(study, 5)
    request_training(study.manager, steps, Order("All", "svc"))
    request_training(study.manager, steps, Order("Any", "svc", {"target": "proportionality"}))
    run_jobs()
    whole, derived = steps.stored_models.all()
    assert list(suggesters(steps)) == [SHIPPED, whole.reference]
    with pytest.raises(Refused, match="derived"):
        services.choose_model(study.manager, steps, derived.reference)
    assert len(scored(study, steps).lines) == 2
    assert len(scored(study, steps, "proportionality").lines) == 3
    [new] = add(study, text=TEXT.replace("Kläger", "Mieter"))
    opened = study.round(study.a, layer=steps, suggesters={str(steps.pk): whole.reference})
    expected = [[start, end, study.label(name).pk] for start, end, name in STEPS]
    expected[-1][1] = new.length
    assert [[*mark[:3]] for mark in opened.suggestions.get(document=new).marks] == expected


def test_the_leaderboard_counts_sentences_in_scope_and_drops_an_output_once_they_change(study, steps):
    [document] = add(study)
    assert scored(study, steps).lines[0].counts[document]["sentences"] == Counts(1, 0, 1)
    assert scored(study, steps, "necessity").lines[0].counts[document]["sentences"] == Counts(1, 0, 0)
    study.decide(document, (*SPANS[0], ["merits"]), layer=study.layer("part"))
    assert board(study.manager, steps).lines[0].waiting == 1
    assert scored(study, steps).lines[0].counts[document]["sentences"] == Counts(1, 1, 1)


def test_rules_are_tried_on_gold_before_they_are_saved(study, steps):
    add(study, 2)
    lines = ["balancing: gewicht|gering", "necessity: mittel UNLESS milderes mittel"]
    counts = rules.try_rules(study.manager, steps, {"rules": lines}).by_label
    assert counts[study.label("balancing").pk] == Counts(2, 2, 0)
    assert counts[study.label("necessity").pk] == Counts(0, 0, 2)
    assert counts[study.label("proportionality").pk] == Counts(2, 2, 2)
    client, address = client_of(study.manager), study.url(f"models/rules/?layer={steps.pk}")
    faulty = client.post(address, {"setting_rules": "\r\nbalancing: ("}, headers={"HX-Request": "true"})
    assert "Rule 2" in faulty.text
    assert not steps.stored_models.exists()
    client.post(address, {"setting_rules": "\r\n".join(lines)})
    assert rules.latest_settings(steps)["rules"] == lines


def test_correcting_one_label_in_the_audit_keeps_the_others(study, steps):
    [document] = add(study, steps=[[*SPANS[1], "balancing"], STEPS[1]])
    stored = rules.save_rules(study.manager, steps, {"rules": ["necessity: mittel", "balancing: mittel"]})
    run_jobs()
    [found] = audit.audit(study.expert, find_model(steps, stored.reference), 0.9).suspects
    audit.settle(study.expert, document, steps, found.objection.correct, found.revision, keep=False)
    assert {mark[2] for mark in study.gold(document, steps).marks if [*mark[:2]] == SPANS[1]} == {
        study.label(name).pk for name in ("balancing", "necessity")
    }


def test_live_evaluation_of_a_label_model_runs_as_a_job(study, steps):
    [document] = add(study, steps=[[SPANS[1][0], SPANS[2][1], "necessity"]])
    client, address = client_of(study.expert), f"/documents/{document.pk}/evaluation/{steps.pk}/"
    assert "Run the models" in client.get(address).text
    client.post(address)
    run_jobs()
    data = client.get(address).context["data"]
    assert [inside for *_, inside in data["sentences"]] == [False, True, True, True]
    assert [row["f1"] for row in data["evaluation"]["models"][0]["rows"]] == [2 / 3, 0, 1]


def test_crossvalidation_gives_tables_and_strips_that_lead_to_the_sentence(study, steps):
    add(study, 4)
    [worst] = add(study, steps=[[*SPANS[at], "balancing"] for at in (2, 3)])
    job = request_crossvalidation(study.manager, steps, ["rules", "majority"], "proportionality", curve=True)
    run_jobs()
    job.refresh_from_db()
    client, address = client_of(study.expert), job.result["url"]
    page = client.get(address)
    assert page.context["strips"][0][0] == worst.pk
    assert "too little gold to tell" in page.text and "From 2 to 4 training documents, majority" in page.text
    assert f"/documents/{worst.pk}/gold/{steps.pk}/#at={SPANS[3][0]}" in page.text
    table = list(
        csv.DictReader(io.StringIO(client.get(f"{address}table.csv").getvalue().decode("utf-8-sig")))
    )
    assert [table[0][key] for key in ("model", "right", "extra", "missed")] == ["rules", "4", "1", "6"]
    assert b"\\begin{tabular}" in client.get(f"{address}table.tex").getvalue()
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    study.round(both, layer=steps, documents=[worst.pk])
    for path in (address, f"{address}table.csv"):
        assert client_of(both).get(path).status_code == 403


def test_crossvalidation_counts_documents_out_of_scope_and_gives_rules_no_curve(study, steps):
    add(study, 2)
    labels = {"part": [[0, len(TEXT), "facts"]], "steps": []}
    study.load({"name": "facts-only", "text": TEXT + " Ende", "sentences": SPANS, "labels": labels})
    job = request_crossvalidation(study.manager, steps, ["rules"], curve=True)
    run_jobs()
    job.refresh_from_db()
    page = client_of(study.expert).get(job.result["url"]).text
    assert "folds of 2 documents" in page and "is in the layer's scope: 1." in page
    assert "Would more gold help?" not in page


def test_unannotated_documents_are_ranked_and_lead_to_a_new_round(study, steps):
    add(study)
    [without] = add(study, steps=None, text=TEXT.replace("milderes", "weiteres"))
    [likely] = add(study, steps=None)
    client = client_of(study.manager)
    form = {"label": study.label("necessity").pk, "reference": SHIPPED}
    job = client.post(study.url(f"models/ranking/?layer={steps.pk}"), form).url
    run_jobs()
    page = client.get(job, follow=True)
    assert [(document, row["probability"]) for document, row in page.context["rows"]] == [
        (likely, 1),
        (without, 0),
    ]
    assert f'value="{likely.pk}" checked' in page.text


@pytest.mark.parametrize("page", ["", "train/", "rules/", "audit/", "crossvalidation/", "ranking/"])
def test_the_pages_of_a_layer_without_gold_or_models_open(study, steps, page):
    address = study.url(f"models/{page}?layer={study.layer('part').pk}")
    assert client_of(study.manager).get(address).status_code == 200
    assert client_of(study.a).get(address).status_code == 403


def test_a_model_does_not_suggest_the_gold_that_it_was_trained_on(study, steps):
    [learnt] = add(study)
    request_training(study.manager, steps, Order("own", "majority", hold_out=0))
    run_jobs()
    [new] = add(study)
    round_ = study.round(
        study.a, layer=steps, suggesters={str(steps.pk): steps.stored_models.get().reference}
    )
    assert [one.document for one in round_.suggestions.all()] == [new]
    assert not study.sheet(study.a, learnt).with_suggestions
