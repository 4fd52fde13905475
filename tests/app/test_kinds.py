"""The contract of a kind: each goes through a whole study, and the steps do not ask which they hold."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from annotator.annotation.rounds import set_feedback
from annotator.exchange.releases.services import request_release
from annotator.formats import scheme_json
from annotator.kinds import KINDS
from annotator.projects.layers import add_scheme, scheme_of
from tests.study import Study, after, client_of, run_jobs, span

ROOT = Path(__file__).resolve().parents[2]
FIRST, SECOND, THIRD = span("Die Klage", "zulässig."), span("Sie ist", "nicht."), span("Kosten", "sie.")


class Script(NamedTuple):
    """`changes` gets the study, and gives one change to agree on and one to differ on."""

    layer: dict | None
    changes: Callable
    dissent: Callable = lambda study: []  # where leaving the second change out would say nothing


def on(kind, place, study=None, label=None, **more):
    return {
        "kind": kind,
        "start": place[0],
        "end": place[1],
        **({"label": study.label(label).pk} if label else {}),
        **more,
    }


TWO_LABELS = [{"name": "x"}, {"name": "y"}]
SCRIPTS = {
    "sentences": Script(
        None, lambda study: [on("boundary", [after(word)] * 2) for word in ("zulässig", "Kosten")]
    ),
    "spans": Script(
        {"kind": "spans", "labels": TWO_LABELS},
        lambda study: [on("span", FIRST, study, "x"), on("span", FIRST, study, "y")],
    ),
    "labels": Script(
        {"kind": "multi", "labels": TWO_LABELS},
        lambda study: [on("label", FIRST, study, "x"), on("label", THIRD, study, "y")],
    ),
    "fields": Script(
        {"kind": "fields", "fields": [{"name": "x", "type": "number"}, {"name": "y", "type": "yes_no"}]},
        lambda study: [
            on("answer", FIRST, study, "x", detail=[5]),
            on("answer", THIRD, study, "y", detail=[True]),
        ],
        lambda study: [on("answer", THIRD, study, "y", detail=[False])],
    ),
}


def api(member, path, **body):
    client, url = client_of(member), f"/api/v1{path}"
    answer = client.post(url, body, "application/json") if body else client.get(url)
    assert answer.status_code == 200, answer.text
    return answer.json()


def annotate(study, member, changes):
    path = f"/sheets/{study.sheet(member).pk}/"
    assert client_of(member).get(path).status_code == 200
    numbered = [{**change, "id": str(number)} for number, change in enumerate(changes)]
    revisions = [api(member, path + "changes/", changes=numbered) for _ in "12"]
    assert revisions == [{"revision": len(changes)}] * 2  # a request that arrives twice acts once
    return api(member, path + "finish/", **revisions[0])["marks"]


def gold_marks(study, document, layer):
    return json.loads(
        json.dumps([one.mark if one.detail else one.mark[:3] for one in study.gold(document, layer).marks])
    )


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_a_kind_goes_through_a_whole_study(study, kind):
    script = SCRIPTS[kind.name]
    layer, document = (
        study.sentences,
        study.document(sentences=[FIRST, SECOND, THIRD] if script.layer else None),
    )
    if script.layer:
        scheme = {"version": 2, "layers": [{"name": "own", **script.layer}]}
        add_scheme(study.manager, scheme_json.read(json.dumps(scheme).encode()))
        layer = study.layer("own")
    assert layer.plugin is kind
    shared, disputed = script.changes(study)
    case = f"/documents/{document.pk}/gold/{layer.pk}/"

    first = study.round(study.a, study.b, study.c, layer=layer)
    most = annotate(study, study.a, [shared, disputed])
    annotate(study, study.b, [shared, disputed])
    assert annotate(study, study.c, [shared, *script.dissent(study)]) != most
    state = api(study.expert, case)
    assert (state["final"], [one["open"] for one in state["disputes"]]) == (False, [True])
    rows = api(study.expert, study.url(f"agreement/?layer={layer.pk}"))["results"]
    assert any(row["value"] is not None and 0 < row["value"] < 1 for row in rows)

    assert api(study.expert, case + "majority/", revision=state["revision"])["final"]
    assert gold_marks(study, document, layer) == most
    assert {one.provenance for one in study.gold(document, layer).marks} == {"unanimous", "majority"}
    set_feedback(study.manager, first, True)
    feedback = client_of(study.c).get(f"/sheets/{study.sheet(study.c).pk}/feedback/")
    assert len(feedback.context["data"]["case"]["disputes"]) == 1

    study.round(study.a, study.b, layer=layer)
    for member in (study.a, study.b):
        annotate(study, member, [shared, *script.dissent(study)])
    state = api(study.expert, case)
    assert state["final"] and sum(one["open"] for one in state["disputes"]) == 1
    assert gold_marks(study, document, layer) == most
    assert not any(
        one["open"] for one in api(study.expert, case + "confirm/", revision=state["revision"])["disputes"]
    )

    pages = [study.url(f"{page}/?layer={layer.pk}") for page in ("agreement", "models")]
    pages += [
        case,
        case + "history/",
        study.url(f"rounds/{first.pk}/"),
        f"/sheets/{study.sheet(study.a).pk}/history/",
    ]
    assert {page: client_of(study.manager).get(page).status_code for page in pages} == dict.fromkeys(
        pages, 200
    )
    request_release(study.manager, "1.0")
    run_jobs()
    assert study.project.releases.get().documents == [document.pk]

    exported, other = study.export(annotators=True), Study("Other")
    other.load(*exported, scheme=scheme_of(study.project))
    assert other.export(annotators=True) == exported


ASKING = re.compile(
    r"has_labels|(layer\.kind|plugin\.name)\s*(==|!=|(not )?in\b)"
    r"|(filter|exclude|get)\(.*kind(__in)?=[(\[]?(SENTENCES|SINGLE|MULTI|SPANS|FIELDS)"
    r"|(==|!=|\bin) \(?(SENTENCES|SINGLE|MULTI|SPANS|FIELDS)\b|data\.kind\s*[=!]=="
)


def test_at_most_twelve_files_outside_the_kinds_ask_which_kind_a_layer_has():
    sources = [
        *ROOT.glob("annotator/**/*.py"),
        *ROOT.glob("templates/**/*.*"),
        *ROOT.glob("static/js/**/*.js"),
    ]
    asking = [
        path.relative_to(ROOT).as_posix()
        for path in sources
        if not {"kinds", "migrations"} & set(path.parts) and ASKING.search(path.read_text("utf-8"))
    ]
    assert len(asking) <= 12, asking


@pytest.mark.parametrize("package", ["annotator", "segmenters"])
def test_at_most_ten_modules_lie_loose_in_a_package_s_root(package):
    assert len([*ROOT.glob(f"{package}/[!_]*.py")]) <= 10
