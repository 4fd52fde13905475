"""CoNLL-U. `SpacesAfter` keeps the white space, and a `# labels` comment each sentence's labels.

Three columns matter here. The conllu library parses all ten, three times slower, and names no line.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from annotator.formats.checks import FormatError, Warn, expect, lines_of, parse_json, place
from annotator.formats.corpora import jsonl
from annotator.formats.corpora.sentence_view import gold_sentences
from segmenters.text.record import Record
from segmenters.text.words import Words
from segmenters.translation import gettext as _

# A word with its soft hyphens and combining marks, or one other sign; then the white space behind it.
TOKEN = re.compile(r"([^\W_]+(?:[\u00ad\u0300-\u036f]+[^\W_]*)*|\S[\u0300-\u036f\ufe0f]*)(\s*)")
_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {letter: char for char, letter in _ESCAPES.items()}
_TOKEN_LINE = re.compile(
    r"(?P<id>\d{1,9})(?:-(?P<last>\d{1,9})|(?P<empty>\.\d+))?\t(?P<form>[^\t]+)(?:\t[^\t]*){7}\t(?P<misc>[^\t]+)"
)


class _Document:
    def __init__(self, name: str) -> None:
        self.name = name
        self.parts: list[str] = []
        self.length = 0
        self.gap = ""  # before the next sentence
        self.ending = ""  # if none follows
        self.sentences: list[list[int]] = []
        self.labels: dict[str, list[list[Any]]] = {}

    def add(self, comments: dict[str, str], tokens: list[tuple[str, str]]) -> None:
        gaps = [_gap(misc) for _, misc in tokens]
        text = comments.get("text")
        if not text or any(gap not in (None, "") for gap in gaps[:-1]):
            spaces = [" " if gap is None else gap for gap in gaps[:-1]]
            text = "".join(form + space for (form, _), space in zip(tokens, [*spaces, ""], strict=True))
        if self.parts and self.gap == " " and comments.keys() & {"newpar", "newpar id"}:
            self.gap = "\n"
        before = self.gap + (_spaces(tokens[0][1], "SpacesBefore") or "")
        start = self.length + len(before)
        self.length = start + len(text)
        self.parts += [before, text]
        self.gap, self.ending = " " if gaps[-1] is None else gaps[-1], gaps[-1] or ""
        self.sentences.append([start, self.length])
        if (comments.get("labels") or "").startswith("{"):
            for layer, labels in parse_json(comments["labels"]).items():
                spans = self.labels.setdefault(layer, [])
                spans += [
                    [start, self.length, label] for label in expect(labels, list, _("a layer's labels"))
                ]

    def record(self, warn: Warn) -> Record:
        text = "".join(self.parts) + self.ending
        line = {"name": self.name, "text": text, "sentences": self.sentences, "labels": self.labels}
        with place(self.name):
            return jsonl.to_record(line, warn)


def read(source: str, stem: str, warn: Warn) -> list[Record]:
    documents: list[_Document] = []
    comments: dict[str, str] = {}
    for number, block in _blocks(source):
        tokens = list(_tokens(block, number, comments))
        if not tokens:
            continue  # its comments belong to the next sentence
        if not documents or comments.keys() & {"newdoc", "newdoc id"}:
            unnamed = f"{stem}-{len(documents) + 1}" if documents else stem
            documents.append(_Document(comments.get("newdoc id") or unnamed))
        with place(_("the sentence on line {number}").format(number=number)):
            documents[-1].add(comments, tokens)
        comments = {}
    return [document.record(warn) for document in documents]


def _blocks(source: str) -> Iterator[tuple[int, list[str]]]:
    """The lines between empty lines, with the number of the first."""
    block: list[str] = []
    for number, line in enumerate(chain(lines_of(source), [""]), 1):
        if line := line.strip():
            block.append(line)
        elif block:
            yield number - len(block), block
            block = []


def _tokens(block: list[str], first_line: int, comments: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Form and MISC of the tokens in the text: a range stands for its words, and an empty node adds none."""
    covered = 0
    for number, line in enumerate(block, first_line):
        if line.startswith("#"):
            key, _sign, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
        elif not (token := _TOKEN_LINE.fullmatch(line)):
            raise FormatError(
                _("line {number}: a CoNLL-U line needs an id and nine more columns, parted by tabs").format(
                    number=number
                )
            )
        elif not token["empty"] and int(token["id"]) > covered:
            covered = int(token["last"] or 0)
            yield token["form"], token["misc"]


def _spaces(misc: str, key: str) -> str | None:
    def unescape(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else _UNESCAPES.get(found[2], found[2])

    if key not in misc or not (found := re.search(rf"(?:^|\|){key}=([^|]*)", misc)):
        return None
    return re.sub(r"\\(?:u([0-9A-Fa-f]{4})|(.))", unescape, found[1])


def _gap(misc: str) -> str | None:
    """The white space that a token states to be behind it."""
    return "" if "SpaceAfter=No" in misc else _spaces(misc, "SpacesAfter")


def _escaped(spaces: str) -> str:
    return "".join("\\" + _ESCAPES.get(char, f"u{ord(char):04X}") for char in spaces)


def _misc(gap: str) -> str:
    return "_" if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"


def write(records: Iterable[Record]) -> Iterator[str]:
    for document, record in enumerate(records, 1):
        text = record.text
        if not (sentences := gold_sentences(record, Words(text))):
            continue
        lines = [f"# newdoc id = {' '.join(record.name.split())}"]
        limits = [*(start for start, _, _ in sentences[1:]), len(text)]
        for number, ((start, end, labels), limit) in enumerate(zip(sentences, limits, strict=True), 1):
            lines += [f"# sent_id = d{document}-s{number}", f"# text = {' '.join(text[start:end].split())}"]
            if labels:
                lines.append(f"# labels = {json.dumps(labels, ensure_ascii=False)}")
            tokens = [[form, _misc(gap)] for form, gap in TOKEN.findall(text, start, limit)]
            if limit == len(text) == end + 1:  # a lone space at the very end has to be spelled out
                tokens[-1][1] = f"SpacesAfter={_escaped(text[end:])}"
            if number == 1 and start:
                tokens[0][1] = f"{tokens[0][1]}|SpacesBefore={_escaped(text[:start])}".removeprefix("_|")
            lines += [
                f"{at}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}" for at, (form, misc) in enumerate(tokens, 1)
            ]
            lines.append("")
        yield "\n".join(lines) + "\n"
