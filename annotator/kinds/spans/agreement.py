"""Spans and links are matched for F1, and the words in scope are the items of κ and α."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from django.utils.functional import Promise
from django.utils.text import Truncator, format_lazy
from django.utils.translation import gettext_lazy, gettext_noop

from annotator.kinds.definition import LINK, LayerDefinition
from annotator.kinds.label_sets import NO_LABEL, LabelSets, WithDerived, tally_items
from annotator.kinds.spans.shapes import keyed
from annotator.kinds.stretches import intersection
from annotator.kinds.tallies import (
    ALPHA,
    UNITIZING,
    WHOLE_LAYER,
    Cell,
    ConfusionTable,
    Occurrence,
    Rated,
    Subject,
    Tally,
    pins_of,
    shared_scope,
)
from segmenters.scoring import counting as count
from segmenters.scoring.spans import SpanKey, differences, match_leniently, match_links_leniently
from segmenters.text.words import Span, Words

TAKES_TOLERANCE = False
NO_ITEMS = gettext_noop("There is no word in scope to count.")
OTHER_EXTENT = -1

_OF_SPANS = {
    "strict_f1": gettext_lazy(
        "The share of spans that the other annotator marked with the same label, first word and last word."
    ),
    "lenient_f1": gettext_lazy("The share of spans that share a word with the other's span of that label."),
    "fleiss_kappa": gettext_lazy(
        "Agreement on each word, beyond chance. 1 is perfect, 0 is what chance would give."
    ),
    "krippendorff_alpha": ALPHA,
    "unitizing_alpha": UNITIZING,
    "observed_agreement": gettext_lazy("The share of words labelled alike. It is high if few are marked."),
}
_OF_LINKS = {
    "link_strict_f1": gettext_lazy(
        "The share of links that the other annotator drew with the same label between the same spans."
    ),
    "link_lenient_f1": gettext_lazy("The same for links whose ends only share a word and their label."),
}


def subjects(layer: LayerDefinition) -> list[Subject]:
    links = layer.settable(LINK)
    readings, whole = _OF_SPANS | (_OF_LINKS if links else {}), gettext_lazy("The whole layer")
    found = [Subject(WHOLE_LAYER, None, whole, readings, "strict_f1", list(layer.settable()))]
    for pk, label in layer.labels.items():
        if not label.role:
            found.append(Subject(pk, label.name, label.title, _OF_SPANS, "strict_f1", [pk]))
    for pk, label in links.items():
        title = format_lazy("{} ({})", label.title, gettext_lazy("link"))
        found.append(Subject(pk, label.name, title, _OF_LINKS, "link_strict_f1"))
    return found


def _difference(one: int, other: int) -> Promise:
    sorts = {NO_LABEL: gettext_lazy("Missed"), OTHER_EXTENT: gettext_lazy("Other extent")}
    return sorts.get(one, gettext_lazy("Other label"))


def confusion_tables(layer: LayerDefinition) -> list[ConfusionTable]:
    reading = gettext_lazy(
        "How often two annotators gave the same words the row's and the column's label. The diagonal is "
        "agreement. A span with another extent has the same label and shares a word. A span with neither "
        "sort of partner is missed. A number leads to its places."
    )
    titles = {pk: label.title for pk, label in layer.settable().items()}
    besides = {one: _difference(one, one) for one in (OTHER_EXTENT, NO_LABEL)}
    return [ConfusionTable(WHOLE_LAYER, reading, titles, besides, _difference)]


class _Seen(NamedTuple):
    """A sheet, within the scope that it is compared on."""

    spans: dict[int, frozenset[Any]]  # by label, derived ones too
    links: dict[int, frozenset[Any]]
    units: dict[int, list[Span]]  # the spans in words, joined where they overlap


def _joined(spans: Sequence[Span]) -> list[Span]:
    """Neighbours stay apart."""
    units: list[Span] = []
    for first, last in sorted(spans):
        if units and first < units[-1][1]:
            units[-1] = (units[-1][0], max(last, units[-1][1]))
        else:
            units.append((first, last))
    return units


def _matches(sides: Sequence[frozenset[Any]], match: Callable[..., list[Any]]) -> tuple[int, int, int]:
    """Over all pairs: the marks, and the strict and the lenient matches."""
    strict = lenient = 0
    for left, right in combinations(filter(None, sides), 2):
        strict += (same := len(left & right))
        lenient += same if same == min(len(left), len(right)) else len(match(left, right))
    return sum(map(len, sides)) * (len(sides) - 1), strict, lenient


class _Spans:
    def __init__(self, layer: LayerDefinition, words: Words) -> None:
        self.layer, self.words = layer, words
        self.labels = WithDerived({pk: one.stands_for for pk, one in layer.labels.items() if not one.role})
        self._seen: dict[tuple[Rated, frozenset[int]], _Seen] = {}

    def _offsets(self, key: SpanKey) -> Span:
        return key[:2] if key.wordless else (int(self.words.starts[key[0]]), int(self.words.ends[key[1] - 1]))

    def _see(self, sheet: Rated, scope: list[Span]) -> _Seen:
        spans, links = keyed(self.words, sheet.marks)
        # Sheets of different rounds: a span counts if everyone could have marked it.
        kept = {key for key in spans if key.wordless or intersection([key[:2]], scope) == [key[:2]]}
        by_label, by_link_label = defaultdict(set), defaultdict(set)
        for key in kept:
            for label in self.labels[frozenset([key.label])]:
                by_label[label].add(key._replace(label=label))
        for link in links:
            if link.source in kept and link.target in kept:
                by_link_label[link.label].add(link)
        return _Seen(
            {label: frozenset(keys) for label, keys in by_label.items()},
            {label: frozenset(keys) for label, keys in by_link_label.items()},
            {label: _joined([k[:2] for k in keys if not k.wordless]) for label, keys in by_label.items()},
        )

    def _all_seen(self, sheets: Sequence[Rated]) -> tuple[list[Span], list[_Seen]]:
        scope, pins = shared_scope(self.words, sheets), pins_of(sheets)
        for sheet in sheets:
            if (sheet, pins) not in self._seen:
                self._seen[sheet, pins] = self._see(sheet, scope)
        return scope, [self._seen[sheet, pins] for sheet in sheets]

    def _items(self, scope: list[Span], seen: Sequence[_Seen]) -> Counter[LabelSets]:
        """The words by their labels, a stretch at a time."""
        stored = self.layer.settable()
        edges = sorted(
            (edge, rater, label)
            for rater, one in enumerate(seen)
            for label, units in one.units.items()
            if label in stored
            for unit in units
            for edge in unit
        )
        unmarked: LabelSets = (frozenset(),) * len(seen)
        items: Counter[LabelSets] = Counter()
        current, position = list(unmarked), 0
        for edge, rater, label in edges:
            if edge > position and any(current):
                items[tuple(current)] += edge - position
            current[rater] ^= {label}
            position = edge
        items[unmarked] = sum(last - first for first, last in scope) - items.total()
        return items

    def tally(self, sheets: Sequence[Rated]) -> Tally:
        scope, seen = self._all_seen(sheets)
        tally = tally_items(self._items(scope, seen), len(sheets), self.labels)
        for pk, label in self.layer.labels.items():
            if label.role == LINK:
                found = _matches([one.links.get(pk, frozenset()) for one in seen], match_links_leniently)
                counts: Any = dict(zip(("links", "strict links", "lenient links"), found, strict=True))
            else:
                found = _matches([one.spans.get(pk, frozenset()) for one in seen], match_leniently)
                counts = dict(zip(("marks", "strict", "lenient"), found, strict=True))
            tally.setdefault(pk, {}).update(counts)
            if not label.parts:  # a derived label would count its spans twice
                count.add(tally[WHOLE_LAYER], counts)
        return tally

    def units(self, sheets: Sequence[Rated]) -> Tally:
        scope, seen = self._all_seen(sheets)
        labels = self.labels.stands_for
        return {label: count.of_units([one.units.get(label, ()) for one in seen], scope) for label in labels}

    def _keys(self, sheets: Sequence[Rated]) -> list[frozenset[SpanKey]]:
        stored, seen = self.layer.settable(), self._all_seen(sheets)[1]
        return [frozenset(key for label in stored for key in one.spans.get(label, ())) for one in seen]

    def _compared(self, keys: list[frozenset[SpanKey]]) -> Iterator[tuple[int, int, Sequence[SpanKey]]]:
        """For each pair of sheets, each span with its partner if any, and their two categories."""
        for left, right in combinations(keys, 2):
            yield from ((key.label, key.label, [key]) for key in left & right)
            found = differences(left - right, right - left)
            for one, other in found.other_label:
                yield min(one.label, other.label), max(one.label, other.label), [one]
            yield from ((OTHER_EXTENT, pair[0].label, pair) for pair in found.other_extent)
            yield from ((NO_LABEL, key.label, [key]) for key in found.only_left + found.only_right)

    def confusions(self, sheets: Sequence[Rated]) -> Counter[Cell]:
        found = Counter(both[:2] for both in self._compared(self._keys(sheets)))
        return Counter({Cell(WHOLE_LAYER, *both): times for both, times in found.items()})

    def behind(self, sheets: Sequence[Rated], cell: Cell) -> list[Occurrence]:
        keys, places = self._keys(sheets), set()
        for one, other, spans in self._compared(keys):
            if (one, other) == cell[1:]:
                starts, ends = zip(*map(self._offsets, spans), strict=True)
                places.add((min(starts), max(ends)))
        marked = [sorted((*self._offsets(key), key.label) for key in sheet) for sheet in keys]
        return [
            Occurrence(*place, [self._version(spans, place) for spans in marked]) for place in sorted(places)
        ]

    def _version(self, spans: Sequence[tuple[int, int, int]], place: Span) -> str:
        return ", ".join(
            f"{self.layer.labels[label].title} “{Truncator(self.words.text[start:end]).chars(60)}”"
            for start, end, label in spans
            if start < place[1] and place[0] < end
        )


def counting(layer: LayerDefinition, words: Words, tolerance: int) -> _Spans:
    return _Spans(layer, words)
