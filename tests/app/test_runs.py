"""Applying a model to many documents."""

import json

import pytest
from django.core.files.storage import default_storage

from annotator.annotation.blindness import glance
from annotator.core.errors import Conflict, Refused
from annotator.documents.filters import Filter
from annotator.jobs import services as jobs
from annotator.kinds.labels import learning as label_learning
from annotator.kinds.marks import Marked
from annotator.learning.applying import folds, ranking, runs, sheets, summaries, uploaded
from annotator.learning.catalogue.entries import suggesters
from annotator.learning.catalogue.services import remove_model
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.training import rules
from annotator.learning.training.services import Order, request_training
from annotator.projects.layers import add_scheme, save_label
from annotator.projects.models import Role
from annotator.study import corrections
from annotator.study.deletion import delete_project
from annotator.study.labels import remove_label
from segmenters.errors import CannotGoOn, SatzwerkError
from tests import coding
from tests.app.test_learning_labels import SENTENCES, SHIPPED, SPANS, TEXT, add
from tests.app.test_learning_spans_and_fields import add_spans
from tests.span_study import SpanStudy
from tests.study import client_of, run_jobs


@pytest.fixture
def steps(study):
    study.preset()
    return study.layer("steps")


def applied(study, layer, reference=SHIPPED, documents=None, **options):
    run = runs.start_run(study.manager, layer, reference, documents or Filter(), **options)
    run_jobs()
    run.refresh_from_db()
    return run


def updated(study, run):
    runs.update_run(study.manager, run)
    run_jobs()
    run.refresh_from_db()
    return runs.standing_of(glance(study.manager), run)


def quantity(layer, key):
    return next(one for one in layer.plugin.summaries.quantities(layer.definition()) if one.key == key)


def numbers(study, run, type_, label):
    wanted = quantity(run.layer, f"{type_}:{study.label(label).pk}")
    return summaries.numbers(glance(study.manager), run, wanted)


def gold_numbers(study, layer, key):
    ids = study.project.documents.values_list("pk", flat=True)
    return summaries.gold_numbers(glance(study.manager), layer, ids, quantity(layer, key))


def trained(study, layer, method="svc", **settings):
    request_training(study.manager, layer, Order("Mine", method, settings, hold_out=0))
    run_jobs()
    return layer.stored_models.get(name="Mine").reference


def upload(study, layer, marks):
    run = uploaded.uploaded_run(study.manager, layer, "Elsewhere")
    named = {one: [Marked(*mark[:2], study.label(mark[2]).pk) for mark in own] for one, own in marks.items()}
    uploaded.add_sheets(study.manager, run, [(one, own, None) for one, own in named.items()])
    return run


def correct(study, document, text):
    corrections.correct(study.manager, corrections.draft(study.manager, document, text))
    document.refresh_from_db()


def test_a_run_and_gold_are_counted_alike_and_within_the_scope(study, steps):
    twice = [[*SPANS[1], "necessity"], [*SPANS[2], "necessity"]]
    [coded], [uncoded] = add(study, steps=twice), add(study, steps=None)
    run, necessity = applied(study, steps), study.label("necessity").pk
    assert numbers(study, run, "count", "necessity") == {coded.pk: 1, uncoded.pk: 1}
    assert numbers(study, run, "share", "necessity") == {coded.pk: 1 / 3, uncoded.pk: 1 / 3}
    assert numbers(study, run, "any", "suitability") == {coded.pk: 0, uncoded.pk: 0}
    assert gold_numbers(study, steps, f"count:{necessity}") == {coded.pk: 1}  # neighbours are one passage
    assert gold_numbers(study, steps, f"share:{necessity}") == {coded.pk: 2 / 3}
    assert not steps.golds.filter(document=uncoded).exists()


def test_a_share_of_no_sentences_is_undefined(study, steps):
    empty = study.document(text=TEXT, sentences=SPANS, labels={"part": [[0, len(TEXT), "facts"]]})
    run = applied(study, steps)
    assert numbers(study, run, "share", "necessity") == {empty.pk: None}
    assert numbers(study, run, "any", "necessity") == {empty.pk: 0}
    assert ranking.ranked(study.manager, run, study.label("necessity")) == []


def test_later_it_reads_only_what_is_new_or_corrected(study, steps):
    kept, corrected = add(study, 2, steps=None)
    run = applied(study, steps)
    first, version = run.summaries.get(document=kept).pk, summaries.version_of(run)
    [new] = add(study, steps=None)
    correct(study, corrected, corrected.source.text.replace("milderes", "weiteres"))
    assert numbers(study, run, "any", "necessity") == {kept.pk: 1}
    assert runs.standing_of(glance(study.manager), run).unread == 2
    assert not updated(study, run).is_behind
    assert numbers(study, run, "any", "necessity") == {kept.pk: 1, corrected.pk: 0, new.pk: 1}
    assert run.summaries.get(document=kept).pk == first
    assert summaries.version_of(run) != version


