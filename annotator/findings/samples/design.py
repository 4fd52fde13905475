"""Every sample is a simple random one within each of its strata, so that its chances are exact.

A stratum's documents stand in a random order that is fixed once, and the sample is the first few of each.
Extending takes the next ones, which gives just the sample that a larger first draw would have given.
"""

import hashlib
import heapq
import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from annotator.core.errors import Refused
from segmenters.translation import gettext as _

Method = Literal["simple", "stratified", "unsure", "rare"]

LEAST_EACH = 2
MAX_STRATA = 200
UNSURE_SHARE = 0.25  # of the documents, which get half of the sample


class Design(NamedTuple):
    method: Method = "simple"
    key: str = ""  # of the metadata that makes the strata
    width: int | None = None  # of a period, where the key has numbers or dates
    equal: bool = False  # as many from each stratum, not in proportion to its size
    run: int | None = None
    outcome: str = ""  # the rare one


class Stratum(NamedTuple):
    name: str
    rate: float  # how strongly its documents are drawn, against those of other strata
    documents: list[int]  # in the order in which they are drawn
    drawn: int = 0
    batch: int = 0  # above 0 for documents that were taken in later

    @property
    def chance(self) -> float:
        return self.drawn / len(self.documents)


def shuffled(names: Mapping[int, str], seed: int) -> list[int]:
    """By a hash of seed and name, so that every installation draws the same."""
    return sorted(names, key=lambda pk: hashlib.sha256(f"sample {seed} {names[pk]}".encode()).digest())


def new_strata(
    members: Mapping[str, list[int]], equal: bool, existing: Sequence[Stratum] = ()
) -> list[Stratum]:
    """Latecomers form strata of their own, and are drawn as strongly as their like were."""
    if len(members) + len(existing) > MAX_STRATA:
        message = _("This gives {count} strata, and a sample can have {most}. Choose a coarser key.")
        raise Refused(message.format(count=len(members) + len(existing), most=MAX_STRATA))
    rates = {one.name: one.rate for one in existing}
    batch = max((one.batch + 1 for one in existing), default=0)
    return [
        Stratum(name, rates.get(name, 1 / len(documents) if equal else 1), documents, 0, batch)
        for name, documents in members.items()
    ]


def allocated(strata: Sequence[Stratum], more: int) -> list[Stratum]:
    """Shares out further documents by highest averages (Sainte-Laguë), which never takes one back."""
    sizes, before = [len(one.documents) for one in strata], sum(one.drawn for one in strata)
    if more > sum(sizes) - before:
        message = _("You ask for {wanted} documents, and there are only {count} to draw from.")
        raise Refused(message.format(wanted=more, count=sum(sizes) - before))
    drawn = [max(one.drawn, min(LEAST_EACH, size)) for one, size in zip(strata, sizes, strict=True)]
    if (needed := sum(drawn) - before) > more:
        message = _("Each stratum needs two documents, so draw at least {needed}.")
        raise Refused(message.format(needed=needed))

    def claim(at: int) -> tuple[float, int]:
        return -strata[at].rate * sizes[at] / (drawn[at] + 0.5), at

    waiting = sorted(claim(at) for at in range(len(strata)) if drawn[at] < sizes[at])
    for _one in range(more - needed):
        at = heapq.heappop(waiting)[1]
        drawn[at] += 1
        if drawn[at] < sizes[at]:
            heapq.heappush(waiting, claim(at))
    return [one._replace(drawn=count) for one, count in zip(strata, drawn, strict=True)]


def size_for(margin: float, documents: int) -> int:
    """For a share of one half, which is the worst case, in a simple sample and without a model."""
    unlimited = (1.96 / 2 / margin) ** 2
    return math.ceil(documents * unlimited / (unlimited + documents - 1))
