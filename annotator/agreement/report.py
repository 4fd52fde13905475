"""The agreement report of one layer. Pages, files, the command, the API and the data card all show this."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotator.agreement.coverage import Coverage, coverage_of, hidden_phrases
from annotator.agreement.measuring.collecting import measure
from annotator.agreement.measuring.figures import Line, Slice, Summary, pair_measures
from annotator.kinds.tallies import Subject
from annotator.projects.models import Layer

Row = dict[str, Any]

COLUMNS = ["layer", "label", "measure", "round", "pair", "document", "group"]
COLUMNS += ["value", "low", "high", "documents", "reason", "tolerance", "covers"]
MAX_TOLERANCE = 20


@dataclass
class Report:
    layer: Layer
    coverage: Coverage
    summary: Summary
    pairs: Callable[[int], list[Line]]  # of a subject

    @cached_property
    def subjects(self) -> dict[int, Subject]:
        return {one.id: one for one in self.layer.plugin.agreement.subjects(self.layer.definition())}

    def lines(self) -> Iterator[Line]:
        """Overall and by round, then by pair, then by document."""
        yield from (line for line in self.summary.lines if not line.where.document)
        pairs: dict[Slice, list[Line]] = defaultdict(list)
        for subject in self.subjects:
            for line in self.pairs(subject):
                pairs[line.where].append(line)
        for found in pairs.values():
            yield from found
        yield from (line for line in self.summary.lines if line.where.document)

    def _covers(self) -> Callable[[Slice], str]:
        whole, lacking = str(self.coverage), self.coverage.excluded + hidden_phrases(self.coverage.hidden)
        part = f"Each person's latest finished sheet in: {', '.join(self.coverage.rounds)}."
        part, round_ = (" ".join([text, *lacking]) for text in (part, "The round's finished sheets."))
        return lambda where: round_ if where.round else part if any(where) else whole

    def rows(self) -> Iterator[Row]:
        """The public table, with `COLUMNS` as its keys."""
        covers = self._covers()
        for subject, where, figures in self.lines():
            place = [where.round, where.pair and list(where.pair), where.document, where.group]
            name, rest = self.subjects[subject].name, (self.coverage.tolerance, covers(where))
            # Not in the order of `figures`: PostgreSQL sorts the keys of a stored report.
            about = self.subjects[subject]
            for measure_ in pair_measures(about) if where.pair else about.readings:
                cells = [self.layer.name, name, measure_, *place, *figures[measure_], *rest]
                yield dict(zip(COLUMNS, cells, strict=True))


def build_report(layer: Layer, tolerance: int, hidden: Collection[int] = ()) -> Report:
    coverage = coverage_of(layer, tolerance, hidden)
    summary, pairs = measure(layer, tolerance, hidden)
    return Report(layer, coverage, summary, pairs.__getitem__)
