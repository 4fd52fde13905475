"""The prompt that a scheme, its guidelines and some gold give. People may edit all of it."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from segmenters.labels.target import Sentences
from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS, MULTI, SINGLE, SPANS, FieldSpec, LabelSpec, LayerSpec

_TASKS = {
    SINGLE: "Give each sentence the one label that fits it, or none.",
    MULTI: "Give each sentence all labels that fit it. Many sentences have none.",
    SPANS: "Find every stretch of words that one of the labels fits.",
    FIELDS: "Answer these questions about the document.",
}
_ANSWERS = {
    "choice": "one option",
    "choices": "all options that apply",
    "yes_no": "true or false",
    "scale": "one of these ordered options",
    "number": "a number",
    "date": "a date as YYYY-MM-DD",
    "text": "a short text",
}
_EXAMPLE_CHARACTERS = 400


def _label(label: LabelSpec) -> str:
    title = f" ({label.title})" if label.title and label.title != label.name else ""
    about = " ".join(f"{label.definition} {label.examples and 'For example:'} {label.examples}".split())
    return f"- {label.name}{title}{about and ': '}{about}"


def _field(field: FieldSpec) -> list[str]:
    when = (
        f" Only if {field.when[0]} is {json.dumps(field.when[1], ensure_ascii=False)}." if field.when else ""
    )
    about = " ".join(f"{field.title} {field.help}".split())
    return [
        f"- {field.name} ({_ANSWERS[field.type]}){about and ': '}{about}{when}",
        *(f"  {_label(one)}" for one in field.options),
    ]


def _shown(layer: LayerSpec, record: Record) -> Iterator[tuple[str, str]]:
    """Each answer or label in a document's gold, with the words that have it."""
    for start, end, name in record.spans.get(layer.name, []):
        yield name, record.text[start:end]
    for name, (start, end) in record.evidence.get(layer.name, {}).items():
        if name in (values := record.values[layer.name]):
            yield f"{name} = {json.dumps(values[name], ensure_ascii=False)}", record.text[start:end]
    if marks := record.labels.get(layer.name):
        sentences, names = Sentences(record), sorted({mark[2] for mark in marks})
        for text, flags in zip(
            sentences.texts, sentences.carry(marks, [[name] for name in names]), strict=True
        ):
            yield from ((name, text) for name, flag in zip(names, flags, strict=True) if flag)


def _examples(layer: LayerSpec, records: Sequence[Record], each: int) -> Iterator[str]:
    found: dict[str, dict[int, list[str]]] = {}
    for at, record in enumerate(records if each else ()):
        for name, words in _shown(layer, record):
            found.setdefault(name, {}).setdefault(at, []).append(" ".join(words.split()))
    for name, documents in sorted(found.items()):
        # From the middle of each document's marks in turn, since the first is often a heading.
        turns = zip_longest(
            *(texts[len(texts) // 2 :] + texts[: len(texts) // 2] for texts in documents.values())
        )
        for words in islice(dict.fromkeys(text for turn in turns for text in turn if text), each):
            cut = words[:_EXAMPLE_CHARACTERS] + "…" * (len(words) > _EXAMPLE_CHARACTERS)
            yield f"- {name}: {json.dumps(cut, ensure_ascii=False)}"


def draft(layer: LayerSpec, guidelines: str = "", gold: Sequence[Record] = (), each: int = 2) -> str:
    sections = {
        "Labels": [_label(label) for label in layer.labels if not label.any_of],
        "Questions": [line for field in layer.fields for line in _field(field)],
        "Guidelines": [guidelines.strip()] if guidelines.strip() else [],
        "Examples": list(_examples(layer, gold, each)),
    }
    parts = ["\n".join([f"# {title}", *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([f"You code legal texts for an empirical study. {_TASKS[layer.kind]}", *parts])
