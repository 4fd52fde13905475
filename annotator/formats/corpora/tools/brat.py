"""brat's standoff: a text, and an .ann file with a line for each span, link, event and attribute."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise, takewhile
from pathlib import PurePosixPath
from typing import Any

from annotator.formats.checks import FormatError, Remark, Warn, expect, lines_of, optional, place
from annotator.formats.corpora.tools.drafts import (
    AS_LABELS,
    AS_SPANS,
    ENTITY,
    GOLD,
    Draft,
    Layer,
    Mark,
    Work,
    warn_of,
)
from annotator.formats.corpora.tools.offsets import Utf16, misquoted, span_within
from annotator.formats.losses import Losses
from annotator.formats.options import Options
from segmenters.text.words import Span
from segmenters.translation import gettext as _

KEY = "satzwerk-brat"  # the file that our export adds, and its first key
_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?", re.DOTALL)
_NO_PERSON = re.compile(r"gold(?:[-_ ]?standard)?|curat(?:ed|ion)|adjudicated|train|dev|valid\w*|test", re.I)

Listed = tuple[int, str, str, list[Span], str | None]  # line, id, type, fragments, quoted text


def _located(listed: list[Listed], text: str, locate: Callable[[int, int], Span]) -> list[list[Span]]:
    found = []
    for number, _id, _type, fragments, quoted in listed:
        with place(_("line {line}").format(line=number)):
            found.append(sorted(locate(*fragment) for fragment in fragments))
            covered = " ".join(text[slice(*locate(*fragment))] for fragment in fragments)
            if quoted is not None and "".join(quoted.split()) != "".join(covered.split()):
                raise misquoted(fragments[0][0], fragments[-1][1], quoted, covered)
    return found


def _counted(listed: list[Listed], text: str) -> tuple[str, list[list[Span]]]:
    """The text as the offsets count it: tools differ in line ends, emoji and the byte order mark."""
    errors = []
    unix = text.replace("\r\n", "\n")
    for version in dict.fromkeys([text, unix, "\ufeff" + text, unix.replace("\n", "\r\n")]):
        for locate in (partial(span_within, len(version)), Utf16(version).span):
            try:
                return version, _located(listed, version, locate)
            except FormatError as error:
                errors.append(error)
    raise errors[0]


def read(standoff: str, text: str, name: str, warn: Warn) -> Draft:
    listed: list[Listed] = []
    others = []
    for number, line in enumerate(lines_of(standoff), 1):
        if span := _SPAN.fullmatch(line.strip()):
            fragments = [(int(part.split()[0]), int(part.split()[1])) for part in span[3].split(";")]
            listed.append((number, span[1], span[2], fragments, span[4]))
        elif line.strip():
            others.append((number, line.split()))
    text, located = _counted(listed, text)
    work = Work()
    for (_number, id_, kind, *_rest), fragments in zip(listed, located, strict=True):
        work.marks.append(Mark(id_, ENTITY, fragments[0][0], max(end for _start, end in fragments), kind))
    # brat also parts a span at each line break.
    if parted := sum(any(text[a[1] : b[0]].strip() for a, b in pairwise(found)) for found in located):
        warn(
            _("spans in several parts, which now also cover what lies between: {count}").format(count=parted)
        )
    _add_others(others, work, warn)
    return Draft(name, text, authors={GOLD: work})


def _add_others(lines: list[tuple[int, list[str]]], work: Work, warn: Warn) -> None:
    losses: Losses = Counter()
    spans = {mark.id: mark for mark in work.marks}
    # An event stands where its trigger does.
    triggers = {
        line[0]: line[1].rpartition(":")[2] for _number, line in lines if line[0][0] == "E" and line[1:]
    }

    def end(argument: str) -> str:
        return triggers.get(id_ := argument.rpartition(":")[2], id_)

    for number, (id_, *parts) in lines:
        match id_[0], parts:
            case "R", [label, source, target, *_more]:
                work.links.append((end(source), end(target), label))
            case "E", [trigger, *roles]:
                work.links += [(end(trigger), end(role), role.partition(":")[0]) for role in roles]
            case "*", [label, *members]:
                work.links += [(end(source), end(target), label) for source, target in pairwise(members)]
            case "A" | "M", [name, target, *value] if mark := spans.get(end(target)):
                layer = Layer(name, kind=AS_SPANS)
                work.marks.append(Mark(None, layer, mark.start, mark.end, " ".join(value) or name))
            case "A" | "M", _:
                losses[_("attributes of links")] += 1
            case "N", _:
                losses[_("references to databases")] += 1
            case "#", _:
                losses[_("comments")] += 1
            case _:
                raise FormatError(
                    _('line {line}: this is no line of brat, such as "T1<tab>court 45 48<tab>BGH"').format(
                        line=number
                    )
                )
    warn_of(losses, warn)


def restore(draft: Draft, path: str, key: dict[str, Any]) -> bool:
    """Gives a file of our own export its names, layers and author back. False if the key does not list it."""
    if not (facts := optional(optional(key, "files", dict), path, dict)):
        return False
    kinds, types, links = (optional(key, part, dict) for part in ("layers", "types", "links"))

    def layer(name: Any) -> Layer:
        return Layer(
            expect(name, str, '"layers"'), kind=AS_LABELS if kinds.get(name) == AS_LABELS else AS_SPANS
        )

    work = draft.authors.pop(GOLD)
    work.finished = set(map(layer, optional(facts, "layers", list)))
    for at, mark in enumerate(work.marks):
        if mark.layer == ENTITY and (meaning := optional(types, mark.label, dict)):
            work.marks[at] = mark._replace(layer=layer(meaning.get("layer")), label=str(meaning.get("label")))
    work.links = [(source, target, str(links.get(label, label))) for source, target, label in work.links]
    draft.name = optional(facts, "name", str) or draft.name
    draft.authors[optional(facts, "annotator", str)] = work
    return True


def _parting(folders: list[tuple[str, ...]]) -> int:
    """How many parts these paths have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))))


def assign_authors(files: list[tuple[str, Draft, Warn]], options: Options) -> None:
    """Folders are people if they hold the same documents. Else the marks are gold."""
    folders: dict[tuple[str, str], list[tuple[str, ...]]] = defaultdict(list)
    for path, draft, _warn in files:
        folders[draft.name, " ".join(draft.text.split())].append(PurePosixPath(path).parent.parts)
    depths = Counter(_parting(found) for found in folders.values() if len(set(found)) > 1)
    depth = max(depths, key=depths.__getitem__, default=None)
    layers = {ENTITY, *(mark.layer for _path, draft, _warn in files for mark in draft.authors[GOLD].marks)}
    named = set()
    for path, draft, warn in files:
        parts, work = PurePosixPath(path).parent.parts, draft.authors.pop(GOLD)
        folder = parts[depth].removesuffix(".zip") if depth is not None and depth < len(parts) else GOLD
        author = GOLD if _NO_PERSON.fullmatch(folder) else folder
        if not work.marks and options.blank != "none":
            warn(_("it has no marks and counts as not annotated, as brat makes such a file for every text"))
            continue
        work.finished, draft.authors[author] = layers, work
        if author and author not in named:
            warn(Remark(_('the folder "{name}" is read as one annotator').format(name=author)))
            named.add(author)
