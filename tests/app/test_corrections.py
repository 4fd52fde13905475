"""Correcting a text after annotation has begun."""

from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command

from annotator.annotation.models import Note
from annotator.core.errors import Conflict
from annotator.curation import services as curation
from annotator.exchange.releases.services import open_release, request_release
from annotator.projects.models import Role
from annotator.study import corrections
from tests.app.test_sheets import Editor, boundary
from tests.study import TEXT, Study, after, client_of, run_jobs, span

NEW = "Vorab 😀: " + TEXT.replace("Sie ist", "Sie wäre ohnehin").replace("Klägerin", "Klägerinnen")


def correct(study, document, text=NEW):
    document.refresh_from_db()
    return corrections.correct(study.manager, corrections.draft(study.manager, document, text))


def everything(text):
    """One line with every kind, in gold and on two sheets, on the same words of either text."""

    def at(first, last=None):
        return span(first, last or first, text)

    who = "Klägerinnen" if "Klägerinnen" in text else "Klägerin"
    marks = {
        "sentences": [[0, at("zulässig.")[1]], at("Sie", "nicht."), at("Kosten", "sie.")],
        "labels": {"topic": [[*at("Sie", "nicht."), "x"]]},
        "spans": {"entity": [[*at("§", "2"), "law"], [*at(who), "party"]]},
        "links": {"entity": [[1, 0, "cites"]]},
        "values": {"coding": {"won": False}},
        "evidence": {"coding": {"won": at("unbegründet")}},
    }
    return {"name": "urteil", "text": text, **marks, "annotators": {"p": marks, "q": marks}}


def test_a_corrected_study_equals_one_that_was_made_on_the_new_text(study):
    [document] = study.load(everything(TEXT))
    request_release(study.manager, "before")
    run_jobs()
    released = open_release(study.manager, study.project.releases.get()).read()
    assert correct(study, document) == []
    other = Study("Other")
    other.load(everything(NEW))
    assert study.export(annotators=True) == other.export(annotators=True)
    assert open_release(study.manager, study.project.releases.get()).read() == released


def test_the_command_lists_what_loses_its_words_before_it_changes_anything(study, tmp_path):
    [document] = study.load(everything(TEXT))
    (file := tmp_path / "neu.txt").write_text(TEXT.replace(" Klägerin", "").replace(" unbegründet", ""))
    call_command("correct_text", "Study", "urteil", str(file), "--dry-run", stdout=(said := StringIO()))
    assert "party is lost" in said.getvalue() and "won loses its supporting words" in said.getvalue()
    assert study.export()[0]["text"] == TEXT
    call_command("correct_text", "Study", "urteil", str(file), stdout=StringIO())
    [line] = study.export()
    assert [line["text"][start:end] for start, end, _ in line["spans"]["entity"]] == ["§ 5 Abs. 2"]
    assert not line.get("links", {}).get("entity") and line["values"] == {"coding": {"won": False}}
    assert all(gold.final and not gold.open_disputes for gold in document.golds.all())


def test_the_command_refuses_what_looks_like_the_wrong_file(study, tmp_path):
    study.document(text=TEXT * 3, sentences=[[0, 23], [24, 60]])
    (file := tmp_path / "neu.txt").write_text("Etwas ganz anderes steht hier")
    with pytest.raises(CommandError, match="--force"):
        call_command("correct_text", "Study", "urteil", str(file), stdout=StringIO())


def test_disputes_decisions_comments_notes_and_suggestions_stay_on_their_words(study):
    document = study.document()
    study.round(study.a, study.b, study.c, suggesters={str(study.sentences.pk): "rules"})
    Editor(study).send(
        {"id": "n", "kind": "note", "start": TEXT.index("Kosten"), "end": after("Kosten"), "text": "?"}
    )
    study.mark(study.a, after("Anspruch"), after("trägt"))
    study.mark(study.b)
    curation.declare_ready(study.manager, document, study.sentences)
    study.decide(document, (after("Anspruch"), True))
    seen = curation.comment(
        study.expert, document, study.sentences, *[after("trägt")] * 2, "Hier?"
    ).gold.revision
    correct(study, document)

    gold = study.gold(document := study.project.documents.get())
    assert [mark.end for mark in gold.marks] == [after("Anspruch", NEW)]
    assert (gold.open_disputes, gold.discussions, gold.comments.get().end) == (1, 1, after("trägt", NEW))
    assert NEW[Note.objects.get().start : Note.objects.get().end] == "Kosten"
    assert after("zulässig", NEW) in Editor(study, study.c).ends()
    with pytest.raises(Conflict, match="meanwhile"):
        curation.decide(study.expert, document, study.sentences, [(after("trägt"),) * 2 + ([0],)], seen)


def test_a_change_on_the_earlier_text_follows_its_words_or_is_refused(study):
    document = study.document()
    study.round(study.a)
    editor = Editor(study)
    correct(study, document, NEW.replace(" nach § 5 Abs. 2", ""))
    assert editor.send(boundary("script", after("Kosten"))).status_code == 409
    assert editor.send({**boundary("kept", after("Kosten")), "text_version": 0}).json()["text_version"] == 1
    gone = editor.send({**boundary("gone", after("Abs")), "text_version": 0})
    assert gone.json()["error"]["code"] == "invalid_change"
    assert editor.ends() == [after("Kosten", NEW.replace(" nach § 5 Abs. 2", ""))]


def test_a_decision_on_words_that_are_gone_does_not_turn_into_a_confirmation(study):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.a, after("Abs"), after("Kosten"))
    study.mark(study.b)
    study.decide(document, (after("Abs"), True))
    assert len(correct(study, document, TEXT.replace(" nach § 5 Abs. 2", ""))) == 1
    assert (study.gold(document).open_disputes, study.gold(document).marks) == (1, [])


def test_the_page_corrects_only_what_it_has_shown(study):
    [document] = study.load(everything(TEXT))
    client, url = client_of(study.manager), study.url(f"documents/{document.pk}/correct/")
    form = {"text": TEXT.replace("Klägerin", "…").replace("\n", "\r\n"), "version": 0}
    preview = client.post(url, form)
    assert [loss.label for loss in preview.context["losses"]] == ["party", "cites"]
    confirmed = {**form, "confirmed": preview.context["seal"]}
    assert client.post(url, {**confirmed, "text": "Anders."}).status_code == 200
    assert study.export()[0]["text"] == TEXT
    assert client.post(url, confirmed).status_code == 302
    assert study.export()[0]["text"] == TEXT.replace("Klägerin", "…")
    assert "corrected this text meanwhile" in client.post(url, confirmed).text


def test_a_manager_who_is_blind_on_the_document_cannot_list_others_marks(study):
    manager, document = study.add("both", *Role), study.document()
    study.round(manager)
    with pytest.raises(PermissionDenied):
        corrections.draft(manager, document, NEW)
