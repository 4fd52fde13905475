"""From sheets of spans and links to gold."""

import random

import pytest

from annotator.annotation.rounds import set_feedback
from annotator.core.errors import Conflict, Refused
from annotator.curation import services as curation
from annotator.kinds.comparing import compare
from annotator.kinds.definition import LabelDefinition, LayerDefinition
from annotator.kinds.marks import Marked, Ruled
from annotator.kinds.places import Ballot, Dossier
from annotator.kinds.spans import adjudication
from annotator.kinds.spans.places import verdict
from annotator.kinds.spans.shapes import link, tidied
from annotator.study import feedback
from segmenters.text.words import Words
from tests.span_study import BGB, BGH, BGH_LONG, LAW, LAW_SHORT, SECTION, SpanStudy, at

PARTY = (*BGH[:2], "party")


@pytest.fixture
def spans(db):
    return SpanStudy()


def applies(source, target=LAW):
    return source, target, "applies"


def act(spans, service):
    return service(spans.expert, spans.doc, spans.entity, spans.case().gold.revision)


def test_what_all_agree_on_is_gold_as_marked_where_it_is_stacked_nested_or_adjacent(spans):
    marks = [LAW, SECTION, BGB, BGH, PARTY, (*at(","), "party"), applies(BGH), applies(PARTY, BGB)]
    spans.play(marks, [*reversed(marks[:6]), *marks[6:]])
    gold = spans.case().gold
    assert (gold.final, gold.disputes, spans.gold_marks()) == (True, 0, set(marks))
    assert {mark.provenance for mark in gold.marks} == {"unanimous"}


@pytest.mark.parametrize(
    ("chosen", "gold"), [([LAW_SHORT, LAW], LAW), ([LAW_SHORT, LAW, LAW_SHORT], LAW_SHORT)]
)
def test_gold_takes_the_offsets_that_most_chose_and_the_longest_at_a_tie(spans, chosen, gold):
    spans.play(*([one, BGH, applies(BGH, one)] for one in chosen))
    assert spans.gold_marks() == {gold, BGH, applies(BGH, gold)}


def test_a_link_between_spans_that_one_annotator_stacked_is_gold_on_the_right_spans(spans):
    spans.play([LAW, BGH, PARTY, applies(BGH)], [LAW, BGH, applies(BGH)])
    assert (spans.gold_marks(), spans.open_disputes()) == ({LAW, BGH, applies(BGH)}, [{PARTY}])


def test_a_link_that_is_taken_brings_its_disputed_ends(spans):
    spans.play([LAW, BGH, applies(BGH)], [])
    with pytest.raises(Refused, match="two different spans"):
        spans.rule(take=[applies(BGH)], reject=[LAW])
    assert spans.rule(take=[applies(BGH)]).gold.final
    assert spans.gold_marks() == {LAW, BGH, applies(BGH)}


@pytest.mark.parametrize("chosen", [BGH, BGH_LONG, (*at("so der BGH"), "court"), PARTY])
def test_links_follow_the_version_that_is_chosen_or_drawn(spans, chosen):
    spans.play([LAW, BGH, applies(BGH)], [LAW, BGH_LONG, applies(BGH_LONG)])
    assert spans.open_disputes() == [{BGH, BGH_LONG}, {applies(BGH), applies(BGH_LONG)}]
    case = spans.rule(take=[chosen], reject={BGH, BGH_LONG} - {chosen})
    assert (case.gold.final, case.gold.disputes) == (True, 1)
    assert spans.gold_marks() == {LAW, chosen, applies(chosen)}
    act(spans, curation.undo)
    assert spans.gold_marks() == {LAW}


def test_taking_several_versions_leaves_their_links_to_decide_and_taking_none_drops_them(spans):
    spans.play([LAW, BGH, applies(BGH)], [LAW, BGH_LONG, applies(BGH_LONG)])
    spans.rule(take=[BGH, BGH_LONG])
    assert spans.open_disputes() == [{applies(BGH), applies(BGH_LONG)}]
    assert spans.rule(reject=[BGH, BGH_LONG]).gold.final
    assert spans.gold_marks() == {LAW}


def test_a_decision_on_a_link_follows_too(spans):
    spans.play([LAW, BGH, applies(BGH)], [LAW, BGH_LONG, applies(BGH_LONG)])
    spans.rule(take=[BGH], reject=[BGH_LONG])
    spans.rule(reject=[applies(BGH)])
    spans.rule(take=[BGH_LONG], reject=[BGH])
    assert spans.gold_marks() == {LAW, BGH_LONG}


def test_a_link_does_not_move_between_two_spans_of_its_own_sheet(spans):
    spans.play([LAW, BGB, BGH, applies(BGH, BGB)], [BGH])
    assert spans.rule(take=[LAW], reject=[BGB]).gold.final
    assert spans.gold_marks() == {LAW, BGH}


def test_a_decision_can_name_all_labels_on_some_words(spans):
    spans.play([LAW, BGH, applies(BGH)], [LAW, PARTY])
    spans.decide(spans.doc, (*BGH[:2], ["court"]), layer=spans.entity)
    mark, case = spans.marked(applies(BGH)), spans.case()
    ruled = Ruled(mark.start, mark.end, [spans.label("cites").pk], mark.detail)
    assert curation.decide(spans.expert, spans.doc, spans.entity, [ruled], case.gold.revision).gold.final
    assert spans.gold_marks() == {LAW, BGH, (BGH, LAW, "cites")}
    with pytest.raises(Refused):  # a decision without places would confirm everything
        spans.decide(spans.doc, (0, 4, []), layer=spans.entity)


