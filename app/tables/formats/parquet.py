"""Parquet files."""

import numpy as np
import polars as pl

from app.errors import Unreadable
from app.schemas.options import ReadOptions
from app.tables.cells import EXACT, NESTED, NumberCells
from app.tables.formats.parquet_size import unpacked
from app.tables.series import SeriesCells
from app.tables.table import Source, Table

_FEW_ROWS = 100  # up to here, Python lists cost less than calls to Polars
_FRAME_INDEX = "__index_level_0__"


def read_parquet(content: bytes, options: ReadOptions) -> Table:
    try:
        unpacked(content)
        frame = pl.read_parquet(content)
        sources = {series.name: _source(series) for series in frame if series.name != _FRAME_INDEX}
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        detail = f"The file is not readable Parquet ({cause}). Check that it was sent whole."
        raise Unreadable("invalid_parquet", detail) from None
    return Table(sources, frame.height, options)


def _source(series: pl.Series) -> Source:
    series = series.alias("")  # Polars would take a name like `*` for a pattern
    kind = series.dtype
    if kind.is_nested() or kind == pl.Object:
        return [NESTED] * len(series)
    if kind == pl.Binary:
        series = series.cast(pl.String, strict=False)
    elif kind == pl.Duration:
        series = series.dt.total_seconds(fractional=True)
    elif kind.is_temporal():
        series = series.dt.to_string("iso:strict")
    elif kind.is_decimal():
        series = series.cast(pl.String).cast(pl.Float64)
    elif not kind.is_numeric():
        series = series.cast(pl.String)
    if len(series) <= _FEW_ROWS:
        return series.to_list()
    if series.dtype == pl.String:
        return SeriesCells(series)
    values = series.cast(pl.Float64).to_numpy()
    is_rounded = kind.is_integer() and (np.abs(values) >= EXACT).any()
    return series.to_list() if is_rounded else NumberCells(values)
