"""What differs between two releases, going by their files alone."""

import hashlib
import json
import zipfile
from dataclasses import dataclass, field
from typing import IO, Any

from annotator.exchange.models import Release
from annotator.exchange.releases import package as release_file
from annotator.exchange.releases.services import open_release
from annotator.projects.models import Member
from segmenters.text.record import SENTENCES

MarkKey = tuple[Any, ...]


@dataclass
class LayerChange:
    document: str
    layer: str
    marks_added: int
    marks_removed: int
    gold: str  # "new", "gone" or "changed"


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    gold: list[LayerChange] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)  # into another part of the split
    otherwise_changed: list[str] = field(default_factory=list)  # the same gold; other sheets or provenance
    unchanged: int = 0
    scheme_changed: bool = False
    guidelines: list[int] = field(default_factory=list)  # the latest version in each


@dataclass
class _Entry:
    part: str
    digest: bytes
    gold: dict[str, set[MarkKey]]


def _plain(answer: Any) -> Any:
    return frozenset(answer) if isinstance(answer, list) else answer


def _spans_and_links(spans: list[list[Any]], links: list[list[Any]]) -> set[MarkKey]:
    """A link by its ends themselves, since their places in the list shift."""
    return {*map(tuple, spans), *((*spans[source], *spans[target], label) for source, target, label in links)}


def _contents(file: IO[bytes]) -> tuple[dict[str, _Entry], bytes, int]:
    entries = {}
    with file, zipfile.ZipFile(file) as package:
        for part in release_file.PARTS:
            with package.open(f"{part}.jsonl") as lines:
                for line in lines:
                    value = json.loads(line)
                    gold = {layer: set(map(tuple, spans)) for layer, spans in value.get("labels", {}).items()}
                    for layer, spans in value.get("spans", {}).items():
                        gold[layer] = _spans_and_links(spans, value.get("links", {}).get(layer, []))
                    for layer, answers in value.get("values", {}).items():
                        gold[layer] = {(name, _plain(answer)) for name, answer in answers.items()}
                    if SENTENCES in value:
                        gold[SENTENCES] = {(end,) for _, end in value[SENTENCES][:-1]}
                    entries[value["name"]] = _Entry(part, hashlib.sha256(line).digest(), gold)
        manifest = json.loads(package.read(release_file.MANIFEST))
        return entries, package.read(release_file.SCHEME), manifest["guidelines"]


def compare(member: Member, old: Release, new: Release) -> Changes:
    before, old_scheme, old_guidelines = _contents(open_release(member, old))
    after, new_scheme, new_guidelines = _contents(open_release(member, new))
    changes = Changes(
        added=sorted(after.keys() - before.keys()),
        removed=sorted(before.keys() - after.keys()),
        scheme_changed=old_scheme != new_scheme,
        guidelines=[old_guidelines, new_guidelines],
    )
    for name in sorted(before.keys() & after.keys()):
        was, now = before[name], after[name]
        if was.part != now.part:
            changes.moved.append(name)
        if was.digest == now.digest:
            changes.unchanged += 1
        elif was.gold == now.gold:
            changes.otherwise_changed.append(name)
        for layer in sorted(was.gold.keys() | now.gold.keys()):
            if was.gold.get(layer) != now.gold.get(layer):
                went, came = was.gold.get(layer, set()), now.gold.get(layer, set())
                kind = "new" if layer not in was.gold else "gone" if layer not in now.gold else "changed"
                changes.gold.append(LayerChange(name, layer, len(came - went), len(went - came), kind))
    return changes
