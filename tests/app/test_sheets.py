"""Changing a sheet through the API."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.annotation import sheets
from annotator.annotation.marks import marks_of
from annotator.kinds.marks import Marked
from annotator.learning.suggesting.services import request_suggestions
from annotator.projects.services import save_guidelines
from segmenters.text.words import WORD
from tests.study import TEXT, Study, after, client_of, run_jobs, span

ONE = after("zulässig")
FIRST, SECOND, THIRD = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")


class Editor:
    def __init__(self, study, member=None):
        self.sheet = study.sheet(member or study.a)
        self.client, self.url = client_of(self.sheet.member), f"/api/v1/sheets/{self.sheet.pk}/"

    def post(self, route, **body):
        return self.client.post(f"{self.url}{route}/", body, content_type="application/json")

    def send(self, *changes):
        return self.post("changes", changes=list(changes))

    def ends(self):
        return [mark[1] for mark in self.client.get(self.url).json()["marks"]]


def boundary(key, end, on=True):
    return {"id": key, "kind": "boundary", "end": end, "on": on}


def with_suggestions(study, run=True):
    study.document()
    return study.round(study.a, suggesters={str(study.sentences.pk): "rules"}, run=run)


@pytest.fixture
def editor(study):
    study.document()
    study.round(study.a, study.b)
    return Editor(study)


def test_a_request_that_arrives_again_changes_nothing_even_after_later_ones(editor):
    editor.send(boundary("1", ONE))
    editor.send(boundary("2", ONE, on=False))
    assert editor.send(boundary("1", ONE)).json() == {"revision": 2}
    assert editor.ends() == []


def test_a_mark_inside_a_word_or_on_its_full_stop_is_the_same_boundary(editor):
    editor.send(boundary("1", ONE - 3), boundary("2", ONE + 1))
    assert editor.ends() == [ONE]


@pytest.mark.parametrize(
    "bad", [boundary("2", 0), boundary("2", 10**12), {**boundary("2", 5), "kind": "label", "start": 0}]
)
def test_one_impossible_change_is_named_and_nothing_of_its_request_is_kept(editor, bad):
    answer = editor.send(boundary("1", ONE), bad)
    assert (answer.status_code, answer.json()["error"]["details"]) == (400, {"change": "2"})
    assert editor.ends() == []


def test_a_finished_sheet_takes_no_change_until_it_is_reopened(editor):
    editor.send(boundary("1", ONE))
    editor.post("finish")
    assert editor.send(boundary("1", ONE)).status_code == 200
    assert editor.send(boundary("2", after("Kosten"))).json()["error"]["code"] == "closed"
    editor.post("reopen")
    assert editor.send(boundary("2", after("Kosten"))).status_code == 200


def test_finishing_refuses_a_sheet_that_holds_unseen_changes(editor):
    editor.send(boundary("other-tab", ONE))
    assert editor.post("finish", revision=0).json()["error"]["code"] == "stale"
    assert editor.post("finish", revision=1).json()["state"] == "finished"


def test_the_history_says_who_changed_what(editor):
    editor.send(
        boundary("1", ONE), {"id": "2", "kind": "note", "start": 0, "end": 5, "text": "<b>Warum?</b>"}
    )
    page = editor.client.get(f"/sheets/{editor.sheet.pk}/history/").text
    assert all(
        part in page for part in ("student-a", "ended a sentence", "<mark>zulässig</mark>", "&lt;b&gt;Warum?")
    )


def test_the_two_hundredth_mark_in_a_long_text_takes_the_queries_of_the_first(study):
    text = "Ein Satz gilt. " * 3000
    study.document(text=text)
    study.round(study.a)
    editor = Editor(study)
    editor.send(boundary("warm", 3))
    counts = []
    for n in (1, 200):
        editor.send(*(boundary(f"{n}-{i}", 15 * i + 13) for i in range(1, n)))
        with CaptureQueriesContext(connection) as queries:
            editor.send(boundary(f"last-{n}", 15 * n + 13))
        assert not any("documents_source" in query["sql"] for query in queries)
        counts.append(len(queries))
    assert counts[0] == counts[1] and len(editor.ends()) == 201


def test_writers_at_the_same_time_lose_and_double_nothing(transactional_db):
    study = Study()
    study.document()
    study.round(study.a)
    ends = [word.end() for word in WORD.finditer(TEXT)][:-1]

    def write(offset):
        try:
            change = {**boundary(str(offset), offset), "start": offset}
            sheets.apply_changes(study.a, study.sheet(study.a), [change])
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, [offset for offset in ends for _ in range(2)]))
    assert Editor(study).ends() == ends and study.sheet(study.a).revision == len(ends)


def test_a_removed_suggestion_stays_removed_when_the_model_runs_again(study):
    round_ = with_suggestions(study)
    editor = Editor(study)
    assert ONE in editor.ends()
    editor.send(boundary("1", ONE, on=False))
    round_.suggestions.all().delete()
    request_suggestions(study.manager, round_)
    run_jobs()
    assert ONE not in editor.ends() and editor.ends()


def test_a_slow_model_leaves_a_begun_sheet_alone(study):
    with_suggestions(study, run=False)
    editor = Editor(study)
    assert editor.client.get(editor.url).json()["awaits_suggestions"]
    editor.send(boundary("1", after("Klage")))
    run_jobs()
    state = editor.client.get(editor.url).json()
    assert editor.ends() == [after("Klage")] and state["suggestions"] == []
    assert study.sheet(study.a).suggested_by == ""


def test_a_single_choice_label_replaces_another_and_stays_within_the_scope(study):
    study.preset()
    steps = [[SECOND[0], THIRD[1], "balancing"]]
    study.document(
        sentences=[FIRST, SECOND, THIRD], labels={"part": [[0, len(TEXT), "merits"]], "steps": steps}
    )
    study.round(study.a, layer=study.layer("context"))
    sheet = study.mark(study.a, [0, len(TEXT), "equality"], [*THIRD, "civil-liberties"], finish=False)
    ids = study.label("equality").pk, study.label("civil-liberties").pk
    assert marks_of([sheet])[sheet.pk] == [Marked(*SECOND, ids[0]), Marked(*THIRD, ids[1])]
    outside = {"id": "x", "kind": "label", "start": FIRST[0], "end": FIRST[1], "label": ids[0]}
    assert "scope" in Editor(study).send(outside).json()["error"]["message"]


def test_an_annotator_sees_the_rounds_guidelines_and_what_changed_since_last_reading(editor, study):
    page = f"/sheets/{editor.sheet.pk}/"
    editor.client.get(page)
    first = study.project.guidelines.get()
    save_guidelines(study.manager, first.text + "\nNeu: <script>x</script> ![](http://example.org/x.png)", 1)
    assert "Neu:" not in editor.client.get(page).text
    study.round(study.a)
    page = f"/sheets/{study.sheet(study.a).pk}/"
    shown = editor.client.get(page).text
    assert "<ins><p>Neu: &lt;script&gt;" in shown and "<script>x" not in shown and "<img" not in shown
    editor.client.post(study.url("guidelines/read/"), {"version": 2})
    assert "<ins>" not in editor.client.get(page).text
