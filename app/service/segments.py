"""The segments of a `by` column that have enough rows for a calibration of their own."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from app.errors import Notice
from app.fitted.calibration import segments
from app.fitted.questions import ask
from app.stats.arrays import Floats, Ints, State
from app.tables import Column

_LEAST_ROWS = 19


class Segments(NamedTuple):
    state: State
    of_row: Ints | None  # each row's law; 0 is the pooled one
    notices: list[Notice]


NO_SEGMENTS = Segments({"by": None, "segment_of": np.zeros(0, np.int64)}, None, [])


def find_segments(column: Column, labels: Floats, numbers: Ints, level: float) -> Segments:
    count = len(column.categories)
    codes = np.nan_to_num(labels, nan=count).astype(np.int64)
    needed = max(_LEAST_ROWS, ask(level).pi.rows_needed)
    large = np.bincount(codes, minlength=count + 2) >= needed
    segment_of = large.cumsum() * large
    of_row = segments(segment_of, labels)
    notices = []
    if not of_row.all():
        message = (
            f"Some segments of '{column.name}' have fewer than {needed} calibration rows. They use "
            "the pooled calibration, which holds on average but not for each of them."
        )
        notices.append(Notice("small_segment", message, column.name, numbers[of_row == 0].tolist()))
    return Segments({"by": asdict(column), "segment_of": segment_of}, of_row, notices)
