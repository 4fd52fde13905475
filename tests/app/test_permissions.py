"""Every page and API route, with every method, as everyone, against a table of who is let in."""

import json
import re
from copy import deepcopy

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver
from django.utils.http import urlsafe_base64_encode

from annotator.annotation.rounds import set_feedback
from annotator.documents.filters import Filter
from annotator.exchange.imports import uploads
from annotator.exchange.releases import services as releases
from annotator.findings.estimates.question import Question
from annotator.findings.samples.services import draw_sample
from annotator.findings.services import save_finding
from annotator.learning.applying.ranking import request_ranking
from annotator.learning.applying.runs import start_run
from annotator.learning.evaluation.crossvalidating import request_crossvalidation
from annotator.learning.models import Endpoint
from annotator.learning.training.services import Order, request_training
from annotator.projects.layers import add_scheme
from annotator.projects.models import User
from annotator.projects.services import invite, setup_token
from annotator.scripting.tokens import create_token
from tests import coding
from tests.study import TEXT, Study, after, run_jobs, span

# Addresses name the sheet, token and account of the annotator "owner". "stranger" manages another project.
OWNER, EXPERT, MANAGER, ADMINISTRATOR = {"owner"}, {"expert"}, {"manager"}, {"administrator"}
ANNOTATORS = OWNER | {"annotator"}
OVERSEERS = EXPERT | MANAGER
MEMBERS = ANNOTATORS | OVERSEERS
CREATORS = MANAGER | ADMINISTRATOR | {"stranger"}
SIGNED_IN = MEMBERS | CREATORS | {"outsider"}
EVERYONE = SIGNED_IN | {"anonymous"}
NOBODY = set()

P, API, MODEL = "projects/<project_id>/", "api/v1/", "projects/<project_id>/models/<layer_id>/<reference>/"
GOLD, SHEET = "documents/<document_id>/gold/<layer_id>/", "sheets/<sheet_id>/"
RUN, API_RUN = P + "models/runs/<run_id>/", API + P + "runs/<run_id>/"
SAMPLE, FINDING = "samples/<sample_id>/", "findings/<finding_id>/"

