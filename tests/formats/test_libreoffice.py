"""Files that LibreOffice writes, and ours opened by it."""

import csv
import shutil
import subprocess

import pytest

from segmenters.text.record import Record
from tests.formats.making import exported, headings, one, quoted, sentences

SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "style": "style",
        "fo": "xsl-fo-compatible",
    }.items()
)
WORDS = ["Kauf", "Miete", "Pacht", "Leihe", "Tausch", "Darlehen", "Auftrag"]
PARAGRAPHS = [
    " ".join(f"Bei {word} gilt Absatz {row} für {other} entsprechend." for other in WORDS)
    for row, word in enumerate(WORDS * 4, 1)
]
NOTE = (
    '<text:note text:note-class="footnote"><text:note-citation/><text:note-body>'
    '<text:p text:style-name="Footnote">Vgl. Nummer {}.</text:p></text:note-body></text:note>'
)
DOCUMENT = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {SPACES} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>
<style:style style:name="Footnote" style:family="paragraph"><style:text-properties fo:font-size="10pt"/>
</style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
 style:default-outline-level="1"/>
<text:list-style style:name="L">
<text:list-level-style-number text:level="1" style:num-format="a" style:num-suffix=")">
<style:list-level-properties text:min-label-width="1cm"/></text:list-level-style-number></text:list-style>
</office:styles>
<office:automatic-styles><style:page-layout style:name="p">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"/>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="p">
<style:header><text:p>Landgericht Probestadt</text:p></style:header>
<style:footer><text:p><text:page-number text:select-page="current"/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>
<text:h text:style-name="Heading_20_1" text:outline-level="1">Gründe</text:h>
<text:list text:style-name="L"><text:list-item><text:p>erstens</text:p></text:list-item>
<text:list-item><text:p>zweitens</text:p></text:list-item></text:list>
{"".join(f"<text:p>{text}{NOTE.format(row)}</text:p>" for row, text in enumerate(PARAGRAPHS, 1))}
</office:text></office:body></office:document>"""
TEXT = "\n".join(
    [
        "Gründe\na) erstens\nb) zweitens",
        *(f"{text}[{row}]" for row, text in enumerate(PARAGRAPHS, 1)),
        *(f"[{row}] Vgl. Nummer {row}." for row in range(1, len(PARAGRAPHS) + 1)),
    ]
)
UTF8_CSV = "Text - txt - csv (StarCalc):44,34,76"


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice (soffice) is not on the PATH")
    profile = tmp_path_factory.mktemp("profile")

    def converted(name, data, target, *flags):
        folder = tmp_path_factory.mktemp("office")
        (folder / name).write_bytes(data)
        command = ["soffice", "--headless", f"-env:UserInstallation={profile.as_uri()}", *flags]
        command += ["--convert-to", target, "--outdir", "out", name]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=180)
        [result] = (folder / "out").iterdir()
        return result.read_bytes()

    return converted


def test_its_docx_keeps_headings_numbers_and_footnotes(convert):
    record = one("a.docx", convert("a.fodt", DOCUMENT.encode(), "docx"))
    assert (record.text, headings(record)) == (TEXT, [("Gründe", 1)])


def test_its_pdf_gives_the_same_words(convert):
    assert one("a.pdf", convert("a.fodt", DOCUMENT.encode(), "pdf")).text.split() == TEXT.split()


def test_its_xlsx_gives_sentences_and_labels(convert):
    table = 'Dokument,Satz,label:part\n2019,"Die Klage ist zulässig, soweit erhoben.",a\n2019,12,b\n'
    record = one("a.xlsx", convert("a.csv", table.encode(), "xlsx", f"--infilter={UTF8_CSV}"))
    assert (record.name, sentences(record)) == ("2019", ["Die Klage ist zulässig, soweit erhoben.", "12"])
    assert [label for _, label in quoted(record, record.labels["part"])] == ["a", "b"]


def test_it_opens_our_xlsx_and_runs_no_text_as_a_formula(convert):
    text = "Größe 😀 zählt.\n007\nZeile\nzwei"
    record = Record("=1+1", text, boundaries=[13, 18], labels={"part": [(0, 14, "=2+2")]})
    ours = exported("xlsx", [record])
    rows = list(csv.DictReader(convert("a.xlsx", ours, f"csv:{UTF8_CSV}").decode().splitlines(True)))
    assert [row["text"] for row in rows] == sentences(record)
    assert (rows[0]["document"], rows[0]["label:part"]) == ("=1+1", "=2+2")
    assert one("a.xlsx", convert("a.xlsx", ours, "xlsx")) == one("a.xlsx", ours)
