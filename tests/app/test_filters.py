"""Filters: which documents they take, and the bar that sets them."""

from urllib.parse import parse_qs, urlsplit

import pytest

from annotator.annotation.blindness import glance
from annotator.core.errors import Conflict
from annotator.curation.filtering import keys_of, matching
from annotator.documents.filters import Condition, Filter, LayerState
from annotator.documents.saved_filters import save_filter
from annotator.projects.models import Role
from tests.study import after, client_of


@pytest.fixture
def decisions(study):
    return study.load(
        {"name": "Ärzte", "meta": {"court": "BGH", "year": 2019, "date": "2019-03-01", "tags": ["a", "b"]}},
        {"name": "b", "meta": {"court": "BVerfG", "year": 999, "date": "2020-12-31", "tags": ["b"]}},
        {"name": "c", "meta": {"court": "Oberlandesgericht München", "year": "unknown", "dissent": True}},
        {"name": "d", "text": "Nichts weiter."},
    )


def names(member, wanted):
    return sorted(document.name for document in matching(glance(member), wanted))


def test_conditions_on_metadata_follow_its_types(study, decisions):
    expected = {
        Condition("court", any_of=("BGH", "BVerfG")): ["b", "Ärzte"],
        Condition("court", contains="MUENCHEN"): ["c"],
        Condition("year", low=1000): ["Ärzte"],  # as text, 999 would come later
        Condition("year", high=2019, missing=True): ["b", "d", "Ärzte"],
        Condition("date", low="2019-03-02", high="2020-12-31"): ["b"],
        Condition("tags", any_of=("a", "b")): ["b", "Ärzte"],
        Condition("dissent", any_of=("true",)): ["c"],
        Condition("court", missing=True): ["d"],
        Condition("no such key", any_of=("x",)): [],
    }
    assert {one: names(study.manager, Filter(meta=(one,))) for one in expected} == expected
    assert names(study.manager, Filter(name="äRZ", words="klägerin")) == ["Ärzte"]


def test_states_of_a_layer(study, decisions):
    agreed, disputed, begun, _new = decisions
    study.round(study.a, study.b, documents=[agreed.pk, disputed.pk, begun.pk])
    for person, word in ((study.a, "zulässig"), (study.b, "nicht")):
        study.mark(person, after("zulässig"), document=agreed)
        study.mark(person, after(word), document=disputed)
    for state, name in {"final": "Ärzte", "disputed": "b", "annotating": "c", "new": "d"}.items():
        assert names(study.manager, Filter(states=(LayerState(study.sentences.pk, (state,)),))) == [name]


def test_a_filter_tells_nothing_of_a_document_on_which_one_is_blind(study, decisions):
    blind = study.add("blind", *Role)
    study.round(blind, documents=[decisions[2].pk])
    assert "dissent" not in keys_of(glance(blind))
    for condition in (Condition("dissent", any_of=("true",)), Condition("dissent", missing=True)):
        assert "c" not in names(blind, Filter(meta=(condition,)))
    assert "München" not in client_of(blind).get(study.url("filter/"), {"on": "meta:court"}).text


def test_the_bar_adds_a_condition_and_leads_back(study, decisions):
    client, before = client_of(study.expert), Filter(words="Klage")
    sent = {"filter": str(before), "next": study.url("documents/?sort=words&page=3"), "on": "meta:date"}
    assert 'placeholder="2020-12-31"' in client.get(study.url("filter/"), sent).text
    assert "is ambiguous" in client.get(study.url("filter/"), sent | {"set": 1, "low": "1/3/2019"}).text
    back = client.get(study.url("filter/"), sent | {"set": 1, "low": "1. März 2019", "high": "2019"}).url
    wanted = Filter(words="Klage", meta=(Condition("date", low="2019-03-01", high="2019-12-31"),))
    assert parse_qs(urlsplit(back).query) == {"sort": ["words"], "filter": [str(wanted)]}
    assert "date: 2019-03-01 to 2019-12-31" in client.get(back).text
    assert "BGH (1)" in client.get(study.url("filter/"), sent | {"on": "meta:court"}).text
    elsewhere = {"on": "words", "words": "", "next": "//example.org/"}
    assert client.get(study.url("filter/"), elsewhere).url == study.url("documents/")


def test_a_saved_filter_is_never_replaced_unasked(study, decisions):
    client, wanted = client_of(study.expert), Filter(name="b")
    page = client.post(study.url("filter/save/"), {"name": "Mine", "filter": str(wanted)}, follow=True)
    assert "Forget “Mine”" in page.text
    saved = save_filter(study.manager, "Mine", wanted)
    with pytest.raises(Conflict):
        save_filter(study.manager, "Mine", Filter(name="c"))
    client.post(study.url("filter/save/"), {"forget": saved.pk})
    assert not study.project.saved_filters.exists()
