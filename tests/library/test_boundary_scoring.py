"""The scorer, the folds, and boundaries that a source's markup settles."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import segmenters
from segmenters import Record, SatzwerkError
from segmenters.scoring import crossvalidation
from segmenters.scoring.boundaries import Counts, Score, by_type, compare
from segmenters.scoring.folds import folds
from segmenters.sentences.suggesting import suggest
from tests.library.sentence_samples import TRAIN

gap_lists = st.sets(st.integers(1, 40)).map(sorted)


def test_strict_and_lenient_counts_of_a_known_case():
    score = compare([3, 9, 10, 30], [3, 11, 20])
    assert (score.strict, score.lenient) == (Counts(1, 3, 2), Counts(2, 2, 1))
    assert (score.lenient.precision, score.lenient.recall, score.lenient.f1) == (2 / 4, 2 / 3, 4 / 7)


def test_a_measure_without_boundaries_is_undefined():
    assert compare([], []).strict.f1 is None
    assert (compare([], [4]).strict.precision, compare([], [4]).strict.f1) == (None, 0)


@given(gap_lists, gap_lists, gap_lists, gap_lists)
def test_two_documents_add_up_to_their_concatenation(found, gold, more_found, more_gold):
    whole = compare(found + [gap + 99 for gap in more_found], gold + [gap + 99 for gap in more_gold])
    assert compare(found, gold) + compare(more_found, more_gold) == replace(whole, documents=2)
    assert whole.lenient.right >= whole.strict.right


def test_the_types_add_up_to_all():
    records = [Record("a", "", {"type": "law"}), Record("b", "", {"type": "law"}), Record("c", "")]
    table = by_type(records, [compare([1], [1]), compare([1], [7]), compare([], [2])])
    assert list(table) == ["law", "no type", "all"]
    assert table["law"] + table["no type"] == table["all"] == Score(Counts(1, 1, 2), Counts(1, 1, 2), 3)


def test_folds_part_the_documents_and_spread_each_stratum():
    dealt = folds(TRAIN)
    assert sorted(index for fold in dealt for index in fold) == list(range(10))
    assert all(
        Counter(TRAIN[index].meta["type"] for index in fold) == {"law": 1, "terms": 1} for fold in dealt
    )
    assert all(sum(index < 5 for index in fold) == 1 for fold in folds(TRAIN, strata=[0] * 5 + [1] * 5))


def test_folds_depend_on_the_seed_and_not_on_the_order():
    def names(records, seed):
        return [{records[index].name for index in fold} for fold in folds(records, seed=seed)]

    assert names(TRAIN, 1) == names(TRAIN[::-1], 1) != names(TRAIN, 2)


def test_folds_follow_meta_fold():
    records = [
        replace(record, meta={"fold": fold}) for record, fold in zip(TRAIN, [10, 0, 2, 0], strict=False)
    ]
    assert folds(records) == [[1, 3], [2], [0]]
    assert folds([*records, TRAIN[2]]) == [[1, 3], [2, 4], [0]]


def test_copies_of_a_text_share_a_fold_and_one_text_is_too_few():
    assert sorted(folds([TRAIN[0], TRAIN[1], TRAIN[0]])) == [[0, 2], [1]]
    with pytest.raises(SatzwerkError, match="at least two folds"):
        folds([TRAIN[0], TRAIN[0]])


def test_crossvalidation_scores_each_document_once_with_a_model_that_has_not_seen_it(monkeypatch):
    cards = []
    monkeypatch.setattr(
        crossvalidation, "load", lambda model: cards.append(model.card) or segmenters.load(model)
    )
    dealt = folds(TRAIN, 3)
    scores = crossvalidation.crossvalidate(TRAIN, dealt, "punkt")
    assert [score.strict.right + score.strict.missed for score in scores] == [
        len(r.boundaries) for r in TRAIN
    ]
    for card, fold in zip(cards, dealt, strict=True):
        assert [index for index, record in enumerate(TRAIN) if not card.has_seen(record.text)] == fold


def test_markup_overrules_the_model_both_ways():
    record = Record("a", "Titel Es gilt. Sie zahlt. Er nicht.")
    assert suggest(segmenters.load("rules"), record) == [13, 24]
    assert suggest(segmenters.load("rules"), replace(record, settled={5: True, 13: False})) == [5, 24]
