"""Large JSON documents, parsed a piece at a time.

msgspec finds where each value lies, and reads the pieces whose types are known: that is twice as
fast as making dictionaries. orjson reads every other piece, so it defines what a document means.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

import orjson
from msgspec import DecodeError, Meta, Raw, defstruct
from msgspec.json import Decoder
from msgspec.structs import astuple

from app.tables.cells import EXACT
from app.tables.formats.records import Records
from app.tables.limits import check_shape
from app.tables.stored import StoredColumn

_NUMBER: Any = Annotated[float, Meta(gt=-EXACT, lt=EXACT)] | None
_WORD: Any = str | bool | None
_MEMBERS = Decoder(dict[str, Raw])
_NUMBERS = Decoder(list[_NUMBER])
_ARRAY = re.compile(rb"[ \t\r\n]*\[")
_BETWEEN_ROWS = re.compile(rb"\}[ \t\r\n]*,[ \t\r\n]*\{")
_FIRST_PIECE = 2**10  # bytes, from which the types are learned
_MOST_FIELDS = 500  # msgspec searches them one by one for a key that is out of order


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
    try:
        cells, add = _NUMBERS.decode(text), column.add_numbers
    except DecodeError:
        cells, add = orjson.loads(text), column.add_others
    add(range(len(cells)), cells)
    return column


def _rows(array: memoryview) -> Records:
    records, start, size = Records(), 1, _FIRST_PIECE
    while cut := _BETWEEN_ROWS.search(array, start + size):
        try:
            _add(records, b"".join((b"[", array[start : cut.start()], b"}]")))
        except orjson.JSONDecodeError:  # as it must be if the cut lies within a row
            size = (cut.end() - start) * 5 // 4
        else:
            start, size = cut.end() - 1, records.batch_bytes
    _add(records, b"[" + array[start:])
    return records


def _add(records: Records, piece: bytes) -> None:
    if 0 < len(records.by_key) <= _MOST_FIELDS:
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
        (column.add_numbers if is_numeric else column.add_others)(numbers, cells)


@lru_cache(32)
def _decoder(keys: tuple[str, ...], numeric: tuple[bool, ...]) -> Decoder[Any]:
    fields = {f"field_{place}": _NUMBER if kind else _WORD for place, kind in enumerate(numeric)}
    rename = dict(zip(fields, keys, strict=True))
    row = defstruct("Row", fields.items(), rename=rename, forbid_unknown_fields=True, gc=False)
    return Decoder(list[row])  # type: ignore[valid-type]
