"""The report, from sheets in the database to its page and files."""

import csv
import io
import random
import re

import pytest
from lxml import etree
from nltk.metrics.agreement import AnnotationTask

from annotator.agreement import services
from annotator.agreement.report import COLUMNS, build_report
from annotator.agreement.statistics import statistics_of
from segmenters.text.words import WORD
from tests.study import TEXT, after, client_of, run_jobs, span

FIRST, SECOND, THIRD = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")
SENTENCES = [FIRST, SECOND, THIRD]


def row(rows, measure, **where):
    wanted = dict.fromkeys(["label", "round", "pair", "document", "group"]) | where | {"measure": measure}
    [found] = [one for one in rows if all(one[key] == value for key, value in wanted.items())]
    return found


def rows_of(layer, tolerance=2):
    return list(build_report(layer, tolerance).rows())


def labelled(layer, *labels):
    """One string for each of the three sentences, whose letters are its labels."""
    return {
        "labels": {
            layer: [[*one, name] for one, names in zip(SENTENCES, labels, strict=True) for name in names]
        }
    }


def downloaded(response):
    return b"".join(response.streaming_content).decode()


def test_boundary_figures_match_nltk_on_the_gaps_between_words(study):
    draw, ends = random.Random(3), [word.end() for word in WORD.finditer(TEXT)][:-1]
    marks = {
        (d, p): {e for n, e in enumerate(ends) if draw.random() < (0.8 if n % 5 == 0 else 0.1)}
        for d in range(6)
        for p in "xyz"
    }
    study.load(
        *(
            {
                "name": f"d{d}",
                "annotators": {p: {"sentences": [[0, end] for end in marks[d, p]]} for p in "xyz"},
            }
            for d in range(6)
        )
    )
    rows = rows_of(study.sentences)
    task = AnnotationTask([(p, (d, end), end in found) for (d, p), found in marks.items() for end in ends])
    assert row(rows, "fleiss_kappa")["value"] == pytest.approx(task.pi())
    assert row(rows, "krippendorff_alpha")["value"] == pytest.approx(task.alpha())
    assert row(rows, "cohen_kappa", pair=["x", "z"])["value"] == pytest.approx(task.kappa_pairwise("x", "z"))
    pairs = [(marks[d, one], marks[d, other]) for d in range(6) for one, other in ("xy", "xz", "yz")]
    f1 = row(rows, "strict_f1")
    assert f1["value"] == pytest.approx(
        2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    )
    assert f1["low"] < f1["value"] < f1["high"] and f1["documents"] == 6
    assert all(list(one) == COLUMNS for one in rows)
    assert not [one for one in rows if one["measure"] == "cohen_kappa" and not one["pair"]]


def test_only_finished_sheets_count_and_an_empty_one_means_none(study):
    study.document()
    study.round(study.a, study.b, study.c)
    study.mark(study.a, after("zulässig"))
    study.mark(study.b, after("zulässig"), finish=False)
    assert row(rows_of(study.sentences), "strict_f1")["reason"] == "No document has two finished sheets here."
    study.mark(study.c)
    assert row(rows_of(study.sentences), "strict_f1")["value"] == 0


def test_the_tolerance_decides_what_agrees_leniently(study):
    study.document()
    study.round(study.a, study.b)
    study.mark(study.a, after("zulässig"))
    study.mark(study.b, after("Sie ist"))
    assert [row(rows_of(study.sentences, k), "lenient_f1")["value"] for k in (1, 2)] == [0, 1]


def test_a_pair_without_a_shared_document_is_undefined_with_the_reason(study):
    sheet = {"sentences": SENTENCES}
    study.load(
        {"name": "1", "annotators": {"x": sheet, "y": sheet}}, {"name": "2", "annotators": {"z": sheet}}
    )
    found = row(rows_of(study.sentences), "cohen_kappa", pair=["x", "z"])
    assert (found["value"], found["documents"], bool(found["reason"])) == (None, 0, True)


def test_pooled_rows_take_each_persons_latest_sheet_and_rounds_keep_their_own(study):
    study.document()
    for second in (after("Kosten"), after("zulässig")):
        study.round(study.a, study.b)
        study.mark(study.a, after("zulässig"))
        study.mark(study.b, second)
    rows = rows_of(study.sentences)
    assert [row(rows, "strict_f1", round=name)["value"] for name in ("Round 1", "Round 2", None)] == [0, 1, 1]


