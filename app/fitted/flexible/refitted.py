"""The predictor of `bootstrap` with a forest or boosting: a fit, its refits and residuals."""

import numpy as np

from app.fitted.flexible.frame import Frame, widen
from app.fitted.flexible.trees import walk
from app.fitted.knots import Estimate, Knots
from app.stats.arrays import Floats, State


class RefittedTrees:
    def __init__(self, state: State) -> None:
        self.frame = Frame(state["frame"])
        self.trees = state["trees"]  # output 0 is the fit on all rows; the rest are refits
        self.residuals, self.scores = state["residuals"], state["scores"]
        self.refit_of_draw = 1 + np.arange(len(self.scores)) % (self.trees["width"] - 1)

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        frame = self.frame
        fits = walk(self.trees, frame.encode(x))
        refits, doubt = fits.take(self.refit_of_draw, axis=1), frame.doubt(x)

        def knots(draws: Floats) -> Knots:
            values = frame.restore(x, draws)
            values.sort()
            return Knots(widen(values, self.scores, doubt), self.scores)

        outcomes = refits + frame.noise(weight)[:, None] * self.residuals
        return Estimate(frame.restore(x, fits[:, :1].copy())[:, 0], knots(refits), knots(outcomes))
