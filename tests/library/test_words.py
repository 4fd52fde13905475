"""Words, boundaries, normalisation and matching."""

import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmenters.scoring.alignment import match_gaps, match_spans
from segmenters.text.normalise import normalise
from segmenters.text.passages import passages, sentence_labels, sentence_ranges
from segmenters.text.words import WORD, Words

TEXTS = st.text("ab Z9².,;()„“§-_\n\r\u00ad\u0308\u00a0\ufeffäu😀𝔤\u1100\u1161", max_size=40)
GAPS = st.sets(st.integers(1, 25), max_size=7).map(sorted)


def sentences(text, *offsets):
    words = Words(text)
    return [text[start:end] for start, end in words.sentences(words.gaps(offsets))]


def largest_matching(left, right, fits):
    """By trying everything."""
    if not left:
        return 0
    with_first = [
        1 + largest_matching(left[1:], [r for r in right if r != one], fits)
        for one in right
        if fits(left[0], one)
    ]
    return max([largest_matching(left[1:], right, fits), *with_first])


@given(st.text() | TEXTS)
def test_words_are_the_matches_of_the_pattern(text):
    words = Words(text)
    assert list(zip(words.starts, words.ends, strict=True)) == [word.span() for word in WORD.finditer(text)]


@given(TEXTS, st.lists(st.integers(0, 40)))
def test_sentences_cover_all_but_white_space_and_give_their_boundaries_back(text, offsets):
    words = Words(text)
    gaps = words.gaps(offsets)
    spans = words.sentences(gaps)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert words.gaps(end for _, end in spans) == gaps == words.gaps(words.offsets(gaps))


@pytest.mark.parametrize(
    "first, between, second",
    [
        ("Er kam.", " ", "(1) Sie ging."),
        ("Er sagte: „Nein.“", " ", "„Doch“, rief sie."),
        ("Es gilt (Art. 3).", "\n", "§ 4 Zweck"),
        ("Er zahlt 5 €.", " ", "§§ 1 ff. gelten."),
        ("Es folgen:", "\n", "• Erstens"),
        ("Es folgen:", "\n", "- Erstens"),
        ("Das gilt […].", " ", "[2] Ferner"),
        ("Es sind 8\n%.", " ", "Eine"),
        ("Ende .", " ", "Anfang"),
        ("Il a statué.", "", "«La cour rejette.»"),
        ("Il a dit « non » et statué.", "", "« La cour rejette. »"),
        ("Il a dit : « Non.»", "", "La cour rejette."),
        ("Il a dit «non.»", "", "«Oui.»"),
        ("Er sagte: »Nein.«", " ", "Sie ging."),
        ("Er sagte: »Nein.«", "", "Sie ging."),
        ("Er sagte »ja« und ging.", "", "»Nein«, rief sie."),
        ("Er sagte: „Nein.“", "", "Sie ging."),
        ("He said “no” and left.", "", "“Yes”, she said."),
        ('He said "no."', "", '"Yes", she said.'),
    ],
)
def test_closing_signs_stay_and_opening_ones_go_on(first, between, second):
    assert sentences(first + between + second, len(first)) == [first, second]


def test_marks_with_no_letter_between_them_are_one_boundary():
    assert Words("Er kam.) (Sie ging.").boundaries([5, 6, 7, 8, 9, 10]) == [6]


def test_the_ends_of_a_text_are_no_boundaries():
    assert Words("„Er kam.“").boundaries([0, 1, 7, 9]) == []


@pytest.mark.parametrize(
    "word", ["Bundesgericht", "Bundes\u00adgericht", "Bundes\u00ad\ngericht", "Bundeq\u0308gericht"]
)
def test_a_mark_inside_a_written_word_moves_to_its_end(word):
    assert sentences(f"{word}. Ende", 6) == [f"{word}.", "Ende"]


@given(TEXTS, st.integers(0, 40))
def test_normalising_moves_offsets_with_the_text(text, offset):
    def plainly(source):
        return unicodedata.normalize("NFC", source.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))

    normal, move = normalise(text)
    assert normal == plainly(text)
    moved = [move(at) for at in range(len(text) + 1)]
    assert moved == sorted(moved) and (moved[0], moved[-1]) == (0, len(normal))
    if text[offset : offset + 1] in (" ", "a", "."):  # nothing joins across these
        assert normal[: move(offset)] == plainly(text[:offset])


@given(GAPS, GAPS, st.integers(0, 4))
def test_the_matching_of_boundaries_is_one_to_one_and_largest(left, right, tolerance):
    pairs = match_gaps(left, right, tolerance)
    assert all(abs(one - other) <= tolerance for one, other in pairs)
    assert len({one for one, _ in pairs}) == len({other for _, other in pairs}) == len(pairs)
    assert len(pairs) == largest_matching(left, right, lambda one, other: abs(one - other) <= tolerance)


@given(GAPS, GAPS)
def test_the_matching_of_passages_is_largest(left, right):
    left, right = (list(zip(edges[::2], edges[1::2], strict=False)) for edges in (left, right))
    assert len(match_spans(left, right)) == largest_matching(
        left, right, lambda a, b: a[0] < b[1] and b[0] < a[1]
    )


def test_a_sentence_carries_a_label_only_on_more_than_half_of_its_words():
    words = Words("aa bb cc dd. ee ff gg.")
    runs = passages(words, [(0, 4, "x"), (13, 15, "x"), (16, 17, "x"), (1, 12, "y")])
    assert runs == {"x": [(0, 2), (4, 6)], "y": [(1, 4)]}
    assert sentence_labels(sentence_ranges(words, [11]), runs) == [{"y"}, {"x"}]
