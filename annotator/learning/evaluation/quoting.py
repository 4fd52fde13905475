from typing import Any

from annotator.documents.texts import excerpt
from annotator.kinds.outputs import Verdict
from segmenters.text.words import Words

_LONGEST = 600


def quoted(words: Words, verdict: Verdict) -> dict[str, Any] | None:
    """A stretch, or the word before a cut with its closing signs, in its surroundings. An answer has none."""
    if verdict.start < verdict.end:
        return excerpt(words.text, verdict.start, min(verdict.end, verdict.start + _LONGEST), 60)
    if not verdict.end:
        return None
    [gap] = words.gaps([verdict.end])
    return excerpt(words.text, int(words.starts[gap - 1]), words.sentences([gap])[0][1])
