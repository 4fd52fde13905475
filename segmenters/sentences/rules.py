"""Positive and negative window rules for German legal text, followed by the user's own."""

from collections.abc import Sequence

import numpy as np

from segmenters.base import Candidates, Segmenter
from segmenters.errors import SatzwerkError
from segmenters.method import Files, Settings
from segmenters.sentences import abbreviations
from segmenters.sentences.token_classes import TokenClasses
from segmenters.sentences.window_rules import WindowRule, parse
from segmenters.text.tokens import Tokens, cuttable
from segmenters.text.words import Words
from segmenters.translation import gettext as _

MOST_RULES = 1000

# A rule has no measured probability. These only tell the firm rules from those that deserve a second look.
YES, LIKELY, UNLIKELY, NO = 0.99, 0.7, 0.3, 0.01

# The last rule that matches a place decides.
BUILT_IN = [
    # Punctuation
    (YES, ".|?|! // <upper>|<number>|§"),
    (YES, ".|?|! // <sign> <upper>|<number>"),
    (LIKELY, "; //"),
    (LIKELY, ": // <starter>"),
    (LIKELY, ": <newline> //"),
    # Marks that end no sentence, unless a typical first word follows
    (UNLIKELY, "<number>|<roman> . //"),
    (NO, "<abbreviation>|<letter> . //"),
    (LIKELY, "<year> . // <upper>|§"),
    (LIKELY, "<number>|<roman>|<letter>|ff|etc|usw . // <starter>"),
    (NO, ".|:|?|! // <attached>"),
    (NO, "<bracketed> // <bracketed>"),
    (YES, ")|] . // <upper>|<number>|§|("),
    (NO, "<heading> ; //"),
    # Headings and other lines that stand alone
    (LIKELY, "<break> // <upper>|<number>|<sign>"),
    (YES, "<stop> <break> //"),
    (UNLIKELY, ",|-|<lower> <break> //"),
    (LIKELY, "<word> <break> // <starter>|§"),
    (LIKELY, ") <break> // <upper>|<sign>"),
    (YES, "<heading> <break> // <upper>|<sign>"),
    (LIKELY, "<newline> // <upper> : <break>"),
    (YES, "<stop> <newline> // <number> <break>"),
    (YES, "<newline> <number> <break> //"),
    # Lists. The first item goes on with the words that introduce it.
    (LIKELY, "<break> // <item>"),
    (LIKELY, ",|;|und|oder|sowie <newline> // <item>"),
    (UNLIKELY, "<lower>|, <newline> // 1|a .|)"),
    (YES, ".|:|?|! <newline> // <item>"),
    (NO, "<abbreviation> . <newline> // <number>"),
    (NO, "<label> //"),
    (LIKELY, "<roman>|<letter> . <break> // <number> <break>"),
    # A page number stands alone between two sentences, and is passed over inside one
    (UNLIKELY, "<word>|, <newline> // <page>"),
    (LIKELY, "<word> <break> // <page>"),
    (UNLIKELY, "<page> <newline> //"),
    (LIKELY, "<page> <newline> // <item>|<starter>|§"),
]


class Rules(Segmenter):
    def __init__(self, rules: Sequence[tuple[float, WindowRule]]) -> None:
        self.rules = rules

    def candidates(self, words: Words) -> Candidates:
        classes = TokenClasses(Tokens(words))
        verdicts = np.full(len(words) + 1, -1.0)
        for verdict, rule in self.rules:
            verdicts[rule.gaps(classes)] = verdict
        gaps = cuttable(words, np.flatnonzero(verdicts >= 0))
        return Candidates(gaps, verdicts[gaps])


def _abbreviation_rules(entries: Sequence[str]) -> list[WindowRule]:
    """No boundary after any full stop of an abbreviation. The many of one word share a rule."""
    typed = abbreviations.typed(entries)
    single = tuple(tokens[0] for tokens in typed if len(tokens) == 2)
    return [WindowRule((single, (".",)), 2)] * bool(single) + [
        WindowRule(tuple((token,) for token in tokens), cut)
        for tokens in typed
        for cut, token in enumerate(tokens, 1)
        if token == "." and len(tokens) > 2
    ]


def load(files: Files, settings: Settings) -> Rules:
    if sum(len(settings[name]) for name in ("abbreviations", "positive", "negative")) > MOST_RULES:
        raise SatzwerkError(
            _("Use at most {limit} rules and abbreviations, or train a model instead.").format(
                limit=MOST_RULES
            )
        )
    rules = [(verdict, parse(rule)) for verdict, rule in BUILT_IN if settings["built_in"]]
    rules += [(0.0, rule) for rule in _abbreviation_rules(settings["abbreviations"])]
    for verdict, name in ((1.0, "positive"), (0.0, "negative")):
        rules += [(verdict, parse(rule)) for rule in settings[name] if rule.strip()]
    return Rules(rules)