def test_documents_with_and_without_suggestions_are_reported_apart(study):
    documents = study.load(*({"name": f"d{n}"} for n in range(4)))
    round_ = study.round(
        study.a, study.b, suggesters={str(study.sentences.pk): "rules"}, share_without_suggestions=0.5
    )
    for sheet in round_.sheets.all():
        client_of(sheet.member).get(f"/sheets/{sheet.pk}/")
        own = [] if sheet.with_suggestions else [after("Klage" if sheet.member == study.a else "Kosten")]
        study.mark(sheet.member, *own, document=sheet.document)
    assert round_.suggestions.count() == len(documents) / 2
    rows = rows_of(study.sentences)
    found = [row(rows, "strict_f1", round="Round 1", group=group) for group in ("with", "without")]
    assert [(one["value"], one["documents"]) for one in found] == [(1, 2), (0, 2)]


def test_one_label_for_everything_leaves_kappa_undefined_and_the_rest_standing(study):
    everything, nothing = labelled("topic", "x", "x", "x"), labelled("other", "", "", "")
    both = {"labels": everything["labels"] | nothing["labels"]}
    study.document(sentences=SENTENCES, annotators={"p": both, "q": both})
    rows = rows_of(study.layer("topic"))
    assert row(rows, "fleiss_kappa")["value"] is None and "chance" in row(rows, "fleiss_kappa")["reason"]
    assert row(rows, "observed_agreement")["value"] == row(rows, "strict_f1")["value"] == 1
    assert row(rows_of(study.layer("other")), "strict_f1")["reason"] == "Nobody set a mark here."


def test_a_layers_row_takes_the_set_of_labels_as_one_category(study):
    study.document(
        sentences=SENTENCES,
        annotators={"p": labelled("t", "xy", "x", ""), "q": labelled("t", "yx", "xy", "")},
    )
    report = build_report(study.layer("t"), 2)
    assert row(report.rows(), "observed_agreement")["value"] == pytest.approx(2 / 3)
    assert row(report.rows(), "cohen_kappa", label="x", pair=["p", "q"])["value"] == 1
    x, y = study.label("x").pk, study.label("y").pk
    assert {one.cell[1:]: one.times for one in report.summary.confusion} == {
        (x, x): 2,
        (y, y): 1,
        (0, y): 1,
        (0, 0): 1,
    }


def steps_study(study):
    study.preset()
    parts = [[*FIRST, "facts"], [SECOND[0], THIRD[1], "merits"]]
    document = study.document(sentences=SENTENCES, labels={"part": parts})
    study.round(study.a, study.b, layer=study.layer("steps"))
    study.mark(study.a, [*SECOND, "necessity"])
    study.mark(study.b, [*SECOND, "balancing"])
    return document


def test_only_sentences_in_scope_count_and_a_derived_label_is_a_row_like_any_other(study):
    steps_study(study)
    rows = rows_of(study.layer("steps"))
    assert row(rows, "observed_agreement", label="necessity")["value"] == 0.5
    assert row(rows, "fleiss_kappa", label="proportionality", round="Round 1")["value"] == 1
    assert row(rows, "strict_f1", label="proportionality")["value"] == 1
    assert row(rows, "strict_f1")["value"] == 0


def test_correcting_sentences_and_scope_later_changes_no_figure_and_loses_no_label(study):
    document = steps_study(study)
    study.decide(document, (*SECOND, ["necessity"]), layer=study.layer("steps"))
    before = rows_of(study.layer("steps"))
    study.decide(document, (after("unbegründet"), True))
    study.decide(document, (*FIRST, ["merits"]), layer=study.layer("part"))
    now = rows_of(study.layer("steps"))
    assert [one | {"covers": ""} for one in now] == [one | {"covers": ""} for one in before]
    [line] = study.export()
    assert len(line["sentences"]) == 4
    assert line["labels"]["steps"] == [[*SECOND, "necessity"], [*SECOND, "proportionality"]]


