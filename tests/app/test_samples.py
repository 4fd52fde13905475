"""Drawing, extending and dealing samples."""

from collections import Counter

import pytest
from django.core.exceptions import PermissionDenied

from annotator.core.errors import Conflict, Refused
from annotator.documents.filters import Condition, Filter
from annotator.findings.samples.design import Design, allocated, new_strata, shuffled, size_for
from annotator.findings.samples.services import delete_sample, draw_sample, extend_sample
from annotator.findings.services import save_finding
from tests.findings import Corpus, is_granted
from tests.study import client_of


def sizes(sample):
    return {one.name: (one.drawn, len(one.documents)) for one in sample.strata if not one.batch}


def test_each_document_is_drawn_as_often_as_its_recorded_chance_says():
    names, counts = {pk: f"d{pk}" for pk in range(30)}, Counter()
    for seed in range(1500):
        order = shuffled(names, seed)
        members = {"few": [pk for pk in order if pk < 6], "many": [pk for pk in order if pk >= 6]}
        strata = allocated(allocated(new_strata(members, equal=True), 5), 3)
        counts.update(pk for one in strata for pk in one.documents[: one.drawn])
    assert [one.chance for one in strata] == [4 / 6, 4 / 24]
    for one in strata:
        assert [counts[pk] / 1500 for pk in one.documents] == pytest.approx(
            [one.chance] * len(one.documents), abs=0.04
        )


def test_the_size_for_a_margin_is_the_textbook_one():
    assert [size_for(0.05, documents) for documents in (1, 1000, 10**9)] == [1, 278, 385]


def test_an_extended_sample_is_the_one_that_a_larger_draw_gives(study):
    corpus, design = Corpus(study, 40), Design("stratified", "court")
    sample = corpus.draw(8, design=design)
    first = corpus.drawn(sample)
    extended = extend_sample(study.manager, sample, 12, 8)
    with pytest.raises(Conflict, match="has 20 documents now"):
        extend_sample(study.manager, sample, 12, 8)
    together = corpus.drawn(sample)
    assert set(first) < set(together)
    assert sizes(extended) == {"AG": (15, 30), "BGH": (5, 10)}
    delete_sample(study.manager, sample)
    assert corpus.drawn(corpus.draw(20, design=design)) == together


def test_designs_and_refusals(study):
    corpus = Corpus(study, 40)
    assert sizes(corpus.draw(12, 1, design=Design("stratified", "year", 5, equal=True))) == {
        "2000–2004": (6, 25),
        "2005–2007": (6, 15),
    }
    run = corpus.run()
    rare = corpus.draw(16, 2, design=Design("rare", run=run.pk, outcome=corpus.question().outcome))
    assert sizes(rare) == {"The model finds it": (8, 10), "All others": (8, 30)}
    assert sum(is_granted(n) and n % 4 > 0 for n in corpus.drawn(rare)) == 8
    unsure = Design("unsure", run=run.pk)
    with pytest.raises(Refused, match="does not tell these documents apart"):
        corpus.draw(10, 3, design=unsure)
    for summary in run.summaries.select_related("document"):
        summary.numbers["doubt"] = int(summary.document.name[1:]) / 100
        summary.save()
    assert sum(n >= 30 for n in corpus.drawn(corpus.draw(10, 3, design=unsure))) == 5

    with pytest.raises(Refused, match="draw at least 16"):
        corpus.draw(10, 4, design=Design("stratified", "year"))
    with pytest.raises(Refused, match="only 10 to draw from"):
        corpus.draw(11, 4, wanted=Filter(meta=(Condition("court", ("BGH",)),)))
    with pytest.raises(Conflict, match="would not be independent"):
        draw_sample(study.manager, "Twin", 5, 1)
    with pytest.raises(PermissionDenied):
        draw_sample(study.expert, "Mine", 5, 4)
    save_finding(study.manager, "Granted", corpus.question(rare))
    with pytest.raises(Conflict, match="“Granted” rests on this sample"):
        delete_sample(study.manager, rare)


def test_later_documents_stay_outside_until_they_are_taken_in(study):
    corpus = Corpus(study, 20)
    sample = corpus.draw(10)
    corpus.add(20)
    sample = extend_sample(study.manager, sample, 2, 10)
    assert max(corpus.drawn(sample)) < 20
    assert corpus.report(sample).left_out.outside == 20
    sample = extend_sample(study.manager, sample, 6, 12, take_in=True)
    assert [one.chance for one in sample.strata] == [0.6, 0.3]
    corpus.code(drawn := corpus.drawn(sample))
    weighed = sum(is_granted(n) / (0.6 if n < 20 else 0.3) for n in drawn) / 40
    assert corpus.report(sample).answer.whole.figures.corrected.value == pytest.approx(weighed)
    rows = (
        b"".join(client_of(study.expert).get(study.url(f"samples/{sample.pk}/?format=csv")))
        .decode()
        .split("\r\n")
    )
    assert sum(row.endswith(',"All documents, taken in later",0.3,True') for row in rows) == 6
