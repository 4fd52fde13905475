import json

import pytest

from annotator.formats.reading import read_files, read_path
from segmenters.text.record import Record
from tests.formats.making import error_of, exported, one, quoted, read, sentences, zipped

TEXT = "Er 😀 kam.\r\nSie ging."  # "kam" is at 5 in code points, and at 6 in UTF-16
MARKED = [["zulässig", "zurück", "nicht"], ["zulässig", "Abs", "nicht"]]


def marked(record):
    return {sheet.annotator: quoted(record, sheet.labels) for sheet in record.sheets}


def doccano(*marks, key="label", **more):
    return json.dumps({"id": 4, "text": TEXT, key: marks, **more}) + "\n"


def task(*annotations):
    return json.dumps([{"id": 4, "data": {"id": "x", "urteil": TEXT}, "annotations": annotations}])


def annotation(person, *values, **more):
    results = [{"from_name": "verb", "type": "labels", "value": value} for value in values]
    return {"completed_by": person, "result": results, **more}


def test_doccanos_files_become_one_document_with_a_sheet_each():
    entity = {"id": 1, "label": "V", "start_offset": 16.0, "end_offset": 20}
    files = {
        "a1.jsonl": doccano([6, 9, "V"]),
        "a2.jsonl": doccano(entity, key="entities"),
        "a3.jsonl": doccano(),
    }
    results = list(read_files((name, source.encode()) for name, source in files.items()))
    [record] = [record for result in results for record in result.records]
    assert record.name == "document-4"
    assert marked(record) == {"a1": [("kam", "V")], "a2": [("ging", "V")]}
    assert "not annotated by a3" in results[2].warnings[0]
    assert read("export.zip", zipped(files)) == [record]


def test_spans_are_sentence_ends_or_go_to_a_layer_if_the_user_says_so():
    record = one("a1.jsonl", doccano([9, 10, "END"]), spans_are_sentence_ends=True)
    assert sentences(record, record.sheets[0].boundaries) == ["Er 😀 kam.", "Sie ging."]
    assert one("all.jsonl", doccano("V"), span_layer="topic").labels == {"topic": [(0, 19, "V")]}


def test_documents_that_share_a_title_get_their_ids():
    found = read("a1.jsonl", doccano(title="Urteil") + doccano(title="Urteil", id=5))
    assert [record.name for record in found] == ["Urteil-4", "Urteil-5"]


def test_two_files_that_contradict_each_other_are_reported():
    warnings = []
    files = {"alt/a1.jsonl": doccano([6, 9, "V"]), "neu/a1.jsonl": doccano([0, 2, "V"])}
    assert marked(one("a.zip", zipped(files), warnings)) == {"a1": [("kam", "V")]}
    assert warnings[0].startswith("neu/a1.jsonl: document-4: an earlier file has other marks by a1")


def test_label_studio_offsets_are_checked_against_the_quoted_text():
    record = one(
        "export.json",
        task(
            annotation(2, {"start": 5, "end": 8, "text": "kam", "labels": ["V"]}),
            annotation(
                {"id": 3, "email": "a3@example.org"}, {"start": 6, "end": 9, "text": "kam", "labels": ["V"]}
            ),
            annotation(4),
            annotation(5, was_cancelled=True),
        ),
    )
    assert marked(record) == {
        "label-studio-2": [("kam", "V")],
        "a3@example.org": [("kam", "V")],
        "label-studio-4": [],
    }
    assert {sheet.layer for sheet in record.sheets} == {"verb"}


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.jsonl", doccano([6, 99, "V"]), "line 1: the span [6, 99] lies outside the text"),
        (
            "a.json",
            task(annotation(2, {"start": 0, "end": 2, "text": "kam", "labels": ["V"]})),
            "should read",
        ),
        ("a.json", '[{"text": "Satz.", "annotation_id": 1, "label": []}]', "JSON-MIN"),
        ("a.conllu", "# text = Er\n1 Er _ _\n", "line 2: a CoNLL-U line needs"),
    ],
)
def test_broken_exports_get_the_place_and_the_remedy(name, source, message):
    assert message in error_of(name, source)


def test_an_inception_project_keeps_its_annotators_apart():
    def xmi(label):
        record = Record("x", "Er kam. Sie ging.", boundaries=[6], labels={"part": [(0, 7, label)]})
        return exported("xmi", [record])

    files = {f"annotation/urteil.txt/{name}.zip": xmi(name) for name in ("a1", "a2", "INITIAL_CAS")}
    record = one("project.zip", zipped({**files, "curation/urteil.txt/CURATION_USER.zip": xmi("gold")}))
    assert (record.name, record.boundaries, record.labels) == ("urteil", [6], {"part": [(0, 7, "gold")]})
    assert [sheet.labels for sheet in record.sheets if sheet.layer == "part"] == [
        [(0, 7, "a1")],
        [(0, 7, "a2")],
    ]


def test_conllu_ranges_and_empty_nodes_add_no_text():
    def token(number, form, misc="_"):
        return "\t".join([number, form, *"_" * 7, misc])

    lines = [token("1-2", "Zum"), token("1", "Zu"), token("2", "dem"), token("2.1", "ist")]
    lines += [token("3", "Glück", "SpaceAfter=No"), token("4", "."), "", "# newpar", token("1", "Ende")]
    record = one("a.conllu", "\r\n".join(lines))
    assert (record.text, record.boundaries) == ("Zum Glück.\nEnde", [9])


@pytest.mark.parametrize("path", ["doccano/two-annotators.zip", "label-studio/two-annotators.json"])
def test_real_exports_of_two_annotators(samples, path):
    opened, unopened = read_path(samples / path, lambda message: None)
    assert [[text for text, _ in spans] for spans in marked(opened).values()] == MARKED
    assert (opened.name, unopened.sheets) == ("brief", [])


def test_real_xmi_with_emoji(samples):
    [record] = read_path(samples / "uima-xmi/cas_with_smileys.xmi", pytest.fail)
    assert len(sentences(record)) == 3
    names = [text for text, _ in quoted(record, record.labels["NamedEntity"])]
    assert names == ["Transformers"] * 3 + ["PyTorch", "TensorFlow"]


def test_real_conllu(samples):
    path = samples / "conllu/gsw_uzh-ud-test.conllu"
    [record] = read_path(path, pytest.fail)
    texts = [line[9:] for line in path.read_text("utf-8").split("\n") if line.startswith("# text = ")]
    assert record.text == " ".join(texts)
    assert len(record.boundaries) == len(texts) - 1
