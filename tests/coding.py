"""A coding form with all seven types, and short ways to fill it in."""

import json

from annotator.annotation import sheets
from annotator.curation import services as curation
from annotator.curation.case import load_case
from annotator.formats import scheme_json
from annotator.kinds.fields.form import Form
from annotator.projects.layers import add_scheme
from annotator.study import finishing


def options(*names):
    return [{"name": name} for name in names]


FIELDS = [
    {"name": "outcome", "type": "choice", "required": True, "options": options("granted", "denied", "other")},
    {"name": "amount", "type": "number", "when": {"field": "outcome", "is": "granted"}},
    {"name": "costs", "type": "yes_no", "required": True, "when": {"field": "outcome", "is": "granted"}},
    {"name": "due", "type": "date", "when": {"field": "costs", "is": True}},
    {"name": "rights", "type": "choices", "options": options("art-5", "art-12", "other")},
    {"name": "intensity", "type": "scale", "options": options("loose", "medium", "strict")},
    {"name": "remark", "type": "text"},
]
BLANK = object()


def scheme(fields=FIELDS):
    layer = {"name": "coding", "kind": "fields", "fields": fields}
    return scheme_json.read(json.dumps({"version": 2, "layers": [layer]}).encode())


class Coding:
    """One document in a study that has the form."""

    def __init__(self, study):
        add_scheme(study.manager, scheme())
        self.study, self.layer, self.document = study, study.layer("coding"), study.document()

    @property
    def form(self):
        return Form(self.layer.definition())

    @property
    def gold(self):
        return self.study.gold(self.document, self.layer)

    def field(self, name):
        return self.layer.labels.get(name=name, role="field")

    def option(self, field, name):
        return self.field(field).options.get(name=name)

    def answer(self, member, finish=True, words=None, **answers):
        sheet = self.study.sheet(member, self.document)
        marks = [self.form.mark(name, answer, (words or {}).get(name)) for name, answer in answers.items()]
        changes = [
            {"id": f"{sheet.revision}-{at}", "kind": "answer", **mark._asdict()}
            for at, mark in enumerate(marks)
        ]
        sheets.apply_changes(member, sheet, changes)
        if finish:
            finishing.finish(member, sheet)

    def round(self, *filled):
        """Of one sheet each. None stays open."""
        people = [self.study.a, self.study.b, self.study.c][: len(filled)]
        opened = self.study.round(*people, layer=self.layer)
        for person, answers in zip(people, filled, strict=True):
            if answers is not None:
                self.answer(person, **answers)
        return opened

    def decide(self, **answers):
        places = []
        for name, answer in answers.items():
            pk = self.field(name).pk
            detail = () if answer is BLANK else self.form.mark(name, answer).detail
            places.append((0, 0, [] if answer is BLANK else [pk], (pk, *detail)))
        curation.decide(self.study.expert, self.document, self.layer, places, self.gold.revision)

    def take_majority(self):
        curation.accept_majority(self.study.expert, self.document, self.layer, self.gold.revision)

    def disputes(self):
        """The fields whose dispute is open."""
        found = load_case(self.gold).comparison.disputes
        return [self.form.fields[one.detail[0]].spec.name for one in found if one.is_open]

    def answers(self):
        """Of final gold."""
        return self.form.answers(self.gold.marks) if self.gold.final else None
