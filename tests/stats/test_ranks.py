import numpy as np
import pytest

from app.fitted.laws import Observed, observed
from app.stats.ranks import exact, max_level, rank, rows_needed, tails


@pytest.mark.parametrize(("count", "share", "place"), [(9, 0.9, 9), (74, 0.68, 51), (99, 0.55, 55)])
def test_ranks_are_exact(count, share, place):
    assert Observed(np.arange(1.0, count + 1)).quantile(exact(share)) == place


def test_the_highest_level_is_the_one_whose_ranks_are_the_ends():
    for count in range(2, 500):
        lower, upper = tails(max_level(count))
        assert (rank(count, lower), rank(count, upper)) == (1, count)
        assert rows_needed(lower) == count


def test_a_thinned_table_keeps_its_quantiles(rng):
    positions = rng.normal(size=20_000)
    thin = Observed(observed(positions, most=999)["table"])
    assert thin.quantile(exact(0.95)) == pytest.approx(np.quantile(positions, 0.95), abs=0.002)
