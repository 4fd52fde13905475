"""Sentence models in the browser: leaderboard, training, live evaluation, audit and pasted text."""

import io
import re
import zipfile
from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

import segmenters
from annotator.core.errors import Conflict, Refused
from annotator.jobs import services as jobs
from annotator.jobs.models import Job
from annotator.learning.applying import pasting, predictions
from annotator.learning.applying.predictions import current
from annotator.learning.catalogue import services
from annotator.learning.catalogue.entries import find_model, load_segmenter, suggesters
from annotator.learning.evaluation import audit
from annotator.learning.evaluation.leaderboard import board
from annotator.learning.models import StoredModel
from annotator.learning.training import rules
from annotator.learning.training import services as training
from annotator.learning.training.services import Order, request_training
from annotator.projects.models import Role
from segmenters.store import registry
from tests.study import client_of, run_jobs

TEXT = "Die Klage ist zulässig. Sie ist aber unbegründet. Die Kosten trägt der Kläger. Das Urteil gilt."
ENDS = [TEXT.index(word) + len(word) for word in ("zulässig", "unbegründet", "Kläger")]
# Gold has the first end, the second one word early, and not the third.
ODD = [ENDS[0], TEXT.index("aber") + 4]


def add_gold(study, count=1, ends=ENDS, **meta):
    first = study.project.documents.count()
    lines = []
    for number in range(first, first + count):
        text = f"{TEXT[:-1]} seit {number}."
        spans = [*zip([0, *ends], [*ends, len(text)], strict=True)]
        lines.append({"name": f"urteil-{number}", "text": text, "sentences": spans, "meta": meta})
    return study.load(*lines)


def score(study):
    predictions.request_scores(study.manager, study.sentences)
    run_jobs()


def train(study, method="crf", **options):
    job = request_training(study.manager, study.sentences, Order("Mine", method, **options))
    run_jobs()
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.message
    return study.sentences.stored_models.last()


def line_of(study, reference, member=None):
    found = board(member or study.manager, study.sentences)
    return found, next(line for line in found.lines if line.entry.reference == reference)


def stored_files():
    return set(default_storage.listdir("models")[1]) if default_storage.exists("models") else set()


def test_the_leaderboard_pools_counts_by_type_and_gives_intervals_from_five_documents(study):
    add_gold(study, 4, type="judgment")
    add_gold(study, 1, ODD, type="law")
    score(study)
    found, line = line_of(study, "rules")
    overall = line.figure(found.documents)
    assert overall["value"] == pytest.approx(2 * 13 / (15 + 14))
    assert overall["low"] < overall["value"] < overall["high"]
    assert line.figure(found.documents, "lenient")["value"] == pytest.approx(2 * 14 / (15 + 14))
    assert line.figure(found.types["law"]) == {"value": 0.4, "low": None, "high": None, "documents": 1}


def test_stored_predictions_pass_for_no_other_weights_and_no_other_language(study):
    [document] = add_gold(study)
    score(study)
    today, earlier = (find_model(study.sentences, name) for name in ("satzwerk", "satzwerk-1"))
    assert current(study.sentences, [document], today)
    assert not current(study.sentences, [document], replace(today, card=earlier.card))
    document.meta = {"language": "fr"}
    assert not current(study.sentences, [document], today)


def test_the_leaderboard_follows_a_correction_of_gold_at_once(study):
    [document] = add_gold(study, 1, ENDS[:2])
    score(study)
    study.decide(document, (ENDS[2], True))
    found, line = line_of(study, "rules")
    assert line.figure(found.documents)["value"] == 1


def test_training_documents_are_marked_and_left_out_and_models_are_ranked_on_the_rest(study):
    documents = add_gold(study, 5)
    stored = train(study, hold_out=0.4)
    found, line = line_of(study, stored.reference)
    assert (line.seen, len(line.counts), line.waiting) == (3, 2, 0)
    assert found.shared == [one for one in documents if one.fingerprint not in stored.card["texts"]]
    assert stored.card["scores"]["held_out"]["documents"] == 2
    page = client_of(study.expert).get(study.url("models/")).text
    assert len(re.findall(r">\s*trained on\s*<", page)) == 3
    assert "Unseen by all models" in page


