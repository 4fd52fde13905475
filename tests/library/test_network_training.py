"""Training and fine-tuning the method `network`, and the texts that are made up for it."""

import random
import re

import numpy as np
import pytest
from safetensors.numpy import load as read_arrays
from safetensors.numpy import save as write_arrays

import segmenters
from benchmarks.shipped_model import f1, unseen_text
from segmenters import Record, SatzwerkError
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.network import hard_cases, layouts, prose, sieve
from segmenters.sentences.network.features import blocks
from segmenters.sentences.network.inference import WEIGHTS_FILE, Network
from segmenters.sentences.network.layouts import CUT, mark, unmark
from segmenters.sentences.network.lexicon import Lexicon, from_languages
from segmenters.sentences.network.sentence_numbers import numbered
from segmenters.store.folders import Model
from segmenters.store.loading import open_model

torch = pytest.importorskip("torch")

STATUTE = (
    "§ 1 Zweck|\n(1) Der Verein fördert den Sport;| er ist gemeinnützig.| Mitglied kann werden, wer\n"
    "1.\n volljährig ist,|\n2.\n im Ort wohnt.|\n(2) Der Beitrag wird jährlich erhoben."
).replace("|", CUT)


def record(marked):
    words, gaps = unmark(marked)
    return Record("document", words.text, boundaries=words.offsets(gaps))


def test_a_network_learns_from_one_small_document_and_reports_a_curve(tmp_path):
    paragraphs = unseen_text("prose.txt").split(CUT + "\n")
    seen, unseen = (CUT + "\n").join(paragraphs[:10]), (CUT + "\n").join(paragraphs[10:])
    fractions = []
    model = segmenters.train([record(seen)], "network", progress=lambda done, *_: fractions.append(done))
    segmenters.save(model, tmp_path / "model")
    assert f1([(segmenters.load(tmp_path / "model"), unseen)]) > 80
    assert fractions == sorted(fractions)
    assert [point["step"] for point in model.card.curve] == list(range(1, model.card.settings["epochs"] + 1))
    assert model.card.curve[-1]["loss"] < model.card.curve[0]["loss"] / 2


@pytest.mark.parametrize("start", ["satzwerk", "satzwerk-1"])
def test_fine_tuning_learns_a_house_rule_and_keeps_the_rest(start):
    def notes(things):
        return (CUT + " ").join(f"Streitig ist nur eines:{CUT} die {thing}." for thing in things)

    taught, asked = notes(["Frist", "Form", "Klage", "Rechnung", "Akte"]), notes(["Vollmacht", "Miete"])
    tuned = segmenters.load(segmenters.train([record(taught)], start=start))
    assert f1([(segmenters.load(start), asked)]) < f1([(tuned, asked)]) == 100
    assert f1([(tuned, unseen_text("prose.txt"))]) > 95


@pytest.mark.parametrize(
    ("sentence", "cutoffs_kept"),
    [
        ("Das folgt aus § 5 Abs. {} des Gesetzes.", [True, True]),
        ("Das folgt aus § 5 Abs.| {} des Gesetzes.", [False, True]),
        ("Die Klage wird abgewiesen. Die Frist beträgt {} Tage.", [True, False]),
    ],
)
def test_fine_tuning_gives_up_only_a_cutoff_that_would_hide_the_gold(sentence, cutoffs_kept):
    def marked(numbers):
        return "| ".join(map(sentence.format, numbers)).replace("|", CUT)

    model = segmenters.train([record(marked(range(1, 200)))], start="satzwerk")
    tuned = sieve.stored_in(read_arrays(model.files[WEIGHTS_FILE]))
    assert np.isfinite([tuned.low, tuned.high]).tolist() == cutoffs_kept
    assert f1([(segmenters.load(model), marked([300, 301]))]) == 100


def test_the_network_learns_a_part_through_a_sieve_that_has_not_seen_it():
    from segmenters.sentences.network import sifting
    from segmenters.sentences.network.batches import read

    lexicon = from_languages(LANGUAGES.values(), np.zeros(0, dtype=np.uint64))
    usual, odd = (
        list(read([f"Das folgt aus Abs.{cut} 1 des Gesetzes.{CUT} " * count + "Ende"], lexicon))
        for cut, count in (("", 30), (CUT, 90))
    )
    whole, [without_usual, without_odd] = sifting.fit(
        [usual + usual, [*odd, *read([STATUTE], lexicon)]], lexicon, 0
    )
    at_the_citation = [
        one.logits(odd[0].block, odd[0].slots(lexicon))[2] for one in (without_odd, whole, without_usual)
    ]
    assert at_the_citation[0] < 0 < at_the_citation[1] < at_the_citation[2]


