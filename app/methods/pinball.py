"""Linear quantile regression, by the Frisch-Newton interior-point method.

Reweighted least squares stalls on some tables, and a general linear program is too slow on large
ones. This solves the same program in a dozen or two least-squares steps.
"""

import numpy as np
from scipy import linalg

from app.methods.basis import Basis
from app.stats.arrays import Floats

_MAX_STEPS = 100
_DAMPING = 0.9995


def fit_quantile(design: Basis, y: Floats, share: float, slack: float) -> Floats:
    """Coefficients with the least pinball loss, to within the share `slack` of it."""
    unit = np.abs(y).mean()
    coefficients = np.zeros(design.shape[1])
    if unit == 0:
        return coefficients
    y = y / unit
    # The dual program: maximise y·a with design'·a = (1 − share)·design'·1 and a in [0, 1].
    a, room = np.full(len(y), 1 - share), np.full(len(y), share)
    over, under = np.maximum(y, 0) + 0.1, np.maximum(-y, 0) + 0.1  # over − under = the residual
    for _ in range(_MAX_STEPS):
        gap = a @ under + room @ over
        if gap < slack * len(y) * min(share, 1 - share):
            break
        newton = _Newton(design, a, room, under, over)
        change, d_a, d_under, d_over, primal, dual = newton.step(*newton.aims(gap))
        a, room = a + primal * d_a, room - primal * d_a
        under, over = under + dual * d_under, over + dual * d_over
        coefficients += dual * change
        del d_a, d_under, d_over  # each is as long as the table
    return np.asarray(coefficients * unit)


class _Newton:
    def __init__(self, design: Basis, a: Floats, room: Floats, under: Floats, over: Floats):
        self.design, self.a, self.room, self.under, self.over = design, a, room, under, over
        self.weight = 1 / (under / a + over / room)
        products = design.products(self.weight)
        # The ridge serves terms that these rows lack.
        products += 1e-13 * np.trace(products) * np.eye(len(products))
        self.factor = linalg.cho_factor(products, check_finite=False)

    def aims(self, gap: float) -> tuple[Floats, Floats]:
        """Mehrotra: a step straight for the optimum shows how far from the edges to stay."""
        _, d_a, d_under, d_over, primal, dual = self.step(0.0, 0.0)
        reached = (self.a + primal * d_a) @ (self.under + dual * d_under)
        reached += (self.room - primal * d_a) @ (self.over + dual * d_over)
        barrier = (reached / gap) ** 3 * gap / (2 * len(d_a))
        return barrier - d_a * d_under, barrier + d_a * d_over

    def step(
        self, low: Floats | float, high: Floats | float
    ) -> tuple[Floats, Floats, Floats, Floats, float, float]:
        """Toward a·under = `low` and room·over = `high`: four directions, and two lengths."""
        to_under, to_over = low / self.a - self.under, high / self.room - self.over
        pull = self.weight * (to_under - to_over)
        change = linalg.cho_solve(self.factor, self.design.sums(pull), check_finite=False)
        d_a = pull - self.weight * self.design.times(change)
        d_under = to_under - self.under * d_a / self.a
        d_over = to_over + self.over * d_a / self.room
        primal = _length((d_a / self.a).min(), -(d_a / self.room).max())
        dual = _length((d_under / self.under).min(), (d_over / self.over).min())
        return change, d_a, d_under, d_over, primal, dual


def _length(*relative_changes: float) -> float:
    """The longest step, up to 1, that keeps everything positive."""
    return _DAMPING / max(_DAMPING, -min(relative_changes))
