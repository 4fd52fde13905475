"""Gold as a tag for each token. A token has one tag, so of spans that overlap only one is learned."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.labels.target import Target
from segmenters.method import Training
from segmenters.spans.tagger import FoundSpan, stretches
from segmenters.spans.tagging import chain
from segmenters.spans.tagging.tokens import BLANK_LINE, LINE_BREAK, Tokens
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Ints, Span
from segmenters.translation import gettext as _


class Example(NamedTuple):
    """A stretch of text in scope."""

    text: str
    tokens: Tokens
    spans: list[chain.TokenSpan]  # in order, and apart

    @property
    def tags(self) -> Ints:
        return chain.tags_of(self.spans, len(self.tokens))


def example(text: str, spans: Iterable[LabelSpan], labels: Sequence[str], left_out: Counter[str]) -> Example:
    """The longest span wins, and on the same tokens the earlier label. `left_out` counts the rest."""
    tokens, numbers = Tokens(text), {label: number for number, label in enumerate(labels)}
    usable = set()
    for start, end, label in spans:
        first, last = int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))
        if first < last and label in numbers:
            usable.add((first, last, numbers[label]))
        else:
            left_out["unusable"] += 1
    taken, kept = bytearray(len(tokens)), {}
    for first, last, number in sorted(usable, key=lambda span: (span[0] - span[1], span)):
        if taken.find(1, first, last) >= 0:
            left_out["stacked" if (first, last) in kept else "nested"] += 1
        else:
            taken[first:last], kept[first, last] = b"\1" * (last - first), number
    return Example(text, tokens, sorted((*edges, number) for edges, number in kept.items()))


def in_scope(record: Record, target: Target) -> Iterator[tuple[str, list[LabelSpan]]]:
    """Each stretch in scope, and the gold spans that start in it, with offsets into it."""
    gold = record.spans[target.layer]
    for start, end in stretches(record.text, target.scope_in(record)):
        inside = [(first - start, last - start, name) for first, last, name in gold if start <= first < end]
        yield record.text[start:end], inside


def examples(training: Training) -> list[Example]:
    """What a method learns from. What it cannot learn is counted on the model's card."""
    target = Target.trained_by(training)
    left_out: Counter[str] = Counter()
    found = []
    for record in training.records:
        left_out["unusable"] += len(record.spans[target.layer])
        for text, spans in in_scope(record, target):
            left_out["unusable"] -= len(spans)
            found.append(example(text, spans, [*target.labels], left_out))
    if not any(one.spans for one in found):
        raise SatzwerkError(
            _('The gold of the layer "{layer}" has no span to learn from. Mark some first.').format(
                layer=target.layer
            )
        )
    training.scores.setdefault("left_out", {}).update(+left_out)
    return [one for one in found if len(one.tokens)]


def pieces(tokens: Tokens, spans: Sequence[chain.TokenSpan], least: int) -> list[Span]:
    """Ranges of `least` tokens or somewhat more, cut at a line break or a full stop, and never in a span."""
    free = np.ones(len(tokens), np.bool_)
    for first, last, _label in spans:
        free[first + 1 : last] = False
    natural = np.isin(tokens.gaps, (LINE_BREAK, BLANK_LINE))
    long_word = np.array([len(token) > 5 for token in tokens.vocabulary], np.bool_)[tokens.ids]
    stop = np.array([token == "." for token in tokens.vocabulary], np.bool_)[tokens.ids]
    natural[2:] |= long_word[:-2] & stop[1:-1]  # seldom an abbreviation
    good, possible = (np.append(np.flatnonzero(cuts), len(tokens)) for cuts in (natural & free, free))
    found, first = [], 0
    while first < len(tokens):
        last = min(
            int(cuts[cuts.searchsorted(min(first + size, len(tokens)))])
            for cuts, size in ((good, least), (possible, 3 * least))
        )
        found.append((first, last))
        first = last
    return found


def as_found(tokens: Tokens, spans: Iterable[chain.Likely], labels: Sequence[str]) -> list[FoundSpan]:
    return [
        FoundSpan(tokens.starts.item(first), tokens.ends.item(last - 1), labels[label], probability)
        for first, last, label, probability in spans
    ]
