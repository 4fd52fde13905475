"""Opening rounds, dealing and reassigning."""

import random
from collections import Counter
from itertools import combinations

import pytest

from annotator.annotation import dealing
from annotator.annotation.handover import reassign
from annotator.core.errors import Conflict, Refused
from annotator.study.rounds import ending
from tests.study import TEXT, after, client_of, run_jobs, span


def names(round_):
    return sorted(set(round_.sheets.values_list("document__name", flat=True)))


def dealt(lengths, shares, each):
    dealer = dealing.Dealer(shares, lengths.values(), seed=1)
    return {document: dealer.deal(lengths[document], each) for document in dealing.longest_first(lengths)}


@pytest.mark.parametrize("documents, people, each", [(215, 13, 2), (56, 13, 3), (40, 5, 2), (12, 4, 2)])
def test_work_is_balanced_by_length_and_spread_over_all_pairs(documents, people, each):
    draw = random.Random(documents)
    lengths = {n: int(draw.lognormvariate(10, 0.7)) for n in range(documents)}
    teams = dealt(lengths, dict.fromkeys(range(people), 1), each)
    assert all(len(set(team)) == each for team in teams.values())
    loads = [sum(lengths[n] for n, team in teams.items() if person in team) for person in range(people)]
    assert max(loads) - min(loads) <= max(lengths.values())
    assert max(loads) <= 1.25 * sum(loads) / people
    pairs = Counter(pair for team in teams.values() for pair in combinations(sorted(team), 2))
    assert len(pairs) == people * (people - 1) // 2
    assert max(pairs.values()) - min(pairs.values()) <= 3


def test_a_later_round_prefers_people_who_have_not_had_the_document():
    assert sorted(dealing.Dealer(dict.fromkeys([1, 2, 3, 4], 1), [100]).deal(100, 2, avoid={1, 3})) == [2, 4]


def test_a_filter_and_a_seeded_sample_choose_the_documents(study):
    study.load(*({"name": f"Änderung {n}" if n < 3 else f"d{n}", "meta": {"odd": n % 2}} for n in range(20)))
    assert names(study.round(study.a, name_contains="änderung", meta={"odd": 0})) == [
        "Änderung 0",
        "Änderung 2",
    ]
    first, again, other = (names(study.round(study.a, sample_size=5, seed=seed)) for seed in (7, 7, 8))
    assert len(first) == 5 and first == again != other
    assert not set(names(study.round(study.a, only_new=True))) & {*first, *other}


@pytest.mark.parametrize(
    "plan, message",
    [
        ({"annotators_each": 3}, "the round has 2"),
        ({"sample_size": 2}, "only 1 fit"),
        ({"name_contains": "nothing"}, "No document fits.*with “nothing” in the name"),
        ({"guidelines_version": 9}, "no version 9"),
    ],
)
def test_an_impossible_round_is_refused_with_the_cause(study, plan, message):
    study.document()
    with pytest.raises(Refused, match=message):
        study.round(study.a, study.b, **plan)
    assert not study.project.rounds.exists()


def test_a_round_can_only_name_a_model_of_the_catalogue(study):
    study.document()
    with pytest.raises(Refused, match="no model"):
        study.round(study.a, suggesters={str(study.sentences.pk): "/tmp"})


def test_the_form_opens_a_round_whose_dashboard_shows_progress(study):
    study.load({"name": "eins"}, {"name": "zwei"})
    client = client_of(study.manager)
    form = {
        "name": "Pilot",
        "layers": study.sentences.pk,
        "guidelines_version": 1,
        "seed": 1,
        "annotators_each": 2,
    }
    form |= {"annotators": [study.a.pk, study.b.pk], "percent_without_suggestions": 0}
    page = client.post(
        study.url("rounds/new/"), {**form, f"suggester_{study.sentences.pk}": "rules"}, follow=True
    )
    assert "Suggestions for Pilot" in page.text and "0 of 4 sheets" in page.text
    run_jobs()
    study.mark(study.a)
    page = client.get(page.request["PATH_INFO"]).text
    assert "1 of 4 sheets" in page and "student-a: finished" in page and "Suggestions for Pilot" not in page
    assert "already" in client.post(study.url("rounds/new/"), form).text


def test_a_drop_outs_unfinished_work_goes_to_someone_who_does_not_have_it(study):
    done, begun = study.load({"name": "done"}, {"name": "begun"})
    round_ = study.round(study.a, study.b)
    study.mark(study.a, document=done)
    old = study.mark(study.a, after("zulässig"), document=begun, finish=False)
    assert len(reassign(study.manager, round_, study.a, [study.b])["left"]) == 1
    assert len(reassign(study.manager, round_, study.a, [study.b, study.c])["moved"]) == 1
    assert (study.sheet(study.c).document, study.sheet(study.c).marks.count(), old.marks.count()) == (
        begun,
        0,
        1,
    )
    with pytest.raises(Conflict, match="withdrawn"):
        study.mark(study.a, after("Kosten"), document=begun)
    study.mark(study.b, document=begun)
    study.mark(study.c, document=begun)
    assert study.gold(begun).final


def test_a_label_round_pins_gold_sentences_or_else_the_segmenters(study):
    study.preset()
    with_gold, without = study.load(
        {"name": "gold", "sentences": [span("Die", "Anspruch")]}, {"name": "bare"}
    )
    study.round(study.a, study.b, layer=study.layer("part"), segmenter="rules")
    assert with_gold.pins.get().boundaries == [after("Anspruch")]
    assert after("zulässig") in without.pins.get().boundaries
    assert study.sheet(study.a, without).pin == study.sheet(study.b, without).pin


def test_a_limited_layer_waits_for_gold_and_skips_documents_with_nothing_in_scope(study):
    study.preset()
    study.document("facts only", labels={"part": [[0, len(TEXT), "facts"]]})
    with pytest.raises(Refused, match="first"):
        study.round(study.a, layer=study.layer("steps"))
    study.document("with merits", labels={"part": [[0, len(TEXT), "merits"]]})
    assert names(study.round(study.a, layer=study.layer("steps"))) == ["with merits"]


def test_the_words_dealt_are_those_in_scope(study):
    study.preset()
    first = [0, TEXT.index(".") + 1]
    study.document(sentences=[first, [first[1] + 1, len(TEXT)]], labels={"part": [[*first, "merits"]]})
    round_ = study.round(study.a, layer=study.layer("steps"))
    [person] = client_of(study.manager).get(study.url(f"rounds/{round_.pk}/")).context["people"]
    assert person.words == len(["Die", "Klage", "ist", "zulässig"])


def test_reassigning_does_not_propose_someone_who_dropped_out(study):
    study.document()
    round_ = study.round(study.a, study.b, study.c)
    ending.withdraw(study.manager, round_, study.c)
    form = (
        client_of(study.manager).get(study.url(f"rounds/{round_.pk}/reassign/{study.a.pk}/")).context["form"]
    )
    assert study.b.pk in form.initial["people"] and study.c.pk not in form.initial["people"]
