"""A simulated class in a real project, in a layer of any kind."""

import json
import random

from annotator.annotation.marks import add_marks
from annotator.annotation.queries import queue_of
from annotator.curation.gold import import_gold
from annotator.formats import scheme_json
from annotator.kinds.marks import Marked, as_gold
from annotator.projects.layers import add_scheme
from annotator.study import finishing
from tests.simulated_class import FIELDS, KINDS, SHARES, answering, marks_of, text_of


class Classroom:
    """Documents "d00" and on. Every third has gold, until there are `known` of them."""

    def __init__(self, study, kind, documents=6, known=0, sentences=12):
        self.study, self.kind, self.draw = study, kind, random.Random(1)
        self.layer, self.ids = study.sentences, {}
        if kind != "sentences":
            self._add_layer()
        line = {"text": text_of(sentences)}
        if kind == "labels":
            line["sentences"] = [[51 * at, 51 * at + 50] for at in range(sentences)]
        self.documents = study.load(*({"name": f"d{number:02}", **line} for number in range(documents)))
        size = FIELDS if kind == "fields" else sentences
        self.truth = {one.pk: [1, *self.draw.choices(range(4), SHARES, k=size - 1)] for one in self.documents}
        self.known = self.documents[1::3][:known]
        self.unknown = [one for one in self.documents if one not in self.known]
        for document in self.known:
            marks = self.marks(self.truth[document.pk])
            import_gold(document, self.layer, [as_gold(mark, "imported") for mark in marks])

    def _add_layer(self):
        own = {"name": "own", "kind": KINDS[self.kind]}
        if self.kind == "fields":
            options = [{"name": str(at)} for at in range(4)]
            own["fields"] = [
                {"name": str(at + 1), "type": "choice", "options": options} for at in range(FIELDS)
            ]
        else:
            own["labels"] = [{"name": str(at)} for at in (1, 2, 3)]
        add_scheme(self.study.manager, scheme_json.read(json.dumps({"version": 2, "layers": [own]}).encode()))
        self.layer = self.study.layer("own")
        labels = self.layer.definition().labels
        for pk, label in labels.items():
            self.ids[int((labels[label.parent].name if label.parent else "") + label.name)] = pk

    def marks(self, answers):
        """With the project's ids in place of the simulation's."""
        return [
            Marked(start, end, self.ids.get(label, 0), tuple(self.ids[one] for one in detail))
            for start, end, label, detail in marks_of(self.kind, answers)
        ]

    def round(self, *people, **options):
        return self.study.round(*people, layer=self.layer, **options)

    def fill(self, sheet, way=0.0):
        add_marks(sheet, self.marks(answering(way, self.truth[sheet.document_id], None, self.draw)))
        return finishing.finish(sheet.member, sheet)

    def work(self, person, way=0.0):
        """Through the person's whole queue."""
        return [self.fill(sheet, way) for sheet in queue_of(person)]

    def gold(self, document):
        return self.study.gold(document, self.layer)

    def is_true(self, document):
        return [one.mark for one in self.gold(document).marks] == self.marks(self.truth[document.pk])
