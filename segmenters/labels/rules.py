"""Patterns with exceptions. People write them, so their size and their running time are limited."""

import math
import re
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
import regex

from segmenters.errors import SatzwerkError
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.target import Target
from segmenters.method import Files, Settings, Training
from segmenters.text.words import Span
from segmenters.translation import gettext as _

MAX_RULES = 200
MAX_LENGTH = 1000  # characters of a rule
MAX_REPEATS = 1000  # compiling unrolls the least count of each repeat, and has no timeout
TIMEOUT = 0.25  # seconds for one pattern on one sentence

_RULE = re.compile(r"(?P<label>.+?): +(?P<pattern>.+?)(?: UNLESS (?P<exception>.+))?")
_LEAST_COUNT = re.compile(r"\{(\d+)")
_VERBOSE = re.compile(r"\(\?[\w-]*x")  # would let white space and comments hide a count
_deadline = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For all rules together, as many can each stay just under their own limit."""
    before = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(before)


@dataclass(frozen=True)
class Rule:
    number: int
    label: str
    pattern: regex.Pattern
    exception: regex.Pattern | None

    def matches(self, text: str, timeout: float = TIMEOUT) -> list[Span]:
        """Where the pattern matches and no match of the exception overlaps it."""
        if time.monotonic() > _deadline.get():
            raise OutOfTime
        try:
            found = [match.span() for match in self.pattern.finditer(text, timeout=timeout)]
            if not found or self.exception is None:
                return found
            excepted = [match.span() for match in self.exception.finditer(text, timeout=timeout)]
        except (TimeoutError, MemoryError):
            raise SatzwerkError(
                _(
                    "Rule {number} takes too long. Avoid a repeat inside a repeat, such as (a+)+, and "
                    "write .{{0,80}} for .*"
                ).format(number=self.number)
            ) from None
        firsts, lasts = [first for first, _ in excepted] + [len(text)], [last for _, last in excepted]
        return [(start, end) for start, end in found if end <= firsts[bisect_right(lasts, start)]]


def _compile(pattern: str, number: int) -> regex.Pattern:
    if _VERBOSE.search(pattern):
        raise SatzwerkError(
            _("Rule {number} uses the flag x, which rules do not have. Leave it out.").format(number=number)
        )
    if math.prod(int(count) + 1 for count in _LEAST_COUNT.findall(pattern)) > MAX_REPEATS:
        raise SatzwerkError(
            _("Rule {number} repeats too much. Use smaller numbers in its braces.").format(number=number)
        )
    try:
        compiled = regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise SatzwerkError(
            _("Rule {number} is no regular expression: {error}. Correct it.").format(
                number=number, error=error
            )
        ) from None
    return compiled


def parse(lines: Sequence[str]) -> list[Rule]:
    """Rules are numbered by their line. Empty lines and those that start with # are none."""
    rules: list[Rule] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if len(line) > MAX_LENGTH:
            raise SatzwerkError(
                _("Rule {number} has more than {limit} characters. Split it in two.").format(
                    number=number, limit=MAX_LENGTH
                )
            )
        if len(rules) == MAX_RULES:
            raise SatzwerkError(
                _("There are more than {limit} rules. Join some with | or remove them.").format(
                    limit=MAX_RULES
                )
            )
        if not (parts := _RULE.fullmatch(line)) or line.endswith(" UNLESS"):
            raise SatzwerkError(
                _('Write rule {number} as "label: pattern" or "label: pattern UNLESS pattern".').format(
                    number=number
                )
            )
        exception = _compile(parts["exception"], number) if parts["exception"] else None
        rules.append(Rule(number, parts["label"], _compile(parts["pattern"], number), exception))
    return rules


class Rules(Classifier):
    def __init__(self, target: Target, rules: list[Rule]) -> None:
        super().__init__(target)
        self.rules = [
            (rule, column)
            for rule in rules
            for column, (name, stored) in enumerate(target.labels.items())
            if rule.label in (name, *stored)
        ]

    def judge(self, texts: list[str]) -> Judgement:
        chosen = np.zeros((len(texts), len(self.target.labels)), dtype=np.bool_)
        for row, text in enumerate(texts):
            text = text.replace("\u00ad", "")
            for rule, column in self.rules:
                if rule.matches(text):
                    chosen[row, column] = True
                    if self.target.single:
                        break
        return chosen.astype(float), chosen


def check_label(number: int, label: str, layer: str, known: Sequence[str]) -> None:
    if label not in known:
        raise SatzwerkError(
            _(
                'Rule {number} is for "{label}", which is no plain label of "{layer}". Choose one '
                "of: {known}."
            ).format(number=number, label=label, layer=layer, known=", ".join(known))
        )


def train(training: Training) -> Files:
    """Nothing is learned: this checks the rules against the layer, and notes its labels and its scope."""
    target = Target.trained_by(training)
    known = list(dict.fromkeys([*Target.of(training.scheme, target.layer).labels, *target.labels]))
    for rule in parse(training.settings["rules"]):
        check_label(rule.number, rule.label, target.layer, known)
    return target.files()


def load(files: Files, settings: Settings) -> Rules:
    return Rules(Target.read(files), parse(settings["rules"]))