# A set holds for every method that the route takes. A dict tells reading (GET) from writing.
WHO = {
    "": {"read": EVERYONE, "write": CREATORS | {"anonymous"}},  # who is sent to sign in
    "health/": EVERYONE,
    "language/": EVERYONE,
    "login/": EVERYONE,
    "logout/": SIGNED_IN,
    "join/<token>/": EVERYONE,
    "setup/<token>/": NOBODY,  # once there is an account
    "login/openid/": NOBODY,  # unless it is configured
    "login/openid/callback/": NOBODY,
    "password/": SIGNED_IN,
    "password/email/": SIGNED_IN,
    "password/forgotten/": EVERYONE,
    "password/reset/<uidb64>/<token>/": EVERYONE,
    "endpoints/": ADMINISTRATOR,
    "endpoints/<endpoint_id>/": ADMINISTRATOR,
    P + "models/prompt/": MANAGER,
    "accounts/": ADMINISTRATOR,
    "accounts/<user_id>/": ADMINISTRATOR,
    "accounts/<user_id>/reset/": ADMINISTRATOR,
    "accounts/<user_id>/remove/": ADMINISTRATOR,
    "tokens/": SIGNED_IN,
    "tokens/<token_id>/revoke/": OWNER,
    "sample/": CREATORS,
    P: MEMBERS,
    P + "guidelines/": MEMBERS,
    P + "guidelines/read/": MEMBERS,
    P + "notices/": MEMBERS,
    P + "search/": MEMBERS,
    "documents/<document_id>/": MEMBERS,
    P + "queue/": ANNOTATORS,
    P + "queue/next/": ANNOTATORS,
    P + "rounds/<round_id>/feedback/": ANNOTATORS,
    P + "rounds/<round_id>/take/": ANNOTATORS,
    SHEET + "give-back/": OWNER,
    SHEET + "answers/": OWNER,
    P + "methods/": OVERSEERS,
    API + SHEET + "give-back/": OWNER,
    API + P + "sheets/take/": ANNOTATORS,
    API + P + "notices/": MEMBERS,
    **{
        f"{P}rounds/<round_id>/{page}/": MANAGER
        for page in ("settings", "documents", "people", "close", "delete")
    },
    **{f"{API}{P}rounds/<round_id>/{route}": MANAGER for route in ("", "documents/", "people/", "close/")},
    API + P + "rounds/preview/": MANAGER,
    SHEET: OWNER,
    SHEET + "feedback/": OWNER,
    SHEET + "practised/": OWNER,
    SHEET + "history/": OWNER | OVERSEERS,
    GOLD: {"read": OVERSEERS, "write": EXPERT},
    GOLD + "history/": OVERSEERS,
    "documents/<document_id>/evaluation/<layer_id>/": OVERSEERS,
    **dict.fromkeys(
        (
            P + page
            for page in (
                "documents/",
                "documents/act/",
                "filter/",
                "filter/save/",
                "disputes/",
                "disputes/next/",
                "notes/",
                "agreement/",
                "agreement/<layer_id>/<one>/<other>/",
                "statistics/",
                "passages/",
                "export/",
                "releases/compare/",
                "releases/<release_id>/",
                "releases/<release_id>/zip/",
                "jobs/",
                "jobs/<job_id>/",
                "models/",
                "models/score/",
                "models/paste/",
                "models/audit/",
                "models/good-enough/",
                "models/train/<job_id>/",
                "models/crossvalidation/<run_id>/",
                "models/crossvalidation/<run_id>/table.<suffix>",
            )
        ),
        OVERSEERS,
    ),
    P + "disputes/lone/": EXPERT,
    **dict.fromkeys((P + "models/runs/", RUN, RUN + "export/"), OVERSEERS),
    **dict.fromkeys((P + "models/runs/new/", RUN + "update/", RUN + "remove/"), MANAGER),
    RUN + "ranking/<label_id>/": MANAGER,
    **dict.fromkeys((API + P + "models/", API_RUN + "export/"), OVERSEERS),
    **{route: {"read": OVERSEERS, "write": MANAGER} for route in (API + P + "runs/", API_RUN)},
    API_RUN + "update/": MANAGER,
    **dict.fromkeys((P + page for page in ("samples/", "findings/", "findings/documents/")), OVERSEERS),
    **dict.fromkeys(
        (P + page for page in ("samples/new/", SAMPLE + "delete/", FINDING + "delete/")), MANAGER
    ),
    **dict.fromkeys((API + P + route for route in ("outcomes/", SAMPLE + "documents/")), OVERSEERS),
    API + P + SAMPLE + "extend/": MANAGER,
    **{
        route: {"read": OVERSEERS, "write": MANAGER}
        for route in (
            *(P + page for page in (SAMPLE, FINDING, "findings/ask/")),
            *(API + P + route for route in ("samples/", SAMPLE, "findings/", FINDING)),
        )
    },
    MODEL: OVERSEERS,
    MODEL + "download/": OVERSEERS,
    P + "agreement/rounds/": MANAGER,
    MODEL + "choose/": MANAGER,
    MODEL + "remove/": MANAGER,
    P + "releases/": {"read": OVERSEERS, "write": MANAGER},
    P + "models/crossvalidation/": {"read": OVERSEERS, "write": MANAGER},
    **dict.fromkeys(
        (
            P + page
            for page in (
                "activity/",
                "annotators/",
                "annotators/hours.csv",
                "annotators/<member_id>/",
                "annotators/<member_id>/reinstate/",
                "annotators/sheets/<sheet_id>/",
                "rounds/practice/",
                "rounds/<round_id>/practice/",
                "delete/",
                "documents/bin/",
                "documents/delete/",
                "documents/duplicates/",
                "documents/metadata/",
                "documents/metadata/table/",
                "documents/rename/",
                "documents/tag/",
                "documents/visible/",
                "documents/<document_id>/edit/",
                "settings/",
                "documents/<document_id>/correct/",
                "documents/<document_id>/ready/",
                "guidelines/edit/",
                "invitations/<invitation_id>/revoke/",
                "jobs/<job_id>/cancel/",
                "jobs/<job_id>/retry/",
                "labels/<label_id>/remove/",
                "layers/",
                "layers/new/",
                "layers/import/",
                "layers/export/",
                "layers/<layer_id>/",
                "layers/<layer_id>/delete/",
                "layers/<layer_id>/form/",
                "layers/<layer_id>/form/new/",
                "layers/<layer_id>/form/<field_id>/",
                "layers/<layer_id>/labels/new/",
                "layers/<layer_id>/labels/<label_id>/",
                "models/ranking/",
                "models/ranking/<job_id>/",
                "models/rules/",
                "models/train/",
                "people/",
                "people/<member_id>/remove/",
                "people/<member_id>/roles/",
                "rounds/",
                "rounds/new/",
                "rounds/<round_id>/",
                "rounds/<round_id>/feedback/set/",
                "rounds/<round_id>/reassign/<member_id>/",
                "upload/",
                "upload/<upload_id>/",
            )
        ),
        MANAGER,
    ),
    "api/docs/": SIGNED_IN,
    "^api/v\\d": NOBODY,  # answers for addresses that do not exist
    API + "schema/": EVERYONE,
    API + "join/": SIGNED_IN,
    API + "segment/": SIGNED_IN,
    API + "projects/": {"read": SIGNED_IN, "write": CREATORS},
    API + "documents/<document_id>/": MEMBERS,
    **dict.fromkeys(
        (API + SHEET + end for end in ("", "changes/", "finish/", "reopen/", "evaluation/", "time/")), OWNER
    ),
    API + GOLD: OVERSEERS,
    API + GOLD + "revision/": OVERSEERS,
    **dict.fromkeys(
        (API + GOLD + end for end in ("decisions/", "majority/", "confirm/", "undo/", "comments/")), EXPERT
    ),
    API + GOLD + "ready/": MANAGER,
    API + "documents/<document_id>/evaluation/<layer_id>/": OVERSEERS,
    API + P + "sheets/": MEMBERS,  # an annotator gets only their own
    API + P + "rounds/<round_id>/sentences/": MEMBERS,
    API + P + "guidelines/": {"read": MEMBERS, "write": MANAGER},
    API + P + "layers/": {"read": MEMBERS, "write": MANAGER},
    API + P + "documents/": {"read": OVERSEERS, "write": MANAGER},
    API + P + "releases/": {"read": OVERSEERS, "write": MANAGER},
    **dict.fromkeys(
        (
            API + P + route
            for route in (
                "agreement/",
                "export/",
                "gold/",
                "jobs/",
                "jobs/<job_id>/",
                "releases/<release_id>/zip/",
                "releases/<release_id>/changes/<later_id>/",
            )
        ),
        OVERSEERS,
    ),
    **dict.fromkeys(
        (
            API + P + route
            for route in (
                "invitations/",
                "invitations/<invitation_id>/",
                "jobs/<job_id>/cancel/",
                "members/",
                "members/<member_id>/roles/",
                "rounds/",
                "rounds/<round_id>/feedback/",
                "rounds/<round_id>/reassign/",
                "rounds/<round_id>/suggestions/",
            )
        ),
        MANAGER,
    ),
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


class World:
    """One of everything that an address can name."""

    def __init__(self, study):
        study.preset()
        first = span("Die", "zulässig.")
        gold = {
            "sentences": [first],
            "labels": {"part": [[*first, "facts"], [first[1] + 1, len(TEXT), "merits"]]},
        }
        study.load(*({"name": f"d{n}", "text": TEXT + "." * n, **gold} for n in range(5)))
        layer, manager = study.layer("part"), study.manager
        training = request_training(manager, layer, Order("model", "majority"))
        run_jobs()
        model = layer.stored_models.get()
        document = study.document("unseen", text=TEXT + " Neu.", **gold)
        round_ = study.round(
            study.a,
            study.b,
            layer=layer,
            documents=[document.pk],
            suggesters={str(layer.pk): model.reference},
        )
        self.clients = self.sign_in(study)
        self.clients["owner"].get(f"/sheets/{study.sheet(study.a).pk}/")
        sheet, _ = study.mark(study.a), study.mark(study.b)
        set_feedback(manager, round_, True)
        study.document("bare", text="Noch ohne Gold. Zwei Sätze.")
        ranking = request_ranking(manager, study.label("merits"), model.reference)
        run = {"run_id": start_run(manager, layer, model.reference, Filter(), None, False).pk}
        request_crossvalidation(manager, layer, ["majority"], "", False, 0)
        releases.request_release(manager, "1.0")
        run_jobs()
        create_token(study.a.user, "script")
        invitation, release = invite(manager, "annotator", 1, 9), study.project.releases.get()
        upload = uploads.receive(manager, [SimpleUploadedFile("neu.txt", b"Ein Satz.")])
        sample = draw_sample(manager, "sample", 6, 1)
        question = Question(layer.pk, f"any:{study.label('merits').pk}", sample.pk)
        named = {
            "sample": sample,
            "finding": save_finding(manager, "finding", question),
            "project": study.project,
            "document": document,
            "layer": layer,
            "label": study.label("overlap"),
            "round": round_,
            "sheet": sheet,
            "member": study.a,
            "user": study.a.user,
            "token": study.a.user.tokens.get(),
            "invitation": invitation,
            "upload": upload,
            "release": release,
            "later": release,
            "run": layer.crossvalidations.get(),
            "job": training,
            "endpoint": Endpoint.objects.create(
                name="Local", url="http://127.0.0.1/v1", parallel=1, timeout=1
            ),
        }
        self.values = {f"{name}_id": thing.pk for name, thing in named.items()}
        self.values |= {
            "reference": model.reference,
            "one": 0,
            "other": 0,
            "suffix": "csv",
            "token": invitation.token,
        }
        self.values["uidb64"] = urlsafe_base64_encode(str(study.a.user_id).encode())
        add_scheme(manager, coding.scheme())
        form = {"layer_id": study.layer("coding").pk, "field_id": study.label("outcome").pk}
        practice = study.project.rounds.create(name="Practice", annotators_each=1, is_practice=True)
        self.special = {
            **{route: run for route in WHO if route.startswith((RUN, API_RUN))},
            RUN + "ranking/<label_id>/": run | {"label_id": study.label("merits").pk},
            P + "rounds/<round_id>/practice/": {"round_id": practice.pk},
            **{f"{P}layers/<layer_id>/form/{page}": form for page in ("", "new/", "<field_id>/")},
            "setup/<token>/": {"token": setup_token()},
            "password/reset/<uidb64>/<token>/": {"token": default_token_generator.make_token(study.a.user)},
            P + "models/ranking/<job_id>/": {"job_id": ranking.pk},
        }
        # Enough that no request fails for its content before the role is looked at.
        self.body = {"name": "new", "layer": layer.pk, "into": "none", "revision": 0, "start": 0, "end": 5}
        self.body |= {"text": "Ein Satz.", "token": invitation.token, "seed": 1, "methods": "majority"}
        self.body |= {"places": [{"start": 0, "end": after("zulässig"), "labels": []}], "changes": []}
        self.body |= {"model": model.reference}
        self.body |= {"field": form["field_id"], "admit": study.a.pk}
        self.query = f"?layer={layer.pk}&old={release.pk}&new={release.pk}"

    @staticmethod
    def sign_in(study):
        users = {
            "owner": study.a.user,
            "annotator": study.c.user,
            "expert": study.expert.user,
            "manager": study.manager.user,
            "stranger": Study("Other").manager.user,
            "outsider": User.objects.create(username="outsider"),
        }
        User.objects.update(is_superuser=False)
        users["administrator"] = User.objects.create(username="administrator", is_superuser=True)
        clients = {name: Client() for name in EVERYONE}
        for name, user in users.items():
            clients[name].force_login(User.objects.get(pk=user.pk))
        return clients

    def address(self, route, **other_values):
        values = self.values | self.special.get(route, {}) | other_values
        return "/" + re.sub(r"<(\w+)>", lambda name: str(values[name[1]]), route)

    def lets_in(self, who, method, route):
        url = self.address(route) + self.query
        client = self.clients[who]
        cookies = deepcopy(client.cookies)
        with transaction.atomic():
            if method == "POST" and not route.startswith(API):
                response = client.post(url, self.body)
            else:
                response = client.generic(method, url, json.dumps(self.body), "application/json")
            transaction.set_rollback(True)
        client.cookies = cookies  # signing out is undone too
        assert response.status_code < 500, (who, method, url)
        to_login = response.get("Location", "").startswith("/login/?next=")
        return response.status_code not in (401, 403, 404, 405) and not to_login


def test_every_route_is_in_the_table():
    assert set(routes(get_resolver().url_patterns)) == set(WHO)


@pytest.fixture
def world(study, monkeypatch):
    # Removing a model or a project must not take files that the next request needs.
    monkeypatch.setattr("django.core.files.storage.FileSystemStorage.delete", lambda storage, name: None)
    return World(study)


def test_each_route_lets_in_exactly_those_in_the_table(world):
    wrong = {}
    for route, allowed in WHO.items():
        methods = ["GET", "POST", *(["PUT", "DELETE"] if route.startswith(API) else [])]
        found = {method: {who for who in EVERYONE if world.lets_in(who, method, route)} for method in methods}
        for method, people in found.items():
            expected = (
                allowed["read" if method == "GET" else "write"] if isinstance(allowed, dict) else allowed
            )
            # A method that the route does not take lets nobody in, but some method must.
            if people != expected and (people or not any(found.values())):
                wrong[method, route] = {"let in": people - expected, "kept out": expected - people}
    assert not wrong, "\n".join(map(str, wrong.items()))
