"""Links follow the span that was chosen.

A decision that rejects a span and takes another version of it makes that version its heir. Every link on the
rejected span, whoever drew or decided it, is from then on a link on the heir.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from annotator.kinds.marks import Marked
from annotator.kinds.places import Ruling
from annotator.kinds.spans.places import is_void, mark_at
from annotator.kinds.spans.shapes import Key, keys_of
from segmenters.scoring.spans import LinkKey, SpanKey
from segmenters.text.words import Words


class Verdict(NamedTuple):
    taken: bool
    mark: Marked
    ruling: Ruling


def overlapping_runs(keys: Iterable[SpanKey]) -> Iterator[list[SpanKey]]:
    """Spans that share a word, directly or through others."""
    run: list[SpanKey] = []
    reach = (False, 0)
    for key in sorted(keys, key=lambda key: (key.wordless, key)):
        if run and (key.wordless, key.first) >= reach:
            yield run
            run = []
        run.append(key)
        reach = max(reach, (key.wordless, key.last))
    if run:
        yield run


def _heir(rejected: SpanKey, taken: Iterable[SpanKey]) -> SpanKey | None:
    """A version has the same label and shares a word, or lies mostly on the same words."""

    def share(key: SpanKey) -> float:
        edges = sorted([*key[:2], *rejected[:2]])
        return (min(key.last, rejected.last) - max(key.first, rejected.first)) / (edges[-1] - edges[0])

    versions = [key for key in taken if share(key) >= 0.5 or (key.label == rejected.label and share(key) > 0)]
    return max(versions, key=lambda key: (key.label == rejected.label, share(key)), default=None)


class Decided:
    """What the decisions come to, one after the other."""

    def __init__(self, words: Words, rulings: Iterable[Ruling]) -> None:
        self.spans: dict[SpanKey, Verdict] = {}
        self.links: dict[LinkKey, Verdict] = {}
        self._heirs: dict[SpanKey, SpanKey] = {}
        for ruling in rulings:
            # Where a decision says both, as it can once labels are merged, taking wins.
            places = sorted((one for one in ruling.places if not is_void(one)), key=lambda one: one.labels)
            verdicts = [Verdict(bool(one.labels), mark_at(one), ruling) for one in places]
            self._add(dict(zip(keys_of(words, [one.mark for one in verdicts]), verdicts, strict=True)))

    def _add(self, verdicts: dict[Key, Verdict]) -> None:
        spans = {key: one for key, one in verdicts.items() if isinstance(key, SpanKey)}
        self.spans |= spans
        self.links |= {key: one for key, one in verdicts.items() if isinstance(key, LinkKey)}
        for run in overlapping_runs(spans):
            taken = [key for key in run if spans[key].taken]
            for key in run:
                self._heirs.pop(key, None)
                if not spans[key].taken and (heir := _heir(key, taken)):
                    self._heirs[key] = heir
        for link in [key for key in self.links if key.source in self._heirs or key.target in self._heirs]:
            moved, one = self.follow(link), self.links.pop(link)
            if moved not in self.links or (one.taken and not self.links[moved].taken):
                self.links[moved] = one

    def follow(self, link: LinkKey, own: Container[Key] = ()) -> LinkKey:
        """`own` is the sheet that has the link. Two spans of one sheet are no versions of each other."""

        def heir(key: SpanKey) -> SpanKey:
            found = key
            while found in self._heirs:
                found = self._heirs[found]
            return key if found in own else found

        return LinkKey(heir(link.source), heir(link.target), link.label)
