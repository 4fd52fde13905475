"""What every registered sentence method must do."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pytest

import segmenters
from segmenters.store import folders, registry
from segmenters.text.tokens import tokenise
from segmenters.text.words import Words, is_joiner
from tests.library.sentence_samples import TEST, TRAIN, f1, quick_train, trained

METHODS = [*segmenters.methods(), "template+punkt"]
LEARNERS = [name for name, method in segmenters.methods().items() if method.learns]
TEXT = TEST[0].text
AWKWARD = (
    "\ufeff  Er kam 😀.\r\nSie pru\u0308ft die Rechts\u00ad\nlage.\u00a0Das ist a\x00b \ud800 gut!\r\n\r\n"
    "(1) „Wirklich?“ Ja.\u2028Nein.\x0cEnde \u00ad \u0308 . . . ((( § \n"
)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return trained(request.param)


@pytest.fixture(scope="module")
def segmenter(model):
    return segmenters.load(model)


@pytest.mark.parametrize("text", ["", " \n", "...", "Wort", "zwei Wörter", TEXT + AWKWARD], ids=range(6))
def test_sentences_are_in_order_and_cover_all_but_white_space(segmenter, text):
    sentences = segmenter.segment(text)
    assert all(left.end <= right.start for left, right in pairwise(sentences))
    assert all(0.5 <= sentence.confidence <= 1 for sentence in sentences)
    parts = [text[start:end] for start, end, _ in sentences]
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_candidates_are_ascending_inner_gaps_with_probabilities(segmenter):
    words = Words(AWKWARD + TEXT)
    gaps, probabilities = segmenter.candidates(words)
    assert len(gaps) == len(probabilities) > 0
    assert gaps[0] > 0 and gaps[-1] < len(words) and (np.diff(gaps) > 0).all()
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert not any(is_joiner(words.gap_text(gap)) for gap in gaps)


def test_it_finds_most_boundaries_of_an_unseen_document(model):
    assert f1(model) > 0.6


def test_it_takes_tokens_and_gives_them_all_back(segmenter):
    tokens = tokenise(TEXT)
    lists = segmenter.token_lists(tokens)
    assert len(lists) >= 10
    assert [token for sentence in lists for token in sentence] == tokens


def test_a_saved_model_predicts_the_same_and_holds_only_data(model, segmenter, tmp_path):
    segmenters.save(model, tmp_path / "model")
    assert {path.suffix for path in (tmp_path / "model").iterdir()} <= {".json", ".safetensors", ".crfsuite"}
    assert folders.read(tmp_path / "model") == model
    assert segmenters.load(str(tmp_path / "model")).segment(TEXT) == segmenter.segment(TEXT)


def test_threads_can_share_a_segmenter(segmenter):
    texts = [record.text for record in TEST[:2]]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(segmenter.segment, texts)) == list(map(segmenter.segment, texts))


@pytest.mark.parametrize("name", LEARNERS)
def test_the_same_seed_gives_the_same_model_and_progress_runs_from_0_to_1(name):
    fractions = []
    again = quick_train(name, progress=lambda fraction, message, point=None: fractions.append(fraction))
    assert again.files == trained(name).files
    assert (fractions[0], fractions[-1]) == (0, 1) and len(fractions) > 2
    assert all(earlier <= later + 1e-9 for earlier, later in pairwise(fractions))
    assert again.card.has_seen(TRAIN[0].text) and not again.card.has_seen(TEXT)


@pytest.mark.parametrize("name", LEARNERS)
def test_an_exception_from_the_callback_cancels_training(name):
    class Cancelled(Exception):
        pass

    def cancel(fraction, message, point=None):
        if message != "Starting":
            raise Cancelled(message)

    with pytest.raises(Cancelled) as raised:
        quick_train(name, progress=cancel)
    assert str(raised.value) not in ("Scoring", "Done")


@pytest.mark.parametrize("name", LEARNERS)
def test_training_on_nothing_says_what_to_do(name):
    with pytest.raises(segmenters.SatzwerkError, match=r"Annotate|Add documents"):
        quick_train(name, records=[])


@pytest.mark.parametrize("name", METHODS)
def test_its_description_is_plain_json_and_its_presets_are_valid(name):
    method = registry.find(name)
    assert method.title and method.description
    assert json.loads(json.dumps(asdict(method)))["name"] == name
    assert method.settle(json.loads(json.dumps(method.defaults))) == method.defaults
    for preset, settings in method.presets.items():
        assert method.settle({"preset": preset}) == method.settle(settings)
