"""A model beside simulated annotators."""

import json
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotator.agreement.report import build_report
from annotator.curation import digests
from annotator.documents.filters import Filter
from annotator.formats.corpora import jsonl
from annotator.learning.applying.runs import start_run
from annotator.learning.applying.uploaded import add_sheets, uploaded_run
from annotator.learning.training.services import Order, request_training
from annotator.study.labels import remove_label
from tests.classroom import Classroom
from tests.library.label_samples import SCHEME, decision
from tests.simulated_class import KINDS, answering
from tests.study import client_of, run_jobs


def coded(study, kind, documents=8, way=0.15, **options):
    room = Classroom(study, kind, documents, **options)
    room.round(study.a, study.b, study.c)
    for person in (study.a, study.b, study.c):
        room.work(person, way)
    return room


def uploaded(room, way, documents=None, name="model"):
    run = uploaded_run(room.study.manager, room.layer, name)
    given = [
        (one, room.marks(answering(way, room.truth[one.pk], None, room.draw)), None)
        for one in documents or room.documents
    ]
    add_sheets(room.study.manager, run, given)
    return run.key


def address(room, model, query=""):
    return room.study.url(f"models/good-enough/?layer={room.layer.pk}&model={model}{query}")


def page(room, model, query=""):
    response = client_of(room.study.expert).get(address(room, model, query))
    assert response.status_code == 200
    return response


@pytest.mark.parametrize("kind", KINDS)
def test_a_good_model_is_told_from_a_guessing_one_by_the_reports_own_figure(study, kind):
    room = coded(study, kind)
    good, bad = page(room, uploaded(room, 0.0)), page(room, uploaded(room, "guesses", name="other"))
    assert (good.context["chosen"]["verdict"], bad.context["chosen"]["verdict"]) == ("yes", "no")
    assert "needs three people" in good.text and len(good.context["people"]) == 3
    report = build_report(room.layer, 2)
    overall = {line.subject: line.figures for line in report.summary.lines if not any(line.where)}
    for row in good.context["rows"]:
        assert row["with_people"].people == overall[row["subject"].id][row["subject"].headline][:3]
    assert report.coverage.annotators == 3


def test_the_models_kappa_is_that_of_its_pairs_with_each_person(study):
    room = Classroom(study, "labels", 6)
    room.round(study.a, study.b, study.c)
    answers = {}
    for who in (study.a, study.b, study.c, "model"):
        answers[who] = {pk: answering(0.3, truth, None, room.draw) for pk, truth in room.truth.items()}
    truth = room.truth
    for person in (study.a, study.b, study.c):
        room.truth = answers[person]
        room.work(person)
    room.truth = answers["model"]
    found = page(room, uploaded(room, 0.0)).context["chosen"]["with_people"]
    *people, model = ([one for pk in truth for one in own[pk]] for own in answers.values())

    def kappa(pairs):
        return fleiss_kappa(aggregate_raters(np.hstack([np.array(pair) for pair in pairs]).T)[0])

    assert found.model.value == pytest.approx(kappa((own, model) for own in people))
    assert found.people.value == pytest.approx(kappa(combinations(people, 2)))


def test_the_alternative_annotator_test_passes_a_good_model_and_not_one_that_marks_nothing(study):
    room = coded(study, "spans", 31, sentences=8)
    good = page(room, uploaded(room, 0.0))
    assert good.context["chosen"]["test"].passed and "It matches 3 of 3" in good.text
    silent = page(room, uploaded(room, "marks nothing", name="silent"))
    assert not any(row["test"] and row["test"].passed for row in silent.context["rows"])
    assert {row["verdict"] for row in silent.context["rows"]} == {"no"}


def test_it_says_what_it_leaves_out_links_errors_and_follows_a_merge(study):
    room = coded(study, "labels", way=0.0)
    model = uploaded(room, 0.3, room.documents[:6])
    found = page(room, model)
    assert "Documents compared: 6." in found.text and "no sheet for them: 2." in found.text
    _document, link, excerpt = found.context["errors"][0]["places"][0]
    assert excerpt["hit"].startswith("Wort") and client_of(study.expert).get(link).status_code == 200
    remove_label(study.manager, study.label("3"), study.label("2"))
    assert [row["subject"].name for row in page(room, model).context["rows"]] == [None, "1", "2"]


def test_sheets_that_began_with_its_suggestions_are_left_out(study):
    room = Classroom(study, "labels", 5)
    model = uploaded(room, 0.0)
    room.round(study.a, study.b, suggesters={str(room.layer.pk): model})
    for person in (study.a, study.b):
        for sheet in person.sheets.all():
            client_of(person).get(f"/sheets/{sheet.pk}/")
            room.fill(sheet, "marks nothing")
    found = page(room, model)
    assert "started from its suggestions: 10." in found.text and "nothing to compare" in found.text


def test_a_model_is_judged_on_its_training_documents_only_by_its_folds(study):
    lines = [json.loads(jsonl.write(decision(number))) for number in range(6)]
    sheets = [{name: {"labels": line["labels"]} for name in "xy"} for line in lines]
    study.load(*(line | {"annotators": own} for line, own in zip(lines, sheets, strict=True)), scheme=SCHEME)
    room = SimpleNamespace(study=study, layer=study.layer("part"))
    request_training(study.manager, room.layer, Order("Own", "svc", hold_out=0))
    run_jobs()
    model = room.layer.stored_models.get().reference
    assert "has learnt from them: 6." in page(room, model).text
    start_run(study.manager, room.layer, model, Filter())
    run_jobs()
    assert "not trained on them: 6." in page(room, model).text


def test_a_model_that_has_not_read_the_documents_does_so_in_one_job(study, monkeypatch):
    room = coded(study, "sentences", 6)
    assert "has yet to read: 6." in page(room, "rules").text
    monkeypatch.setattr(digests, "MAX_INLINE_SHEETS", 0)
    for _click in range(2):
        client_of(study.expert).post(address(room, "rules"))
    assert study.project.jobs.filter(function="model-comparison").count() == 1
    run_jobs()
    assert "Documents compared: 6." in page(room, "rules").text
