"""The use cases through HTTP, with tables as dicts of columns."""

import uuid

import numpy as np

from benchmarks.local import as_lists

FIVE = ["mean", "ci_lower", "ci_upper", "pi_lower", "pi_upper"]


class Refused(Exception):
    def __init__(self, response):
        super().__init__(response.text)
        self.status = response.status_code
        self.problem = response.json()


class Answer(dict):
    """The result's columns as arrays, and its warnings by code."""

    def __init__(self, reply):
        super().__init__({name: np.array(cells) for name, cells in reply["predictions"].items()})
        self.warnings = by_code(reply)
        self.width = self["pi_upper"] - self["pi_lower"]
        self.ci_width = self["ci_upper"] - self["ci_lower"]

    def holds(self, y):
        return (self["pi_lower"] <= y) & (y <= self["pi_upper"])


class Calls:
    """Every call is about one model, of its own name. The target is `y`, and the level 0.9."""

    def __init__(self, client):
        self.client = client
        self.name = f"m{uuid.uuid4().hex}"

    def train(self, columns, **options):
        return self._post("/train", columns, {"target": "y", "level": 0.9} | options)

    def predict(self, columns, **options):
        return Answer(self._post("/predict", columns, options))

    def evaluate(self, columns, **options):
        return self._post("/evaluate", columns, options)

    def recalibrate(self, columns, **options):
        return self._post("/recalibrate", columns, options)

    def _post(self, path, columns, options):
        body = {"model": self.name, "columns": as_lists(columns)} | options
        response = self.client.post(path, json=body)
        if not response.is_success:
            raise Refused(response)
        return response.json()


def by_code(reply):
    return {warning["code"]: warning for warning in reply["warnings"]}


def refusal(call, *arguments, **options):
    """The problem of a call that must get a 422."""
    try:
        call(*arguments, **options)
    except Refused as refused:
        assert refused.status == 422
        return refused.problem
    raise AssertionError("The call was accepted.")


def line(rng, count, slope=10, noise=2):
    x = rng.uniform(0, 10, count)
    return {"x": x, "y": slope * x + rng.normal(0, noise, count)}


def rows_of(columns, index):
    return {name: np.asarray(cells)[index] for name, cells in columns.items()}
