"""The smallest states of the flexible predictors: estimating with them calls every kernel."""

import numpy as np

from app.fitted.flexible.errors import FIRST_INPUT
from app.fitted.flexible.panel import LEARNERS, SCORES
from app.fitted.flexible.smooth import HIDDEN, OUTPUTS, pack_kernel
from app.fitted.flexible.trees import NOTHING, pack_each
from app.stats.arrays import State

_ONE, _INDEX = np.ones(1), np.zeros(1, dtype=np.int64)
_NONE = _INDEX[:0]


def dummy_states() -> list[State]:
    """Each takes one input."""
    leaves = pack_each([NOTHING] * 2)
    refitted = {"trees": leaves, "residuals": np.ones(2), "scores": SCORES[:2]}
    stack = {
        "panel": _panel(leaves),
        "errors": {
            "scale": np.ones(FIRST_INPUT + 3),
            "forest": leaves,
            "overall": SCORES,
            "grid": SCORES,
            "tallies": np.ones((1, len(SCORES)), dtype=np.float32),
        },
        "weights": np.ones(len(LEARNERS)),
        "floor": 1.0,
        "blend": np.ones((len(SCORES), 4)),
        "tilt": np.ones(2),
        "piles": np.ones(2),
        "independent_rows": 1,
    }
    return [
        {"kind": "refitted_trees", "frame": _frame(), **refitted},
        {"kind": "stack", "frame": _frame(), **stack},
    ]


def _frame() -> State:
    return {
        **dict.fromkeys(("points", "codes", "spreads", "effects"), _ONE),
        **dict.fromkeys(("origin", "unit", "centre", "spread", "typical_weight"), 1.0),
        "starts": np.arange(2),
        "is_label": np.zeros(1, dtype=bool),
        "gappy": _NONE,
        "voids": np.zeros((1, 1, 2)),
        "edges": np.zeros((1, 3)),
        "powered": False,
        "trend": {},
    }


def _panel(leaves: State) -> State:
    weights = 2 * HIDDEN + (HIDDEN + 1) * (HIDDEN + OUTPUTS)
    return {
        "basis": {"inputs": _NONE, "terms": np.ones((0, 4))},
        "slopes": np.ones((1, 2)),
        "intercepts": np.ones(2),
        "boosting": leaves,
        "kernel": pack_kernel(_INDEX, _ONE, np.ones((1, 1)), _ONE),
        "extra trees": leaves,
        "forest_shape": [1, 2],
        "network": np.zeros((1, weights), dtype=np.float32),
    }
