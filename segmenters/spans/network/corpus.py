"""The corpus of Leitner, Rehm and Moreno-Schneider (2019): a token and its IOB2 tag on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from segmenters.text.record import LabelSpan, Record

LAYER = "entity"
FOLDS = 5

_CLOSES = re.compile(r"[,.;:!?)\]>“‘/]|\]:")
_OPENS = re.compile(r"[(\[<„‚/]")


def _blanks(tokens: list[str]) -> Iterator[str]:
    """What stands before each token as a court would write it."""
    quoted, leans = False, True
    for token in tokens:
        quote = token == '"'
        yield "" if leans or _CLOSES.fullmatch(token) or (quote and quoted) else " "
        quoted ^= quote
        leans = bool(_OPENS.fullmatch(token)) or (quote and quoted)


def read_sentences(path: Path, ordinary_spacing: bool = False) -> list[Record]:
    """A record for each sentence. As published, a blank stands between any two tokens."""
    records = []
    for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n"), 1):
        rows = [line.split() for line in block.strip().split("\n")]
        tokens = [token for token, _ in rows]
        blanks = _blanks(tokens) if ordinary_spacing else ["", *[" "] * (len(rows) - 1)]
        text, spans = "", list[LabelSpan]()
        for (token, tag), blank in zip(rows, blanks, strict=True):
            text += blank + token
            if tag != "O":
                start = spans.pop()[0] if tag.startswith("I-") else len(text) - len(token)
                spans.append((start, len(text), tag[2:]))
        records.append(Record(f"{path.stem}-{number}", text, spans={LAYER: spans}))
    return records
