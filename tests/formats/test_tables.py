import csv
import io

import openpyxl
import pytest

from annotator.formats.reading import preview_table
from segmenters.text.scheme import LabelSpec, LayerSpec
from tests.formats.making import error_of, one, quoted, read, sentences, zipped

ROWS = [
    ["Dokument", "Satz", "Kategorie"],
    ["Urteil 1", "Die Klage, die er erhob, ist zulässig.", "Zulässigkeit"],
    ["Urteil 1", '"Nein"; sagte\ner.', ""],
    ["2", "Sie hat Erfolg.", "Erfolg; Kosten"],
]
PROPORTIONALITY = """\
,id,entscheidung,text,teiltext,zweck,geeignetheit,erforderlichkeit,angemessenheit,unspezifisch
0,1,"BVerfGE0,1",Sie klagt.,sachverhalt,?,,NA,,
1,2,"BVerfGE0,1",Das darf sie.,zulaessigkeit,0,0,0,0,0
2,3,"BVerfGE0,1",Das Ziel wird erreicht.,begruendetheit,1.0,1,0,0,0
3,4,"BVerfGE0,1",Abweichend.,sondervotum,x?,,,,
"""


def as_csv(rows, separator=";", encoding="cp1252"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue().encode(encoding)


def as_xlsx(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


UNTIDY = [["Sätze der Studie"], [], ["", " DOKUMENT ", "satz", "kategorie", ""]]
UNTIDY += [["", *ROWS[1]], ["", "", "", ""], ["", "", *ROWS[2][1:]], UNTIDY[2], ["", *ROWS[3]]]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", as_csv(ROWS)),
        ("a.CSV", as_csv(ROWS, ",", "utf-8-sig")),
        ("a.tsv", as_csv(ROWS, "\t", "utf-16")),
        ("a.txt", as_csv(ROWS, "\t", "utf-16")),
        ("a.csv", b"sep=;\r\n" + as_csv(ROWS)),
        ("a.csv", as_csv(UNTIDY)),
        ("a.csv", as_csv([[*row, number or ""] for number, row in enumerate(ROWS)])),
        ("a.xlsx", as_xlsx(ROWS)),
        ("a.xlsx", as_xlsx([["Hinweise"]], UNTIDY)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_gives_the_same_however_it_was_saved(name, data):
    first, second = read(name, data)
    assert (first.name, sentences(first)) == ("Urteil 1", [ROWS[1][1], ROWS[2][1]])
    assert quoted(first, first.labels["kategorie"]) == [(ROWS[1][1], "Zulässigkeit")]
    assert (second.name, second.labels) == ("2", {"kategorie": [(0, 15, "Erfolg"), (0, 15, "Kosten")]})


def test_german_excel_does_not_quote_the_commas_of_a_lone_column():
    record = one("liste.csv", "Text\r\nEr kam, sah, ging.\r\nSie blieb, wo sie war.\r\n")
    assert (record.name, sentences(record)) == ("liste", ["Er kam, sah, ging.", "Sie blieb, wo sie war."])


def test_the_proportionality_table_fills_the_presets_layers():
    warnings = []
    record = one("a.csv", PROPORTIONALITY, warnings)
    assert record.name == "BVerfGE0,1"
    assert [part for _, _, part in record.labels["part"]] == ["facts", "admissibility", "merits"]
    assert quoted(record, record.labels["steps"]) == [
        ("Das Ziel wird erreicht.", "legitimate-aim"),
        ("Das Ziel wird erreicht.", "suitability"),
    ]
    [warning] = warnings
    assert "sondervotum" in warning


def test_the_preview_guesses_and_the_users_mapping_decides():
    data = as_csv(
        [["Studie"], ["Fall", "Wer", "Wortlaut", "Kosten"], ["Urteil", "a1", "Er zahlt alles.", "x"]]
    )
    preview = preview_table("a.csv", data)
    assert (preview.rows, preview.total_rows) == ([["Urteil", "a1", "Er zahlt alles.", "x"]], 1)
    assert preview.columns == {"Fall": "ignore", "Wer": "ignore", "Wortlaut": "text", "Kosten": "ignore"}
    assert preview_table("a.zip", zipped({"a.txt": "Satz.", "b.csv": data})) == preview
    assert preview_table("a.txt", b"Satz.") is None
    columns = {"Fall": "document", "Wer": "annotator", "Wortlaut": "text", "Kosten": "flag"}
    [sheet] = one("a.csv", data, columns=columns, span_layer="topic").sheets
    assert (sheet.annotator, sheet.layer, sheet.labels) == ("a1", "topic", [(0, 15, "Kosten")])
    assert 'no column "Satz"' in error_of("a.csv", data, columns={"Satz": "text"})


def test_annotators_stay_apart_on_the_rows_that_they_were_given():
    rows = "text;annotator;label\nEins.;a1;x\nEins.;a2;y\nZwei.;a1;\nZwei.;a2;y\n"
    record = one("a.csv", rows)
    assert (sentences(record), record.labels) == (["Eins.", "Zwei."], {})
    assert [(sheet.annotator, len(sheet.labels)) for sheet in record.sheets] == [("a1", 1), ("a2", 2)]


def test_an_empty_column_is_missing_data_unless_it_says_none():
    warnings = []
    found = read("a.csv", "doc;text;label\na;Eins.;x\nb;Zwei.;\nc;Drei.;(none)\n", warnings)
    assert [record.labels.get("label") for record in found] == [[(0, 5, "x")], None, []]
    assert "empty on 1 of 3" in warnings[0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Fall;Wortlaut\nA;Eins.\n", "the columns are: Fall, Wortlaut"),
        ("doc,text\n", "no sentence"),
        ("doc,text\na,Eins.\na,Er kam, sah.\n", "row 3 has more cells"),
        ('doc;text\na;Eins.\na;"Zwei.\na;Drei.\n', "line 3: a cell opens with a quotation mark"),
        ("doc;text\na;#NAME?\n", "row 2: the spreadsheet took"),
        ("text;annotator\nEins.;a1\nZwei.;a1\nEins.;a2\n", "row 4: this annotator's text"),
        (PROPORTIONALITY.replace("1.0", "0.5"), 'row 4: the column "zweck" holds "0.5"'),
    ],
)
def test_an_ambiguous_table_gets_the_row_and_the_cause(source, message):
    assert message in error_of("a.csv", source)


def sheets_of(records):
    return [
        (one.name, sheet.annotator, sheet.layer, len(sheet.labels)) for one in records for sheet in one.sheets
    ]


def test_a_coder_who_left_a_document_blank_made_no_sentence_sheet():
    found = read(
        "a.csv", "doc;text;coder;label\n1;Eins.;a;x\n1;Zwei.;a;y\n1;Eins.;b;\n1;Zwei.;b;\n2;Drei.;b;\n"
    )
    assert sheets_of(found) == [("1", "a", "label", 2)]
    assert [record.boundaries for record in found] == [[4], []]


@pytest.mark.parametrize(
    ("other", "blank", "sheets"),
    [("", "", 4), ("(none)", "", 3), ("0", "", 3), ("0", "none", 4), ("", "missing", 2)],
)
def test_a_blank_beside_an_x_is_no(other, blank, sheets):
    rows = f"doc;text;coder;Zitat\n1;Eins.;a;x\n1;Eins.;b;\n2;Zwei.;a;x\n2;Zwei.;b;{other}\n"
    columns = {"doc": "document", "text": "text", "coder": "annotator", "Zitat": "flag"}
    warnings = []
    assert len(sheets_of(read("a.csv", rows, warnings, columns=columns, blank=blank))) == sheets
    assert "of 4 sheets" in warnings[0]


def test_each_coder_may_have_a_column():
    rows = "Satz;Kodierer 1;Kodierer 2\nEins.;x;x\nZwei.;y;\n"
    record = one("a.csv", rows)
    assert sheets_of([record]) == [("a", "Kodierer 1", "label", 2), ("a", "Kodierer 2", "label", 1)]
    assert (record.boundaries, record.labels) == ([4], {})
    mapped = one("a.csv", "Satz;a;b\nEins.;x;y\n", columns={"Satz": "text", "a": "coder", "b": "coder"})
    assert [sheet.annotator for sheet in mapped.sheets] == ["a", "b"]


def test_a_merged_cell_holds_for_all_its_rows():
    book = openpyxl.Workbook()
    rows = [["Studie"], ["text", "coder", "label"], ["Eins.", "a", "x"], ["Zwei."], ["Eins.", "b", "x"]]
    for row in [*rows, [None, None, "y"], ["Zwei."]]:
        book.active.append(row)
    for cells in ("A1:C1", "B3:B4", "C3:C4", "A5:A6", "B5:B7"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    record = one("a.xlsx", file.getvalue())
    assert [quoted(record, sheet.labels) for sheet in record.sheets] == [
        [("Eins.", "x"), ("Zwei.", "x")],
        [("Eins.", "x"), ("Eins.", "y")],
    ]


def test_a_person_is_one_however_their_name_is_typed():
    rows = "text;coder;label\nEins.;Prüfer 1;x\nZwei.;Pru\u0308fer 1;x\nDrei.;prüfer  1;x\n"
    assert sheets_of(read("a.csv", rows)) == [("a", "Prüfer 1", "label", 3)]


def test_na_is_an_empty_cell_unless_the_scheme_has_that_label():
    rows, warnings = 'text,annotator,label\nEins.,NA,"x"\nZwei.,NA,NA\nDrei.,NA,#N/A\n', []
    assert one("a.csv", rows, warnings).labels == {"label": [(0, 5, "x")]}
    assert warnings == ["cells such as NA that were read as empty: 2"]
    known = {"label": LayerSpec("label", labels=[LabelSpec("NA")])}
    assert one("a.csv", rows, known=known).labels == {"label": [(0, 5, "x"), (6, 11, "NA")]}


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_over_the_column_limit_is_told_so(separator):
    rows = [["text", *(f"c{number}" for number in range(1000))], ["Eins.", *"1" * 1000]]
    assert "more than 1,000 columns" in error_of("a.csv", as_csv(rows, separator))
