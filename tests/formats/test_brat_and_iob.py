"""The formats of spans. Also the round trip of spans through XMI."""

import io
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from annotator.formats.corpora.spans import tidy
from annotator.formats.reading import read_files, read_path, read_paths
from annotator.formats.writing import FORMATS
from segmenters.text.record import Record, SheetRecord
from segmenters.text.words import Words
from tests.formats.making import error_of, exported, one, quoted, read, records, reimported, sentences, zipped

TEXT = "Der BGH 😀 wendet\r\n§ 5 und 6 an."
ANN = "T1\tcourt 4 7\tBGH\nT2\tstatute 18 21\t§ 5\nR1\tapplies Arg1:T1 Arg2:T2\t\n"
FOUND = [("BGH", "court"), ("§ 5", "statute")]
few = settings(max_examples=40)


@st.composite
def with_spans(draw, flat=False):
    record = draw(records(name="urteil/ä 1", controls=False))
    signs = st.sampled_from([at for at, char in enumerate(record.text) if not char.isspace()])
    for layer in draw(st.sets(st.sampled_from(["entity", "Prüfung 2"]), min_size=1)):
        ends = draw(st.lists(signs, max_size=8, unique=flat))
        ends = sorted(ends) if flat else ends
        labels = st.sampled_from(["court", "Zweck ä", "a%20b"])
        spans = [
            (min(pair), max(pair) + 1, draw(labels)) for pair in zip(ends[::2], ends[1::2], strict=False)
        ]
        places = st.integers(0, max(0, len(spans) - 1))
        links = draw(st.lists(st.tuples(places, places, labels), max_size=0 if flat else len(spans)))
        record.spans[layer], links = tidy(Words(record.text), spans, links)
        record.links |= {layer: links} if links else {}
    return record


@few
@given(with_spans())
def test_xmi_and_brat_keep_spans_and_links(record):
    assert reimported("xmi", [record]) == [record]
    sheet = SheetRecord("Anna/B.", min(record.spans), spans=record.spans[min(record.spans)], kind="spans")
    record = replace(record, boundaries=None, sheets=[sheet])
    assert reimported("brat", [record]) == [record]


@few
@given(with_spans(flat=True))
def test_iob_keeps_text_sentences_and_flat_spans(record):
    both = [replace(record, labels={}), replace(record, name="b", labels={}, boundaries=None)]
    assert reimported("iob", both) == both


def test_iob_is_plain_to_others_and_says_what_it_left_out():
    spans = [(0, 7, "court"), (4, 7, "short"), (8, 10, "court")]
    record = Record("a", "Der BGH zu §5.", spans={"e": spans}, links={"e": [(0, 2, "x")]})
    warnings = []
    written = b"".join(FORMATS["iob"].write([record], {}, warnings.append)).decode()
    rows = [line.split("\t") for line in written.splitlines()[1:] if line]
    assert [token for token, _ in rows] == ["Der", "BGH", "zu", "§", "5", "."]
    assert get_entities([tag for _, tag in rows]) == [("court", 0, 1), ("court", 2, 2)]
    assert warnings[0].endswith("links (1), spans inside or across others (1).")


@pytest.mark.parametrize("name", ["brat", "xmi"])
def test_the_argument_corpus_comes_back(corpora, name):
    found = [replace(one, meta={}) for one in read_path(corpora / "english-arguments.jsonl", pytest.fail)]
    assert sorted(reimported(name, found), key=repr) == sorted(found, key=repr)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.conll", "Der B-G\r\nBGH I-G\r\nBAG B-G\r\n\r\nzu O\r\n# B-N\r\n"),
        (
            "a.txt",
            "-DOCSTART- -X- -X- O\n\nDer A B-NP I-G\nBGH N I-NP I-G\nBAG N B-NP B-G\n\nzu P O O\n# N O I-N",
        ),
        ("a.tsv", "token\ttag\nDer\tB-G\nBGH\tL-G\nBAG\tU-G\n\n\nzu\tO\n#\tU-N\n"),
        ("a.iob", "# Quelle\n1\tDer\tB-G\tO\n2\tBGH\tE-G\tO\n3\tBAG\tO\tS-G\n\n1\tzu\tO\tO\n2\t#\tS-N\tO\n"),
    ],
)
def test_columns_of_tags_in_their_dialects(name, source):
    record = one(name, source)
    assert quoted(record, record.spans["entity"]) == [("Der BGH", "G"), ("BAG", "G"), ("#", "N")]
    assert (record.text, len(sentences(record))) == ("Der BGH BAG\nzu #", 2)
    assert list(one(name, source, span_layer="ner").spans) == ["ner"]


