import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from annotator.formats import archive
from segmenters.text.record import Record
from tests.formats.making import before_joins, error_of, exported, headings, one, settled_sentences, zipped

W = nsdecls("w", "m")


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


def test_symbols_come_as_their_signs_and_unknown_ones_are_counted():
    signs = [("Symbol", "F0B3"), ("Symbol", "00A3"), ("Wingdings", "F0FE"), ("Webdings", "F021")]
    body = "".join(f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>' for font, code in signs)
    body += run(" a \uf0b1", '<w:rFonts w:ascii="Symbol"/>') + run(" 5 Euro")
    warnings = []
    assert one("a.docx", word_file(f"<w:p>{body}</w:p>"), warnings).text == "≥≤☑\ufffd α ± 5 Euro"
    assert warnings == ["1 sign of a special font cannot be read, and stands as \ufffd"]


def test_an_equation_keeps_its_meaning():
    def math(tag, text):
        return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"

    parts = f"<m:f>{math('num', 'a+1')}{math('den', '2')}</m:f><m:r><m:t>=</m:t></m:r>"
    parts += f"<m:sSup>{math('e', '10')}{math('sup', '3')}</m:sSup><m:d>{math('e', 'b')}</m:d>"
    body = f"<w:p>{run('Es gilt ')}<m:oMath>{parts}</m:oMath>{run('.')}</w:p>"
    assert one("a.docx", word_file(body)).text == "Es gilt (a+1)/2=10^3(b)."


@pytest.mark.parametrize("change", ["del", "moveFrom", "vanish"])
def test_a_paragraph_without_its_end_runs_on(change):
    open_end = f"<w:p><w:pPr><w:rPr><w:{change}/></w:rPr></w:pPr>{{}}</w:p>".format
    body = open_end(run("Sie ist un")) + f"<w:p>{run('begründet.')}</w:p>" + open_end(run("Ende."))
    assert one("a.docx", word_file(body)).text == "Sie ist unbegründet.\nEnde."


def test_text_that_a_style_hides_is_left_out_and_counted():
    def prepare(document):
        document.styles.add_style("H", WD_STYLE_TYPE.CHARACTER).font.hidden = True
        document.styles.add_style("Erbe", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["H"]
        document.styles.add_style("Vermerk", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
        document.add_paragraph("intern", "Vermerk")
        paragraph = document.add_paragraph("Offen")
        paragraph.add_run(" geheim", "Erbe")
        paragraph.add_run(" bleibt.", "H").font.hidden = False

    warnings = []
    assert one("a.docx", word_file("", prepare=prepare), warnings).text == "Offen bleibt."
    assert warnings == ["left out 13 hidden characters"]


def strict(data):
    package = zipfile.ZipFile(io.BytesIO(data))
    members = {name: package.read(name) for name in package.namelist()}
    for part in (b"wordprocessingml", b"spreadsheetml", b"officeDocument"):
        old, new = b"schemas.openxmlformats.org/%s/2006/" % part, b"purl.oclc.org/ooxml/%s/" % part
        members = {name: content.replace(old, new) for name, content in members.items()}
    return zipped(members)


def test_strict_open_xml_reads_like_the_usual_kind():
    data = word_file(item(51, 0, "Wort"), level(0, "upperRoman", "%1."))
    assert one("a.docx", strict(data)).text == "I. Wort"
    table = exported("xlsx", [Record("a", "Eins. Zwei.", boundaries=[4])])
    assert one("a.xlsx", strict(table)) == one("a.xlsx", table)


def test_a_file_that_is_cut_off_is_called_by_its_name():
    assert "this .docx file is damaged or incomplete" in error_of("a.docx", word_file("<w:p/>")[:9000])


def test_too_much_markup_is_refused_but_pictures_do_not_count(monkeypatch):
    monkeypatch.setattr(archive, "MAX_WORD_MARKUP", 1024**2)
    package = zipfile.ZipFile(io.BytesIO(word_file(f"<w:p>{run('Satz.')}</w:p>")))
    members = {name: package.read(name) for name in package.namelist()}
    assert one("a.docx", zipped({**members, "word/media/a.png": bytes(1024**2)})).text == "Satz."
    assert "more than 1 MB" in error_of("a.docx", zipped({**members, "word/a.xml": bytes(1024**2)}))
