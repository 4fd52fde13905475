"""An upload's marks are gold, people's or a model's."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator.annotation.models import Pin, Sheet
from annotator.curation.models import Gold
from annotator.exchange.imports.files import import_results, read_all
from annotator.formats.options import Options
from annotator.learning.models import Run
from tests.study import TEXT, client_of, span

MERITS = [*span("Sie ist", "nicht."), "merits"]
LABELLED = {"sentences": [[0, 23], [24, 88], [89, 119]], "labels": {"part": [MERITS]}}


def line(name="urteil", **marks):
    return json.dumps({"name": name, "text": TEXT, **marks}).encode() + b"\n"


def load(study, data, name="anna.jsonl", **options):
    [outcome] = import_results(study.manager, read_all([(name, data)], Options(**options)))
    return outcome.error or outcome.summary


def test_a_models_marks_of_every_kind_become_runs_and_nothing_else(study):
    others = {"spans": {"entity": [[4, 9, "thing"]]}, "values": {"coding": {"won": True}}}
    data = line(**LABELLED, **others) + line("second", annotators={"other-model": {"sentences": [[0, 23]]}})
    members = study.project.members.count()
    assert load(study, data, whose="model", author="m") == "added 2 documents, 4 sheets of a model"
    assert load(study, data, whose="model", author="m") == "replaced 4 sheets of a model"
    runs = {(run.layer.name, run.title, run.sheets.count()) for run in Run.objects.all()}
    assert runs == {("part", "m", 1), ("entity", "m", 1), ("coding", "m", 1), ("sentences", "other-model", 1)}
    assert not any(model.objects.exists() for model in (Gold, Sheet, Pin))
    assert (study.project.members.count(), study.project.rounds.count()) == (members, 0)


@pytest.mark.parametrize(
    ("marks", "author", "message"),
    [
        (LABELLED, "", "give the name of the model"),
        ({"labels": {"part": [[0, 23, "invented"]]}}, "m", "lacks these labels of the model: invented"),
        ({"values": {"coding": {"invented": True}}}, "m", "invented"),
    ],
)
def test_a_model_changes_no_layer_that_is_in_use(study, marks, author, message):
    study.document(**LABELLED, values={"coding": {"won": True}})
    assert message in load(study, line("new") + line(**marks), whose="model", author=author)
    assert (study.project.documents.count(), Run.objects.count()) == (1, 0)


def test_a_models_coding_table_joins_by_name(study):
    study.document(values={"coding": {"outcome": "won"}})
    table = b"document;coder;outcome\nurteil;some-model;won\n"
    assert load(study, table, "t.csv", whose="model") == "added 1 sheet of a model"
    assert (Run.objects.get().title, Sheet.objects.count()) == ("some-model", 0)


def test_peoples_marks_are_sheets_on_the_files_sentences(study, tmp_path):
    assert load(study, line(**LABELLED), whose="people") == "added 1 document, 1 annotator's sheet"
    assert not Gold.objects.filter(final=True).exists()
    (path := tmp_path / "x.jsonl").write_bytes(line(**LABELLED))
    call_command("import_corpus", study.project.name, path, whose="people", author="ben")
    assert [sheet.member.name for sheet in Sheet.objects.all()] == ["anna", "ben"]
    assert len(Pin.objects.get().boundaries) == 2
    assert study.export()[0]["provenance"] == {"part": ["unanimous"]}


def test_only_a_lone_sheet_can_be_taken_for_gold(study):
    assert "cannot all be gold" in load(study, line(annotators={"a": LABELLED, "b": LABELLED}), whose="gold")
    assert load(study, line(annotators={"a": LABELLED}), whose="gold") == "added 1 document, 2 gold sheets"


def test_the_preview_asks_and_shows_the_answer_before_it_counts(study, settings, tmp_path):
    settings.MEDIA_ROOT, client = tmp_path, client_of(study.manager)
    study.document(meta={"year": 2018})
    file = SimpleUploadedFile("a.jsonl", line(**LABELLED, meta={"year": 2019}))
    url = client.post(study.url("upload/"), {"files": [file]}).url
    page = client.get(url).text
    assert "Whose marks are these?" in page and "whose metadata will be updated: 1" in page
    answer = {"confirm": "", "whose": "model", "author": "m"}
    [shown] = client.post(url, answer, follow=True).context["page"]
    assert (shown["gold_marks"], shown["sheet_marks"], shown["annotators"]) == (0, 1, ["m"])
    assert "added 1 sheet of a model; updated the metadata" in client.post(url, answer, follow=True).text
    assert not Gold.objects.exists()


def test_the_api_says_what_an_export_left_out(study):
    study.document(**LABELLED, meta={"year": 2019})
    address = f"/api/v1/projects/{study.project.pk}/export/"
    said = {
        name: json.loads(client_of(study.manager).get(address, {"format": name})["Satzwerk-Left-Out"])
        for name in ("text", "jsonl")
    }
    assert "values of metadata (1)" in said["text"][0] and said["jsonl"] == []
