"""A document as labelled sentences, for the formats that hold nothing finer."""

from itertools import pairwise

from segmenters.text.passages import passages, sentence_labels
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Words

Sentence = tuple[int, int, dict[str, list[str]]]  # start, end, labels by layer


def shown_boundaries(record: Record, words: Words, layers: dict[str, list[LabelSpan]]) -> list[int] | None:
    """Gold's, else a round's. Of several rounds, the one on whose sentences most of these labels lie."""
    pins = [pin for pin in record.pins if pin.boundaries is not None]
    if record.boundaries is not None or not pins:
        return record.boundaries
    edges = set(words.boundaries(edge for spans in layers.values() for span in spans for edge in span[:2]))
    fit = max(
        reversed(pins), key=lambda pin: (len(edges.intersection(pin.boundaries or ())), pin.layer in layers)
    )
    return fit.boundaries


def labelled_sentences(
    record: Record, words: Words, boundaries: list[int] | None, layers: dict[str, list[LabelSpan]]
) -> list[Sentence]:
    """Labels without sentences of their own lie on gold's, else on a round's, else on their own edges."""
    if boundaries is None:
        if not layers:
            return []
        if (boundaries := shown_boundaries(record, words, layers)) is None:
            boundaries = [edge for spans in layers.values() for span in spans for edge in span[:2]]
    gaps = words.gaps(boundaries)
    ranges = list(pairwise([0, *gaps, len(words)]))
    carried = {layer: sentence_labels(ranges, passages(words, layers[layer])) for layer in sorted(layers)}
    return [
        (start, end, {layer: sorted(labels[index]) for layer, labels in carried.items()})
        for index, (start, end) in enumerate(words.sentences(gaps))
    ]


def gold_sentences(record: Record, words: Words) -> list[Sentence]:
    return labelled_sentences(record, words, record.boundaries, record.labels)
