"""What is particular to `punkt`, `opennlp`, `crf` and `rnn`, and the traps of their libraries."""

import gc
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import segmenters
from segmenters import Record, SatzwerkError
from segmenters.sentences import crf, crf_features
from segmenters.store.folders import Model
from segmenters.text.tokens import Tokens
from segmenters.text.words import Words
from tests.library.sentence_samples import TEST, TRAIN, f1, quick_train, record_of, require, statute, trained


def test_punkt_learns_abbreviations_from_bare_text_and_stores_them_as_json():
    bare = [Record(record.name, record.text) for record in TRAIN]
    model = quick_train("punkt", {"legal_abbreviations": False, "abbreviations": ["a.a.O."]}, bare)
    assert {"gem", "abs", "a.a.o"} <= set(json.loads(model.files["punkt.json"])["abbreviations"])


def test_punkt_knows_legal_abbreviations_that_its_texts_lack():
    assert len(segmenters.load(trained("punkt")).segment("Das folgt aus Art. 3 und Rn. 7 des Urteils.")) == 1


@pytest.mark.parametrize("text", ["Wort", "Ja. Ja. Ja.", "a."])
def test_punkt_trains_on_next_to_nothing(text):
    assert segmenters.load(quick_train("punkt", records=[Record("tiny", text)])).segment("Es geht. Gut.")


def test_opennlps_printed_sentences_become_offsets_into_the_text():
    sentences = ["Die  Behörde 😀 prüft\r\nden Antrag.", "Der Mieter\u00a0trägt die Kosten."] * 2
    assert segmenters.load(trained("opennlp")).strings("\n " + "\n\n".join(sentences)) == sentences


def test_opennlp_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SatzwerkError, match="apt install opennlp"):
        segmenters.train(TRAIN, "opennlp")


def test_opennlp_with_too_little_gold_gives_a_message():
    with pytest.raises(SatzwerkError, match="too little gold"):
        quick_train("opennlp", records=[record_of("tiny", ["Eins. ", "Zwei."])])


def features_at(text, token, *lines):
    tokens = Tokens(Words(text))
    centre = tokens.values(token.__eq__, bool).nonzero()[0][:1]
    return set(next(crf_features.sequences(tokens, centre, crf_features.parse(lines)))[0])


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("bias", {"bias+0=True"}),
        ("title 1", {"title-1=True"}),
        ("length 1", {"length-1=3", "length+0=1", "length+1=1"}),
        ("signature 1", {"signature-1=Ccc", "signature+0=S", "signature+1=S"}),
        ("lowercase 1", {"lowercase-1=abs", "lowercase+0=.", "lowercase+1='\\n'"}),
        ("words_per_line", {"words_per_line+0=5"}),
        ("number 2", {"number+2=True"}),
        ("special 1", {"special-1=No", "special+0=End", "special+1=Newline"}),
        ("upper 3", {"upper-1=True"}),
        ("lower 3", {"lower-2=True"}),
        ("sbd 1", {"sbd+0=True"}),
        ("parentheses 9", {"parentheses-3=True", "parentheses+3=True"}),
        ("newline 1", {"newline+1=True"}),
        ("sbd_newline", {"sbd_newline+0=True"}),
        ("abbreviation 2", {"abbreviation-1=True"}),
        ("pattern", {"pattern+0=C'.''\\n'N"}),
        ("line_end", {"line_end+0='(' 0 '.' NS)alone"}),
        ("upper+length 3", {"upper+length-1=3"}),
    ],
)
def test_each_crf_extractor_describes_its_window(feature, expected):
    assert features_at("(nach Abs.\n12)", ".", feature) == expected


@pytest.mark.parametrize(
    "features", [[], ["colour 2"], ["length two"], ["length 21"], ["upper+lower+length 1"]]
)
def test_a_faulty_crf_feature_is_refused(features):
    with pytest.raises(SatzwerkError, match="lowercase 5"):
        quick_train("crf", {"features": features})


def test_the_end_of_a_short_line_has_weights_of_its_own_only_where_that_is_asked_for():
    text = "Art 5\nDie Behörde prüft den Antrag und beachtet dabei auch Art 6\nder Satzung und die Frist."
    assert features_at(text, "5", "short_line", "number") == {
        "short:short_line+0=True",
        "short:number+0=True",
    }
    assert (
        features_at(text, "6", "short_line", "number")
        == features_at(text, "5", "number")
        == {"number+0=True"}
    )


@pytest.mark.parametrize("preset", ["law", "judgment"])
def test_the_crf_learns_with_the_thesiss_presets(preset):
    model = quick_train("crf", {"preset": preset})
    assert f1(model) > 0.95
    assert model.card.curve[-1]["loss"] < model.card.curve[0]["loss"]


