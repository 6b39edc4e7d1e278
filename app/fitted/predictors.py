"""The kinds of predictor that a model file can name."""

from collections.abc import Callable
from typing import Protocol

from app.fitted.flexible.boosted import Boosted
from app.fitted.flexible.refitted import RefittedTrees
from app.fitted.flexible.stack import Stack
from app.fitted.knots import Estimate
from app.fitted.linear import Given, LeastSquares, QuantileLines, Resampled
from app.stats.arrays import Floats, State


class Predictor(Protocol):
    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        """`x` is laid out as in training. A NaN label is unknown, and counts as an average one.

        A number is NaN only in an input that had many gaps in training.
        """


KINDS: dict[str, Callable[[State], Predictor]] = {
    "least_squares": LeastSquares,
    "resampled": Resampled,
    "quantile_lines": QuantileLines,
    "given": Given,
    "boosted": Boosted,
    "stack": Stack,
    "refitted_trees": RefittedTrees,
}


def load_predictor(state: State) -> Predictor:
    return KINDS[state["kind"]](state)
