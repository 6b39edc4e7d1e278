"""How fast the mean moves along each input, from which a frame judges rows beyond the data."""

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.flexible.trees import pack_sums, walk
from app.methods.flexible import scales
from app.methods.flexible.boosting import Boosters
from app.methods.flexible.views import MOST_SCORED, Views
from app.stats.arrays import Floats, State
from app.stats.scores import root_mean_square

STEPS = 64  # across an input's range
EDGE_STEPS = 8
MOST_STEEPENING = 2
BACKGROUND_ROWS = 12
LEAST_SHARE = 0.005  # of the target's variance; a weaker input's curve is mostly noise


def finished_frames(views: Views, boosters: Boosters) -> list[State]:
    """Every view's frame, with the paces that the boosted mean of all rows shows."""
    state = views.whole.frame
    frame, trees = Frame(state | {"trend": {}}), pack_sums([boosters.trees[-1]])
    rows = views.whole.fitted(slice(MOST_SCORED))
    shares = boosters.shares[-1][: rows.x.shape[1]]
    effects = np.sqrt(shares) * scales.spread_of(frame.restore(rows.x, rows.target[:, None]))
    edges = np.zeros((len(shares), 3))
    for j in np.flatnonzero((shares > LEAST_SHARE) & ~state["is_label"]):
        low, high = state["voids"][j, 0, 1], state["voids"][j, 1, 0]
        x = np.repeat(rows.x[:BACKGROUND_ROWS], STEPS + 1, axis=0)
        x[:, j] = np.resize(np.linspace(low, high, STEPS + 1), len(x))
        curves = frame.restore(x, walk(trees, frame.encode(x))).reshape(-1, STEPS + 1)
        edges[j] = _paces(curves.mean(axis=0), (high - low) / STEPS / state["spreads"][j])
    return [view.frame | {"effects": effects, "edges": edges} for view in views.all]


def _paces(curve: Floats, step: float) -> tuple[float, float, float]:
    """A curve's slope past each end, and the pace at which it wanders as a random walk would."""
    wander = root_mean_square(np.diff(curve, 2)) / np.sqrt(2 * step)
    return _next_rise(curve) / step, _next_rise(curve[::-1]) / step, wander


def _next_rise(curve: Floats) -> float:
    """Per step before the first. A curve that steepens toward there goes on steepening."""
    outer, inner = np.abs(np.diff(curve[: 2 * EDGE_STEPS + 1 : EDGE_STEPS])) / EDGE_STEPS
    return float(outer * np.clip(outer / (inner or np.inf), 1, MOST_STEEPENING))
