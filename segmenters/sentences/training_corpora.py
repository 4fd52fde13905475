"""The corpora of the shipped model and their validation folds. Scoring needs them without torch."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.thesis_corpus import held_out, read_corpus
from segmenters.text.record import Record
from segmenters.text.words import Words


def _read_lines(path: Path) -> list[Record]:
    if not path.is_file():
        raise SatzwerkError(f"{path} is missing. Name the folder of the public corpora.")
    sources = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [
        Record(
            one["name"],
            one["text"],
            one["meta"],
            Words(one["text"]).boundaries(end for _, end in one["sentences"]),
        )
        for one in sources
    ]


def read_part(corpora: Path, part: str) -> list[Record]:
    """The documents of `train` or `test` in all languages, each with its `meta.language` and `meta.type`."""
    german = read_corpus(corpora / "german-legal-sentences" / part)
    records = [replace(record, meta=record.meta | {"language": "de"}) for record in german]
    for code in LANGUAGES:
        if code != "de":
            records += _read_lines(corpora / "legal-sentences" / part / f"{code}.jsonl")
    return records


def in_language(records: Sequence[Record], code: str) -> list[Record]:
    return [record for record in records if record.meta["language"] == code]


def fold_of(records: Sequence[Record], fold: int) -> list[Record]:
    return [record for code in LANGUAGES for record in held_out(in_language(records, code), fold)]
