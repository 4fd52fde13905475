"""Finding the words that a model quotes."""

from collections.abc import Collection, Sequence

from segmenters.text.words import WORD, Span

NEAR = 2  # sentences by which a model may miscount


def _reach(signs: str, text: str) -> int:
    """How far a text starts with these signs, white space aside."""
    at = 0
    for sign in "".join(signs.split()):
        if not (rest := text[at:].lstrip()).startswith(sign):
            break
        at = len(text) - len(rest) + 1
    return at


def _with_its_signs(text: str, span: Span, before: str, after: str) -> Span:
    """With the signs around the quotation, such as § or a bracket, as far as the text has them too."""
    start, end = span
    return start - _reach(before[::-1], text[max(start - 20, 0) : start][::-1]), end + _reach(
        after, text[end : end + 20]
    )


def place(
    text: str, sentences: Sequence[Span], at: int, quotation: str, taken: Collection[Span] = ()
) -> Span | None:
    """Where it stands on whole words, starting in the sentence `at` or else near it.

    Case, white space and the signs between its words may differ. If it is there several times, an exact
    match comes first, and then one that is not `taken`.
    """
    quoted = list(WORD.finditer(quotation))
    if not quoted:
        return None
    wanted, exact = [word[0].casefold() for word in quoted], quotation.split()
    low, high = sentences[max(at - NEAR, 0)][0], sentences[min(at + NEAR, len(sentences) - 1)][1]
    limit = next(
        (end for _start, end in sentences[at:] if end >= high + 2 * len(quotation)), sentences[-1][1]
    )
    words = list(WORD.finditer(text, low, limit))
    folded, found = [word[0].casefold() for word in words], []
    for first, word in enumerate(words):
        if (
            word.start() < high
            and folded[first] == wanted[0]
            and folded[first : first + len(wanted)] == wanted
        ):
            span = word.start(), words[first + len(wanted) - 1].end()
            span = _with_its_signs(text, span, quotation[: quoted[0].start()], quotation[quoted[-1].end() :])
            distance = max(sentences[at][0] - word.start(), word.start() + 1 - sentences[at][1], 0)
            found.append((distance, text[span[0] : span[1]].split() != exact, span in taken, span))
    return min(found)[-1] if found else None
