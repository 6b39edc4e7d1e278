"""A sample as learners see it: once per fold, and once whole.

Whatever looks at the target is learned from the rows that a view fits, so its test rows stay new.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.inputs import clusters_per_label
from app.fitted.outcomes import Outcomes
from app.methods.base import Sample
from app.methods.flexible import scales
from app.stats.arrays import Floats, Ints, State, chunks
from app.stats.extremes import extreme_rows
from app.stats.folds import FOLDS

COMMON_LABEL = 40  # units; the mean of such a label tells next to nothing about one of its rows
MOST_FITTED = 400_000  # rows per fold: more would barely shrink its errors, and all folds are held
MOST_SCORED = 6000  # rows per fold that steer the fit; calibration may use more
_ALL = slice(None)

Item = TypeVar("Item")
Result = TypeVar("Result")


class Encoded(NamedTuple):
    """What a learner fits or is scored on."""

    x: Floats
    z: Floats  # `x`, encoded
    target: Floats  # on the working scale
    weight: Floats  # a typical row has 1


class Examples(NamedTuple):
    """All that growing trees takes of `Encoded`."""

    z: Floats
    target: Floats
    weight: Floats


def others(folds: Sequence[Floats], k: int) -> Floats:
    """The rows of all folds but the k-th. A lone fold has to stand in for its own others."""
    return np.concatenate([rows for j, rows in enumerate(folds) if j != k] or folds)


@dataclass(frozen=True)
class View:
    sample: Sample
    frame: State
    train: Ints  # in random order, so that the first k rows are a fair sample
    test: Ints
    label_codes: dict[int, Floats]  # per input with uncommon labels, each training row's code
    smooth_outcomes: Floats  # of the test rows, as calibration will see them

    def fitted(self, some: slice = _ALL) -> Encoded:
        rows = self._rows(self.train[some])
        for j, codes in self.label_codes.items():
            rows.z[:, j] = codes[some]
        return rows

    def examples(self) -> Examples:
        """All that `fitted` gives, in the single precision of trees: a third of its memory."""
        count, columns = len(self.train), self.fitted(slice(0)).z.shape[1]
        found = Examples(*(np.empty(s, np.float32) for s in ((count, columns), count, count)))
        for piece in chunks(count):
            _, found.z[piece], found.target[piece], found.weight[piece] = self.fitted(piece)
        return found

    @cached_property
    def scored(self) -> Encoded:
        return self._rows(self.test)

    def errors(self, centre: Floats) -> Floats:
        """The test rows' errors as calibration will see them, had each row a typical weight."""
        target = Frame(self.frame).work(self.scored.x, self.smooth_outcomes)
        return np.asarray((target - centre) * np.sqrt(self.scored.weight))

    def _rows(self, rows: Ints) -> Encoded:
        frame, x = Frame(self.frame), self.sample.x[rows]
        weight = self.sample.weight[rows] / frame.typical_weight
        return Encoded(x, frame.encode(x), frame.work(x, self.sample.y[rows]), weight)


