"""Agreement on spans, links and fields, against independent libraries and published values."""

import csv
import datetime
import io
import json
import random
from itertools import combinations, pairwise, product

import krippendorff
import numpy as np
import pandas as pd
import pytest
from nltk.metrics.agreement import AnnotationTask
from statsmodels.stats import inter_rater

from annotator.agreement.report import build_report
from annotator.agreement.views import TABS
from annotator.annotation.rounds import set_feedback
from segmenters.scoring import counting, measures
from segmenters.scoring.resampling import CountTable
from tests.app.test_agreement import downloaded, row, rows_of
from tests.coding import Coding, options, scheme
from tests.span_study import BGB, BGH, BGH_LONG, LAW, SECTION, SpanStudy, at
from tests.study import client_of


@pytest.fixture
def textbook(corpora):
    tables = json.loads((corpora / "agreement/textbook-tables.json").read_bytes())
    return {table["measure"]: table for table in tables}


def in_words(units):
    """Offsets in a text of one-letter words."""
    return [[2 * first, 2 * last - 1, label] for first, last, label in units]


def marked(study, *documents, words=300, key="spans"):
    study.load(
        *(
            {
                "name": f"d{n}",
                "text": "w " * words,
                "annotators": {f"p{p}": {key: {"e": in_words(own)}} for p, own in enumerate(sheets)},
            }
            for n, sheets in enumerate(documents)
        )
    )
    return rows_of(study.layer("e"))


def coded(study, field, items):
    """None is a missing answer, and "?" is "cannot tell"."""

    def sheet(answer):
        return {"values": {"coding": {} if answer is None else {"f": None if answer == "?" else answer}}}

    lines = (
        {"name": f"d{n}", "annotators": {f"p{p}": sheet(answer) for p, answer in enumerate(item)}}
        for n, item in enumerate(items)
    )
    study.load(*lines, scheme=scheme([{"name": "f", **field}]))
    rows = rows_of(study.layer("coding"))
    return {one["measure"]: one for one in rows if one["label"] == "f" and not (one["round"] or one["pair"])}


def noisy(values, raters=3, items=25, missing=0.15):
    draw = random.Random(len(values))
    return [
        [None if draw.random() < missing else draw.choice([truth] * 6 + values) for _ in range(raters)]
        for truth in draw.choices(values, k=items)
    ]


@pytest.mark.parametrize("key", ["spans", "labels"])
def test_unitizing_alpha_gives_krippendorffs_example(study, textbook, key):
    table = textbook["unitizing_alpha"]
    sheets = [[(start - 150, end - 150, label) for start, end, label in own] for own in table["raters"]]
    rows = marked(study, sheets, key=key)
    found = {name or "all": row(rows, "unitizing_alpha", label=name)["value"] for name in ("c", "k", None)}
    assert found == pytest.approx(table["expected"], abs=0.0006)


def unitizing_by_the_book(documents, length):
    """Section by section, over all pairs of them."""

    def sections(units):
        edges = [0, *(edge for unit in units for edge in unit), length]
        return [(start, end, at % 2) for at, (start, end) in enumerate(pairwise(edges))]

    def distance(a, b):
        if a[2] and b[2]:
            return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 if a[0] < b[1] and b[0] < a[1] else 0
        unit, gap = (a, b) if a[2] else (b, a)
        return (unit[1] - unit[0]) ** 2 if unit[2] and gap[0] <= unit[0] and unit[1] <= gap[1] else 0

    m, total = len(documents[0]), length * len(documents)
    pairs = (pair for sheets in documents for pair in combinations(map(sections, sheets), 2))
    observed = 2 * sum(distance(a, b) for pair in pairs for a, b in product(*pair)) / (m * (m - 1) * total**2)
    every = [one for sheets in documents for own in sheets for one in sections(own)]
    units, gaps = ([end - start for start, end, kind in every if kind == wanted] for wanted in (1, 0))
    sums = sum(
        (len(units) - 1) / 3 * (2 * n**3 - 3 * n**2 + n) + n**2 * sum(g - n + 1 for g in gaps if g >= n)
        for n in units
    )
    return 1 - observed / (2 / total * sums / (m * total * (m * total - 1) - sum(n * (n - 1) for n in units)))


def test_unitizing_alpha_of_several_documents_and_their_resamples_is_the_books():
    draw, table = random.Random(1), CountTable()

    def units():
        edges = sorted(draw.choices(range(41), k=6))
        return [unit for unit in zip(edges[::2], edges[1::2], strict=True) if unit[0] < unit[1]]

    documents = [[units() for _ in range(3)] for _ in range(6)]
    for sheets in documents:
        table.append(counting.of_units(sheets, [(0, 40)]))
    [samples] = table.samples([range(6)], measures.unitizing_disagreement)
    first_draw = np.repeat(range(6), np.random.default_rng(0).multinomial(6, [1 / 6] * 6))
    expected = [unitizing_by_the_book([documents[n] for n in drawn], 40) for drawn in (range(6), first_draw)]
    assert measures.unitizing_alpha([samples])[:2] == pytest.approx(expected)


