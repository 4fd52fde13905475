"""The table of documents, and what is done to a selection of them."""

import csv
import io
import json
import random

import pytest
from django.core.management import call_command

from annotator.annotation.blindness import glance
from annotator.core.errors import Conflict
from annotator.curation.filtering import matching
from annotator.documents.filters import Condition, Filter
from annotator.documents.search import documents_with
from annotator.library import duplicates, editing, projects
from annotator.library.table import Sorted
from annotator.projects.layers import scheme_of
from annotator.projects.models import Role
from annotator.projects.services import save_guidelines
from annotator.study import finishing
from tests.study import after, client_of, run_jobs


@pytest.fixture
def decisions(study):
    return study.load(
        {"name": "a", "meta": {"court": "Zivilsenat", "year": 2019, "nested": {"x": [1]}, "rate": 1.125}},
        {"name": "b", "meta": {"court": "ältestenrat", "year": 999}},
        {"name": "c", "text": "Nichts."},
        {"name": "d", "meta": {"court": "BGH", "year": 2019}},
        {"name": "e"},
    )


def metas(study):
    return dict(study.project.documents.values_list("name", "meta"))


def act(study, route, wanted, **fields):
    """Open the action's page, and send its form."""
    client, page = client_of(study.manager), study.url(f"documents/{route}/?filter={wanted}")
    return client.post(page, {"seen": client.get(page).context["selection"].checksum, **fields})


@pytest.mark.parametrize(
    ("sort", "expected"),
    [("meta:year", "badce"), ("-meta:year", "dabce"), ("meta:court", "bdace"), ("words", "cabde")],
)
def test_every_page_of_a_sort_continues_the_last(study, decisions, sort, expected):
    names = {document.pk: document.name for document in decisions}
    found = Sorted(glance(study.manager), Filter(), sort)
    for size in (1, 2, 3, 5):
        assert "".join(names[pk] for at in range(0, 5, size) for pk in found[at : at + size]) == expected


def test_the_table_hides_what_a_blind_manager_must_not_see(study, decisions):
    blind = study.add("blind", *Role)
    study.round(blind, documents=[decisions[0].pk])
    page = client_of(blind).get(study.url("documents/?sort=-meta:court"))
    assert "Zivilsenat" not in page.text and "BGH" in page.text
    assert [row.document.name for row in page.context["rows"]] == list("dbace")


def test_the_choice_of_columns_is_kept(study, decisions):
    client = client_of(study.expert)
    client.get(study.url("documents/"), {"columns": ["", "meta:year"]})
    page = client.get(study.url("documents/"))
    assert "2019" in page.text and "Zivilsenat" not in page.text and "Deal into a round" not in page.text


def test_ticked_rows_or_all_that_match_reach_an_action(study, decisions):
    client, wanted = client_of(study.manager), Filter(meta=(Condition("year", low=2000),))
    for sent, names in (({}, ["b"]), ({"all": str(wanted)}, ["a", "d"])):
        sent |= {"action": "tag_documents", "chosen": decisions[1].pk}
        page = client.get(study.url("documents/act/"), sent, follow=True)
        assert page.context["selection"].names == names


def test_tags_and_typed_values_for_many(study, decisions):
    recent = Filter(meta=(Condition("year", low=2000),))
    for tag in ("pilot", "pilot", "hard"):
        act(study, "tag", recent, tag=tag)
    act(study, "tag", Filter(name="d"), tag="pilot", remove="")
    assert [metas(study)[name].get("tags") for name in "abd"] == [["pilot", "hard"], None, ["hard"]]
    assert "is not a number" in act(study, "metadata", recent, key="year", value="bald").text
    act(study, "metadata", Filter(name="c"), key="year", value="2020")
    act(study, "metadata", recent, key="filed", value="1. März 2019", type="date")
    act(study, "metadata", Filter(), key="court", remove="")
    assert metas(study)["c"] == {"year": 2020, "filed": "2019-03-01"}
    assert matching(glance(study.manager), Filter(meta=(Condition("court", missing=True),))).count() == 5


def test_an_action_spares_documents_that_came_after_its_page_was_shown(study, decisions):
    client, page = client_of(study.manager), study.url("documents/delete/")
    seen = client.get(page).context["selection"].checksum
    study.document("late")
    assert client.post(page, {"seen": seen}).status_code == 409
    assert study.project.documents.count() == 6


def test_editing_one_document_saves_only_what_was_changed(study, decisions):
    client, page = client_of(study.manager), study.url(f"documents/{decisions[0].pk}/edit/")
    form = client.get(page).context["form"]
    sent = {name: box.value() for box in form for name in (box.name, box.html_initial_name)}
    at = {row[0].value(): number for number, row in enumerate(form.rows)}
    editing.set_values(study.manager, [decisions[0].pk], {"court": "by a colleague"})
    sent |= {"row": [""] * len(form.rows), "name": "z", f"value_{at['year']}": "2018"}
    sent |= {f"key_{at['rate']}": "Quote", f"key_{at['']}": "dissent", f"value_{at['']}": "ja"}
    client.post(page, sent | {f"type_{at['']}": "yes_no"})
    wanted = {"court": "by a colleague", "year": 2018, "nested": {"x": [1]}, "Quote": 1.125, "dissent": True}
    assert metas(study)["z"] == wanted


