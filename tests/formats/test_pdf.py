import pytest

from annotator.formats.sources.pdf.hyphens import mender
from tests.formats.making import error_of, one, settled_sentences
from tests.formats.making_pdfs import at, decision, pdf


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


@pytest.mark.parametrize(
    ("broken", "elsewhere", "whole"),
    [
        ("öffentlich-\nrechtlicher", "", "öffentlich-rechtlicher"),
        ("materiell-\nrechtlich", "", "materiell-rechtlich"),
        ("Öffentlich-\nkeit", "", "Öffentlichkeit"),
        ("möglich-\nerweise", "", "möglicherweise"),
        ("Ein-\nbis", "", "Ein- bis"),
        ("so-\nwie", "", "sowie"),
        ("unbe\u2010\ngründet", "", "unbegründet"),
        ("unbe\xad\ngründet", "", "unbegründet"),
        ("Ver-\nfas-\nsung", "", "Verfassung"),
        ("EU-\nweit", "", "EU-weit"),
        ("BE-\nSCHLUSS", "Beschluss", "BESCHLUSS"),
        ("ex-\nante", "ex-ante-Sicht", "ex-ante"),
        ("12-\n14 und -\nso", "", "12-\n14 und -\nso"),
    ],
)
def test_a_hyphen_at_a_lines_end(broken, elsewhere, whole):
    assert mender(f"{broken} {elsewhere}")(broken) == whole


@pytest.mark.parametrize(
    ("foot", "turned"), [("- {} -", False), ("{}", False), ("Seite {} von 3", False), ("{}/3", True)]
)
def test_nothing_of_the_pages_breaks_a_sentence(foot, turned):
    warnings = []
    text, *notes = settled_sentences(one("a.pdf", decision(foot, turned), warnings))
    assert " ".join(text.split()).startswith(
        "Die Klage ist zulässig.[1] Sie betrifft 20 m2 Land und ist nach allem,[2] was vorliegt, "
        "unbegründet. Die Kosten trägt der Kläger, weil er in dem Streit um das Grundstück in vollem Umfang"
    )
    assert notes == ["[1] Vgl. oben.", "[2] So auch der Senat in\n3 anderen\nSachen."]
    assert warnings == [
        "took out 3 page numbers: " + ", ".join(f'"{foot.format(page)}"' for page in (1, 2, 3)),
        'took out 3 lines of running heads and feet: "Landgericht Probestadt, 3 O 12/24"',
        "moved 2 footnotes behind the text",
    ]


def test_everything_can_be_kept():
    warnings = []
    text = one("a.pdf", decision(), warnings, keep_everything=True).text
    assert (text.count("Probestadt"), "- 2 -" in text, "[1]" in text, warnings) == (3, True, False, [])


def prose(word):
    return [at(760, f"Der Text über {word} beginnt hier"), f"und handelt von {word}", f"bis zum {word} hin."]


@pytest.mark.parametrize(
    "pages",
    [
        [[at(800, f"§ {page}"), *prose(word)] for page, word in enumerate(["Kauf", "Miete", "Leihe"], 1)],
        [
            [at(800, number), *prose(word)]
            for number, word in [("4", "Kauf"), ("9", "Miete"), ("11", "Pacht")]
        ],
        [prose("Kauf")] * 3,
        [[*prose("Kauf"), at(718, "1 Jahr lang gilt dieses Zitat.", 9)]],
        [[at(774, "Es gilt. ^2^Mehr nicht."), *prose("Kauf"), at(718, "^2^Ein Satz im Zitat.", 9)]],
    ],
    ids=["headings", "margin numbers", "pages alike", "small quotation", "sentence numbers"],
)
def test_text_that_only_looks_like_a_margin_stays(pages):
    warnings = []
    assert one("a.pdf", pdf(*pages), warnings) == one("a.pdf", pdf(*pages), keep_everything=True)
    assert warnings == []


def test_footnotes_that_count_like_pages_are_no_running_foot():
    pages = [
        [*prose(word), at(718, f"Bei {word} auch.^{page}^"), at(60, f"{page} Ebenda.", 9)]
        for page, word in enumerate(["Kauf", "Miete", "Leihe"], 1)
    ]
    assert one("a.pdf", pdf(*pages)).text.endswith("auch.[3]\n[1] Ebenda.\n[2] Ebenda.\n[3] Ebenda.")


def test_each_column_has_its_own_footnotes():
    left = [at(760 - 14 * row, "links steht Text" + "^1^" * (row == 0)) for row in range(8)]
    right = [at(760 - 14 * row, "rechts geht es weiter", left=320) for row in range(12)]
    text = one("a.pdf", pdf([*left, at(606, "^1^Unten.", 9), *right])).text
    assert "Text\nrechts" in text and text.endswith("weiter\n[1] Unten.")
