import numpy as np

from app.stats.folds import rolling_folds, shuffled_folds


def test_every_row_is_scored_once_and_units_stay_together(rng):
    units = rng.integers(40, size=300)
    folds = shuffled_folds(units, rng)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(300))
    assert not any(set(units[fold.train]) & set(units[fold.test]) for fold in folds)


def test_rolling_folds_score_only_later_rows_of_other_groups(rng):
    time, groups = rng.integers(50, size=600), rng.integers(30, size=600)
    for fold in rolling_folds(time, 0.3, None, rng) + rolling_folds(time, 0.3, groups, rng):
        assert time[fold.train].max() < time[fold.test].min()
    for fold in rolling_folds(time, 0.3, groups, rng):
        assert not set(groups[fold.train]) & set(groups[fold.test])
