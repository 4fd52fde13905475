"""A token a line with its tag: IOB, IOB2, BIOES and BILOU. An empty line ends a sentence.

Our export keeps the name, the layers and the exact spacing in the -DOCSTART- line, which other tools skip.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import parse_qs, quote, unquote, urlencode

from annotator.formats.checks import FormatError, Warn, lines_of
from annotator.formats.corpora.conll import TOKEN
from annotator.formats.corpora.sentence_view import shown_boundaries
from annotator.formats.corpora.tools.drafts import AS_SPANS, ENTITY, GOLD, Draft, Layer, Mark, Work, warn_of
from annotator.formats.losses import Losses
from segmenters.text.record import LabelSpan, Record
from segmenters.text.scheme import SPANS, Scheme
from segmenters.text.words import Span, Words
from segmenters.translation import gettext as _

START = "-DOCSTART-"
_TAG = re.compile(r"O|([BIESLU])[-_](.+)|([BI])", re.IGNORECASE)
_HEADER = re.compile("tag|label|ner?$|entit|iob|bio", re.IGNORECASE)
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC", "PC"}


@dataclass
class _Document:
    facts: dict[str, list[str]] = field(default_factory=dict)
    rows: list[list[str]] = field(default_factory=list)
    firsts: set[int] = field(default_factory=set)  # the rows that begin a sentence


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line.strip() else line.split()


def recognises(opening: str) -> bool:
    """By the file's first lines, of which the last may be cut off. A header may come first."""
    lines = [line for line in opening.splitlines() if line.strip() and not line.startswith("#")]
    rows = [_cells(line) for line in (lines[:-1] if len(opening) > 500 else lines)]
    tagged = [1 < len(row) < 10 and bool(re.fullmatch(r"O|[BIESLU]-.+", row[-1])) for row in rows]
    varied = any(row[-1][:1] in "OI" for row in rows) and len(rows) > 1  # unlike a list of exhibits B-1, B-2
    return opening.startswith(START) or (varied and all(tagged[1:]) and (tagged[0] or len(rows) > 3))


def _documents(source: str) -> list[_Document]:
    documents, width = [_Document()], 0
    for number, line in enumerate(lines_of(source), 1):
        cells, document = _cells(line), documents[-1]
        tagged = len(cells) > 1 and _TAG.fullmatch(cells[-1])
        if not cells:
            document.firsts.add(len(document.rows))
        elif cells[0] == START:
            documents.append(_Document(parse_qs("".join(cells[1:2]), keep_blank_values=True)))
            width = 0 if "name" in documents[-1].facts else width
        elif cells[0][0] == "#" and not (tagged and width in (0, len(cells))):
            continue
        elif tagged and width in (0, len(cells)):
            document.rows.append(cells)
            width = len(cells)
        elif number > 1 or not _HEADER.search(cells[-1]):
            raise FormatError(
                _(
                    "line {number}: each line needs the same columns, a token first and a tag such as O or "
                    "B-court last"
                ).format(number=number)
            )
    return [document for document in documents if document.rows]


def _runs(tags: Iterable[str], firsts: set[int]) -> Iterator[tuple[int, int, str]]:
    """First row, last row and label. As in IOB1, an I- that continues nothing begins a span."""
    first, label = 0, ""
    for at, tag in enumerate([*tags, "O"]):
        found = _TAG.fullmatch(tag)
        prefix, name = ((found[1] or found[3] or "O").upper(), found[2] or "entity") if found else ("O", "")
        if label and (prefix in "OBSU" or name != label or at in firsts):
            yield first, at - 1, label
            label = ""
        if prefix != "O" and not label:
            first, label = at, name
        if prefix in "ELSU":
            yield first, at, label
            label = ""


def _text(document: _Document, column: int, losses: Losses) -> tuple[str, list[Span]]:
    gaps = [{"": " ", "0": ""}.get(gap, gap) for gap in document.facts.get("spaces", [""])[0].split(",")]
    if len(gaps) != len(document.rows) + 1:
        losses[_("the exact spacing of documents whose tokens were changed")] += "spaces" in document.facts
        document.facts.pop("spaces", None)
        gaps = ["", *("\n" if at in document.firsts else " " for at in range(1, len(document.rows))), ""]
    spans, length = [], 0
    for gap, row in zip(gaps, document.rows, strict=False):
        spans.append((length + len(gap), length + len(gap) + len(row[column])))
        length = spans[-1][1]
    return "".join(gap + row[column] for gap, row in zip(gaps, document.rows, strict=False)) + gaps[-1], spans


def _columns(rows: list[list[str]]) -> tuple[int, list[int]]:
    """Of tokens and tags. GermEval numbers its tokens and has two levels; CoNLL-2003 also tags chunks."""
    token = int(len(rows[0]) > 2 and rows[0][0] in "01" and all(row[0].isdigit() for row in rows))
    tags = [len(rows[0]) - 1]
    for at in range(token + 1, tags[0]):
        values = {row[at] for row in rows}
        if all(map(_TAG.fullmatch, values)) and not {value[2:] for value in values} & _CHUNKS:
            tags.append(at)
    return token, tags


