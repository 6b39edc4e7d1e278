"""Conformal ranks, in exact fractions: floating point moves them by one."""

from fractions import Fraction
from math import ceil, floor

HALF = Fraction(1, 2)


def exact(share: float) -> Fraction:
    """The decimal that the user wrote: 0.9 is nine tenths."""
    return Fraction(repr(share))


def tails(level: float) -> tuple[Fraction, Fraction]:
    """The two quantiles that bound a central interval."""
    lower = (1 - exact(level)) / 2
    return lower, 1 - lower


def rank(count: int, share: Fraction) -> int:
    """Which of `count` sorted scores, from 1, is the quantile. It rounds away from the middle."""
    place = (count + 1) * share
    return floor(place) if share < HALF else ceil(place)


def rows_needed(share: Fraction) -> int:
    """The fewest scores whose ranks reach this quantile."""
    return ceil(1 / min(share, 1 - share)) - 1


def max_level(count: int) -> float:
    """The highest level that `count` scores support, rounded down so that it is accepted."""
    return floor(Fraction(count - 1, count + 1) * 10**9) / 10**9
