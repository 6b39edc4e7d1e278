"""Compile every kernel that serving uses, or load it from disk, before a request needs it."""

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.flexible.trees import Tree, pack, walk
from app.fitted.knots import UNIT_SCORES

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
    frame = Frame(_FRAME)
    stump = pack([Tree(_NONE, _VALUE[:0], _NONE, _NONE, _VALUE)] * 2, [0, 1])
    knots = frame.restore(_ROW, walk(stump, frame.encode(_ROW)))
    estimate = frame.estimate(_ROW, _VALUE, _VALUE, knots, UNIT_SCORES)
    estimate.pi.outcomes(_ROW)
    estimate.pi.positions(_VALUE)
