import io
import json
import time
import zipfile
from dataclasses import replace

import cassis
import conllu
import openpyxl
import pandas
import pytest
from hypothesis import given, settings

from annotator.formats.archive import zip_chunks
from annotator.formats.reading import read_paths
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.formats.writing import FORMATS
from segmenters.text.record import SENTENCES, PinRecord, Record, SheetRecord
from segmenters.text.words import WORD
from tests.formats.making import SCHEME, exported, full_records, quoted, records, reimported, sentences

LISTED = "Es gilt:\n1. 😀 dies,\n2. jenes. =1+1 ist kein Satz."
RECORD = Record("urteil/1", LISTED, boundaries=[28], labels={"part": [(0, 29, "merits")]})
few = settings(max_examples=40)


@few
@given(full_records())
def test_json_lines_keep_everything(record):
    [back] = reimported("jsonl", [record])
    for version in (back, record):  # only the order of one person's rounds in one layer means something
        version.sheets.sort(key=lambda sheet: (sheet.annotator, sheet.layer))
    assert back == record
    assert len(exported("jsonl", [record]).decode().splitlines()) == 1


@few
@given(records())
def test_the_thesis_format_keeps_text_and_boundaries(record):
    assert reimported("thesis", [record]) == [replace(record, labels={})]


@few
@given(records(whole_sentences=True))
def test_conllu_keeps_text_boundaries_and_sentence_labels(record):
    both = [record, replace(record, name="zweites Urteil")]
    assert reimported("conllu", both) == both
    parsed = conllu.parse(exported("conllu", [record]).decode())
    assert ["".join(token["form"] for token in tokens) for tokens in parsed] == [
        "".join(sentence.split()) for sentence in sentences(record)
    ]


@few
@given(records(controls=False))
def test_xmi_keeps_text_boundaries_and_exact_spans(record):
    assert reimported("xmi", [record]) == [record]


@pytest.mark.parametrize("name", ["csv", "xlsx"])
@few
@given(record=records(whole_sentences=True))
def test_tables_keep_sentences_and_their_labels(name, record):
    [back] = reimported(name, [record])
    assert back.text == "\n".join(sentences(record))
    assert [WORD.findall(text) for text in sentences(back)] == [
        WORD.findall(text) for text in sentences(record)
    ]
    assert {layer: quoted(back, spans) for layer, spans in back.labels.items()} == {
        layer: quoted(record, spans) for layer, spans in record.labels.items()
    }


@few
@given(records())
def test_one_sentence_a_line(record):
    lines = exported("text", [record]).decode().splitlines()
    assert [line.split() for line in lines] == [sentence.split() for sentence in sentences(record)]


@pytest.mark.parametrize("name", ["csv", "xlsx"])
def test_a_table_keeps_each_annotators_own_cuts_and_labels(name):
    sheets = [
        SheetRecord("a1", SENTENCES, [4]),
        SheetRecord("a1", "part", labels=[(0, 5, "facts")]),
        SheetRecord("a2", SENTENCES, []),
        SheetRecord("a2", "part"),
    ]
    record = Record("urteil", "Eins.\nZwei.\nDrei.", boundaries=[4, 10], sheets=sheets)
    assert reimported(name, [record]) == [record]


def test_conllu_stays_valid_where_a_sentence_runs_across_a_numbered_list():
    written = exported("conllu", [RECORD]).decode()
    first, second = conllu.parse(written)
    assert first.metadata["text"] == "Es gilt: 1. 😀 dies, 2. jenes."
    assert first[2]["misc"] == {"SpacesAfter": "\\n"}
    assert first.metadata["sent_id"] != second.metadata["sent_id"]
    assert all(line.count("\t") == 9 for line in written.split("\n") if line and line[0] != "#")
    assert written.endswith("\n\n")


def test_cassis_opens_the_xmi_with_its_type_system():
    package = zipfile.ZipFile(io.BytesIO(exported("xmi", [RECORD])))
    types = cassis.load_typesystem(package.read("TypeSystem.xml").decode())
    cas = cassis.load_cas_from_xmi(io.BytesIO(package.read("urteil_1.xmi")), types)
    found = cas.select("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Sentence")
    assert [sentence.get_covered_text() for sentence in found] == sentences(RECORD)
    [part] = cas.select("webanno.custom.Part")
    assert (part.get_covered_text(), part.value) == (LISTED[:29], "merits")


