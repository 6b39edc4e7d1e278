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
        """(rows, k) outcomes at (rows, k) positions, or at (1, k) positions that all rows share."""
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
    last = len(scores) - 1
    found = np.empty((len(values), positions.shape[1]))
    for i in range(len(values)):
        row = values[i]
        slope = (row[last] - row[0]) / (scores[last] - scores[0])
        for j in range(positions.shape[1]):
            position = positions[min(i, len(positions) - 1), j]
            k = np.searchsorted(scores, position, side="right") - 1
            if k < 0 or k == last:
                k = max(k, 0)
                found[i, j] = row[k] + slope * (position - scores[k])
            else:
                share = (position - scores[k]) / (scores[k + 1] - scores[k])
                found[i, j] = row[k] + share * (row[k + 1] - row[k])
    return found


@kernel()
def _positions(values: Floats, scores: Floats, outcomes: Floats) -> Floats:
    last = len(scores) - 1
    found = np.empty(len(values))
    for i in range(len(values)):
        row, outcome = values[i], outcomes[i]
        k = np.searchsorted(row, outcome, side="right") - 1
        if k < 0 or k == last:
            k = max(k, 0)
            # A row without spread still needs a finite position for an outcome that misses it.
            spread = max(row[last] - row[0], 1e-15 * abs(outcome - row[k]), 1e-300)
            found[i] = scores[k] + (outcome - row[k]) / spread * (scores[last] - scores[0])
        else:
            share = (outcome - row[k]) / (row[k + 1] - row[k])
            found[i] = scores[k] + share * (scores[k + 1] - scores[k])
    return found
