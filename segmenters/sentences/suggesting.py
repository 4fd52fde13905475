"""A model's boundaries for a document, with what the document's own markup already settles."""

from collections.abc import Mapping

from segmenters.base import Candidates, Segmenter
from segmenters.sentences.languages import code_of
from segmenters.text.record import Record
from segmenters.text.words import Words


def overruled(found: Candidates, words: Words, settled: Mapping[int, bool]) -> Candidates:
    """The candidates, with certainty at each stored offset where the markup says yes or no."""
    if not settled:
        return found
    no = words.gaps(offset for offset, is_boundary in settled.items() if not is_boundary)
    yes = words.gaps(offset for offset, is_boundary in settled.items() if is_boundary)
    return found.overruled(dict.fromkeys(no, 0.0) | dict.fromkeys(yes, 1.0))


def candidates_for(
    segmenter: Segmenter, record: Record, words: Words, language: str | None = None
) -> Candidates:
    """A model's candidates for a document: in this language, else in `meta.language`, else in its text's."""
    found = segmenter.for_language(language or code_of(record.meta.get("language"))).candidates(words)
    return overruled(found, words, record.settled)


def suggest(segmenter: Segmenter, record: Record, language: str | None = None) -> list[int]:
    """The stored boundaries that a model gives a document. Its marks play no part."""
    words = Words(record.text)
    return words.offsets(candidates_for(segmenter, record, words, language).boundaries())
