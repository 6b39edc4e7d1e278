"""Rows whose outcomes a fit did not see, and its errors on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.fitted.knots import Estimate
from app.fitted.reshaping import centre_and_scale
from app.fitted.rows import Rows
from app.stats.arrays import Floats, Ints, chunks


class Errors(NamedTuple):
    mean: Floats
    positions: Floats
    # These are in the knots' own units, which are logs if `log`.
    centre: Floats
    scale: Floats
    miss: Floats  # the outcome minus the centre
    log: bool


@dataclass(frozen=True)
class Trial:
    rows: Rows
    y: Floats
    estimate: Callable[[Ints, Floats], Estimate]  # of some of the rows, from their features
    clusters: Ints | None = None

    def errors(self, index: Ints | None = None, blank: tuple[int, float] | None = None) -> Errors:
        """On all rows or on some, perhaps with one feature set to a value."""
        index = np.arange(len(self.y)) if index is None else index
        found = np.empty((4, len(index)))
        for piece in chunks(len(index)):
            rows = index[piece]
            values = self.rows.values[rows]
            if blank:
                values[:, blank[0]] = blank[1]
            mean, _, pi = self.estimate(rows, values)
            found[:, piece] = mean, pi.positions(self.y[rows]), *centre_and_scale(pi)
        mean, positions, centre, scale = found
        y = np.log(self.y[index]) if pi.log else self.y[index]
        return Errors(mean, positions, centre, scale, y - centre, pi.log)
