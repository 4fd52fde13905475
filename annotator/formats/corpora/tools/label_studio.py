"""Label Studio's JSON export: a list of tasks, each with its annotators' results."""

import re
from collections import Counter
from typing import Any

from annotator.formats.checks import FormatError, Warn, clean_name, expect, optional, place, whole
from annotator.formats.corpora.tools.drafts import (
    GOLD,
    Draft,
    Layer,
    Mark,
    Work,
    id_of,
    named_draft,
    warn_of,
    with_distinct_names,
)
from annotator.formats.corpora.tools.label_studio_min import as_tasks
from annotator.formats.corpora.tools.offsets import Utf16, misquoted
from annotator.formats.losses import Losses
from annotator.formats.options import DEFAULT_LAYER, Options
from segmenters.text.words import Span
from segmenters.translation import gettext as _

Entry = dict[str, Any]
Submitted = list[tuple[Entry, list[Entry]]]  # annotations, each with its results

_ADDRESS = re.compile(r"(?:/data/|(?:https?|s3|gs|azure-blob)://)\S*")


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and (isinstance(value.get("data"), dict) or "annotation_id" in value)


def read(entries: list[tuple[str, Any]], options: Options, warn: Warn) -> list[Draft]:
    losses: Losses = Counter()
    tasks = []
    for where, task in as_tasks(entries, warn) if "annotation_id" in entries[0][1] else entries:
        with place(where):
            expect(expect(task, dict, _("a task")).get("data"), dict, '"data"')
            tasks.append((where, task, _submitted(task, losses)))
    layers = {
        _layer(result) for *_task, done in tasks for _one, found in done for result in filter(_labels, found)
    }
    key = options.text_key or _text_key([(task["data"], done) for _where, task, done in tasks])
    drafts = []
    for position, (where, task, done) in enumerate(tasks, 1):
        with place(where):
            number, data = id_of(task) or position, dict(task["data"])
            text = expect(data.pop(key, None), str, f'"{key}"')
            if _ADDRESS.fullmatch(text):
                raise FormatError(
                    _(
                        "the export holds only the texts' addresses, such as {address}; put the texts "
                        "themselves into the tasks, and export again"
                    ).format(address=text[:80])
                )
            draft, units = named_draft(text, data, f"task-{number}"), Utf16(text)
            for annotation, results in done:
                work = _work(results, text, units, losses)
                work.finished = layers  # what was submitted without a mark says "none here"
                person = _person(annotation.get("completed_by"))
                losses[_("earlier annotations of a task by the same person")] += person in draft.authors
                draft.authors[person] = work
                if annotation.get("ground_truth"):
                    draft.authors[GOLD] = work
            drafts.append((number, draft))
    warn_of(losses, warn)
    return with_distinct_names(drafts)


def _submitted(task: Entry, losses: Losses) -> Submitted:
    """The annotations that were not skipped, oldest first."""
    listed = optional(task, "annotations", list) or optional(task, "completions", list)
    kept = [entry for entry in listed if not expect(entry, dict, _("an annotation")).get("was_cancelled")]
    losses[_("skipped tasks")] += len(listed) - len(kept)
    losses[_("drafts")] += len(optional(task, "drafts", list))
    losses[_("predictions")] += len(optional(task, "predictions", list))
    return [
        (entry, [expect(result, dict, _("a result")) for result in optional(entry, "result", list)])
        for entry in sorted(kept, key=lambda entry: str(entry.get("updated_at") or ""))
    ]


def _work(results: list[Entry], text: str, units: Utf16, losses: Losses) -> Work:
    work = Work()
    for result in results:
        if labels := _labels(result):
            start, end = _span(result["value"], text, units)
            work.marks += [Mark(str(result.get("id")), _layer(result), start, end, name) for name in labels]
        elif result.get("type") == "relation":
            ends = (str(result.get("from_id", "")), str(result.get("to_id", "")))
            both = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(str(result.get("direction")), [ends])
            names = [clean_name(name, _("a label's name")) for name in optional(result, "labels", list)]
            work.links += [(*pair, name) for pair in both for name in names or ["relation"]]
        else:
            losses[_("results of the type {type}").format(type=str(result.get("type"))[:40])] += 1
    return work


def _labels(result: Entry) -> list[str]:
    value = result.get("value")
    labels = value.get("labels") or value.get("choices") if isinstance(value, dict) else None
    return [str(label) for label in labels] if isinstance(labels, list) else []


def _layer(result: Entry) -> Layer:
    return Layer(str(result.get("from_name") or DEFAULT_LAYER))


def _person(completed_by: Any) -> str:
    if isinstance(completed_by, dict):
        completed_by = completed_by.get("email") or completed_by.get("id")
    name = str(completed_by or "annotator")
    return f"label-studio-{name}" if name.isdigit() else name


def _text_key(tasks: list[tuple[Entry, Submitted]]) -> str:
    """A project names the key as it likes, and `to_name` names only a tag, which may be called the same."""
    keys = [key for key, value in tasks[0][0].items() if isinstance(value, str)]
    if not keys:
        raise FormatError(_('"data" holds no text; only text projects can be read'))
    results = [(data, result) for data, done in tasks for _one, found in done for result in found]
    spans = [(data, one["value"]) for data, one in results if _labels(one) and "start" in one["value"]][:20]
    tags = {str(result.get("to_name")) for _data, result in results}
    for test in (
        lambda key: all(isinstance(data.get(key), str) for data, _done in tasks),
        lambda key: all(_fitting(value, str(data.get(key)), None) for data, value in spans),
        lambda key: key in tags,
        lambda key: key == "text",
        lambda key: key not in ("name", "title") and any(" " in str(data.get(key)) for data, _done in tasks),
    ):
        keys = list(filter(test, keys)) or keys
    if len(keys) > 1:
        raise FormatError(
            _(
                "the export does not say which of these holds the text: {keys}; name it in the settings"
            ).format(keys=", ".join(keys)[:200])
        )
    return keys[0]


def _fitting(value: Entry, text: str, units: Utf16 | None) -> Span | None:
    """Newer versions count code points and older ones UTF-16. The quoted text tells which."""
    start, end = whole(value["start"], _("a span's start")), whole(value.get("end"), _("a span's end"))
    units, quoted = units or Utf16(text), value.get("text")
    for first, last in [(start, end), units.span(start, end)] if 0 <= start <= end <= units.length else []:
        if last <= len(text) and (
            not isinstance(quoted, str) or _squeezed(text[first:last]) == _squeezed(quoted)
        ):
            return first, last
    return None


def _span(value: Entry, text: str, units: Utf16) -> Span:
    if "start" not in value:  # a choice for the whole document
        return 0, len(text)
    if span := _fitting(value, text, units):
        return span
    start, end = units.span(value["start"], value["end"])
    raise misquoted(value["start"], value["end"], str(value.get("text")), text[start:end])


def _squeezed(text: str) -> str:
    # The quoted text spells a line break as a backslash and an n.
    return "".join(text.replace("\\n", "").split())
