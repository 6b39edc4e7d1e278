"""How a bootstrap draws its resamples, and turns refits and residuals into a distribution."""

import numpy as np
from scipy import special

from app.fitted.laws import Observed
from app.stats.arrays import Floats, Ints, chunks


def draw_counts(units: Ints, rng: np.random.Generator) -> Ints:
    """How often each row is in a resample, when whole units are drawn."""
    count = units.max() + 1
    counts = np.zeros(count, np.uint8)  # small, so that the processor's cache holds it
    for piece in chunks(count, 2**16):
        np.add.at(counts, rng.integers(count, size=len(counts[piece])), np.uint8(1))
    return counts.take(units)


def draw_scores(resamples: int) -> Floats:
    """The positions of sorted draws. As a law's table, they make each bound an order statistic."""
    return np.asarray(special.ndtri(np.arange(1, resamples + 1) / (resamples + 1)))


def spread_residuals(residuals: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """One residual per refit, evenly spaced: random ones would fix their luck in the model."""
    return rng.permutation(Observed(np.sort(residuals)).spaced(resamples))
