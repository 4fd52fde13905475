"""The measures against published values and independent libraries."""

import json
import random
from collections import Counter
from itertools import accumulate, combinations, pairwise

import numpy as np
import pytest
import segeval
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from statsmodels.stats import inter_rater

from segmenters.scoring import counting, resampling

GAPS = st.sets(st.integers(1, 29), min_size=1, max_size=12).map(sorted)


def rated(items):
    return counting.of_ratings(Counter(map(tuple, items)))


def cut(pairs, tolerance):
    counts = {}
    for left, right in pairs:
        counting.add(counts, counting.of_boundaries(frozenset(left), frozenset(right), tolerance))
    return counts


def value(counts, measure):
    return resampling.estimate([counts], [measure])[measure].value


def task(items):
    return AnnotationTask(
        [(r, i, v) for i, item in enumerate(items) for r, v in enumerate(item) if v is not None]
    )


def random_items(seed, raters, missing=0.0):
    draw = random.Random(seed)
    truths = draw.choices("abcd", [8, 4, 2, 1], k=60)
    return [
        [None if draw.random() < missing else draw.choice([truth, truth, *"abcd"]) for _ in range(raters)]
        for truth in truths
    ]


def test_the_textbooks_nominal_tables_give_their_published_values(corpora):
    names = {
        "fleiss_kappa": "fleiss_kappa",
        "cohen_kappa": "cohen_kappa",
        "alpha_nominal": "krippendorff_alpha",
    }
    tables = [
        t
        for t in json.loads((corpora / "agreement/textbook-tables.json").read_bytes())
        if t["measure"] in names
    ]
    assert len(tables) == 6
    for table in tables:
        assert value(rated(table["items"]), names[table["measure"]]) == pytest.approx(
            table["expected"], abs=0.0006
        )


@pytest.mark.parametrize("seed", range(8))
def test_kappa_and_alpha_match_statsmodels_and_nltk(seed):
    items = random_items(seed, raters=2 + seed % 4)
    table = inter_rater.aggregate_raters(np.array(items))[0]
    assert value(rated(items), "fleiss_kappa") == pytest.approx(inter_rater.fleiss_kappa(table))
    assert value(rated(items), "fleiss_kappa") == pytest.approx(task(items).pi())
    assert value(rated(items), "observed_agreement") == pytest.approx(task(items).avg_Ao())
    pair = [item[:2] for item in items]
    assert value(rated(pair), "cohen_kappa") == pytest.approx(task(pair).kappa())
    gappy = random_items(seed, raters=4, missing=0.3)
    assert value(rated(gappy), "krippendorff_alpha") == pytest.approx(task(gappy).alpha())


def test_fleiss_kappa_weighs_each_item_alike_whatever_its_number_of_raters():
    # Observed (1 + 1/3) / 2. Shares of "a": (1 + 1/3) / 2, so chance is 5/9. A lone rating is ignored.
    counts = rated([("a", "a"), ("a", "b", "b"), ("b", None)])
    assert value(counts, "fleiss_kappa") == pytest.approx((2 / 3 - 5 / 9) / (1 - 5 / 9))


@given(GAPS, GAPS, st.integers(0, 4))
def test_boundary_similarity_matches_segeval(left, right, tolerance):
    masses = [tuple(b - a for a, b in pairwise([0, *gaps, 30])) for gaps in (left, right)]
    expected = segeval.boundary_similarity(*masses, n_t=tolerance + 1)
    assert value(cut([(left, right)], tolerance), "boundary_similarity") == pytest.approx(float(expected))


def test_pooled_boundary_similarity_gives_fourniers_published_value(corpora):
    folder = corpora / "agreement/segeval"
    coders = json.loads((folder / "hearst_1997_stargazer.json").read_bytes())["items"]["stargazer"]
    expected = json.loads((folder / "expected.json").read_bytes())["stargazer"]
    sheets = [list(accumulate(masses))[:-1] for masses in coders.values()]
    assert value(cut([sheets[:2]], 1), "boundary_similarity") == pytest.approx(expected["B(1,2)"])
    pooled = cut(combinations(sheets, 2), 1)
    assert value(pooled, "boundary_similarity") == pytest.approx(expected["actual_agreement_B"])


@given(GAPS, GAPS, st.integers(0, 3))
def test_lenient_is_never_below_strict(left, right, tolerance):
    counts = cut([(left, right)], tolerance)
    assert value(counts, "lenient_f1") >= value(counts, "strict_f1")


def test_moving_an_agreed_boundary_by_a_word_raises_no_f1():
    before, after = cut([([5, 10, 20], [5, 10, 30])], 2), cut([([5, 10, 20], [5, 11, 30])], 2)
    assert value(after, "strict_f1") < value(before, "strict_f1")
    assert value(after, "lenient_f1") == value(before, "lenient_f1")


def test_kappa_is_undefined_where_everyone_always_says_the_same():
    counts = rated([("a", "a", "a")] * 7)
    assert [value(counts, name) for name in ("fleiss_kappa", "krippendorff_alpha")] == [None, None]
    assert value(counts, "observed_agreement") == 1


def test_the_interval_is_that_of_resampling_whole_documents():
    documents = [random_items(seed, raters=3)[: 10 + 4 * seed] for seed in range(12)]
    found = resampling.estimate([rated(items) for items in documents], ["fleiss_kappa"])["fleiss_kappa"]
    tables = [
        np.array([[item.count(category) for category in "abcd"] for item in items]) for items in documents
    ]
    draw = random.Random(1)
    kappas = [inter_rater.fleiss_kappa(np.vstack(draw.choices(tables, k=12))) for _ in range(4000)]
    assert found.value == pytest.approx(inter_rater.fleiss_kappa(np.vstack(tables)))
    assert [found.low, found.high] == pytest.approx(np.quantile(kappas, [0.025, 0.975]), abs=0.006)
    assert (
        found == resampling.estimate([rated(items) for items in documents], ["fleiss_kappa"])["fleiss_kappa"]
    )


def test_intervals_need_five_documents_and_leave_out_undefined_resamples():
    plain, mixed = rated([("a", "a")]), rated([("a", "a"), ("b", "b")])
    assert resampling.estimate([mixed] * 4, ["fleiss_kappa"])["fleiss_kappa"] == (1, None, None)
    assert resampling.estimate([plain] * 4 + [mixed], ["fleiss_kappa"])["fleiss_kappa"] == (1, 1, 1)
