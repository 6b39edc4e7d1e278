"""What a caller asks of each row, and the names of the answers."""

from functools import lru_cache

import numpy as np

from app.fitted.laws import Shares
from app.stats.ranks import exact, tails

FIVE_NUMBERS = ("mean", "ci_lower", "ci_upper", "pi_lower", "pi_upper")
Numbers = tuple[float, ...]


class Question:
    def __init__(self, level: float, levels: Numbers, quantiles: Numbers, thresholds: Numbers):
        self.level = level
        self.thresholds = thresholds
        self.ci = Shares(tails(level))
        bounds = [share for each in (level, *levels) for share in tails(each)]
        self.pi = Shares([*bounds, *map(exact, quantiles)])
        self.names = [
            *FIVE_NUMBERS,
            *(f"pi_{side}_{_shortest(each)}" for each in levels for side in ("lower", "upper")),
            *(f"quantile_{_shortest(share)}" for share in quantiles),
            *(f"p_above_{_shortest(value)}" for value in thresholds),
        ]


@lru_cache(maxsize=256)
def ask(
    level: float, levels: Numbers = (), quantiles: Numbers = (), thresholds: Numbers = ()
) -> Question:
    """Equal questions are one object, so that each law works out their ranks once."""
    return Question(level, levels, quantiles, thresholds)


def is_result_name(name: str) -> bool:
    added = ("pi_lower_", "pi_upper_", "quantile_", "p_above_")
    return name in (*FIVE_NUMBERS, "warnings") or name.startswith(added)


def _shortest(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")
