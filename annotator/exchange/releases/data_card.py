"""A release's README. It is English, like all exported data, and names nobody."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import translation

from annotator.agreement.measuring.figures import Figure, Slice
from annotator.agreement.output.tables import TITLES
from annotator.agreement.report import Report
from annotator.core.web.filters import score
from annotator.exchange.releases.package import PARTS
from segmenters.text.record import PROVENANCES, SENTENCES, Record
from segmenters.text.scheme import Scheme
from segmenters.text.words import Words

_FILES = """\
- `train.jsonl`, `dev.jsonl`, `test.jsonl`: one document a line, with its `text`, gold `sentences`,
  `labels` and `spans`, each gold mark's `provenance`, and the sheets of the `annotators` under pseudonyms.
  Offsets count Unicode code points, end exclusive.
- `scheme.json`: the label layers and their definitions.
- `guidelines/`: every version. Each sheet names the one under which it was made.
- `methods-en.txt`, `methods-de.txt`: a paragraph on how the corpus was made, to adapt for a paper.
- `release.json`: the format's version, the split's seed and the rounds in their order.
- `SHA256SUMS`: the checksums of all other files."""


class Counts:
    """Taken from the very records that are written."""

    def __init__(self, scheme: Scheme) -> None:
        self.derived = {
            (name, one.name) for name, layer in scheme.items() for one in layer.labels if one.any_of
        }
        self.parts: dict[str, Counter[str]] = {part: Counter() for part in PARTS}
        self.documents: Counter[str] = Counter()
        self.provenance: dict[str, Counter[str]] = defaultdict(Counter)
        self.labels: Counter[tuple[str, str]] = Counter()
        self.links: Counter[tuple[str, str]] = Counter()
        self.answers: Counter[tuple[str, str]] = Counter()  # by layer and field
        self.unknown: Counter[tuple[str, str]] = Counter()  # of those, "cannot tell"
        self.sheets: dict[str | None, Counter[str | None]] = defaultdict(Counter)  # round, suggesting model
        self.annotators: dict[str | None, set[str]] = defaultdict(set)

    def add(self, part: str, record: Record) -> None:
        words = len(Words(record.text))
        sentences = 0 if record.boundaries is None or not words else len(record.boundaries) + 1
        self.parts[part].update(documents=1, words=words, sentences=sentences)
        self.documents.update(record.provenance.keys())
        self.provenance[SENTENCES].update(record.provenance.get(SENTENCES, []))
        for layer, spans in record.labels.items():
            for (_, _, label), origin in zip(spans, record.provenance[layer], strict=True):
                self.labels[layer, label] += 1
                self.provenance[layer][origin] += (layer, label) not in self.derived
        for layer, spans in record.spans.items():
            self.provenance[layer].update(record.provenance[layer])
            self.labels.update((layer, label) for _, _, label in spans)
            self.links.update((layer, label) for _, _, label in record.links.get(layer, []))
        for layer, answers in record.values.items():
            self.provenance[layer].update(record.provenance[layer])
            self.answers.update((layer, name) for name in answers)
            self.unknown.update((layer, name) for name, answer in answers.items() if answer is None)
        for sheet in record.sheets:
            self.sheets[sheet.round][sheet.suggestions] += 1
            self.annotators[sheet.round].add(sheet.annotator)


def _plain(value: object) -> str:
    """People's words must not turn into Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", " ".join(str(value).split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([*map(_plain, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _agreement(reports: list[Report]) -> list[str]:
    """Without the lines on pairs, which carry people's names."""

    def value(figure: Figure) -> str:
        if figure.value is None:
            return f"undefined: {figure.reason}"
        interval = "" if figure.low is None else f" ({score(figure.low)} to {score(figure.high)})"
        return score(figure.value) + interval

    def sheets(where: Slice) -> str:
        return (where.round or "each person's latest") + (
            f", {where.group} suggestions" if where.group else ""
        )

    if not reports:
        return ["Undefined: the release holds no annotator's sheet."]
    by_layer, by_label = [], []
    for report in reports:
        for subject, where, figures in report.summary.lines:
            name = report.subjects[subject].name
            cells = [[TITLES[measure], value(one), one.documents] for measure, one in figures.items()]
            if not (name or where.document):
                by_layer += [[report.layer.name, sheets(where), *line] for line in cells]
            elif name and not any(where):
                by_label += [[report.layer.name, name, *line] for line in cells]
    heads = ["Measure", "Value", "Documents"]
    return [
        "Between the annotators, as on the project's agreement page. Documents whose gold was not final "
        "count too, although this release does not hold their sheets: to leave them out would hide "
        "disagreement. In brackets are 95% intervals from resampling documents; fewer than five give none.",
        "\n".join(f"- {_plain(report.layer.name)}: {_plain(report.coverage)}" for report in reports),
        _table(["Layer", "Sheets", *heads], by_layer),
        _table(["Layer", "Label or field", *heads], by_label) if by_label else "",
    ]


