"""Coverage and width of `segmenters.estimate` in simulations, beside ppi-python and samplics.

Run it from the repository's root: python -m benchmarks.estimates --check
"""

import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import segmenters
from annotator.formats.reading import read_paths
from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise
from benchmarks.simulated_corpora import SETTINGS, WIDTHS, Interval, ours, simulate
from segmenters.method import silent
from segmenters.scoring.estimates import Estimate, Floats
from segmenters.scoring.outcomes import MEASURES, Outcome, predicted_out_of_fold
from segmenters.text.record import Record
from segmenters.text.scheme import infer_scheme


def ppi_python(predicted: Floats, gold: Floats, chances: Floats) -> Interval:
    from ppi_py import ppi_mean_ci

    drawn = ~np.isnan(gold)
    weights = {"w": 1 / chances[drawn], "w_unlabeled": 1 / (1 - chances[~drawn])}
    low, high = ppi_mean_ci(gold[drawn], predicted[drawn], predicted[~drawn], alpha=0.05, **weights)
    return low.item(), high.item()


def samplics(predicted: Floats, gold: Floats, chances: Floats) -> Interval:
    """The difference estimator: the model's mean, and a survey estimate of its errors."""
    from samplics import PopParam, TaylorEstimator

    drawn, errors = ~np.isnan(gold), TaylorEstimator(PopParam.mean)
    shift = 100  # it divides by the mean, which must not be 0
    errors.estimate((gold - predicted + shift)[drawn], 1 / chances[drawn], fpc=1 - float(drawn.mean()))
    return predicted.mean() + errors.lower_ci - shift, predicted.mean() + errors.upper_ci - shift


def hiding_gold(records: Sequence[Record], draws: int, coded: int = 40) -> Iterator[list[str]]:
    """Samples from a corpus whose gold is known. Each trains its own models, out of fold."""
    scheme, random = infer_scheme(records), np.random.default_rng(0)
    outcomes = [
        Outcome("steps", [label.name], measure, False)
        for label in scheme["steps"].labels
        for measure in MEASURES
    ]
    truths = np.array([[outcome.by_gold(record) for outcome in outcomes] for record in records])
    learn = partial(segmenters.train, method="svc", layer="steps", scheme=scheme)
    held, widths, biases = (np.zeros((draws, len(outcomes))) for _ in range(3))
    for draw in range(draws):
        drawn = random.permutation(len(records)) < coded
        hidden = [one if kept else replace(one, labels={}) for one, kept in zip(records, drawn, strict=True)]
        marks = predicted_out_of_fold(hidden, "steps", learn, draw, silent)
        predicted = np.array([[outcome.of(*one) for outcome in outcomes] for one in marks])
        for at, truth in enumerate(truths.T):
            gold = np.where(drawn, truth, np.nan).tolist()
            found, alone = (
                segmenters.estimate(predicted[:, at].tolist(), gold),
                segmenters.estimate(None, gold),
            )
            low, high = bounds(found)
            held[draw, at], biases[draw, at] = low <= truth.mean() <= high, predicted[:, at].mean()
            widths[draw, at] = (high - low) / np.subtract(*bounds(alone)[::-1])
    for at, outcome in enumerate(outcomes):
        figures = (truths[:, at].mean(), biases[:, at].mean(), held[:, at].mean(), np.nanmean(widths[:, at]))
        yield [outcome.labels[0], outcome.measure, *(f"{figure:.3f}" for figure in figures)]


def bounds(found: Estimate) -> Interval:
    """No interval counts as one that misses."""
    return (np.nan, np.nan) if found.low is None or found.high is None else (found.low, found.high)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="of each simulation")
    parser.add_argument("--draws", type=int, default=30, help="from the real judgments")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # the others divide by zero where a sample shows no error
    rows, targets = [], []
    for name, setting in SETTINGS.items():
        found = [simulate(setting, options.runs, method) for method in (ours, ppi_python, samplics)]
        rows.append([name, *(f"{held:.1%}, {width:.2f}" for held, width in found)])
        targets.append(Target(f"{name}: coverage", found[0][0], 0.92, digits=3))
        if name in WIDTHS:
            targets.append(Target(f"{name}: width", found[0][1], WIDTHS[name], at_most=True))
    print_table(
        "Coverage, and width against gold alone", ["Setting", "Satzwerk", "ppi-python", "samplics"], rows
    )
    if options.draws:
        path = corpora_folder("labels/english-proportionality.jsonl", options.corpora)
        header = ["Label", "Outcome", "Full gold", "Model alone", "Coverage", "Width against gold alone"]
        print_table("Real judgments", header, hiding_gold(list(read_paths([path], print)), options.draws))
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
