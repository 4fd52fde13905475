import json

import pytest

from annotator.formats.options import Options
from annotator.formats.reading import read_files, read_path
from annotator.formats.tables.spreadsheet import csv_lines
from segmenters.text.scheme import LayerSpec, kind_of
from tests.formats.making import error_of, one, quoted, read, sentences, zipped

TEXT = "Er 😀 kam.\r\nSie ging."  # "kam" is at 5 in code points, and at 6 in UTF-16
MARKED = [["zulässig", "zurück", "nicht"], ["zulässig", "Abs", "nicht"]]


def marked(record):
    return {sheet.annotator: quoted(record, sheet.spans) for sheet in record.sheets}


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
    assert warnings[-1].startswith("neu/a1.jsonl: document-4: an earlier file has other marks by a1")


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
        ("a.json", '[{"data": {"text": "/data/upload/1/a.txt"}}]', "only the texts' addresses"),
        ("a.json", '[{"data": {"satz": "Er kam.", "kontext": "Er kam. Er ging."}}]', "satz, kontext"),
        ("a.ann", "T1\tV 0 2\tEr\n", "need the .txt file"),
        ("a.json", '{"text": "x", "spans": ["\\ud800"]}', "not \ufffd"),
        ("a.iob", "Er O\nkam\n", "line 2: each line needs"),
        ("a.conllu", "# text = Er\n1 Er _ _\n", "line 2: a CoNLL-U line needs"),
    ],
)
def test_broken_exports_get_the_place_and_the_remedy(name, source, message):
    assert message in error_of(name, source)


def test_whole_sentences_are_labels_unless_one_file_has_less_or_the_user_or_project_says_so():
    whole, part = doccano([0, 10, "V"], [12, 20, "W"]), doccano([6, 9, "V"])

    def kinds(*files, **options):
        record = one("a.zip", zipped({f"a{n}.jsonl": file for n, file in enumerate(files)}), **options)
        return [kind_of(sheet) for sheet in record.sheets]

    assert kinds(whole, whole) == kinds(whole, part, marks_as="labels") == ["single"] * 2
    assert kinds(whole, part) == kinds(whole, whole, marks_as="spans") == ["spans"] * 2
    assert kinds(part, known={"label": LayerSpec("label")}) == ["single"]


def test_doccanos_relations_become_links_and_its_comments_are_counted():
    spans = [{"id": 8, "label": "N", "start_offset": 12, "end_offset": 15}]
    spans.append({"id": 9, "label": "V", "start_offset": 6, "end_offset": 9})
    relations, warnings = [{"id": 1, "from_id": 8, "to_id": 9, "type": "tut"}], []
    source = doccano(*spans, key="entities", relations=relations, Comments=["?"])
    [sheet] = one("anna (1).jsonl", source, warnings).sheets
    assert (sheet.annotator, sheet.spans, sheet.links) == (
        "anna",
        [(5, 8, "V"), (10, 13, "N")],
        [(1, 0, "tut")],
    )
    assert "not taken: comments (1)" in warnings


def test_doccanos_csv_gives_sheets_too():
    rows = "id,text,label,Comments\n1,Er kam.,{},\n"
    record = one("a.zip", zipped({"a.csv": rows.format("x#y"), "b.csv": rows.format("x")}))
    assert [(sheet.annotator, [mark[2] for mark in sheet.labels]) for sheet in record.sheets] == [
        ("a", ["x", "y"]),
        ("b", ["x"]),
    ]


def test_label_studios_relations_become_links():
    done = annotation(2, {"start": 0, "end": 2, "labels": ["N"]}, {"start": 5, "end": 8, "labels": ["V"]})
    done["result"][0]["id"], done["result"][1]["id"] = "a", "b"
    done["result"] += [
        {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left"},
        {"type": "rating"},
    ]
    warnings = []
    assert one("a.json", task(done), warnings).sheets[0].links == [(1, 0, "relation")]
    assert "not taken: results of the type rating (1)" in warnings


def test_label_studios_short_forms_give_the_same_people_and_marks():
    span = {"start": 5, "end": 8, "text": "kam", "labels": ["V"]}
    rows = [
        {
            "urteil": TEXT,
            "gericht": "BGH",
            "id": 4,
            "verb": [span],
            "ton": "gut",
            "annotator": n,
            "annotation_id": n,
        }
        for n in (2, 3)
    ]
    record = one("a.json", json.dumps(rows))
    assert (record.name, record.meta) == ("task-4", {"gericht": "BGH"})
    assert [(sheet.annotator, sheet.labels or sheet.spans) for sheet in record.sheets[:2]] == [
        ("label-studio-2", [(0, 19, "gut")]),
        ("label-studio-2", [(5, 8, "V")]),
    ]
    table = csv_lines(
        [["annotation_id", "annotator", "id", "urteil", "verb"], [1, 2, 4, TEXT, json.dumps([span])]]
    )
    assert one("a.csv", "".join(table)).sheets == record.sheets[1:2]


def test_prodigys_lines_become_a_sheet_for_each_person():
    spans = [{"start": 0, "end": 2, "label": "N"}, {"start": 5, "end": 8, "label": "V"}]
    link = {"head_span": spans[1], "child_span": spans[0], "label": "wer"}
    base = {
        "text": TEXT,
        "meta": {"name": "u"},
        "_input_hash": 1,
        "_view_id": "relations",
        "answer": "accept",
    }
    lines = [base | {"_annotator_id": "anna", "spans": spans, "relations": [link]}]
    lines += [base | {"_annotator_id": "ben"}, base | {"_annotator_id": "carl", "answer": "ignore"}]
    warnings = []
    record = one("a.jsonl", "\n".join(map(json.dumps, lines)), warnings)
    assert (record.name, marked(record)) == ("u", {"anna": [("Er", "N"), ("kam", "V")], "ben": []})
    assert (record.sheets[0].layer, record.sheets[0].links) == ("entity", [(1, 0, "wer")])
    assert warnings == ["not taken: rejected and ignored tasks (1)"]


@pytest.mark.parametrize(
    "value",
    [
        {"text": TEXT, "ents": [{"start": 5, "end": 8, "label": "V"}], "sents": [{"start": 0, "end": 9}]},
        {"text": TEXT, "entities": [[5, 8, "V"]]},
        {"text": TEXT, "spans": [{"start": 5, "end": 8, "label": "V"}]},
        [TEXT, {"entities": [[5, 8, "V"]]}],
        [[TEXT, {"entities": [[5, 8, "V"]]}]],
    ],
)
def test_spacys_forms_give_gold_spans(value):
    record = one("a.jsonl", json.dumps(value))
    assert (record.spans, record.boundaries, record.sheets) == ({"entity": [(5, 8, "V")]}, None, [])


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
    path = samples / "uima-xmi/cas_with_smileys.xmi"
    [record] = read_path(path, lambda message: None, Options(keep_sentences=True))
    assert len(sentences(record)) == 3
    names = [text for text, _ in quoted(record, record.spans["NamedEntity"])]
    assert names == ["Transformers"] * 3 + ["PyTorch", "TensorFlow"]


def test_real_conllu(samples):
    path = samples / "conllu/gsw_uzh-ud-test.conllu"
    [record] = read_path(path, pytest.fail)
    texts = [line[9:] for line in path.read_text("utf-8").split("\n") if line.startswith("# text = ")]
    assert record.text == " ".join(texts)
    assert len(record.boundaries) == len(texts) - 1
