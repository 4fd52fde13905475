"""UIMA XMI as INCEpTION writes it, with UTF-16 offsets.

Read as plain XML: dkpro-cassis needs a type system for a study's own layers, and a lone file brings none.
"""

import re
from collections import Counter
from functools import cache

from annotator.formats.checks import FormatError, Warn, place
from annotator.formats.corpora.tools.drafts import (
    AS_LABELS,
    AS_SPANS,
    GOLD,
    Draft,
    Layer,
    Mark,
    Work,
    warn_of,
)
from annotator.formats.corpora.tools.offsets import Utf16
from annotator.formats.corpora.tools.settling import type_name
from annotator.formats.corpora.uima import types
from annotator.formats.corpora.uima.types import Features
from annotator.formats.losses import Losses
from annotator.formats.sources.markup import Element
from segmenters.translation import gettext as _

_ID = f"{{{types.XMI}}}id"
_PLACE = {_ID, "sofa", "begin", "end"}
_BOOKKEEPING = re.compile(r"uima\.t?cas\.|.*\.api\.metadata\.|.*\.webanno\.api\.type\.")


@cache
def _type_of(tag: str) -> str:
    return re.sub(r"^\{http:///(.*)\.ecore\}", r"\1.", tag).replace("/", ".")


def _number(value: str) -> int | str:
    return int(value) if re.fullmatch(r"-?\d{1,12}", value) else value


class _Reader:
    def __init__(self, root: Element, text: str) -> None:
        self.elements = [(_type_of(element.tag), element) for element in root.iterchildren("{*}*")]
        self.by_id: dict[str, Element] = {element.get(_ID): element for _type, element in self.elements}
        self.units, self.work = Utf16(text), Work()
        self.losses: Losses = Counter()
        facts = next((dict(element.attrib) for kind, element in self.elements if kind == types.METADATA), {})
        # Other tools say more of a document than our export does.
        self.title = (
            facts["documentTitle"] if facts.keys() - _PLACE == {"documentTitle", "documentId"} else ""
        )
        self.work.own_sentences = bool(self.title)
        self.kinds = {
            element.get("name", ""): AS_SPANS if element.get("kind") == AS_SPANS else AS_LABELS
            for kind, element in self.elements
            if kind == types.OWN_LAYER
        }
        self.work.finished = {Layer(name, kind=kind) for name, kind in self.kinds.items()}
        # By type, the layer that our export wrote it for. A span that another tool added does not name it.
        self.layers = {f"{types.CUSTOM}.{type_name(name)}": name for name in self.kinds}
        for kind, element in self.elements:
            name = element.get("layer", "")
            if (
                name
                and kind.startswith(types.CUSTOM)
                and (self.title or kind.endswith(f".{type_name(name)}"))
            ):
                self.layers.setdefault(kind, name)

    def _features(self, element: Element) -> Features:
        """Also adds the links of slots. A list is written as children, or as an element of its own."""
        features: Features = {}
        for child in element.iterchildren("{*}*"):
            features.setdefault(child.tag, []).append(child.text or "")
        for name in element.attrib.keys():  # noqa: SIM118 (in their order)
            if name in _PLACE or name in ("Governor", "Dependent"):
                continue
            ids = element.get(name).split()
            pointed = [self.by_id[one] for one in ids] if all(one in self.by_id for one in ids) else []
            if pointed and all("target" in one.attrib for one in pointed):
                self.work.links += [
                    (element.get(_ID), one.get("target"), one.get("role") or name) for one in pointed
                ]
            elif len(pointed) == 1 and pointed[0].tag.endswith("}StringArray"):
                features[name] = [item.text or "" for item in pointed[0]] or pointed[0].get(
                    "elements", ""
                ).split()
            else:
                features[name] = [element.get(name)]
        return features

    def add(self, kind: str, element: Element) -> None:
        if "end" not in element.attrib or not (kind == types.SENTENCE or types.holds_marks(kind)):
            self.losses[types.short_name(kind)] += 1
            return
        span = self.units.span(_number(element.get("begin", "0")), _number(element.get("end")))
        id_, features = element.get(_ID), self._features(element)
        if kind == types.SENTENCE:
            self.work.sentences.append(span)
        elif "Governor" in element.attrib:
            label = types.link_label(kind, features, self.losses)
            self.work.links.append((element.get("Governor"), element.get("Dependent", ""), label))
        elif kind in self.layers:
            name = features.pop("layer", [""])[0] or self.layers[kind]
            layer = Layer(name, kind=self.kinds.get(name, AS_LABELS if self.title else ""))
            self.work.marks.append(Mark(id_, layer, *span, features.pop("value", [""])[0] or name))
            self.work.marks += [
                mark for mark in types.marks_of(id_, kind, span, features) if mark.layer.feature
            ]
        else:
            if kind.endswith("Link") and features.keys() & {
                "next",
                "referenceType",
                "referenceRelation",
            }:  # a chain
                label = features.pop("referenceRelation", ["next"])[0]
                self.work.links += [(id_, following, label) for following in features.pop("next", [])]
            self.work.marks += types.marks_of(id_, kind, span, features)


def read(root: Element, stem: str, warn: Warn) -> Draft:
    sofas = {sofa.get("sofaID"): sofa for sofa in root.iterchildren(f"{{{types.CAS}}}Sofa")}
    sofa = sofas.get("_InitialView")
    if sofa is None or (text := sofa.get("sofaString")) is None:
        raise FormatError(_("the XMI holds no text; export it as UIMA CAS XMI with its text"))
    reader = _Reader(root, text)
    reader.losses[_("further views")] = len(sofas) - 1
    for kind, element in reader.elements:
        if element.get("sofa") == sofa.get(_ID) and not _BOOKKEEPING.match(kind):
            with place(_("line {line}").format(line=element.sourceline)):
                reader.add(kind, element)
    warn_of(reader.losses, warn)
    return Draft(reader.title or stem, text, authors={GOLD: reader.work})
