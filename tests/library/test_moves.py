"""Offsets stay on their words when a text is corrected."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmenters import SatzwerkError
from segmenters.text import differences
from segmenters.text.moves import moves_between
from segmenters.text.words import Words


def moved(old, new, words):
    span = moves_between(Words(old), Words(new)).span((old.rindex(words), old.rindex(words) + len(words)))
    return span and new[slice(*span)]


@pytest.mark.parametrize(
    ("old", "new", "words", "then"),
    [
        ("Der Kl4ger kam.", "Der Kläger kam.", "Kl4ger", "Kläger"),
        ("Der Kläge kam.", "Der Kläger kam.", "Der Kläge", "Der Kläger"),
        ("DerKläger kam.", "Der Kläger kam.", "Kläger", "Kläger"),
        ("Der Klä ger kam.", "Der Kläger kam.", "Klä ger", "Kläger"),
        ("Herr Max Müller kam.", "Herr M. kam.", "Max Müller", "M."),
        ("Herr Max Müller kam.", "Herr kam.", "Max Müller", None),
        ("Herr Max Müller kam.", "Herr X kam.", "Müller", None),
        ("Er kam heute.", "Er kam erst heute.", "heute", "heute"),
        ("Er kam heute.", "Er kam erst heute.", "kam", "kam"),
        ("Er  kam\nheute.", "😀 Er kam heute.", "kam\nheute", "kam heute"),
        ("Gut. Die Frist lief. Die Klage kam.", "Gut. Die Klage kam.", "Die Klage kam.", "Die Klage kam."),
        ("Gut. Die Frist lief. Die Klage kam.", "Gut. Die Klage kam.", "Die Frist lief.", None),
        ("Gut. Die Klage kam.", "Gut. Die Frist lief. Die Klage kam.", "Die Klage kam.", "Die Klage kam."),
    ],
)
def test_a_span_follows_its_words(old, new, words, then):
    assert moved(old, new, words) == then


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Er kam.| Sie ging.", "Er kam spät.| Sie ging."),
        ("Er kam.| Sie ging.", "Er kam.| Und Sie ging."),
        ("Er kam| Sie ging.", "Er kam.| Sie ging."),
        ("Er kam.| Es schneite.| Sie ging.", "Er kam.| Sie ging."),
        ("Er kam.| Sie ging.", "Sie ging."),
        ("Er kam.| Sie ging.", "Er kam."),
        ("Er traf Müller.| Meier ging.", "Er traf M.| M. ging."),
        ("Das Ur.| teil gilt.", "Das Urteil gilt."),
    ],
)
def test_a_boundary_stays_between_its_sentences(old, new):
    def parsed(text):
        words = Words(text.replace("|", ""))
        cuts = [at - text[:at].count("|") for at, sign in enumerate(text) if sign == "|"]
        return words, words.boundaries(cuts)

    (before, cuts), (after, expected) = parsed(old), parsed(new)
    assert moves_between(before, after).all_boundaries(cuts) == expected


@given(st.integers())
def test_untouched_sentences_keep_their_words_and_their_ends(seed):
    draw = random.Random(seed)
    common = ["die", "der", "Klage", "ist", "§", "5", "nicht", "😀", "(so)"]

    def sentence(number):
        return " ".join(
            ["Die", f"eigen{number}", *draw.choices(common, k=draw.randint(3, 9)), f"Ende{number}."]
        )

    old = [sentence(number) for number in range(draw.randint(3, 40))]
    new = dict(enumerate(old))
    for at in draw.sample(range(0, len(old), 3), draw.randint(1, 1 + len(old) // 9)):
        new[at] = draw.choice(["", old[at].replace("e", "c", 1), f"{old[at]} {sentence(100 + at)}"])
    before, after = (
        Words(" ".join(old)),
        Words(draw.choice([" ", "\n", "  "]).join(filter(None, new.values()))),
    )
    moves = moves_between(before, after)
    for at, text in enumerate(old):
        start = before.text.index(text)
        span = moves.span((start, start + len(text)))
        if new[at] == text:
            assert after.text[slice(*span)] == text
            if at < len(old) - 1:
                assert moves.all_boundaries([start + len(text) - 1]) == after.boundaries([span[1]])
        elif not new[at]:
            assert span is None or not after.text[slice(*span)].strip()


@given(st.text("ab. \n„", max_size=30), st.text("ab. \n„", max_size=30))
def test_any_two_texts_keep_offsets_in_order_and_in_range(old, new):
    before, after = Words(old), Words(new)
    moves = moves_between(before, after)
    starts = [moves.start(at) for at in range(len(old) + 1)]
    assert starts == sorted(starts) and 0 <= starts[0] <= starts[-1] <= len(new)
    boundaries = moves.all_boundaries(before.boundaries(range(len(old))))
    assert boundaries == after.boundaries(boundaries)


def test_too_many_changes_are_refused(monkeypatch):
    monkeypatch.setattr(differences, "MAX_CHANGED_WORDS", 5)
    with pytest.raises(SatzwerkError, match="at most 5"):
        differences.differences("a b c d e f", "g h i j k l")
