"""A loaded model: it reads rows from a table and answers questions about them."""

import math
from dataclasses import replace

import numpy as np

from app.errors import Invalid
from app.fitted.calibration import Calibration, segments
from app.fitted.forecast import Forecast
from app.fitted.inputs import FAR, Inputs
from app.fitted.knots import Estimate
from app.fitted.laws import load_law
from app.fitted.outcomes import Outcomes
from app.fitted.predictors import load_predictor
from app.fitted.questions import Question
from app.fitted.rows import Rows, check_weights, refuse_gaps
from app.stats.arrays import Floats, Ints, State, chunks, kernel
from app.stats.ranks import max_level
from app.tables import Column, Table

LARGEST_ANSWER = 1e150  # its square is still finite
ROWS_AT_ONCE = 2048
_ONE = np.ones(1)  # repeating it is quicker than `np.ones`


class Model:
    def __init__(self, state: State) -> None:
        self.state = state
        self.method: str = state["method"]
        self.level: float = state["level"]
        self.id: str | None = state["id"]
        self.target = Column(**state["target"])
        self.weight = Column(**state["weight"]) if state["weight"] else None
        # A user's own prediction has no stand-in.
        self.needs_every_value: bool = state["needs_every_value"]
        self.inputs = Inputs(state["inputs"])
        self.predictor = load_predictor(state["predictor"])
        self.ci_law = load_law(state["ci_law"])
        self.calibration = Calibration(state["calibration"], self.inputs)
        self.outcomes = Outcomes(**state["outcomes"] or {})
        self.floor: float = -LARGEST_ANSWER if state["floor"] is None else state["floor"]
        self.ceiling: float = LARGEST_ANSWER if state["ceiling"] is None else state["ceiling"]
        counts = [law.count for law in (self.ci_law, self.calibration.laws[0]) if law.count]
        self.support = min(counts, default=None)  # calibration rows or resamples
        # The least and greatest outcome of a row inside the training range, then of one outside.
        self._learned = np.column_stack(self.outcomes.limits(np.array([False, True])))
        floor, ceiling = self.floor, self.ceiling
        if self.outcomes.whole:
            floor, ceiling = float(math.ceil(floor)), float(math.floor(ceiling))
        self._limits = self._learned.clip(floor, ceiling)

    @property
    def max_level(self) -> float | None:
        return None if self.support is None else max_level(self.support)

    def read(self, table: Table) -> Rows:
        return self.rows(*self.read_values(table))

    def read_values(
        self, table: Table, numbers: Ints | None = None, segmented: bool = True
    ) -> tuple[Floats, Floats | None, Ints | None]:
        """The features, weights and segments of every row, or of the rows with these numbers."""
        some = slice(None) if numbers is None else numbers
        values, weight, segment = table.values(self.inputs.columns)[some], None, None
        if self.needs_every_value:
            refuse_gaps(self.inputs.columns[0], values[:, 0], numbers)
        if self.weight:
            weight = check_weights(self.weight, table.values([self.weight])[some, 0], numbers)
        if segmented and (by := self.calibration.by):
            segment = segments(self.calibration.segment_of, table.values([by])[some, 0])
        return values, weight, segment

    def with_markers(self, column: Column) -> Column:
        """A column that training did not read, given the `missing` markers that it was told."""
        return replace(column, missing=column.missing + self.target.missing)

    def rows(self, values: Floats, weight: Floats | None, segment: Ints | None) -> Rows:
        """Rows from their features' values, which are changed in place."""
        flags, raised = self.inputs.screen(values)
        weight = _ONE.repeat(len(values)) if weight is None else weight / self.state["weight_unit"]
        return Rows(values, flags, raised, weight, segment)

    def check_reach(self, question: Question) -> None:
        if self.support is not None:
            check_reach(self.support, question)

    def answer(self, rows: Rows, question: Question) -> Floats:
        """A (names, rows) array, in the order of `question.names`."""
        self.check_reach(question)
        count = len(rows.values)
        if 0 < count <= ROWS_AT_ONCE:
            return self._answer_at_once(rows, question)
        found = np.empty((len(question.names), count))
        for piece in chunks(count, ROWS_AT_ONCE):
            found[:, piece] = self._answer_at_once(rows.take(piece), question)
        return found

    # Absurd inputs overflow; `settle` turns the results into the widest finite bounds.
    @np.errstate(all="ignore")
    def _answer_at_once(self, rows: Rows, question: Question) -> Floats:
        estimate = self.predictor.estimate(self.inputs.expand(rows.values), rows.weight)
        return self.answer_from(estimate, rows, question)

    def answer_from(self, estimate: Estimate, rows: Rows, question: Question) -> Floats:
        forecast = self.calibration.forecast(estimate, rows)
        ci = forecast.ci.outcomes(self.ci_law.positions(question.ci))
        quantiles = self.outcomes.round(forecast.quantiles(question.pi), forecast.mean)
        far = np.zeros(len(ci), np.uint8)
        if rows.raised & FAR:
            far[(rows.flags & FAR).any(axis=1)] = 1
        found = np.empty((len(question.names), len(ci)))
        settle(forecast.mean, ci, quantiles, question.pi.sides, self._limits, far, found)
        if thresholds := question.thresholds:
            found[-len(thresholds) :] = [self._chance(forecast, far, each) for each in thresholds]
        return found

    def _chance(self, forecast: Forecast, far: Ints, threshold: float) -> Floats:
        """That of each row's outcome being above the threshold."""
        if not self.floor <= threshold < self.ceiling:
            return np.full(len(far), float(threshold < self.floor))
        # A learned limit settles a chance only as far as the calibration rows can.
        least, most = self._learned[far].T
        edge = self.outcomes.edge(threshold)
        if self._learned[0, 0] <= threshold < self._learned[0, 1]:
            edge = np.clip(edge, *self.calibration.pile_edges)
        edges = np.where(threshold >= most, LARGEST_ANSWER, edge)
        edges[threshold < least] = -LARGEST_ANSWER
        return np.nan_to_num(forecast.above(edges), nan=0.5)


def check_reach(count: int, question: Question) -> None:
    needed = question.pi.rows_needed
    if count < needed:
        raise Invalid(
            "level_too_high",
            f"That level or quantile needs {needed} calibration rows or resamples, and there are "
            f"{count}. Ask for a level up to {max_level(max(count, 1))}, or train with more.",
            rows_needed=needed,
        )


@kernel()
def settle(
    mean: Floats,
    ci: Floats,
    quantiles: Floats,
    sides: Ints,
    limits: Floats,
    far: Ints,
    found: Floats,
) -> None:
    """Write the mean, its interval and the quantiles: finite, in order and within the limits."""
    for i in range(len(mean)):
        least, most = limits[far[i], 0], limits[far[i], 1]
        centre = _within(mean[i], 0, least, most)
        found[0, i] = centre
        found[1, i] = _within(ci[i, 0], -1, least, centre)
        found[2, i] = _within(ci[i, 1], 1, centre, most)
        for k in range(len(sides)):
            found[3 + k, i] = _within(quantiles[i, k], sides[k], least, most)


@kernel(inline="always")
def _within(value: float, side: int, least: float, most: float) -> float:
    return min(max(value if np.isfinite(value) else side * LARGEST_ANSWER, least), most)
