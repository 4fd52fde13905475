"""A project with a fixed cast, and short ways to bring it into a state."""

import json
import time
from dataclasses import replace

from django.test import Client

from annotator.annotation import sheets
from annotator.annotation.models import Sheet
from annotator.curation import services as curation
from annotator.curation.queries import gold_of
from annotator.exchange.exports.records import export
from annotator.exchange.imports.storing import import_records
from annotator.formats import scheme_json
from annotator.formats.reading import read_bytes
from annotator.jobs import services as jobs
from annotator.jobs.models import ACTIVE
from annotator.projects.layers import add_scheme, sentence_layer
from annotator.projects.models import Label, Role, User
from annotator.projects.services import create_project, join
from annotator.study import finishing
from annotator.study.opening import Plan, open_round

TEXT = (
    "Die Klage ist zulässig. Sie ist nach § 5 Abs. 2 unbegründet; der Anspruch besteht nicht.\n"
    "Kosten\nDie Klägerin trägt sie."
)


def after(word, text=TEXT):
    """The stored offset of a boundary after the first occurrence of these characters."""
    return text.index(word) + len(word)


def span(first, last, text=TEXT):
    start = text.index(first)
    return [start, text.index(last, start) + len(last)]


def run_jobs():
    """Run what is queued, in this process."""
    while job := jobs.claim(slow=False) or jobs.claim(slow=True):
        jobs.execute(job)


def client_of(member):
    client = Client()
    client.force_login(member.user)
    return client


class Study:
    """`manager`, `expert`, `second_expert`, and the annotators `a`, `b` and `c`. Each has one role."""

    def __init__(self, name="Study"):
        owner = User.objects.create(username=f"{name}-manager", is_superuser=True)
        self.project = create_project(owner, name)
        self.project.members.update(name="manager", is_annotator=False, is_expert=False)
        self.manager = self.project.members.get()
        self.expert, self.second_expert = (
            self.add(name, Role.EXPERT) for name in ("expert", "second-expert")
        )
        self.a, self.b, self.c = (self.add(f"student-{letter}", Role.ANNOTATOR) for letter in "abc")
        self.sentences = sentence_layer(self.project)

    def add(self, name, *roles):
        member = join(self.project, User.objects.create(username=f"{self.project}-{name}"), roles)
        member.name = name
        member.save()
        return member

    def url(self, path=""):
        return f"/projects/{self.project.pk}/{path}"

    def load(self, *lines, scheme=None):
        """Import lines of the corpus format, and return their documents."""
        data = "".join(json.dumps({"text": TEXT, **line}) + "\n" for line in lines).encode()
        import_records(self.manager, "test", read_bytes("test.jsonl", data, lambda message: None), scheme)
        return [self.project.documents.get(name=line["name"]) for line in lines]

    def document(self, name="urteil", **line):
        return self.load({"name": name, **line})[0]

    def preset(self):
        add_scheme(self.manager, scheme_json.load("proportionality"))

    def layer(self, name):
        return self.project.layers.get(name=name)

    def label(self, name):
        return Label.objects.get(layer__project=self.project, name=name)

    def round(self, *people, layer=None, run=True, **options):
        """Open a round in which all these people get every document."""
        name = f"Round {self.project.rounds.count() + 1}"
        plan = Plan(name, [(layer or self.sentences).pk], [person.pk for person in people], len(people))
        open_round(self.manager, replace(plan, **options))
        if run:
            run_jobs()
            # A running server's worker may have taken a job first.
            while self.project.jobs.filter(state__in=ACTIVE).exists():
                time.sleep(0.05)
        return self.project.rounds.last()

    def sheet(self, member, document=None):
        found = Sheet.objects.filter(member=member)
        return (found.filter(document=document) if document else found).last()

    def mark(self, member, *marks, document=None, finish=True):
        """Set boundaries (offsets) or labels ([start, end, name]) on the person's latest sheet."""
        sheet = self.sheet(member, document)
        changes = [
            {"kind": "boundary", "start": mark, "end": mark}
            if isinstance(mark, int)
            else {"kind": "label", "start": mark[0], "end": mark[1], "label": self.label(mark[2]).pk}
            for mark in marks
        ]
        numbered = [{**change, "on": True, "id": f"{sheet.revision}-{n}"} for n, change in enumerate(changes)]
        sheets.apply_changes(member, sheet, numbered)
        if finish:
            finishing.finish(member, sheet)
        return self.sheet(member, document)

    def gold(self, document, layer=None):
        return gold_of(document, layer or self.sentences)

    def decide(self, document, *places, layer=None, expert=None, reason=""):
        """Places are (offset, whether a sentence ends there), or (start, end, label names)."""
        wanted = [
            (place[0], place[0], [0] if place[1] else [])
            if len(place) == 2
            else (place[0], place[1], [self.label(name).pk for name in place[2]])
            for place in places
        ]
        gold = self.gold(document, layer)
        return curation.decide(expert or self.expert, document, gold.layer, wanted, gold.revision, reason)

    def export(self, **options):
        lines = b"".join(export(self.manager, "jsonl", **options)).decode().split("\n")[:-1]
        return [json.loads(line) for line in lines]
