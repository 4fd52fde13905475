import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats.checks import MAX_COMBINING, FormatError, decode
from annotator.formats.options import Options
from annotator.formats.sources.encodings import ENCODINGS, sample
from tests.formats.making import error_of, one, zipped

CZECH = "Stěžovatel podal ústavní stížnost včas."


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.txt", "{}"),
        ("a.html", "<p>{}"),
        ("a.csv", "text\n{}"),
        ("a.jsonl", '{{"name": "a", "text": "{}"}}'),
    ],
)
def test_an_encoding_that_was_not_chosen_is_pointed_out(name, form):
    data, warnings = form.format(CZECH).encode("cp1250"), []
    assert one("a.zip", zipped({name: data}), warnings, encoding="cp1250").text == CZECH
    assert warnings == []
    one(name, data, warnings)
    assert "Stìžovatel" in warnings[0] and "choose its encoding" in warnings[0]


def test_german_needs_no_choice():
    warnings = []
    one("a.txt", "„Größe“ – § 3 kostet 5 €.".encode("cp1252"), warnings)
    assert warnings == []


def test_bytes_that_windows_1252_lacks_ask_for_the_encoding():
    assert "choose its encoding" in error_of("a.txt", "Byť pozdě.".encode("cp1250"))


@given(st.text("aÃ¤ěжλ§„€─😀 \n", min_size=1, max_size=120), st.sampled_from(list(ENCODINGS)))
def test_unicode_is_read_as_such_whatever_is_chosen(text, encoding):
    for data in (text.encode(), text.encode("utf-8-sig"), text.encode("utf-16")):
        assert decode(data, encoding) == text
        assert sample(data) == b""


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_offered_encoding_is_read(encoding):
    text = bytes(range(0xC0, 0xFF)).decode(encoding, "ignore")
    assert Options.from_json({"encoding": encoding}).encoding == encoding
    assert decode(text.encode(encoding), encoding) == text


def test_a_text_without_ascii_has_a_sample_too():
    assert sample("Жалоба".encode("cp1251") * 30)


@pytest.mark.parametrize("name", ["klingon", "hex", "\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(FormatError, match="cp1250"):
        Options.from_json({"encoding": name})


@pytest.mark.parametrize(
    ("tag", "encoding"),
    [
        ('<meta charset="windows-1250">', "cp1250"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-2">', "iso8859-2"),
        ('<meta charset="windows-1250">', "utf-8"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares_unless_saved_again_as_unicode(tag, encoding):
    warnings = []
    assert (one("a.html", f"{tag}<p>{CZECH}".encode(encoding), warnings).text, warnings) == (CZECH, [])


def test_combining_marks_have_a_limit():
    assert len(one("a.txt", "q" + "\u0308" * MAX_COMBINING).text) == MAX_COMBINING + 1
    piled, book, file = "q" + "\u0308\u0323" * 51, openpyxl.Workbook(), io.BytesIO()
    book.active.append([piled, "text"])
    book.save(file)
    escaped = json.dumps({"name": "a", "text": piled})
    for name, data in {"a.txt": piled, "a.csv": piled, "a.json": escaped, "a.xlsx": file.getvalue()}.items():
        assert "more than 100 combining marks" in error_of(name, data)
