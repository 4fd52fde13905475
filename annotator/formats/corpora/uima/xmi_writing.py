"""UIMA XMI and its type system, as INCEpTION and dkpro-cassis read them."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from annotator.formats.archive import file_name, zip_chunks
from annotator.formats.corpora.tools.drafts import AS_LABELS, AS_SPANS
from annotator.formats.corpora.tools.offsets import Utf16
from annotator.formats.corpora.tools.settling import type_name
from annotator.formats.corpora.uima.types import CAS, CUSTOM, METADATA, OWN_LAYER, SENTENCE, TYPE_SYSTEM, XMI
from annotator.formats.losses import Losses
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme
from segmenters.text.words import Words
from segmenters.translation import gettext as _

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STRING = "uima.cas.String"
_PACKAGES = {"meta": METADATA, "seg": SENTENCE, "custom": f"{CUSTOM}.", "own": OWN_LAYER}
_NAMESPACES = "".join(
    f' xmlns:{prefix}="http:///{name.rpartition(".")[0].replace(".", "/")}.ecore"'
    for prefix, name in _PACKAGES.items()
)


def _attribute(value: str) -> str:
    # A parser would read a bare line break or tab in an attribute as a space.
    return escape(_NOT_XML.sub(" ", value)).replace("\n", "&#10;").replace("\t", "&#9;")


def _document(record: Record) -> str:
    units, words = Utf16(record.text), Words(record.text)
    elements: list[str] = []

    def add(tag: str, *span: int, **features: object) -> int:
        """Returns the new element's id."""
        if span:
            features = {"sofa": 1, "begin": units.units(span[0]), "end": units.units(span[1])} | features
        written = "".join(f' {name}="{_attribute(str(value))}"' for name, value in features.items())
        elements.append(f'<{tag} xmi:id="{len(elements) + 2}"{written}/>\n')
        return len(elements) + 1

    add("meta:DocumentMetaData", 0, len(record.text), documentTitle=record.name, documentId=record.name)
    for sentence in [] if record.boundaries is None else words.sentences(words.gaps(record.boundaries)):
        add("seg:Sentence", *sentence)
    for layer, marks in sorted((record.labels | record.spans).items()):
        add("own:Layer", name=layer, kind=AS_SPANS if layer in record.spans else AS_LABELS)
        tag = f"custom:{type_name(layer)}"
        ids = [add(tag, start, end, layer=layer, value=label) for start, end, label in marks]
        for source, target, label in record.links.get(layer, []):
            add(f"{tag}_Link", *marks[target][:2], Governor=ids[source], Dependent=ids[target], value=label)
    members = " ".join(map(str, range(2, len(elements) + 2)))
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="{XMI}" xmlns:cas="{CAS}"{_NAMESPACES} '
        f'xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n{"".join(elements)}'
        '<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" '
        f'sofaString="{_attribute(record.text)}"/>\n<cas:View sofa="1" members="{members}"/>\n</xmi:XMI>\n'
    )


def _type(type_: str, parent: str = "uima.tcas.Annotation", /, **features: str) -> str:
    described = "".join(
        f"<featureDescription><name>{feature}</name><description/>"
        f"<rangeTypeName>{holds}</rangeTypeName></featureDescription>"
        for feature, holds in features.items()
    )
    return (
        f"<typeDescription><name>{type_}</name><description/><supertypeName>{parent}</supertypeName>"
        f"<features>{described}</features></typeDescription>\n"
    )


def _type_system(layers: set[str], linked: set[str]) -> str:
    types = [
        _type(METADATA, "uima.tcas.DocumentAnnotation", documentTitle=_STRING, documentId=_STRING),
        _type(SENTENCE),
        _type(OWN_LAYER, "uima.cas.TOP", name=_STRING, kind=_STRING),
    ]
    for name in sorted({f"{CUSTOM}.{type_name(layer)}" for layer in layers}):
        types.append(_type(name, layer=_STRING, value=_STRING))
    for name in sorted({f"{CUSTOM}.{type_name(layer)}" for layer in linked}):
        types.append(_type(f"{name}_Link", Governor=name, Dependent=name, value=_STRING))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">\n'
        f"<types>\n{''.join(types)}</types>\n</typeSystemDescription>\n"
    )


def write(records: Iterable[Record], scheme: Scheme, losses: Losses) -> Iterator[bytes]:
    def members() -> Iterator[tuple[str, list[bytes]]]:
        layers = {name for name, layer in scheme.items() if not layer.fields}
        linked = {name for name, layer in scheme.items() if layer.links}
        taken: set[str] = set()
        for record in records:
            layers.update(record.labels, record.spans)
            linked.update(record.links)
            losses[_("control characters")] += len(_NOT_XML.findall(record.text))
            yield file_name(record.name, ".xmi", taken), [_document(record).encode()]
        yield TYPE_SYSTEM, [_type_system(layers, linked).encode()]

    return zip_chunks(members())
