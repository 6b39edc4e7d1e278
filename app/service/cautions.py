"""Warnings about rows that a model's training supports poorly."""

import numpy as np

from app.errors import Notice
from app.fitted.inputs import BLANK, OUTSIDE, RARE, RARE_ROWS, UNKNOWN, UNSEEN
from app.fitted.model import Model
from app.fitted.questions import Question
from app.fitted.rows import Rows
from app.tables import show

_SEVERAL = (
    " Some rows lack several values, and their intervals can be as wide as the target's own "
    "spread: if that is usual, train with 'features' set to the columns that you have."
)


def cautions(model: Model, rows: Rows, question: Question) -> list[Notice]:
    notices = _about_cells(model, rows) if rows.raised else []
    if (by := model.calibration.by) and rows.segment is not None:
        small = [
            k == 0 or not law.reaches(question.pi) for k, law in enumerate(model.calibration.laws)
        ]
        if len(found := np.take(small, rows.segment).nonzero()[0]):
            message = (
                f"These rows' segments of '{by.name}' had too few calibration rows for this "
                "level, so it may not hold for each of them."
            )
            notices.append(Notice("small_segment", message, by.name, found.tolist()))
    return notices


def _about_cells(model: Model, rows: Rows) -> list[Notice]:
    inputs, notices = model.inputs, []
    names = [column.name for column in inputs.columns]
    advice = ""
    if rows.raised & UNKNOWN and np.count_nonzero(rows.flags & UNKNOWN, axis=1).max() > 1:
        advice = _SEVERAL
    widened = f"The intervals are widened to hold without that value.{advice}"
    for j, found in rows.flagged(BLANK):
        message = f"'{names[j]}' is missing, which it seldom or never was in training. {widened}"
        notices.append(Notice("missing_value", message, names[j], found.tolist()))
    for j, found in rows.flagged(UNSEEN):
        kind = "label" if inputs.columns[j].categories else "weekday"
        message = f"'{names[j]}' has a {kind} that training did not have. {widened}"
        notices.append(Notice("unseen_category", message, names[j], found.tolist()))
    for j, found in rows.flagged(RARE):
        message = (
            f"'{names[j]}' has a label that fewer than {RARE_ROWS} training rows or groups had, "
            "so the intervals are wider."
        )
        notices.append(Notice("rare_category", message, names[j], found.tolist()))
    for j, found in rows.flagged(OUTSIDE):
        low, high = (show(inputs.columns[j], end[j]) for end in (inputs.low, inputs.high))
        message = (
            f"'{names[j]}' is outside the training range, {low} to {high}. "
            "No training row shows that the intervals hold there."
        )
        notices.append(Notice("outside_training_range", message, names[j], found.tolist()))
    return notices
