"""What a language model has used, and what it may still use."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from segmenters.errors import CannotGoOn
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy, thousands

CHARACTERS_A_TOKEN = 3  # low for prose, so that a guess errs on the dear side

LOSSES = {
    "quotations": gettext_lazy("Quotations dropped, as they are not in the text: {count}."),
    "answers": gettext_lazy("Answers dropped, as they do not fit their field: {count}."),
}


class Meter:
    """Counts `requests`, their `characters`, `tokens` and `milliseconds`, and LOSSES, for several threads."""

    def __init__(self, budget: int = 0) -> None:
        self.budget, self.counts = budget, Counter[str]()
        self._promised, self._changed = 0, threading.Condition()

    @contextmanager
    def reserving(self, tokens: int) -> Iterator[None]:
        """Around a request, with the most that it can cost. It waits for others that may cost less."""
        with self._changed:
            while self.budget and self.counts["tokens"] + self._promised + tokens > self.budget:
                if not self._promised:
                    raise out_of_budget(self.budget)
                self._changed.wait()
            self._promised += tokens
        try:
            yield
        finally:
            with self._changed:
                self._promised -= tokens
                self._changed.notify_all()

    def totals(self) -> dict[str, int]:
        with self._changed:
            return dict(self.counts)

    def add(self, **counts: int) -> None:
        with self._changed:
            self.counts.update(counts)


def out_of_budget(budget: int) -> CannotGoOn:
    message = _("The next request could pass the budget of {budget} tokens. Raise it to go on.")
    return CannotGoOn(message.format(budget=thousands(budget)))


def losses(counts: dict[str, int]) -> list[str]:
    return [str(text).format(count=thousands(counts[key])) for key, text in LOSSES.items() if counts.get(key)]
