"""The tables to time: two public ones, and generated ones of four shapes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.datasets import load_diabetes

TARGET = "target"
GUESS = "x0"  # close to the target and never missing, so `external` can take it as a prediction
TRAINING_ROWS = 2000


class Shape(NamedTuple):
    numbers: int
    labels: int = 0
    gaps: float = 0.0


SHAPES = {
    "narrow": Shape(numbers=5),
    "wide": Shape(numbers=60),
    "labels": Shape(numbers=3, labels=8),
    "gappy": Shape(numbers=20, gaps=0.2),
}


def generate(shape: str, rows: int, seed: int = 1) -> pl.DataFrame:
    """A curved mean, noise that varies, and labels that run from common to rare."""
    numbers, labels, gaps = SHAPES[shape]
    random = np.random.default_rng(seed)
    x = random.normal(size=(numbers, rows))
    noise = (0.2 + 0.2 * np.abs(x[1])) * random.normal(size=rows)
    target = x[0] + np.sin(2 * x[1]) * x[2] / 2 + x[1:].mean(axis=0) + noise
    x[1:][random.random(x[1:].shape) < gaps] = np.nan
    columns = {f"x{index}": values.round(4) for index, values in enumerate(x)}
    for index in range(labels):
        codes = (5 * (index + 1) * random.random(rows) ** 2).astype(int)
        target += np.sin(codes) / 4
        columns[f"label{index}"] = np.char.add("kind ", codes.astype(str))
    return pl.DataFrame(columns | {TARGET: target.round(4)}, nan_to_null=True)


def training_table(name: str, data: Path) -> pl.DataFrame:
    if name in SHAPES:
        return generate(name, TRAINING_ROWS, seed=0)
    if name == "diabetes":
        return pl.DataFrame(load_diabetes(as_frame=True).frame.to_dict("list"))
    return pl.read_csv(data / "tables" / f"{name}.csv", infer_schema_length=None)