def test_one_click_makes_the_best_model_the_one_that_suggests(study):
    add_gold(study, 2, ENDS[:1])
    stored = rules.save_rules(study.manager, study.sentences, {"abbreviations": ["unbegründet.", "Kläger."]})
    run_jobs()
    address = study.url(f"models/{study.sentences.pk}/{stored.reference}/choose/")
    assert address in client_of(study.manager).get(study.url("models/")).text
    assert client_of(study.expert).post(address).status_code == 403
    client_of(study.manager).post(address)
    assert next(iter(suggesters(study.sentences))) == stored.reference
    opened = study.round(study.a, suggesters={str(study.sentences.pk): stored.reference})
    assert [mark[1] for mark in opened.suggestions.first().marks] == ENDS[:1]
    with pytest.raises(Conflict, match="not finished"):
        services.remove_model(study.manager, study.sentences, stored.reference)


def test_a_downloaded_model_is_a_folder_that_the_commands_take(study, tmp_path):
    add_gold(study, 8, ENDS[:2])
    stored = train(study, "template+crf")
    client, card = client_of(study.expert), study.url(f"models/{study.sentences.pk}/{stored.reference}/")
    assert "<polyline" in client.get(card).text
    zipfile.ZipFile(io.BytesIO(client.get(f"{card}download/").getvalue())).extractall(tmp_path)
    assert len(segmenters.load(str(tmp_path)).segment(TEXT)) == 3


def test_fine_tuning_starts_from_the_shipped_model(study):
    pytest.importorskip("torch")
    add_gold(study, 3)
    stored = train(study, "network", start="satzwerk", settings={"epochs": 1})
    assert set(stored.card["texts"]) > set(find_model(study.sentences, "satzwerk").card.texts)


def test_a_training_cancelled_at_the_last_moment_leaves_no_model_and_no_file(study, monkeypatch):
    add_gold(study, 3)
    job, before = request_training(study.manager, study.sentences, Order("Mine", "crf")), stored_files()
    monkeypatch.setattr(training, "_held_out_scores", lambda *_: jobs.cancel(study.manager, job) or {})
    run_jobs()
    assert Job.objects.get().state == Job.State.CANCELLED
    assert not StoredModel.objects.exists()
    assert stored_files() == before


def test_training_without_gold_says_what_to_do(study):
    with pytest.raises(Conflict, match="adjudicate some documents"):
        request_training(study.manager, study.sentences, Order("Mine", "crf"))


def test_a_model_whose_file_is_gone_fails_alone_and_can_be_removed(study):
    add_gold(study, 2)
    stored = rules.save_rules(study.manager, study.sentences, {})
    default_storage.delete(stored.file)
    run_jobs()
    assert "damaged" in Job.objects.first().message
    assert line_of(study, "rules")[1].waiting == 0
    services.remove_model(study.manager, study.sentences, stored.reference)
    assert stored.reference not in suggesters(study.sentences)


def test_no_form_offers_a_path_and_no_address_names_a_folder(study, tmp_path):
    add_gold(study, 2)
    client = client_of(study.manager)
    for name, method in registry.methods().items():
        if method.learns and not method.missing():
            form = client.get(study.url(f"models/train/?method={name}")).context["form"]
            offered = {field.name.removeprefix("setting_") for field in form.setting_fields()}
            assert offered == {key for key, setting in method.settings.items() if not setting.is_path}
    segmenters.save(segmenters.train([], "rules"), tmp_path)
    with pytest.raises(Refused):
        training.checked_settings(registry.find("rnn"), {"vectors": str(tmp_path)})
    with pytest.raises(Refused):
        load_segmenter(study.sentences, str(tmp_path))


def test_a_faulty_rule_is_refused_and_stays_in_the_form(study):
    response = client_of(study.manager).post(study.url("models/rules/"), {"setting_positive": "ohne Stelle"})
    assert response.context["form"].errors
    assert "ohne Stelle" in response.text
    assert not StoredModel.objects.exists()


def test_live_evaluation_names_each_boundary_and_scores_strictly_and_leniently(study):
    [document] = add_gold(study, 1, ODD)
    address = f"/api/v1/documents/{document.pk}/evaluation/{study.sentences.pk}/?model=rules&model=template"
    first, second = client_of(study.expert).get(address).json()["models"]
    assert [one["kind"] for one in first["verdicts"]] == ["right", "missed", "extra", "extra"]
    assert [(row["precision"], row["recall"]) for row in first["rows"]] == [(1 / 3, 1 / 2), (2 / 3, 1)]
    assert second["rows"][0]["precision"] is None
    assert client_of(study.a).get(address).status_code == 403


