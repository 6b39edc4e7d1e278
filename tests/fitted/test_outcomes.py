import numpy as np
from scipy import stats

from app.fitted.outcomes import Outcomes


def test_smoothing_breaks_ties_and_the_limits_undo_it(rng):
    y = rng.normal(1, 1, 1000).clip(0, 2.5)
    outcomes = Outcomes.learn(y)
    smoothed = outcomes.smooth(y, rng)
    assert (outcomes.lowest, outcomes.highest, outcomes.whole) == (0, 2.5, False)
    assert len(np.unique(smoothed)) == len(y)
    assert (smoothed.clip(*outcomes.limits(np.array(False))) == y).all()


def test_rounded_bounds_of_counts_keep_their_level(rng):
    coverage = []
    for rate in np.geomspace(0.05, 50, 60):
        y = rng.poisson(rate, 4000).astype(float)
        outcomes = Outcomes.learn(y)
        bounds = np.quantile(outcomes.smooth(y, rng), [0.05, 0.95])
        lower, upper = outcomes.round(bounds[None], np.array([rate]))[0]
        coverage.append(np.ptp(stats.poisson.cdf([lower - 1, upper], rate)))
    assert min(coverage) >= 0.89
    assert np.mean(coverage) >= 0.92
