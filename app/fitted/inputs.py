"""How a table's features become a predictor's inputs, and how well training supports each cell."""

from dataclasses import asdict
from typing import Self

import numpy as np

from app.fitted.calendar import cycle_inputs, cycle_values, find_cycles, weekday
from app.stats.arrays import Floats, Ints, State, kernel
from app.tables import Column

GAPS_TO_LEARN = 30  # with fewer gaps in training, a fit has not learned what a gap means
RARE_ROWS = 10
ENOUGH_ROWS = 50  # from this on, a label shapes the fit and the calibration as any other does
FAR_SHARE = 0.05  # of the training range
MISSING_LABEL = "(missing)"

# What `screen` finds in a cell.
GAP = 1  # missing, as many were in training
BLANK = 2  # missing, as few or none were
UNSEEN = 4  # a label that training lacked
RARE = 8
OUTSIDE = 16
FAR = 32  # well outside
SCARCE = 64  # a label without enough rows, rare or not
UNKNOWN = BLANK | UNSEEN


class Inputs:
    def __init__(self, state: State) -> None:
        self.state = state
        self.columns = [Column(**column) for column in state["columns"]]
        self.cycles: list[list[str]] = state["cycles"]
        self.gaps: Ints = state["gaps"]
        self.low: Floats = state["low"]
        self.high: Floats = state["high"]
        self.typical: Floats = state["typical"]  # the median, or the commonest label
        # Rows per label, one feature after another. A feature's gaps count as its last label.
        self.label_rows: Ints = state["label_rows"]
        self.label_starts: Ints = state["label_starts"]
        self._absent_weekdays = [pair for pair in state["absent_weekdays"].items() if len(pair[1])]
        self._has_cycles = any(self.cycles)

    @classmethod
    def learn(cls, columns: list[Column], values: Floats, groups: Ints | None = None) -> Self:
        typical, label_rows, cycles = [], [], []
        for column, cells in zip(columns, values.T, strict=True):
            known = cells[~np.isnan(cells)]
            if column.type == "category":
                codes = np.nan_to_num(cells, nan=len(column.categories)).astype(np.int64)
                label_rows.append(label_support(codes, len(column.categories) + 1, groups).tolist())
                typical.append(float(np.bincount(known.astype(np.int64)).argmax()))
            else:
                label_rows.append([])
                typical.append(float(np.median(known)))
            cycles.append(find_cycles(known) if column.type == "datetime" else [])
        return cls(
            {
                "columns": [asdict(column) for column in columns],
                "cycles": cycles,
                "absent_weekdays": {
                    j: np.setdiff1d(range(7), weekday(values[:, j]))
                    for j, found in enumerate(cycles)
                    if "week" in found
                },
                "gaps": np.isnan(values).sum(axis=0),
                "low": np.nanmin(values, axis=0),
                "high": np.nanmax(values, axis=0),
                "typical": np.array(typical),
                "label_rows": np.array([n for rows in label_rows for n in rows], dtype=np.int64),
                "label_starts": np.cumsum([0, *map(len, label_rows)]),
            }
        )

    def describe(self) -> list[tuple[int, str, list[str]]]:
        """Each input's feature, name and labels."""
        found = []
        for j, column in enumerate(self.columns):
            gap = [MISSING_LABEL] if column.categories and self.gaps[j] else []
            found.append((j, column.name, [*column.categories, *gap]))
            found += [(j, *more) for more in cycle_inputs(column.name, self.cycles[j])]
        return found

    def code_gaps(self, values: Floats) -> Floats:
        """For training: a missing label becomes a label of its own."""
        codes = np.array([len(column.categories) or np.nan for column in self.columns])
        needed = self.gaps[~np.isnan(codes)].any()
        return np.where(np.isnan(values), codes, values) if needed else values

    def blank(self, feature: int) -> float:
        """What stands in for an unknown value."""
        return np.nan if self.columns[feature].categories else float(self.typical[feature])

    def screen(self, values: Floats) -> tuple[Ints, int]:
        """Replace unknown values in place. Returns each cell's flags, and their union."""
        flags, raised = _screen(
            values, self.low, self.high, self.typical, self.gaps, self.label_starts, self.label_rows
        )
        for j, days in self._absent_weekdays:
            new = np.isin(weekday(values[:, j]), days) & (flags[:, j] & BLANK == 0)
            if new.any():
                values[new, j], flags[new, j], raised = self.typical[j], UNSEEN, raised | UNSEEN
        return flags, raised

    def expand(self, values: Floats) -> Floats:
        """The predictor's inputs: each feature, and after a date its cycles."""
        if not self._has_cycles:
            return values
        inputs = []
        for cells, cycles in zip(values.T, self.cycles, strict=True):
            inputs += [cells, *(cycle_values(cells, cycles) if cycles else [])]
        return np.column_stack(inputs)


def label_support(codes: Ints, size: int, clusters: Ints | None) -> Ints:
    """Each label's count of rows, or of clusters where it is confined to a few of them."""
    rows = np.bincount(codes, minlength=size)
    if clusters is None:
        return rows
    spread = clusters_per_label(codes, size, clusters)
    return np.where(spread < min(RARE_ROWS, (clusters.max() + 1) / 4), spread, rows)


def clusters_per_label(codes: Ints, size: int, clusters: Ints) -> Ints:
    pairs = np.sort(clusters * size + codes)  # many times quicker than `np.unique`
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)


@kernel()
def _screen(
    values: Floats,
    low: Floats,
    high: Floats,
    typical: Floats,
    gaps: Ints,
    label_starts: Ints,
    label_rows: Ints,
) -> tuple[Ints, int]:
    flags = np.zeros(values.shape, np.uint8)
    raised = 0
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            value, flag = values[i, j], 0
            labels = label_starts[j + 1] - label_starts[j]
            if np.isnan(value):
                flag = GAP if gaps[j] >= GAPS_TO_LEARN else BLANK
                if labels and flag == GAP:
                    values[i, j] = labels - 1
                elif not labels and flag == BLANK:
                    values[i, j] = typical[j]
            elif labels and value < 0:
                values[i, j], flag = np.nan, UNSEEN
            elif labels:
                rows = label_rows[label_starts[j] + int(value)]
                flag = SCARCE * (rows < ENOUGH_ROWS) | RARE * (rows < RARE_ROWS)
            elif value < low[j] or value > high[j]:
                far = max(low[j] - value, value - high[j]) > FAR_SHARE * (high[j] - low[j])
                flag = OUTSIDE | FAR if far else OUTSIDE
            flags[i, j] = flag
            raised |= flag
    return flags, raised
