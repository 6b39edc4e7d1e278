import io
import zipfile

import orjson
import polars as pl
import pytest
import xlsxwriter

from app.errors import TooLarge, Unreadable
from app.tables import limits, parse_json
from tests.tables.forms import parquet, read, workbook

WRITERS = {
    "csv": lambda frame: frame.write_csv(),
    "json": lambda frame: frame.write_json(),
    "columns": lambda frame: orjson.dumps({"columns": frame.to_dict(as_series=False)}),
    "ndjson": lambda frame: frame.write_ndjson(),
    "parquet": parquet,
    "xlsx": lambda frame: workbook(S=[frame.columns, *frame.rows()]),
}


def ones(rows, columns):
    return pl.DataFrame({f"x{place}": [1] * rows for place in range(columns)})


def refused(content):
    with pytest.raises(TooLarge) as refusal:
        table = read(content)
        table.infer(table.names[0])
    return refusal.value.code


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize(
    ("limit", "value", "below", "above", "code"),
    [
        ("MAX_ROWS", 30, (30, 2), (31, 2), "too_many_rows"),
        ("MAX_COLUMNS", 30, (2, 30), (2, 31), "too_many_columns"),
        ("MAX_CELLS", 60, (20, 3), (21, 3), "too_many_cells"),
    ],
)
def test_each_format_just_below_and_above(monkeypatch, format, limit, value, below, above, code):
    monkeypatch.setattr(limits, limit, value)
    table = read(WRITERS[format](ones(*below)))
    assert (len(table), len(table.names)) == below
    assert refused(WRITERS[format](ones(*above))) == code


def test_labels(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LABELS", 3)
    assert read("x\na\nb\nc\n").infer("x").categories == ["a", "b", "c"]
    assert refused("x\na\nb\nc\nd\n") == "too_many_labels"


def test_json_nesting():
    assert parse_json(b"[" * 1024 + b"]" * 1024) is not None
    with pytest.raises(Unreadable, match="depth"):
        parse_json(b"[" * 1025 + b"]" * 1025)


def test_rows_with_keys_of_their_own_count_as_a_full_rectangle():
    assert refused(orjson.dumps([{f"x{n}": 1} for n in range(10_001)])) == "too_many_columns"


def padded_workbook(size):
    file = io.BytesIO(workbook(S=[["x"], [1]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * size)
    return file.getvalue()


def long_text(size):
    return parquet(pl.DataFrame({"x": ["a", "m" * size, "z"]}))


@pytest.mark.parametrize("write", [padded_workbook, long_text])
def test_unpacked_size(monkeypatch, write):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    assert read(write(1_000_000)).names == ["x"]
    assert refused(write(1_050_000)) == "unpacks_too_large"


def test_two_far_cells_do_not_make_a_huge_sheet_but_far_formatting_is_harmless():
    def far(cell):
        with xlsxwriter.Workbook(file := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["x", 1])
            sheet.write(1_000_000, 9000, cell, book.add_format({"bold": True}))
        return file.getvalue()

    assert len(read(far(None))) == 1
    assert refused(far(1)) == "too_many_cells"
