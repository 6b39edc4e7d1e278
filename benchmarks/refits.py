"""A whole linear bootstrap fit against a statsmodels loop: 400 refits on 20,000 x 10.

python -m benchmarks.refits
"""

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from app.methods import bootstrap
from app.methods.base import Sample
from app.schemas.options import TrainOptions
from app.stats.folds import shuffled_folds
from benchmarks.harness import hardware, median_seconds, print_table

ROWS, FEATURES, RESAMPLES = 20_000, 10, 400


def main():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, FEATURES))
    y = x @ rng.normal(size=FEATURES) + rng.normal(size=ROWS)
    units = np.arange(ROWS)
    names, labels = [f"x{j}" for j in range(FEATURES)], [[]] * FEATURES
    folds = shuffled_folds(units, rng)
    sample = Sample(x, y, np.ones(ROWS), names, labels, units, None, folds, False, 0)
    options = TrainOptions(model="m", target="y", method="bootstrap", resamples=RESAMPLES)
    design = sm.add_constant(x)

    def loop():
        for _ in range(RESAMPLES):
            rows = rng.integers(ROWS, size=ROWS)
            sm.OLS(y[rows], design[rows]).fit()

    with threadpool_limits(1):
        bootstrap.fit(sample, options)  # loads the kernels
        ours = median_seconds(lambda: bootstrap.fit(sample, options), 2)
        theirs = median_seconds(loop, 5)
    print(hardware(), "\n")
    print_table(["giveortake, s", "statsmodels, s", "Ratio"], [[ours, theirs, theirs / ours]])


if __name__ == "__main__":
    main()
