"""Joining a table of metadata to documents."""

import datetime
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.projects.models import Role
from tests.study import client_of

TABLE = (
    "Nr;Datei;Year;Datum;Streitwert;PLZ;tags\n"
    "1;A.pdf;2018;1.3.2019;5.000,50;01067;x|y\n"
    "2;b;;25.12.2020;12;80331;\n"
    "3;unknown;2020;;;;\n"
)


@pytest.fixture
def join(study, tmp_path):
    study.load({"name": "a", "meta": {"year": 2019}}, {"name": "b", "meta": {"year": 2017}}, {"name": "1"})

    def run(table, *flags, name="table.csv"):
        (tmp_path / name).write_bytes(table.encode() if isinstance(table, str) else table)
        said = io.StringIO()
        call_command("import_metadata", "Study", tmp_path / name, *flags, stdout=said, stderr=said)
        return said.getvalue()

    return run


def meta(study, name):
    return study.project.documents.get(name=name).meta


def test_the_column_that_matches_most_names_joins_typed_values(study, join):
    assert "2 matched, 1 unmatched, 2 would change" in join(TABLE, "--dry-run")
    assert meta(study, "a") == {"year": 2019}
    said = join(TABLE)
    assert (
        "a, year: 2019 -> 2018" in said and 'Row 4 is left out: the project has no document "unknown"' in said
    )
    wanted = {"Nr": 1, "year": 2018, "Datum": "2019-03-01", "Streitwert": 5000.5, "PLZ": "01067"}
    assert meta(study, "a") == wanted | {"tags": ["x", "y"]}
    assert meta(study, "b")["year"] == 2017
    assert "0 changed" in join(TABLE)
    join(TABLE, "--key", "nr")
    assert meta(study, "1")["Datei"] == "A.pdf"


def test_a_workbook_keeps_its_types(study, join):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["name", "rate", "filed", "dissent"])
    book.active.append([1, 1.125, datetime.date(2019, 3, 1), True])
    book.save(file)
    join(file.getvalue(), name="table.xlsx")
    assert meta(study, "1") == {"rate": 1.125, "filed": "2019-03-01", "dissent": True}


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        ("name,year\na,1\nb,2\nA,3\n", [], "Rows 2 and 4 both name “a”, and differ in “year”"),
        ("name,year\nx,5\n", [], "No column holds names"),
        ("name,year\na,5\n", ["--key", "file"], "Its columns are: name, year"),
        ("name,year\na,5\n", ["--key", "year"], "No row of the column “year” names a document"),
        ("", [], "table.csv: the file is empty"),
    ],
)
def test_a_table_that_cannot_be_joined_changes_nothing(study, join, table, flags, cause):
    with pytest.raises(CommandError, match=cause):
        join(table, *flags)
    assert meta(study, "a") == {"year": 2019}


def test_one_word_among_numbers_is_named(study, join):
    assert 'stays text, because of "unknown"' in join("name,n\n" + "x,5\n" * 10 + "a,unknown\n")


def test_the_page_joins_only_what_it_has_shown(study, join):
    blind = study.add("blind", *Role)
    study.round(blind, documents=[study.project.documents.get(name="a").pk])

    def send(**fields):
        sent = {"table": SimpleUploadedFile("t.csv", TABLE.encode()), "read_as": "", **fields}
        return client_of(blind).post(study.url("documents/metadata/table/"), sent, HTTP_HX_REQUEST="true")

    preview = send(confirm="Datei")
    assert "Row 4: “unknown”" in preview.text and "2019" not in preview.text
    assert meta(study, "a") == {"year": 2019}
    send(
        confirm="Datei",
        encoding="cp1252",
        file=preview.context["file"],
        offered=["Nr", "Year"],
        taken=["Year"],
    )
    assert meta(study, "a")["year"] == 2018 and "Nr" not in meta(study, "a")
