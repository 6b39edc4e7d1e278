"""Least-squares refits on resampled rows, without building the resampled tables."""

from typing import NamedTuple

import numpy as np

from app.methods.draws import draw_counts
from app.methods.least_squares import Regression
from app.stats.arrays import Floats

_RIDGE = 1e-10  # as a share of what all rows hold


class Refits(NamedTuple):
    changes: Floats  # (terms, resamples): each refit minus the fit
    probe: Floats  # (terms, 1): lies in the directions on which some resample held nothing


def refit_resamples(regression: Regression, resamples: int, rng: np.random.Generator) -> Refits:
    """A resample is a count per row, so a refit needs only count-weighted cross products.

    A resample may miss a rare label. A tiny ridge keeps it solvable, and the same solve carries a
    random vector, of which only that missed part survives.
    """
    sample, basis, terms = regression.sample, regression.basis, len(regression.information)
    ridge = _RIDGE * regression.information
    noise = _RIDGE * np.linalg.cholesky(regression.information)
    errors = regression.residuals / regression.root_weight
    both = basis._replace(dense=np.column_stack([basis.dense, errors]))
    changes, probe = np.empty((terms, resamples)), np.zeros((terms, 1))
    for b in range(resamples):
        products = both.products(draw_counts(sample.independent, rng) * sample.weight)
        sides = np.column_stack([products[:-1, -1], noise @ rng.standard_normal(terms)])
        solved = np.linalg.solve(products[:-1, :-1] + ridge, sides)
        changes[:, b] = solved[:, 0]
        probe += solved[:, 1:]
        sample.progress((b + 1) / resamples)
    return Refits(regression.to_terms @ changes, regression.to_terms @ probe)
