"""Intervals around the predictions of the user's own model. Nothing is fitted."""

import numpy as np

from app.fitted.linear import Given
from app.methods.base import Fit, Sample
from app.schemas.options import TrainOptions


def fit(sample: Sample, options: TrainOptions) -> Fit:
    errors = sample.y - sample.x[:, 0]
    state = {"kind": "given", "scale": float(np.std(errors) or np.abs(errors).max() or 1.0)}
    predictor = Given(state)
    return Fit(
        predictor=state,
        held_out=lambda rows, x: predictor.estimate(x, sample.weight[rows]),
        pi_guarantee="Holds its level on average over new rows like these, provided that your "
        "model was not fitted on these.",
        ci_guarantee="Covers only the doubt about the average bias, not your model's other errors.",
        biased=True,
    )
