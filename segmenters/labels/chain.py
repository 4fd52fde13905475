"""A linear-chain CRF over a document's sentences, whose transitions depend on the place.

To keep a class from one sentence to the next costs nothing. To change it has a price for each pair of
classes, which falls where the first stage sees a passage of the one end and a passage of the other begin.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from safetensors import numpy as tensors
from scipy.optimize import minimize
from sklearn.preprocessing import StandardScaler

from segmenters.labels.linear import NEVER, Linear
from segmenters.labels.target import Flags, Floats
from segmenters.method import Files
from segmenters.text.words import Ints

_SEARCH = {"maxiter": 100, "ftol": 1e-4}
# L2 penalties. That on the evidence is high, since neighbours repeat it, but at most so much a sentence.
_EVIDENCE_PENALTY, _MOST_A_SENTENCE = 300.0, 0.2
_MORE_CLASSES = 1.5  # times the penalty of a yes or no, as each class weighs the evidence for all the others
_FEW = 100  # sentences; below this it falls further, or their chance order would outweigh their words
_BIAS_PENALTY, _CHANGE_PENALTY, _CUE_PENALTY = 0.01, 0.1, 2.0
_UNITS = (0.1, 0.3, 1.0, 1.0, 1.0)  # the search takes fewer steps where all slopes bend alike
_WIDEST = 100.0  # no potential is larger, so that their products stay within float64


class Evidence(NamedTuple):
    """Sequences of sentences, end to end."""

    own: Floats  # a row a sentence
    leaving: Floats  # by sentence, class and cue: signs that a passage of the class has ended just before
    entering: Floats  # likewise, that one begins here
    opens: Flags  # the sentences that have none before them

    def only(self, rows: Flags) -> "Evidence":
        opens = np.diff(self.opens.cumsum()[rows], prepend=0) > 0
        return Evidence(self.own[rows], self.leaving[rows], self.entering[rows], opens)


class _Expected(NamedTuple):
    """How likely the chain finds things. Gold has the same form, in ones and zeros."""

    classes: Floats  # by sentence and class
    left: Floats  # that the sentence before has the class, and this one has not
    entered: Floats  # the reverse
    changes: Floats  # summed over all sentences, from one class to another


def _steps(opens: Flags) -> tuple[Ints, list[slice]]:
    """An order of the rows in which all sequences advance in step, the longest first, and those steps."""
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(opens))
    places = np.arange(len(opens)) - firsts.repeat(lengths)
    ends = np.bincount(places).cumsum().tolist()
    return np.lexsort((-lengths.repeat(lengths), places)), [*map(slice, [0, *ends], ends)]


def _odds(scores: Floats) -> Floats:
    return np.exp(scores.clip(-_WIDEST, _WIDEST))


@dataclass
class Chain:
    emissions: Linear
    changes: Floats  # from the class of the row to that of the column
    leaving: Floats  # a weight for each cue
    entering: Floats

    @classmethod
    def read(cls, name: str, files: Files) -> "Chain":
        stored = tensors.load(files[f"{name}.safetensors"])
        return cls(Linear(stored.pop("weights"), stored.pop("bias")), **stored)

    def files(self, name: str) -> Files:
        arrays = vars(self.emissions) | {key: vars(self)[key] for key in ("changes", "leaving", "entering")}
        packed = {key: np.ascontiguousarray(values, np.float32) for key, values in arrays.items()}
        return {f"{name}.safetensors": tensors.save(packed)}

    def __call__(self, evidence: Evidence) -> Floats:
        """The logarithm of each class's probability at each sentence."""
        return np.log(self._forward_backward(evidence)[1].classes).clip(min=NEVER)

    def _forward_backward(self, evidence: Evidence) -> tuple[float, _Expected]:
        """The logarithm of the summed odds of all paths, and what they hold on average."""
        order, steps = _steps(evidence.opens)
        scores = self.emissions(evidence.own)[order]
        best = scores.max(axis=1, keepdims=True)
        odds, changes = _odds(scores - best), _odds(self.changes) * (1 - np.eye(len(self.changes)))
        leave = _odds(evidence.leaving @ self.leaving)[order]
        enter = _odds(evidence.entering @ self.entering)[order]
        before, forward, totals = np.zeros_like(odds), odds.copy(), np.ones_like(best)
        for last, step in zip([None, *steps], steps, strict=False):
            if last:
                before[step] = known = forward[last][: step.stop - step.start]
                forward[step] *= known + (known * leave[step]) @ changes * enter[step]
            totals[step] = forward[step].sum(axis=1, keepdims=True)
            forward[step] /= totals[step]
        backward, odds = np.ones_like(odds), odds / totals
        for step, last in zip(steps[:0:-1], steps[-2::-1], strict=True):
            ahead = backward[step] * odds[step]
            backward[last][: len(ahead)] = ahead + (ahead * enter[step]) @ changes.T * leave[step]
        leave, enter, back = leave * before, enter * backward * odds, order.argsort()
        left, entered = leave * (enter @ changes.T), enter * (leave @ changes)
        expected = _Expected((forward * backward)[back], left[back], entered[back], leave.T @ enter * changes)
        return (np.log(totals) + best).sum(), expected


