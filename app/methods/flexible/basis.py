"""The terms that the linear learner and the network get besides the encoded inputs."""

from itertools import pairwise

import numpy as np

from app.fitted.flexible.smooth import expand
from app.methods.flexible.scales import spread_of
from app.methods.flexible.views import View
from app.stats.arrays import Floats, State

BASIS_ROWS = 20_000
RAMPS = 120  # shared among the numbers
MOST_RAMPS = 16  # per number
ROWS_PER_RAMP = 20
MOST_FLAGS = 300  # shared among the labels, commonest first
FEWEST_FLAGGED = 3  # rows
REACH = 1.0  # a straight line is followed for this many of its ranges beyond the data

Term = tuple[int, float, float]  # an input, and where its ramp starts and ends; or its label, twice


def learn_basis(view: View) -> State:
    """In order: a straight line per number, the flags of labels, then short ramps per number."""
    x, is_label = view.sample.x[view.train[:BASIS_ROWS]], view.frame["is_label"]
    known = {int(j): x[~np.isnan(x[:, j]), j] for j in np.flatnonzero(~is_label)}
    numbers = {j: values for j, values in known.items() if len(np.unique(values)) > 2}
    pieces = min(RAMPS // max(len(numbers), 1), MOST_RAMPS, len(x) // ROWS_PER_RAMP)
    lines = [_line(j, values) for j, values in numbers.items()]
    flags = _flags(x, np.flatnonzero(view.sample.label_counts > 2))
    ramps = [ramp for j, values in numbers.items() for ramp in _ramps(j, values, pieces)]
    terms = np.array([(*term, 0, 1) for term in lines + flags + ramps], dtype=float).reshape(-1, 5)
    basis: State = {"inputs": terms[:, 0].astype(np.int64), "terms": terms[:, 1:].copy()}
    levels = expand(basis, x, np.empty((len(x), 0)))
    for k, j in enumerate(basis["inputs"]):
        level = levels[~np.isnan(x[:, j]), k]
        basis["terms"][k, 2:] = level.mean(), 1 / spread_of(level) if k < len(lines) else 1
    return basis | {"lines": len(lines), "ramps": len(ramps)}


def _line(j: int, values: Floats) -> Term:
    margin = REACH * np.ptp(values)
    return j, values.min() - margin, values.max() + margin


def _flags(x: Floats, labelled: Floats) -> list[Term]:
    counted = [
        (count, (int(j), float(code), float(code)))
        for j in labelled
        for code, count in enumerate(np.bincount(x[:, j].astype(np.int64)))
        if count >= FEWEST_FLAGGED
    ]
    return [term for _, term in sorted(counted, key=lambda pair: -pair[0])[:MOST_FLAGS]]


def _ramps(j: int, values: Floats, pieces: int) -> list[Term]:
    edges = np.unique(np.quantile(values, np.linspace(0, 1, pieces + 1), method="nearest"))
    return [(j, *ends) for ends in pairwise(edges)] if len(edges) > 2 else []
