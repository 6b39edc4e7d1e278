"""How much less related rows tell than their count suggests."""

import numpy as np
from scipy import special

from app.stats.arrays import Floats, Ints

# Fitting a level and a trend lowers the correlation of k sums by about this much over k.
_HIDDEN_BY_FIT = 4
_MOST_CARRIED = 0.9


def student_margin(df: int, level: float) -> float:
    """Student's bound over the normal one."""
    tail = max((1 - level) / 2, 1e-20)
    return float(special.stdtrit(df, tail) / special.ndtri(tail))


def persistence(residuals: Floats, stretches: Ints) -> float:
    """How many times a standard error grows, as each stretch of time carries on into the next."""
    sums = np.bincount(stretches, residuals / (np.abs(residuals).max() or 1))
    seen = sums[1:] @ sums[:-1] / (sums @ sums or 1)
    carried = np.clip(seen + _HIDDEN_BY_FIT / len(sums), 0, _MOST_CARRIED)
    return float(np.sqrt((1 + carried) / (1 - carried)))
