"""Where a pile of outcomes, such as zeros or a cap, ends for the sake of chances.

Knots cannot follow the jump between a pile and the other outcomes, so they spread part of the
pile just inside it. Its edge moves inward until held-out chances add up to the observed share.
"""

import numpy as np

from app.fitted.knots import Knots
from app.fitted.laws import Law
from app.fitted.outcomes import Outcomes
from app.service.trial import Trial
from app.stats.arrays import Floats, Ints

_HALVINGS = 30


def pile_edges(trial: Trial, outcomes: Outcomes, law: Law, rows: Ints) -> Floats:
    """The least and greatest edge of a threshold between the piles. `trial.y` is smoothed."""
    edges = np.array([-np.inf, np.inf])
    for side, end in enumerate((outcomes.lowest, outcomes.highest)):
        if end is not None and not outcomes.whole:
            knots = trial.estimate(rows, trial.rows.values[rows]).pi
            far_end = trial.y.min() if side else trial.y.max()
            edges[side] = _edge(knots, law, float(np.mean(trial.y[rows] > end)), end, far_end)
    return edges if edges[0] < edges[1] else np.array([-np.inf, np.inf])


def _edge(knots: Knots, law: Law, share: float, near: float, far: float) -> float:
    """The outcome between `near` and `far` that rows exceed with this average chance."""
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        chance = law.above(knots.positions(np.full(len(knots.values), middle))).mean()
        near, far = (middle, far) if (chance > share) == (near < far) else (near, middle)
    return near
