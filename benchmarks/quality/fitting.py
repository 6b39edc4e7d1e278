"""Train and predict as the service does, from the table's bytes to the answers, in this process."""

import io

import numpy as np
import polars as pl

from app.fitted.model import Model
from app.fitted.questions import ask
from app.schemas.options import ReadOptions, TrainOptions
from app.service.train import train
from app.tables import read_table

LEVEL = 0.9
TARGET = "target"


def frame_of(x, y=None):
    columns = {f"x{j}": column for j, column in enumerate(np.asarray(x).T)}
    return pl.DataFrame(columns if y is None else columns | {TARGET: y})


def table_of(frame):
    file = io.BytesIO()
    frame.write_parquet(file, compression="uncompressed")
    return read_table(file.getvalue(), "parquet", ReadOptions())


def fit(frame, threads=1, **options):
    options = TrainOptions(**{"model": "m", "target": TARGET, "level": LEVEL} | options)
    return Model(train(table_of(frame), options, threads=threads).state)


def predict(model, frame, levels=(), thresholds=()):
    """The columns of `/predict`, by name."""
    question = ask(model.level, tuple(levels), (), tuple(thresholds))
    answers = model.answer(model.read(table_of(frame)), question)
    return dict(zip(question.names, answers, strict=True))


def covered(lower, upper, y):
    return (lower <= y) & (y <= upper)


def interval_score(lower, upper, y):
    outside = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return float(np.mean(upper - lower + 2 / (1 - LEVEL) * outside))
