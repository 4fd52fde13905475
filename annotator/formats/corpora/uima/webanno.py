"""WebAnno TSV 3: a line for each token, with UTF-16 offsets and a column for each feature of each layer."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from annotator.formats.checks import FormatError, Warn, check_length, lines_of, place
from annotator.formats.corpora.tools.drafts import GOLD, Draft, Work, warn_of
from annotator.formats.corpora.tools.offsets import Utf16, misquoted
from annotator.formats.corpora.uima import types
from annotator.formats.corpora.uima.types import Features
from annotator.formats.losses import Losses
from segmenters.text.words import Span
from segmenters.translation import gettext as _

_TOKEN = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,9})-(\d{1,9})\t([^\t]*)(.*)")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)(?:_(\d+))?\])?", re.DOTALL)
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


@dataclass
class _Layer:
    kind: str  # SP for spans, CH for chains, RL for relations
    type: str
    columns: list[str]


@dataclass
class _Token:
    line: int
    id: str
    span: Span
    text: str
    cells: list[str]


@dataclass
class _Annotation:
    type: str
    span: Span
    features: Features = field(default_factory=dict)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([][\\|_;*tnrfb-])", lambda found: _CONTROLS.get(found[1], found[1]), text)


def _parts(cell: str, separator: str = "|") -> list[str]:
    return [] if cell == "_" else re.findall(rf"(?:\\.|[^\\{separator}])+", cell)


def _numbered(part: str) -> tuple[str, str, str]:
    """A value, and the one or two numbers in brackets behind it."""
    found = _NUMBERED.fullmatch(part)
    return (found[1], found[2] or "0", found[3] or "0") if found else (part, "0", "0")


def _value(written: str) -> list[str]:
    return [] if written in ("*", "_") else [_unescaped(written)]


def _parsed(source: str) -> tuple[list[_Layer], list[_Token], str, list[Span]]:
    """With the text and its sentences. What lay between two sentences is not in the file, only its length."""
    layers, tokens, parts, sentences = [], [], [], []
    waiting: list[str] = []
    units = points = 0
    for number, line in enumerate((line.rstrip("\r\n") for line in lines_of(source)), 1):
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            name, *columns = line[6:].strip().split("|")
            layers.append(_Layer(line[3:5], name, columns or [""]))
        elif line.startswith("#Text="):
            waiting.append(_unescaped(line[6:]))
        elif token := _TOKEN.fullmatch(line):
            span, cells = (int(token[2]), int(token[3])), token[5].split("\t")[1:]
            tokens.append(_Token(number, token[1], span, _unescaped(token[4]), cells))
            if waiting:
                check_length(span[0])
                gap, text, waiting = max(0, span[0] - units), "\n".join(waiting), []
                parts += [" " if gap == 1 else "\n" * gap, text]
                sentences.append((points + gap, points + gap + len(text)))
                units, points = units + gap + Utf16(text).length, sentences[-1][1]
        elif line.strip() and not line.startswith("#"):
            raise FormatError(
                _("line {number}: a token needs its number, offsets and text, parted by tabs").format(
                    number=number
                )
            )
    return layers, tokens, "".join(parts), sentences


class _Reader:
    def __init__(self) -> None:
        self.annotations: dict[Hashable, _Annotation] = {}
        self.on_token: dict[tuple[str, str], Hashable] = {}  # by type and token, for ends without a number
        self.links: list[tuple[tuple[str, str, str], tuple[str, str, str], str]] = []  # type, token, number
        self.chained: dict[tuple[str, int, int], str] = {}  # by type, chain and place, the next link's label
        self.losses: Losses = Counter()

    def _extend(self, id_: Hashable, type_name: str, token: _Token, span: Span, features: Features) -> None:
        found = self.annotations.setdefault(id_, _Annotation(type_name, span, features))
        found.span = min(found.span[0], span[0]), max(found.span[1], span[1])
        self.on_token[type_name, token.id] = id_

    def spans(self, layer: _Layer, cells: list[str], token: _Token, span: Span) -> None:
        slots = [at for at, name in enumerate(layer.columns[:-1]) if name.startswith("ROLE_")]
        plain = [at for at in range(len(cells)) if at not in slots and at - 1 not in slots]
        stacks = [list(map(_numbered, _parts(cell))) for cell in cells]
        for level, (_first, number, _other) in enumerate(stacks[(plain or [0])[0]]):
            id_ = (layer.type, number if number != "0" else (token.id, level))
            for at in slots if id_ not in self.annotations else ():
                roles, targets = (
                    _parts("".join(_parts(cell)[level:][:1]), ";") for cell in cells[at : at + 2]
                )
                for role, target in zip(map(_numbered, roles), map(_numbered, targets), strict=False):
                    if target[0] != "*":
                        end = (layer.columns[at + 1], target[0], target[1])
                        self.links.append(
                            ((layer.type, token.id, number), end, (_value(role[0]) or ["link"])[0])
                        )
            features = {
                layer.columns[at]: _value(stacks[at][level][0]) for at in plain if level < len(stacks[at])
            }
            self._extend(id_, layer.type, token, span, features)

    def chains(self, layer: _Layer, cells: list[str], token: _Token, span: Span) -> None:
        for mention, relation in zip(_parts(cells[0]), _parts(cells[-1]), strict=False):
            if found := re.fullmatch(r"(.*)->(\d{1,9})-(\d{1,9})", relation):
                id_ = (layer.type, int(found[2]), int(found[3]))
                self._extend(id_, layer.type, token, span, {layer.columns[0]: _value(_numbered(mention)[0])})
                self.chained[id_] = (_value(found[1]) or ["next"])[0]

    def relations(self, layer: _Layer, cells: list[str], token: _Token, span: Span) -> None:
        base, stacks = layer.columns[-1].removeprefix("BT_"), [_parts(cell) for cell in cells]
        for level, (source, source_number, target_number) in enumerate(map(_numbered, stacks[-1])):
            named = zip(layer.columns, stacks[:-1], strict=False)
            features = {
                name: _value(_numbered(stack[level])[0]) for name, stack in named if level < len(stack)
            }
            label = types.link_label(layer.type, features, self.losses)
            self.links.append(((base, source, source_number), (base, token.id, target_number), label))

    def _id(self, type_name: str, token: str, number: str) -> Hashable:
        return (type_name, number) if number != "0" else self.on_token.get((type_name, token))

    def all_links(self) -> Iterator[tuple[Hashable, Hashable, str]]:
        yield from ((self._id(*source), self._id(*target), label) for source, target, label in self.links)
        for (type_name, chain, at), label in self.chained.items():
            if (type_name, chain, at + 1) in self.chained:
                yield (type_name, chain, at), (type_name, chain, at + 1), label


def read(source: str, stem: str, warn: Warn) -> Draft:
    layers, tokens, text, sentences = _parsed(source)
    units, reader = Utf16(text), _Reader()
    steps = {"SP": reader.spans, "CH": reader.chains, "RL": reader.relations}
    width = sum(len(layer.columns) for layer in layers)
    for token in tokens:
        with place(_("line {line}").format(line=token.line)):
            span = units.span(*token.span)
            if text[slice(*span)].split() != token.text.split():
                raise misquoted(*token.span, token.text, text[slice(*span)])
            if len(token.cells) < width or any(token.cells[width:]):
                raise FormatError(_("the header names {count} columns of marks").format(count=width))
        cells = iter(token.cells)
        for layer in layers:
            own = [next(cells).strip() for _column in layer.columns]
            if set(own) != {"_"}:
                steps[layer.kind](layer, own, token, span)
    work = Work(links=list(reader.all_links()), sentences=sentences)
    for id_, found in reader.annotations.items():
        if types.holds_marks(found.type):
            work.marks += types.marks_of(id_, found.type, found.span, found.features)
        else:
            reader.losses[types.short_name(found.type)] += 1
    warn_of(reader.losses, warn)
    return Draft(stem, text, authors={GOLD: work})
