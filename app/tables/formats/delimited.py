"""CSV and its relatives.

Python's `csv` module defines what a file means, and reads small files fastest. Large files go to
Polars, directly if they are plain and after tidying if they are not.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from app.errors import Problem, Unreadable
from app.schemas.options import ReadOptions
from app.tables.formats.header import HEAD_ROWS, Header, Row, find_header
from app.tables.formats.rows import data_rows, is_data, table_of_columns, table_of_rows
from app.tables.limits import SPARE_LINES, check_shape
from app.tables.numbers import any_number
from app.tables.table import Table
from app.tables.text import is_missing

LARGE = 2**18  # bytes
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_TIDY_SEPARATOR = ";"  # leaves decimal commas unquoted
_FOOTER_LINES = 30
_SNIFFED_LINES = 12
_SNIFFED_BYTES = 2**14
_LONG_LINE = 2**16
_LONG_RUN = re.compile(r'([^,;\t|"\n]{30})[^,;\t|"\n]+')
_QUOTED = re.compile('"[^"]*"')
_PADDED_QUOTE = re.compile(rb'" {1,200}(?=[,;\t|\r\n]|\Z)')


def read_delimited(content: bytes, separator: str | None, options: ReadOptions) -> Table:
    """`content` is UTF-8. `separator` is what the sender says that it uses, if anything."""
    separator = _sniff(content, separator)
    rows = _rows(content := _unpad(content), separator)
    head = list(islice(rows, HEAD_ROWS))
    header = find_header(head, options.header)
    rows = chain(header.below, rows)
    if len(content) <= LARGE:
        return table_of_rows(rows, header, options)
    from app.tables.formats import bulk

    lines = max(bulk.count(content, "\n"), bulk.count(content, "\r"))
    check_shape(lines - SPARE_LINES, len(header.cells))
    body = _without_footer(content, separator, header)
    columns = bulk.read_plain(body, separator, header, head)
    if columns is None:
        columns = bulk.read_tidy(_tidy(rows, header), _TIDY_SEPARATOR, header)
    return table_of_columns(columns, header, options)


def _without_footer(content: bytes, separator: str, header: Header) -> bytes:
    """The file up to its last row that is surely data, if only notes follow that."""
    end = len(content)
    with suppress(Problem):  # met again when the rows are tidied, and then with its place
        for _ in range(_FOOTER_LINES if len(header.cells) > 1 else 0):
            start = content.rfind(b"\n", 0, max(end - 1, 0)) + 1
            rows = list(islice(_rows(content[start:], separator), _FOOTER_LINES + 1))
            if not start or len(rows) > _FOOTER_LINES:
                break
            if is_data(rows[0], header):
                is_between_rows = end < len(content) and not content.count(b'"', end) % 2
                if is_between_rows and len(list(data_rows(rows, header))) == 1:
                    return content[:end]
                break
            end = start
    return content


def _tidy(rows: Iterator[Row], header: Header) -> bytes:
    """The data rows alone, as standard CSV."""
    file = io.BytesIO()
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=_TIDY_SEPARATOR, lineterminator="\n")
    data, count = data_rows(rows, header), 0
    while batch := list(islice(data, 100)):
        check_shape(count := count + len(batch), len(header.cells))
        writer.writerows(batch)
    text.flush()
    return file.getvalue()


def _sniff(content: bytes, declared: str | None) -> str:
    start = content[:_SNIFFED_BYTES].decode(errors="ignore").replace("\0", "")
    lines = list(islice(filter(str.strip, io.StringIO(start, newline=None)), HEAD_ROWS))
    # Some later lines too, since titles may fill the first.
    sample = "".join(lines[:4] + lines[4:][-_SNIFFED_LINES:])
    present = [separator for separator in _SEPARATORS if separator in sample]
    if declared in present:
        return declared
    if present == [","] and _is_one_column_of_numbers(lines):
        return _NO_SEPARATOR
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv

    # Its time grows with the square of a cell's length.
    dialect = clevercsv.Sniffer().sniff(_LONG_RUN.sub(r"\1", sample), delimiters=present)
    return (dialect and dialect.delimiter) or present[0]


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """One name above numbers with bare decimal commas, which are then no separators."""
    return "," not in lines[0] and all(
        any_number(line) is not None or is_missing(line) for line in lines[1:]
    )


def _unpad(content: bytes) -> bytes:
    """Drop spaces after a closing quote. Any other text there stays an error."""
    return _PADDED_QUOTE.sub(b'"', content) if b'"' in content else content


def _lines(content: bytes, separator: str) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(content), "utf-8"):
        if len(line) > _LONG_LINE:  # refuse millions of cells before they become objects
            check_shape(0, _QUOTED.sub("", line).count(separator))
        yield line


def _rows(content: bytes, separator: str) -> Iterator[Row]:
    lines = _lines(content, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise Unreadable(
            "invalid_csv",
            f"The file cannot be parsed at line {reader.line_num}: {error}. Check that each cell "
            'that starts with a quote ends with one, and that a quote within it is doubled ("").',
        ) from None
