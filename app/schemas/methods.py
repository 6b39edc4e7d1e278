"""The table of methods. A new method is one file in `app.methods` and one line here."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Method:
    module: str  # has `fit(sample, options)`; imported only in a fitting process
    options: tuple[str, ...] = ()  # options that only some methods have
    calibrates: bool = False  # its intervals come from held-out errors, unless `calibrate=false`
    least_rows: int = 3
    learns_outcomes: bool = False  # whole, non-negative or capped outcomes are recognised
    fallback: str | None = None  # takes over when the rows are too few to calibrate


_FEATURES = ("features", "exclude", "categorical")
_FLEXIBLE: dict[str, Any] = {"calibrates": True, "least_rows": 10, "learns_outcomes": True}

METHODS = {
    "auto": Method("app.methods.auto", _FEATURES, **_FLEXIBLE, fallback="ols"),
    "ols": Method("app.methods.ols", (*_FEATURES, "transform")),
    "bootstrap": Method("app.methods.bootstrap", (*_FEATURES, "resamples", "learner")),
    "quantile": Method("app.methods.quantile", (*_FEATURES, "calibrate"), calibrates=True),
    "gbm": Method("app.methods.gbm", (*_FEATURES, "calibrate"), **_FLEXIBLE),
    "external": Method("app.methods.external", ("prediction",), calibrates=True),
}
