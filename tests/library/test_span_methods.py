"""What is particular to the rules, the links, the chain of tags and the scores of span models."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import segmenters
from segmenters import Record, SatzwerkError, labels, spans
from segmenters.spans.tagging import chain
from segmenters.spans.tagging.examples import pieces
from segmenters.spans.tagging.tokens import Tokens
from tests.library.span_samples import RULES, SCHEME, TEST, TRAIN, record_of


def train(method, records=TRAIN, scheme=SCHEME, **settings):
    return segmenters.train(records, method, settings, layer="entity", scheme=scheme)


def marked(text, **settings):
    return [text[span.start : span.end] for span in spans.load(train("rules", **settings)).predict(text)]


@pytest.mark.parametrize(
    ("line", "text", "expected"),
    [
        ("court: BGH, SG", "Der BGH, BGHZ, sg, SG.", ["BGH", "SG"]),
        ("court:senat", "Senat und SENAT", ["Senat", "SENAT"]),
        (
            "court: *gericht; *gericht Köln; Kammer*",
            "Landgericht\nKöln, Kammern",
            ["Landgericht\nKöln", "Kammern"],
        ),
        ("statute: § # Abs. #, Satz #;", "nach §\u00a05a Abs.2 , Satz 10 BGB", ["§\u00a05a Abs.2 , Satz 10"]),
        ("court: Landgericht", "Land\u00ad\ngericht", ["Land\u00ad\ngericht"]),
    ],
)
def test_word_lists(line, text, expected):
    assert marked(text, words=["# a remark", line]) == expected


def test_a_pattern_takes_whole_words_across_lines_and_has_exceptions():
    rules = [r"statute: Art \d UNLESS keine Art", "court: gericht", "unused: x?", r"unused: \s"]
    found = marked("Start 5, keine Art 6, A\u00adrt\n12 Gerichte", rules=rules)
    assert found == ["Start 5", "A\u00adrt\n12", "Gerichte"]


def test_rules_of_two_labels_may_nest():
    assert marked("§ 5 BGB", words=["statute: § # BGB; BGB", "court: BGB"]) == ["§ 5 BGB", "BGB"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"words": ["BGH"]}, "Write word list 1"),
        ({"words": ["", "judge: Koch"]}, 'Word list 2 is for "judge"'),
        ({"words": ["court: *"]}, "one end of a word"),
        ({"words": ["court: " + "a " * 61]}, "more than 60"),
        ({"words": ["court: " + "a;" * 50_001]}, "more than 50,000"),
        ({"rules": ["judge: Koch"]}, 'Rule 1 is for "judge"'),
        ({"rules": ["court: (a|aa)+b"]}, "takes too long"),
    ],
)
def test_faulty_rules_are_named(settings, message):
    with pytest.raises(SatzwerkError, match=message):
        marked("a" * 60 + " b", **settings)


def test_span_probabilities_are_those_of_all_valid_sequences():
    scores = np.random.default_rng(0).normal(0, 2, (4, chain.tag_count(2))).astype(np.float32)
    possible = [(first, last, label) for last in range(5) for first in range(last) for label in (0, 1)]

    def sheets(start):
        yield []
        for span in possible:
            yield from ([span, *rest] for rest in sheets(span[1])) if span[0] >= start else ()

    odds = {tuple(sheet): np.exp(scores[range(4), chain.tags_of(sheet, 4)].sum()) for sheet in sheets(0)}
    found = chain.likely_spans(scores, threshold=0.01)
    assert any(span.last - span.first > 1 for span in found)
    for span in found:
        expected = sum(weight for sheet, weight in odds.items() if span[:3] in sheet) / sum(odds.values())
        assert span.probability == pytest.approx(expected, rel=1e-4)
    together = chain.marginals(np.vstack([scores[:2], scores, scores[:3]]), np.array([2, 4, 3]))
    np.testing.assert_allclose(together[2:6], chain.marginals(scores, np.array([4])), atol=1e-6)


def test_pieces_cover_a_text_and_cut_no_span():
    for text, least in product(["wort " * 50, "Er schwieg.\n" * 17], [1, 4, 60]):
        tokens = Tokens(text)
        found = pieces(tokens, [(2, 30, 0)], least)
        assert [at for first, last in found for at in range(first, last)] == [*range(len(tokens))]
        assert not any(2 < first < 30 for first, _ in found)


@pytest.mark.parametrize("method", ["nearest", "linear"])
def test_links_are_drawn_between_given_spans_in_any_order(method):
    tagger, record = spans.load(train("memory", links=method)), TEST[0]
    given = record.spans["entity"][::-1]
    found = {(given[a], given[b], name) for a, b, name, _ in tagger.link(record.text, given)}
    assert found == {(given[~a], given[~b], name) for a, b, name in record.links["entity"]}
    assert tagger.link(record.text, given[:1]) == tagger.link("", []) == []
    assert spans.load(train("memory", links="none")).link(record.text, given) == []


def test_links_out_of_reach_are_counted():
    far = replace(record_of("far", "[statute BGB] " * 30), links={"entity": [(0, 29, "applies")]})
    model = train("memory", [far])
    assert spans.caveats(model.card) == ["Links that this link method cannot learn: 1."]
    assert spans.load(model).marks(far) == (far.spans["entity"], [])


def test_scores_and_differences_of_a_known_case():
    gold = record_of(
        "one", "[statute BGH] zu [statute § 5 BGB analog], [unused so] § 6 ZPO, [statute § 7 ZPO]"
    )
    result = spans.evaluate(spans.load(train("rules", **RULES)), [gold])
    rows = {row["label"]: row for row in result["scores"]}
    assert [rows["all spans"][key] for key in ("right", "extra", "missed", "f1", "lenient_f1")] == [
        1,
        3,
        3,
        0.25,
        0.5,
    ]
    assert rows["macro mean"]["f1"] == pytest.approx(1 / 9) and "all links" not in rows
    kinds = [one["kind"] for one in result["documents"][0]["differences"]]
    assert kinds == ["other_label", "other_extent", "missed", "extra"]


def test_a_scoped_layer_is_learned_and_scored_within_its_scope():
    scheme = SCHEME | {"entity": replace(SCHEME["entity"], scope=("part", "merits"))}
    record = record_of("one", "BGH, BGH und [court BGH] irren. So [court BGH].")
    record.labels["part"] = [(record.text.index("So"), len(record.text), "merits")]
    model = train("memory", [replace(record, links={})], scheme)
    assert model.card.scores["left_out"] == {"unusable": 1}
    result = spans.evaluate(spans.load(model), [record])
    assert (result["scores"][1]["f1"], result["documents"][0]["out_of_scope"]) == (1, 1)


def test_crossvalidation_never_shows_a_model_its_test_document():
    records = [record_of(name, f"So [court {name}].") for name in ("BGH", "BAG", "BFH")]
    result = spans.crossvalidate(records, "memory", layer="entity")
    assert (result["folds"], result["scores"][0]["missed"], result["scores"][0]["right"]) == (3, 3, 0)


def test_kinds_are_not_mixed_up():
    with pytest.raises(SatzwerkError, match="kind spans and not labels"):
        labels.load(train("memory"))
    with pytest.raises(SatzwerkError, match="is not of the kind spans"):
        train("memory", [*TRAIN, Record("other", "Text", labels={"entity": []})])
