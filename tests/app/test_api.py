"""Tokens, permissions and blindness on the routes for scripts."""

import pytest
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from annotator.projects.models import Role
from annotator.scripting.models import Token
from annotator.scripting.tokens import create_token
from tests.study import Study, after, client_of, run_jobs, span


def script(member):
    headers = {"Authorization": f"Bearer {create_token(member.user, 'test')}"}
    return Client(headers=headers, enforce_csrf_checks=True)


def call(member, path, body=None, method="POST"):
    url = path if path.startswith("/") else f"/api/v1/projects/{member.project_id}/{path}"
    Token.objects.all().delete()
    client = script(member)
    return client.get(url) if body is None else getattr(client, method.lower())(url, body, "application/json")


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(study):
    browser = client_of(study.a)
    secret = browser.post("/tokens/", {"name": "notebook"}).context["secret"]
    assert secret not in browser.get("/tokens/").text + str(list(Token.objects.values()))
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get("/tokens/").status_code == 302
    revoke = f"/tokens/{Token.objects.get().pk}/revoke/"
    client_of(study.b).post(revoke)
    assert client.get("/api/v1/projects/").json()["results"] == [{"id": study.project.pk, "name": "Study"}]
    browser.post(revoke)
    assert client.get("/api/v1/projects/").status_code == 401


def test_a_deactivated_account_s_token_is_void(study):
    client = script(study.a)
    study.a.user.is_active = False
    study.a.user.save()
    assert client.get("/api/v1/projects/").status_code == 401


def test_every_error_has_one_shape(study):
    client = script(study.manager)
    answers = [
        Client().get("/api/v1/projects/"),
        client.get("/api/v1/nothing/"),
        client.get("/api/v1/projects/?page=9"),
        client.delete("/api/v1/projects/"),
        client.post("/api/v1/projects/", {"name": "Study"}, "application/json"),
        client.post("/api/v1/projects/", "[" * 100_000, "application/json"),
        client.post("/api/v1/segment/", {"text": "a" * 3_000_000}, "application/json"),
    ]
    assert [answer.status_code for answer in answers] == [401, 404, 404, 405, 409, 400, 413]
    assert all(answer.json()["error"].keys() == {"code", "message", "details"} for answer in answers)


def test_the_schema_is_valid_and_describes_every_route():
    validate_schema(SchemaGenerator().get_schema(public=True))
    assert not GENERATOR_STATS


def test_an_outsider_finds_no_route_and_an_annotator_only_their_own(study):
    study.document()
    study.round(study.a)
    ids = {"project_id": study.project.pk, "round_id": study.project.rounds.get().pk}
    ids |= {"document_id": study.project.documents.get().pk, "layer_id": study.sentences.pk}
    outsider, annotator, allowed = script(Study("Other").manager), script(study.a), set()
    for path, operations in SchemaGenerator().get_schema(public=True)["paths"].items():
        if "{project_id}" in path or "{document_id}" in path:
            for method, operation in operations.items():
                url = path.format(**{one["name"]: 1 for one in operation["parameters"]} | ids)
                assert outsider.generic(method.upper(), url).status_code == 404, url
                if annotator.generic(method.upper(), url).status_code != 403:
                    allowed.add(operation["operationId"])
    assert allowed == {
        "layers_list",
        "guidelines_list",
        "documents_read",
        "sheets_list",
        "rounds_list_sentences",
        "members_list_notices",
        "sheets_take",
    }


def test_a_manager_who_still_annotates_learns_nothing_of_others_marks(study):
    both = study.add("both", *Role)
    study.preset()
    study.document(sentences=[[0, 23]])
    labels = study.round(study.a, layer=study.layer("part"))
    study.round(study.a, study.b, both)
    study.mark(study.a, after("zulässig"))
    study.mark(study.b, after("nicht"))
    agreement = f"agreement/?layer={study.sentences.pk}"
    for member, sees in ((study.manager, True), (both, False)):
        assert any(row["member"] != both.pk for row in call(member, "sheets/").json()["results"]) == sees
        assert any(row["documents"] for row in call(member, agreement).json()["results"]) == sees
        assert bool(call(member, "gold/").json()["count"]) == sees
        assert bool(call(member, f"rounds/{labels.pk}/sentences/").json()["count"]) == sees
        assert (call(member, "export/?annotators=true").status_code == 200) == sees


