"""Models in a study that changes: renamed and merged labels, accepted suggestions, blind overseers."""

from importlib import import_module

import pytest
from django.apps import apps

from annotator.core.errors import Conflict, Refused
from annotator.documents.models import Source
from annotator.jobs.models import Job
from annotator.kinds.marks import Suggestion
from annotator.learning.applying import pasting
from annotator.learning.applying.ranking import request_ranking
from annotator.learning.applying.running import apply_model
from annotator.learning.catalogue.entries import MARKUP, find_model, suggesters
from annotator.learning.evaluation.crossvalidating import request_crossvalidation
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.suggesting import services as suggesting
from annotator.learning.training import rules
from annotator.learning.training import services as training
from annotator.learning.training.services import Order, request_training
from annotator.projects.layers import save_label, save_layer
from annotator.projects.models import Role
from annotator.study.labels import remove_label
from tests.app import test_learning as sentences
from tests.app.test_learning_labels import SENTENCES, SHIPPED, SPANS, TEXT, add, scored
from tests.study import client_of, run_jobs


@pytest.fixture
def steps(study):
    study.preset()
    return study.layer("steps")


def rename(study, old, new):
    label = study.label(old)
    return save_label(study.manager, label, name=new)


def trained(study, steps, **settings):
    add(study, 5)
    request_training(study.manager, steps, Order("Mine", "svc", settings, hold_out=0))
    run_jobs()
    return steps.stored_models.get().reference


def said(steps, reference, document):
    [(_document, output)] = apply_model(find_model(steps, reference), [document])
    return [mark.label for mark in output.marks]


def test_a_model_follows_names_that_are_swapped_and_reused_and_keeps_its_score(study, steps):
    reference, [new] = trained(study, steps), add(study)
    necessity, balancing = study.label("necessity").pk, study.label("balancing").pk
    before = scored(study, steps).lines[1].counts
    for old, name in [("necessity", "x"), ("balancing", "necessity"), ("x", "balancing")]:
        rename(study, old, name)
    save_layer(study.manager, steps, "stages", steps.kind, scope=steps.scope)
    assert said(steps, reference, new) == [necessity, balancing]
    assert board(study.manager, steps).lines[1].counts == before != {}
    rename(study, "necessity", "weighing")
    rename(study, "suitability", "necessity")
    assert said(steps, reference, new) == [necessity, balancing]


def test_a_model_follows_a_merge_and_names_a_label_that_was_removed(study, steps):
    reference, [new] = trained(study, steps), add(study)
    suitability = study.label("suitability")
    remove_label(study.manager, study.label("necessity"), suitability)
    assert said(steps, reference, new) == [suitability.pk, study.label("balancing").pk]
    assert scored(study, steps).lines[-1].figure([new])["value"] == 1
    remove_label(study.manager, study.label("balancing"), None)
    assert said(steps, reference, new) == [suitability.pk]
    card = client_of(study.manager).get(study.url(f"models/{steps.pk}/{reference}/"))
    assert "says about balancing is dropped" in card.text


def test_a_model_of_one_label_stays_with_it(study, steps):
    reference = trained(study, steps, target="necessity")
    label = rename(study, "necessity", "least-means")
    rename(study, "balancing", "necessity")
    assert find_model(steps, reference).only_label == label.pk


def test_labels_that_change_during_training_are_followed(study, steps, monkeypatch):
    def change(*_):
        remove_label(study.manager, study.label("necessity"), study.label("suitability"))
        rename(study, "balancing", "necessity")
        return {}

    expected = [study.label("suitability").pk, study.label("balancing").pk]
    monkeypatch.setattr(training, "_held_out_scores", change)
    reference = trained(study, steps)
    [new] = add(study, steps=None)
    assert said(steps, reference, new) == expected


def test_the_rules_editor_follows_renamed_merged_and_removed_labels(study, steps):
    rename(study, "necessity", "least-means")
    assert SHIPPED in suggesters(steps)
    assert any(line.startswith("least-means: ") for line in rules.latest_settings(steps)["rules"])
    lines = ["least-means: mittel", "balancing: gewicht", "suitability: geeignet", "unspecific: a: b"]
    rules.save_rules(study.manager, steps, {"rules": lines})
    rename(study, "balancing", "weighing")
    rename(study, "least-means", "balancing")
    remove_label(study.manager, study.label("suitability"), study.label("weighing"))
    remove_label(study.manager, study.label("unspecific"), None)
    today = rules.latest_settings(steps)
    assert today["rules"] == ["balancing: mittel", "weighing: gewicht", "weighing: geeignet", f"# {lines[3]}"]
    rules.save_rules(study.manager, steps, today)


