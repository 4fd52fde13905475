"""Importing by command, and what a re-imported export is worth."""

import json

import pytest

from annotator.agreement.report import build_report
from annotator.curation.gold import sheets_changed
from annotator.curation.models import Gold
from annotator.exchange.exports.records import export
from annotator.exchange.imports.files import import_results, read_all
from tests.study import TEXT, Study, after, span


def load(study, *files):
    return list(import_results(study.manager, read_all(files)))


def lines(*values):
    return "".join(json.dumps({"text": TEXT, **value}) + "\n" for value in values).encode()


def exported(study):
    return b"".join(export(study.manager, "jsonl", annotators=True))


def test_a_broken_file_is_named_and_the_others_import(study):
    outcomes = load(study, ("a.txt", b"Eins."), ("broken.jsonl", b'{"name": '), ("b.txt", b"Zwei."))
    assert [outcome.name for outcome in outcomes if outcome.error] == ["broken.jsonl"]
    assert [document.name for document in study.project.documents.all()] == ["a", "b"]


def test_labels_that_differ_only_in_spelling_get_a_warning(study):
    [outcome] = load(study, ("t.csv", b"text;label\nEins.;merits\nZwei.;MERITS.\nDrei.;facts\n"))
    assert outcome.warnings == ['these labels look alike but count as different ones: "MERITS.", "merits"']


def test_a_file_whose_last_document_is_refused_leaves_nothing(study):
    study.document("taken")
    first = {"name": "new", "labels": {"part": [[0, 3, "x"]]}, "annotators": {"p": {"sentences": [[0, 23]]}}}
    [outcome] = load(study, ("two.jsonl", lines(first, {"name": "taken", "text": "Anders."})))
    assert 'document "taken"' in outcome.error
    project = study.project
    assert (project.documents.count(), project.layers.count(), project.rounds.count()) == (1, 1, 0)
    assert not project.members.filter(name="p").exists()


def test_a_new_document_s_gold_is_what_adjudication_would_work_out(study):
    document = study.document(sentences=[[0, 23], [24, 60]], provenance={"sentences": ["expert", "single"]})
    stored = Gold.objects.values().get()
    sheets_changed(document, study.sentences)
    assert Gold.objects.values().get() == stored | {"revision": 2}


@pytest.fixture
def annotated(study):
    """Two sentence rounds whose names sort the other way, a decision, and a label round with a scope."""
    study.preset()
    document = study.document()
    study.round(study.a, study.b, name="Pilot")
    study.mark(study.a, after("zulässig"))
    study.mark(study.b, after("Abs"))
    study.round(study.a, study.b, name="Main")
    study.mark(study.a, after("zulässig"), after("nicht"))
    study.mark(study.b, after("zulässig"))
    study.decide(document, (after("nicht"), True))
    for layer, label in (("part", "merits"), ("steps", "necessity")):
        study.round(study.a, study.b, layer=study.layer(layer), name=f"Round of {layer}")
        for person in (study.a, study.b):
            study.mark(person, [*span("Sie ist", "nicht."), label])
    return study


def test_an_export_imports_as_the_same_lines_report_and_order_of_rounds(annotated):
    other = Study("Other")
    other.preset()
    [outcome] = load(other, ("export.jsonl", exported(annotated)))
    assert outcome.error is None
    assert exported(other) == exported(annotated)
    assert [one.name for one in other.project.rounds.all()][:2] == ["Pilot", "Main"]
    for member in annotated.project.members.exclude(pseudonym=""):
        annotated.project.members.filter(pk=member.pk).update(name=member.pseudonym)
    for name in ("sentences", "part", "steps"):
        assert list(build_report(other.layer(name), 2).rows()) == list(
            build_report(annotated.layer(name), 2).rows()
        )


def test_importing_twice_or_into_its_own_project_changes_nothing(annotated):
    data, other = exported(annotated), Study("Other")
    load(other, ("export.jsonl", data))
    for study in (annotated, other):
        before = exported(study), study.project.events.count()
        [outcome] = load(study, ("export.jsonl", data))
        assert (outcome.summary, outcome.error) == ("nothing new", None)
        assert (exported(study), study.project.events.count()) == before


def test_rounds_that_share_no_document_keep_their_order_through_an_export(study):
    for name, document in zip(("Pilot", "Main"), study.load({"name": "1"}, {"name": "2"}), strict=True):
        study.round(study.a, name=name, documents=[document.pk])
        study.mark(study.a)
    other = Study("Other")
    load(other, ("export.jsonl", exported(study)))
    assert [one.name for one in other.project.rounds.all()] == ["Pilot", "Main"]


def test_a_stranger_named_like_a_pseudonym_keeps_their_sheet(study):
    for name in ("x", "annotator-1"):
        study.document(annotators={name: {"sentences": []}})
    assert study.sentences.sheets.count() == 2