def test_a_changed_scope_is_read_again(study, steps):
    [document] = add(study, steps=None)
    run = applied(study, steps)
    study.decide(document, (*SPANS[1], ["facts"]), layer=study.layer("part"))
    assert runs.standing_of(glance(study.manager), run).unread == 1
    updated(study, run)
    assert numbers(study, run, "any", "necessity") == {document.pk: 0}


def test_a_filter_limits_it_and_a_double_click_makes_one_run(study, steps):
    wanted, _other = add(study, 2)
    for _click in range(2):
        runs.start_run(study.manager, steps, SHIPPED, Filter(name=wanted.name))
    assert study.project.jobs.filter(function="run").count() == 1
    run_jobs()
    assert list(numbers(study, steps.runs.get(), "any", "necessity")) == [wanted.pk]
    with pytest.raises(Refused, match="No document fits"):
        runs.start_run(study.manager, steps, SHIPPED, Filter(name="nothing"))
    page = client_of(study.expert).get(study.url(f"models/runs/?layer={steps.pk}"), HTTP_ACCEPT_LANGUAGE="de")
    assert wanted.name in page.text and "in the name" not in page.text


def test_the_scope_comes_from_a_run_for_all_documents_or_from_gold_that_all_have(study, steps):
    [coded], bare, part = add(study), study.document("bare", text=TEXT), study.layer("part")
    with pytest.raises(Refused, match="which limits this layer: 1"):
        applied(study, steps)
    model = rules.save_rules(study.manager, part, {"rules": ["merits: Kläger|Betrag"]})
    outer = applied(study, part, model.reference)
    inner = applied(study, steps, scope=outer)
    assert numbers(study, inner, "share", "necessity") == {coded.pk: 0.5, bare.pk: 0.5}
    later = study.document("later", text=TEXT + " Ende.")
    assert not updated(study, inner).is_behind  # the outer run takes it in first
    assert later.pk in numbers(study, outer, "any", "merits")
    with pytest.raises(Conflict, match="takes its scope"):
        runs.remove_run(study.manager, outer)
    delete_project(study.manager, study.project.name)


def test_every_document_is_read_by_a_fold_model_that_has_not_learnt_it(
    study, steps, django_capture_on_commit_callbacks
):
    learnt = add(study, 6)
    reference = trained(study, steps, target="necessity")
    save_label(study.manager, study.label("necessity"), name="need")
    correct(study, learnt[0], "Vorab. " + TEXT)
    [copy] = study.load({**study.export()[1], "name": "copy"})
    add(study, steps=None, text=TEXT + " Neu.")
    run = applied(study, steps, reference)
    readers = folds.readers_of(run)
    assert (run.folds, summaries.trained_on(run), run.sheets.count()) == (5, set(), 8)
    assert [sum(not one.has_seen(document) for one in readers) for document in (*learnt, copy)] == [1] * 7
    assert {(one.card.method, one.card.settings["target"]) for one in readers} == {("svc", "need")}
    assert len(suggesters(steps)) == 2  # no fold model is offered
    remove_model(study.manager, steps, reference)
    add(study, steps=None, text=TEXT + " Später.")
    assert updated(study, run).read == 9 and run.fold_models.count() == 5
    with django_capture_on_commit_callbacks(execute=True):
        runs.remove_run(study.manager, run)
    assert not any(default_storage.exists(one.stored.file) for one in readers)


def test_a_document_that_no_fold_can_leave_out_is_flagged(study, steps):
    [only] = add(study)
    reference = trained(study, steps, "majority")
    add(study, steps=None, text=TEXT + " Neu.")
    run = applied(study, steps, reference)
    assert (run.folds, summaries.trained_on(run), run.sheets.count()) == (0, {only.pk}, 2)
    assert "too few documents" in client_of(study.expert).get(run.job.result["url"]).text


def test_folds_that_cannot_be_trained_fall_back_on_the_model(study, steps, monkeypatch):
    learnt = add(study, 3)
    reference = trained(study, steps, "majority")

    def refuse(*arguments, **options):
        raise SatzwerkError("Install it first.")

    monkeypatch.setattr("segmenters.train", refuse)
    run = applied(study, steps, reference)
    assert (run.no_folds_because, summaries.trained_on(run)) == (
        "Install it first.",
        {one.pk for one in learnt},
    )


def before_each_document(monkeypatch, action):
    load = label_learning.load

    def loaded(layer, model):
        predict = load(layer, model)
        return lambda record, pinned: action(record.name) or predict(record, pinned)

    monkeypatch.setattr(label_learning, "load", loaded)


