"""Lists in model-written texts: what the network is told of them, and where it cuts. `|` is a boundary."""

import numpy as np
import pytest

import segmenters
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.network.features import blocks
from segmenters.sentences.network.layouts import CUT, unmark
from segmenters.sentences.network.lexicon import from_languages
from segmenters.sentences.network.measures import LISTED

BEFORE = "Der Verein fördert den Sport.| Er verfolgt keine wirtschaftlichen Zwecke.|\n"
AFTER = ".|\nDas Nähere regelt die Mitgliederversammlung in einer Ordnung."
CLAUSES = (
    "Ein Mitglied kann ausgeschlossen werden, wenn es",
    [
        "den Beitrag trotz Mahnung nicht zahlt",
        "gegen die Satzung verstößt",
        "dem Ansehen des Vereins schadet",
    ],
)
THINGS = (
    "Das Verzeichnis enthält",
    ["den Namen", "die Anschrift, die das Mitglied zuletzt mitgeteilt hat", "den Tag des Eintritts"],
)
STYLES = {
    "numbers": (["1. ", "2. ", "3. "], [",", " und"]),
    "numbers on their own line": (["1.\n ", "2.\n ", "3.\n "], [",", " oder"]),
    "letters": (["a) ", "b) ", "c) "], [",", " sowie"]),
    "bullets": (["• "] * 3, ["", ""]),
    "indented": (["    "] * 3, [";", ";"]),
}


def written(listed, style, cut=""):
    (frame, items), (labels, separators) = listed, STYLES[style]
    ends = [*(separator + cut for separator in separators), ""]
    lines = map("".join, zip(labels, items, ends, strict=True))
    return (BEFORE + "\n".join([frame + ":" * (style == "indented"), *lines]) + AFTER).replace("|", CUT)


def told(marked):
    """The list's measures at each candidate that an item follows."""
    lexicon = from_languages(LANGUAGES.values(), np.zeros(0, dtype=np.uint64))
    [block] = blocks(unmark(marked)[0])
    measures = lexicon.features(block, lexicon.rows(block.keys), 0).measures
    return measures[measures[:, LISTED] > 0, LISTED:]


@pytest.mark.parametrize("style", STYLES)
def test_the_network_is_told_the_first_item_and_the_share_with_a_verb_of_their_own(style):
    clauses, things = (told(written(listed, style)) for listed in (CLAUSES, THINGS))
    assert clauses[:, 1].tolist() == things[:, 1].tolist() == [1, 0, 0]
    assert (clauses[:, 4].tolist(), things[:, 4].tolist()) == ([1] * 3, [-1] * 3)


def test_a_comma_in_a_number_or_between_nouns_hides_no_verb():
    items = ["mehr als 3,5 Tonnen lädt", "Waffen, Munition oder Sprengstoff besitzt", "ohne Licht fährt"]
    assert told(written(("Ordnungswidrig handelt, wer", items), "numbers"))[:, 4].tolist() == [1] * 3


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("listed", "cut"), [(CLAUSES, "|"), (THINGS, "")], ids=["clauses", "things"])
def test_it_cuts_a_list_of_clauses_and_keeps_one_of_things_whole(style, listed, cut):
    words, gold = unmark(written(listed, style, cut))
    found = segmenters.load().candidates(words).boundaries()
    assert [gap for gap in found if ":" not in words.gap_text(gap)] == gold  # gold differs on a list's colon


@pytest.mark.parametrize("indent", ["", "    "])
def test_the_entries_under_a_heading_are_no_list_but_sentences(indent):
    entries = ["Häufige Fragen", "Einstellungen zum Datenschutz", "Frühere Fassungen", "Kontakt"]
    marked = BEFORE + "|\n".join(["Hilfe", *(indent + entry for entry in entries)]) + AFTER[1:]
    words, gold = unmark(marked.replace("|", CUT))
    assert not len(told(words.text))
    assert segmenters.load().candidates(words).boundaries() == gold
