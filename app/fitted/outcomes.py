"""What outcomes are possible, as far as the training targets show."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from app.stats.arrays import Flags, Floats

PILE_SHARE = 0.02
PILE_ROWS = 10
INSET = 0.2  # of a unit; rounding adds half a unit to each side of an interval, on average
_ROUNDING = 1e-13  # an exact fit that gives the threshold but for rounding does not exceed it


@dataclass(frozen=True)
class Outcomes:
    non_negative: bool = False
    whole: bool = False
    lowest: float | None = None  # an end of the range where many rows pile up, such as a cap
    highest: float | None = None

    @classmethod
    def learn(cls, y: Floats) -> Self:
        def pile(end: float) -> float | None:
            return end if (y == end).sum() >= max(PILE_ROWS, PILE_SHARE * len(y)) else None

        return cls(
            non_negative=bool(y.min() >= 0),
            whole=bool((y == np.rint(y)).all()),
            lowest=pile(float(y.min())),
            highest=pile(float(y.max())),
        )

    def confirmed_by(self, y: Floats) -> "Outcomes":
        """Only what these fresh outcomes do not contradict."""
        return Outcomes(
            non_negative=self.non_negative and bool(y.min() >= 0),
            whole=self.whole and bool((y == np.rint(y)).all()),
            lowest=self.lowest if self.lowest is not None and y.min() >= self.lowest else None,
            highest=self.highest if self.highest is not None and y.max() <= self.highest else None,
        )

    def smooth(self, y: Floats, rng: np.random.Generator) -> Floats:
        """Outcomes without ties, for calibration: a tie has no one position.

        A whole outcome is spread over its unit, and a pile beyond its end of the range.
        """
        if y.min() == y.max():
            return y
        rng = rng.spawn(1)[0]  # a table simulated from the same seed must not share these draws
        if self.whole:
            return y + rng.uniform(-0.5, 0.5, len(y))
        smoothed = y.copy()
        for end, side in ((self.lowest, -1), (self.highest, 1)):
            if end is not None and (piled := y == end).any():
                smoothed[piled] += side * _pile_depth(np.abs(y - end)) * rng.random(piled.sum())
        return smoothed

    def round(self, quantiles: Floats, mean: Floats) -> Floats:
        """Quantiles of smoothed outcomes become those of real ones.

        Smoothing spreads outcomes, so rounding alone would often add a value that is not needed.
        """
        if not self.whole:
            return quantiles
        away = quantiles - mean[:, None]
        return np.asarray(np.rint(quantiles - INSET * np.minimum(np.maximum(away, -1), 1)) + 0.0)

    def edge(self, threshold: float) -> float:
        """The smoothed outcome above which a real one exceeds `threshold`."""
        if self.whole:
            return float(np.floor(threshold)) + 0.5
        return threshold + _ROUNDING * abs(threshold) + 1e-140

    def limits(self, outside: Flags) -> tuple[Floats, Floats]:
        """Each row's least and greatest outcome. Outside the training range, none is known."""
        least = self.lowest if self.lowest is not None else 0.0 if self.non_negative else -np.inf
        most = self.highest if self.highest is not None else np.inf
        return np.where(outside, -np.inf, least), np.where(outside, np.inf, most)


def _pile_depth(distances: Floats) -> float:
    """The reach of as many other outcomes as the pile holds, so that it is about as dense."""
    rest = np.sort(distances[distances > 0])
    return float(rest[min(len(distances) - len(rest), len(rest) * 3 // 4)])
