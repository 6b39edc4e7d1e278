"""Two ridge regressions on the basis: one of straight lines, one of broken lines."""

import numpy as np

from app.fitted.flexible.smooth import expand
from app.methods.flexible.views import Encoded, Views
from app.stats.arrays import Floats, State

PENALTIES = np.geomspace(1e-5, 1e5, 21)
MOST_ROWS = 12_000
RAMP_SIZE = 0.5  # beside a straight line; the smaller a term, the more it is penalised


def fit_ridges(views: Views, bases: list[State]) -> list[State]:
    """Each takes the one penalty that does best over all folds."""

    def paths(k: int) -> Floats:
        rows = _widened(bases[k], views.all[k].fitted(slice(MOST_ROWS)))
        return _paths(rows, _term_sizes(bases[k], rows.z.shape[1]))

    fitted = [paths(k) for k in range(len(bases))]  # in turn: each is quick, but large
    losses = np.zeros((2, len(PENALTIES)))
    for path, view, basis in zip(fitted, views.folds, bases, strict=False):
        rows = _widened(basis, view.scored)
        losses += rows.weight @ (rows.z @ path[:, 1:] + path[:, :1] - rows.target[:, None]) ** 2
    chosen = [path[[0, 1], :, losses.argmin(axis=1)] for path in fitted]
    return [{"intercepts": both[:, 0].copy(), "slopes": both[:, 1:].T.copy()} for both in chosen]


def _widened(basis: State, rows: Encoded) -> Encoded:
    return rows._replace(z=expand(basis, rows.x, rows.z))


def _term_sizes(basis: State, count: int) -> Floats:
    sizes = np.ones((2, count))
    sizes[0, basis["inputs"][: basis["lines"]]] = 0  # the encoded twins of the straight lines
    sizes[:, count - basis["ramps"] :] = np.array([[0], [RAMP_SIZE]])
    return sizes


def _paths(rows: Encoded, sizes: Floats) -> Floats:
    """(2, intercept and slopes, penalties)."""
    middle = np.average(rows.z, axis=0, weights=rows.weight)
    level = np.average(rows.target, weights=rows.weight)
    root = np.sqrt(rows.weight)
    paths = np.zeros((len(sizes), 1 + len(middle), len(PENALTIES)))
    for path, size in zip(paths, sizes, strict=True):
        used = np.flatnonzero(size)
        design = rows.z[:, used]
        design -= middle[used]
        design *= size[used]
        design *= root[:, None]
        path[1 + used] = size[used, None] * _slopes(design, (rows.target - level) * root)
        path[0] = level - middle @ path[1:]
    return paths


def _slopes(design: Floats, target: Floats) -> Floats:
    """(terms, penalties), through the smaller of the design's two Gram matrices."""
    tall = len(design) > design.shape[1]
    values, vectors = np.linalg.eigh(design.T @ design if tall else design @ design.T)
    right = (target @ design if tall else target) @ vectors
    solved = vectors @ (right[:, None] / (np.abs(values)[:, None] + PENALTIES))
    return np.asarray(solved if tall else design.T @ solved)
