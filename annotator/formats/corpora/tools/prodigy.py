"""Prodigy's tasks and spaCy's documents, as JSON. Their offsets count code points."""

import re
from collections import Counter
from typing import Any

from annotator.formats.checks import FormatError, Warn, clean_name, expect, optional, place
from annotator.formats.corpora.tools.drafts import (
    AS_SPANS,
    ENTITY,
    GOLD,
    Draft,
    Layer,
    Mark,
    Work,
    id_of,
    named_draft,
    text_number,
    warn_of,
    with_distinct_names,
)
from annotator.formats.corpora.tools.offsets import span_within
from annotator.formats.losses import Losses
from annotator.formats.options import DEFAULT_LAYER
from segmenters.translation import gettext as _

Entry = dict[str, Any]

_CATEGORY = Layer(DEFAULT_LAYER)
_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")
_ONE_QUESTION_A_TASK = ("ner", "spans", "classification")


def is_prodigy(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("text"), str)
        and (
            isinstance(value.get("spans"), list)
            or "_input_hash" in value
            or ("name" not in value and value.get("answer") in ("accept", "reject", "ignore"))
        )
    )


def is_spacy(entries: list[Any]) -> bool:
    """`Doc.to_json`, or the training examples with "entities". doccano has that key too, but also ids."""
    first = entries[0]
    if not isinstance(first, dict) or not isinstance(first.get("text"), str):
        return False
    if "ents" in first or (first.keys() & {"sents", "tokens"} and not first.keys() & {"name", "id"}):
        return True
    listed = (entry.get("entities") for entry in entries if isinstance(entry, dict))
    marks = [found[0] for found in listed if isinstance(found, list) and found]
    of_doccano = "id" in first or any(isinstance(mark, dict) and "start_offset" in mark for mark in marks)
    return "entities" in first and not of_doccano


def as_example(value: Any) -> Any:
    """spaCy's pair [text, {"entities": …}] as one object. Anything else stays."""
    match value:
        case [str(text), dict(marks)]:
            return {"entities": []} | marks | {"text": text}
    return value


def _mark(mark: Any, layer: Layer, text: str) -> Mark:
    match mark:
        case [start, end, str(label)] | {"start": start, "end": end, "label": str(label)}:
            span = span_within(len(text), start, end)
            return Mark((*span, label), layer, *span, label)
    raise FormatError(_("each span must be [start, end, label], not {mark}").format(mark=str(mark)[:60]))


def _whole(text: str, labels: list[Any], work: Work) -> None:
    work.finished.add(_CATEGORY)
    work.marks += [Mark(None, _CATEGORY, 0, len(text), str(label)) for label in labels]


def _draft(entry: Entry, drafts: dict[Any, Draft]) -> Draft:
    """One for each text and name, however many lines there are on it."""
    text = expect(expect(entry, dict, _("a document")).get("text"), str, '"text"')
    fields = optional(entry, "meta", dict) | ({"name": entry["name"]} if "name" in entry else {})
    draft = named_draft(text, fields, f"document-{id_of(entry) or text_number(text)}")
    return drafts.setdefault((draft.name, text), draft)


def _finished(drafts: dict[Any, Draft]) -> list[Draft]:
    return with_distinct_names([(text_number(draft.text), draft) for draft in drafts.values()])


def _task(entry: Entry, text: str, work: Work) -> None:
    if "spans" in entry or str(entry.get("_view_id")).startswith(("ner", "spans", "relations")):
        work.finished.add(ENTITY)
        work.marks += [_mark(span, ENTITY, text) for span in optional(entry, "spans", list)]
    if "accept" in entry:
        _whole(text, optional(entry, "accept", list), work)
    elif isinstance(entry.get("label"), str):
        _whole(text, [entry["label"]], work)
    for relation in optional(entry, "relations", list):
        ends = [
            optional(expect(relation, dict, _("a link")), key, dict) for key in ("head_span", "child_span")
        ]
        # An end without a label is a bare token.
        ids = [_mark(end, ENTITY, text).id if end.get("label") else () for end in ends]
        work.links.append((ids[0], ids[1], clean_name(relation.get("label"), _("a label's name"))))


def read_prodigy(entries: list[tuple[str, Any]], warn: Warn) -> list[Draft]:
    drafts: dict[Any, Draft] = {}
    losses: Losses = Counter()
    for where, entry in entries:
        with place(where):
            draft = _draft(entry, drafts)
            person = str(entry.get("_annotator_id") or entry.get("_session_id") or GOLD)
            person = GOLD if _UNNAMED_SESSION.fullmatch(person) else person
            losses[_("versions in reviewed tasks")] += len(optional(entry, "versions", list))
            if (answer := str(entry.get("answer") or "accept").lower()) == "accept":
                if entry.get("_view_id") not in _ONE_QUESTION_A_TASK and person in draft.authors:
                    del draft.authors[person]
                    losses[_("earlier annotations of a task by the same person")] += 1
                _task(entry, draft.text, draft.authors.setdefault(person, Work()))
            elif answer == "reject" and entry.get("_view_id") == "classification":
                _whole(draft.text, [], draft.authors.setdefault(person, Work()))
            else:
                losses[_("rejected and ignored tasks")] += 1
    warn_of(losses, warn)
    return _finished(drafts)


def read_spacy(entries: list[tuple[str, Any]], warn: Warn) -> list[Draft]:
    drafts: dict[Any, Draft] = {}
    losses: Losses = Counter()
    for where, entry in entries:
        with place(where):
            draft = _draft(entry, drafts)
            text, work = draft.text, Work()
            losses[_("earlier annotations of a task by the same person")] += GOLD in draft.authors
            draft.authors[GOLD] = work
            groups = [
                (Layer(name, kind=AS_SPANS), found) for name, found in optional(entry, "spans", dict).items()
            ]
            for layer, marks in [
                *groups,
                *((ENTITY, entry[key]) for key in ("ents", "entities") if key in entry),
            ]:
                work.finished.add(layer)
                work.marks += [_mark(mark, layer, text) for mark in expect(marks, list, f'"{layer.name}"')]
            for sentence in optional(entry, "sents", list):
                edges = expect(sentence, dict, '"sents"')
                work.sentences.append(span_within(len(text), edges.get("start"), edges.get("end")))
            scores = optional(entry, "cats", dict)
            if scores and all(score in (0, 1) for score in scores.values()):
                _whole(text, [name for name, score in scores.items() if score], work)
            else:
                losses[_("predictions")] += len(scores)
            losses[_("tokens")] += len(optional(entry, "tokens", list))
    warn_of(losses, warn)
    return _finished(drafts)
