"""The limits as shipped. tests/tables checks each format against lowered ones."""

import numpy as np
import polars as pl
import pytest

from app.errors import TooLarge
from app.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_LABELS, MAX_ROWS
from tests.tables.forms import learn, parquet, read


def ones(rows, columns):
    header = ",".join(f"x{place}" for place in range(columns))
    return f"{header}\n".encode() + (b"1," * (columns - 1) + b"1\n") * rows


@pytest.mark.parametrize("shape", [(1_000_000, 20), (200, 5000)])
@pytest.mark.parametrize("write", [pl.DataFrame.write_csv, parquet])
def test_a_large_table_is_read_to_the_last_bit(rng, shape, write):
    values = rng.normal(size=shape).round(5)
    table = read(write(pl.DataFrame(values)))
    assert np.array_equal(table.values(learn(table)), values)


@pytest.mark.parametrize(
    ("below", "above"),
    [
        ((MAX_ROWS, 2), (MAX_ROWS + 1, 2)),
        ((2, MAX_COLUMNS), (2, MAX_COLUMNS + 1)),
        ((MAX_CELLS // 100, 100), (MAX_CELLS // 100 + 1, 100)),
    ],
)
def test_just_below_and_above_each_limit(below, above):
    assert len(read(ones(*below))) == below[0]
    with pytest.raises(TooLarge):
        read(ones(*above))


def test_just_below_and_above_the_most_labels():
    table = read(parquet(pl.select(x=pl.int_range(MAX_LABELS + 1))))
    assert len(table.head(MAX_LABELS).infer("x", "category").categories) == MAX_LABELS
    with pytest.raises(TooLarge):
        table.infer("x", "category")
