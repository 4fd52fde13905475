"""The tokeniser, `rules` and `template`. All texts are model-written."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import segmenters
from annotator.formats.reading import read_paths
from segmenters import SatzwerkError
from segmenters.text.tokens import detokenise, tokenise
from tests.library.sentence_samples import f1, statute, trained


def rules(**settings):
    return segmenters.load(segmenters.train([], "rules", settings))


def assert_cuts(segmenter, marked):
    """The text is cut at each ¦ and nowhere else."""
    assert segmenter.strings(marked.replace("¦", "")) == [part.strip() for part in marked.split("¦")]


def test_the_tokeniser_keeps_line_breaks_and_parts_every_sign():
    assert tokenise("§§ 3a\tAbs. 1 (z.B.)\nEnde") == [*"§§", "3a", "Abs", ".", "1", *"(z.B.)\n", "Ende"]


@given(st.text().map(lambda text: text.replace("\ufeff", "")))
def test_tokens_lose_only_white_space(text):
    tokens = tokenise(text)
    assert "".join("".join(tokens).split()) == "".join(text.split())
    joined, starts = detokenise(tokens)
    assert all(joined.startswith(token, start) for token, start in zip(tokens, starts, strict=True))


def test_text_or_tokens_give_offsets_strings_or_token_lists():
    text, tokens = "Er zahlt (bar). Sie nicht.", ["Er", "zahlt", "(", "bar", ")", ".", "Sie", "nicht", "."]
    segmenter = rules()
    assert [sentence[:2] for sentence in segmenter.segment(text)] == [(0, 15), (16, 26)]
    assert [sentence[:2] for sentence in segmenter.segment(tokens)] == [(0, 6), (6, 9)]
    assert segmenter.strings(text) == segmenter.strings(tokens) == ["Er zahlt (bar).", "Sie nicht."]
    assert segmenter.token_lists(text) == segmenter.token_lists(tokens) == [tokens[:6], tokens[6:]]


def test_a_callers_token_is_never_cut():
    assert rules().token_lists(["Siehe", "Ende. Anfang", "hier"]) == [["Siehe", "Ende. Anfang", "hier"]]


@pytest.mark.parametrize(
    "marked",
    [
        "Das folgt gem. Art. 3 Abs. 1 GG aus Rn. 12 ff. der Akte.¦ Die Klage ist i.S.d. Gesetzes zulässig.",
        "Er kündigte am 3. Mai 2019.¦ Anlass war der 2. Brief.¦ Es gilt Satz 2.¦ Die Frist lief ab.",
        "Das ist geklärt (vgl. Urt. v. 1.2.2003; st. Rspr. m.w.N.).¦ Neues fehlt;¦ die Rüge scheitert.",
        "Sie fragte: „Gilt das?“¦ Niemand wusste es.¦ Mehr steht auf example.org/Hilfe.",
        "§ 4 Frist; Form¦\n(1) Die Frist beträgt einen Monat ab der Zustellung.¦\n(2) Sie ist fest.",
        "Gründe¦\nI.¦\n1¦\nDer Kläger verlangt von uns die Zahlung der\nMiete für das Jahr 2018.¦\n2¦\nSo.",
        "Der Vertrag endet in jedem dieser Fälle, wenn\n1. die Frist abläuft oder¦\n2. der Mieter kündigt.",
        "¹Der Antrag ist schriftlich zu stellen.¦ ²Er ist zu begründen.¦ 3Die Frist ist fest.",
    ],
)
@pytest.mark.parametrize(
    "respell",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: unicodedata.normalize("NFD", text)],
    ids=["plain", "crlf", "decomposed"],
)
def test_the_built_in_rules_read_legal_text(marked, respell):
    assert_cuts(rules(), respell(marked))


def test_the_rules_keep_their_scores_on_real_documents(corpora):
    folder = corpora / "german-legal-sentences" / "train"
    # Most errors on this statute are short list items, which its gold leaves together.
    for pattern, floor in (("jug_4_*", 0.97), ("agb_m*", 0.97), ("ges_SGB_1.json", 0.83)):
        assert f1("rules", list(read_paths(sorted(folder.glob(pattern)), print))) > floor


@pytest.mark.parametrize("typed", [["Gutacht."], ["Gutacht"], ["x.y.Z., Gutacht. "]])
def test_a_typed_abbreviation_ends_no_sentence(typed):
    assert_cuts(rules(), "Laut Gutacht.¦ Nord stimmt es.")
    assert_cuts(rules(abbreviations=typed), "Laut Gutacht. Nord stimmt es.¦ Gut.")


def test_an_abbreviation_of_several_words_matches_with_any_spacing():
    assert_cuts(rules(abbreviations=["öff. Bek."]), "Die öff.Bek. Nord und die öff.\u00a0Bek. Süd.¦ Gut.")


def test_a_managers_rules_overrule_the_built_in_ones():
    segmenter = rules(positive=["Anlage <number> // <upper>", ""], negative=["; // sonst|ferner"])
    assert_cuts(segmenter, "Anlage 3¦ Gebühren fallen an; sonst nichts;¦ das genügt.")


def test_a_rule_looks_past_line_breaks_unless_it_names_one():
    text = "Teil 1{} Eins, siehe Teil\n2{} Zwei"
    assert_cuts(rules(built_in=False, positive=["Teil <number> //"]), text.format("¦", "¦"))
    assert_cuts(rules(built_in=False, positive=["<newline> Teil <number> //"]), text.format("¦", ""))
    assert_cuts(rules(built_in=False, positive=["// § <number>"]), "Text¦ § 3 mehr")


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"positive": ["Anlage <number>"]}, "mark the place with one //"),
        ({"positive": ["a // b // c"]}, "mark the place with one //"),
        ({"negative": ["<numbr> //"]}, "no class <numbr>. The classes are: <any>"),
        ({"negative": ["Abs.|Nr. //"]}, "on each side of"),
        ({"positive": ["//"]}, "between 1 and 15"),
        ({"positive": ["a " * 16 + "//"]}, "between 1 and 15"),
        ({"positive": ["a //"] * 1001}, "at most 1000"),
        ({"abbreviations": ["..."]}, "is not an abbreviation"),
        ({"abbreviations": "Abs."}, "must be a list"),
    ],
)
def test_a_faulty_rule_is_refused_with_advice(settings, advice):
    with pytest.raises(SatzwerkError, match=advice):
        segmenters.train([], "rules", settings)


def test_a_regular_expression_is_only_text():
    assert_cuts(rules(built_in=False, positive=["(a+)+$ //"]), "a" * 50_000 + "! (a+)+$¦ b")


@given(
    st.lists(st.sampled_from([*"a.|(\n<>", " ", "//", "<any>", "<newline>", "<item>", "\u00ad"]), max_size=9)
)
def test_any_typed_rule_either_works_or_is_refused(pieces):
    try:
        segmenter = rules(built_in=False, positive=["".join(pieces)])
    except SatzwerkError:
        return
    assert segmenter.segment("") == []
    assert "".join(segmenter.strings("a.\n(a)a")).replace("\n", "") == "a.(a)a"


@pytest.mark.parametrize("heading", ["§ {} {}\n", "Artikel {} {}\n", "Klausel {} {}\n", "{}. {}\n"])
def test_the_template_learns_each_documents_own_numbering(heading):
    record = statute(1, heading=heading)
    assert segmenters.load("template").strings(record.text) == record.text.splitlines()


def test_the_template_passes_over_a_citation_at_the_start_of_a_line():
    assert_cuts(
        segmenters.load("template"),
        "§ 1 Zweck¦\nDer Verein fördert den Sport in der Gemeinde.\n§ 40 gilt dafür in gleicher Weise.¦\n"
        "§ 2 Sitz¦\nDer Sitz des Vereins ist in der Gemeinde.",
    )


def test_the_template_gives_punkt_the_headings():
    assert f1(trained("punkt")) < 0.9 < f1(trained("template+punkt"))