def test_a_cell_of_the_confusion_matrix_leads_to_its_sentences(study):
    steps_study(study)
    layer, client = study.layer("steps").pk, client_of(study.expert)
    cell = study.url(f"agreement/{layer}/{study.label('necessity').pk}/{study.label('balancing').pk}/")
    assert cell in client.get(study.url(f"agreement/?layer={layer}&tab=confusion")).text
    page = client.get(cell).text
    assert (
        "der Anspruch besteht nicht" in page and "student-b: Balancing" in page and page.count("<mark>") == 1
    )


def test_the_page_lists_the_worst_document_first_and_downloads_keep_text_as_text(study):
    same, other = {"sentences": SENTENCES}, {"sentences": [FIRST]}
    names = "=SUM(A1)", "50% & \\input{x}"
    study.load(
        {"name": "a good one", "annotators": dict.fromkeys(names, same)},
        {"name": "the <worst>", "annotators": dict(zip(names, [same, other], strict=True))},
    )
    client = client_of(study.manager)
    page = client.get(study.url("agreement/?tab=documents")).text
    assert page.index("the &lt;worst&gt;") < page.index("a good one") and re.search(r"1 dispute\s*<", page)
    table = list(csv.DictReader(io.StringIO(downloaded(client.get(study.url("agreement/?format=csv"))))))
    assert float(table[0]["value"]) == pytest.approx(6 / 7) and not any(
        line["pair"].startswith("=") for line in table
    )
    latex = downloaded(client.get(study.url("agreement/?format=latex")))
    assert r"50\% \& \textbackslash{}input\{x\}" in latex and "0.857" in latex


def test_a_stored_report_is_never_shown_once_a_sheet_has_changed(study):
    study.document()
    study.round(study.a, study.b, study.c)
    study.mark(study.a, after("zulässig"))
    study.mark(study.b, after("zulässig"))
    assert row(services.report_for(study.manager, study.sentences, 2).rows(), "strict_f1")["value"] == 1
    study.mark(study.c)
    assert row(services.report_for(study.manager, study.sentences, 2).rows(), "strict_f1")["value"] == 0.5


def test_a_large_report_is_computed_by_a_job(study, monkeypatch):
    monkeypatch.setattr(services, "MAX_INLINE_SECONDS", 0)
    study.document(annotators=dict.fromkeys("xy", {"sentences": SENTENCES}))  # noqa: RUF024
    client = client_of(study.expert)
    assert "<progress" in client.get(study.url("agreement/")).text
    run_jobs()
    assert "By pair" in client.get(study.url("agreement/")).text


def test_statistics_count_final_gold_within_the_scope(study):
    document = steps_study(study)
    study.document("no merits", sentences=SENTENCES, labels={"part": [[0, len(TEXT), "facts"]]})
    study.decide(document, (*SECOND, ["necessity", "balancing"]), layer=study.layer("steps"))
    client, url = client_of(study.expert), study.url(f"statistics/?layer={study.layer('steps').pk}")
    lines = list(csv.reader(io.StringIO(downloaded(client.get(url + "&format=csv")))))
    assert [line[1:] for line in lines[1:3]] == [["corpus", "", "2", "6", ""], ["scope", "", "1", "2", ""]]
    assert ["steps", "label", "proportionality", "1", "1", "0.5"] in lines
    assert "urteil,3,2,0,0,1,1,0,1" in downloaded(client.get(url + "&format=documents"))
    assert "median 50" in "".join(etree.fromstring(downloaded(client.get(url + "&format=svg"))).itertext())


def test_statistics_keep_the_scope_that_annotators_were_asked_about(study):
    document = steps_study(study)
    steps = study.layer("steps")
    study.decide(document, (*SECOND, ["necessity"]), layer=steps)
    study.decide(document, (*FIRST, ["merits"]), layer=study.layer("part"))
    study.document("not annotated", sentences=SENTENCES, labels={"part": [[*FIRST, "merits"]]})
    found = statistics_of(steps, ())
    assert (found.totals()["in_scope"], found.extent.left_out["pending"].documents) == (2, 1)


def test_sentences_imported_after_their_label_sheets_reach_a_stored_report(study):
    study.document(annotators={"p": labelled("t", "x", "y", "x"), "q": labelled("t", "x", "y", "x")})
    assert row(services.report_for(study.manager, study.layer("t"), 2).rows(), "fleiss_kappa")["reason"]
    study.document(sentences=SENTENCES)
    assert row(services.report_for(study.manager, study.layer("t"), 2).rows(), "fleiss_kappa")["value"] == 1
