"""How positions are distributed: as Student's t, or as a sorted table of observed ones."""

from fractions import Fraction

import numpy as np
from scipy import special

from app.stats.arrays import Floats, State
from app.stats.ranks import rank

NORMAL_DF = 1e12


class Student:
    count = None  # any level works

    def __init__(self, df: float) -> None:
        self.df = df

    def quantile(self, share: Fraction) -> float:
        # From the nearer tail, where a float keeps the share's digits.
        lower = float(special.stdtrit(self.df, max(float(min(share, 1 - share)), 1e-20)))
        return lower if 2 * share < 1 else -lower

    def above(self, positions: Floats) -> Floats:
        return np.asarray(special.stdtr(self.df, -positions))


class Observed:
    def __init__(self, table: Floats) -> None:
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

    def above(self, positions: Floats) -> Floats:
        higher = self.count - np.searchsorted(self.table, positions, side="right")
        return np.asarray(np.clip(higher + 0.5, 1, self.count) / (self.count + 1))


Law = Student | Observed
NORMAL = Student(NORMAL_DF)


def student(df: float = NORMAL_DF) -> State:
    return {"df": float(df)}


def observed(positions: Floats) -> State:
    return {"table": np.sort(positions)}


def load_law(state: State) -> Law:
    return Student(state["df"]) if "df" in state else Observed(state["table"])