def test_a_failed_document_is_missing_and_a_budget_stops_the_run(study, steps, monkeypatch):
    documents = add(study, 4, steps=None)
    faults = {
        documents[0].name: SatzwerkError("Too long."),
        documents[2].name: CannotGoOn("No tokens left."),
    }

    def fail(name):
        if name in faults:
            raise faults.pop(name)

    before_each_document(monkeypatch, fail)
    run = applied(study, steps)
    assert (run.job.state, run.job.message) == ("failed", "No tokens left.")
    assert numbers(study, run, "any", "necessity") == {documents[1].pk: 1}
    assert runs.standing_of(glance(study.manager), run) == runs.Standing(1, 0, 1, 2, 0)
    page = client_of(study.expert).get(study.url(f"models/runs/{run.pk}/?only=failed")).text
    assert "Too long." in page and "No tokens left." in page
    assert updated(study, run) == runs.Standing(4, 0, 0, 0, 0)


def test_a_cancelled_run_stops_and_goes_on_later(study, steps, monkeypatch):
    documents = add(study, 3, steps=None)
    run = runs.start_run(study.manager, steps, SHIPPED, Filter())
    first_job = run.job
    monkeypatch.setattr("annotator.learning.applying.reading.SECONDS_UNSTORED", -1)
    monkeypatch.setattr("annotator.jobs.sharing.SECONDS_BETWEEN_TICKS", 0)
    before_each_document(
        monkeypatch, lambda name: name == documents[1].name and jobs.cancel(study.manager, first_job)
    )
    run_jobs()
    assert [sheet.document for sheet in run.sheets.all()] == documents[:1]
    assert updated(study, run).read == 3


def test_a_text_or_label_that_changes_while_the_model_reads_leaves_no_wrong_number(study, steps, monkeypatch):
    corrected, other = add(study, 2, steps=None)

    def change(name):
        if name == corrected.name and not corrected.text_version:
            correct(study, corrected, "Vorab. " + TEXT)
            remove_label(study.manager, study.label("necessity"), study.label("suitability"))

    before_each_document(monkeypatch, change)
    assert numbers(study, applied(study, steps), "count", "suitability") == {other.pk: 1}


def test_it_follows_renamed_and_merged_labels(study, steps, monkeypatch):
    [document] = add(study, steps=None)
    run = upload(study, steps, {document: [(*SPANS[1], "necessity"), (*SPANS[2], "balancing")]})
    version = summaries.version_of(run)
    save_label(study.manager, study.label("balancing"), name="weighing")
    assert summaries.version_of(run) == version
    remove_label(study.manager, study.label("necessity"), study.label("weighing"))
    assert numbers(study, run, "count", "weighing") == {document.pk: 1}  # the two passages touch
    assert numbers(study, run, "share", "weighing") == {document.pk: 0.5}
    assert summaries.version_of(run) != version
    monkeypatch.setattr(summaries, "RECOUNTED_AT_ONCE", 0)
    with pytest.raises(Conflict, match="labels have changed"):
        numbers(study, run, "count", "weighing")
    assert not updated(study, run).is_behind
    assert numbers(study, run, "share", "weighing") == {document.pk: 0.5}
    remove_label(study.manager, study.label("weighing"), None)
    run.refresh_from_db()
    assert sheets.outputs_of(run, [document])[document.pk].marks == []


def test_an_uploaded_run_is_scored_and_suggests_where_it_has_a_sheet(study, steps):
    (scored, _missing), (aided, unaided) = add(study, 2), add(study, 2, steps=None)
    run = upload(
        study, steps, {one: [(*SPANS[0], "necessity"), (*SPANS[1], "necessity")] for one in (scored, aided)}
    )
    [line] = [one for one in board(study.expert, steps).lines if one.entry.run]
    assert (vars(line.headline(scored)), line.missing, line.waiting) == (
        {"right": 1, "extra": 0, "missed": 1},
        1,
        0,
    )
    study.round(study.a, layer=steps, documents=[aided.pk, unaided.pk], suggesters={str(steps.pk): run.key})
    assert [mark[:2] for mark in steps.suggestions.get(document=aided).marks] == [tuple(SPANS[1])]
    assert not study.sheet(study.a, unaided).with_suggestions
    for page in ("", f"{steps.pk}/{run.key}/", "runs/", f"runs/{run.pk}/", "audit/"):
        assert client_of(study.manager).get(study.url(f"models/{page}?layer={steps.pk}")).status_code == 200
    with pytest.raises(Conflict, match="suggests in"):
        runs.remove_run(study.manager, run)