def test_renaming_shows_the_names_first_and_refuses_a_clash(study, decisions):
    assert "would be named “2019”" in act(study, "rename", Filter(), key="year").text
    shown = act(study, "rename", Filter(), key="court", confirm="").context
    assert (shown["count"], "a" in metas(study)) == (3, True)
    act(study, "rename", Filter(), key="court", confirm="", previewed=shown["previewed"])
    assert set(metas(study)) == {"Zivilsenat", "ältestenrat", "BGH", "c", "e"}
    editing.rename(study.manager, {decisions[2].pk: "e", decisions[4].pk: "c"})
    assert study.project.documents.get(name="e").word_count == 1


def test_documents_without_gold_are_exported_on_request(study, decisions, tmp_path):
    study.document("gold", sentences=[[0, after("zulässig.")]])
    assert [len(study.export(everything=everything)) for everything in (False, True)] == [1, 6]
    call_command("export_corpus", "Study", "--all", "--format", "documents", "--output", tmp_path / "t.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "t.csv").read_text("utf-8-sig"))))
    assert [(row["document"], row["year"]) for row in rows[:3]] == [("a", "2019"), ("b", "999"), ("c", "")]
    client = client_of(study.expert)
    sent = {"format": "jsonl", "everything": "on", "filter": str(Filter(name="b"))}
    assert json.loads(client.get(study.url("export/"), sent).getvalue())["name"] == "b"
    assert client.get("/api/v1" + study.url("export/?all=true")).getvalue().count(b"\n") == 6


def test_duplicates_and_near_duplicates(study):
    draw = random.Random(1)
    words = [f"wort{draw.randrange(5000)}" for _ in range(600)]
    texts = {
        "first": words[:300],
        "same": [*words[:100], "\n", *words[100:300]],
        "near": [*words[:150], "Fehler", *words[151:300]],
        "half": words[150:450],
        "short": ["Ja"],
    }
    first, same, near, *_rest = study.load(*({"name": n, "text": " ".join(t)} for n, t in texts.items()))
    page = client_of(study.manager).post(study.url("documents/duplicates/"))
    run_jobs()
    found = duplicates.all_copies(study.project, duplicates.last_search(study.project))
    # One word of 300 differs, and with it three runs of each text.
    assert found == [(same.pk, first.pk, None), (near.pk, first.pk, 297 / 303)]
    assert "98.0%" in client_of(study.manager).get(page.url, follow=True).text


def test_a_copy_has_the_scheme_and_the_texts_but_no_marks(study, decisions):
    study.preset()
    study.document("gold", sentences=[[0, after("zulässig.")]])
    save_guidelines(study.manager, "Our rules", study.project.guidelines.latest().version)
    bare, _job = projects.copy_project(study.manager, "Bare", with_documents=False)
    copy, _job = projects.copy_project(study.manager, "Copy", with_documents=True)
    run_jobs()
    assert scheme_of(bare) == scheme_of(copy) == scheme_of(study.project)
    assert (copy.guidelines.get().text, bare.documents.count()) == ("Our rules", 0)
    assert dict(copy.documents.values_list("name", "meta")) == metas(study)
    assert documents_with(copy, "nichts").get().name == "c"
    assert not copy.documents.filter(golds__isnull=False).exists()
    with pytest.raises(Conflict, match="exists already"):
        projects.rename_project(study.manager, "Copy")
    assert projects.rename_project(study.manager, " Neu ").name == "Neu"


def test_an_archived_project_is_read_and_takes_no_change(study):
    document = study.document()
    study.round(study.a, study.b)
    with pytest.raises(Conflict, match="unfinished sheets"):
        projects.set_archived(study.manager, True)
    sheet, _other = study.mark(study.a, after("Klage")), study.mark(study.b)
    client = client_of(study.manager)
    client.post(study.url("settings/"), {"archived": "yes"})
    assert "is archived" in client.get(study.url("documents/")).text
    for change in (lambda: study.document("new"), lambda: finishing.reopen(study.a, study.sheet(study.a))):
        with pytest.raises(Conflict, match="archived"):
            change()
    case = f"/api/v1/documents/{document.pk}/gold/{sheet.layer_id}/majority/"
    answer = client_of(study.expert).post(case, {"revision": 2}, "application/json")
    assert answer.json()["error"]["code"] == "archived"
    client.post(study.url("settings/"), {"archived": "no"})
    assert study.document("new")