def _rounds(manifest: dict[str, Any], counts: Counts) -> Iterable[list[object]]:
    for entry in manifest["rounds"]:
        sheets = counts.sheets[entry["name"]]
        aided = [f"{model}: {sheets[model]}" for model in sorted(filter(None, sheets))]
        people = len(counts.annotators[entry["name"]])
        yield [entry["name"], entry["guidelines"] or "–", people, sheets.total(), "; ".join(aided) or "none"]


@translation.override("en")
def write(
    manifest: dict[str, Any], counts: Counts, agreement: list[Report], not_counted: dict[str, list[int]]
) -> str:
    parts = {**counts.parts, "all": sum(counts.parts.values(), Counter())}
    blocks = [
        f"# {_plain(manifest['project'])}: {_plain(manifest['name'])}",
        manifest["description"],
        f"A gold corpus, released with Satzwerk on {manifest['created'][:10]}.",
        "## Size and split",
        f"Split by document with the seed {manifest['seed']}. Copies of one text are in the same part.",
        _table(
            ["Part", "Documents", "Words", "Gold sentences"],
            ([part, found["documents"], found["words"], found["sentences"]] for part, found in parts.items()),
        ),
        "## Gold marks and their provenance",
        "A mark is a boundary between sentences, a labelled span or a link. Derived labels are not counted.",
        _table(
            ["Layer", "Documents", "Unanimous", "Single annotator", "Majority", "Expert", "Imported"],
            (
                [layer, documents, *(counts.provenance[layer][origin] for origin in PROVENANCES)]
                for layer, documents in sorted(counts.documents.items())
            ),
        ),
    ]
    if counts.labels:
        labels = ([*label, spans] for label, spans in sorted(counts.labels.items()))
        blocks += ["## Labels", _table(["Layer", "Label", "Spans"], labels)]
    if counts.links:
        links = ([*label, count] for label, count in sorted(counts.links.items()))
        blocks += [
            "## Links",
            "They stand under `links`, and name their ends by their places in `spans`, counted from 0.",
            _table(["Layer", "Label", "Links"], links),
        ]
    if counts.answers:
        answers = ([*field, count, counts.unknown[field]] for field, count in sorted(counts.answers.items()))
        blocks += [
            "## Fields",
            "Answers stand under `values`, where null is “cannot tell”, and their supporting words under "
            "`evidence`. Each answer counts as a mark.",
            _table(["Layer", "Field", "Answers", "Of these, cannot tell"], answers),
        ]
    if manifest["rounds"]:
        header = ["Round", "Guidelines", "Annotators", "Sheets", "Sheets that began with suggestions"]
        blocks += [
            "## Rounds",
            "Shared suggestions raise agreement.",
            _table(header, _rounds(manifest, counts)),
        ]
    if findings := manifest.get("findings"):
        places = ([one["name"], one["folder"] or f"left out: {one['reason']}"] for one in findings)
        blocks += [
            "## Findings",
            "Each folder has the table, the plot, a paragraph on the method, and each document's numbers. "
            "From these, `satzwerk recompute_findings` works the table out again.",
            _table(["Finding", "Folder"], places),
        ]
    if left_out := [[layer, *sheets] for layer, sheets in not_counted.items() if any(sheets)]:
        blocks += [
            "## Sheets that do not count",
            "They are no part of agreement, of gold or of this release. Gold that had rested on an excluded "
            "sheet went back to an expert.",
            _table(["Layer", "Practice", "Checks", "Excluded by the manager"], left_out),
        ]
    blocks += ["## Agreement", *_agreement(agreement), "## Files", _FILES]
    return "\n\n".join(filter(None, blocks)) + "\n"
