"""Asking about a long document in overlapping parts. Each sentence is decided in exactly one."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, NamedTuple, TypeVar

from segmenters.errors import DocumentFailed
from segmenters.llm.client import Client, Question
from segmenters.llm.transport import Rejected, TooLong
from segmenters.translation import gettext as _

OVERLAP = 2  # sentences on each side
_OVERLAP_CHARACTERS = 400

Item = TypeVar("Item")
Result = TypeVar("Result")


class Window(NamedTuple):
    """The sentences from `first` to before `last`, which the model sees numbered from 1."""

    first: int
    last: int
    overlap: int = OVERLAP

    @property
    def numbers(self) -> range:
        return range(1, self.last - self.first + 1)

    def text(self, sentences: Sequence[str]) -> str:
        """Each sentence is one line, so no text can pass for a line of ours."""
        before = " ".join(sentences[max(self.first - self.overlap, 0) : self.first])[-_OVERLAP_CHARACTERS:]
        after = " ".join(sentences[self.last : self.last + self.overlap])[:_OVERLAP_CHARACTERS]
        lines = [f"[{number}] {sentences[self.first + number - 1]}" for number in self.numbers]
        return "\n".join(
            [*[f"(before) {before}"] * bool(before), *lines, *[f"(after) {after}"] * bool(after)]
        )

    def shorter(self) -> list["Window"]:
        middle = (self.first + self.last) // 2
        if middle > self.first:
            return [Window(self.first, middle), Window(middle, self.last)]
        return [self._replace(overlap=0)] if self.overlap else []


def windows(sentences: Sequence[str], characters: int, most_sentences: int) -> Iterator[Window]:
    first = size = 0
    for at, sentence in enumerate(sentences):
        if at > first and (size + len(sentence) > characters or at - first == most_sentences):
            yield Window(first, at)
            first, size = at, 0
        size += len(sentence)
    if sentences:
        yield Window(first, len(sentences))


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item], count: int) -> Generator[Result]:
    """The results in order, reading only a few items ahead."""
    pool, waiting = ThreadPoolExecutor(count), list[Future[Result]]()
    try:
        for item in items:
            waiting.append(pool.submit(copy_context().run, work, item))  # with the caller's language
            if len(waiting) > count:
                yield waiting.pop(0).result()
        for future in waiting:
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def ask_all(
    client: Client, parts: Iterable[Window], question: Callable[[Window], Question]
) -> list[tuple[Window, Any]]:
    """Every part's answer, in halves where it is too long. If one fails, the whole document does."""

    def ask(window: Window) -> list[tuple[Window, Any]]:
        try:
            return [(window, client.ask(question(window), bool(window.shorter())))]
        except TooLong as error:
            if not window.shorter():
                message = _(
                    "Even one sentence does not fit the model. {cause} "
                    "Shorten the prompt, or give the server a longer context."
                )
                raise DocumentFailed(message.format(cause=error)) from None
        except Rejected as error:
            raise DocumentFailed(str(error)) from None
        return [answered for half in window.shorter() for answered in ask(half)]

    return [answered for found in side_by_side(ask, parts, client.endpoint.parallel) for answered in found]
