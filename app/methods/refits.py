"""Least-squares refits on resampled rows, without building the resampled tables."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, chunks

_RIDGE = 1e-10
_CELLS_AT_ONCE = 2**21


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
    columns = np.vstack([basis.T, residuals])
    pieces = chunks(rows, max(2048, _CELLS_AT_ONCE // 64 // terms))
    changes, probe = np.empty((terms, resamples)), np.zeros((terms, 1))
    for b in range(resamples):
        draws = np.bincount(rng.integers(count, size=count), minlength=count).astype(float)[units]
        products = sum((columns[:-1, p] * draws[p]) @ columns[:, p].T for p in pieces)
        assert isinstance(products, np.ndarray)
        sides = np.column_stack([products[:, -1], _RIDGE * rng.standard_normal(terms)])
        solved = np.linalg.solve(products[:, :-1] + _RIDGE * np.eye(terms), sides)
        changes[:, b] = solved[:, 0]
        probe += solved[:, 1:]
        progress((b + 1) / resamples)
    return Refits(changes, probe)
