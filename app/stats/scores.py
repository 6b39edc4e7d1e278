"""How well intervals and means match outcomes."""

from typing import Any

import numpy as np
from scipy import special

from app.stats.arrays import Floats, Ints

FIFTHS = 5


def covered(y: Floats, lower: Floats, upper: Floats) -> float:
    return float(np.mean((lower <= y) & (y <= upper)))


def miss_distance(y: Floats, lower: Floats, upper: Floats) -> Floats:
    return np.asarray(np.maximum(lower - y, 0) + np.maximum(y - upper, 0))


def interval_scores(y: Floats, lower: Floats, upper: Floats, level: float) -> dict[str, float]:
    width = float(np.mean(upper - lower))
    penalty = 2 / (1 - level) * float(miss_distance(y, lower, upper).mean())
    return {
        "coverage": covered(y, lower, upper),
        "mean_width": width,
        "interval_score": width + penalty,
    }


def root_mean_square(values: Floats) -> float:
    """Scaled first, so that squares neither overflow nor vanish."""
    largest = float(np.abs(values).max())
    return largest * float(np.sqrt(np.mean((values / largest) ** 2))) if largest else 0.0


def mean_scores(y: Floats, mean: Floats) -> dict[str, Any]:
    rmse = root_mean_square(y - mean)
    ratio = rmse / root_mean_square(y - y.mean()) if np.ptp(y) else None
    return {
        "rmse": rmse,
        "mae": float(np.abs(y - mean).mean()),
        "r2": None if ratio is None or ratio > 1e150 else 1 - ratio**2,
    }


def share_bounds(count: int, total: int, confidence: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval of a share."""
    tail = (1 - confidence) / 2
    lower = special.betaincinv(count, total - count + 1, tail) if count else 0.0
    upper = special.betaincinv(count + 1, total - count, 1 - tail) if count < total else 1.0
    return float(lower), float(upper)


def verdict(y: Floats, lower: Floats, upper: Floats, level: float, tolerance: float) -> str:
    below, above = int((y < lower).sum()), int((y > upper).sum())
    # An outcome on a bound is covered, but a narrower interval would lose it.
    well_inside = int(((lower < y) & (y < upper)).sum())
    if share_bounds(len(y) - below - above, len(y))[1] < level - tolerance:
        return "too_narrow"
    if share_bounds(well_inside, len(y))[0] > level + tolerance:
        return "too_wide"
    if share_bounds(max(below, above), len(y))[0] > (1 - level) / 2 + tolerance:
        return "lopsided"
    return "consistent"


def fifths(values: Floats) -> list[Ints]:
    """Row numbers in five runs of equal size, from the least values to the greatest."""
    return np.array_split(np.argsort(values, kind="stable"), min(FIFTHS, len(values)))


def members(codes: Ints) -> list[Ints]:
    """The row numbers of each code that occurs, in the codes' order."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def normal_scores(values: Floats) -> Floats:
    """Each value's rank as a normal quantile. Ties share their middle rank."""
    table = np.sort(values)
    ranks = (table.searchsorted(values, "left") + table.searchsorted(values, "right") + 1) / 2
    return np.asarray(special.ndtri(ranks / (len(table) + 1)))
