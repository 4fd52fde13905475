"""The list of what is marked across the corpus, and its files."""

import csv
import io

import docx
import openpyxl
import pytest

from annotator.documents.filters import Condition, Filter
from annotator.projects.models import Role
from annotator.study.passages import files, finding
from tests.span_study import BGH, LAW, SECTION, TEXT, SpanStudy
from tests.study import TEXT as SENTENCES
from tests.study import client_of, span


@pytest.fixture
def spans(db):
    study = SpanStudy()
    marks = {"spans": {"entity": [SECTION, LAW, BGH]}, "links": {"entity": [[2, 1, "applies"]]}}
    study.document("a", text=TEXT, meta={"year": 2019, "note": "=1+1"}, **marks)
    study.document("b", text=TEXT, meta={"year": 2021}, spans={"entity": [BGH]})
    return study


def ask(study, member=None, **asked):
    return client_of(member or study.expert).get(study.url("passages/"), asked)


def listed(study, member=None, **asked):
    groups = ask(study, member, **asked).context["groups"]
    return [(document.name, one.excerpt["hit"]) for document, _about, _link, some in groups for one in some]


def file_of(study, suffix, **asked):
    return io.BytesIO(b"".join(ask(study, format=suffix, **asked).streaming_content))


def test_spans_are_narrowed_by_label_metadata_and_words(spans):
    courts = [("a", "BGH"), ("b", "BGH")]
    assert listed(spans) == [("a", "§ 5 Abs. 2"), ("a", "§ 5 Abs. 2 BGB"), *courts]
    assert listed(spans, label=spans.label("court").pk) == courts
    assert listed(spans, filter=str(Filter(meta=(Condition("year", low=2020),)))) == [("b", "BGH")]
    assert listed(spans, q="bgb") == [("a", "§ 5 Abs. 2 BGB")]
    assert listed(spans, q="Klägerin") == []  # in the text, and in no span
    page = ask(spans).text
    assert f'?layer={spans.entity.pk}#at={BGH[0]}"' in page and "on 2 of 3 documents" in page
    assert ask(spans, source="run-99").status_code == ask(spans, layer="x").status_code == 404


def test_gold_that_is_not_final_and_documents_on_which_one_is_blind_are_left_out(spans):
    both = spans.add("both", Role.ANNOTATOR, Role.EXPERT)
    spans.begin(spans.a, spans.b, documents=[spans.doc.pk])
    spans.draw(spans.a, LAW, BGH)
    spans.draw(spans.b, LAW)
    spans.begin(both, documents=[spans.project.documents.get(name="a").pk])
    assert {name for name, _text in listed(spans)} == {"a", "b"}
    assert listed(spans, both) == [("b", "BGH")]
    assert "incomplete" in ask(spans, both, format="csv")["Content-Disposition"]


def test_neighbouring_sentences_are_one_passage_also_under_a_derived_label(study):
    study.preset()
    first, second, third = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")
    derived = study.project.layers.get(name="steps").labels.filter(derived=True).first()
    one, other = [label.name for label in derived.any_of.all()[:2]]
    study.document(
        sentences=[first, second, third], labels={"steps": [[*first, one], [*second, one], [*third, other]]}
    )
    asked = {"layer": derived.layer_id}
    assert [text for _name, text in listed(study, **asked)] == SENTENCES.split("\n", 1)
    assert listed(study, label=derived.pk, **asked) == [("urteil", SENTENCES)]


def test_pages_hold_each_passage_once_and_an_unfinished_count_says_so(spans, monkeypatch):
    words = [[2 * at, 2 * at + 1, "party"] for at in range(110)]
    spans.document("0", text="x " * 110, spans={"entity": words})
    pages = [ask(spans, page=number).context["groups"] for number in (1, 2, 99)]
    starts = [one.start for groups in pages for one in groups[0][3]]
    assert starts == [start for start, _end, _label in words] and len(pages[2]) == 3
    assert "114 passages" in ask(spans).text
    monkeypatch.setattr(finding, "COUNTED_CHARACTERS", 10)
    assert "At least 110 passages" in ask(spans).text


def test_the_three_files_hold_the_same_passages(spans, monkeypatch):
    rows = list(csv.DictReader(io.StringIO(file_of(spans, "csv").read().decode("utf-8-sig"), newline="")))
    assert [TEXT[int(row["start"]) : int(row["end"])] for row in rows] == [row["text"] for row in rows]
    assert [rows[2][key] for key in ("links", "meta:year", "meta:note")] == [
        "applies: § 5 Abs. 2 BGB",
        "2019",
        "'=1+1",
    ]
    _header, *cells = openpyxl.load_workbook(file_of(spans, "xlsx"))["Passages"].values
    assert [row[5] for row in cells] == [row["text"] for row in rows] and cells[0][-2:] == ("=1+1", 2019)
    quoted = [
        one.runs[2].text for one in docx.Document(file_of(spans, "docx")).paragraphs if len(one.runs) > 3
    ]
    assert quoted == [row["text"] for row in rows]
    monkeypatch.setattr(files, "MAX_IN_WORD", 3)
    assert "3 passages at most" in ask(spans, format="docx").text


def test_a_passage_beyond_a_cell_s_size_with_a_page_break_is_kept_whole(spans):
    text = "Wort\x0cund Satz. " * 3000 + "Ende"
    spans.document("long", text=text, spans={"entity": [[0, len(text), "party"]]})
    asked = {"label": spans.label("party").pk}
    _header, *cells = openpyxl.load_workbook(file_of(spans, "xlsx", **asked))["Passages"].values
    assert "".join(row[5] for row in cells).replace("_x000C_", "\x0c") == text
    assert docx.Document(file_of(spans, "docx", **asked)).paragraphs[-2].runs[2].text.split() == text.split()
