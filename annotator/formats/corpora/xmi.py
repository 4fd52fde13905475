"""UIMA XMI as INCEpTION reads and writes it, with UTF-16 offsets.

Read as plain XML: dkpro-cassis needs a type system for a study's own layers, and a lone file brings none.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import PurePosixPath
from typing import Any

from annotator.formats.archive import file_name, zip_chunks
from annotator.formats.checks import FormatError, NoDocument, Warn, place
from annotator.formats.corpora import jsonl
from annotator.formats.corpora.other_tools import Utf16, as_marks
from annotator.formats.options import Options
from annotator.formats.sources.markup import Element
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _

TYPE_SYSTEM = "TypeSystem.xml"
_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
_SENTENCE = f"{_DKPRO}.segmentation.type.Sentence"
_METADATA = f"{_DKPRO}.metadata.type.DocumentMetaData"
_CUSTOM = "webanno.custom"
_XMI = "http://www.omg.org/XMI"
_CAS = "http:///uima/cas.ecore"
_ID = f"{{{_XMI}}}id"
_NO_LABELS = re.compile(r"/api/(segmentation|metadata|lexmorph|syntax)/|/uima/t?cas\.ecore")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# In the export of a whole INCEpTION project, only a file's path tells its document and its author.
_PROJECT_PATH = re.compile(r"(?:^|/)(annotation|curation)/([^/]+\.[A-Za-z]\w*)/([^/]+?)\.(?:xmi|zip/[^/]+)$")


def read(root: Element, path: str, options: Options, warn: Warn) -> Record:
    sofas = {sofa.get("sofaID"): sofa for sofa in root.iterchildren(f"{{{_CAS}}}Sofa")}
    sofa = sofas.get("_InitialView")
    if sofa is None or (text := sofa.get("sofaString")) is None:
        raise FormatError(_("the XMI holds no text; export it as UIMA CAS XMI with its text"))
    units = Utf16(text)
    sentences = []
    layers: dict[str, list[LabelSpan]] = {}
    for element in root.iterchildren("{*}*"):
        is_sentence = element.tag == _tag(_SENTENCE)
        if element.get("sofa") != sofa.get(_ID) or "end" not in element.attrib:
            continue
        if not is_sentence and _NO_LABELS.search(element.tag):
            continue
        with place(_("line {line}").format(line=element.sourceline)):
            start, end = units.span(_number(element.get("begin", "0")), _number(element.get("end")))
        if is_sentence:
            sentences.append([start, end])
        elif "Governor" not in element.attrib:  # a relation between two spans
            kind = element.tag.rpartition("}")[2]
            layer = options.span_layer or element.get("layer") or kind
            layers.setdefault(layer, []).append((start, end, _label(element) or kind))
    marks = {"sentences": sentences or None}
    if layers:
        marks |= as_marks(layers, options)
    line: dict[str, Any] = {"name": PurePosixPath(path).stem, "text": text}
    if in_project := _PROJECT_PATH.search(path):
        stage, document, author = in_project.groups()
        if author == "INITIAL_CAS":
            raise NoDocument(_("this is INCEpTION's copy from before the annotation"))
        line["name"] = PurePosixPath(document).stem
        if stage == "annotation":
            return jsonl.to_record({**line, "annotators": {author: marks}}, warn)
    return jsonl.to_record(line | marks, warn)


def _number(value: str) -> int | str:
    return int(value) if re.fullmatch(r"-?\d{1,12}", value) else value


def _label(element: Element) -> str | None:
    """The feature `value` or `label`, else the first that is no offset or reference."""
    others = (value for key, value in element.attrib.items() if key != "layer" and not value.isdigit())
    return element.get("value") or element.get("label") or next(others, None)


def _namespace(package: str) -> str:
    return f"http:///{package.replace('.', '/')}.ecore"


def _tag(type_name: str) -> str:
    package, _, name = type_name.rpartition(".")
    return f"{{{_namespace(package)}}}{name}"


def _type_name(layer: str) -> str:
    name = "".join(part[0].upper() + part[1:] for part in re.findall("[A-Za-z0-9]+", layer))
    return name if name[:1].isalpha() else f"Layer{name}"


def _attribute(value: str) -> str:
    # A parser would read a bare line break or tab in an attribute as a space.
    return escape(_NOT_XML.sub(" ", value)).replace("\n", "&#10;").replace("\t", "&#9;")


def _document(record: Record) -> str:
    units, words = Utf16(record.text), Words(record.text)
    title = _attribute(record.name)
    marks = [("meta:DocumentMetaData", 0, len(record.text), f' documentTitle="{title}" documentId="{title}"')]
    if record.boundaries is not None:
        marks += [("seg:Sentence", *span, "") for span in words.sentences(words.gaps(record.boundaries))]
    for layer, spans in sorted(record.labels.items()):
        tag, named = f"custom:{_type_name(layer)}", f' layer="{_attribute(layer)}"'
        marks += [
            (tag, start, end, f'{named} value="{_attribute(label)}"') for start, end, label in sorted(spans)
        ]
    ids = range(2, len(marks) + 2)
    elements = "".join(
        f'<{tag} xmi:id="{number}" sofa="1" '
        f'begin="{units.units(start)}" end="{units.units(end)}"{features}/>\n'
        for number, (tag, start, end, features) in zip(ids, marks, strict=True)
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="{_XMI}" xmlns:cas="{_CAS}" '
        f'xmlns:meta="{_namespace(f"{_DKPRO}.metadata.type")}" '
        f'xmlns:seg="{_namespace(f"{_DKPRO}.segmentation.type")}" '
        f'xmlns:custom="{_namespace(_CUSTOM)}" xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n{elements}'
        '<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" '
        f'sofaString="{_attribute(record.text)}"/>\n'
        f'<cas:View sofa="1" members="{" ".join(map(str, ids))}"/>\n</xmi:XMI>\n'
    )


def _type(name: str, features: Iterable[str] = (), parent: str = "uima.tcas.Annotation") -> str:
    described = "".join(
        f"<featureDescription><name>{feature}</name><description/>"
        "<rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>"
        for feature in features
    )
    return (
        f"<typeDescription><name>{name}</name><description/><supertypeName>{parent}</supertypeName>"
        f"<features>{described}</features></typeDescription>\n"
    )


def _type_system(layers: set[str]) -> str:
    types = [
        _type(_METADATA, ["documentTitle", "documentId"], "uima.tcas.DocumentAnnotation"),
        _type(_SENTENCE),
    ]
    types += [_type(f"{_CUSTOM}.{name}", ["layer", "value"]) for name in sorted(set(map(_type_name, layers)))]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">\n'
        f"<types>\n{''.join(types)}</types>\n</typeSystemDescription>\n"
    )


def write(records: Iterable[Record], layers: Iterable[str]) -> Iterator[bytes]:
    def members() -> Iterator[tuple[str, list[bytes]]]:
        seen = set(layers)
        taken: set[str] = set()
        for record in records:
            seen.update(record.labels)
            yield file_name(record.name, ".xmi", taken), [_document(record).encode()]
        yield TYPE_SYSTEM, [_type_system(seen).encode()]

    return zip_chunks(members())
