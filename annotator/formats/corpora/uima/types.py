"""UIMA's types, and how the features of an annotation become marks."""

import re
from collections.abc import Hashable, Iterator

from annotator.formats.corpora.tools.drafts import Layer, Mark
from annotator.formats.losses import Losses
from segmenters.text.words import Span
from segmenters.translation import gettext as _

TYPE_SYSTEM = "TypeSystem.xml"
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
SENTENCE = f"{DKPRO}.segmentation.type.Sentence"
METADATA = f"{DKPRO}.metadata.type.DocumentMetaData"
CUSTOM = "webanno.custom"
OWN_LAYER = "satzwerk.type.Layer"  # in our export: the name and kind of a layer in which there is gold
XMI = "http://www.omg.org/XMI"
CAS = "http:///uima/cas.ecore"

Features = dict[str, list[str]]

_NO_MARKS = re.compile(
    r"\.api\.(?:segmentation|structure|xml|pdf|lexmorph\.type\.morph|syntax\.type\.constituent)\."
)
_FAMILIES = {".lexmorph.type.pos.": "POS", ".syntax.type.chunk.": "Chunk"}  # DKPro has a subtype for each tag


def holds_marks(type_name: str) -> bool:
    """Else it is structure or grammar that a program added."""
    return not _NO_MARKS.search(type_name)


def short_name(type_name: str) -> str:
    family = (name for package, name in _FAMILIES.items() if package in type_name)
    return next(family, type_name.rpartition(".")[2])


def marks_of(id_: Hashable, type_name: str, span: Span, features: Features) -> Iterator[Mark]:
    """One for each value. A box that is ticked gives its name, and with no value at all the type does."""
    name = short_name(type_name)
    values = [
        (feature, feature if value == "true" else value)
        for feature in sorted(features, key=lambda feature: (feature not in ("value", "label"), feature))
        for value in map(str.strip, features[feature])
        if value not in ("", "false")
    ]
    for feature, label in values or [("", name)]:
        yield Mark(id_, Layer(name, feature), *span, label)


def link_label(type_name: str, features: Features, losses: Losses) -> str:
    """A link has one label: the feature `value` or `label`, else the first that has a value."""
    labels = [mark.label for mark in marks_of(None, type_name, (0, 0), features)]
    losses[_("attributes of links")] += len(labels) - 1
    return labels[0]
