"""Compile every kernel that serving uses, or load it from disk, before a request needs it."""

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.flexible.trees import Tree, pack_each, walk
from app.fitted.inputs import Inputs
from app.fitted.knots import UNIT_SCORES
from app.fitted.linear import QuantileLines
from app.fitted.model import settle
from app.tables import Column

_ROW = np.zeros((1, 1))
_VALUE = np.zeros(1)
_NONE = np.zeros(0, dtype=np.int64)
_FRAME = {
    "points": _VALUE,
    "codes": _VALUE,
    "starts": np.arange(2),
    "is_label": np.zeros(1, dtype=bool),
    "gappy": _NONE,
    "voids": np.zeros((1, 1, 2)),
    "spreads": _VALUE,
    "effects": _VALUE,
    "powered": False,
    "trend": {},
} | dict.fromkeys(("origin", "unit", "centre", "spread", "typical_weight"), 1.0)


def compile_kernels() -> None:
    _compile_linear()
    frame = Frame(_FRAME)
    stump = pack_each([Tree(_NONE, _VALUE[:0], _NONE, _NONE, _VALUE)] * 2)
    knots = frame.restore(_ROW, walk(stump, frame.encode(_ROW)))
    estimate = frame.estimate(_ROW, _VALUE, _VALUE, knots, UNIT_SCORES)
    estimate.pi.outcomes(_ROW)
    estimate.pi.positions(_VALUE)


def _compile_linear() -> None:
    flags, _ = Inputs.learn([Column("x", "number", [])], _ROW).screen(_ROW)
    layout = {"starts": np.array([1, 3]), "centre": _VALUE, "scale": _VALUE}
    table, ones = np.zeros((3, 4)), np.ones(2)
    fit = {"layout": layout, "table": table, "robust": None, "noise": 1.0, "df": 1.0, "log": False}
    lines = QuantileLines(
        {"fit": fit, "table": table, "scores": ones, "usual": ones, "calibrated": True}
    )
    lines.estimate(_ROW, ones[:1])
    mean, ci, pi = lines.fit.estimate(_ROW, ones[:1])
    settle(mean, ci.values, pi.values, np.array([-1, 1]), table, flags[0], np.empty((5, 1)))
