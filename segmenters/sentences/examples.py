"""Gold as `crf` and `rnn` learn from it: the places of each document, and which of them are boundaries."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.method import Training
from segmenters.text.tokens import Flags, Tokens
from segmenters.text.words import Ints, Words
from segmenters.translation import gettext as _


class Example(NamedTuple):
    tokens: Tokens
    centres: Ints  # the token that would end a sentence at each place
    is_boundary: Flags


def examples(training: Training) -> Iterator[Example]:
    """One for each record. Raises after the last if there was no boundary to learn from."""
    boundaries = 0
    for record in training.records:
        tokens = Tokens(Words(record.text))
        gaps, centres = tokens.places(training.settings["everywhere"])
        is_boundary = np.isin(gaps, tokens.words.gaps(record.boundaries or ()))
        boundaries += is_boundary.sum()
        yield Example(tokens, centres, is_boundary)
    if not boundaries:
        raise SatzwerkError(
            _(
                "The gold has no boundary at a punctuation mark or line break to learn from. Add "
                'documents of several sentences, or switch the setting "everywhere" on.'
            )
        )
