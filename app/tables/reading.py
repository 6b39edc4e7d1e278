"""Bodies become tables, and results become files."""

import io
from pathlib import Path
from typing import Any, Literal

import orjson

from app.errors import Unreadable
from app.schemas.options import ReadOptions
from app.tables.table import Table

Format = Literal["csv", "tsv", "json", "ndjson", "parquet", "xlsx"]


def parse_json(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise Unreadable("invalid_json", f"The body is not valid JSON: {error}.") from None


def table_from_json(options: ReadOptions, rows: Any = None, columns: Any = None) -> Table:
    if rows is None:
        return Table(columns, "columns")
    names = {name: None for row in rows for name in row}
    return Table({name: [row.get(name) for row in rows] for name in names}, "rows")


def read_table(content: bytes | Path, format: Format | None, options: ReadOptions) -> Table:
    import polars as pl

    data = content.read_bytes() if isinstance(content, Path) else content
    if format == "json":
        return table_from_json(options, rows=parse_json(data))
    frame = pl.read_parquet(data) if format == "parquet" else pl.read_csv(data, infer_schema=False)
    return Table(frame.to_dict(as_series=False), "rows")


def write_table(columns: dict[str, Any], format: Format) -> bytes:
    import polars as pl

    frame, file = pl.DataFrame(columns), io.BytesIO()
    (frame.write_parquet if format == "parquet" else frame.write_csv)(file)
    return file.getvalue()