def read(source: str, stem: str, warn: Warn) -> list[Draft]:
    documents, drafts = _documents(source), []
    losses: Losses = Counter()
    foreign = [row for document in documents if "name" not in document.facts for row in document.rows]
    token, tags = _columns(foreign) if len({len(row) for row in foreign}) == 1 else (0, [-1])
    losses[_("further columns")] = len(foreign[0]) - token - 1 - len(tags) if foreign else 0
    for number, document in enumerate(documents, 1):
        facts, rows = document.facts, document.rows
        own = "name" in facts
        text, spans = _text(document, 0 if own else token, losses)
        layers = dict.fromkeys(tags, ENTITY)
        if own:
            named = zip(range(1, len(rows[0])), facts.get("layer", []), strict=False)
            layers = {at: Layer(name, kind=AS_SPANS) for at, name in named if name}
        work = Work(finished=set(layers.values()), own_sentences=True)
        for at, layer in layers.items():
            for first, last, label in _runs((row[at] for row in rows), document.firsts):
                work.marks.append(
                    Mark(None, layer, spans[first][0], spans[last][1], unquote(label) if own else label)
                )
        ends = [spans[at - 1][1] for at in document.firsts if 0 < at < len(rows)]
        if "spaces" in facts:
            ends = [int(end) for end in re.findall(r"\d{1,9}", facts.get("ends", [""])[0])]
        if not own or "ends" in facts:
            work.sentences = [(0, end) for end in sorted({*ends, len(text)})]
        name = facts["name"][0] if own else f"{stem}-{number}" if len(documents) > 1 else stem
        drafts.append(Draft(name, text, authors={GOLD: work}))
    warn_of(losses, warn)
    return drafts


def _flat(text: str, spans: list[LabelSpan], losses: Losses) -> list[LabelSpan]:
    """Of spans that overlap, the first and longest. None begins or ends in white space."""
    kept: list[LabelSpan] = []
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        covered = text[start:end]
        first = end - len(covered.lstrip())
        if kept and first < kept[-1][1]:
            losses[_("spans inside or across others")] += 1
            continue
        losses[_("white space at the edge of a span")] += covered != covered.strip()
        kept += [(first, first + len(covered.strip()), label)] if covered.strip() else []
    return kept


def _tokens(text: str, cuts: set[int]) -> Iterator[Span]:
    for token in TOKEN.finditer(text):
        start, end = token.span(1)
        yield from pairwise([start, *(at for at in range(start + 1, end) if at in cuts), end])


def _tags(tokens: list[Span], spans: list[LabelSpan]) -> Iterator[str]:
    waiting = iter(spans)
    span = next(waiting, None)
    for start, end in tokens:
        if span is None or start < span[0]:
            yield "O"
            continue
        yield ("B-" if start == span[0] else "I-") + re.sub(r"[\s%]", lambda found: quote(found[0]), span[2])
        span = next(waiting, None) if end >= span[1] else span


def _lines(record: Record, layers: list[str], losses: Losses) -> Iterator[str]:
    text, words = record.text, Words(record.text)
    flat = [_flat(text, record.spans.get(layer, []), losses) for layer in layers]
    tokens = list(_tokens(text, {edge for spans in flat for span in spans for edge in span[:2]}))
    gaps = [text[a[1] : b[0]] for a, b in pairwise([(0, 0), *tokens, (len(text), 0)])]
    facts = {"name": record.name, "layer": [layer if layer in record.spans else "" for layer in layers]}
    if record.boundaries is not None:
        facts["ends"] = ",".join(map(str, record.boundaries))
    facts["spaces"] = ",".join("" if gap == " " else gap or "0" for gap in gaps)
    yield f"{START}\t{urlencode(facts, doseq=True, safe=',')}\tO\n\n"
    shown = shown_boundaries(record, words, {})
    firsts = {start for start, _end in words.sentences(words.gaps(shown or []))}
    rows = zip(*(_tags(tokens, spans) for spans in flat), strict=True)
    for at, ((start, end), tags) in enumerate(zip(tokens, rows, strict=True)):
        begins = "\n" in gaps[at] if shown is None else start in firsts
        if at and begins and not any(tag.startswith("I-") for tag in tags):
            yield "\n"
        yield "\t".join([text[start:end], *tags]) + "\n"
    yield "\n"


def write(records: Iterable[Record], scheme: Scheme, losses: Losses) -> Iterator[bytes]:
    """A column for each layer of spans."""
    layers = [name for name, layer in scheme.items() if layer.kind == SPANS]
    written = False
    for record in records:
        if record.spans:
            columns = [*layers, *sorted(record.spans.keys() - set(layers))]
            yield "".join(_lines(record, columns, losses)).encode()
            written = True
        else:
            losses[_("documents without gold spans")] += 1
    if not written:
        raise FormatError(_("IOB holds spans, and no document has final gold in a layer of spans."))
