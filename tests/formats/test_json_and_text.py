import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import scheme_json
from annotator.formats.checks import FormatError, decode
from annotator.formats.options import Options
from segmenters.text.normalise import normalise
from tests.formats.making import error_of, one, quoted, read, reimported, sentences

TEXT = "Die Klage ist zulässig. Sie ist unbegründet."


def line(**keys):
    return json.dumps({"name": "urteil", "text": TEXT, **keys})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_read_however_it_was_saved(encoding, line_end):
    text = "„Größe“ – § 3 kostet 5 €.\nÄnderung."
    record = one("Urteil.TXT", text.replace("\n", line_end).encode(encoding))
    assert (record.name, record.text, record.boundaries) == ("Urteil", text, None)


@given(st.text("aÃ¤ß§„€™─│\x85\u0308😀漢 \n", min_size=1))
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text
    assert decode(text.encode("utf-16")) == text


@given(st.text("abcS äöüß§„“–€.\n", min_size=1))
def test_german_windows_text_is_never_taken_for_something_else(text):
    assert decode(f"ü {text}".encode("cp1252")) == f"ü {text}"


def test_one_umlaut_far_into_a_long_windows_text_is_found():
    text = "Wort " * 2_100_000 + "zulässig."
    assert decode(text.encode("cp1252")) == text


@given(st.lists(st.text("au\u0308\u0323\r\n😀 \u1100\u1161\u212b", max_size=4), max_size=5), st.booleans())
def test_offsets_move_with_the_normalised_text(pieces, bom):
    original = "\ufeff" * bom + "|".join(pieces)
    text, move = normalise(original)
    assert text == unicodedata.normalize("NFC", "|".join(pieces).replace("\r\n", "\n").replace("\r", "\n"))
    bars = [move(at) for at, char in enumerate(original) if char == "|"]
    assert bars == [at for at, char in enumerate(text) if char == "|"]
    assert move(len(original)) == len(text)


@pytest.mark.parametrize("name", ["jsonl", "xmi", "conllu"])
@pytest.mark.parametrize("first", ["Er kam.\r\n", "\ufeffEr kam.\r\n", "Er 😀 kam. ", "Er kam mu\u0308de. "])
def test_exported_offsets_slice_the_exported_text(name, first):
    start, end = len(first), len(first) + 9
    source = line(
        text=first + "Sie ging.", sentences=[[0, start], [start, end]], labels={"part": [[start, end, "x"]]}
    )
    [record] = reimported(name, read("a.jsonl", source))
    assert sentences(record)[1] == "Sie ging."
    assert quoted(record, record.labels["part"]) == [("Sie ging.", "x")]


@pytest.mark.parametrize(
    "source",
    [
        f"{line()} \r\n\r\n\ufeff{line()}",
        f"[{line()},\n{line()}]",
        json.dumps(json.loads(line()), indent=1) * 2,
    ],
)
@pytest.mark.parametrize("name", ["corpus.json", "corpus.jsonl", "corpus"])
def test_documents_may_come_as_lines_as_a_list_or_indented(name, source):
    assert [record.text for record in read(name, source)] == [TEXT, TEXT]


def test_doubled_and_wordless_spans_are_dropped_with_a_warning():
    warnings = []
    record = one("a.jsonl", line(sentences=[[24, 44], [0, 23], [0, 23], [22, 23]]), warnings)
    assert record.boundaries == [22]
    assert ["doubled" in warnings[0], "no word" in warnings[1]] == [True, True]


def test_provenance_follows_its_marks_when_they_are_sorted_or_dropped():
    spans = [[24, 44, "merits"], [22, 23, "none"], [0, 23, "admissibility"]]
    record = one(
        "a.jsonl", line(labels={"part": spans}, provenance={"part": ["expert", "single", "majority"]})
    )
    assert record.provenance == {"part": ["majority", "expert"]}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (line(sentences=[[0, 99]]), "lies outside the text, which has 44 characters"),
        (line(sentences=[[5, 2]]), "ends before it starts"),
        (line(sentences=[[0, "9"]]), "whole number"),
        (line(labels={"part": [[0, 5]]}), "[start, end, label]"),
        (line(labels={"sentences": []}), "cannot be named"),
        (line(Sentences=[]), 'as "sentences"'),
        (line(text="a\x00b"), "U+0000"),
        (line(text="a\ud800"), "U+D800"),
        (line(text=" . "), "no word"),
        (line(meta={"x": float("nan")}), "NaN"),
        (line(outline=[[0, 3, 0]]), "level"),
        (line(settled=[[3, 1]]), "true or false"),
        (line(sentences=[[0, 23], [24, 44]], provenance={"sentences": []}), "0 entries for 1 gold"),
        (line(sentences=[[0, 23], [24, 44]], provenance={"sentences": ["guess"]}), "may only hold"),
        ('{"name": "x"}', 'no "text"'),
        ('{"name": "x",}', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_line_is_named_with_its_cause(source, message):
    error = error_of("a.jsonl", f"{line()}\n\n{source}\n")
    assert error.startswith("line 3") and message in error


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 50) | st.sampled_from([1.5, "", "part", "expert"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["part", "sentences", "labels", "sheets", "earlier", "round", "result", "value", "start"]
            ),
            inner,
            max_size=2,
        )
    ),
    max_leaves=8,
)


@given(
    st.sampled_from(["sentences", "labels", "annotators", "pins", "provenance", "outline", "settled"]), _JSON
)
def test_any_value_under_any_key_gives_a_record_or_a_message(key, value):
    task = json.dumps({"data": {"text": TEXT}, "annotations": [{"result": [{"value": value}]}, value]})
    for source in (line(**{key: value}), line(id=1, label=[value]), task):
        try:
            assert read("a.json", source)[0].text == TEXT
        except FormatError as error:
            assert str(error).startswith("line 1")


@pytest.mark.parametrize("preset", scheme_json.PRESETS)
def test_a_scheme_survives_its_file(preset):
    scheme = scheme_json.load(preset)
    assert "proportionality" not in preset or scheme["steps"].scope == ("part", "merits")
    assert scheme_json.read(scheme_json.write(scheme).encode("utf-16")) == scheme


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([{"name": "sentences", "labels": []}], "is taken"),
        ([{"name": "a", "kind": "many", "labels": []}], "kind"),
        ([{"name": "a", "labels": [{"name": "x"}, {"name": "x"}]}], "same name"),
        ([{"name": "a", "labels": [{"name": "x", "any_of": ["y"]}]}], "no plain label"),
        ([{"name": "a", "labels": [{"name": "x", "colour": "red"}]}], "colour"),
        ([{"name": "a", "labels": [], "scope": {"layer": "b", "label": "x"}}], "layer above"),
    ],
)
def test_a_broken_scheme_is_refused(layers, message):
    with pytest.raises(FormatError, match=message):
        scheme_json.read(json.dumps({"layers": layers}).encode())


def test_an_unknown_scheme_lists_the_presets():
    with pytest.raises(FormatError, match=r"presets are: .*proportionality"):
        scheme_json.load("nowhere")


def test_options_survive_json():
    options = Options({"Satz": "text"}, True, "topic")
    assert Options.from_json(json.loads(json.dumps(vars(options)))) == options


@pytest.mark.parametrize(
    "value",
    [
        [],
        {"layer": "x"},
        {"columns": {"a": "b"}},
        {"span_layer": "sentences"},
        {"spans_are_sentence_ends": 1},
    ],
)
def test_wrong_options_are_refused(value):
    with pytest.raises(FormatError):
        Options.from_json(value)
