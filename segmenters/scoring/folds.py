"""Cross-validation folds. A document is never split, so no model is tested on a text that it has seen."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence

from segmenters.errors import SatzwerkError
from segmenters.store.folders import fingerprint
from segmenters.text.record import Record
from segmenters.translation import gettext as _

DEFAULT_FOLDS = 5


def folds(
    records: Sequence[Record],
    count: int = DEFAULT_FOLDS,
    seed: int = 0,
    strata: Sequence[Hashable] | None = None,
) -> list[list[int]]:
    """The indices of each fold's test records. No fold is empty, so few documents give fewer folds.

    Where records have `meta.fold`, those are the folds. The other records are dealt at random, each stratum
    (by default `meta.type`) as evenly as it goes, and copies of one text together.
    """
    given: dict[str, list[int]] = defaultdict(list)
    copies: dict[str, list[int]] = defaultdict(list)
    prints = [fingerprint(record.text) for record in records]
    for index, record in enumerate(records):
        fold = record.meta.get("fold")
        (copies[prints[index]] if fold is None else given[str(fold)]).append(index)
    dealt = [given[name] for name in sorted(given, key=lambda name: (len(name), name))]
    dealt = dealt or [[] for _ in range(min(count, len(copies)))]
    if len(dealt) < 2:
        raise SatzwerkError(
            _(
                "Cross-validation needs at least two folds. Give it two or more different documents with "
                'gold, and more than one "meta.fold" if any.'
            )
        )
    home = {prints[index]: fold for fold in dealt for index in fold}
    keys = [
        str(key) for key in ([record.meta.get("type") for record in records] if strata is None else strata)
    ]
    texts = sorted(copies, key=lambda text: records[copies[text][0]].text)  # not the input's order
    random.Random(seed).shuffle(texts)
    for turn, text in enumerate(sorted(texts, key=lambda text: keys[copies[text][0]])):
        home.get(text, dealt[turn % len(dealt)]).extend(copies[text])
    return [sorted(fold) for fold in dealt]


def split(records: Sequence[Record], test: Sequence[int]) -> tuple[list[Record], list[Record]]:
    """The training records and the test records of one fold. No copy of a test text is trained on."""
    held = {fingerprint(records[index].text) for index in test}
    return [record for record in records if fingerprint(record.text) not in held], [records[i] for i in test]