def test_overlapping_spans_are_joined_for_unitizing_alpha_and_neighbours_are_not(study):
    whole = [(10, 20, "x"), (30, 40, "y")]
    rows = marked(study, [whole, [(10, 16, "x"), (14, 20, "x"), (30, 35, "y"), (35, 40, "y")]])
    assert row(rows, "unitizing_alpha", label="x")["value"] == 1
    assert row(rows, "unitizing_alpha", label="y")["value"] < 1 == row(rows, "fleiss_kappa")["value"]


def test_kappa_and_alpha_of_spans_match_nltk_on_the_words(study):
    draw = random.Random(2)

    def sheet():
        return sorted(
            {(n := draw.randrange(34), n + draw.randint(1, 6), draw.choice("xy")) for _ in range(6)}
        )

    documents = [[sheet() for _ in range(3)] for _ in range(5)]
    rows = marked(study, *documents, words=40)
    for label, seen in ((None, frozenset), ("x", lambda labels: "x" in labels)):
        task = AnnotationTask(
            (p, (d, word), seen({name for first, last, name in own if first <= word < last}))
            for d, sheets in enumerate(documents)
            for p, own in enumerate(sheets)
            for word in range(40)
        )
        assert row(rows, "fleiss_kappa", label=label)["value"] == pytest.approx(task.pi())
        assert row(rows, "krippendorff_alpha", label=label)["value"] == pytest.approx(task.alpha())
        cohen = row(rows, "cohen_kappa", label=label, pair=["p0", "p2"])
        assert cohen["value"] == pytest.approx(task.kappa_pairwise(0, 2))
    found = row(rows, "unitizing_alpha")
    assert found["low"] < found["value"] < found["high"]


def test_spans_and_links_are_matched_and_their_differences_sorted(db):
    study, party = SpanStudy(), at("Klägerin")
    study.play(
        [LAW, BGH, (*party, "party"), BGB, (BGH, LAW, "applies"), (LAW, BGB, "cites")],
        [LAW, BGH_LONG, (*party, "court"), (BGH_LONG, LAW, "applies")],
    )
    rows = rows_of(study.entity)
    names = ["strict_f1", "lenient_f1", "link_strict_f1", "link_lenient_f1"]
    assert [row(rows, name)["value"] for name in names] == pytest.approx([2 / 7, 4 / 7, 0, 2 / 3])
    assert row(rows, "link_lenient_f1", label="applies")["value"] == 1
    law, court, person = (study.label(name).pk for name in ("statute", "court", "party"))
    cells = {one.cell[1:]: one.times for one in build_report(study.entity, 2).summary.confusion}
    assert cells == {(law, law): 1, (-1, court): 1, (court, person): 1, (0, law): 1}

    client, address = client_of(study.expert), study.url(f"agreement/{study.entity.pk}/-1/{court}/")
    page = client.get(study.url(f"agreement/?layer={study.entity.pk}&tab=confusion"))
    assert address in page.text
    sorts = {title: count for title, count, _share in page.context["shown"].confusion()[0]["sorts"]}
    assert sorts == {"Missed": 1, "Other label": 1, "Other extent": 1}
    assert "<mark>der BGH</mark>" in client.get(address).text


def test_the_textbooks_ordinal_value_comes_from_a_scale(study, textbook):
    items = [[None if n is None else "abcd"[n] for n in item] for item in textbook["alpha_ordinal"]["items"]]
    found = coded(study, {"type": "scale", "options": options(*"abcd")}, items)["krippendorff_alpha"]
    assert found["value"] == pytest.approx(textbook["alpha_ordinal"]["expected"], abs=0.00006)
    assert found["low"] < found["value"] < found["high"]


@pytest.mark.parametrize("type_", ["number", "date"])
def test_the_textbooks_interval_value_comes_from_numbers_and_dates(study, textbook, type_):
    def answer(n):
        return n if type_ == "number" else str(datetime.date(2020, 2, 26) + datetime.timedelta(n))

    items = [["?" if n is None else answer(n) for n in item] for item in textbook["alpha_interval"]["items"]]
    found = coded(study, {"type": type_}, items)["krippendorff_alpha"]
    assert found["value"] == pytest.approx(textbook["alpha_interval"]["expected"], abs=0.0006)
    assert found["documents"] == 11


