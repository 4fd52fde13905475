"""Label Studio's JSON export: a list of tasks, each with its annotators' results."""

from typing import Any

from annotator.formats.checks import FormatError, Warn, expect, optional, place, whole
from annotator.formats.corpora import jsonl
from annotator.formats.corpora.other_tools import Utf16, as_marks, name_and_meta, with_distinct_names
from annotator.formats.options import DEFAULT_LAYER, Options
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Span
from segmenters.translation import gettext as _

Entry = dict[str, Any]


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and (isinstance(value.get("data"), dict) or "annotation_id" in value)


def read(entries: list[tuple[str, Any]], options: Options, warn: Warn) -> list[Record]:
    tasks = []
    for where, task in entries:
        with place(where):
            if "annotation_id" in expect(task, dict, _("a task")):
                raise FormatError(_("this is Label Studio's short form JSON-MIN; export the project as JSON"))
            tasks.append((where, task, _submitted(task)))
    results = [result for _, _, annotations in tasks for _, found in annotations for result in found]
    layers = sorted({_layer(result, options) for result in results if _labels(result)})
    if other := {str(result.get("type")) for result in results if not _labels(result)}:
        warn(_("left out results that are no labels: {other}").format(other=", ".join(sorted(other))))
    records = []
    for position, (where, task, annotations) in enumerate(tasks, 1):
        with place(where):
            number = task.get("id", position)
            data = dict(expect(task.get("data"), dict, '"data"'))
            text = data.pop(_text_key(data, [result for _, found in annotations for result in found]))
            line = {**name_and_meta(data, f"task-{number}"), "text": text, "annotators": {}}
            units = Utf16(text)
            for annotation, found in annotations:
                # What was submitted without a mark says "none here" in every layer.
                spans: dict[str, list[LabelSpan]] = {layer: [] for layer in layers}
                for result in filter(_labels, found):
                    start, end = _span(result["value"], text, units)
                    spans[_layer(result, options)] += [(start, end, label) for label in _labels(result)]
                if (person := _person(annotation.get("completed_by"))) in line["annotators"]:
                    warn(
                        _("{name}: {person} annotated it twice; kept the later one").format(
                            name=line["name"], person=person
                        )
                    )
                line["annotators"][person] = as_marks(spans, options)
                if annotation.get("ground_truth"):
                    line |= line["annotators"][person]
            records.append((number, jsonl.to_record(line, warn)))
    return with_distinct_names(records)


def _submitted(task: Entry) -> list[tuple[Entry, list[Entry]]]:
    """The annotations that were not skipped, oldest first, each with its results."""
    listed = optional(task, "annotations", list) or optional(task, "completions", list)
    kept = [entry for entry in listed if not expect(entry, dict, _("an annotation")).get("was_cancelled")]
    return [
        (entry, [expect(result, dict, _("a result")) for result in optional(entry, "result", list)])
        for entry in sorted(kept, key=lambda entry: str(entry.get("updated_at") or ""))
    ]


def _labels(result: Entry) -> list[str]:
    value = result.get("value")
    labels = value.get("labels") or value.get("choices") if isinstance(value, dict) else None
    return labels if isinstance(labels, list) else []


def _layer(result: Entry, options: Options) -> str:
    return options.span_layer or str(result.get("from_name") or DEFAULT_LAYER)


def _person(completed_by: Any) -> str:
    if isinstance(completed_by, dict):
        completed_by = completed_by.get("email") or completed_by.get("id")
    return (
        f"label-studio-{completed_by}" if isinstance(completed_by, int) else str(completed_by or "annotator")
    )


def _text_key(data: Entry, results: list[Entry]) -> str:
    """A project names the key as it likes: take the one that its results point to, else the longest text."""
    texts = [key for key, value in data.items() if isinstance(value, str)]
    if not texts:
        raise FormatError(_('"data" holds no text; only text projects can be read'))
    named = [*(result.get("to_name") for result in results), "text"]
    return next((key for key in named if key in texts), max(texts, key=lambda key: len(data[key])))


def _span(value: Entry, text: str, units: Utf16) -> Span:
    """Newer versions count code points and older ones UTF-16. The quoted text tells which."""
    if "start" not in value:  # a choice for the whole document
        return 0, len(text)
    start, end = whole(value["start"], _("a span's start")), whole(value.get("end"), _("a span's end"))
    quoted = value.get("text")
    readings = [(start, end), units.span(start, end)]
    if not isinstance(quoted, str):
        return readings[end > len(text)]
    for first, last in readings:
        if last <= len(text) and _squeezed(text[first:last]) == _squeezed(quoted):
            return first, last
    raise FormatError(
        _(
            'the span [{start}, {end}] should read "{quoted}", but the text has "{found}" there; export '
            "the study again without editing its texts"
        ).format(start=start, end=end, quoted=quoted[:40], found=text[start:end][:40])
    )


def _squeezed(text: str) -> str:
    # The quoted text spells a line break as a backslash and an n.
    return "".join(text.replace("\\n", "").split())
