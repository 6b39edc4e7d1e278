"""Two ridge regressions on the basis: one of straight lines, one of broken lines."""

import numpy as np

from app.methods.flexible.basis import widen
from app.methods.flexible.views import Rows, Views
from app.stats.arrays import Floats, State

PENALTIES = np.geomspace(1e-5, 1e5, 21)
MOST_ROWS = 20_000
RAMP_SIZE = 0.5  # beside a straight line; the smaller a term, the more it is penalised


def fit_ridges(views: Views, bases: list[State]) -> list[State]:
    """Each takes the one penalty that does best over all folds."""

    def paths(k: int) -> Floats:
        rows = widen(bases[k], views.all[k].fitted(MOST_ROWS))
        return _paths(rows, _term_sizes(bases[k], rows.z.shape[1]))

    fitted = views.map(paths, range(len(bases)))
    losses = np.zeros((2, len(PENALTIES)))
    for path, view, basis in zip(fitted, views.folds, bases, strict=False):
        rows = widen(basis, view.scored)
        losses += rows.weight @ (rows.z @ path[:, 1:] + path[:, :1] - rows.target[:, None]) ** 2
    chosen = [path[[0, 1], :, losses.argmin(axis=1)] for path in fitted]
    return [{"intercepts": both[:, 0].copy(), "slopes": both[:, 1:].T.copy()} for both in chosen]


def _term_sizes(basis: State, count: int) -> Floats:
    sizes = np.ones((2, count))
    sizes[0, basis["inputs"][: basis["lines"]]] = 0  # the encoded twins of the straight lines
    sizes[:, count - basis["ramps"] :] = [[0], [RAMP_SIZE]]
    return sizes


def _paths(rows: Rows, sizes: Floats) -> Floats:
    """(2, intercept and slopes, penalties)."""
    middle = np.average(rows.z, axis=0, weights=rows.weight)
    level = np.average(rows.target, weights=rows.weight)
    root = np.sqrt(rows.weight)
    design = (rows.z - middle) * root[:, None]
    gram, right = design.T @ design, ((rows.target - level) * root) @ design
    paths = np.zeros((len(sizes), 1 + len(right), len(PENALTIES)))
    for path, size in zip(paths, sizes, strict=True):
        values, vectors = np.linalg.eigh(gram * size * size[:, None])
        vectors *= size[:, None]
        path[1:] = vectors @ ((right @ vectors)[:, None] / (np.abs(values)[:, None] + PENALTIES))
        path[0] = level - middle @ path[1:]
    return paths
