"""Large JSON documents, parsed a piece at a time.

msgspec finds where each value lies, and reads the pieces whose types are known: that is twice as
fast as making dictionaries. orjson reads every other piece, so it defines what a document means.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Annotated, Any

import orjson
from msgspec import DecodeError, Meta, Raw, defstruct
from msgspec.json import Decoder
from msgspec.structs import astuple

from app.tables.cells import EXACT
from app.tables.formats.records import BATCH_BYTES, Records
from app.tables.limits import check_shape
from app.tables.stored import StoredColumn

_NUMBER: Any = Annotated[float, Meta(gt=-EXACT, lt=EXACT)] | None
_WORD: Any = str | bool | None
_MEMBERS = Decoder(dict[str, Raw])
_NUMBERS = Decoder(list[_NUMBER])
_ARRAY = re.compile(rb"[ \t\r\n]*\[")
_BETWEEN_ROWS = re.compile(rb"\}[ \t\r\n]*(,)[ \t\r\n]*\{")
_BETWEEN_CELLS = re.compile(rb'(,)\s*["\d\-ntf]')
_FIRST_PIECE = 2**10  # bytes, from which the types are learned
_MOST_FIELDS = 500  # msgspec searches them one by one for a key that is out of order
_LONGEST_KEY = 200  # decoders are kept, and their keys with them


def parse_large(content: bytes) -> Any:
    """As `orjson.loads`, with `Records` for rows and a `StoredColumn` for each column.

    Raises ValueError or RecursionError, with no useful message, for a faulty document.
    """
    if _ARRAY.match(content):
        return _rows(memoryview(content.strip(b" \t\r\n")))
    members = _MEMBERS.decode(content)
    return {key: _member(key, memoryview(text)) for key, text in members.items()}


def _member(key: str, text: memoryview) -> Any:
    if key == "rows" and _ARRAY.match(text):
        return _rows(text)
    if key == "columns" and text[0] == ord("{"):
        columns = _MEMBERS.decode(text)
        check_shape(0, len(columns))
        return {name: _column(memoryview(cells)) for name, cells in columns.items()}
    return orjson.loads(text)


def _column(text: memoryview) -> Any:
    if not _ARRAY.match(text):
        return orjson.loads(text)
    column = StoredColumn()
    _in_pieces(text, _BETWEEN_CELLS, partial(_add_cells, column), lambda: BATCH_BYTES)
    return column


def _rows(text: memoryview) -> Records:
    records = Records()

    def next_size() -> int:
        return records.batch_bytes if records.length else _FIRST_PIECE

    _in_pieces(text, _BETWEEN_ROWS, partial(_add_rows, records), next_size)
    return records


def _in_pieces(
    array: memoryview,
    between: re.Pattern[bytes],
    add: Callable[[bytes], None],
    next_size: Callable[[], int],
) -> None:
    """Cut an array into shorter ones, at commas that seem to lie `between` its items."""
    start, size = 1, next_size()
    while cut := between.search(array, start + size):
        try:
            add(b"".join((b"[", array[start : cut.start(1)], b"]")))
        except orjson.JSONDecodeError:  # as it must be if the comma lies within an item
            size = (cut.end(1) - start) * 5 // 4
        else:
            start, size = cut.end(1), next_size()
    add(b"[" + array[start:])


def _add_cells(column: StoredColumn, piece: bytes) -> None:
    try:
        cells, add = _NUMBERS.decode(piece), column.add_numbers
    except DecodeError:
        cells, add = orjson.loads(piece), column.add
    start = len(column)
    check_shape(start + len(cells), 1)
    add(range(start, start + len(cells)), cells)


def _add_rows(records: Records, piece: bytes) -> None:
    keys = records.by_key
    if 0 < len(keys) <= _MOST_FIELDS and max(map(len, keys)) <= _LONGEST_KEY:
        with suppress(ValueError):  # other keys or types than before, or a key msgspec cannot take
            return _add_typed(records, piece)
    return records.add(orjson.loads(piece))


def _add_typed(records: Records, piece: bytes) -> None:
    columns = records.by_key.values()
    numeric = tuple(column.ends_in_numbers for column in columns)
    rows = _decoder(tuple(records.by_key), numeric).decode(piece)
    numbers = records.next_rows(len(rows))
    transposed = zip(*map(astuple, rows), strict=False)
    for column, is_numeric, cells in zip(columns, numeric, transposed, strict=True):
        (column.add_numbers if is_numeric else column.add_words)(numbers, cells)


@lru_cache(32)
def _decoder(keys: tuple[str, ...], numeric: tuple[bool, ...]) -> Decoder[Any]:
    fields = {f"field_{place}": _NUMBER if kind else _WORD for place, kind in enumerate(numeric)}
    rename = dict(zip(fields, keys, strict=True))
    row = defstruct("Row", fields.items(), rename=rename, forbid_unknown_fields=True, gc=False)
    return Decoder(list[row])  # type: ignore[valid-type]
