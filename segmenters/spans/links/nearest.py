"""The baseline: each span links to the nearest span of the label and on the side that gold prefers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from segmenters.method import Files, Training
from segmenters.spans.tagger import FoundLink
from segmenters.text.record import LabelSpan


class Nearest:
    def __init__(self, habits: dict[str, list[Any]]) -> None:
        self.habits = habits  # by a source's label: the target's, whether it follows, the link's, how sure

    def link(self, text: str, spans: Sequence[LabelSpan]) -> Iterator[FoundLink]:
        for follows in (False, True):
            nearest: dict[str, int] = {}
            for at in sorted(range(len(spans)), key=spans.__getitem__, reverse=follows):
                label = spans[at][2]
                if label in self.habits:
                    wanted, side, name, confidence = self.habits[label]
                    if side == follows and wanted in nearest:
                        yield FoundLink(at, nearest[wanted], name, confidence)
                nearest[label] = at


def train(training: Training, layer: str) -> tuple[dict[str, Any], Files]:
    sheets = [(record.spans[layer], record.links.get(layer, [])) for record in training.records]
    seen = Counter(
        (spans[source][2], spans[target][2], spans[target] > spans[source], name)
        for spans, links in sheets
        for source, target, name in links
    )
    habits: dict[str, list[Any]] = {}
    for (label, *habit), _ in seen.most_common():
        habits.setdefault(label, [*habit, 0.0])
    drawn: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for spans, links in sheets:
        gold = set(links)
        for link in Nearest(habits).link("", spans):
            drawn[spans[link.source][2]] += 1
            right[spans[link.source][2]] += link[:3] in gold
    for label, habit in habits.items():
        habit[-1] = right[label] / max(drawn[label], 1)
    return {"habits": habits}, {}


def load(facts: dict[str, Any], files: Files) -> Nearest:
    return Nearest(facts["habits"])
