"""Columns of results become a file."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from app.errors import TooLarge
from app.tables.formats import Format
from app.tables.text import label

Columns = Mapping[str, NDArray[Any] | list[Any]]
_BATCH = 2**14
_SHEET_ROWS = 2**20 - 1
_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_table(columns: Columns, format: Format, notes: dict[str, str] | None = None) -> bytes:
    """`notes` go into a Parquet file's metadata; the other formats have no place for them."""
    if format == "parquet":
        return _parquet(columns, notes)
    if format == "xlsx":
        return _workbook(columns)
    if format in ("csv", "tsv"):
        file = io.BytesIO()  # joining the pieces would hold the text twice
        file.writelines(_delimited(columns, b"," if format == "csv" else b"\t"))
        return file.getvalue()
    rows = [dict(zip(columns, row, strict=True)) for row in _rows(columns)]
    if format == "json":
        return orjson.dumps(rows, option=orjson.OPT_APPEND_NEWLINE)
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def _rows(columns: Columns) -> Iterator[tuple[Any, ...]]:
    lists = (cells if isinstance(cells, list) else cells.tolist() for cells in columns.values())
    return zip(*lists, strict=True)


def _length(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def _delimited(columns: Columns, separator: bytes) -> Iterator[bytes]:
    # Polars takes half a millisecond to write even one row.
    yield separator.join(map(_field, columns)) + b"\n"
    for start in range(0, _length(columns), _BATCH):
        fields = [_fields(cells[start : start + _BATCH]) for cells in columns.values()]
        yield b"\n".join(map(separator.join, zip(*fields, strict=True))) + b"\n"


def _fields(cells: NDArray[Any] | list[Any]) -> list[bytes]:
    if isinstance(cells, list):
        return [_field(cell) if cell != "" else b"" for cell in cells]
    text = orjson.dumps(np.ascontiguousarray(cells), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[1:-1].replace(b"null", b"").split(b",")


def _field(cell: Any) -> bytes:
    text = cell if isinstance(cell, str) else label(cell)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"  # or a spreadsheet would run it
    if _NEEDS_QUOTES.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode()


def _parquet(columns: Columns, notes: dict[str, str] | None) -> bytes:
    import polars as pl

    def series(name: str, cells: NDArray[Any] | list[Any]) -> pl.Series:
        if not isinstance(cells, list):
            return pl.Series(name, cells)
        kinds = set(map(type, cells)) - {type(None)}
        if len(kinds) == 1:
            return pl.Series(name, cells)
        if kinds == {int, float}:
            return pl.Series(name, cells, pl.Float64)
        texts = [cell if cell is None or type(cell) is str else label(cell) for cell in cells]
        return pl.Series(name, texts, pl.String)

    file = io.BytesIO()
    frame = pl.DataFrame([series(name, cells) for name, cells in columns.items()])
    frame.write_parquet(file, compression="snappy", statistics=False, metadata=notes)
    return file.getvalue()


def _workbook(columns: Columns) -> bytes:
    from xlsxwriter import Workbook

    if _length(columns) > _SHEET_ROWS:
        detail = f"A sheet holds {_SHEET_ROWS:,} rows. Write the table as CSV or Parquet."
        raise TooLarge("too_many_rows", detail, limit=_SHEET_ROWS)
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([tuple(columns), *_rows(columns)]):
            for place, cell in enumerate(row):
                if label(cell):
                    (sheet.write_string if type(cell) is str else sheet.write)(number, place, cell)
    return file.getvalue()