def test_a_list_of_exhibits_stays_a_text():
    assert one("a.txt", "Anlage B-1\nAnlage B-2\n").spans == {}


def test_real_columns_agree_with_seqeval(corpora):
    path = corpora / "german-legal-entities/test.conll"
    [record] = read_path(path, pytest.fail)
    tags = [line.split()[-1] if line else "O" for line in path.read_text("utf-8").split("\n")]
    assert [label for _, _, label in record.spans["entity"]] == [found[0] for found in get_entities(tags)]


@pytest.mark.parametrize("offsets", ["18 21", "17 20", "19 22"], ids=["as saved", "without CR", "UTF-16"])
def test_brats_pair_is_one_document_however_it_arrives(tmp_path, offsets):
    files = {"u.txt": TEXT.encode(), "u.ann": ANN.replace("18 21", offsets).encode()}
    record = one("a.zip", zipped(files))
    assert (quoted(record, record.spans["entity"]), record.links) == (FOUND, {"entity": [(0, 1, "applies")]})
    assert [result.records for result in read_files(list(files.items()))] == [[record]]
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for paths in ([tmp_path], [tmp_path / "u.ann"], [tmp_path / "u.txt", tmp_path / "u.ann"]):
        assert list(read_paths(paths, pytest.fail)) == [record]


def test_brats_folders_are_people_only_if_they_share_documents():
    def study(**folders):
        files = {f"study/{folder}.txt": TEXT for folder in folders}
        files |= {f"study/{folder}.ann": ann for folder, ann in folders.items()}
        return read("a.zip", zipped(files))

    first, second = study(**{"anna/u": ANN, "ben/u": ANN, "carl/u": "", "gold/u": ANN, "ben/v": ANN})
    assert ([sheet.annotator for sheet in first.sheets], len(first.spans["entity"])) == (["anna", "ben"], 2)
    assert ([sheet.annotator for sheet in second.sheets], second.spans) == (["ben"], {})
    assert [(len(one.spans), one.sheets) for one in study(**{"2019/u": ANN, "2020/v": ANN})] == [(1, [])] * 2


def test_brats_other_lines_are_taken_or_counted():
    more = "T3\tstatute 18 19;26 27\t§ 6\nT4\tAct 10 16\twendet\nE1\tAct:T4 Who:T1\nA1\tSure E1 low\n"
    warnings = []
    record = one(
        "a.zip", zipped({"u.txt": TEXT, "u.ann": ANN + more + "#1\tAnnotatorNotes T1\t?\n"}), warnings
    )
    assert quoted(record, record.spans["entity"])[-1] == ("§ 5 und 6", "statute")
    assert record.links["entity"] == [(0, 2, "applies"), (1, 0, "Who")]
    assert quoted(record, record.spans["Sure"]) == [("wendet", "low")]
    assert [warning.rpartition(": ")[2] for warning in warnings] == ["comments (1)", "1"]
    assert "line 1: the span [4, 7] should read" in error_of(
        "a.zip", zipped({"u.txt": "Ganz anders.", "u.ann": ANN})
    )


def test_our_brat_export_names_its_types_as_brat_wants():
    record = Record("a", "Der\nBGH", spans={"e": [(0, 7, "Zweck ä")]})
    [standoff] = [result for result in read_files([("a.zip", exported("brat", [record]))]) if result.records]
    assert standoff.name == "a.zip/gold/a.ann"
    assert (
        zipfile.ZipFile(io.BytesIO(exported("brat", [record]))).read("gold/a.ann")
        == b"T1\tZweck_ae 0 3;4 7\tDer BGH\n"
    )
