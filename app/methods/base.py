"""What every method is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from app.fitted.knots import Estimate
from app.fitted.laws import student
from app.stats.arrays import Floats, Ints, State
from app.stats.folds import Fold


@dataclass(frozen=True)
class Sample:
    """The training rows, as numbers."""

    x: Floats  # (rows, inputs), C order; a number may be NaN; a label is its code
    y: Floats
    weight: Floats  # noise variance goes as 1/weight; all ones when the user gave none
    names: list[str]  # of the inputs
    labels: list[list[str]]  # per input, its labels by code; empty for a number
    units: Ints  # rows with one code (a group, or copies of a row) are never split
    clusters: Ints | None  # with `group` or `time`: rows with one code have related errors
    folds: list[Fold]
    rolling: bool  # the folds fit the past and score the future, so none has seen the latest rows
    seed: int
    weight_unit: float = 1.0  # the user's weights were divided by this, their mean
    threads: int = 1
    progress: Callable[[float], None] = lambda share: None

    @cached_property
    def label_counts(self) -> Ints:
        return np.array([len(labels) for labels in self.labels], dtype=np.int64)

    @property
    def stretches(self) -> Ints | None:
        """The clusters, where they are successive stretches of time and not groups."""
        return self.clusters if self.rolling and self.clusters is not self.units else None

    @property
    def independent(self) -> Ints:
        """Rows with different codes have unrelated errors."""
        return self.units if self.clusters is None else self.clusters

    @cached_property
    def fold_of(self) -> Ints:
        """The fold that scores each row; -1 where none does."""
        found = np.full(len(self.y), -1)
        for k, fold in enumerate(self.folds):
            found[fold.test] = k
        return found


# `held_out(rows, x)` estimates those training rows as a fit that never saw them would. `x` is
# their inputs, perhaps with one blanked: a number set to its median, a label to NaN.
HeldOut = Callable[[Ints, Floats], Estimate]

UNCALIBRATED = "None: these are the fitted quantiles as they are, which tend to cover too little."


@dataclass(frozen=True)
class Fit:
    predictor: State  # `kind` names its class in `app.fitted.predictors`
    held_out: HeldOut
    ci_guarantee: str
    pi_guarantee: str | None = None  # None: the one that every calibrated method has
    pi_law: State | None = None  # None: calibrate on held-out positions
    ci_law: State = field(default_factory=student)
    knows_rare_labels: bool = False  # its own intervals allow for how few rows a label has
    card: dict[str, Any] = field(default_factory=dict)  # coefficients, learners, ...
    redundant: list[str] = field(default_factory=list)  # names of terms that add nothing
    idle: list[int] = field(default_factory=list)  # inputs whose every term is redundant
    biased: bool = False  # its mean is to be corrected by the held-out errors
