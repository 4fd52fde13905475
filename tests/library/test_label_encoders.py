"""The parts of the neural label methods."""

import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import segmenters
from segmenters import SatzwerkError, labels
from segmenters.labels.frozen import pretrained
from segmenters.method import LABELS
from segmenters.text.record import Record
from tests.library.label_samples import PLAIN, SCHEME, TEST, TRAIN, export_to_onnx, record_of, write_tiny_bert
from tests.server import ROOT

torch = pytest.importorskip("torch", reason="needs the extra `neural`")


@pytest.fixture
def bert(tmp_path):
    return write_tiny_bert(tmp_path / "bert")


def train(method, **settings):
    return segmenters.train(TRAIN, method, settings, layer="part")


def test_sentence_vectors_are_means_weighted_by_frequency(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 2\nklage 1 0\nZiel 0 1\nneu 2 2\n", encoding="utf-8")
    record = Record("one", "Klage Klage Klage Ziel", boundaries=[], labels={"part": [(0, 22, "facts")]})
    model = segmenters.train(
        [record], "svc-vectors", {"vectors": str(tmp_path / "vectors.txt")}, layer="part"
    )
    found = labels.load(model).encoder.encode(["Klage und Ziel", "neu", "nichts"])
    np.testing.assert_allclose(found, [[0.001 / 0.751 / 2, 0.001 / 0.251 / 2], [2, 2], [0, 0]], rtol=1e-5)


def test_a_crf_gives_marginal_probabilities():
    from segmenters.labels.layers import Crf

    torch.manual_seed(0)
    output, scores = Crf(1, 2), torch.randn(3, 1, 2)
    expected = torch.zeros(3, 2)
    with torch.no_grad():
        for path in product([0, 1], repeat=3):
            expected[range(3), path] += (-3 * output.loss(scores, torch.tensor(path)[:, None])).exp()
        np.testing.assert_allclose(output.decide(scores)[0][:, 0], expected, atol=1e-5)


def test_frozen_vectors_come_from_the_cache_folder(bert, tmp_path, monkeypatch):
    from segmenters.labels import frozen
    from segmenters.labels.bert import Bert

    settings = {"bert": bert, "epochs": 1, "cache": str(tmp_path / "cache")}
    first = train("bert", **settings)
    frozen._remembered.clear()
    monkeypatch.setattr(Bert, "forward", lambda *arguments: pytest.fail("encoded again"))
    assert train("bert", **settings).files == first.files


def test_a_frozen_model_refuses_another_encoder_and_a_fine_tuned_one_holds_its_own(bert):
    frozen, tuned = (train("bert", bert=bert, epochs=1, fine_tune=flag) for flag in (False, True))
    before = labels.load(tuned).predict(TEST[0])
    original, changed = (
        model.embeddings.word_embeddings.weight.clone()
        for model in (labels.load(frozen).encoder.bert.model, labels.load(tuned).encoder.model)
    )
    assert not torch.allclose(original, changed)
    write_tiny_bert(bert, seed=1)
    assert labels.load(tuned).predict(TEST[0]) == before
    with pytest.raises(SatzwerkError, match="has changed since"):
        labels.load(frozen)


def test_fine_tuning_keeps_no_hidden_states_of_a_long_document(bert):
    from segmenters.labels.bert import Bert

    encoder, kept = Bert.pretrained({"bert": bert, "max_tokens": 128}).train(), []
    sentences = encoder.prepare(["Die Klägerin betreibt einen Laden"] * 3000)
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: kept.append(tensor.numel()), lambda _: None):
        assert encoder(sentences).requires_grad
    assert sum(kept) < 3 * sum(map(len, sentences))  # the tokens and their masks


@pytest.mark.parametrize(("method", "advice"), [("bert", "safetensors"), ("context-onnx", "onnx/model.onnx")])
def test_a_folder_without_an_encoder_is_refused_with_advice(tmp_path, method, advice):
    pytest.importorskip("onnxruntime", reason="needs the extra `onnx`")
    with pytest.raises(SatzwerkError, match=f"cannot be loaded.*{advice}"):
        train(method, bert=str(tmp_path))


@pytest.mark.parametrize(
    ("settings", "tolerance"), [({"onnx_file": "onnx/model.onnx"}, 1e-5), ({"bfloat16": True}, 0.05)]
)
def test_onnx_and_rounded_numbers_give_the_vectors_of_torch(bert, settings, tolerance):
    pytest.importorskip("onnxruntime", reason="needs the extra `onnx`")
    texts = ["Die Klägerin", "", "Ein milderes Mittel fehlt " * 20, "Ziel", "Das Grundrecht ist berührt"] * 30
    plain = {"bert": export_to_onnx(bert), "max_tokens": 20}
    expected, found = (pretrained(one).encode(texts) for one in (plain, plain | settings))
    np.testing.assert_allclose(found, expected, atol=tolerance)


def test_an_onnx_model_runs_without_torch_and_refuses_another_encoder(bert, tmp_path):
    pytest.importorskip("onnxruntime", reason="needs the extra `onnx`")
    segmenters.save(train("context-onnx", bert=export_to_onnx(bert), max_tokens=20), tmp_path / "model")
    script = "import sys, segmenters.labels as l; l.load(sys.argv[1]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True, cwd=ROOT)
    export_to_onnx(write_tiny_bert(bert, seed=1))
    with pytest.raises(SatzwerkError, match="has changed since"):
        labels.load(tmp_path / "model")


