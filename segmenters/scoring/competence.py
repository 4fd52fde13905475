"""Votes weighted by competence: Dawid and Skene's model (1979), fitted by expectation maximisation.

Each voter has a confusion matrix whose cells are tied, so that a few documents are enough to estimate it.
Where the truth is something, they give it, give nothing or give something else. Where it is nothing, they
give nothing or something. For a question with two answers this is the full matrix.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Votes = Sequence[tuple[int, Hashable]]  # voter and answer. An answer that is false in Python is "nothing"
Item = tuple[int, Votes]  # the question, and the votes on one instance of it

FOUND, MISSED, CONFUSED, PASSED, INVENTED = range(5)
# As if each voter had been right a few times more than wrong, so that nobody is ever certain.
_PRIOR = np.array([4.0, 1.0, 1.0, 2.0, 1.0])
_ANOTHER = object()  # an answer that nobody gave
MAX_STEPS, SETTLED = 200, 1e-5


class Question(NamedTuple):
    answers: int  # how many there are besides nothing
    nothing: float  # the share of items whose truth is nothing


class Competence(NamedTuple):
    voters: dict[int, list[float]]  # the chances of the five outcomes
    questions: dict[int, Question]

    def chances(self, question: int, votes: Votes) -> dict[Hashable, float]:
        """For each answer that somebody gave, how likely it is the right one. All may be wrong."""
        answers, nothing = self.questions.get(question, Question(1, 0.5))
        found = {}
        for truth, many in _truths(votes, answers).items():
            found[truth] = many * (1 - nothing) / answers if truth else nothing
            for voter, answer in votes:
                outcome, ways = _outcome(truth, answer, answers)
                found[truth] *= self.voters.get(voter, _UNKNOWN)[outcome] / ways
        total = sum(found.values())
        return {answer: found[answer or None] / total for _voter, answer in votes}


def _truths(votes: Votes, answers: int) -> dict[Hashable, int]:
    """What the truth can be, and how many answers each stands for."""
    given: dict[Hashable, int] = {answer: 1 for _voter, answer in votes if answer}
    return {None: 1, **given, **({_ANOTHER: answers - len(given)} if answers > len(given) else {})}


def _outcome(truth: Hashable, answer: Hashable, answers: int) -> tuple[int, int]:
    """What the voter did, and among how many answers that outcome's chance is shared."""
    if not truth:
        return (INVENTED, answers) if answer else (PASSED, 1)
    if answer == truth:
        return FOUND, 1
    return (CONFUSED, max(answers - 1, 1)) if answer else (MISSED, 1)


def _rates(counts: Any) -> Any:
    rows = np.split(counts + _PRIOR, [PASSED], axis=1)
    return np.hstack([row / row.sum(1, keepdims=True) for row in rows])


_UNKNOWN = _rates(np.zeros((1, 5)))[0].tolist()


def fit(items: Mapping[Any, int]) -> Competence:
    """From how often each `Item` occurs. Its votes are a tuple."""
    seen: dict[int, set[Hashable]] = defaultdict(set)
    for question, votes in items:
        seen[question].update(answer for _voter, answer in votes if answer)
    answers = {question: max(len(found), 1) for question, found in seen.items()}
    questions = {question: at for at, question in enumerate(answers)}
    voters: dict[int, int] = {}
    candidates: list[tuple[float, ...]] = []
    cast: list[tuple[int, ...]] = []
    for item, ((question, votes), times) in enumerate(items.items()):
        backers = Counter(answer or None for _voter, answer in votes)
        for truth, many in _truths(votes, answers[question]).items():
            for voter, answer in votes:
                index = voters.setdefault(voter, len(voters))
                cast.append((len(candidates), index, *_outcome(truth, answer, answers[question])))
            part, share = many / answers[question], backers[truth] / len(votes)
            candidates.append((item, questions[question], not truth, part, times, share))
    if not candidates:
        return Competence({}, {})
    rates, nothing = _iterate(np.array(candidates, float), np.array(cast), len(voters))
    return Competence(
        {voter: rates[at].tolist() for voter, at in voters.items()},
        {question: Question(answers[question], float(nothing[at])) for question, at in questions.items()},
    )


def _iterate(candidates: Any, cast: Any, voters: int) -> tuple[Any, Any]:
    """It starts from the plain shares of the votes."""
    item, question, is_nothing = candidates[:, :3].T.astype(int)
    part, times, belief = candidates[:, 3:].T
    candidate, voter, outcome, ways = cast.T
    for _step in range(MAX_STEPS):
        weight = belief * times
        counts = np.bincount(voter * 5 + outcome, weight[candidate], voters * 5)
        rates = _rates(counts.reshape(voters, 5))
        nothing = (np.bincount(question, weight * is_nothing) + 1) / (np.bincount(question, weight) + 2)
        prior = np.where(is_nothing, nothing[question], (1 - nothing[question]) * part)
        likely = prior * np.exp(np.bincount(candidate, np.log(rates[voter, outcome] / ways)))
        belief, before = likely / np.bincount(item, likely)[item], belief
        if np.abs(belief - before).max() < SETTLED:
            break
    return rates, nothing
