"""What the pictures are drawn from. This module does not load Matplotlib."""

from dataclasses import dataclass

from app.stats.arrays import Flags, Floats
from app.tables import Column


@dataclass(frozen=True)
class Result:
    """One model's prediction intervals on rows with known outcomes."""

    model: str
    target: str
    level: float
    actual: Floats
    lower: Floats
    upper: Floats
    coverages: dict[float, float]  # by level
    flattered: bool  # the model has seen these rows

    @property
    def missed(self) -> Flags:
        return (self.actual < self.lower) | (self.actual > self.upper)


@dataclass(frozen=True)
class Sweep:
    """A model's answers along one feature. Dates are seconds since 1970; labels are places."""

    feature: Column
    labels: list[str]  # the one at each place
    x: Floats  # of each row; NaN where it has no place on the axis
    grid: Floats
    answers: Floats  # (5, grid): the mean, the CI's bounds, the PI's bounds
    held: dict[str, str]  # the model's other inputs, and the value that each is held at
