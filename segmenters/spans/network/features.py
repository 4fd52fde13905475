"""What the network sees of a token: hashed traits of its spelling, and a vector for the company it keeps."""

from functools import lru_cache
from zlib import crc32

from segmenters.spans.tagging.tokens import normal, shape

TRAIT_ROWS = 1 << 14
TRAITS = 9  # of a token; the first is the whole word
VECTOR_SCALE = 32  # vectors are stored as bytes, in this fraction of their spread


@lru_cache(maxsize=1 << 17)
def spelling(token: str) -> tuple[str, tuple[int, ...]]:
    """A token's normal form, and the rows of its traits."""
    word = normal(token)
    low = word.lower()
    traits = (low, shape(word), word[:2], low[:4], word[-1:], word[-2:], word[-3:], low[-4:], low[-7:])
    return word, tuple(
        crc32(trait.encode("utf-8", "replace"), kind * 2654435761 % 2**32) % TRAIT_ROWS
        for kind, trait in enumerate(traits)
    )
