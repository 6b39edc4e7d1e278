"""NIST's certified least-squares problems."""

import json

import numpy as np
import pytest

WITH_INTERCEPT = ["Norris", "Pontius", "Filip", "Longley", *(f"Wampler{k}" for k in range(1, 6))]


@pytest.mark.parametrize("name", WITH_INTERCEPT)
def test_every_coefficient_has_five_digits(calls, public_data, name):
    certified = json.loads((public_data / "nist/certified.json").read_text())[name]
    *x, y = np.loadtxt(public_data / f"nist/{name}.csv", delimiter=",", skiprows=1).T
    if len(x) == 1:
        x = [x[0] ** power for power in range(1, certified["degree"] + 1)]
    card = calls.train({f"x{j}": cells for j, cells in enumerate(x)} | {"y": y}, method="ols")
    estimates = [coefficient["estimate"] for coefficient in card["coefficients"]]
    assert estimates == pytest.approx(certified["estimates"], rel=1e-5, abs=0)
