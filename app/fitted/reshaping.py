"""Moving and widening knots. Amounts are per row, and in the knots' own units (logs, if so)."""

import numpy as np

from app.fitted.knots import LARGEST_LOG, Estimate, Knots
from app.stats.arrays import Floats, Ints

_ONE_EACH_WAY = np.array([-1.0, 0.0, 1.0])


def centre_and_scale(knots: Knots) -> tuple[Floats, Floats]:
    low, centre, high = knots._replace(log=False).outcomes(_ONE_EACH_WAY).T
    return centre, (high - low) / 2


def take(knots: Knots, rows: Ints) -> Knots:
    return knots._replace(values=knots.values[rows])


def shifted(knots: Knots, shift: Floats) -> Knots:
    return knots._replace(values=knots.values + shift[:, None])


def stretched(knots: Knots, factor: Floats) -> Knots:
    centre = centre_and_scale(knots)[0][:, None]
    return knots._replace(values=centre + (knots.values - centre) * factor[:, None])


def blurred(knots: Knots, deviation: Floats) -> Knots:
    """Wider, as if independent normal noise were added."""
    centre = centre_and_scale(knots)[0][:, None]
    distance = np.hypot(knots.values - centre, deviation[:, None] * knots.scores)
    return knots._replace(values=centre + np.sign(knots.scores) * distance)


def moved(estimate: Estimate, shift: Floats) -> Estimate:
    mean, ci, pi = estimate
    mean = mean * np.exp(np.minimum(shift, LARGEST_LOG)) if pi.log else mean + shift
    return Estimate(mean, shifted(ci, shift), shifted(pi, shift))
