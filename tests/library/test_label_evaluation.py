"""Scores of labels, and cross-validation."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from annotator.formats.reading import read_paths
from segmenters import SatzwerkError, labels
from segmenters.labels import evaluation, scoring
from segmenters.labels.scoring import LabelScore
from segmenters.labels.target import Target
from tests.library.label_samples import FACTS, SCHEME, decision, record_of

RECORDS = [decision(number, with_test=number < 5) for number in range(15)]


def crossvalidate(method="majority", settings=None, records=RECORDS, **options):
    return labels.crossvalidate(records, method, settings, layer="steps", scheme=SCHEME, **options)


def folds_of(result):
    return {document["name"]: document["fold"] for document in result["documents"]}


def test_scores_add_up_and_equal_those_of_scikit_learn():
    gold, chosen = np.random.default_rng(0).random((2, 200, 3)) < 0.3
    target = Target("layer", False, {name: [name] for name in "abc"})
    documents = [scoring.score(gold[part], chosen[part]) for part in (slice(70), slice(70, None))]
    assert documents[0][0] + documents[1][0] == LabelScore.of(gold[:, 0], chosen[:, 0])
    first, _, _, anything, macro = scoring.rows(target, [documents])
    for row, answers, average in [
        (first, (gold[:, 0], chosen[:, 0]), "binary"),
        (anything, (gold.any(axis=1), chosen.any(axis=1)), "binary"),
        (macro, (gold, chosen), "macro"),
    ]:
        expected = precision_recall_fscore_support(*answers, average=average)[:3]
        assert (row["precision"], row["recall"], row["f1"]) == pytest.approx(expected)
    assert first["accuracy"] == pytest.approx(accuracy_score(gold[:, 0], chosen[:, 0]))


def test_a_label_that_is_never_found_scores_zero_and_one_that_never_occurs_is_undefined():
    result = labels.crossvalidate(RECORDS, "majority", layer="part", scheme=SCHEME)
    facts, _, unused, *_ = result["scores"]
    assert (facts["precision"], facts["f1"], facts["reason"]) == (0, 0, None)
    assert unused["f1"] is None
    assert unused["reason"]


def test_folds_are_stratified_seeded_and_the_same_for_every_method():
    dealt = folds_of(crossvalidate())
    assert sorted(dealt[f"decision-{number}"] for number in range(5)) == [0, 1, 2, 3, 4]
    assert folds_of(crossvalidate("rules", records=RECORDS[::-1])) == dealt
    assert folds_of(crossvalidate(seed=1)) != dealt


def test_given_folds_are_followed_and_no_model_sees_its_test_documents(monkeypatch):
    records = [replace(record, meta={"fold": number % 3}) for number, record in enumerate(RECORDS)]
    seen, train = [], evaluation.train

    def spy(training, *arguments, **options):
        seen.append({record.meta["fold"] for record in training})
        return train(training, *arguments, **options)

    monkeypatch.setattr(evaluation, "train", spy)
    assert folds_of(crossvalidate(records=records)) == {r.name: r.meta["fold"] for r in records}
    assert seen == [{1, 2}, {0, 2}, {0, 1}]


def test_the_result_is_json_with_strips_for_each_document_worst_first():
    result = crossvalidate("rules", {"rules": ["aim: Ziel"]})
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert [document["errors"] for document in result["documents"]] == [2] * 5 + [0] * 10
    worst = result["documents"][0]
    text = next(record.text for record in RECORDS if record.name == worst["name"])
    sentences = [text[start:end] for start, end in worst["sentences"]]
    strips = worst["labels"]["test"]
    assert strips["predicted"] == strips["probability"] == ["Ziel" in sentence for sentence in sentences]
    assert strips["gold"] == ["Grundrecht" not in sentence for sentence in sentences]


def test_documents_with_nothing_in_scope_take_no_part():
    outside = [record_of(f"facts-{count}", FACTS * count) for count in (1, 2)]
    assert folds_of(crossvalidate(records=RECORDS + outside)) == folds_of(crossvalidate())
    with pytest.raises(SatzwerkError, match="No sentence lies in the scope"):
        crossvalidate(records=outside)


def test_an_unknown_target_names_the_labels():
    with pytest.raises(SatzwerkError, match="Choose one of: aim, necessity, test"):
        crossvalidate(settings={"target": "balancing"})


def test_on_real_decisions_the_default_beats_the_svc(corpora):
    records = list(read_paths([corpora / "labels/german-decision-parts.jsonl"], print))
    short = [replace(record, meta={}) for record in records if len(record.boundaries) < 60]
    svc, default = (
        labels.crossvalidate(short, method, layer="part", fold_count=2)["scores"][-1]["f1"]
        for method in ("svc", "context")
    )
    assert default > svc + 0.03
