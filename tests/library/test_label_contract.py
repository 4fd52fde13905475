"""What every label method must do, for a single choice, for several labels and for a derived one."""

from dataclasses import replace
from functools import cache

import pytest

import segmenters
from segmenters import labels
from segmenters.method import LABELS
from segmenters.text.record import Record
from tests.library.label_samples import (
    FACTS,
    PLAIN,
    RULES,
    SCHEME,
    TEST,
    TRAIN,
    export_to_onnx,
    record_of,
    write_tiny_bert,
)

METHODS = segmenters.methods(LABELS)
VARIANTS = {name: (name, {}) for name in METHODS}
VARIANTS |= {
    f"{name}, fine-tuned": (name, {"fine_tune": True}) for name in ("bert-bilstm-crf", "context-encoder")
}
TASKS = {"single": ("part", ""), "multi": ("steps", ""), "derived": ("steps", "test")}
NAMES = {"single": ["facts", "merits", "unused"], "multi": ["aim", "necessity", "test"], "derived": ["test"]}
QUICK = {"epochs": 6, "learning_rate": 0.02, "vector_size": 16, "vector_epochs": 3, "repeats": 1}

each_task = pytest.mark.parametrize("task", TASKS)
pytestmark = pytest.mark.parametrize("variant", VARIANTS)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    tiny_bert = cache(lambda: write_tiny_bert(tmp_path_factory.mktemp("bert")))
    tiny_onnx = cache(lambda: export_to_onnx(tiny_bert()))

    def trained(variant, task, records=TRAIN, **options):
        name, settings = VARIANTS[variant]
        method, (layer, target) = METHODS[name], TASKS[task]
        if advice := method.missing():
            pytest.skip(advice)
        settings = QUICK | settings | {"target": target, "rules": RULES[layer]}
        if "bert" in method.settings:
            settings["bert"] = tiny_bert()
        if "onnx_file" in method.settings:
            settings |= {"bert": tiny_onnx(), "max_tokens": 30}
        settings = {key: value for key, value in settings.items() if key in method.settings}
        return segmenters.train(records, name, settings, layer=layer, scheme=SCHEME, **options)

    return trained


@pytest.fixture(scope="module")
def model(train):
    return cache(train)


@each_task
def test_it_learns_the_samples(model, variant, task):
    scores = labels.evaluate(labels.load(model(variant, task)), TEST)["scores"]
    found = [row["f1"] for row in scores if row["kind"] == "label" and row["label"] != "unused"]
    assert min(found) == 0 if variant == "majority" else min(found) >= 0.8


@each_task
def test_each_sentence_in_scope_gets_a_probability_for_each_label(model, variant, task):
    record = TEST[0]
    found = labels.load(model(variant, task)).predict(record)
    merits = [mark[:2] for mark in record.labels["part"] if mark[2] == "merits"]
    if task == "single":
        assert len(found) == len(record.boundaries) + 1
        assert all(len(one.labels) <= 1 and sum(one.probabilities.values()) < 1.001 for one in found)
    else:
        assert [(one.start, one.end) for one in found] == merits
    for one in found:
        assert list(one.probabilities) == NAMES[task]
        assert all(type(value) is float and 0 <= value <= 1 for value in one.probabilities.values())
        assert set(one.labels) <= set(NAMES[task][:2])


def test_a_saved_model_predicts_the_same_without_looking_at_gold(model, variant, tmp_path):
    segmenters.save(model(variant, "single"), tmp_path / "model")
    expected = labels.load(model(variant, "single")).predict(TEST[0])
    assert labels.load(tmp_path / "model").predict(replace(TEST[0], labels={})) == expected


def test_the_seed_fixes_the_model_and_progress_only_rises(train, model, variant):
    heard = []
    again = train(variant, "derived", progress=lambda fraction, *rest: heard.append(fraction))
    assert again.files == model(variant, "derived").files
    assert heard == sorted(heard)


def test_it_copes_with_odd_documents(model, variant):
    classifier = labels.load(model(variant, "multi"))
    assert classifier.predict(Record("empty", "", boundaries=[])) == []
    assert classifier.predict(Record("signs", " ?! ", boundaries=[])) == []
    assert classifier.predict(TEST[0], scope=[]) == []
    assert len(classifier.predict(Record("unknown", "🙂 Ωμέγα " * 300, boundaries=[]))) == 1


@pytest.mark.parametrize(("task", "sentences"), [("single", FACTS[:1]), ("multi", [PLAIN] * 2)])
def test_it_trains_on_next_to_nothing(train, variant, task, sentences):
    record = record_of("little", sentences)
    found = labels.load(train(variant, task, [record])).predict(record)
    assert [one.labels for one in found] == ([["facts"]] if task == "single" else [[], []])
