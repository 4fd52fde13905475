"""Documents that hold the same text, or nearly. Near ones are found by MinHash, and then compared in full."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Min
from django.urls import reverse
from numpy.typing import NDArray

from annotator.core.id_sets import among, in_parts
from annotator.core.phrases import phrase
from annotator.documents.fulltext.queries import words_in
from annotator.documents.models import Source
from annotator.documents.texts import batches, sources_of
from annotator.jobs.models import Job
from annotator.jobs.names import name_of
from annotator.jobs.services import Attempt, enqueue
from annotator.projects.models import Member, Project, Role

NEAR = 0.8  # of all runs of three words in either text, the share that both have
# A pair at 0.8 shares one of 21 bands with a chance of 99.8%, and agrees in 65% of hashes all but surely.
_BANDS, _ROWS, _ESTIMATE = 21, 6, 0.65
_LOOK_BACK = 200  # in one band's bucket, so that thousands of form letters take no quadratic time
_FACTORS = np.random.default_rng(1).integers(2**64, size=_BANDS * _ROWS + 3, dtype=np.uint64) | np.uint64(1)


class Copy(NamedTuple):
    document: int
    original: int  # the one that came to the project earlier
    share: float | None  # None for the same text, white space aside


def _shingles(text: str) -> NDArray[np.uint64]:
    words = np.array([0, *(zlib.crc32(word.encode()) for word in words_in(text)), 0], dtype=np.uint64)
    mixed = words[:-2] * _FACTORS[-1] + words[1:-1] * _FACTORS[-2] + words[2:] * _FACTORS[-3]
    return np.unique(mixed ^ (mixed >> np.uint64(32)))


def _signature(shingles: NDArray[np.uint64]) -> NDArray[np.uint32]:
    parts = (shingles[at : at + 4096, None] for at in range(0, len(shingles), 4096))
    lowest = np.min([(part * _FACTORS[:-3]).min(axis=0) for part in parts], axis=0)
    return (lowest >> np.uint64(32)).astype(np.uint32)


def _likeliest(signatures: NDArray[np.uint32]) -> dict[int, int]:
    """For a row, the earlier one that it resembles most."""
    best: dict[int, tuple[float, int]] = defaultdict(lambda: (_ESTIMATE, -1))
    for band in range(_BANDS):
        keys = signatures[:, band * _ROWS : (band + 1) * _ROWS].astype(np.uint64) @ _FACTORS[:_ROWS]
        order = np.argsort(keys, kind="stable")
        starts = np.searchsorted(keys[order], keys[order])
        for at in np.flatnonzero(starts < np.arange(len(order))):
            row, earlier = int(order[at]), order[max(starts[at], at - _LOOK_BACK) : at]
            estimates = (signatures[earlier] == signatures[row]).mean(axis=1)
            if estimates.max() > best[row][0]:
                best[row] = estimates.max(), int(earlier[estimates.argmax()])
    return {row: other for row, (_estimate, other) in sorted(best.items()) if other >= 0}


def exact_copies(project: Project) -> list[Copy]:
    groups = (
        project.documents.order_by().values("fingerprint").annotate(count=Count("pk")).filter(count__gt=1)
    )
    alike = project.documents.filter(fingerprint__in=groups.values("fingerprint")).order_by("pk")
    first: dict[str, int] = {}
    return [
        Copy(pk, first[fingerprint], None)
        for pk, fingerprint in alike.values_list("pk", "fingerprint")
        if first.setdefault(fingerprint, pk) != pk
    ]


def near_copies(project: Project, progress: Callable[[float], None]) -> Iterator[Copy]:
    distinct = project.documents.order_by().values("fingerprint").annotate(first=Min("pk"))
    wanted = sorted(distinct.values_list("first", flat=True))
    ids: list[int] = []
    signatures = np.empty((len(wanted), _BANDS * _ROWS), dtype=np.uint32)
    for part in in_parts(wanted, 1000):
        for batch in batches(
            project.documents.filter(pk__in=among(part)).only("length", "project").order_by("pk")
        ):
            progress(0.8 * len(ids) / len(wanted))
            for pk, source in sorted(sources_of(batch).items()):
                signatures[len(ids)] = _signature(_shingles(source.text))
                ids.append(pk)
    pairs = _likeliest(signatures[: len(ids)])
    for done, (row, other) in enumerate(pairs.items()):
        progress(0.8 + 0.2 * done / len(pairs))
        texts = Source.objects.filter(pk__in=(ids[row], ids[other])).values_list("text", flat=True)
        if len(both := [_shingles(text) for text in texts]) == 2:  # else one was deleted meanwhile
            shared = len(np.intersect1d(both[0], both[1], assume_unique=True))
            if (share := shared / (len(both[0]) + len(both[1]) - shared)) >= NEAR:
                yield Copy(ids[row], ids[other], share)


def request_search(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    return enqueue(manager, phrase("Looking for near-duplicates"), near_copies_job)


def near_copies_job(attempt: Attempt) -> None:
    copies = list(near_copies(attempt.job.project, attempt.progress))
    attempt.result |= {"copies": copies, "url": reverse("duplicates", args=[attempt.job.project_id])}


def last_search(project: Project) -> Job | None:
    return project.jobs.filter(function=name_of(near_copies_job), state=Job.State.DONE).first()


def all_copies(project: Project, search: Job | None) -> list[Copy]:
    """The exact ones of now, and those of that search whose documents are both still there."""
    exact, near = exact_copies(project), [Copy(*row) for row in search.result["copies"]] if search else []
    named = among({pk for copy in near for pk in copy[:2]})
    left = set(project.documents.filter(pk__in=named).values_list("pk", flat=True))
    known = {copy.document for copy in exact}
    return exact + [one for one in near if left.issuperset(one[:2]) and one.document not in known]
