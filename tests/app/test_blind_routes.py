"""Every route, for someone who can still change a sheet: no answer may depend on what others did there.

The routes come from the table of permissions, in which a new route has to be classified.
"""

import re

import pytest
from django.contrib.messages import get_messages
from django.db import transaction

from annotator.curation import services as curation
from annotator.projects.models import Role
from annotator.study import finishing
from tests.app.test_permissions import WHO, World
from tests.study import TEXT, after, client_of, span


def body(response):
    content = b"".join(response.streaming_content) if response.streaming else response.content
    return response.status_code, response.get("Location"), re.sub(rb"\b\w{64}\b", b"", content)


def addresses(world, study, own):
    release = world.values["release_id"]
    for route in (one for one in WHO if not one.startswith(("^", "api/v1/schema"))):
        for layer in (study.sentences, study.layer("part")):
            query = f"?layer={layer.pk}&old={release}&new={release}&q=Klage"
            for sheet in (own.pk, world.values["sheet_id"]):
                yield world.address(route, layer_id=layer.pk, sheet_id=sheet) + query
            if route.endswith(("agreement/", "statistics/", "export/", "passages/")):
                yield world.address(route) + query + "&format=csv&annotators=on"


def others_work_on(study, document):
    part = study.layer("part")
    finishing.reopen(study.a, study.sheet(study.a, document))
    study.mark(
        study.a, [*span("Die", "zulässig."), "admissibility"], [25, len(TEXT), "facts"], document=document
    )
    study.decide(document, (*span("Die", "zulässig."), ["merits"]), layer=part, reason="geheim")
    study.decide(document, (after("Kosten"), True))
    curation.comment(study.expert, document, part, 30, 40, "geheim")
    study.project.documents.filter(pk=document.pk).update(meta={"outcome": "geheim"})


@pytest.mark.parametrize(
    ("roles", "finished"),
    [([Role.ANNOTATOR], False), (list(Role), False), (list(Role), True)],
    ids=["a student", "a manager who annotates", "one who can still reopen"],
)
def test_no_route_shows_what_others_did_without_closing_the_sheet(study, roles, finished):
    world, member = World(study), study.add("blind", *roles)
    document = study.project.documents.get(pk=world.values["document_id"])
    study.round(member, study.c, documents=[document.pk])
    own, client = study.mark(member, after("Klage"), finish=finished), client_of(member)

    def answer(url):
        """None where the sheet is closed for it."""
        with transaction.atomic():
            response = client.get(url)
            found = *body(response), [str(one) for one in get_messages(response.wsgi_request)]
            closed = study.sheet(member).locked
            client.cookies.pop("messages", None)  # or they would show on whichever page comes next
            transaction.set_rollback(True)
        return None if closed else found

    before = {url: answer(url) for url in set(addresses(world, study, own))}
    others_work_on(study, document)
    assert [url for url, found in before.items() if answer(url) != found] == []
    assert sum(found is not None and found[0] == 200 for found in before.values()) >= 30
    assert finished == (None in before.values())
