"""Targets so far past all others that they look like typing errors, not like a heavy tail."""

import numpy as np

from app.stats.arrays import Floats, Ints

TAIL_ROWS = 20  # how heavy the tail is, is read from this many values behind the suspects
FEWEST_TAIL_ROWS = 4
SLIPS = 3  # this many values may be slips of the hand
SLIP_JUMP = 6.0
CODE_SHARE = 0.01  # this share may be a code such as 999999, if it is much farther out
CODE_JUMP = 100.0
SURPRISE = 8.0  # a Pareto tail jumps by this many of its mean log steps once in 3,000 tables


def extreme_rows(y: Floats) -> Ints:
    """The rows, in order, whose distance from the median jumps past what the tail explains."""
    distance = np.abs(y - np.median(y))
    most = max(SLIPS, int(CODE_SHARE * len(y)))
    farthest = np.sort(distance[distance > 0])[::-1][: most + TAIL_ROWS + 1]
    jumps = -np.diff(np.log(farthest))
    steps = jumps * np.arange(1, len(farthest))  # alike in size along a Pareto tail (Hill)
    for count in np.flatnonzero(jumps[:most] > np.log(SLIP_JUMP))[::-1] + 1:
        tail = steps[count : count + min(TAIL_ROWS, len(y) // 4)]
        plausible = count <= SLIPS or jumps[count - 1] > np.log(CODE_JUMP)
        if plausible and len(tail) >= FEWEST_TAIL_ROWS:
            margin = SURPRISE * (1 + FEWEST_TAIL_ROWS / len(tail))
            if steps[count - 1] > margin * tail.mean():
                return np.flatnonzero(distance >= farthest[count - 1])
    return np.empty(0, dtype=np.int64)