def test_an_annotator_sees_the_rounds_model_only_on_their_own_sheet_with_suggestions(study):
    add_gold(study, 1, ODD)
    study.round(study.a, suggesters={str(study.sentences.pk): "rules"})
    study.round(study.b, suggesters={str(study.sentences.pk): "rules"}, share_without_suggestions=1)
    for member, shown in ((study.a, True), (study.b, False)):
        client, sheet = client_of(member), study.sheet(member)
        assert ("own-evaluation" in client.get(f"/sheets/{sheet.pk}/").text) == shown
        assert client.get(f"/api/v1/sheets/{sheet.pk}/evaluation/").status_code == (200 if shown else 404)
    sheet = study.mark(study.a, ODD[1], finish=False)
    address = f"/api/v1/sheets/{sheet.pk}/evaluation/"
    strict = client_of(study.a).get(address).json()["models"][0]["rows"][0]
    assert (strict["right"], strict["extra"], strict["missed"]) == (3, 0, 1)
    assert client_of(study.b).get(address).status_code == 404


def test_an_expert_confirms_or_corrects_what_the_audit_finds(study):
    [document] = add_gold(study, 1, ODD)
    score(study)
    client, address = client_of(study.expert), study.url("models/audit/?model=rules&least=75")
    rows = {row["suspect"].objection.verdict.end: row for row in client.get(address).context["rows"]}
    assert sorted(rows) == [ODD[1], *ENDS[1:]]
    for end, row in rows.items():
        button = "keep" if end == ENDS[2] else "correct"
        form = {"document": document.pk, "revision": row["suspect"].revision, button: row[button]}
        assert client_of(study.manager).post(address, form).status_code == 403
        client.post(address, form)
    assert [mark[1] for mark in study.gold(document).marks] == ENDS[:2]
    assert client.get(address).context["rows"] == []


def test_the_audit_leaves_out_what_the_model_was_trained_on(study):
    add_gold(study, 3, ODD)
    entry = find_model(study.sentences, train(study, "punkt", hold_out=0).reference)
    found = audit.audit(study.expert, entry, 0.5)
    assert (found.suspects, found.seen) == ([], 3)


def test_someone_who_is_annotating_a_document_learns_nothing_of_it(study):
    hidden, other = add_gold(study, 2, ODD)
    stored = train(study, hold_out=0.5)
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT, Role.MANAGER)
    study.round(both, documents=[hidden.pk])
    client = client_of(both)
    assert line_of(study, "rules", both)[0].documents == [other]
    assert hidden.name not in client.get(study.url("models/audit/?model=rules&least=75")).text
    assert client.get(f"/documents/{hidden.pk}/evaluation/{study.sentences.pk}/").status_code == 403
    assert (
        client.get(study.url(f"models/{study.sentences.pk}/{stored.reference}/download/")).status_code == 409
    )
    assert rules.try_rules(both, study.sentences, {}).total == 1
    with pytest.raises(Refused, match="still annotating"):
        pasting.segment_pasted(both, TEXT[:60], "rules")
    with pytest.raises(PermissionDenied):
        pasting.segment_pasted(study.a, TEXT, "rules")


def test_pasted_text_is_segmented_stays_text_and_has_a_limit(study):
    client, address = client_of(study.expert), study.url("models/paste/")
    page = client.post(address, {"text": "Er <b>kam</b> spät.\r\nSie ging.", "model": "rules"})
    assert [one["text"] for one in page.context["sentences"]] == ["Er <b>kam</b> spät.", "Sie ging."]
    assert "<b>kam" not in page.text
    assert (
        "too long"
        in client.post(address, {"text": "a" * (pasting.MAX_CHARACTERS + 1), "model": "rules"}).text
    )


@pytest.mark.parametrize("page", ["", "train/", "rules/", "audit/", "paste/"])
def test_the_pages_of_an_empty_project_open_for_a_manager_and_not_for_an_annotator(study, page):
    assert client_of(study.manager).get(study.url(f"models/{page}")).status_code == 200
    assert client_of(study.a).get(study.url(f"models/{page}")).status_code == 403
