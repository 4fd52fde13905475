"""A whole study through the API. Usage: python study.py ADDRESS FILE...

$MANAGER_TOKEN is a manager's token, and $ANNOTATOR_TOKENS holds two more, parted by a space.
"""

import os
import sys
import time
from pathlib import Path

import requests

API = f"{sys.argv[1]}/api/v1/"
manager, annotators = os.environ["MANAGER_TOKEN"], os.environ["ANNOTATOR_TOKENS"].split()


def call(token, method, route, **options):
    url = route if route.startswith("http") else API + route
    response = requests.request(method, url, headers={"Authorization": f"Bearer {token}"}, **options)
    if not response.ok:
        sys.exit(response.json()["error"]["message"])
    return response


def get(token, route):
    return call(token, "GET", route).json()


def post(token, route, **body):
    return call(token, "POST", route, json=body).json()


def rows(token, route):
    while route:
        page = get(token, route)
        yield from page["results"]
        route = page["next"]


def result_of(job):
    while job["state"] in ("queued", "running"):
        time.sleep(0.3)
        job = get(manager, f"{project}/jobs/{job['id']}/")
    return job["result"] if job["state"] == "done" else sys.exit(job["message"])


# The project, its people and its documents
project = f"projects/{post(manager, 'projects/', name='Scripted study')['id']}"
invitation = post(manager, f"{project}/invitations/", role="annotator", places=2)
people = [
    call(token, "POST", "join/", json={"token": invitation["token"]}).json()["id"] for token in annotators
]
files = [("files", (path.name, path.read_bytes())) for path in map(Path, sys.argv[2:])]
for file in result_of(call(manager, "POST", f"{project}/documents/", files=files).json())["files"]:
    print(file["name"], file["error"] or file["summary"])

# A round, with suggestions from an outside model. Here the segment route plays that model.
layer = next(rows(manager, f"{project}/layers/"))["id"]
pilot = post(
    manager, f"{project}/rounds/", name="Pilot", layers=[layer], annotators=people, annotators_each=2
)
for document in rows(manager, f"{project}/documents/"):
    text = get(manager, f"documents/{document['id']}/")["text"]
    marks = post(manager, "segment/", text=text)["sentences"]
    route = f"{project}/rounds/{pilot['id']}/suggestions/"
    post(manager, route, document=document["id"], layer=layer, model="my model", marks=marks)

# Both accept the suggestions, but the second annotator removes each document's first boundary.
for token in annotators:
    for sheet in rows(token, f"{project}/sheets/"):
        marks = get(token, f"sheets/{sheet['id']}/")["marks"]
        if marks and token == annotators[1]:
            change = {"id": "first", "kind": "boundary", "end": marks[0][1], "on": False}
            post(token, f"sheets/{sheet['id']}/changes/", changes=[change])
        post(token, f"sheets/{sheet['id']}/finish/")

overall = next(rows(manager, f"{project}/agreement/?layer={layer}"))
print(overall["measure"], overall["value"])

# The expert keeps every disputed boundary.
for gold in rows(manager, f"{project}/gold/"):
    if gold["open_disputes"]:
        route = f"documents/{gold['document']}/gold/{layer}/"
        case = get(manager, route)
        places = [
            {"start": place[0], "end": place[1], "labels": [0]}
            for place in case["places"]
            if place[3] is None
        ]
        post(manager, f"{route}decisions/", revision=case["revision"], places=places)

release = result_of(post(manager, f"{project}/releases/", name="1.0"))["release"]
Path("release.zip").write_bytes(call(manager, "GET", f"{project}/releases/{release}/zip/").content)
