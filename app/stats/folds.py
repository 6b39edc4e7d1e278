"""Which rows are fitted and which are scored, so that scored rows are really new."""

from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints

FOLDS = 5


class Fold(NamedTuple):
    train: Ints
    test: Ints


def shuffled_folds(units: Ints, rng: np.random.Generator) -> list[Fold]:
    """Every row is scored once. Rows of one unit share a fold."""
    fold = _deal(units, rng)
    folds = [Fold(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]
    return _usable(folds)


def rolling_folds(
    time: Floats, start: float, groups: Ints | None, rng: np.random.Generator
) -> list[Fold]:
    """Each fold fits the rows up to an origin and scores those that follow, each row once.

    The first fold fits the share `start` of the rows. With `groups`, the scored rows also come
    from groups that the fold did not fit.
    """
    origins = np.quantile(time, np.linspace(start, 1, FOLDS + 1), method="lower")
    dealt = None if groups is None else _deal(groups, rng)
    folds = []
    for k in range(FOLDS):
        train, test = time <= origins[k], time > origins[k]
        if dealt is None:
            test &= time <= origins[k + 1]
        else:
            train, test = train & (dealt != k), test & (dealt == k)
        folds.append(Fold(np.flatnonzero(train), np.flatnonzero(test)))
    return _usable(folds)


def _deal(units: Ints, rng: np.random.Generator) -> Ints:
    return np.take(rng.permutation(units.max() + 1) % FOLDS, units)


def _usable(folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if len(fold.train) and len(fold.test)]
