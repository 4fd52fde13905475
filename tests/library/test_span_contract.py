"""What every span method must do."""

from dataclasses import replace
from functools import cache

import pytest

import segmenters
from segmenters import SatzwerkError, spans
from segmenters.text.scheme import SPANS
from tests.library.label_samples import write_tiny_bert
from tests.library.span_samples import RULES, SCHEME, TEST, TRAIN, record_of

METHODS = segmenters.methods(SPANS)
LEARNERS = [name for name, method in METHODS.items() if method.needs_gold]
QUICK = {"network": {"epochs": 3}, "encoder": {"epochs": 12, "learning_rate": 0.005}, "rules": RULES}

every_method = pytest.mark.parametrize("name", METHODS)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    texts = [record.text for record in TRAIN]
    tiny_bert = cache(lambda: write_tiny_bert(tmp_path_factory.mktemp("bert"), texts=texts))

    def trained(name, records=TRAIN, scheme=SCHEME, brief=False, **options):
        if advice := METHODS[name].missing():
            pytest.skip(advice)
        settings = QUICK.get(name, {}) | ({"bert": tiny_bert()} if name == "encoder" else {})
        settings |= {"epochs": 1} if brief and "epochs" in settings else {}
        return segmenters.train(records, name, settings, layer="entity", scheme=scheme, **options)

    return trained


@pytest.fixture(scope="module")
def model(train):
    return cache(train)


@every_method
def test_it_learns_spans_and_links_and_keeps_them_in_a_folder(model, name, tmp_path):
    segmenters.save(model(name), tmp_path / "model")
    tagger = spans.load(tmp_path / "model")
    scores = {row["kind"]: row["f1"] for row in spans.evaluate(tagger, TEST)["scores"]}
    assert scores["micro"] >= 0.9
    assert scores["links"] >= 0.8 if name in LEARNERS else scores["links"] == 0
    assert tagger.predict(TEST[0]) == spans.load(model(name)).predict(TEST[0].text)


@every_method
@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "§",
        "BGH",
        "\ufeff😀 Das Land\u00adgericht wendet §\u00a05 BGBl an.\r\nDas BGH\u0308s \x00 \ud800 § 5 BGB",
        pytest.param("x" * 5000 + " " + TEST[0].text * 40, id="long"),
    ],
)
def test_spans_are_sorted_whole_words_with_a_confidence(model, name, text):
    found = spans.load(model(name)).predict(text)
    assert found == sorted(set(found))
    for start, end, label, confidence in found:
        assert 0 <= start < end <= len(text) and text[start:end] == text[start:end].strip()
        assert label in ("statute", "court") and 0 < confidence <= 1
        for cut in {start, end} - {0, len(text)}:
            assert not text[cut - 1 : cut + 1].replace("\u00ad", "x").replace("\u0308", "x").isalnum()
    assert len(text) < 5000 or len(found) >= 0.9 * 40 * len(TEST[0].spans["entity"])


@every_method
def test_it_keeps_to_a_scope(model, name):
    tagger, text = spans.load(model(name)), TEST[0].text
    middle = text.index("\n", len(text) // 2)
    found = tagger.predict(TEST[0], [(middle, len(text))])
    assert found and {span[:3] for span in found} <= {s for s in TEST[0].spans["entity"] if s[0] > middle}
    assert tagger.predict(TEST[0], []) == []


@pytest.mark.parametrize("name", LEARNERS)
def test_it_counts_what_it_cannot_learn_and_a_seed_fixes_the_rest(train, name):
    odd = record_of("odd", "Nach [statute § 5 Abs. 2 BGB] gilt das.")
    odd.spans["entity"] += [(5, 19, "court"), (16, 19, "court"), (16, 24, "court"), (4, 5, "court")]
    heard = []
    model = train(name, [*TRAIN, odd], brief=True, progress=lambda fraction, *rest: heard.append(fraction))
    assert model.card.scores["left_out"] == {"stacked": 1, "nested": 2, "unusable": 1, "links": 0}
    assert [text[-2] for text in spans.caveats(model.card)] == ["1", "2", "1"]
    assert heard == sorted(heard) and heard[-1] == 1
    assert train(name, [*TRAIN, odd], brief=True).files == model.files


@pytest.mark.parametrize("name", LEARNERS)
def test_gold_without_a_span_is_refused(train, name):
    with pytest.raises(SatzwerkError, match="no span to learn from"):
        train(name, [replace(TRAIN[0], spans={"entity": []}, links={})])
