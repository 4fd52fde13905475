"""Coverage and width of `segmenters.estimate` in simulations, beside ppi-python and samplics.

Run it from the repository's root: python -m benchmarks.estimates --check
"""

import sys
import warnings

import numpy as np

from benchmarks.reporting import Target, argument_parser, print_table, summarise
from benchmarks.simulated_corpora import SETTINGS, WIDTHS, Interval, ours, simulate
from segmenters.scoring.estimates import Floats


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


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--runs", type=int, default=1000)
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
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
