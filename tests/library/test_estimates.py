import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import confint_proportions_2indep

import segmenters
from benchmarks.simulated_corpora import SETTINGS, WIDTHS, counts, simulate
from segmenters.scoring.estimates import coded_for, combine


@pytest.mark.parametrize("name", SETTINGS)
def test_the_interval_holds_the_truth_and_a_model_narrows_it(name):
    held, width = simulate(SETTINGS[name], 400)
    assert held >= 0.92 and width <= WIDTHS.get(name, 1.1)


def test_the_value_is_that_of_a_weighted_regression_at_the_corpus_mean():
    random = np.random.default_rng(1)
    gold, predicted = counts(random)
    chances = 0.03 + 0.05 * (predicted > 2)
    drawn = random.random(len(gold)) < chances
    fitted = sm.WLS(gold[drawn], sm.add_constant(predicted[drawn]), 1 / chances[drawn]).fit()
    found = segmenters.estimate(predicted, np.where(drawn, gold, None), chances=chances)
    assert found.value == pytest.approx(fitted.predict([1, predicted.mean()])[0])
    assert found.gold_only == pytest.approx(np.average(gold[drawn], weights=1 / chances[drawn]))
    assert found.model_only == pytest.approx(predicted.mean())


def sample(ones, zeros, uncoded=100_000):
    return segmenters.estimate(None, [1] * ones + [0] * zeros + [None] * uncoded)


def test_a_sample_without_any_case_gives_the_rule_of_three():
    found = sample(0, 100)
    assert (found.value, found.low, found.high) == (0, 0, pytest.approx(0.03, abs=0.001))


def test_a_difference_agrees_with_newcombe_s_interval():
    found = combine([sample(56, 14), sample(48, 32)], [1, -1])
    assert (found.low, found.high) == pytest.approx(
        confint_proportions_2indep(56, 70, 48, 80, "newcomb"), abs=0.015
    )


def test_with_everything_coded_there_is_no_doubt():
    found = segmenters.estimate([1, 1, 1], [1, 0, 0.5])
    assert (found.value, found.low, found.high, found.reason) == (0.5, 0.5, 0.5, None)


def test_documents_picked_by_hand_count_for_themselves_alone():
    gold = [1] * 50 + [0] * 20 + [None] * 30
    assert segmenters.estimate(None, gold, [1] * 50 + [0.4] * 50).value == 0.5


@pytest.mark.parametrize(
    ("gold", "chances", "value", "reason"),
    [
        ([], None, None, "No document"),
        ([None] * 9, None, None, "No document"),
        ([1, 0] + [None] * 20, None, 0.5, "at least 10"),
        ([1, None], [1, 0.5], None, "random sample"),
        ([1, None], [0.5, 0], None, "no chance"),
        ([7] * 10 + [None], None, 7, "one value"),
    ],
)
def test_too_little_gold_gives_no_interval_but_the_reason(gold, chances, value, reason):
    found = segmenters.estimate([0] * len(gold), gold, chances)
    assert (found.value, found.low, found.high) == (
        pytest.approx(value),
        None,
        None,
    ) and reason in found.reason


@pytest.mark.parametrize(
    "lists",
    [([1], [1, 0]), ([None, 1], [1, 0]), (["x"], [1]), ([1], [np.inf]), ([1], [1], [0]), ([1], [1], [2])],
)
def test_impossible_input_is_refused(lists):
    with pytest.raises(segmenters.SatzwerkError):
        segmenters.estimate(*lists)


def test_the_planned_number_reaches_the_margin():
    needed = coded_for(sample(20, 20, 960), 0.05)
    found = sample(needed // 2, needed - needed // 2, 1000 - needed)
    assert (found.high - found.low) / 2 == pytest.approx(0.05, abs=0.004)
