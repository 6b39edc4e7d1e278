import csv
import io

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.tables import write_table
from tests.tables.forms import read, shown


def parsed(columns):
    return list(csv.reader(io.StringIO(write_table(columns, "csv").decode(), newline="")))


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "ndjson", "parquet", "xlsx"])
def test_what_is_written_is_read_back(format):
    columns = {"id": ['a,"b"\nc', None, "007"], "mean": np.array([0.1, -1 / 3, 1e-30])}
    rows = shown(read(write_table(columns, format)))
    assert [row["id"] for row in rows] == columns["id"]
    assert [row["mean"] for row in rows] == columns["mean"].tolist()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_a_formula_stays_text(text):
    assert parsed({text: [text]}) == [[f"'{text}"]] * 2
    assert read(write_table({"id": [text]}, "xlsx")).cells("id")[0].endswith(text.strip())


def test_numbers_stay_numbers():
    columns = {"id": [-5, "-1.5e3"], "mean": np.array([-2.5, np.nan])}
    assert parsed(columns) == [["id", "mean"], ["-5", "-2.5"], ["-1.5e3", ""]]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.text('ab,;" \n\r'), st.floats(allow_nan=False, allow_infinity=False))))
def test_python_reads_the_csv_to_the_last_bit(rows):
    texts, numbers = [f"a{text}" for text, _ in rows], [number for _, number in rows]
    written = parsed({"id": texts, "mean": np.array(numbers)})[1:]
    assert [(text, float(number)) for text, number in written] == list(
        zip(texts, numbers, strict=True)
    )


def test_parquet_takes_ids_of_mixed_types_and_notes():
    content = write_table({"id": [1, "a", None], "big": [1, 2**63, 3]}, "parquet", {"k": "v"})
    assert pl.read_parquet(content).rows() == [("1", 1), ("a", 2**63), (None, 3)]
    assert pl.read_parquet_metadata(content)["k"] == "v"
