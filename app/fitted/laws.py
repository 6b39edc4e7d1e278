"""How positions are distributed: as Student's t, or as a sorted table of observed ones."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from scipy import special

from app.stats.arrays import Floats, State
from app.stats.ranks import HALF, rank, rows_needed

NORMAL_DF = 1e12
LARGEST_TABLE = 50_000
_SHARES_KEPT = 32


class Shares:
    """The quantiles that a caller asks for."""

    def __init__(self, fractions: Iterable[Fraction]) -> None:
        self.fractions = tuple(fractions)
        self.sides = np.array([(share > HALF) - (share < HALF) for share in self.fractions])
        self.rows_needed = max(rows_needed(share) for share in self.fractions)


class Law(ABC):
    count: int | None = None  # the observations behind it; None where any level works

    def __init__(self) -> None:
        self._positions: dict[Shares, Floats] = {}

    def positions(self, shares: Shares) -> Floats:
        """The quantiles. They are kept, because exact fractions are slow."""
        found = self._positions.get(shares)
        if found is None:
            if len(self._positions) >= _SHARES_KEPT:
                self._positions.clear()
            found = np.array([self.quantile(share) for share in shares.fractions])
            self._positions[shares] = found
        return found

    def reaches(self, shares: Shares) -> bool:
        return self.count is None or self.count >= shares.rows_needed

    @abstractmethod
    def quantile(self, share: Fraction) -> float: ...

    @abstractmethod
    def above(self, positions: Floats) -> Floats:
        """The chance of a higher position."""


class Student(Law):
    def __init__(self, df: float) -> None:
        super().__init__()
        self.df = df

    def quantile(self, share: Fraction) -> float:
        # From the nearer tail, where a float keeps the share's digits.
        lower = float(special.stdtrit(self.df, max(float(min(share, 1 - share)), 1e-20)))
        return lower if 2 * share < 1 else -lower

    def above(self, positions: Floats) -> Floats:
        return np.asarray(special.stdtr(self.df, -positions))


class Observed(Law):
    count: int

    def __init__(self, table: Floats) -> None:
        super().__init__()
        self.table = table
        self.count = len(table)

    def quantile(self, share: Fraction) -> float:
        """An order statistic. Past the table's reach, its end is stretched as a normal tail."""
        place = rank(self.count, share)
        if 1 <= place <= self.count:
            return float(self.table[place - 1])
        end, middle = self.table[0 if place < 1 else -1], np.median(self.table)
        stretch = NORMAL.quantile(min(share, 1 - share)) / special.ndtri(1 / max(self.count + 1, 3))
        return float(middle + (end - middle) * stretch)

    def spaced(self, count: int) -> Floats:
        """So many evenly spaced quantiles."""
        return np.array([self.quantile(Fraction(k, count + 1)) for k in range(1, count + 1)])

    def above(self, positions: Floats) -> Floats:
        higher = self.count - np.searchsorted(self.table, positions, side="right")
        return np.asarray(np.clip(higher + 0.5, 1, self.count) / (self.count + 1))


NORMAL = Student(NORMAL_DF)


def student(df: float = NORMAL_DF) -> State:
    return {"df": float(df)}


def observed(positions: Floats, most: int = LARGEST_TABLE) -> State:
    """The sorted positions, or `most` of them at evenly spaced ranks."""
    table = np.sort(positions)
    if len(table) > most:
        table = table[np.arange(1, most + 1) * (len(table) + 1) // (most + 1) - 1]
    return {"table": table}


def load_law(state: State) -> Law:
    return Student(state["df"]) if "df" in state else Observed(state["table"])
