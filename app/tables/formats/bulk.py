"""The body of a large CSV file, read by Polars."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from app.tables.cells import FIRST_ROWS, Cells, NumberCells
from app.tables.formats.header import Header, Row
from app.tables.formats.rows import is_note
from app.tables.numbers import MARKS, any_number
from app.tables.series import SeriesCells
from app.tables.text import PADDING

# No zero in front and no more digits than a float holds: nothing of a code is lost.
_PLAIN_NUMBER = {
    mark: re.compile(rf"[-+]?(0|[1-9]\d{{0,14}})?([{mark}]\d+)?([eE][-+]?\d+)?") for mark in MARKS
}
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
        frame, decimal = body.numbers_or_text()
    except pl.exceptions.PolarsError:
        return None
    kept = _filled_rows(frame)
    data = frame if kept is None else frame.filter(kept)
    if data.is_empty() or _has_odd_quoting(data, content) or _has_notes(data, header):
        return None
    # Polars fills a short row with empty cells, so only the separators show it.
    may_be_short = data.to_series(header.width - 1).has_nulls()
    if may_be_short and body.outside_text(separator, frame) != frame.height * (frame.width - 1):
        return None
    return body.columns(data, decimal, kept)


def read_tidy(content: bytes, separator: str, header: Header) -> list[Cells]:
    """The columns of standard CSV that holds nothing but data rows."""
    body = _Body(content, separator, 0, header)
    return body.columns(*body.numbers_or_text(), None)


class _Body:
    def __init__(self, content: bytes, separator: str, skip: int, header: Header) -> None:
        self._content, self._separator, self._skip = content, separator, skip
        self._width = len(header.cells)
        self._first_rows = [row for row in header.below if len(row) == self._width]

    def numbers_or_text(self) -> tuple[pl.DataFrame, str]:
        """Columns that start with plain numbers are parsed at once; with which decimal mark."""
        marks = [mark for mark in MARKS if mark != self._separator]
        types = {mark: self._types(mark) for mark in marks}
        decimal = max(marks, key=lambda mark: types[mark].count(pl.Float64))
        with suppress(pl.exceptions.ComputeError):
            frame = self._read(types[decimal], decimal)
            # Asked for decimal commas, Polars takes points too.
            if decimal == "." or not self.outside_text(".", frame):
                return frame, decimal
        return self._read([pl.String] * self._width), "."

    def outside_text(self, character: str, frame: pl.DataFrame) -> int:
        """How often a character occurs in the body, other than in the frame's cells of text."""
        start = 0
        for _ in range(self._skip):
            start = self._content.find(b"\n", start) + 1 or len(self._content)
        found = count(self._content, character) - self._content.count(character.encode(), 0, start)
        if found and (character != self._separator or b'"' in self._content):
            for texts in frame.select(pl.col(pl.String)):
                found -= int(texts.str.count_matches(character, literal=True).sum())
        return found

    def columns(self, frame: pl.DataFrame, decimal: str, kept: pl.Series | None) -> list[Cells]:
        @cache
        def text(is_whole: bool) -> pl.DataFrame:
            texts = self._read([pl.String] * self._width, rows=None if is_whole else FIRST_ROWS)
            return texts if kept is None else texts.filter(kept.head(len(texts)))

        def spelling(name: str, rows: int) -> Cells:
            return SeriesCells(text(rows > len(text(False)))[name].head(rows))

        numbers = iter(frame.select(pl.col(pl.Float64)).to_numpy(order="fortran").T)
        return [
            SeriesCells(series)
            if series.dtype == pl.String
            else NumberCells(next(numbers), partial(spelling, series.name), decimal)
            for series in frame
        ]

    def _types(self, decimal: str) -> list[type[pl.DataType]]:
        is_plain = _PLAIN_NUMBER[decimal].fullmatch
        columns = list(zip(*self._first_rows, strict=True)) or [()] * self._width
        return [
            pl.Float64 if any(cells) and all(map(is_plain, cells)) else pl.String
            for cells in columns
        ]

    def _read(
        self, types: list[type[pl.DataType]], decimal: str = ".", rows: int | None = None
    ) -> pl.DataFrame:
        return pl.read_csv(
            self._content,
            has_header=False,
            separator=self._separator,
            skip_lines=self._skip,
            schema={str(place): kind for place, kind in enumerate(types)},
            decimal_comma=decimal == ",",
            n_rows=rows,
            raise_if_empty=False,
        )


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
