"""A zip for brat: gold, a folder for each annotator, and a key to its types and file names."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.archive import file_name, zip_chunks
from annotator.formats.corpora.tools.brat import KEY
from annotator.formats.corpora.tools.drafts import AS_LABELS, AS_SPANS, GOLD
from annotator.formats.losses import Losses
from annotator.formats.tables.columns import SPELLED_OUT
from segmenters.text.record import Record, SheetRecord
from segmenters.text.scheme import SINGLE, SPANS, Scheme, gold_sheets, kind_of
from segmenters.translation import gettext as _

CONFIGURATION = "annotation.conf"
_LINE = re.compile("[^\n\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")  # brat parts lines as splitlines() does


class _Types:
    """brat has no layers, and takes only ASCII letters, digits, - and _ in a type."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, str], str] = {}  # by layer and label; links have no layer
        self.taken: set[str] = set()

    def of(self, layer: str, label: str) -> str:
        if (layer, label) not in self.names:
            plain = unicodedata.normalize("NFKD", label.translate(SPELLED_OUT)).encode("ascii", "ignore")
            name = re.sub(r"^(?![A-Za-z0-9])|[^\w-]", "_", plain.decode())
            while name in self.taken:
                name += f"_{len(self.taken)}"
            self.taken.add(name)
            self.names[layer, label] = name
        return self.names[layer, label]

    def configuration(self) -> str:
        spans = "".join(f"{name}\n" for (layer, _label), name in self.names.items() if layer)
        links = (name for (layer, _label), name in self.names.items() if not layer)
        relations = "".join(f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>\n" for name in links)
        overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n"
        return f"[entities]\n{spans}\n[relations]\n{relations}{overlap}\n[events]\n\n[attributes]\n"


def _standoff(text: str, sheets: list[SheetRecord], types: _Types, losses: Losses) -> str:
    spans: list[str] = []
    links: list[str] = []
    for sheet in sheets:
        ids = {}
        for at, (start, end, label) in enumerate(sheet.spans or sheet.labels):
            fragments = list(_LINE.finditer(text, start, end))
            if not fragments or (fragments[0].start(), fragments[-1].end()) != (start, end):
                losses[_("line breaks at the edge of a span")] += 1
            if fragments:
                ids[at] = f"T{len(spans) + 1}"
                offsets = ";".join(f"{part.start()} {part.end()}" for part in fragments)
                quoted = " ".join(part.group() for part in fragments)
                spans.append(f"{ids[at]}\t{types.of(sheet.layer, label)} {offsets}\t{quoted}\n")
        for source, target, label in sheet.links:
            if source in ids and target in ids:
                links.append(
                    f"R{len(links) + 1}\t{types.of('', label)} Arg1:{ids[source]} Arg2:{ids[target]}\n"
                )
            else:
                losses[_("links")] += 1
    return "".join(spans + links)


def _members(records: Iterable[Record], scheme: Scheme, losses: Losses) -> Iterator[tuple[str, str]]:
    types = _Types()
    for layer in sorted(scheme.values(), key=lambda layer: layer.kind != SPANS):
        for name, label in [
            *((layer.name, one) for one in layer.labels),
            *(("", one) for one in layer.links),
        ]:
            if not label.any_of:
                types.of(name, label.name)
    kinds: dict[str, str] = {}
    files: dict[str, Any] = {}
    folders, taken_folders, taken_names = {GOLD: "gold"}, {"gold"}, set[str]()
    for record in records:
        authors: dict[str, dict[str, SheetRecord]] = defaultdict(dict)
        for sheet in [*gold_sheets(record), *record.sheets]:
            if kind_of(sheet) in (SINGLE, SPANS):
                authors[sheet.annotator][sheet.layer] = sheet
                kinds[sheet.layer] = AS_SPANS if kind_of(sheet) == SPANS else AS_LABELS
        stem = file_name(record.name, "", taken_names)
        for author, sheets in sorted(authors.items()) or [(GOLD, {})]:
            if author not in folders:
                folders[author] = file_name(author, "", taken_folders)
            path = f"{folders[author]}/{stem}"
            files[f"{path}.ann"] = {"name": record.name, "annotator": author, "layers": sorted(sheets)}
            yield (
                f"{path}.ann",
                _standoff(record.text, [sheets[name] for name in sorted(sheets)], types, losses),
            )
            yield f"{path}.txt", record.text
    key = {KEY: 1, "layers": kinds, "files": files}
    key["types"] = {name: {"layer": of, "label": label} for (of, label), name in types.names.items() if of}
    key["links"] = {name: label for (of, label), name in types.names.items() if not of}
    yield CONFIGURATION, types.configuration()
    yield f"{KEY}.json", json.dumps(key, ensure_ascii=False, indent=1) + "\n"


def write(records: Iterable[Record], scheme: Scheme, losses: Losses) -> Iterator[bytes]:
    return zip_chunks((name, [content.encode()]) for name, content in _members(records, scheme, losses))