@dataclass(frozen=True)
class Views:
    sample: Sample
    folds: list[View]
    whole: View

    @classmethod
    def of(cls, sample: Sample, may_bend: bool) -> "Views":
        """Targets that look like typing errors are left out; calibration still counts them."""
        rng = np.random.default_rng(sample.seed)
        usable = np.ones(len(sample.y), dtype=bool)
        usable[extreme_rows(sample.y)] = False

        def shuffled(rows: Ints, most: int | None = None) -> Ints:
            return rng.permutation(rows[usable[rows]] if usable[rows].any() else rows)[:most].copy()

        everything = shuffled(np.arange(len(usable)))
        viewer = _Viewer(sample, everything, may_bend, rng)
        folds = [
            viewer.view(shuffled(fold.train, MOST_FITTED), shuffled(fold.test, MOST_SCORED))
            for fold in sample.folds
        ]
        return cls(sample, folds, viewer.view(everything, everything[:0]))

    @property
    def all(self) -> list[View]:
        return [*self.folds, self.whole]

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Each item is worked on by one thread, so the results do not depend on how many run."""
        if self.sample.threads == 1:
            return [work(item) for item in items]
        with ThreadPoolExecutor(self.sample.threads) as pool:
            return list(pool.map(work, items))


class _Viewer:
    def __init__(self, sample: Sample, rows: Ints, may_bend: bool, rng: np.random.Generator):
        self.sample = sample
        self.labelled = [int(j) for j in np.flatnonzero(sample.label_counts)]
        self.part = (rng.permutation(sample.units.max() + 1) % FOLDS)[sample.units]
        self.clock = _clock(sample)
        self.smooth = Outcomes.learn(sample.y).smooth(sample.y, rng)
        # Weights describe the noise on the target's own scale, which bending would distort.
        may_bend &= bool(sample.weight.min() == sample.weight.max())
        self.target_scale = scales.target_scale(sample.y[rows], self.smooth[rows], may_bend)
        self.shared = self._frame(rows)
        self.shared_target = self._target(self.shared)
        self.shared_means = {j: self._means(j, rows, self.shared_target) for j in self.labelled}

    def view(self, train: Ints, test: Ints) -> View:
        """Shuffled folds share their scales, so that the learners of all can serve together."""
        rolling = self.sample.rolling
        frame = self._frame(train) if rolling else self.shared
        target = self._target(frame) if rolling else self.shared_target
        codes, row_codes = frame["codes"].copy(), {}
        for j in self.labelled:
            table, of_rows = self._label(j, train, target)
            codes[frame["starts"][j] : frame["starts"][j + 1]] = table
            if of_rows is not None:
                row_codes[j] = of_rows
        frame = frame | {"codes": codes}
        return View(self.sample, frame, train, test, row_codes, self.smooth[test])

    def _label(self, j: int, train: Ints, target: Floats) -> tuple[Floats, Floats | None]:
        """A code per label and, unless all are common, one per row that has not seen its target."""
        labels, shared = self._codes(j, train), self.shared_means[j]
        common = clusters_per_label(labels, len(shared), self.sample.units[train]) >= COMMON_LABEL
        table = np.where(common, shared, self._means(j, train, target))
        spread = scales.spread_of(shared[self._codes(j, _ALL)])
        if common[labels].all():
            return table / spread, None
        codes = np.empty(len(train), np.float32)
        for part in range(FOLDS):
            inside = self.part[train] == part
            means = np.where(common, shared, self._means(j, train[~inside], target))
            codes[inside] = means[labels[inside]] / spread
        return table / spread, codes

    def _codes(self, j: int, rows: Ints | slice) -> Ints:
        return self.sample.x[rows, j].astype(np.int64)

    def _means(self, j: int, rows: Ints, target: Floats) -> Floats:
        count = int(self.sample.label_counts[j])
        return scales.label_means(
            self._codes(j, rows), count, target[rows], self.sample.weight[rows]
        )

    def _target(self, frame: State) -> Floats:
        return Frame(frame).work(self.sample.x, self.sample.y)

    def _frame(self, rows: Ints) -> State:
        """A frame whose labels are all coded 0, and in which no input has an effect yet."""
        sample = self.sample
        tables, voids, spreads = [], [], []
        for j, count in enumerate(sample.label_counts):
            values = np.empty(0) if count else np.sort(sample.x[rows, j])
            values = values[~np.isnan(values)]
            tables.append((np.zeros(count),) * 2 if count else scales.number_scale(values))
            voids.append(scales.voids(values))
            spreads.append(scales.spread_of(values))
        frame = self.target_scale | {
            "points": np.concatenate([points for points, _ in tables]),
            "codes": np.concatenate([codes for _, codes in tables]),
            "starts": np.cumsum([0] + [len(codes) for _, codes in tables]),
            "is_label": sample.label_counts > 0,
            "gappy": np.flatnonzero(np.isnan(sample.x).any(axis=0)),
            "voids": np.array(voids),
            "spreads": np.array(spreads),
            "effects": np.zeros(len(spreads)),
            "edges": np.zeros((len(spreads), 3)),
            "typical_weight": float(np.median(sample.weight)),
            "trend": {},
        }
        if self.clock is not None:
            x, y, weight = sample.x[rows], sample.y[rows], sample.weight[rows]
            frame["trend"] = scales.trend(Frame(frame), self.clock, x, y, weight)
        return frame


def _clock(sample: Sample) -> int | None:
    """The finest input along which every fold scores rows that come after those that it fits."""
    if not sample.rolling:
        return None
    x = sample.x
    ordered = (sample.label_counts == 0) & ~np.isnan(x).any(axis=0)
    for fold in sample.folds:
        ordered &= x[fold.train].max(axis=0) <= x[fold.test].min(axis=0)
    distinct = {int(j): len(np.unique(x[:, j])) for j in np.flatnonzero(ordered)}
    return max((j for j in distinct if distinct[j] > FOLDS), key=distinct.__getitem__, default=None)
