"""The shipped model as a user meets it."""

import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load as read_arrays
from safetensors.numpy import save as write_arrays

import segmenters
from benchmarks import shipped_model as benchmark
from segmenters.sentences.doubt import is_doubtful
from segmenters.sentences.network import features
from segmenters.sentences.network.inference import WEIGHTS_FILE
from segmenters.sentences.network.layouts import CUT
from segmenters.sentences.training_corpora import read_part
from segmenters.store.folders import Model, fingerprint
from segmenters.store.loading import open_model
from segmenters.text.words import Words, is_joiner
from tests.server import ROOT

JUDGMENT = [
    "Gründe",
    "Die Klägerin wendet sich gegen den Bescheid vom 3. Mai 2018 (Bl. 12 d. A.).",
    "Sie hält die Gebühr für überhöht und beruft sich auf Art. 3\nAbs. 1 GG.",
    "Die Klage ist gem. § 42 Abs. 2 VwGO zulässig.",
]
TEXT = JUDGMENT[0] + "\n" + " ".join(JUDGMENT[1:])


@pytest.fixture(scope="module")
def model():
    return segmenters.load()


def sentences(model, text):
    return [text[sentence.start : sentence.end] for sentence in model.segment(text)]


def probabilities(model, text):
    return model.candidates(Words(text)).probabilities


def test_the_default_model_is_the_shipped_network_and_is_small():
    shipped = open_model()
    assert shipped == open_model("satzwerk")
    assert shipped.card.method == "network"
    assert sum(map(len, shipped.files.values())) < 5_000_000


def test_it_cuts_after_a_heading_but_not_in_citations_or_at_a_wrapped_line(model):
    assert sentences(model, TEXT) == JUDGMENT


def test_its_benchmark_imports_no_torch():
    script = "import sys, benchmarks.shipped_model; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_it_runs_without_importing_torch():
    script = (
        "import sys, segmenters; segmenters.load().segment('Eins. Zwei.'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_rejected_candidates_come_with_their_probabilities(model):
    words = Words(TEXT)
    found = model.candidates(words)
    chance = dict(zip(words.offsets(found.gaps), found.probabilities, strict=True))
    assert chance[TEXT.index(". § 42")] < 0.5 < chance[TEXT.index(". Die Klage ist")]


@pytest.mark.parametrize(
    "variant",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT.replace(" ", "\u00a0"),
        TEXT.replace(" ", "  "),
        TEXT.replace("Bescheid", "Be\u00adscheid"),
        unicodedata.normalize("NFD", TEXT),
        "\ufeff" + TEXT,
    ],
)
def test_the_encoding_of_a_text_changes_no_probability(model, variant):
    assert probabilities(model, variant).tolist() == probabilities(model, TEXT).tolist()
    assert len(sentences(model, variant)) == len(JUDGMENT)


@given(st.text(st.sampled_from('aZ1² .:?)(]"\n\r\u00ad\u0308\u200b\x00😀𝐀§') | st.characters(), max_size=60))
def test_any_text_gives_ascending_gaps_and_loses_no_character(model, text):
    words = Words(text)
    gaps, chances = model.candidates(words)
    assert gaps.tolist() == sorted(set(gaps.tolist()))
    assert all(0 < gap < len(words) and not is_joiner(words.gap_text(gap)) for gap in gaps)
    assert ((chances >= 0) & (chances <= 1)).all()
    assert "".join("".join(sentences(model, text)).split()) == "".join(text.split())


def test_a_long_text_has_no_seams_between_its_blocks(model, monkeypatch):
    words = Words(benchmark.unseen_text("statute.txt").replace(CUT, "") * 12)
    whole = model.candidates(words)
    monkeypatch.setattr(features, "BLOCK", 700)
    in_blocks = model.candidates(words)
    assert in_blocks.gaps.tolist() == whole.gaps.tolist()
    assert in_blocks.boundaries() == whole.boundaries()


def test_threads_can_share_one_model(model):
    texts = [TEXT * count for count in range(1, 17)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.segment, texts)) == [model.segment(text) for text in texts]


def test_it_follows_sentence_numbers_and_reads_everyday_prose(model):
    assert [target.name for target in benchmark.generalisation(model) if not target.met] == []


@pytest.mark.parametrize("noun", ["Lob", "Rad", "Tor", "Heer"])
def test_a_short_noun_before_a_sentence_number_is_no_abbreviation(model, noun):
    sentences = ["(2) 1 Der Rat wählt.", f"2 Es entscheidet das {noun}.", "3 Sitzungen sind öffentlich."]
    assert model.strings(" ".join(sentences)) == sentences


@pytest.mark.parametrize("layout", benchmark.LAYOUTS)
def test_prose_keeps_its_sentences_in_another_layout(model, layout):
    assert benchmark.f1([(model, benchmark.LAYOUTS[layout](benchmark.unseen_text("prose.txt")))]) > 97


@pytest.mark.parametrize(
    "name", ["hidden.bias", "words", "traits", "word_votes", "word_kinds", "vocabulary", "sieve"]
)
def test_weights_of_the_wrong_shape_are_refused_on_loading(name):
    shipped = open_model()
    arrays = read_arrays(shipped.files[WEIGHTS_FILE])
    arrays[name] = np.ascontiguousarray(arrays[name][:3])
    with pytest.raises(segmenters.SatzwerkError, match="damaged"):
        segmenters.load(Model(shipped.card, {WEIGHTS_FILE: write_arrays(arrays)}))


@pytest.mark.parametrize(
    "text",
    [
        "Das ist streitig (so das Lehrbuch zum Schuldrecht. Allgemeiner Teil, S. 12) und kann offen bleiben.",
        "Die Ware (Versand erfolgt gesondert. Die Kosten trägt der Käufer) wird morgen geliefert.",
    ],
)
def test_a_plain_stop_inside_brackets_is_no_sure_boundary(model, text):
    assert probabilities(model, text).max() < 0.9


def test_doubt_is_a_band_around_the_threshold():
    assert [is_doubtful(chance) for chance in (0, 0.001, 0.3, 0.5, 0.7, 0.999, 1)] == [0, 0, 1, 1, 1, 0, 0]


def test_it_was_trained_on_the_training_documents_and_on_no_test_document(corpora):
    card = open_model().card
    assert set(card.texts) == {fingerprint(record.text) for record in read_part(corpora, "train")}
    assert not any(card.has_seen(record.text) for record in read_part(corpora, "test"))


def test_an_official_sentence_number_starts_its_sentence(model):
    text = (
        "(1) 1Der Antrag ist schriftlich zu stellen. 2Die Frist richtet sich nach Abs. 2. 3Sie ist zu wahren."
    )
    assert [re.match(r"\S+", sentence)[0] for sentence in sentences(model, text)] == ["(1)", "2Die", "3Sie"]