def test_the_majority_settles_spans_with_their_links_and_leaves_ties(spans):
    most = [BGH, BGB, applies(BGH, BGB)]
    buyer = at("Klägerin")
    spans.play(
        [*most, (*buyer, "party")], [*most, (*buyer, "court")], [BGH_LONG, BGB, applies(BGH_LONG, BGB)]
    )
    act(spans, curation.accept_majority)
    assert spans.gold_marks() == set(most)
    assert spans.open_disputes() == [{(*buyer, "party"), (*buyer, "court")}]


def test_a_majority_for_a_link_does_not_settle_an_end_under_discussion(spans):
    spans.play([LAW, BGH, applies(BGH)], [LAW, BGH, applies(BGH)], [LAW])
    curation.comment(spans.expert, spans.doc, spans.entity, *BGH[:2], "A court?", ("no", "label"))
    with pytest.raises(Conflict):
        act(spans, curation.accept_majority)


def test_final_gold_stands_against_a_later_round_until_an_expert_moves_it(spans):
    first = [LAW, BGH, applies(BGH)]
    spans.play(first, first)
    spans.play(*[[LAW_SHORT, BGH_LONG, applies(BGH_LONG, LAW_SHORT)]] * 2)
    assert (spans.case().gold.final, spans.gold_marks()) == (True, set(first))
    assert len(spans.open_disputes()) == 2
    act(spans, curation.confirm)
    assert (spans.open_disputes(), spans.gold_marks()) == ([], set(first))
    spans.rule(take=[BGH_LONG], reject=[BGH])
    assert (spans.open_disputes(), spans.gold_marks()) == ([], {LAW, BGH_LONG, applies(BGH_LONG)})


def test_a_later_round_does_not_double_a_decided_span(spans):
    spans.play([BGH, LAW], [])
    spans.rule(take=[BGH])
    spans.play([BGH_LONG], [BGH_LONG])
    assert (spans.gold_marks(), spans.open_disputes()) == ({BGH}, [{BGH, BGH_LONG}])


def test_two_experts_cannot_overrule_each_other_unseen(spans):
    spans.play([LAW, BGH, applies(BGH)], [])
    seen = spans.case().gold.revision
    spans.rule(reject=[BGH], expert=spans.second_expert)
    with pytest.raises(Conflict):
        curation.decide(spans.expert, spans.doc, spans.entity, [spans.verdict(applies(BGH), True)], seen)
    assert curation.decide(spans.expert, spans.doc, spans.entity, [spans.verdict(LAW, True)], seen).gold.final


def test_feedback_shows_the_reason_and_nothing_of_another_sheet(spans):
    round_ = spans.play([LAW, BGH, applies(BGH)], [LAW, BGH_LONG, BGB])
    spans.rule(take=[BGH_LONG], reject=[BGH, BGB], reason="With the article.")
    spans.rule(reject=[applies(BGH_LONG)])
    set_feedback(spans.manager, round_, True)
    shown = feedback.differences(spans.sheet(spans.a))
    assert {tuple(place[:2]) for place in shown["places"]} == {LAW[:2], BGH[:2], BGH_LONG[:2]}
    assert len(shown["disputes"]) == 2
    assert "With the article." in [one["reason"] for one in shown["decisions"].values()]


class Decision:
    def __init__(self, places, revision):
        self.places, self.revision, self.rounds, self.provenance = places, revision, [1], "expert"


@pytest.mark.parametrize("seed", range(60))
def test_whatever_is_decided_gold_is_tidy_and_later_sheets_leave_it_alone(seed):
    chance, words = random.Random(seed), Words("aa bb, cc dd ee ff")
    labels = [LabelDefinition(pk, str(pk), "", "link" if pk > 2 else "") for pk in (1, 2, 3, 4)]

    def sheet():
        extents = (sorted(chance.sample(range(19), 2)) for _ in range(4))
        marks = [Marked(*extent, chance.choice([1, 2])) for extent in extents]
        return tidied(
            words, marks + [link(*chance.sample(marks, 2), chance.choice([3, 4])) for _ in range(3)]
        )

    layer, rulings = LayerDefinition("x", "spans", lambda: labels), []
    dossier = Dossier(layer, words, [Ballot(sheet(), 1) for _ in range(3)], rulings=rulings)
    for revision in range(60):
        found = compare(dossier)
        assert tidied(words, found.gold) == found.gold
        waiting = [one for one in found.disputes if one.is_open]
        if not waiting and revision > 12:
            break
        places = chance.choice(waiting or found.disputes).places
        wanted = [verdict(place.mark, chance.random() < 0.5) for place in places]
        rulings.append(Decision(adjudication.checked(dossier, wanted), revision))
    assert all(place.value is not None for place in found.places)
    later = compare(Dossier(layer, words, [Ballot(sheet(), 2)], found.gold, rulings))
    assert later.gold == found.gold
