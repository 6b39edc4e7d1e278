"""Every method on scikit-learn's diabetes data, over random 90/10 splits at level 0.9.

python -m benchmarks.classic [--splits 30]
"""

import argparse
from functools import partial

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import train_test_split

from app.stats.scores import interval_scores
from benchmarks.local import local_service

LEVEL = 0.9


def ours(x, y, new, **options):
    def columns(features):
        return {f"x{j}": cells for j, cells in enumerate(features.T)}

    with local_service() as service:
        service.train(columns(x) | {"y": y}, level=LEVEL, **options)
        found = service.predict(columns(new))
    return found["pi_lower"], found["pi_upper"]


def plain_boosting(x, y, new):
    tails = (1 - LEVEL) / 2, (1 + LEVEL) / 2
    regressor = partial(GradientBoostingRegressor, loss="quantile", random_state=0)
    return [regressor(alpha=tail).fit(x, y).predict(new) for tail in tails]


CONTENDERS = {
    **{
        f"`{method}`": partial(ours, method=method)
        for method in ("ols", "bootstrap", "quantile", "gbm", "auto")
    },
    "`quantile`, `calibrate=false`": partial(ours, method="quantile", calibrate=False),
    "`gbm`, `calibrate=false`": partial(ours, method="gbm", calibrate=False),
    "Two quantile `GradientBoostingRegressor`s": plain_boosting,
}


def score(contender, seed):
    features, target = load_diabetes(return_X_y=True)
    x, new, y, actual = train_test_split(features, target, test_size=0.1, random_state=seed)
    found = interval_scores(actual, *contender(x, y, new), LEVEL)
    return found["coverage"], found["mean_width"], found["interval_score"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=30)
    splits = parser.parse_args().splits
    print("| Method | Mean coverage | Worst split | Mean width | Interval score |")
    print("|---|---|---|---|---|")
    for name, contender in CONTENDERS.items():
        found = np.array([score(contender, seed) for seed in range(splits)])
        coverage, width, interval_score = found.mean(axis=0)
        worst = found[:, 0].min()
        print(f"| {name} | {coverage:.3f} | {worst:.3f} | {width:.0f} | {interval_score:.0f} |")


if __name__ == "__main__":
    main()
