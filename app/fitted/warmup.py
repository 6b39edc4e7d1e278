"""Compile every kernel that serving uses, or load it from disk, before a request needs it."""

import numpy as np

from app.fitted.calibration import label_widening
from app.fitted.flexible.dummies import dummy_states
from app.fitted.inputs import Inputs
from app.fitted.linear import QuantileLines
from app.fitted.model import settle
from app.fitted.predictors import load_predictor
from app.tables import Column

_ROW = np.zeros((1, 1))
_VALUE = np.zeros(1)


def compile_kernels() -> None:
    _compile_linear()
    for state in dummy_states():
        estimate = load_predictor(state).estimate(_ROW, np.ones(1))
    estimate.pi.outcomes(_VALUE)
    estimate.pi.positions(_VALUE)


def _compile_linear() -> None:
    flags, _ = Inputs.learn([Column("x", "number", [])], _ROW).screen(_ROW)
    label_widening(_ROW, flags, np.zeros(2, np.int64), np.ones((1, 3)))
    layout = {"starts": np.array([1, 3]), "centre": _VALUE, "scale": _VALUE}
    table, ones = np.zeros((3, 4)), np.ones(2)
    fit = {
        "layout": layout,
        "table": table,
        "robust": None,
        "noise": 1.0,
        "related": 1.0,
        "df": 1.0,
        "log": False,
    }
    lines = QuantileLines(
        {"fit": fit, "table": table, "scores": ones, "usual": ones, "calibrated": True}
    )
    lines.estimate(_ROW, ones[:1])
    mean, ci, pi = lines.fit.estimate(_ROW, ones[:1])
    settle(mean, ci.values, pi.values, np.array([-1, 1]), table, flags[0], np.empty((5, 1)))
