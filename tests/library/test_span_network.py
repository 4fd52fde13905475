"""The span network, the shipped model `legal-entities` and its recipe."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import segmenters
from annotator.formats import scheme_json
from segmenters import spans
from segmenters.spans.network.corpus import read_sentences
from segmenters.spans.tagging.tokens import Tokens
from segmenters.store.loading import SHIPPED_SPAN_MODELS, open_model
from tests.library.span_samples import TRAIN, record_of
from tests.library.test_label_commands import run

DECISION = record_of(
    "decision",
    "Gründe\n\n1\nDie Revision ist nach [GS § 543 Abs. 2 Satz 1 Nr. 2 ZPO] zulässig. Das [GRT Landgericht "
    "Köln] hat [GS Art. 12 Abs. 1 GG] verkannt (vgl. [RS BVerfGE 7, 198 <205>]; [RS BGH, Urteil vom 3. Mai "
    "2011 - XI ZR 373/08, NJW 2011, 2122 Rn. 14]).\n\n2\nAuch [EUN Art. 267 AEUV] hilft nicht.",
)


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="needs the extra `neural`")


@pytest.mark.parametrize("blank", [" ", "\u00a0", "  "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_shipped_model_reads_a_raw_decision(blank, line_end):
    text = DECISION.text.replace(" ", blank).replace("\n", line_end)
    found = spans.load("legal-entities").predict(text)
    expected = [(DECISION.text[start:end].split(), label) for start, end, label in DECISION.spans["entity"]]
    assert [(text[span.start : span.end].split(), span.label) for span in found] == expected


def test_the_shipped_model_is_small_fits_its_preset_and_needs_no_torch(tmp_path):
    assert sum(path.stat().st_size for path in SHIPPED_SPAN_MODELS["legal-entities"].iterdir()) < 10**7
    for preset in ("entities", "entities-de"):
        names = [label.name for label in scheme_json.load(preset)["entity"].labels]
        assert sorted(names) == spans.load("legal-entities").labels
    assert (spans.model_names(["GS", "own"]), spans.model_names(["own"])) == (["legal-entities"], [])
    (tmp_path / "note.txt").write_text("Das folgt aus § 5 Abs. 2 BGB.", encoding="utf-8")
    line = json.loads(run(f"label --model legal-entities {tmp_path / 'note.txt'}")[0])
    assert line["spans"] == {"entity": [[14, 28, "GS"]]}
    script = (
        "import sys; from segmenters import spans; spans.load('legal-entities').predict('§ 5 BGB'); "
        "assert not {'torch', 'django', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_numpy_gives_the_scores_of_torch_also_across_blocks(torch):
    from safetensors.numpy import load

    from segmenters.spans.network.layers import Batch, Layers

    model, tokens = open_model("legal-entities"), Tokens(DECISION.text * 20)
    network = spans.load(model).network
    expected = network.scores(tokens)
    layers = Layers(19, network.lexicon.vectors.shape[1]).eval()
    layers.start_from(load(model.files["weights.safetensors"]), {tag: tag for tag in range(77)})
    rows, traits = network.lexicon.look_up(tokens.strings())
    ones = np.ones(traits.shape, np.float32)
    batch = Batch(*map(torch.tensor, (traits, ones, network.lexicon.scaled(rows), tokens.gaps, ones[:, 0])))
    assert len(tokens) > 1024
    np.testing.assert_allclose(layers(batch).detach(), expected, atol=1e-3)


def test_fine_tuning_keeps_known_labels_and_learns_new_ones(torch):
    renamed = [
        replace(
            one,
            spans={"entity": [(a, b, name.replace("statute", "GS")) for a, b, name in one.spans["entity"]]},
        )
        for one in TRAIN
    ]
    tagger = spans.load(
        segmenters.train(renamed, settings={"epochs": 10}, layer="entity", start="legal-entities")
    )
    text = "Das Amtsgericht wendet Art. 103 Abs. 1 GG an."
    assert tagger.marks(segmenters.Record("new", text)) == (
        [(4, 15, "court"), (23, 41, "GS")],
        [(0, 1, "applies")],
    )


def test_the_recipe_reads_its_corpus_and_makes_a_model(torch, tmp_path):
    from segmenters.spans.network import recipe

    lines = 'So O|( O|" O|§ B-GS|5 I-GS|, I-GS|6 I-GS|BGB I-GS|" O|) O|. O||BGH B-GRT|BAG B-GRT||'
    (tmp_path / "train.conll").write_bytes((lines * 2).replace("|", "\r\n").encode())
    records = read_sentences(tmp_path / "train.conll", ordinary_spacing=True)
    assert (records[0].text, records[0].spans) == ('So ("§ 5, 6 BGB").', {"entity": [(5, 15, "GS")]})
    assert records[1].spans["entity"] == [(0, 3, "GRT"), (4, 7, "GRT")]
    tagger = spans.load(recipe.make(records, ["So § 7 BGB .", "So BGH ."], seed=0, epochs=12))
    assert tagger.marks(records[0])[0] == [(5, 15, "GS")]
