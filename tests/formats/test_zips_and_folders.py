import subprocess
import sys

import pytest

from annotator.formats import archive, checks
from annotator.formats.checks import FormatError
from annotator.formats.reading import files_in, read_files, read_path, read_paths
from tests.formats.making import error_of, one, read, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
MEMBERS = {
    "a/eins.txt": b"Erster Satz.",
    "a/kaputt.jsonl": b"{",
    "a/bild.png": b"\x89PNG",
    "a/.DS_Store": b"\x00",
    "a/scheme.json": b'{"layers": []}',
    "__MACOSX/a/._eins.txt": b"\x00",
    "innen.zip": zipped({"zwei.txt": "Zweiter Satz."}),
    "alt.doc": OLD_OFFICE,
}


def outcomes(results, root):
    return {
        result.name.removeprefix(f"{root}/"): "error"
        if result.error
        else result.format or result.warnings[0][:7]
        for result in results
    }


def test_a_broken_file_does_not_stop_the_others_in_a_zip_or_folder(tmp_path):
    for name, data in MEMBERS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(data)
    expected = {
        "a/eins.txt": "text",
        "a/kaputt.jsonl": "error",
        "a/bild.png": "skipped",
        "a/scheme.json": "skipped",
        "innen.zip/zwei.txt": "text",
        "alt.doc": "error",
    }
    assert outcomes(read_files([("s.zip", zipped(MEMBERS))]), "s.zip") == expected
    assert outcomes(read_files([tmp_path]), tmp_path.as_posix()) == expected
    assert len(list(files_in([tmp_path], lambda message: None))) == 5
    with pytest.raises(FormatError, match=r"a/kaputt\.jsonl: line 1"):
        list(read_paths([tmp_path], lambda message: None))


def test_the_strict_calls_name_the_broken_member_or_the_missing_file(tmp_path):
    with pytest.raises(FormatError, match=r"^leer\.txt: the file is empty"):
        read("s.zip", zipped({"leer.txt": ""}))
    with pytest.raises(FormatError, match=r"fehlt\.txt: No such file"):
        read_path(tmp_path / "fehlt.txt", pytest.fail)
    with pytest.raises(FormatError, match="the folder holds no file"):
        list(read_paths([tmp_path], pytest.fail))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"", "empty"),
        ("a.pdf", b"\xef\xbb\xbf \n", "empty"),
        ("a.json", b"[]", "empty"),
        ("a.doc", OLD_OFFICE, "save it as .docx"),
        ("a.xls", OLD_OFFICE, "save it as .xlsx"),
        ("a.txt", b"{\\rtf1 Satz}", "save it as .docx"),
        ("a.docx", OLD_OFFICE, "without a password"),
        ("a.docx", zipped({"[Content_Types].xml": "<", "word/document.xml": "<"}), "Word file is damaged"),
        ("a.xlsx", zipped({"[Content_Types].xml": "<", "xl/workbook.xml": "<"}), "Excel file is damaged"),
        ("a.pdf", b"<html>Nicht gefunden</html>", "not a .pdf file"),
        ("a.png", b"\x89PNG", ".png files cannot be read"),
        ("a.txt", "Satz".encode("utf-16-le"), "save the file as UTF-8"),
        ("a.zip", zipped({"a.txt": "Satz"})[:-30], "zip file is damaged"),
        ("a.zip", zipped({}), "holds no file"),
        ("a.xml", b"<akte/>", "<akte>"),
        ("a.xml", b"<dokument>\n<a>", "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gets_its_cause_and_remedy(name, data, message):
    assert message in error_of(name, data)


def test_a_date_at_the_end_of_a_name_is_no_suffix():
    assert one("Urteil vom 1.2.2020", "Satz.").name == "Urteil vom 1.2.2020"


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_umlauts_in_a_members_name_survive_without_the_utf8_flag(encoding):
    name = "Gründe".encode(encoding)
    data = zipped({"#" * len(name) + ".txt": "Satz."}).replace(b"#" * len(name), name)
    assert one("a.zip", data).name == "Gründe"


def test_an_encrypted_or_corrupt_member_gets_its_own_error():
    data = bytearray(zipped({"a.txt": "Ein Satz.", "b.txt": "Noch ein Satz.", "c.txt": "Der dritte."}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    data[data.index(b"b.txt") + 7] ^= 0xFF
    first, second, third = read_files([("s.zip", bytes(data))])
    assert "password" in first.error and "damaged" in second.error and third.records


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (archive, "MAX_FILES", "more than 2 files"),
        (archive, "MAX_UNPACKED", "unpacks to more"),
        (checks, "MAX_BYTES", "larger than"),
    ],
)
def test_past_a_limit_nothing_of_a_zip_is_read(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 2)
    assert message in error_of("a.zip", zipped({f"{number}.txt": "Satz." for number in range(3)}))


def test_a_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(checks, "MAX_CHARACTERS", 5)
    assert "more than 5 characters" in error_of("a.html", "<p>Ein langer Satz.</p>")


def test_zips_nest_only_so_deep():
    data = zipped({"a.txt": "Satz."})
    for _ in range(archive.MAX_DEPTH - 1):
        data = zipped({"a.zip": data})
    assert one("a.zip", data).text == "Satz."
    assert "nested more than" in error_of("a.zip", zipped({"a.zip": data}))


def test_importing_the_formats_loads_no_heavy_library():
    code = "import sys, annotator.formats.reading, annotator.formats.writing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"django", "lxml", "docx", "openpyxl", "pypdfium2", "conllu"} & set(loaded.split())
