"""The body of a large CSV file, read by Polars."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from app.tables.cells import Cells
from app.tables.formats.header import Header, Row
from app.tables.formats.rows import is_note
from app.tables.numbers import any_number
from app.tables.packed import PackedCells
from app.tables.text import PADDING

# No zero in front and no more digits than a float holds: nothing of a code is lost.
_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})?(\.\d+)?([eE][-+]?\d+)?")
_STEP = 2**18


def count(content: bytes, character: str) -> int:
    """As `bytes.count`, several times as fast."""
    if character.encode() not in content:
        return 0
    return sum(int(np.count_nonzero(part[:_STEP] == ord(character))) for part in _parts(content))


def _parts(content: bytes) -> Iterator[NDArray[np.uint8]]:
    """Pieces that fit the CPU's cache. Each ends with the first byte of the next."""
    data = np.frombuffer(content, np.uint8)
    return (data[at : at + _STEP + 1] for at in range(0, len(data), _STEP))


def read_plain(
    content: bytes, separator: str, header: Header, head: Sequence[Row]
) -> list[Cells] | None:
    """The columns, or None if any row needs more care than Polars gives it."""
    if len(header.cells) == 1 or _has_lone_return(content):
        return None
    skip = header.start + sum(cell.count("\n") for row in head[: header.start] for cell in row)
    body = _Body(content, separator, skip, header)
    try:
        frame = body.numbers_or_text()
    except pl.exceptions.PolarsError:
        return None
    kept = _filled_rows(frame)
    data = frame if kept is None else frame.filter(kept)
    if data.is_empty() or _has_odd_quoting(data, content) or _has_notes(data, header):
        return None
    # Polars fills a short row with empty cells, so only the separators show it.
    if data.to_series(header.width - 1).has_nulls():
        found = count(content, separator) - _separators_above(content, separator, skip)
        if b'"' in content:
            found -= _quoted_separators(frame, separator)
        if found != frame.height * (frame.width - 1):
            return None
    return body.columns(data, kept)


def read_tidy(content: bytes, header: Header) -> list[Cells]:
    """The columns of standard CSV that holds nothing but data rows."""
    body = _Body(content, ",", 0, header)
    return body.columns(body.numbers_or_text(), None)


class _Body:
    def __init__(self, content: bytes, separator: str, skip: int, header: Header) -> None:
        self._header = header
        self._read = partial(
            pl.read_csv,
            content,
            has_header=False,
            separator=separator,
            skip_lines=skip,
            raise_if_empty=False,
        )

    def numbers_or_text(self) -> pl.DataFrame:
        """Columns that start with plain numbers are parsed at once, which is twice as fast."""
        places = range(len(self._header.cells))
        rows = [row for row in self._header.below if len(row) == len(places)]
        schema = {str(place): _type([row[place] for row in rows]) for place in places}
        try:
            return self._read(schema=schema)
        except pl.exceptions.ComputeError:
            return self._text()

    def _text(self) -> pl.DataFrame:
        return self._read(schema=dict.fromkeys(map(str, range(len(self._header.cells))), pl.String))

    def columns(self, frame: pl.DataFrame, kept: pl.Series | None) -> list[Cells]:
        text = cache(lambda: self._text() if kept is None else self._text().filter(kept))

        def spelling(name: str) -> pl.Series:
            return text()[name]

        return [
            PackedCells(
                series, None if series.dtype == pl.String else partial(spelling, series.name)
            )
            for series in frame
        ]


def _type(cells: list[str]) -> type[pl.DataType]:
    return pl.Float64 if any(cells) and all(map(_PLAIN_NUMBER.fullmatch, cells)) else pl.String


def _separators_above(content: bytes, separator: str, lines: int) -> int:
    end = 0
    for _ in range(lines):
        end = content.find(b"\n", end) + 1 or len(content)
    return content.count(separator.encode(), 0, end)


def _filled_rows(frame: pl.DataFrame) -> pl.Series | None:
    """Which rows are not empty, or None if all are filled."""
    empty = pl.repeat(True, frame.height, eager=True)
    for series in sorted(
        frame, key=lambda series: (series.dtype == pl.String, series.null_count())
    ):
        if series.dtype == pl.String:
            empty &= series.str.strip_chars(PADDING).fill_null("") == ""
        else:
            empty &= series.is_null()
        if not empty.any():
            return None
    return ~empty


def _has_lone_return(content: bytes) -> bool:
    """Polars does not take a carriage return alone as the end of a line."""
    return b"\r" in content and any(
        ((part[:-1] == ord("\r")) & (part[1:] != ord("\n"))).any() for part in _parts(content)
    )


def _has_odd_quoting(frame: pl.DataFrame, content: bytes) -> bool:
    """Polars keeps a quote after a space, and a carriage return between quotes, in the cell."""
    texts = frame.select(pl.col(pl.String)) if b'"' in content else ()
    return any(series.str.contains('^ +"|\r').any() for series in texts)


def _has_notes(frame: pl.DataFrame, header: Header) -> bool:
    """Whether there may be a footer or a repeated header."""
    if is_note(["" if cell is None else cell for cell in frame.row(-1)], header, apart=True):
        return True
    named = [(series, name) for series, name in zip(frame, header.cells, strict=True) if name]
    # A column of numbers rules a repeat out soonest.
    named.sort(key=lambda pair: pair[0].dtype == pl.String)
    return bool(named) and all(_holds(series, name) for series, name in named)


def _holds(series: pl.Series, name: str) -> bool:
    if series.dtype == pl.String:
        return bool(series.str.contains(f"(?i)^\\s*{pl.escape_regex(name)}\\s*$").any())
    return (number := any_number(name)) is not None and number in series


def _quoted_separators(frame: pl.DataFrame, separator: str) -> int:
    texts = frame.select(pl.col(pl.String))
    return sum(int(series.str.count_matches(separator, literal=True).sum()) for series in texts)
