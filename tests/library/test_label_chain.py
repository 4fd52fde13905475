"""The chain of the default label method, against sums over all paths."""

import random
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import softmax

import segmenters
from segmenters import labels
from segmenters.labels import chain, neighbours, tuning
from segmenters.labels.chain import Chain, Evidence
from segmenters.labels.linear import Linear
from tests.library.label_samples import FACTS, PLAIN, SCHEME, record_of


def random_evidence(rng, lengths, classes):
    rows = sum(lengths)
    opens = np.concatenate([np.arange(length) == 0 for length in lengths])
    shapes = [(rows, 2), (rows, classes, 1), (rows, classes, 2)]
    return Evidence(*(rng.normal(size=shape) for shape in shapes), opens)


def paths_of(model, evidence, rows):
    """Each path through these rows, and its probability."""
    own = model.emissions(evidence.own)
    leave, enter = evidence.leaving @ model.leaving, evidence.entering @ model.entering

    def score(path):
        changes = [
            (row, *pair) for row, pair in zip(rows[1:], pairwise(path), strict=True) if pair[0] != pair[1]
        ]
        return own[rows, path].sum() + sum(
            model.changes[old, new] + leave[row, old] + enter[row, new] for row, old, new in changes
        )

    paths = [*product(range(len(model.changes)), repeat=len(rows))]
    return dict(zip(paths, softmax([*map(score, paths)]), strict=True))


def sequences(evidence):
    return np.split(np.arange(len(evidence.opens)), np.flatnonzero(evidence.opens)[1:])


@pytest.mark.parametrize("seed", range(8))
def test_its_probabilities_are_sums_over_all_paths(seed):
    rng, classes = np.random.default_rng(seed), 2 + seed % 2
    evidence = random_evidence(rng, rng.integers(1, 6, size=4).tolist(), classes)
    weights, bias, *rest = (
        rng.normal(size=shape) for shape in [(2, classes), classes, (classes, classes), 1, 2]
    )
    model, expected = Chain(Linear(weights, bias), *rest), np.zeros((len(evidence.own), classes))
    for rows in sequences(evidence):
        for path, probability in paths_of(model, evidence, rows).items():
            expected[rows, path] += probability
    np.testing.assert_allclose(np.exp(model(evidence)), expected, atol=1e-9)


def test_it_finds_the_chain_that_drew_its_gold():
    rng = np.random.default_rng(0)
    changes = np.array([[0, -2.0], [-1.0, 0]])
    true = Chain(Linear(np.zeros((2, 2)), np.zeros(2)), changes, np.array([1.0]), np.array([-0.5, 1.5]))
    evidence, gold = random_evidence(rng, [4] * 1500, 2), []
    for rows in sequences(evidence):
        paths = paths_of(true, evidence, rows)
        gold += rng.choice([*paths], p=[*paths.values()]).tolist()
    found = chain.fit(evidence, np.array(gold))
    np.testing.assert_allclose([*found.leaving, *found.entering], [1, -0.5, 1.5], atol=0.15)
    np.testing.assert_allclose([found.changes[0, 1], found.changes[1, 0]], [-2, -1], atol=0.25)


def test_a_very_long_document_with_extreme_scores_keeps_its_probabilities():
    evidence = random_evidence(np.random.default_rng(0), [5000], 3)
    model = Chain(
        Linear(np.full((2, 3), [-900, 0, 900.0]), np.zeros(3)),
        np.full((3, 3), -400.0),
        *map(np.array, ([300.0], [300.0, -300])),
    )
    np.testing.assert_allclose(np.exp(model(evidence)).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("layer", ["part", "steps"])
def test_the_default_carries_a_label_between_the_numbers_that_alone_show_its_edges(layer):
    def document(number):
        sizes = random.Random(number).sample(range(5, 40), 3)
        marks = [("facts", []), ("merits", ["aim"]), ("facts", [])]
        sentences = [
            (f"{heading * (at == 0)} {PLAIN[0]}".strip(), *mark)
            for heading, size, mark in zip(["1", "2", "3"], sizes, marks, strict=True)
            for at in range(size)
        ]
        return record_of(str(number), sentences)

    scheme = SCHEME | {"steps": replace(SCHEME["steps"], scope=None)}
    model = segmenters.train([*map(document, range(12))], layer=layer, scheme=scheme)
    scores = labels.evaluate(labels.load(model), map(document, range(12, 22)))["scores"]
    assert [row["f1"] for row in scores if row["label"] in ("merits", "aim")] == [1]


@pytest.mark.parametrize("examples", [1, 6, 12])
@pytest.mark.parametrize(("layer", "label"), [("part", "facts"), ("steps", "aim")])
def test_a_label_that_one_document_alone_has_stays_on_its_sentences(layer, label, examples):
    others = [(text, "merits", []) for text, *_ in [PLAIN, *FACTS]]
    dissent = [("Abweichende Meinung des Richters", "facts", ["aim"])] * examples

    def document(number):
        around = random.Random(number).choices(others, k=20)
        return record_of(str(number), [*around[:10], *dissent * (number == 0), *around[10:]])

    scheme = SCHEME | {"steps": replace(SCHEME["steps"], scope=None)}
    model = labels.load(segmenters.train([*map(document, range(12))], layer=layer, scheme=scheme))
    found = [
        [at for at, one in enumerate(model.predict(document(number))) if label in one.labels]
        for number in (0, 20)
    ]
    assert found == [[*range(10, 10 + examples)], []]


def test_a_steady_threshold_from_a_sample_comes_closer_to_the_best_f1_of_the_whole():
    rng = np.random.default_rng(0)
    chances = rng.beta(0.2, 2, 100_000)
    gold = rng.random(len(chances)) < chances

    def f1(threshold):
        return 2 * (gold & (chances >= threshold)).sum() / (gold.sum() + (chances >= threshold).sum())

    def loss(rule):
        found = [rule(chances[rows], gold[rows]) for rows in np.arange(100_000).reshape(-1, 4000)]
        return max(map(f1, np.arange(0.05, 1, 0.01))) - np.mean([*map(f1, found)])

    assert loss(tuning.steady_threshold) < loss(tuning.best_threshold) / 2


def test_timid_probabilities_do_not_put_everything_above_the_threshold():
    gold = np.array([True] * 12 + [False] * 8 + [True] * 8 + [False] * 72)
    timid = np.where(np.arange(100) < 20, 0.4, 0.35)  # half the best F1 is 0.3
    assert 0.35 < tuning.steady_threshold(timid, gold) < 0.4


def test_a_score_is_compared_with_its_document_s_best_only_where_that_is_above_zero():
    scores = np.array([[0.5, -0.25], [2.0, -1.0], [-1.0, -0.5]])
    assert neighbours.behind_the_best(scores).tolist() == [[-1.5, -0.25], [0, -1], [-3, -0.5]]
