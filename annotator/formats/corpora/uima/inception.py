"""The export of a whole INCEpTION project, in which only a file's path tells its document and its author."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from annotator.formats.checks import FormatError, Warn, expect, optional, storable
from annotator.formats.corpora.tools.drafts import GOLD, Draft, Layer, warn_of
from annotator.formats.corpora.uima.types import CUSTOM, short_name
from annotator.formats.losses import Losses
from annotator.formats.options import Options
from segmenters.text.scheme import LabelSpec
from segmenters.translation import gettext as _

INITIAL = "INITIAL_CAS"  # the copy from before the annotation
_PATH = re.compile(r"(.*/|)(annotation|curation)/([^/]+)/(?:([^/]+)\.zip/)?([^/]+)\.(?:xmi|tsv)")
_RANDOM_NAME = re.compile(r"\w*\d{6,}\w*")
_EXTRAS = ("recommenders", "knowledge_bases", "gazeteers")

Entry = dict[str, Any]


@dataclass
class Place:
    root: str  # the project's folder, with its slash
    document: str  # with its suffix
    author: str


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and "source_documents" in value and "text" not in value


def place_of(path: str, roots: set[str]) -> Place | None:
    """`roots`: the folders that are known to be projects. Elsewhere a document's folder needs a suffix."""
    if not (found := _PATH.fullmatch(path)):
        return None
    root, stage, document, packed, file = found.groups()
    if root not in roots and not re.search(r"\.[A-Za-z]\w*$", document):
        return None
    author = file if not packed or _RANDOM_NAME.fullmatch(packed) or packed.startswith(file) else packed
    return Place(root, document, GOLD if stage == "curation" else author)


def assign(draft: Draft, place: Place) -> None:
    work = draft.authors.pop(GOLD)
    draft.name = PurePosixPath(place.document).stem
    if place.author != INITIAL:
        draft.authors[place.author] = work


def _entries(project: Entry, key: str) -> list[Entry]:
    return [expect(entry, dict, f'"{key}"') for entry in optional(project, key, list)]


def apply(project: Entry, files: list[tuple[Place, Draft]], options: Options, warn: Warn) -> None:
    """Keeps what is finished, and lets that say "none here" in the layers that others used."""
    listed = _entries(project, "annotation_documents")
    states = {(str(one.get("name")), str(one.get("user"))): one.get("state") for one in listed}
    if not files and "FINISHED" in states.values():
        raise FormatError(
            _("this project has its marks only in INCEpTION's own form; export it with UIMA CAS XMI as well")
        )
    for one in _entries(project, "source_documents"):
        states[str(one.get("name")), GOLD] = str(one.get("state")).removeprefix("CURATION_")
    losses: Losses = Counter()
    for place, draft in files:
        state = states.get((place.document, place.author), "FINISHED")
        if state != "FINISHED" and not (options.unfinished and state == "IN_PROGRESS") and draft.authors:
            del draft.authors[place.author]
            what = _("unfinished documents of {name}") if place.author else _("unfinished curations")
            losses[what.format(name=place.author)] += 1
    works = [work for _place, draft in files for work in draft.authors.values()]
    layers = {mark.layer for work in works for mark in work.marks}
    for work in works:
        work.finished = layers
    used = {layer.name for layer in layers}
    for entry in _entries(project, "layers"):
        name = str(entry.get("name"))
        if name.startswith(CUSTOM) and entry.get("type") == "span" and short_name(name) not in used:
            losses[_("layers without a mark")] += 1
    losses.update({key: len(optional(project, key, list)) for key in _EXTRAS})
    warn_of(losses, warn)


def tag_sets(project: Entry) -> Iterator[tuple[Layer, str, list[LabelSpec]]]:
    """For each feature of each layer, the layer's title and the feature's tags."""
    tags = {str(one.get("name")): _entries(one, "tags") for one in _entries(project, "tag_sets")}
    for entry in _entries(project, "layers"):
        for feature in _entries(entry, "features"):
            tag_set = optional(feature, "tag_set", dict)
            labels = [
                LabelSpec(name, definition=storable(optional(tag, "tag_description", str), '"tags"'))
                for tag in tags.get(str(tag_set.get("name"))) or _entries(tag_set, "tags")
                if (name := storable(optional(tag, "tag_name", str), '"tags"').strip())
            ]
            layer = Layer(short_name(str(entry.get("name"))), str(feature.get("name")))
            yield layer, storable(optional(entry, "uiName", str), '"uiName"'), labels
