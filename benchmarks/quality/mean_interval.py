"""How often the interval for the mean holds the true mean, in simulations where it is known.

python -m benchmarks.quality.mean_interval [--method NAME] [--repeats N]
"""

import argparse
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_table
from benchmarks.quality.fitting import LEVEL, covered, fit, frame_of, predict

COLUMNS = 5
NEW_ROWS = 1000
SIZES = (250, 1000, 3000)
FUNCTIONS = {
    "linear": lambda x: 3 * x[:, 0] - 2 * x[:, 1] + x[:, 2],
    "smooth": lambda x: 2 * np.sin(3 * x[:, 0]) + 3 * x[:, 1] ** 2,
    "stepped": lambda x: 3.0 * (x[:, 0] > 0.2) - 2.0 * (x[:, 1] > -0.4),
    "interacting": lambda x: 4 * x[:, 0] * x[:, 1] + 2 * np.sin(3 * x[:, 2] * x[:, 3]),
    "nearly flat": lambda x: 0.2 * x[:, 0],
}
NOISES = {
    "even": lambda x, rng: rng.normal(size=len(x)),
    "changing": lambda x, rng: (1 + 0.8 * x[:, 0]) * rng.normal(size=len(x)),
    "heavy-tailed": lambda x, rng: 0.7 * rng.standard_t(3, len(x)),
}


def simulate(function, noise, size, seed):
    """Training rows, new rows and their true means."""
    rng = np.random.default_rng(seed)
    x, new = (rng.uniform(-1, 1, (rows, COLUMNS)) for rows in (size, NEW_ROWS))
    y = FUNCTIONS[function](x) + NOISES[noise](x, rng)
    return frame_of(x, y), frame_of(new), FUNCTIONS[function](new)


def trial(case, seed, options):
    """Coverage, mean half-width, and the half-width that would just have reached the level."""
    train, new, truth = simulate(*case, seed)
    found = predict(fit(train, **options), new)
    lower, upper = found["ci_lower"], found["ci_upper"]
    needed = np.quantile(np.abs(found["mean"] - truth), LEVEL)
    return covered(lower, upper, truth).mean(), np.mean(upper - lower) / 2, needed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--learner")
    parser.add_argument("--repeats", type=int, default=2)
    options = vars(parser.parse_args())
    cases = list(product(FUNCTIONS, NOISES, SIZES)) * options.pop("repeats")
    with threadpool_limits(1):
        found = np.array([trial(case, seed, options) for seed, case in enumerate(cases)])

    def row(name, chosen):
        coverage, width, needed = found[chosen].T
        return name, coverage.mean(), np.mean(width / needed)

    kinds = [*FUNCTIONS, *NOISES, *SIZES]
    rows = [row(kind, [kind in case for case in cases]) for kind in kinds]
    header = ["Cases", "Coverage", "Half-width ÷ 90th percentile of the error"]
    print_table(header, [*rows, row("all", slice(None))])


if __name__ == "__main__":
    main()