def test_a_run_from_the_middle_of_a_sifted_text_sees_the_same_words():
    from segmenters.sentences.network import sifting
    from segmenters.sentences.network.batches import Run, join, prepare, read

    weights = read_arrays(open_model().files[WEIGHTS_FILE])
    lexicon, text = Lexicon(weights), read([unseen_text("prose.txt")], Lexicon(weights))
    [example] = prepare(sifting.sifted(text, sieve.stored_in(weights), lexicon, random.Random(0)), lexicon)
    batch, features = join([Run(example, 0, 3), Run(example, 3, len(example.labels))]), example.features
    assert batch.traits[:, batch.seen].tolist() == features.traits[:, features.seen].tolist()


def test_a_damaged_model_is_refused_as_a_start():
    shipped = open_model()
    arrays = read_arrays(shipped.files[WEIGHTS_FILE])
    del arrays["hidden.bias"]
    with pytest.raises(SatzwerkError, match="damaged"):
        segmenters.train([record(STATUTE)], start=Model(shipped.card, {WEIGHTS_FILE: write_arrays(arrays)}))


def test_an_epoch_that_the_sieve_leaves_empty_has_no_point_on_the_curve():
    gold = f"Das kann gemacht werden.{CUT} Die Sache ist entschieden.{CUT} Die Klage wird abgewiesen."
    curve = segmenters.train([record(gold)], settings={"epochs": 60}, start="satzwerk").card.curve
    assert len(curve) < 60
    assert {point["f1"] for point in curve} == {1}


def test_the_seed_decides_the_weights():
    def weights(seed):
        return segmenters.train([record(STATUTE)], "network", {"epochs": 1}, seed=seed).files

    assert weights(1) == weights(1) != weights(2)


def test_a_cancelled_training_leaves_torch_as_it_was():
    def cancel(done, message, point=None):
        if point:
            raise InterruptedError

    threads, state = torch.get_num_threads(), torch.get_rng_state()
    with pytest.raises(InterruptedError):
        segmenters.train([record(STATUTE)], "network", progress=cancel)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), state)


def test_gold_without_any_candidate_is_refused_with_advice():
    with pytest.raises(SatzwerkError, match="Add documents"):
        segmenters.train([record("Nur ein Satz.")], "network")


@pytest.mark.parametrize("edition", [1, 2])
def test_numpy_and_torch_compute_the_same_logits(edition):
    from segmenters.sentences.network.batches import Run, join, prepare, read
    from segmenters.sentences.network.layers import Layers

    marked = [STATUTE, unseen_text("prose.txt"), "Ja. Nein."]
    keys = np.unique(next(blocks(unmark(STATUTE)[0], edition)).keys)
    torch.manual_seed(0)
    layers = Layers(
        from_languages(LANGUAGES.values(), keys) if edition > 1 else Lexicon({"vocabulary": keys})
    ).eval()
    for parameter in layers.parameters():
        parameter.data = (0.1 * torch.randn_like(parameter)).half().float()
    examples = prepare(read(marked, layers.lexicon), layers.lexicon)
    batch = join([Run(one, 0, len(one.labels)) for one in examples])
    in_numpy = np.concatenate([Network(layers.weights()).logits(one.features) for one in examples])
    assert np.allclose(layers(batch)[0].detach().numpy(), in_numpy, atol=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_another_layout_keeps_the_words_and_the_gold(seed):
    marked = STATUTE + CUT + "\n" + unseen_text("prose.txt")
    changed = layouts.relayout(marked, random.Random(seed))
    assert changed.split() == marked.split()
    assert unmark(changed)[1] == unmark(marked)[1]
    assert mark(record(marked)) == marked


def test_sentence_numbers_ignore_semicolons_and_list_items():
    openings = set()
    for seed in range(30):
        heading, first, second, third = numbered(STATUTE, random.Random(seed)).split(CUT)
        assert (heading, third[:4]) == ("§ 1 Zweck", "\n(2)")
        openings.add((re.split("[A-Z]", first)[0], re.split("[A-Z]", second)[0]))
    assert openings == {("\n(1) 1", " 2"), ("\n(1) 1 ", " 2 "), ("\n(1) ¹", " ²"), ("\n(1) ¹ ", " ² ")}


def test_the_prose_grammar_leaves_no_slot_open():
    write, rng = prose.writer([unseen_text("prose.txt")]), random.Random(0)
    articles = "\n".join(write(rng) for _ in range(100))
    assert articles.count(CUT) > 1000
    assert not set(articles) & set("<>|¦")


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_each_language_file_gives_hard_cases_with_no_slot_open(language):
    writer, rng = hard_cases.Writer(language, [unseen_text("prose.txt")] * 9), random.Random(0)
    articles = "\n".join(writer.article(rng) for _ in range(20))
    assert articles.count(CUT) > 100
    assert not set(articles) & set("<>#_")
