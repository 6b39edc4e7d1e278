"""Least-squares refits on resampled rows, without building the resampled tables."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, chunks, kernel

_RIDGE = 1e-10


class Refits(NamedTuple):
    changes: Floats  # (terms, resamples): each refit minus the fit, on the orthonormal basis
    probe: Floats  # (terms, 1): lies in the directions on which some resample held nothing


def refit_resamples(
    basis: Floats,
    residuals: Floats,
    units: Ints,
    resamples: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Refits:
    """A resample is a count per row, so a refit needs only count-weighted cross products.

    Rows of one unit are drawn together. A resample may miss a rare label. A tiny ridge keeps it
    solvable, and the same solve carries a random vector, of which only that missed part survives.
    """
    rows, terms = basis.shape
    count = int(units.max()) + 1
    pieces = chunks(rows)
    ridge = _RIDGE * np.eye(terms)
    changes, probe = np.empty((terms, resamples)), np.zeros((terms, 1))
    for b in range(resamples):
        counts = np.bincount(rng.integers(count, size=count), minlength=count)
        products = np.zeros((terms + 1, terms + 1))
        for piece in pieces:
            drawn = _drawn_rows(basis[piece], residuals[piece], units[piece], counts)
            products += drawn.T @ drawn
        sides = np.column_stack([products[:-1, -1], _RIDGE * rng.standard_normal(terms)])
        solved = np.linalg.solve(products[:-1, :-1] + ridge, sides)
        changes[:, b] = solved[:, 0]
        probe += solved[:, 1:]
        progress((b + 1) / resamples)
    return Refits(changes, probe)


@kernel()
def _drawn_rows(basis: Floats, residuals: Floats, units: Ints, counts: Ints) -> Floats:
    """The rows that were drawn, each with its residual, times the root of its count."""
    drawn, filled = np.empty((len(basis), basis.shape[1] + 1)), 0
    for i in range(len(basis)):
        root = np.sqrt(counts[units[i]])
        for k in range(basis.shape[1]):
            drawn[filled, k] = root * basis[i, k]
        drawn[filled, -1] = root * residuals[i]
        filled += root > 0
    return drawn[:filled]
