"""How much to widen the intervals of labels that too few rows have for a fit to learn them well."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.fitted.inputs import ENOUGH_ROWS, Inputs
from app.service.trial import Errors, Trial
from app.stats.arrays import Floats, Ints
from app.stats.scores import members

_FEW_ROWS = 20  # below this, a label's own errors are too few to judge the fit by
_PLAINLY = 2.0  # standard errors
_PROBES = 40_000  # rows to estimate, over all labels
_UNCHANGED = (1.0, 0.0)


def measure_labels(
    trial: Trial, errors: Errors, final: Trial, inputs: Inputs, rng: np.random.Generator
) -> Floats | None:
    """Per label, a stretch and a shift; None if no label needs either.

    `errors` are those of `trial`. `final` is the same trial by the fit that saw its rows.
    """
    found = np.tile(_UNCHANGED, (len(inputs.label_rows), 1))
    count = np.clip(_PROBES // max((inputs.label_rows < _FEW_ROWS).sum(), 1), 4, 24)
    probe = _Probe(trial, errors, final, rng.integers(len(trial.y), size=count))
    for j, (start, end) in enumerate(pairwise(inputs.label_starts)):
        if start == end:
            continue
        own, support = found[start:end], inputs.label_rows[start:end]
        codes = trial.rows.values[:, j].astype(np.int64)
        for rows in members(codes):
            if support[codes[rows[0]]] < ENOUGH_ROWS:
                own[codes[rows[0]], 0] = errors.excess(rows)
        few = np.flatnonzero((support > 0) & (support < _FEW_ROWS))
        if len(few):
            stretch, own[few, 1] = probe.check(j, codes, few, support)
            own[few, 0] = np.maximum(own[few, 0], stretch)
    return found if (found != _UNCHANGED).any() else None


@dataclass(frozen=True)
class _Probe:
    """Gives labels to rows that lack them, to see what a fit has learned apart from their own."""

    trial: Trial
    errors: Errors
    final: Trial
    rows: Ints

    def check(self, j: int, codes: Ints, labels: Ints, support: Ints) -> tuple[Floats, Floats]:
        """The stretch and the shift of some labels of feature j.

        So few rows show at most an average effect. A label is shifted by what the fit plainly
        missed of that, and stretched by whatever else the fit claims to know of it: an effect
        that varies from row to row, or less noise than other rows have.
        """
        plain = self.final.errors(self.rows, (j, np.nan))
        named = self.final.errors(
            np.tile(self.rows, len(labels)), (j, np.repeat(labels, len(self.rows)))
        )
        learned = named.centre.reshape(len(labels), -1) - plain.centre
        scale = named.scale.reshape(len(labels), -1).mean(axis=1) * self.errors.spread
        noise = min(plain.scale.mean(), self.errors.scale[self.rows].mean()) * self.errors.spread

        missed = self._effects(j, codes, labels) - learned.mean(axis=1)
        plainly = np.abs(missed) > _PLAINLY * noise / np.sqrt(support[labels])
        # The doubt of a mean of so few rows, once for the fit and once for this check of it.
        unsure = np.sqrt(1 + 2 / np.maximum(support, 1))
        unsure = unsure[labels] / unsure[codes].mean()  # calibration allows for the average one
        needed = np.hypot(noise * unsure, learned.std(axis=1))
        return np.maximum(needed / np.maximum(scale, 1e-150), unsure), np.where(plainly, missed, 0)

    def _effects(self, j: int, codes: Ints, labels: Ints) -> Floats:
        """Each label's average miss with the label hidden; NaN where no row of it is scored."""
        rows = np.flatnonzero(np.isin(codes, labels))
        misses = self.trial.errors(rows, (j, np.nan)).miss if len(rows) else np.empty(0)
        place = np.searchsorted(labels, codes[rows])
        counts = np.bincount(place, minlength=len(labels))
        totals = np.bincount(place, misses, len(labels))
        return np.asarray(totals / np.where(counts, counts, np.nan))
