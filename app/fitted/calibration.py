"""What held-out errors showed, applied to a predictor's estimate.

A row follows its segment's law. Where the data barely supports it, other distributions join in,
and can only widen its intervals.
"""

import numpy as np

from app.fitted import reshaping
from app.fitted.forecast import Forecast, Part
from app.fitted.inputs import GAP, SCARCE, UNKNOWN, Inputs
from app.fitted.knots import Estimate, Knots, around
from app.fitted.laws import load_law
from app.fitted.rows import Rows
from app.stats.arrays import Floats, Ints, State, kernel
from app.tables import Column

_ALL = slice(None)
UNWIDENED = np.array([1.0, 0.0, 0.0])  # a label's stretch, and its reach down and up
# Further unknown values matter when they move the mean by this share of a typical error.
_MATTERS = 0.25


class Calibration:
    def __init__(self, state: State, inputs: Inputs) -> None:
        self.inputs = inputs
        self.laws = [load_law(law) for law in state["laws"]]  # pooled, then per segment
        self.by = Column(**state["by"]) if state["by"] else None
        self.segment_of: Ints = state["segment_of"]  # per label; then missing, then unseen
        self.bias: Floats | None = state["bias"]  # per law: a shift and its standard error
        self.blank_laws = [load_law(law) for law in state["blank_laws"]]
        # Per feature, what its real value adds to a blanked row's mean: average and deviation.
        self.blank_shift: Floats = state["blank_shift"]
        self.doubt: Floats = state["doubt"]
        self.gap_laws = [load_law(law) if law else None for law in state["gap_laws"]]
        self.spread = load_law(state["spread"])  # of the targets, from a row that is all blanks
        self.typical_error: float = state["typical_error"]
        self.target_deviation: float = state["target_deviation"]
        self.labels: Floats | None = state["labels"]  # per label: stretch, down, up
        self.pile_edges: Floats = state["pile_edges"]  # see `app.service.piles`
        self._widening = UNKNOWN | (GAP if any(self.gap_laws) else 0)

    def forecast(self, estimate: Estimate, rows: Rows) -> Forecast:
        if self.bias is not None:
            estimate = corrected(estimate, self.bias, rows.segment)
        by_label = None
        if self.labels is not None and rows.raised & SCARCE:
            by_label = label_widening(
                rows.values, rows.flags, self.inputs.label_starts, self.labels
            )
        if by_label is None and not rows.raised & self._widening:
            return Forecast(estimate.mean, estimate.ci, self._own(estimate.pi, rows.segment), [])
        mean, ci, pi = reshaping.moved(estimate, (rows.flags & UNKNOWN > 0) @ self.blank_shift)
        doubt = np.zeros(len(mean))
        own = self._own(pi, rows.segment) + self._unknown(pi, rows, doubt)
        if pi.log:  # the average of an unknown ratio lies above its median
            mean, ci, _ = reshaping.moved(Estimate(mean, ci, pi), doubt**2 / 2)
        wider = own + self._gaps(pi, rows)
        if by_label is not None:
            wider += self._labels(pi, rows, by_label)
            doubt += (by_label[:, 2] - by_label[:, 1]) / 2
        doubted = doubt.nonzero()[0]
        values = ci.values.copy()
        values[doubted] = reshaping.blurred(reshaping.take(ci, doubted), doubt[doubted]).values
        return Forecast(mean, ci._replace(values=values), own, wider)

    def _own(self, knots: Knots, segment: Ints | None) -> list[Part]:
        if segment is None:
            return [Part(_ALL, knots, self.laws[0])]
        members = [(k, (segment == k).nonzero()[0]) for k in np.unique(segment).tolist()]
        return [Part(rows, reshaping.take(knots, rows), self.laws[k]) for k, rows in members]

    def _unknown(self, knots: Knots, rows: Rows, doubt: Floats) -> list[Part]:
        """Rows with a blank or a new label, the gravest last. Adds to `doubt` about the mean."""
        parts = []
        largest = np.zeros(len(doubt))
        for j, index in sorted(rows.flagged(UNKNOWN), key=lambda found: self.doubt[found[0]]):
            centre, scale = reshaping.centre_and_scale(reshaping.take(knots, index))
            blanked = around(centre, blanked_scale(scale, self.doubt[j]), knots.log)
            parts.append(Part(index, blanked, self.blank_laws[j]))
            doubt[index] += self.doubt[j]
            largest[index] = np.maximum(largest[index], self.doubt[j])
        several = (doubt - largest > _MATTERS * self.typical_error).nonzero()[0]
        if len(several):
            centre = reshaping.centre_and_scale(reshaping.take(knots, several))[0]
            width = self.target_deviation
            parts.append(Part(several, around(centre, width, knots.log), self.spread))
            doubt[several] = np.maximum(np.minimum(doubt[several], width), largest[several])
        return parts

    def _gaps(self, knots: Knots, rows: Rows) -> list[Part]:
        return [
            Part(index, reshaping.take(knots, index), law)
            for j, index in rows.flagged(GAP & self._widening)
            if (law := self.gap_laws[j])
        ]

    def _labels(self, knots: Knots, rows: Rows, widening: Floats) -> list[Part]:
        """A poorly learned label stretches a row's intervals, and extends them toward its rows."""
        index = (widening != UNWIDENED).any(axis=1).nonzero()[0]
        stretch, down, up = widening[index].T
        wide = reshaping.stretched(reshaping.take(knots, index), stretch)
        segment = None if rows.segment is None else rows.segment[index]
        return [
            part._replace(rows=index[part.rows])
            for shift in (up, down)
            for part in self._own(reshaping.shifted(wide, shift), segment)
        ]


@kernel()
def label_widening(values: Floats, flags: Ints, label_starts: Ints, table: Floats) -> Floats | None:
    """Each row's greatest stretch and its furthest reach down and up; None if no row has any."""
    found, some = np.empty((len(values), 3)), False
    for i in range(len(values)):
        stretch, down, up = 1.0, 0.0, 0.0
        for j in range(values.shape[1]):
            if flags[i, j] & SCARCE:
                own = table[label_starts[j] + int(values[i, j])]
                stretch, down, up = max(stretch, own[0]), min(down, own[1]), max(up, own[2])
        found[i] = stretch, down, up
        some |= stretch > 1 or down < up
    return found if some else None


def corrected(estimate: Estimate, bias: Floats, segment: Ints | None) -> Estimate:
    """The estimate with its measured bias removed, and the doubt about that bias in its CI."""
    shift, error = bias[np.zeros(len(estimate.mean), np.int64) if segment is None else segment].T
    estimate = reshaping.moved(estimate, shift)
    return estimate._replace(ci=reshaping.blurred(estimate.ci, error))


def blanked_scale(scale: Floats, doubt: float) -> Floats:
    """The scale of a row's error when a feature is unknown: its noise, and that feature's part."""
    return np.asarray(np.maximum(np.hypot(scale, doubt), 1e-150))


def segments(segment_of: Ints, codes: Floats) -> Ints:
    """The law of each row, from its label in the `by` column."""
    return np.take(segment_of, np.where(np.isnan(codes), -2, codes).astype(np.int64))
