"""Every method on scikit-learn's diabetes data, over random 90/10 splits at level 0.9.

python benchmarks/classic.py [--splits 30]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import train_test_split

from app.fitted.model import Model
from app.fitted.questions import ask
from app.schemas.options import TrainOptions
from app.service.train import train
from app.stats.arrays import Floats
from app.stats.scores import interval_scores
from app.tables import Table, table_from_json

LEVEL = 0.9

# From training features, training targets and new features, to lower and upper bounds.
Contender = Callable[[Floats, Floats, Floats], Floats]


def ours(x: Floats, y: Floats, new: Floats, **choices: object) -> Floats:
    options = TrainOptions(model="diabetes", target="y", level=LEVEL, **choices)

    def table(features: Floats, **more: list[float]) -> Table:
        columns = {f"x{j}": cells.tolist() for j, cells in enumerate(features.T)}
        return table_from_json(options, columns=columns | more)

    model = Model(train(table(x, y=y.tolist()), options).state)
    return model.answer(model.read(table(new)), ask(LEVEL))[3:]


def plain_boosting(x: Floats, y: Floats, new: Floats) -> Floats:
    fits = [
        GradientBoostingRegressor(loss="quantile", alpha=share, random_state=0).fit(x, y)
        for share in ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
    ]
    return np.array([fit.predict(new) for fit in fits])


CONTENDERS: dict[str, Contender] = {
    **{
        f"`{method}`": partial(ours, method=method)
        for method in ("ols", "bootstrap", "quantile", "gbm", "auto")
    },
    "`quantile`, `calibrate=false`": partial(ours, method="quantile", calibrate=False),
    "`gbm`, `calibrate=false`": partial(ours, method="gbm", calibrate=False),
    "Two quantile `GradientBoostingRegressor`s": plain_boosting,
}


def score(contender: Contender, seed: int) -> list[float]:
    features, target = load_diabetes(return_X_y=True)
    x, new, y, actual = train_test_split(features, target, test_size=0.1, random_state=seed)
    found = interval_scores(actual, *contender(x, y, new), LEVEL)
    return [found["coverage"], found["mean_width"], found["interval_score"]]


def main() -> None:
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