def test_the_paper_preset_has_its_settings_and_passes_each_method_s_checks():
    methods = segmenters.methods(LABELS)
    settled = {name: method.settle({"preset": "paper"}) for name, method in methods.items() if method.presets}
    assert all(methods[name].settle(settings) == settings for name, settings in settled.items())
    winner = settled["bert-bilstm-crf"]
    assert (winner["bert"], winner["fine_tune"]) == ("dbmdz/bert-base-german-uncased", True)
    assert (winner["epochs"], winner["bert_learning_rate"], settled["bilstm"]["epochs"]) == (50, 5e-6, 200)


@pytest.mark.parametrize("settings", [{}, {"fine_tune": True, "epochs": 10, "bert_learning_rate": 0.01}])
def test_an_encoder_tells_apart_what_the_word_counts_cannot(tmp_path, settings):
    # The counts fold letter case, except at a sentence's ends.
    alike = [
        (f"Das ist hier nun ein {word} für uns alle", "merits", steps)
        for word, steps in [("Ziel", ["aim"]), ("ziel", [])]
    ]
    records = [record_of(str(seed), random.Random(seed).choices(alike, (1, 2), k=30)) for seed in range(14)]
    bert = write_tiny_bert(tmp_path, texts=[records[0].text])

    def f1(method, **settings):
        model = segmenters.train(records[:10], method, settings, layer="steps", scheme=SCHEME)
        return labels.evaluate(labels.load(model), records[10:])["scores"][0]["f1"]

    assert f1("context-encoder", bert=bert, **settings) == 1
    assert f1("context") < 0.7


def test_an_encoder_tells_where_a_passage_begins_and_ends(tmp_path):
    def document(number):
        before, inside, after = random.Random(number).sample(range(5, 40), 3)
        sentences = [("Das ist hier nun ein ziel für uns alle", "merits", [])] * (before + inside + after)
        sentences[before : before + inside] = [(*sentences[0][:2], ["aim"])] * inside
        for at, word in ((before, "Ziel"), (before + inside, "ZIEL")):
            sentences[at] = (sentences[at][0].replace("ziel", word), *sentences[at][1:])
        return record_of(str(number), sentences)

    def f1(method, **settings):
        model = segmenters.train([*map(document, range(30))], method, settings, layer="steps", scheme=SCHEME)
        return labels.evaluate(labels.load(model), map(document, range(30, 40)))["scores"][0]["f1"]

    assert f1("context-encoder", bert=write_tiny_bert(tmp_path, texts=[document(0).text])) > 0.97
    assert f1("context") < 0.9


def test_fine_tuning_under_the_default_stores_only_what_learned_and_refuses_another_encoder(bert):
    model = train("context-encoder", bert=bert, fine_tune=True)
    assert b"embeddings" not in b"".join(model.files.values())
    write_tiny_bert(bert, seed=1)
    with pytest.raises(SatzwerkError, match="has changed since"):
        labels.load(model)


def test_sequence_carries_a_label_through_a_passage_that_only_its_edges_show(bert):
    def document(number):
        before, inside, after = random.Random(number).sample(range(5, 40), 3)
        passage = [("Die Prüfung beginnt", "merits", ["aim"]), *[(*PLAIN[:2], ["aim"])] * inside]
        closing = ("Die Prüfung endet", "merits", [])
        return record_of(str(number), [*[PLAIN] * before, *passage, closing, *[PLAIN] * after])

    def f1(method, **settings):
        model = segmenters.train([*map(document, range(12))], method, settings, layer="steps", scheme=SCHEME)
        scores = labels.evaluate(labels.load(model), map(document, range(12, 22)))["scores"]
        return next(row["f1"] for row in scores if row["label"] == "aim")

    assert f1("sequence", bert=bert, repeats=1) > 0.97 > f1("svc")


@pytest.mark.parametrize("fine_tune", [False, True])
def test_a_chain_from_before_the_latest_evidence_runs_as_it_did(bert, monkeypatch, fine_tune):
    from safetensors import torch as tensors

    from segmenters.labels import context, fine_tuned

    views, columns = context._views, context._columns
    with monkeypatch.context() as earlier:
        earlier.setattr(context, "_views", lambda settings: views(settings)[:5])
        earlier.setattr(context, "_columns", lambda *arguments: columns(*arguments)[:-3])
        earlier.setattr(fine_tuned, "_LOWEST", -6.0)
        settings = {"bert": bert, "fine_tune": fine_tune}
        model = segmenters.train(TRAIN, "context-encoder", settings, layer="steps", scheme=SCHEME)
        before = labels.load(model).predict(TEST[0])
    if fine_tune:
        weights = tensors.load(model.files["tuned.safetensors"])
        del weights["lowest"]
        model.files["tuned.safetensors"] = tensors.save(weights)
    assert "meaning_cuts.safetensors" not in model.files
    assert labels.load(model).predict(TEST[0]) == before
