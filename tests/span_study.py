"""A study with a layer of spans. A span is (start, end, label), and a link is (span, span, label)."""

import json
from uuid import uuid4

from annotator.annotation.marks import marks_of
from annotator.curation import services as curation
from annotator.curation.case import load_case
from annotator.formats import scheme_json
from annotator.kinds.marks import Marked
from annotator.kinds.spans.places import verdict
from annotator.kinds.spans.shapes import ends, link
from annotator.projects.layers import add_scheme
from annotator.study import finishing
from tests.study import Study, client_of

TEXT = "Nach  § 5 Abs. 2 BGB ist sie zulässig, so der BGH.\nDie Klägerin trägt die Kosten."
SCHEME = {
    "version": 2,
    "layers": [
        {
            "name": "entity",
            "kind": "spans",
            "labels": [{"name": "statute"}, {"name": "court"}, {"name": "party"}],
            "links": [{"name": "applies"}, {"name": "cites"}],
        }
    ],
}


def at(words, text=TEXT):
    return text.index(words), text.index(words) + len(words)


LAW, LAW_SHORT = (*at("§ 5 Abs. 2 BGB"), "statute"), (*at("5 Abs. 2 BGB"), "statute")  # they compare equal
SECTION, BGB = (*at("§ 5 Abs. 2"), "statute"), (*at("BGB"), "statute")
BGH, BGH_LONG = (*at("BGH"), "court"), (*at("der BGH"), "court")


class SpanStudy(Study):
    def __init__(self, name="Study", text=TEXT):
        super().__init__(name)
        add_scheme(self.manager, scheme_json.read(json.dumps(SCHEME).encode()))
        self.entity, self.doc = self.layer("entity"), self.document(text=text)

    def begin(self, *people, **options):
        return self.round(*people, layer=self.entity, **options)

    def marked(self, mark):
        label = self.label(mark[2]).pk
        if isinstance(mark[0], int):
            return Marked(*mark[:2], label)
        return link(self.marked(mark[0]), self.marked(mark[1]), label)

    def named(self, marks):
        names = dict(self.entity.labels.values_list("pk", "name"))

        def name(mark):
            return (*(map(name, ends(mark)) if mark.detail else mark[:2]), names[mark.label])

        found = [name(mark) for mark in marks]
        assert len(found) == len(set(found))
        return set(found)

    def change(self, mark, on=True):
        marked = self.marked(mark)
        return {"kind": "link" if marked.detail else "span", "on": on, **marked._asdict()}

    def send(self, member, *changes, status=200):
        sent = {"changes": [{"id": uuid4().hex, **change} for change in changes]}
        answer = client_of(member).post(
            f"/api/v1/sheets/{self.sheet(member).pk}/changes/", sent, "application/json"
        )
        assert answer.status_code == status, answer.text
        return answer.json()

    def draw(self, member, *marks, finish=True):
        self.send(member, *map(self.change, marks))
        if finish:
            finishing.finish(member, self.sheet(member))

    def play(self, *sheets):
        """A round in which the annotators, in their order, finish these sheets."""
        people = (self.a, self.b, self.c)[: len(sheets)]
        round_ = self.begin(*people)
        for person, marks in zip(people, sheets, strict=True):
            self.draw(person, *marks)
        return round_

    def sheet_of(self, member):
        sheet = self.sheet(member)
        return self.named(marks_of([sheet])[sheet.pk])

    def case(self):
        return load_case(self.gold(self.doc, self.entity))

    def gold_marks(self):
        return self.named(self.gold(self.doc, self.entity).marks)

    def open_disputes(self):
        disputes = [one for one in self.case().comparison.disputes if one.is_open]
        return [self.named(place.mark for place in one.places) for one in disputes]

    def verdict(self, mark, taken):
        return verdict(self.marked(mark), taken)

    def rule(self, take=(), reject=(), expert=None, reason=""):
        places = [self.verdict(one, one in take) for one in (*take, *reject)]
        revision = self.gold(self.doc, self.entity).revision
        return curation.decide(expert or self.expert, self.doc, self.entity, places, revision, reason)
