"""Rows whose outcomes a fit did not see, and its errors on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from app.fitted.inputs import Inputs
from app.fitted.knots import Estimate
from app.fitted.predictors import Predictor
from app.fitted.reshaping import centre_and_scale
from app.fitted.rows import Rows
from app.stats.arrays import Floats, Ints, chunks
from app.stats.scores import share_bounds

Estimator = Callable[[Ints, Floats], Estimate]  # of some rows, from their features

_USUAL = 0.8
_FEWEST = 10


@dataclass(frozen=True)
class Errors:
    mean: Floats
    positions: Floats
    # These are in the knots' own units, which are logs if `log`.
    centre: Floats
    scale: Floats
    miss: Floats  # the outcome minus the centre
    log: bool

    @cached_property
    def _sizes(self) -> tuple[Floats, float]:
        sizes = np.abs(self.positions - np.median(self.positions))
        return sizes, float(np.quantile(sizes, _USUAL))

    @property
    def spread(self) -> float:
        """The deviation of the positions, as far as their bulk shows it."""
        return self._sizes[1] / float(special.ndtri((1 + _USUAL) / 2))

    def excess(self, rows: Ints) -> float:
        """These rows' errors as a multiple of the usual; 1 unless they are plainly larger."""
        sizes, usual = self._sizes
        least_share = share_bounds(int((sizes[rows] > usual).sum()), len(rows), 0.98)[0]
        if len(rows) < _FEWEST or not usual or least_share <= 1 - _USUAL:
            return 1.0
        return float(np.quantile(sizes[rows], _USUAL) / usual)


@dataclass(frozen=True)
class Trial:
    rows: Rows
    y: Floats
    estimate: Estimator
    clusters: Ints | None = None
    originals: Ints | None = None  # the rows that copy no other, where some do

    def some_rows(self, count: int, rng: np.random.Generator) -> Ints:
        return np.sort(rng.permutation(len(self.y))[:count])

    def errors(
        self, index: Ints | None = None, change: tuple[int, Floats | float] | None = None
    ) -> Errors:
        """On all rows or on some, perhaps with one feature set to a value, or to one per row."""
        index = np.arange(len(self.y)) if index is None else index
        found = np.empty((4, len(index)))
        for piece in chunks(len(index)):
            rows = index[piece]
            values = self.rows.values[rows]
            if change:
                values[:, change[0]] = np.broadcast_to(change[1], len(index))[piece]
            mean, _, pi = self.estimate(rows, values)
            found[:, piece] = mean, pi.positions(self.y[rows]), *centre_and_scale(pi)
        mean, positions, centre, scale = found
        y = np.log(self.y[index]) if pi.log else self.y[index]
        return Errors(mean, positions, centre, scale, y - centre, pi.log)


def estimator(predictor: Predictor, inputs: Inputs, rows: Rows) -> Estimator:
    return lambda index, values: predictor.estimate(inputs.expand(values), rows.weight[index])
