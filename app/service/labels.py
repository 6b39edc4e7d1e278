"""How much to widen the intervals of labels that too few rows have for a fit to learn them well."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.fitted.calibration import UNWIDENED, label_widening
from app.fitted.inputs import ENOUGH_ROWS, RARE, Inputs
from app.service.trial import Errors, Trial
from app.stats.arrays import Floats, Ints
from app.stats.scores import members

_FEW_ROWS = 20  # below this, a label's own errors are too few to judge the fit by
_PLAINLY = 2.0  # standard errors
_PROBES = 40_000  # rows to estimate, over all labels
_REACH = (0.08, 0.92)  # quantiles, over the probed rows


def measure_labels(
    trial: Trial, errors: Errors, final: Trial, inputs: Inputs, rng: np.random.Generator
) -> Floats | None:
    """Per label, a stretch and how far to reach down and up; None if no label needs any.

    `errors` are those of `trial`. `final` is the same trial by the fit that saw its rows.
    """
    found = np.tile(UNWIDENED, (len(inputs.label_rows), 1))
    count = np.clip(_PROBES // max((inputs.label_rows < _FEW_ROWS).sum(), 1), 4, 24)
    rare_share = (trial.rows.flags & RARE).any(axis=1).mean()
    probe = _Probe(trial, errors, final, rng.integers(len(trial.y), size=count), rare_share)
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
            stretch, own[few, 1:] = probe.check((j, inputs.typical[j]), codes, few, support)
            own[few, 0] = np.maximum(own[few, 0], stretch)
    # Where such labels are the rule, calibration allows for the usual row's already.
    by_row = label_widening(trial.rows.values, trial.rows.flags, inputs.label_starts, found)
    if by_row is not None:
        found[:, 0] = np.maximum(found[:, 0] / np.median(by_row[:, 0]), 1)
    return found if (found != UNWIDENED).any() else None


@dataclass(frozen=True)
class _Probe:
    """Gives labels to rows that lack them, to see what a fit has learned apart from their own."""

    trial: Trial
    errors: Errors
    final: Trial
    rows: Ints
    rare_share: float  # of all rows, those with a rare label in any feature

    def check(
        self, usual: tuple[int, float], codes: Ints, labels: Ints, support: Ints
    ) -> tuple[Floats, Floats]:
        """The stretch and the reach of some labels of a feature, given its `usual` label.

        So few rows show at most an average effect. A label's intervals reach as far as the fit
        plainly departs from that, and are stretched to at least the noise that other rows have.
        """
        plain = self.final.errors(self.rows, usual)
        named = self.final.errors(
            np.tile(self.rows, len(labels)), (usual[0], np.repeat(labels, len(self.rows)))
        )
        learned = named.centre.reshape(len(labels), -1) - plain.centre
        scale = named.scale.reshape(len(labels), -1).mean(axis=1) * self.errors.spread
        noise = min(plain.scale.mean(), self.errors.scale[self.rows].mean()) * self.errors.spread

        missed = self._effects(usual, codes, labels, learned.mean(axis=1))[:, None] - learned
        reach = np.quantile(missed, _REACH, axis=1)
        # The more rows have such labels, the more of their misses calibration has seen.
        chance = noise * np.sqrt(1 / support[labels] + self.rare_share)
        plainly = reach * [[-1], [1]] > _PLAINLY * chance
        # The doubt of a mean of so few rows, once for the fit and once for this check of it.
        unsure = np.sqrt(1 + 2 / support[labels])
        stretch = unsure * np.maximum(noise / np.maximum(scale, 1e-150), 1)
        return stretch, (reach * plainly).T

    def _effects(
        self, usual: tuple[int, float], codes: Ints, labels: Ints, otherwise: Floats
    ) -> Floats:
        """Each label's average miss when it is taken for the usual one, if it has scored rows."""
        rows = np.flatnonzero(np.isin(codes, labels))
        misses = self.trial.errors(rows, usual).miss if len(rows) else np.empty(0)
        place = np.searchsorted(labels, codes[rows])
        counts = np.bincount(place, minlength=len(labels))
        totals = np.bincount(place, misses, len(labels))
        return np.where(counts, totals / np.maximum(counts, 1), otherwise)
