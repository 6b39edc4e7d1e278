"""The table of methods. A new method is one file in `app.methods` and one line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    module: str  # has `fit(sample, options)`; imported only in a fitting process
    options: tuple[str, ...] = ()  # options that only some methods have
    learns_outcomes: bool = False  # whole, non-negative or capped outcomes are recognised
    fallback: str | None = None  # takes over when the rows are too few to calibrate


_FEATURES = ("features", "exclude", "categorical")

METHODS = {
    "auto": Method("app.methods.auto", _FEATURES, learns_outcomes=True, fallback="ols"),
    "ols": Method("app.methods.ols", (*_FEATURES, "transform")),
    "bootstrap": Method("app.methods.bootstrap", (*_FEATURES, "resamples", "learner")),
    "quantile": Method("app.methods.quantile", (*_FEATURES, "calibrate")),
    "gbm": Method("app.methods.gbm", (*_FEATURES, "calibrate"), learns_outcomes=True),
    "external": Method("app.methods.external", ("prediction",)),
}