def test_uploaded_marks_move_with_a_correction(study, steps):
    [document] = add(study, steps=None)
    run = upload(study, steps, {document: [(*SPANS[1], "necessity")]})
    correct(study, document, text := TEXT.replace("Kläger", "Beschwerdeführer"))
    [mark] = sheets.outputs_of(run, [document])[document.pk].marks
    assert text[mark.start : mark.end] == SENTENCES[1]
    assert numbers(study, run, "share", "necessity") == {document.pk: 0.25}


def test_a_ranking_has_no_cap(study, steps):
    add(study, 101, steps=None)
    job = ranking.request_ranking(study.manager, study.label("necessity"), SHIPPED)
    run_jobs()
    job.refresh_from_db()
    page = client_of(study.manager).get(job.result["url"], {"page": 3})
    assert (page.context["page"].paginator.count, len(page.context["rows"])) == (101, 1)


def test_nobody_sees_a_runs_marks_on_a_document_that_they_annotate(study, steps):
    hidden, other = add(study, 2, steps=None)
    run, both = applied(study, steps), study.add("both", Role.ANNOTATOR, Role.EXPERT)
    study.round(both, layer=steps, documents=[hidden.pk], suggesters={})
    client, page = client_of(both), study.url(f"models/runs/{run.pk}/")
    assert client.get(f"/documents/{hidden.pk}/?run={run.pk}").status_code == 403
    assert client_of(study.a).get(f"/documents/{other.pk}/?run={run.pk}").status_code == 403
    assert "They are not gold" in client.get(f"/documents/{other.pk}/?run={run.pk}").text
    assert hidden.name not in client.get(page).text
    assert [json.loads(line)["name"] for line in client.get(page + "export/").streaming_content] == [
        other.name
    ]
    assert list(summaries.doubts(glance(both), run)) == [other.pk]


def test_a_script_starts_a_run_and_downloads_it(study, steps):
    add(study, steps=None)
    client, api = client_of(study.manager), f"/api/v1{study.url()}"
    assert SHIPPED in [one["reference"] for one in client.get(api + "models/").json()["results"]]
    given = {"layer": steps.pk, "model": SHIPPED}
    assert client.post(api + "runs/", given | {"filter": {"nam": 1}}, "application/json").status_code == 400
    address = f"{api}runs/{client.post(api + 'runs/', given, 'application/json').json()['id']}/"
    run_jobs()
    assert client.get(address).json()["read"] == 1
    line = json.loads(client.get(address + "export/").getvalue())
    assert [*SPANS[1], "necessity"] in line["labels"]["steps"]
    assert (line["sentences"], "provenance" in line, list(line["labels"])) == (SPANS, False, ["steps"])
    for name in ("csv", "documents"):
        assert b"necessity" in client.get(address + f"export/?format={name}").getvalue()
    assert client.delete(address).status_code == 204


def test_sentences_and_spans_are_counted(db):
    study = SpanStudy()
    documents, layer = add_spans(study, 3), study.layer("entity")
    run = applied(study, layer, trained(study, layer, "memory"), Filter(name="u-"))
    for label in ("statute", "court"):
        found = numbers(study, run, "count", label)
        assert found == gold_numbers(study, layer, f"count:{study.label(label).pk}")
        assert found == {one.pk: 1 for one in documents}
    cut = applied(study, study.sentences, "rules")
    found = summaries.numbers(glance(study.manager), cut, quantity(study.sentences, "count:sentences"))
    assert found[documents[0].pk] == len(sheets.outputs_of(cut, documents)[documents[0].pk].marks) + 1 > 1


def test_answers_that_are_not_asked_or_not_known_are_missing_data(study):
    add_scheme(study.manager, coding.scheme())
    answers = [{"outcome": "granted", "amount": 0}, {"outcome": "granted", "amount": None}, {"outcome": None}]
    lines = (
        {"name": f"d{n}", "text": f"{TEXT} {n}", "values": {"coding": one}} for n, one in enumerate(answers)
    )
    documents, layer = study.load(*lines), study.layer("coding")
    outcome, granted, amount = (study.label(name) for name in ("outcome", "granted", "amount"))
    assert list(gold_numbers(study, layer, f"number:{amount.pk}").values()) == [0, None, None]
    assert list(gold_numbers(study, layer, f"any:{outcome.pk}={granted.pk}").values()) == [1, 1, 0]
    assert list(gold_numbers(study, layer, f"any:{outcome.pk}=none").values()) == [0, 0, 1]
    run = applied(study, layer, trained(study, layer, "majority"), for_findings=False)
    found = summaries.numbers(glance(study.manager), run, quantity(layer, f"any:{outcome.pk}={granted.pk}"))
    assert found == {one.pk: 1 for one in documents}
    assert all(0 < doubt < 1 for doubt in summaries.doubts(glance(study.manager), run).values())
    assert str(granted) in client_of(study.expert).get(run.job.result["url"]).text