def _observed(classes: Ints, count: int, opens: Flags) -> _Expected:
    flags = np.eye(count)[classes]
    changed = ((classes != np.roll(classes, 1)) & ~opens)[:, None]
    left, entered = np.roll(flags, 1, axis=0) * changed, flags * changed
    return _Expected(flags, left, entered, left.T @ entered)


def _counts(evidence: Evidence, found: _Expected) -> Floats:
    """For each parameter, the sum of what it weighs."""
    parts = (
        evidence.own.T @ found.classes,
        found.classes.sum(axis=0),
        found.changes,
        np.tensordot(found.left, evidence.leaving),
        np.tensordot(found.entered, evidence.entering),
    )
    return np.concatenate([part.ravel() for part in parts])


def fit(evidence: Evidence, classes: Ints) -> Chain:
    """The likeliest chain for these classes."""
    scaler, count = StandardScaler().fit(evidence.own), evidence.leaving.shape[1]
    evidence = evidence._replace(own=scaler.transform(evidence.own))
    # The parameters lie in one row: weights, biases, changes, and the cues for leaving and for entering.
    sizes = [evidence.own.shape[1] * count, count, count**2]
    sizes += [evidence.leaving.shape[2], evidence.entering.shape[2]]
    highest = _EVIDENCE_PENALTY * (_MORE_CLASSES if count > 2 else 1)
    penalty = min(highest, _MOST_A_SENTENCE * len(classes)) * min(1, len(classes) / _FEW)
    penalties = np.repeat([penalty, _BIAS_PENALTY, _CHANGE_PENALTY, _CUE_PENALTY, _CUE_PENALTY], sizes)
    units = np.repeat(_UNITS, sizes)
    gold = _counts(evidence, _observed(classes, count, evidence.opens))

    def chain_of(values: Floats) -> Chain:
        weights, bias, changes, *cues = np.split(values, np.cumsum(sizes)[:-1])
        return Chain(Linear(weights.reshape(-1, count), bias), changes.reshape(count, count), *cues)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        values = scaled * units
        total, expected = chain_of(values)._forward_backward(evidence)
        slope = _counts(evidence, expected) - gold + penalties * values
        return total - gold @ values + penalties @ values**2 / 2, slope * units

    chain = chain_of(minimize(loss, 0 * units, jac=True, method="L-BFGS-B", options=_SEARCH).x * units)
    chain.emissions = chain.emissions.unscaled(scaler)
    chain.emissions.bias[np.bincount(classes, minlength=count) == 0] += NEVER
    return chain
