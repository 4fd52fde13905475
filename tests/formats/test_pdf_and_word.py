import io

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.formats.making import before_joins, error_of, headings, one, settled_sentences

W = nsdecls("w")


def pdf(*pages, trailer=""):
    """A PDF in which each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        content = "BT /F 12 Tf 14 TL 50 800 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{entry}\nendobj\n" for number, entry in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def test_a_pdf_gives_its_lines_with_broken_words_mended():
    warnings = []
    lines = ["Die Klage ist zu-", "lässig nach Bundes-", "und Landesrecht per E-", "Mail. 2Sie hat Erfolg."]
    record = one("a.pdf", pdf(lines, [], ["§ 2 Kosten"]), warnings)
    assert (
        record.text
        == "Die Klage ist zulässig nach Bundes- und Landesrecht per E-Mail. 2 Sie hat Erfolg.\n§ 2 Kosten"
    )
    assert "no text on page 2" in warnings[0]


def test_scanned_encrypted_and_damaged_pdfs_each_get_their_message():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    assert "OCR" in error_of("a.pdf", pdf([], []))
    assert "without a password" in error_of("a.pdf", pdf(["Satz."], trailer=lock))
    assert "damaged" in error_of("a.pdf", b"%PDF-1.4\nnichts")


def level(number, style, pattern, more=""):
    return (
        f'<w:lvl w:ilvl="{number}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{more}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def item(list_id, depth, text):
    numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbering}</w:pPr>{run(text)}</w:p>"


def word_file(body, levels="", footnotes="", prepare=lambda document: None):
    document = docx.Document()
    prepare(document)
    document.element.body[-1:] = parse_xml(f"<w:body {W}>{body}</w:body>")[:]
    document.part.numbering_part.element.extend(
        parse_xml(
            f'<w:numbering {W}><w:abstractNum w:abstractNumId="50">{levels}</w:abstractNum>'
            '<w:num w:numId="51"><w:abstractNumId w:val="50"/></w:num>'
            '<w:num w:numId="52"><w:abstractNumId w:val="50"/>'
            '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>'
        )[:]
    )
    notes = f"<w:footnotes {W}>{footnotes}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def test_automatic_numbers_are_counted_as_word_counts_them():
    levels = level(0, "upperRoman", "§ %1") + level(1, "lowerLetter", "%2)")
    levels += level(2, "decimal", "%1.%2.%3", "<w:isLgl/>")
    items = [(51, 0), (51, 1), (51, 1), (51, 2), (51, 0), (51, 1), (0, 0), (52, 0), (52, 0)]
    record = one("a.docx", word_file("".join(item(*entry, "Wort") for entry in items), levels))
    markers = [line.removesuffix("Wort").strip() for line in record.text.split("\n")]
    assert markers == ["§ I", "a)", "b)", "1.2.1", "§ II", "a)", "", "§ VII", "§ VIII"]
    assert len(before_joins(record)) == 8


def test_styles_give_headings_numbers_and_bullets():
    def prepare(document):
        document.add_heading("Pflichten", 2)
        for style in ("List Number", "List Number", "List Bullet"):
            document.add_paragraph("zahlen", style)
        document.add_table(1, 1).cell(0, 0).text = "Zelle"

    record = one("ohne Endung", word_file("", prepare=prepare))
    assert record.text == "Pflichten\n1. zahlen\n2. zahlen\n• zahlen\nZelle"
    assert headings(record) == [("Pflichten", 2)]


def test_footnotes_follow_the_text_and_tracked_changes_are_accepted():
    raised = '<w:vertAlign w:val="superscript"/>'
    body = (
        f"<w:p>{run('1', raised)}{run('Es gilt')}<w:del>{run(' nicht')}</w:del><w:ins>{run(' doch.')}</w:ins>"
        f'<w:r><w:footnoteReference w:id="9"/></w:r>'
        f"{run(' ')}{run('2', raised)}{run('geheim', '<w:vanish/>')}"
        f"<w:hyperlink>{run('Mehr nicht.')}</w:hyperlink></w:p>"
    )
    note = f'<w:footnote w:id="9"><w:p><w:r><w:footnoteRef/></w:r>{run(" Vgl. oben.")}</w:p></w:footnote>'
    record = one("a.docx", word_file(body, footnotes=note))
    assert settled_sentences(record) == ["¹ Es gilt doch.[1]", "² Mehr nicht.", "[1] Vgl. oben."]


@pytest.mark.parametrize("body", ["", "<w:p/>"])
def test_a_word_file_without_text_gets_a_message(body):
    assert "holds no text" in error_of("a.docx", word_file(body))
