"""The alternative annotator test, against its definition worked out with statsmodels."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

from segmenters.scoring.alternative_annotator import Duels, duels_of, outcome_of
from segmenters.scoring.resampling import CountTable


@pytest.mark.parametrize("margin", [0.1, 0.2])
def test_it_follows_the_definition(margin):
    outcomes = set()
    for seed in range(30):
        draw = np.random.default_rng(seed)
        truth = draw.integers(3, size=80)
        errors = [0.05 + seed / 100, *draw.uniform(0.05, 0.3, 5)]
        model, *people = (np.where(draw.random(80) < share, (truth + 1) % 3, truth) for share in errors)
        duels, p_values, advantages = {}, [], []
        for at, own in enumerate(people):
            others = np.delete(people, at, axis=0)
            of_model, of_person = (others == model).mean(0), (others == own).mean(0)
            duels[at] = duels_of(list(zip(of_model, of_person, strict=True)))
            leads = 1.0 * (of_person >= of_model) - (of_model >= of_person)
            p_values.append(DescrStatsW(leads).ttest_mean(margin, "smaller")[1])
            advantages.append((of_model >= of_person).mean())
        found = outcome_of(duels, margin)
        assert found.beaten == np.flatnonzero(multipletests(p_values, 0.05, "fdr_by")[0]).tolist()
        assert found.advantage == pytest.approx(np.mean(advantages))
        outcomes.add(found.passed)
    assert outcomes == {True, False}


def test_it_needs_three_people_with_thirty_items_and_copes_with_no_variance():
    assert outcome_of({1: Duels(30), 2: Duels(30), 3: Duels(29)}, 0.15) is None
    found = outcome_of({1: Duels(won=30), 2: Duels(tied=30), 3: Duels(lost=30), 4: Duels(5)}, 0.15)
    assert (found.people, found.beaten, found.passed) == ([1, 2, 3], [1, 2], True)


def test_a_contrast_draws_both_sides_of_a_document_together():
    table = CountTable()
    for right in range(1, 9):
        table.append({"items": 10, "agreement": right})
        table.append({"items": 10, "agreement": right + 1})
    first, second, difference = table.contrast([(at, at + 1) for at in range(0, 16, 2)], "observed_agreement")
    assert (first.value, second.value) == (0.45, 0.55) and first.high - first.low > 0.2
    assert difference == (-0.1, -0.1, -0.1)