def test_pandas_opens_the_tables_and_no_cell_is_a_formula():
    from_csv = pandas.read_csv(io.BytesIO(exported("csv", [RECORD])))
    assert list(from_csv["text"]) == [LISTED[:29], "'=1+1 ist kein Satz."]
    workbook = exported("xlsx", [RECORD])
    from_xlsx = pandas.read_excel(io.BytesIO(workbook))
    assert [LISTED[row.start : row.end] for row in from_xlsx.itertuples()] == list(from_xlsx["text"])
    assert from_xlsx["label:part"][0] == from_csv["label:part"][0] == "merits"
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    cells = book.active.iter_rows()
    assert {cell.data_type for row in cells for cell in row} == {"s", "n"}


def test_csv_lines_guard_text_and_leave_numbers():
    row = ["=A1", " +1", "@x", "\tx", "-", -0.5, 3, None, "a,b"]
    assert list(csv_lines([row])) == ["'=A1,' +1,'@x,'\tx,'-,-0.5,3,,\"a,b\"\r\n"]


def test_a_sentence_too_long_for_an_excel_cell_goes_on_in_the_next_row():
    record = Record("lang", "Wort " * 7000 + "hier.\nEnde.", boundaries=[35004])
    record.labels = {"part": [(0, 35005, "merits")]}
    assert list(pandas.read_excel(io.BytesIO(exported("xlsx", [record])))["number"]) == [1, 1, 1, 2]
    assert reimported("xlsx", [record]) == [record]


@pytest.mark.parametrize("name", ["jsonl", "csv", "xlsx", "conllu"])
def test_labels_without_sentence_gold_lie_on_the_sentences_that_were_on_screen(name):
    pins = [PinRecord("main", "part", [4, 10, 16], None), PinRecord("pilot", "part", [4], None)]
    record = Record("a", "Eins. Zwei. Drei. Vier.", labels={"part": [(0, 11, "merits")]}, pins=pins)
    [back] = reimported(name, [record])
    assert exported("text", [back]) == b"Eins.\nZwei.\nDrei.\nVier.\n"
    assert exported("text", [record]) == b"Eins.\nZwei.\nDrei.\nVier.\n"


def test_an_export_counts_what_it_leaves_out():
    record = replace(RECORD, meta={"year": 2019}, spans={"e": [(0, 2, "a"), (3, 7, "a")]})
    warnings = []
    b"".join(FORMATS["conllu"].write([record] * 2, SCHEME, warnings.append))
    assert warnings == ["Left out or changed in this export: values of metadata (2), spans (4)."]


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_data_gives_the_same_bytes_on_another_day(name, monkeypatch):
    record = replace(RECORD, spans={"e": [(0, 2, "a")]})
    today = exported(name, [record])
    monkeypatch.setattr(time, "time", lambda: 2_000_000_000)
    assert exported(name, [record]) == today
    assert bool(FORMATS[name].cannot_hold) == (name != "jsonl")


@pytest.mark.parametrize(
    "name", sorted(name for name in FORMATS if not name.startswith(("xlsx", "documents")))
)
def test_bytes_flow_before_all_records_are_taken(name):
    waiting = iter([replace(RECORD, spans={"e": []})] * 5)
    next(FORMATS[name].write(waiting, SCHEME))
    assert len(list(waiting)) >= 4


def test_a_streamed_zip_does_not_depend_on_how_its_content_is_chunked():
    whole = b"".join(zip_chunks([("ä.txt", [b"Satz " * 1000])]))
    assert whole == b"".join(zip_chunks([("ä.txt", [b"Satz "] * 1000)]))
    assert zipfile.ZipFile(io.BytesIO(whole)).read("ä.txt") == b"Satz " * 1000


def test_names_that_clash_as_file_names_stay_apart():
    names = ["a/b", "a:b", "A_B", "../x", "CON", ".hidden"]
    back = reimported("thesis", [replace(RECORD, name=name) for name in names])
    assert len({record.name.lower() for record in back}) == len(names)


def test_the_whole_thesis_corpus_is_read_and_written_back(corpora):
    folder = corpora / "german-legal-sentences"
    found = list(read_paths([folder / "train", folder / "test"], pytest.fail))
    assert len(found) == 222
    assert {record.meta["type"] for record in found} == {"law", "judgment", "terms", "privacy", "wikipedia"}
    marks = sum(len(json.loads(path.read_bytes())["Annotations"]) for path in folder.glob("*/*.json"))
    assert 0.97 * marks < sum(len(record.boundaries) + 1 for record in found) < 1.01 * marks
    assert sorted(reimported("thesis", found), key=repr) == sorted(found, key=repr)
