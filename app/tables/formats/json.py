"""JSON rows, JSON columns and JSON Lines."""

import codecs
import io
from contextlib import suppress
from typing import Any

import orjson

from app.errors import Invalid, Unreadable
from app.schemas.options import ReadOptions
from app.tables.formats.json_large import parse_large
from app.tables.formats.records import Records, as_columns, invalid_table
from app.tables.limits import SPARE_LINES, check_shape
from app.tables.stored import StoredColumn
from app.tables.table import Table
from app.tables.text import quoted

LARGE = 2**20  # bytes
_MANY_ROWS = 2**15  # bytes from which rows, though not columns, are quicker in pieces


def parse_json(content: bytes) -> Any:
    """Strict JSON: no NaN, no number beyond a float, and at most 1,024 levels.

    In a large document, `rows` and `columns` come in a form that only `table_from_json` reads.
    """
    content = content.removeprefix(codecs.BOM_UTF8)
    if len(content) > LARGE or (len(content) > _MANY_ROWS and b"}" in content[:_MANY_ROWS]):
        with suppress(ValueError, RecursionError):  # parsing it whole finds the fault's place
            return parse_large(content)
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise _invalid_json(error.msg, error.lineno, error.colno) from None


def _invalid_json(cause: str, line: int, character: int) -> Unreadable:
    return Unreadable(
        "invalid_json",
        f"The JSON cannot be parsed at line {line}, character {character}: {cause}. "
        "Send strict JSON, with null for a missing value.",
    )


def read_json(content: bytes, options: ReadOptions) -> Table:
    """A file that holds an array of rows, or an object with `rows` or `columns`."""
    document = parse_json(content)
    if type(document) is dict:
        return table_from_json(options, document.get("rows"), document.get("columns"))
    return table_from_json(options, rows=document)


def read_json_lines(content: bytes, options: ReadOptions) -> Table:
    check_shape(max(content.count(b"\n"), content.count(b"\r")) - SPARE_LINES, 1)
    records, rows, size = Records(), [], 0
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8"), 1):
        try:
            if line.strip():
                rows.append(orjson.loads(line.removesuffix("\n")))
        except orjson.JSONDecodeError as error:
            raise _invalid_json(error.msg, number, error.colno) from None
        if (size := size + len(line)) > records.batch_bytes:
            records.add(rows)
            rows, size = [], 0
    if not records.length:
        return _from_rows(rows, options)
    records.add(rows)
    return _from_rows(records, options)


def table_from_json(options: ReadOptions, rows: Any = None, columns: Any = None) -> Table:
    """The table of parsed JSON: a list of `rows`, or an object of `columns`."""
    if (rows is None) == (columns is None):
        raise invalid_table("Send the table either as 'rows' or as 'columns'.")
    return _from_rows(rows, options) if columns is None else _from_columns(columns, options)


def _from_columns(columns: Any, options: ReadOptions) -> Table:
    if type(columns) is not dict:
        raise invalid_table("'columns' is not an object.")
    length = None
    for name, cells in columns.items():
        if type(cells) not in (list, StoredColumn):
            raise invalid_table(f"Column {quoted(name)} is not an array.", column=name)
        if length is None:
            length = len(cells)
        elif len(cells) != length:
            raise Invalid(
                "ragged_columns",
                f"Column {quoted(name)} has {len(cells)} values, but the columns before it have "
                f"{length}. Give every column one value for each row, and null for a missing one.",
                column=name,
            )
    check_shape(length or 0, len(columns))
    return Table(columns, length or 0, options, "columns")


def _from_rows(rows: Any, options: ReadOptions) -> Table:
    if type(rows) is Records:
        return Table(rows.columns(), rows.length, options)
    if type(rows) is not list:
        raise invalid_table("'rows' is not an array.")
    if (columns := as_columns(rows)) is not None:
        return Table(columns, len(rows), options)
    records = Records()
    records.add(rows)
    return _from_rows(records, options)