def test_long_lists_come_in_pages(study):
    study.load(*({"name": f"d{n:03}"} for n in range(101)))
    first = call(study.manager, "documents/").json()
    assert (first["count"], len(first["results"]), first["next"][-7:]) == (101, 100, "?page=2")
    assert call(study.manager, "documents/?page=2").json()["results"][0]["name"] == "d100"


def test_a_script_runs_a_label_round_with_its_own_model(study):
    document = study.document(sentences=[[0, 23]])
    scheme = {"layers": [{"name": "topic", "labels": [{"name": "x"}, {"name": "y"}]}]}
    assert call(study.manager, "layers/", scheme).status_code == 204
    layer = call(study.a, "layers/").json()["results"][1]
    x, y = (label["id"] for label in layer["labels"])
    plan = {
        "name": "R",
        "layers": [layer["id"]],
        "annotators": [study.a.pk, study.b.pk],
        "annotators_each": 2,
    }
    job = call(study.manager, "rounds/", plan).json()
    run_jobs()
    result = call(study.manager, f"jobs/{job['id']}/").json()["result"]
    route = f"rounds/{result['round']}"
    assert call(study.a, f"{route}/sentences/").json()["results"][0]["sentences"][0] == [0, 23, True]
    study.mark(study.b, [*span("Kosten", "sie."), "y"], finish=False)

    def suggest(*labels):
        marks = [{"start": 0, "end": 23, "label": label, "confidence": 0.6} for label in labels]
        body = {"document": document.pk, "layer": layer["id"], "model": "mine", "marks": marks}
        return call(study.manager, f"{route}/suggestions/", body)

    assert [suggest(x, y).status_code, suggest(0).status_code] == [400, 400]
    assert [suggest(x).json(), suggest(x).json()] == [{"sheets": 1}] * 2
    assert suggest(y).status_code == 409
    untouched, begun = (
        call(one, f"/api/v1/sheets/{study.sheet(one).pk}/").json() for one in (study.a, study.b)
    )
    assert (untouched["marks"], study.sheet(study.a).suggested_by) == ([[0, 23, x]], "mine")
    assert (begun["marks"], begun["suggestions"]) == ([[*span("Kosten", "sie."), y]], [])


@pytest.mark.parametrize(
    ("suggesters", "end", "status"), [({}, 23, 200), ({}, 9999, 400), ("rules", 23, 409)]
)
def test_outside_boundaries_lie_in_the_text_and_replace_no_planned_model(study, suggesters, end, status):
    document = study.document()
    round_ = study.round(study.a, run=False, suggesters=suggesters and {str(study.sentences.pk): suggesters})
    body = {"document": document.pk, "layer": study.sentences.pk, "model": "mine", "marks": [{"end": end}]}
    assert call(study.manager, f"rounds/{round_.pk}/suggestions/", body).status_code == status


def test_a_script_manages_people(study):
    document = study.document()
    round_ = study.round(study.a, study.b)
    study.mark(study.a, after("zulässig"))
    moved = call(study.manager, f"rounds/{round_.pk}/reassign/", {"member": study.b.pk, "to": [study.c.pk]})
    assert moved.json() == {"moved": 1, "left": 0}
    call(study.manager, f"/api/v1/documents/{document.pk}/gold/{study.sentences.pk}/ready/", {})
    assert study.gold(document).awaits_confirmation
    assert call(study.manager, f"members/{study.b.pk}/roles/", {"roles": []}, "PUT").json()["roles"] == []
    assert call(study.b, "sheets/").status_code == 403
