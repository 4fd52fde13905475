"""Closing and deleting a round."""

import pytest

from annotator.annotation import pool
from annotator.annotation.blindness import glance
from annotator.core.errors import Conflict
from annotator.study import finishing
from annotator.study.opening import extension_of
from annotator.study.rounds import ending
from tests.study import TEXT, after, client_of, run_jobs, span

ONE, TWO = after("zulässig"), after("Kosten")


@pytest.mark.parametrize("is_pool", [False, True])
def test_closing_sends_a_lone_sheet_to_the_expert_and_frees_untouched_documents(study, is_pool):
    study.load({"name": "one"}, {"name": "two"})
    round_ = study.round(study.a, study.b, pool=is_pool)
    pool.take(study.a, round_)
    sheet = study.mark(study.a, ONE)
    ending.close_round(study.manager, round_)
    gold = study.gold(sheet.document)
    assert gold.awaits_confirmation and not gold.final and pool.take(study.b, round_) == []
    with pytest.raises(Conflict, match="locked"):
        finishing.reopen(study.a, sheet)
    with pytest.raises(Conflict, match="closed"):
        extension_of(study.project.rounds.get())
    assert study.round(study.a, only_new=True).sheets.get().document != sheet.document


@pytest.mark.parametrize("as_job", [False, True])
def test_deleting_keeps_final_gold_and_says_what_goes(study, monkeypatch, as_job):
    monkeypatch.setattr(ending, "MOST_WITHOUT_A_JOB", 0 if as_job else 100)
    agreed, decided, half = study.load(*({"name": name} for name in ("agreed", "decided", "half")))
    round_ = study.round(study.a, study.b)
    for document, own in ((agreed, [ONE]), (decided, []), (half, [TWO])):
        study.mark(study.a, ONE, document=document)
        study.mark(study.b, *own, document=document)
    for document in (decided, half):
        study.decide(document, (ONE, True))
    study.round(study.c, documents=[agreed.pk])
    study.mark(study.c, TWO)
    before = [study.gold(one).marks for one in (agreed, decided)]
    assert ending.losses(glance(study.manager), round_) == ending.Losses(6, 0, 0, 2, 1, 1, 0)

    client, page = client_of(study.manager), study.url(f"rounds/{round_.pk}/delete/")
    assert "Nothing was deleted" in client.post(page, {"typed_name": "Round"}).text
    client.post(page, {"typed_name": round_.name})
    run_jobs()
    assert study.project.rounds.get() != round_ and not study.gold(half).pk
    assert [(gold.final, gold.marks) for gold in map(study.gold, (agreed, decided))] == [
        (True, marks) for marks in before
    ]
    assert study.gold(agreed).open_disputes == 2


def test_final_labels_in_a_scope_outlive_the_pins_of_their_round(study):
    study.preset()
    document = study.document(labels={"part": [[0, len(TEXT), "merits"]]})
    steps, first = study.layer("steps"), span("Die", "zulässig.")
    round_ = study.round(study.a, study.b, layer=steps, segmenter="rules")
    study.mark(study.a, [*first, "necessity"], [first[1] + 1, after("nicht."), "balancing"])
    study.mark(study.b, [first[1] + 1, after("nicht."), "balancing"])
    study.decide(document, (*first, ["suitability"]), layer=steps)
    before = study.gold(document, steps)
    assert before.final and ending.losses(glance(study.manager), round_).unpinned == 1
    ending.delete_round(study.manager, round_, round_.name)
    assert study.gold(document, steps).final and study.gold(document, steps).marks == before.marks
    assert study.export()[0]["labels"]["steps"]
    assert client_of(study.expert).get(f"/documents/{document.pk}/gold/{steps.pk}/").status_code == 200
