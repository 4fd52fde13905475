import datetime
import io
import zipfile

import openpyxl
import pandas
import pytest

from annotator.formats.reading import preview_table, read_files
from annotator.formats.tables import metadata
from annotator.formats.tables.workbook import xlsx_chunks
from annotator.formats.writing import FORMATS
from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS, SPANS, FieldSpec, LabelSpec, LayerSpec
from tests.formats.making import error_of, read

CODED = """\
Kodierung 2024
Fall;Kodierer;Ausgang;Rechte;Sondervotum;Betrag;Eingang
urteil-1;Anna;Erfolg;"art-5; art-12";x;5.000;1. März 2019
urteil-1;ben;erfolg ;art-5;;1.200,50;01/03/2019
urteil-2;anna ;Erfolg;;;NA;25/12/2020
urteil-2;Ben;;;;;
"""
FORM = LayerSpec(
    "form",
    FIELDS,
    fields=[
        FieldSpec(
            "outcome", "choice", "Ausgang", options=[LabelSpec("granted", "Erfolg"), LabelSpec("denied")]
        ),
        FieldSpec("level", "scale", options=[LabelSpec("1"), LabelSpec("2")], when=("outcome", "granted")),
        FieldSpec("rights", "choices", options=[LabelSpec("art-5"), LabelSpec("art-12")]),
        FieldSpec("dissent", "yes_no"),
        FieldSpec("filed", "date"),
    ],
)


def workbook(rows):
    return b"".join(xlsx_chunks({"Tabelle": rows}))


def test_a_coding_table_gives_a_sheet_for_each_row():
    [result] = read_files([("a.csv", CODED.encode("cp1252"))])
    first, second = result.records
    assert (first.name, first.text) == ("urteil-1", "")
    same = {"Ausgang": "Erfolg", "Eingang": "2019-03-01"}
    assert {sheet.annotator: sheet.values for sheet in first.sheets} == {
        "Anna": same | {"Rechte": ["art-5", "art-12"], "Sondervotum": True, "Betrag": 5000},
        "ben": same | {"Rechte": ["art-5"], "Sondervotum": False, "Betrag": 1200.5},
    }
    assert [(sheet.annotator, len(sheet.values)) for sheet in second.sheets] == [("Anna", 3)]
    types = [spec.type for spec in result.scheme["coding"].fields]
    assert types == ["choice", "choices", "yes_no", "number", "date"]
    assert result.warnings[0].endswith("not coded: 1")
    assert set(preview_table("a.csv", CODED.encode()).columns.values()) == {"document", "annotator", "field"}


def test_the_projects_form_says_what_the_cells_mean():
    rows = [
        ["document", "coder", "AUSGANG", "level", "dissent"],
        [7, "a", "erfolg", 2, "?"],
        [7, "b", "denied", 1],
    ]
    warnings = []
    [record] = read("a.xlsx", workbook(rows), warnings, known={"form": FORM})
    assert [(sheet.layer, sheet.values) for sheet in record.sheets] == [
        ("form", {"outcome": "granted", "level": "2", "dissent": None}),
        ("form", {"outcome": "denied"}),
    ]
    assert warnings == ["answers left out, as the form does not ask for them there: 1"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Betrag\na;x;5.000", 'row 2, column "Betrag": "5.000" is ambiguous'),
        ("Tag\na;x;01/03/2019", "the day or the month"),
        ("outcome\na;x;grantd", "none of the options"),
        ("Wortlaut\na;x;Eins.\na;x;Zwei.", "row 3: row 2 has the same document and coder"),
    ],
)
def test_a_doubtful_coding_table_gets_the_cell_and_the_cause(rows, message):
    assert message in error_of("a.csv", f"document;coder;{rows}\n", known={"form": FORM})


def test_metadata_is_typed_by_column():
    source = (
        "Name;Jahr;Wert;Tag;PLZ;Senat;Summe\n1;2019;1,5;1.3.2019;01067;ja;5.000\n2;NA;1.000;;80331;nein;\n"
    )
    warnings = []
    table = metadata.read("a.csv", source.encode(), warnings.append)
    assert [list(row.values.values()) for row in table.rows] == [
        [1, 2019, 1.5, "2019-03-01", "01067", True, "5.000"],
        [2, 1000, "80331", False],
    ]
    assert (table.rows[1].number, table.rows[1].texts["Name"]) == (3, "2")
    assert 'the column "Summe" stays text' in warnings[0]
    rows = [["name", "share", "day"], ["a", 1.125, datetime.date(2019, 3, 1)]]
    [row] = metadata.read("a.xlsx", workbook(rows), pytest.fail).rows
    assert row.values == {"name": "a", "share": 1.125, "day": "2019-03-01"}


def test_the_document_table_has_metadata_answers_and_counts():
    scheme = {"form": FORM, "part": LayerSpec("part", labels=[LabelSpec("merits")])}
    scheme["e"] = LayerSpec("e", SPANS, labels=[LabelSpec("Gerücht")], links=[LabelSpec("cites")])
    coded = Record(
        "a", "Eins. Zwei. Drei.", {"year": 2019, "if": "=1"}, [4, 10], {"part": [(0, 11, "merits")]}
    )
    coded.spans, coded.links = {"e": [(0, 4, "Gerücht"), (6, 10, "Gerücht")]}, {"e": [(0, 1, "cites")]}
    coded.values["form"] = {"outcome": "granted", "level": "2", "rights": ["art-5"], "dissent": None}
    coded.values["form"]["filed"] = "2019-03-01"

    def written(name):
        return io.BytesIO(b"".join(FORMATS[name].write([coded, Record("b", "Leer.")], scheme)))

    first, second = (row.dropna().to_dict() for _, row in pandas.read_csv(written("documents")).iterrows())
    assert second == {"document": "b", "words": 1}
    assert first == {
        **{"document": "a", "v_if": "'=1", "year": 2019, "words": 3, "sentences": 3, "outcome": "granted"},
        **{"level": 2, "level_rank": 2, "rights": "art-5", "rights_art_5": 1, "rights_art_12": 0},
        **{"dissent_cannot_tell": 1, "filed": "2019-03-01", "part_merits_sentences": 2},
        **{"part_merits_passages": 1, "e_Geruecht_spans": 2, "e_cites_links": 1},
    }
    book = openpyxl.load_workbook(written("documents-xlsx"))
    headers, row, _ = book["Documents"].values
    assert row[headers.index("filed")] == datetime.datetime(2019, 3, 1)
    codebook = pandas.read_csv(
        io.BytesIO(zipfile.ZipFile(written("documents-codebook")).read("codebook.csv"))
    )
    assert list(codebook["variable"]) == list(headers) == [row[0] for row in book["Codebook"].values][1:]
