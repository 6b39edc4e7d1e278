"""The predictor of `gbm`: a boosted mean, and boosted quantiles of its errors."""

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.flexible.trees import walk
from app.fitted.knots import Estimate
from app.stats.arrays import Floats, State


class Boosted:
    def __init__(self, state: State) -> None:
        self.frame = Frame(state["frame"])
        self.mean, self.quantiles = state["mean"], state["quantiles"]
        self.least = state["least"]
        self.scores, self.error_share = state["scores"], state["error_share"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        frame = self.frame
        z = frame.encode(x)
        centre = walk(self.mean, z)
        offsets = walk(self.quantiles, np.concatenate((z, centre), axis=1)) + self.least
        knots = frame.restore(x, centre + offsets * frame.noise(weight)[:, None])
        error = self.error_share * np.abs(offsets[:, -1] - offsets[:, 0])
        return frame.estimate(x, frame.restore(x, centre)[:, 0], error, knots, self.scores)
