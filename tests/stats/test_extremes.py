import numpy as np
import pytest

from app.stats.extremes import extreme_rows

REAL_TARGETS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "lognormal": lambda rng, n: rng.lognormal(0, 2, n),
    "pareto": lambda rng, n: rng.pareto(1.2, n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "mostly zero": lambda rng, n: rng.lognormal(5, 1.5, n) * (rng.random(n) < 0.03),
    "rare events": lambda rng, n: (rng.random(n) < 0.01) * 1.0,
    "two kinds": lambda rng, n: rng.normal(size=n) + 100 * (rng.random(n) < 0.1),
}


@pytest.mark.parametrize("kind", REAL_TARGETS)
@pytest.mark.parametrize("count", [100, 2000])
def test_real_tails_are_seldom_suspected(rng, kind, count):
    flagged = [len(extreme_rows(REAL_TARGETS[kind](rng, count))) > 0 for _ in range(300)]
    assert np.mean(flagged) <= 0.01


@pytest.mark.parametrize("typos", [[999999], [1500], [-9999, 15000], [999999] * 5])
def test_typos_are_found_in_any_units(rng, typos):
    y = np.append(typos, rng.uniform(100, 200, 600))
    for scaled in (y, 5 - y * 1e-9):
        assert extreme_rows(scaled).tolist() == list(range(len(typos)))


def test_a_typo_is_found_among_few_rows(rng):
    assert extreme_rows(np.append(rng.normal(150, 10, 19), 999999)).tolist() == [19]


@pytest.mark.parametrize("y", [[], [1], [2, 2, 2], [1, 2, 1e9]])
def test_next_to_no_rows_give_no_suspects(y):
    assert len(extreme_rows(np.array([0, *y], dtype=float))) == 0
