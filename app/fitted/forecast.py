"""The distribution of each row's outcome, and the two questions that are put to it."""

from typing import NamedTuple

import numpy as np

from app.fitted.knots import Knots
from app.fitted.laws import Law, Shares
from app.stats.arrays import Floats, Ints


class Part(NamedTuple):
    """A distribution for some of the rows."""

    rows: Ints | slice
    knots: Knots
    law: Law

    def quantiles(self, shares: Shares) -> Floats:
        return self.knots.outcomes(self.law.positions(shares))

    def above(self, edges: Floats) -> Floats:
        return self.law.above(self.knots.positions(edges[self.rows]))


class Forecast(NamedTuple):
    mean: Floats
    ci: Knots
    own: list[Part]  # the last that has a row is its own
    wider: list[Part]  # where one reaches further from the median than a row's own, it counts

    def quantiles(self, shares: Shares) -> Floats:
        if len(self.own) == 1:
            found = self.own[0].quantiles(shares)
        else:
            found = np.empty((len(self.mean), len(shares.sides)))
            for part in self.own:
                found[part.rows] = part.quantiles(shares)
        for part in self.wider:
            own, other = found[part.rows], part.quantiles(shares)
            found[part.rows] = np.where((other - own) * shares.sides > 0, other, own)
        return found

    def above(self, edges: Floats) -> Floats:
        """The chance that each row's outcome is above its edge: the inverse of `quantiles`."""
        found = np.empty(len(self.mean))
        for part in self.own:
            found[part.rows] = part.above(edges)
        for part in self.wider:
            own = found[part.rows]
            found[part.rows] = part.above(edges).clip(np.minimum(own, 0.5), np.maximum(own, 0.5))
        return found
