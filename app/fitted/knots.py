"""A row's distribution as a few increasing knots, and the map between outcomes and positions.

Knot k of every row stands at position `scores[k]`. The map is linear between knots and goes on
past the outer ones at the row's average slope. How positions are distributed is a law's business.
"""

from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, kernel

UNIT_SCORES = np.array([0.0, 1.0])
LARGEST_LOG = 460.0  # keeps exponentials, and sums of them, finite


class Knots(NamedTuple):
    values: Floats  # (rows, knots), C order, increasing along each row
    scores: Floats  # (knots,), increasing
    log: bool = False  # the values are logarithms of outcomes

    def outcomes(self, positions: Floats) -> Floats:
        """(rows, k) outcomes at k positions, which all rows share."""
        found = _outcomes(self.values, self.scores, positions)
        return np.exp(np.minimum(found, LARGEST_LOG)) if self.log else found

    def positions(self, outcomes: Floats) -> Floats:
        """The position of each row's outcome: the inverse of `outcomes`."""
        if self.log:
            outcomes = np.log(np.maximum(outcomes, np.exp(-LARGEST_LOG)))
        return _positions(self.values, self.scores, np.ascontiguousarray(outcomes))


class Estimate(NamedTuple):
    """What a predictor says of some rows, in the target's units."""

    mean: Floats
    ci: Knots  # where the true mean lies
    pi: Knots  # where the outcome lies


def around(centre: Floats, scale: Floats | float, log: bool = False) -> Knots:
    """Knots whose positions count `scale`s from `centre`."""
    values = np.empty((len(centre), 2))
    values[:, 0] = centre
    values[:, 1] = centre + scale
    return Knots(values, UNIT_SCORES, log)


@kernel()
def _outcomes(values: Floats, scores: Floats, positions: Floats) -> Floats:
    found = np.empty((len(values), len(positions)))
    for j in range(len(positions)):
        low, high, k = _piece(scores, positions[j])
        share = (positions[j] - scores[k]) / (scores[high] - scores[low])
        for i in range(len(values)):
            found[i, j] = values[i, k] + share * (values[i, high] - values[i, low])
    return found


@kernel()
def _positions(values: Floats, scores: Floats, outcomes: Floats) -> Floats:
    found = np.empty(len(values))
    for i in range(len(values)):
        low, high, k = _piece(values[i], outcomes[i])
        spread, away = values[i, high] - values[i, low], outcomes[i] - values[i, k]
        # A row without spread still needs a finite position for an outcome that misses it.
        share = away / max(spread, 1e-15 * abs(away), 1e-300)
        # Knots that have overflowed say nothing of either side.
        found[i] = 0.0 if np.isnan(share) else scores[k] + share * (scores[high] - scores[low])
    return found


@kernel()
def _piece(knots: Floats, point: float) -> tuple[int, int, int]:
    """The two knots that give the map's slope at a point, and the knot to measure from."""
    k, last = -1, len(knots) - 1
    for each in range(len(knots)):
        k += knots[each] <= point
    return (k, k + 1, k) if 0 <= k < last else (0, last, max(k, 0))