@pytest.mark.parametrize(
    ("type_", "level", "values"),
    [
        ("scale", "ordinal", ["z", "b", "m", "a"]),
        ("number", "interval", [-3, 0, 0.5, 1, 5000]),
        ("choice", "nominal", ["a", "b", "?"]),
        ("choices", "nominal", [["a"], ["a", "b"], ["b"]]),
    ],
)
def test_alpha_matches_the_krippendorff_package(study, type_, level, values):
    items, names = noisy(values), values if type_ == "scale" else "ab"
    field = {"type": type_} if type_ == "number" else {"type": type_, "options": options(*names)}
    number = float if type_ == "number" else values.index
    data = np.array([[np.nan if one is None else number(one) for one in item] for item in items])
    expected = krippendorff.alpha(data.T, level_of_measurement=level)
    assert coded(study, field, items)["krippendorff_alpha"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("field", "values", "categories"),
    [
        ({"type": "yes_no"}, [False, False, False, True], 2),
        ({"type": "yes_no"}, [False, True, "?"], 3),
        ({"type": "choice", "options": options(*"abcd")}, ["a", "b", "c"], 4),
    ],
)
def test_ac1_matches_irrcac_and_kappa_statsmodels(study, field, values, categories):
    raw = pytest.importorskip("irrCAC.raw", reason="pip install --no-deps irrCAC")
    items = noisy(values, missing=0)
    codes = [[list(dict.fromkeys(values)).index(one) for one in item] for item in items]
    expected = raw.CAC(pd.DataFrame(codes), categories=list(range(categories)), digits=9).gwet()
    found = coded(study, field, items)
    assert found["gwet_ac1"]["value"] == pytest.approx(expected["est"]["coefficient_value"])
    table = inter_rater.aggregate_raters(np.array(codes))[0]
    assert found["fleiss_kappa"]["value"] == pytest.approx(inter_rater.fleiss_kappa(table))


def test_text_gets_only_observed_agreement_without_case_and_white_space(study):
    items = [["§ 5  BGB", "§5 bgb"], ["a", "b"], ["a", "?"]]
    [found] = coded(study, {"type": "text"}, items).values()
    assert (found["measure"], found["value"], found["documents"]) == ("observed_agreement", 0.5, 2)


def test_one_number_throughout_leaves_alpha_undefined(study):
    found = coded(study, {"type": "number"}, [[0.1, 0.1, 0.1]] * 7)
    assert "chance" in found["krippendorff_alpha"]["reason"] and found["observed_agreement"]["value"] == 1


def test_an_answer_that_is_not_asked_is_missing_and_a_cell_leads_to_its_documents(study):
    coding = Coding(study)
    coding.round({"outcome": "granted", "amount": 5, "costs": False}, None)
    coding.answer(study.b, finish=False, outcome="granted", amount=5)
    coding.answer(study.b, outcome=None)
    rows = rows_of(coding.layer)
    assert row(rows, "observed_agreement", label="outcome")["value"] == 0
    assert "two answers" in row(rows, "krippendorff_alpha", label="amount")["reason"]
    field, granted = coding.field("outcome").pk, coding.option("outcome", "granted").pk
    address = study.url(f"agreement/{coding.layer.pk}/-1/{granted}/?label={field}")
    client = client_of(study.expert)
    assert address in client.get(study.url(f"agreement/?layer={coding.layer.pk}&tab=confusion")).text
    page = client.get(address).text
    assert "urteil" in page and "student-a: granted" in page and "student-b: Cannot tell" in page


def walk(study, layer, round_):
    """Every tab for every subject, and then the first student's scores and the statistics."""
    client = client_of(study.manager)
    for subject, tab in product(build_report(layer, 2).subjects, TABS):
        address = study.url(f"agreement/?layer={layer.pk}&label={subject}&tab={tab}&measure=unitizing_alpha")
        assert client.get(address).context["tab"] == tab
    set_feedback(study.manager, round_, True)
    [scores] = client_of(study.a).get(study.url(f"rounds/{round_.pk}/feedback/")).context["layers"]
    address = study.url(f"statistics/?layer={layer.pk}")
    assert "Final gold of 1 document" in client.get(address).text
    lines = csv.reader(io.StringIO(downloaded(client.get(address + "&format=csv"))))
    return [figure.value for figure in scores["overall"]], {line[2]: line[3:] for line in lines}


def test_pages_feedback_and_statistics_of_spans(db):
    study = SpanStudy()
    shared = [LAW, BGH, (BGH, LAW, "applies")]
    round_ = study.play([*shared, BGB], [*shared, SECTION])
    study.rule(take=[SECTION], reject=[BGB])
    scores, counts = walk(study, study.entity, round_)
    assert scores[:4] == pytest.approx([2 / 3, 1, 1, 1])
    assert [counts[name][2] for name in ("statute", "party", "link:applies")] == ["2", "0", "1"]


def test_pages_feedback_and_statistics_of_fields(study):
    coding = Coding(study)
    answers = {"outcome": "granted", "costs": True, "due": "2019-03-01", "rights": ["art-5", "art-12"]}
    round_ = coding.round({**answers, "amount": 1}, {**answers, "amount": 5000})
    coding.decide(amount=5000)
    scores, counts = walk(study, coding.layer, round_)
    assert scores == [0.8]
    assert [counts[name][0] for name in ("outcome=granted", "costs=yes", "costs=no")] == ["1", "1", "0"]
    assert (float(counts["amount"][4]), counts["due"][4]) == (5000, "2019-03-01")
