"""The thesis corpus and its validation folds. Apart from the recipe, as scoring must work without torch."""

import json
from collections.abc import Sequence
from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.text.normalise import normalise
from segmenters.text.record import Record
from segmenters.text.words import Words

# The corpus states a document's type only in the prefix of its file name.
TYPES = {"ges": "law", "jug": "judgment", "agb": "terms", "prv": "privacy", "wiki": "wikipedia"}
FOLDS = 4


def read_corpus(folder: Path) -> list[Record]:
    records = []
    for path in sorted(folder.glob("*.json")):
        source = json.loads(path.read_bytes())
        text, move = normalise(source["Text"])
        boundaries = Words(text).boundaries(move(mark["end"]) for mark in source["Annotations"])
        records.append(Record(path.stem, text, {"type": TYPES[path.stem.split("_")[0]]}, boundaries))
    if not records:
        raise SatzwerkError(f"{folder} holds no corpus files. Name the folder german-legal-sentences/train.")
    return records


def held_out(records: Sequence[Record], fold: int) -> list[Record]:
    """Every fourth document. Their names start with their type, so each fold has all types."""
    return list(records[fold::FOLDS])
