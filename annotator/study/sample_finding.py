"""The sample project's finding: short decisions, a coded sample, and a model that misses some."""

import json
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.config.assets import FIXTURES
from annotator.documents.filters import Condition, Filter
from annotator.exchange.imports.storing import import_records
from annotator.findings.estimates.question import Grouping, Question
from annotator.findings.samples.design import Design
from annotator.findings.samples.services import draw_sample
from annotator.findings.services import save_finding
from annotator.formats import scheme_json
from annotator.formats.reading import read_bytes
from annotator.kinds.marks import Marked
from annotator.learning.applying.uploaded import add_sheets, uploaded_run
from annotator.projects.models import Member

LAYER, LABEL, TYPE = "reasons", "proportionality", "short decision"
TESTS_OF_30 = {1990: 6, 2000: 15, 2010: 24}  # by decade, how many decisions apply the test
SAMPLE_SIZE = 45


class _Decision(NamedTuple):
    line: dict[str, Any]
    tests: list[tuple[int, int]]
    names_it: bool


def _decisions() -> Iterator[_Decision]:
    parts, draw = json.loads((FIXTURES / "short-decisions.json").read_bytes()), random.Random(1)
    for decade, tests in TESTS_OF_30.items():
        kinds = ["unnamed"] * (tests // 3) + ["named"] * (tests - tests // 3) + ["other"] * (30 - tests)
        for at, kind in enumerate(draw.sample(kinds, len(kinds))):
            year = decade + at // 3
            name = f"Kurzbeschluss {year}-{at % 3 + 1}"
            head = f"{name}\n{draw.choice(parts['facts'])} "
            text = head + draw.choice(parts[kind])
            line = {
                "name": name,
                "text": text,
                "meta": {"source": parts["source"], "type": TYPE, "year": year},
            }
            yield _Decision(line, [] if kind == "other" else [(len(head), len(text))], kind == "named")


def _import(manager: Member, lines: list[dict[str, Any]]) -> None:
    labels = [{"name": LABEL, "title": _("Proportionality test")}]
    scheme = {
        "version": 2,
        "layers": [{"name": LAYER, "title": _("Reasons"), "kind": "spans", "labels": labels}],
    }
    records = read_bytes("sample.jsonl", "\n".join(map(json.dumps, lines)).encode(), lambda message: None)
    import_records(manager, _("the sample"), records, scheme_json.read(json.dumps(scheme).encode()))


def add_finding(manager: Member) -> None:
    decisions = {one.line["name"]: one for one in _decisions()}
    _import(manager, [one.line for one in decisions.values()])
    frame, design = Filter(meta=(Condition("type", (TYPE,)),)), Design("stratified", "year", 10)
    sample = draw_sample(manager, _("Short decisions"), SAMPLE_SIZE, 1, frame, design)
    documents = {one: decisions[one.name] for one in manager.project.documents.filter(name__in=decisions)}

    def coded(one: _Decision) -> dict[str, Any]:
        sheet = {
            "spans": {LAYER: [[*span, LABEL] for span in one.tests]},
            "sheets": {LAYER: {"round": sample.name}},
        }
        return one.line | {"annotators": {"Simulated A": sheet, "Simulated B": sheet}}

    _import(manager, [coded(one) for document, one in documents.items() if document.pk in sample.documents])
    layer = manager.project.layers.get(name=LAYER)
    label, run = layer.labels.get().pk, uploaded_run(manager, layer, _("Search for „verhältnismäßig“"))
    found = {document: one.tests if one.names_it else [] for document, one in documents.items()}
    add_sheets(
        manager, run, [(one, [Marked(*span, label) for span in spans], None) for one, spans in found.items()]
    )
    question = Question(layer.pk, f"any:{label}", sample.pk, run.pk, (Grouping("year", width=10),))
    save_finding(manager, _("The proportionality test by decade"), question)
