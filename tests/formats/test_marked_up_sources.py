import re

import pytest

from annotator.formats.reading import read_path
from tests.formats.making import before_joins, error_of, headings, one, quoted, settled_sentences

STATUTE = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE dokumente SYSTEM "norm.dtd">
<dokumente doknr="X1">
<norm><metadaten><jurabk>ProbeG</jurabk><langue>Probegesetz</langue></metadaten>
<textdaten><fussnoten><Content><P>Hinweis des Verlags</P></Content></fussnoten></textdaten></norm>
<norm><metadaten><gliederungseinheit><gliederungskennzahl>010020</gliederungskennzahl>
<gliederungsbez>Titel 2</gliederungsbez><gliederungstitel>Flächen</gliederungstitel></gliederungseinheit>
</metadaten></norm>
<norm><metadaten><enbez>§ 1</enbez><titel>Größe</titel></metadaten><textdaten><text><Content>
<P>(1) <SUP class="Rec">1</SUP>Es gilt Abs.&nbsp;2.<SUP class="Rec">2</SUP>Frei sind <DL><DT>1.</DT>
<DD><LA>10 m<SUP>2</SUP> und</LA></DD><DT>2.</DT><DD><LA>Wege,</LA></DD></DL>soweit genutzt.</P>
<P>(2) Mehr<BR/>nicht.</P></Content></text></textdaten></norm></dokumente>"""


def row(number, text):
    return f'<dl class="RspDL"><dt><a name="rd">{number}</a></dt><dd>{text}</dd></dl>'


def identity(record):
    return [record.meta.get(key) for key in ("court", "chamber", "date", "file_number")]


def test_a_statutes_markup_gives_outline_and_boundaries():
    record = one("probe.xml", STATUTE)
    assert record.meta == {
        "type": "law",
        "abbreviation": "ProbeG",
        "title": "Probegesetz",
        "document_number": "X1",
    }
    assert headings(record) == [("Probegesetz", 1), ("Titel 2 Flächen", 3), ("§ 1 Größe", 4)]
    assert settled_sentences(record)[3:] == [
        "(1) Es gilt Abs.\u00a02.",
        "Frei sind\n1. 10 m² und\n2. Wege,\nsoweit genutzt.",
        "(2) Mehr\nnicht.",
    ]
    assert "Abs" in before_joins(record) and "Mehr" not in before_joins(record)
    assert record.boundaries is None


def test_a_statutes_official_footnotes_keep_their_marks():
    notes = (
        '<Footnote ID="a" FnZ="*">Amtlicher Hinweis.</Footnote><Footnote ID="b" FnZ="1">Zur Norm.</Footnote>'
    )
    source = STATUTE.replace("Größe<", 'Größe<FnR ID="a"/><').replace("Mehr<BR/>", 'Mehr<FnR ID="b"/> ')
    area = f'<FnArea><FnR ID="b"/></FnArea></Content><Footnotes>{notes}</Footnotes></text>'
    record = one("a.xml", source.replace("</Content></text>", area))
    assert headings(record)[-1][0] == "§ 1 Größe[*]"
    assert settled_sentences(record)[2] == "§ 1 Größe[*]"
    assert settled_sentences(record)[-3:] == ["(2) Mehr[1] nicht.", "[*] Amtlicher Hinweis.", "[1] Zur Norm."]


def test_xml_loads_neither_a_dtd_nor_an_entity(tmp_path):
    (tmp_path / "norm.dtd").write_text('<!ENTITY wort "geladen">')
    source = STATUTE.replace("norm.dtd", (tmp_path / "norm.dtd").as_uri()).replace("Mehr", "&wort;")
    assert "geladen" not in one("a.xml", source).text
    declared = (
        f'<!DOCTYPE dokument [<!ENTITY x SYSTEM "{tmp_path.as_uri()}/norm.dtd">]><dokument>&x;</dokument>'
    )
    assert "declares entities" in error_of("a.xml", declared)


def test_markup_nested_very_deeply_gets_a_message():
    assert "deep" in error_of("a.xml", STATUTE.replace("Mehr", "<B>" * 1500 + "x" + "</B>" * 1500))


def test_a_judgment_has_margin_numbers_divisions_and_suggested_parts():
    rows = [
        row("", "<h2>I.</h2>"),
        row(1, "<p><span>Der Kläger </span><span>beantragt,</span></p>"),
        row(2, "<p>den Bescheid aufzuheben.</p>"),
        row("", "<p>II.</p>"),
        row(3, "<p>a) Die Klage hat Erfolg.</p>"),
        row("", "<table><tr><td>Vorsitz</td><td>Beisitz</td></tr></table>"),
    ]
    reasons = f"<gruende><div>{''.join(rows)}</div></gruende>"
    source = f"<dokument><entsch-datum>20240131</entsch-datum>{reasons}</dokument>"
    record = one("a.xml", source)
    assert record.meta == {"type": "judgment", "date": "2024-01-31"}
    assert headings(record) == [("Gründe", 1), ("I.", 2), ("II.", 2)]
    assert settled_sentences(record)[2:6] == [
        "1",
        "Der Kläger beantragt,\n2\nden Bescheid aufzuheben.",
        "II.",
        "3",
    ]
    assert [(text.split()[0], part) for text, part in quoted(record, record.suggested["part"])] == [
        ("Gründe", "facts"),
        ("II.", "merits"),
        ("Vorsitz", "signatures"),
    ]
    assert not record.labels


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_page_comes_without_its_site(encoding):
    page = """<HTML><head><title>Urteil</title><script>x()</script></head><body class="has-nav">
    <header>Portal</header><nav>Start</nav><div class="main-menu">Suche</div><p hidden>Nichts</p>
    <div class="with-sidebar"><h1>Gründe</h1><p>Die   Klage ist <b>zu</b>lässig.<!-- x --></p>
    <ol start="3" type="a"><li><p>erstens</p><li>zweitens</ol>
    <p>(1) <sup>1</sup>Es gilt.<sup>2</sup>§ 3 nennt 5 m<sup>2</sup>.<sup><a href="#n">7</a></sup></p>
    <pre>oben\nunten</pre></div><footer>Impressum</footer></body></HTML>"""
    record = one("a.htm", page.encode(encoding))
    assert settled_sentences(record) == [
        "Gründe",
        "Die Klage ist zulässig.\nc. erstens\nd. zweitens\n(1) ¹ Es gilt.",
        "² § 3 nennt 5 m².[7]\noben\nunten",
    ]
    assert (headings(record), record.meta) == ([("Gründe", 1)], {"title": "Urteil"})


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<title>T</title><header><h1>Urteil</h1></header><article><p>Satz.</p></article>", "Urteil\nSatz."),
        ("<title>T</title><section>Eins.</section><p>Zwei.</p>", "Eins.\nZwei."),
        ("<html><body><p>Eins.</p></body></html><p>Zwei.</p>", "Eins.\nZwei."),
        ('<ol style="list-style-type:none"><li>Eins.</li></ol>', "Eins."),
        ('<style>ol.x, i {list-style: none inside}</style><ol class="x"><li>Eins.</li></ol>', "Eins."),
        ("<ol><li>(1) Eins.<li>(2) Zwei.</ol>", "(1) Eins.\n(2) Zwei."),
        ('<ol reversed style="list-style: upper-roman"><li>Zwei.<li>Eins.</ol>', "II. Zwei.\nI. Eins."),
        (
            "<style>.a{display:none} @media print{.b{display:none}}</style><p class=a>x<p class=b>Satz.",
            "Satz.",
        ),
        (
            '<div><h2 class="aural">Top-Links</h2></div><p>Die Klage ist zu&shy;lässig.',
            "Die Klage ist zulässig.",
        ),
        ('<h1>Titel<sup><a href="#n">1</a></sup></h1>', "Titel[1]"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(page, text):
    assert one("a.html", page).text == text


def test_a_page_nested_very_deeply_is_not_cut_short():
    assert "deep" in error_of("a.html", "<p>Oben.</p>" + "<div>" * 3000 + "Unten.")


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (
            "<table><tr><th>Gericht:</th><td>OLG Probe</td><tr><th>Spruchkörper:</th><td>2. Senat</td>"
            "<tr><th>Datum:</th><td>01.03.2019</td><tr><th>Aktenzeichen:</th><td>2 U 1/19</td></table>",
            ["OLG Probe", "2. Senat", "2019-03-01", "2 U 1/19"],
        ),
        (
            "<title>VG Probe, Urteil v. 1.3.2019 – M 1 K 19.1 - Portal</title>",
            ["VG Probe", None, "2019-03-01", "M 1 K 19.1"],
        ),
        (
            "<h2>Zitiervorschlag:</h2><p>BVerfG, Urteil des Zweiten Senats vom 1. März 2019 "
            "- 2 BvE 1/19 -, Rn. 1",
            ["BVerfG", "Zweiter Senat", "2019-03-01", "2 BvE 1/19"],
        ),
        ("<p>Datum: 01.03.2019</p>", [None] * 4),
    ],
)
def test_a_page_names_its_own_decision_and_not_one_that_it_cites(head, expected):
    cited = "<p>BGH, Urteil vom 2. Mai 2001 - I ZR 1/00 - und ECLI:EU:C:2019:1 stehen nicht entgegen.</p>"
    record = one("a.html", head + cited)
    assert identity(record) == expected and "ecli" not in record.meta


def test_a_page_that_a_script_fills_gets_a_message():
    assert "print it to PDF" in error_of("a.html", "<html><body><script>load()</script></body></html>")


def test_real_statutes(samples):
    [record] = read_path(samples / "statute-xml/gg.zip", pytest.fail)
    assert record.meta["abbreviation"] == "GG"
    assert sum(text.startswith("Art ") for text, _ in headings(record)) > 190
    assert not re.search(r"[a-zäöü][.,][A-ZÄÖÜ][a-z]|\d\.[a-z]{3}", record.text)


def test_real_judgments(samples):
    [record] = read_path(samples / "judgment-xml/jb-KORE303672022.xml", pytest.fail)
    assert identity(record) == ["BGH", "6. Zivilsenat", "2022-02-08", "VI ZR 543/20"]
    assert record.meta["ecli"] == "ECLI:DE:BGH:2022:080222UVIZR543.20.0"
    assert [part for _, _, part in record.suggested["part"]] == ["facts", "merits", "signatures"]
    assert [text for text in settled_sentences(record) if text.isdigit()] == list("123456789")


def test_a_real_court_page(samples):
    [record] = read_path(samples / "court-html/rk20231205_1bvr222122.html", pytest.fail)
    assert record.text.startswith("BUNDESVERFASSUNGSGERICHT")
    assert not re.search("Top-Links|Hauptmenü|PDF-Download|Seitenanfang", record.text)
    assert identity(record) == ["BVerfG", "3. Kammer des Ersten Senats", "2023-12-05", "1 BvR 2221/22"]
    assert record.meta["ecli"] == "ECLI:DE:BVerfG:2023:rk20231205.1bvr222122"
    assert sum(text.isdigit() for text in settled_sentences(record)) == 24
