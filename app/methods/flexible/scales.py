"""Learn the parts of a frame from training rows: how numbers, labels and the target are scaled."""

import numpy as np
from scipy import linalg

from app.fitted.flexible.frame import Frame, bend
from app.stats.arrays import Floats, Ints, State

GRID_POINTS = 33
VOIDS = 4  # per input, besides the two beyond its range
NARROWEST_VOID = 0.25  # in spreads
LABEL_PRIOR = 10.0  # a label's mean is shrunk as if this many average rows had it too
SKEWED = 0.5
TREND_ROWS = 20_000


def spread_of(values: Floats) -> float:
    """The standard deviation, or 1 where there is none to divide by."""
    reach = float(np.ptp(values)) if len(values) else 0.0  # squares of tiny values would vanish
    return reach * float((values / reach).std()) if reach else 1.0


def number_scale(values: Floats) -> tuple[Floats, Floats]:
    """A broken line from sorted values to a blend of their rank and their tamed z-score.

    Ranks resolve crowded stretches; z-scores keep the distances in the tails.
    """
    if len(values) == 0 or values[0] == values[-1]:
        return np.zeros(1), np.zeros(1)
    tail = np.geomspace(1 / len(values), 1 / GRID_POINTS, 5)
    shares = np.concatenate((np.linspace(0, 1, GRID_POINTS), tail, 1 - tail))
    points = np.unique(values[np.rint(shares * (len(values) - 1)).astype(int)])
    ranks = (values.searchsorted(points, "left") + values.searchsorted(points, "right")) / 2
    codes = np.sqrt(12) * ranks / len(values)
    codes += 3 * np.arcsinh((points - values.mean()) / spread_of(values) / 3)
    coded = np.interp(values, points, codes)
    return points, (codes - coded.mean()) / spread_of(coded)


def voids(values: Floats) -> Floats:
    """(from, to) of the stretches without any of these sorted values; unused ones are empty."""
    found = np.zeros((VOIDS + 2, 2))
    if len(values):
        found[:2] = (-np.inf, values[0]), (values[-1], np.inf)
        steps = np.diff(values)
        wide = np.flatnonzero(steps > NARROWEST_VOID * spread_of(values))
        widest = wide[np.argsort(-steps[wide], kind="stable")[:VOIDS]]
        found[2 : 2 + len(widest)] = np.column_stack((values[widest], values[widest + 1]))
    return found


def label_means(codes: Ints, count: int, target: Floats, weight: Floats) -> Floats:
    """Each label's shrunken mean, as a distance from the mean of all rows."""
    if len(codes) == 0:
        return np.zeros(count)
    centred = target - np.average(target, weights=weight)
    prior = LABEL_PRIOR * weight.mean()
    totals = np.bincount(codes, centred * weight, count)
    return np.asarray(totals / (np.bincount(codes, weight, count) + prior))


def target_scale(y: Floats, smoothed: Floats, may_bend: bool) -> State:
    """A skewed target is fitted as the fourth root of its distance from just past its short end."""
    standard = (y - y.mean()) / spread_of(y)
    skew = float(np.mean(standard**3))
    if not may_bend or abs(skew) <= SKEWED or y.min() == y.max():
        unit = spread_of(y) if y.min() < y.max() else 1e-30
        origin = float(np.clip(y.mean(), y.min(), y.max()))
        return {"powered": False, "origin": origin, "unit": unit, "centre": 0.0, "spread": 1.0}
    end = float(smoothed.min() if skew > 0 else smoothed.max())
    unit = (float(y.mean()) - end) / 10
    roots = bend((y - end) / unit + 1)
    return {
        "powered": True,
        "origin": end - unit,
        "unit": unit,
        "centre": float(roots.mean()),
        "spread": spread_of(roots),
    }


def trend(frame: Frame, clock: int, x: Floats, y: Floats, weight: Floats) -> State:
    """The target's slope along input `clock`. Other inputs are penalised, so time takes a tie."""
    step = len(y) // TREND_ROWS + 1
    x, y, weight = np.ascontiguousarray(x[::step]), y[::step], weight[::step]
    middle, spread = float(x[:, clock].mean()), spread_of(x[:, clock])
    design = frame.encode(x)
    design[:, clock] = (x[:, clock] - middle) / spread
    design -= np.average(design, axis=0, weights=weight)
    penalty = np.full(design.shape[1], 0.3)
    penalty[clock] = 1e-9
    weighted = design.T * (weight / weight.sum())
    slopes = linalg.lstsq(weighted @ design + np.diag(penalty), weighted @ frame.work(x, y))[0]
    return {"input": clock, "middle": middle, "spread": spread, "slope": float(slopes[clock])}
