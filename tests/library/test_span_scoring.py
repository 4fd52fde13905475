"""Comparing spans and links, against a general matching algorithm and against seqeval."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from segmenters.scoring import spans as scoring
from segmenters.scoring.boundaries import Counts, Score
from segmenters.scoring.spans import LinkKey, SpanKey, by_label, compare_links, compare_spans, span_keys
from segmenters.text.words import WORD, Words

TEXT = "Nach § 5 Abs. 2 BGB, §§ 1 ff. – so der BGH."
WORDS = Words(TEXT)
offsets = st.integers(0, len(TEXT))
spans = st.tuples(offsets, offsets, st.sampled_from([1, "b"])).map(lambda s: (*sorted(s[:2]), s[2]))
keys = spans.map(lambda span: span_keys(WORDS, [span])[0])
sheets = st.lists(keys, max_size=12)
quick = settings(derandomize=True, deadline=None)


def agree(a, b):
    if isinstance(a, LinkKey):
        return a.label == b.label and agree(a.source, b.source) and agree(a.target, b.target)
    if a.wordless or b.wordless:
        return a == b
    return a.label == b.label and a.first < b.last and b.first < a.last


def assert_largest(pairs, left, right):
    left, right = set(left), set(right)
    fits = np.array([[agree(a, b) for b in right] for a in left], int).reshape(len(left), len(right))
    assert len(pairs) == fits[linear_sum_assignment(fits, maximize=True)].sum()
    assert all(a in left and b in right and agree(a, b) for a, b in pairs)
    assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)


@quick
@given(spans)
def test_a_span_is_compared_by_the_words_that_it_touches(span):
    start, end, label = span
    touched = [at for at, w in enumerate(WORD.finditer(TEXT)) if max(start, w.start()) < min(end, w.end())]
    expected = SpanKey(touched[0], touched[-1] + 1, label) if touched else SpanKey(start, end, label, True)
    assert span_keys(WORDS, [span]) == [expected]


def test_spans_on_the_same_words_are_one():
    marked = span_keys(WORDS, [(5, 19, "statute"), (7, 20, "statute"), (7, 17, "statute")])
    assert compare_spans(marked, marked[:1]).strict == Counts(1, 0, 0)


@settings(quick, max_examples=300)
@given(sheets, sheets)
def test_lenient_matching_is_of_maximum_size(left, right):
    assert_largest(scoring.match_leniently(left, right), left, right)
    score = compare_spans(left, right)
    assert score.lenient.right >= score.strict.right == len(scoring.match_strictly(left, right))
    total = sum(by_label(left, right, compare_spans).values(), Score())
    assert (total.strict, total.lenient) == (score.strict, score.lenient)


@quick
@given(st.lists(keys, min_size=1, max_size=5), st.data())
def test_lenient_matching_of_links_is_of_maximum_size(ends, data):
    place = st.integers(0, len(ends) - 1)
    links = st.lists(st.tuples(place, place, st.sampled_from("xxy")), max_size=10)
    left, right = (scoring.link_keys(ends, data.draw(links)) for _ in range(2))
    assert_largest(scoring.match_links_leniently(left, right), left, right)
    assert compare_links(left, right).lenient.right >= len(set(left) & set(right))


def test_a_link_has_a_direction_and_ends_with_labels():
    a, b = SpanKey(0, 2, "premise"), SpanKey(5, 9, "claim")
    gold = [LinkKey(a, b, "supports")]
    wider = compare_links([LinkKey(a._replace(last=3), b, "supports")], gold)
    assert (wider.strict.f1, wider.lenient.f1) == (0, 1)
    for other in (b, a, "supports"), (a, b, "attacks"), (a._replace(label="claim"), b, "supports"):
        assert compare_links([LinkKey(*other)], gold).lenient.f1 == 0


def test_many_nested_spans_are_all_matched():
    left = [SpanKey(at, 50_000 - at, "a") for at in range(20_000)]
    right = [SpanKey(at + 1, 50_000 - at, "a") for at in range(20_000)]
    assert compare_spans(left, right).lenient == Counts(20_000, 0, 0)


def test_differences_of_a_known_case():
    left = [SpanKey(0, 2, "a"), SpanKey(3, 5, "a"), SpanKey(6, 9, "a"), SpanKey(10, 12, "a")]
    right = [SpanKey(0, 2, "a"), SpanKey(3, 5, "b"), SpanKey(7, 9, "a"), SpanKey(11, 12, "b")]
    pairs = list(zip(left, right, strict=True))
    assert scoring.differences(left, right) == scoring.Differences(
        left[:1], pairs[1:2], pairs[2:3], left[3:], right[3:]
    )


@quick
@given(sheets, sheets)
def test_differences_hold_each_span_once_whatever_the_order(left, right):
    found = scoring.differences(left, right)
    for side, (sheet, alone) in enumerate([(left, found.only_left), (right, found.only_right)]):
        listed = found.same + alone + [pair[side] for pair in found.other_label + found.other_extent]
        assert len(listed) == len(set(sheet)) and set(listed) == set(sheet)
    turned = scoring.differences(right[::-1], left[::-1])
    assert (turned.missed, len(turned.other_label)) == (found.missed, len(found.other_label))


@pytest.mark.parametrize("seed", range(3))
def test_strict_scores_are_seqevals(seed):
    generator = np.random.default_rng(seed)
    found, gold = generator.choice(["O", "B-a", "I-a", "B-b", "I-b"], (2, 600)).tolist()
    words = Words("x " * 600)
    sides = [
        span_keys(words, [(2 * first, 2 * last + 1, label) for label, first, last in get_entities(tags)])
        for tags in (found, gold)
    ]
    expected = classification_report([gold], [found], output_dict=True)
    for name, score in (by_label(*sides, compare_spans) | {"micro avg": compare_spans(*sides)}).items():
        assert (score.strict.precision, score.strict.recall, score.strict.f1) == pytest.approx(
            [expected[name][measure] for measure in ("precision", "recall", "f1-score")]
        )