def test_the_crf_trains_on_text_with_xml_tags_left_in():
    def tagged(number):
        return statute(number, heading="<titel>§ {} {}</titel>", paragraph="<P>({}) {}</P>")

    model = quick_train("crf", {"preset": "law"}, [tagged(number) for number in range(6)])
    assert f1(model, [tagged(100)]) > 0.95 > f1(trained("crf"), [tagged(100)])


def test_the_crf_finds_unpunctuated_boundaries_if_it_looks_everywhere():
    spoken = [record_of("spoken", ["das gilt stopp ", "wir zahlen heute stopp "] * 10)]
    with pytest.raises(SatzwerkError, match="everywhere"):
        quick_train("crf", records=spoken)
    assert f1(quick_train("crf", {"everywhere": True}, spoken), spoken) == 1


def test_gold_without_a_boundary_never_reaches_crfsuite():
    with pytest.raises(SatzwerkError, match="no boundary"):
        quick_train("crf", records=[Record("one", "Nur ein Satz.", boundaries=[])])


@pytest.mark.parametrize("kept", [0, 10, 48, 1000, -1])
def test_a_truncated_crf_is_refused_even_with_a_right_checksum(kept, tmp_path):
    model = trained("crf")
    segmenters.save(Model(model.card, {crf.FILE: model.files[crf.FILE][:kept]}), tmp_path / "cut")
    with pytest.raises(SatzwerkError, match="damaged"):
        segmenters.load(tmp_path / "cut")


def test_the_crf_outlives_the_bytes_that_it_was_read_from(tmp_path):
    segmenters.save(trained("crf"), tmp_path / "crf")
    segmenter = segmenters.load(tmp_path / "crf")
    gc.collect()
    litter = [bytes(len(trained("crf").files[crf.FILE])) for _ in range(50)]
    assert litter and segmenter.segment(TEST[0].text) == segmenters.load(trained("crf")).segment(TEST[0].text)


def test_many_threads_get_the_crfs_right_marginals():
    segmenter, texts = segmenters.load(trained("crf")), [record.text * 5 for record in TRAIN] * 3
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(segmenter.segment, texts)) == list(map(segmenter.segment, texts))


def test_crfsuite_trains_outside_the_callers_process(monkeypatch):
    monkeypatch.delattr("pycrfsuite.Trainer")
    assert f1(quick_train("crf")) > 0.95


def test_the_crf_handles_a_document_of_several_sequences():
    long = [statute(7, sections=200)]
    assert f1(quick_train("crf", {"iterations": 15}, long), long) > 0.95


@pytest.mark.parametrize(
    ("settings", "weight"),
    [
        ({"unit": "rnn", "linear_layers": 3}, b"linear.4.weight"),
        ({"unit": "lstm", "recurrent_layers": 2}, b"recurrent.weight_hh_l1_reverse"),
        ({"convolutional_layers": 2, "linear_layers": 1}, b"convolutions.2.weight"),
    ],
)
def test_the_rnns_layers_can_be_set(settings, weight):
    model = quick_train("rnn", settings)
    assert weight in model.files["rnn.safetensors"]
    assert f1(model) > 0.9
    assert [point["step"] for point in model.card.curve] == [1, 2, 3]


def test_the_rnn_reads_vectors_from_a_file_and_then_needs_it_no_more(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("2 3\nAbs 1 0 0\nBehörde 0 1 0.5\n", encoding="utf-8")
    model = quick_train("rnn", {"vectors": str(path)})
    path.unlink()
    assert json.loads(model.files["vocabulary.json"]) == ["Abs", "Behörde"]
    assert f1(model) > 0.8


@pytest.mark.parametrize(("content", "advice"), [(None, "no file"), (b"\x80\x04rubbish", "word2vec's text")])
def test_a_missing_or_foreign_vector_file_is_refused(tmp_path, content, advice):
    if content:
        (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(SatzwerkError, match=advice):
        quick_train("rnn", {"vectors": str(tmp_path / "vectors")})


def test_the_rnn_trains_on_two_sentences():
    model = quick_train("rnn", records=[record_of("tiny", ["Eins. ", "Zwei."])])
    assert segmenters.load(model).strings("Eins. Zwei.") == ["Eins.", "Zwei."]


def test_rnn_weights_that_do_not_fit_the_card_are_refused():
    require("rnn")
    model = trained("rnn")
    card = replace(model.card, settings=model.card.settings | {"hidden_size": 32})
    with pytest.raises(SatzwerkError, match="damaged"):
        segmenters.load(Model(card, model.files))