def test_suggestions_from_markup_follow_a_renamed_layer_and_label(study, steps):
    part, [document] = study.layer("part"), add(study)
    Source.objects.update(suggested={"part": [[*SPANS[1], "merits"]]})
    merits = rename(study, "merits", "reasons")
    save_layer(study.manager, part, "section", part.kind)
    opened = study.round(study.a, layer=part, suggesters={str(part.pk): MARKUP})
    assert opened.suggestions.get(document=document).marks == [Suggestion(*SPANS[1], merits.pk, 1.0)]


def test_a_merge_during_a_suggestion_job_leaves_no_dead_label(study, steps, monkeypatch):
    add(study, 3, steps=None)
    balancing, store, calls = study.label("balancing"), suggesting._store, []

    def merge_before_the_second(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            remove_label(study.manager, study.label("necessity"), balancing)
        return store(*arguments)

    monkeypatch.setattr(suggesting, "_store", merge_before_the_second)
    opened = study.round(study.a, layer=steps, suggesters={str(steps.pk): SHIPPED})
    assert opened.sheets.count() == 3
    for sheet in opened.sheets.all():
        marks = client_of(study.a).get(f"/api/v1/sheets/{sheet.pk}/").json()["marks"]
        assert marks == [[*SPANS[1], balancing.pk]]


def test_the_upgrade_repairs_suggestions_that_have_a_dead_label(study, steps):
    add(study, steps=None)
    stored = study.round(study.a, layer=steps, suggesters={str(steps.pk): SHIPPED}).suggestions.get()
    dead = Suggestion(*SPANS[3], 99_999, 0.6)
    stored.marks, stored.doubts = [*stored.marks, dead], [dead]
    stored.save()
    import_module("annotator.learning.migrations.0002_suggestions_of_lost_labels").repair(apps, None)
    state = client_of(study.a).get(f"/api/v1/sheets/{study.sheet(study.a).pk}/").json()
    assert (state["marks"], state["doubts"]) == ([[*SPANS[1], study.label("necessity").pk]], [])
    assert "dropped 1 suggestions" in study.project.events.first().text


def test_the_leaderboard_sets_apart_gold_that_is_a_models_own_suggestions(study):
    accepted = study.document(text=sentences.TEXT)
    study.round(study.a, suggesters={str(study.sentences.pk): "rules"})
    client_of(study.a).get(f"/api/v1/sheets/{study.sheet(study.a).pk}/")
    study.mark(study.a)
    sentences.score(study)
    client = client_of(study.expert)

    def figures():
        table = client.get(study.url("models/")).context["table"]
        [row] = [row for line, row in table["rows"] if line.entry.reference == "rules"]
        return {title: figure["value"] for title, figure in zip(table["titles"], row, strict=True)}

    assert (figures()["All unseen documents"], figures()["Without its own suggestions"]) == (1, None)
    assert "suggested on 1 document" in client.get(study.url("models/")).text
    [independent] = sentences.add_gold(study, 1, sentences.ODD)
    sentences.score(study)
    assert (figures()["All unseen documents"], figures()["Without its own suggestions"]) == pytest.approx(
        (8 / 11, 0.4)
    )
    found, line = sentences.line_of(study, "rules")
    assert (found.shared, line.suggested) == ([independent], {accepted})


def test_the_leaderboard_folds_away_a_model_that_has_seen_every_document(study):
    sentences.add_gold(study, 2)
    stored = sentences.train(study, hold_out=0)
    page = client_of(study.expert).get(study.url("models/"))
    assert [entry.stored for entry in page.context["folded"]] == [stored]
    assert all(line.entry.stored is None for line, _figures in page.context["table"]["rows"])


def test_jobs_say_nothing_of_a_document_to_someone_who_annotates_it(study, steps):
    hidden, other = add(study, 2, steps=None)
    ranking = request_ranking(study.manager, study.label("necessity"), SHIPPED)
    run_jobs()
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    study.round(both, layer=steps, documents=[hidden.pk])
    for state in (Job.State.RUNNING, Job.State.FAILED):
        told = {"message": hidden.name, "result": {"curve": [{"step": 1, "f1": 0.7654}], "new": hidden.name}}
        study.project.jobs.create(member=study.manager, title="Some job", state=state, **told)
    addresses = [study.url("jobs/"), f"/api/v1{study.url('jobs/')}"]
    addresses += [f"{address}{study.project.jobs.first().pk}/" for address in addresses]
    for address in addresses:
        assert hidden.name in client_of(study.expert).get(address).text
        page = client_of(both).get(address).text
        assert hidden.name not in page
        assert "7654" not in page
    as_first_stored = [{"document": hidden.pk}, {"document": other.pk}]
    Job.objects.filter(pk=ranking.pk).update(result={"ranking": as_first_stored})
    result = client_of(both).get(f"{addresses[1]}{ranking.pk}/").json()["result"]
    assert [row["document"] for row in result["ranking"]] == [other.pk]


def test_a_model_keeps_the_gold_that_it_learnt_from_someone_blind_on_a_copy_of_the_text(study):
    [learnt, _other] = sentences.add_gold(study, 2, sentences.ODD)
    stored = sentences.train(study, hold_out=0)
    copy = study.document("copy", text=learnt.source.text.replace(". ", ".\n"))
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    study.round(both, documents=[copy.pk], suggesters={str(study.sentences.pk): stored.reference})
    assert not study.sheet(both).with_suggestions
    with pytest.raises(Conflict, match="still annotating"):
        pasting.segment_pasted(both, learnt.source.text + " Ein anderer Text." * 50, stored.reference)
    card = study.url(f"models/{study.sentences.pk}/{stored.reference}/")
    assert client_of(both).get(f"{card}download/").status_code == 409
    assert "<polyline" not in client_of(both).get(card).text
    assert "<polyline" in client_of(study.expert).get(card).text


def test_a_wrong_feature_of_the_crf_is_refused_at_its_field(study):
    sentences.add_gold(study)
    client, address = client_of(study.manager), study.url("models/train/?method=crf")
    form = {field.name: field.value() or "" for field in client.get(address).context["form"]}
    page = client.post(address, form | {"seed": 0, "setting_features": "lowercase 5\nlowercaes 2"})
    assert list(page.context["form"].errors) == ["setting_features"]
    assert "lowercaes 2" in page.context["form"].errors["setting_features"][0]
    assert not Job.objects.exists()


def test_crossvalidating_rules_that_nobody_has_written_is_refused(study, steps):
    add(study, 2)
    with pytest.raises(Refused, match="no rules yet"):
        request_crossvalidation(study.manager, study.layer("part"), ["rules"])


def test_a_ranking_passes_over_a_margin_number_and_needs_a_ticked_document(study, steps):
    text = f"12\n{SENTENCES[1]}"
    line = {"sentences": [[0, 2], [3, len(text)]], "labels": {"part": [[0, len(text), "merits"]]}}
    document = study.document(text=text, **line)
    stored = rules.save_rules(study.manager, steps, {"rules": [r"necessity: \d+|mittel"]})
    job = request_ranking(study.manager, study.label("necessity"), stored.reference)
    run_jobs()
    client, address = client_of(study.manager), Job.objects.get(pk=job.pk).result["url"]
    assert client.get(address).context["rows"][0][1]["excerpt"]["hit"] == SENTENCES[1]
    assert "Tick at least one" in client.get(address, {"layers": steps.pk}).text
    ticked = client.get(address, {"layers": steps.pk, "documents": document.pk}, follow=True)
    assert ticked.context["form"].initial["documents"] == [document.pk]


def test_rules_that_are_slow_together_are_given_up(study, steps, monkeypatch):
    add(study, text=TEXT)
    monkeypatch.setattr(rules, "TRIAL_SECONDS", -1)
    with pytest.raises(Refused, match="too slow"):
        rules.try_rules(study.manager, steps, {"rules": ["necessity: mittel"]})
