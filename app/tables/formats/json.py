"""JSON rows, JSON columns and JSON Lines."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import orjson

from app.errors import Invalid, Unreadable
from app.schemas.options import ReadOptions
from app.tables.columns import Column
from app.tables.limits import SPARE_LINES, check_shape
from app.tables.table import Source, Table
from app.tables.text import fold, quoted

_OBJECTS = frozenset({dict})
_NAME = attrgetter("name")


def parse_json(content: bytes) -> Any:
    """Strict JSON: no NaN, no number beyond a float, and at most 1,024 levels."""
    try:
        return orjson.loads(content.removeprefix(codecs.BOM_UTF8))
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
    rows = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                rows.append(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            raise _invalid_json(error.msg, number, error.colno) from None
    return table_from_json(options, rows=rows)


def table_from_json(options: ReadOptions, rows: Any = None, columns: Any = None) -> Table:
    """The table of parsed JSON: a list of `rows`, or an object of `columns`."""
    if (rows is None) == (columns is None):
        raise _invalid_table("Send the table either as 'rows' or as 'columns'.")
    return _from_rows(rows, options) if columns is None else _from_columns(columns, options)


def _invalid_table(cause: str, **facts: Any) -> Invalid:
    shapes = """'rows' is like [{"area": 120}, …]; 'columns' is like {"area": [120, …]}."""
    return Invalid("invalid_table", f"{cause} {shapes}", **facts)


def _from_columns(columns: Any, options: ReadOptions) -> Table:
    if type(columns) is not dict:
        raise _invalid_table("'columns' is not an object.")
    length = None
    for name, cells in columns.items():
        if type(cells) is not list:
            raise _invalid_table(f"Column {quoted(name)} is not an array.", column=name)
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
    if type(rows) is not list:
        raise _invalid_table("'rows' is not an array.")
    if not _OBJECTS.issuperset(map(type, rows)):
        row = next(place for place, row in enumerate(rows) if type(row) is not dict)
        raise _invalid_table(f"Row {row} is not an object.", row=row)
    check_shape(len(rows), len(rows[0]) if rows else 0)
    return _RowTable(rows, options)


class _Keys(Mapping[str, Source]):
    """Rows seen as columns, each gathered when it is asked for."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self.rows = rows

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Each column's keys. Those that differ only in case, and share no row, are one column."""
        keys = dict.fromkeys(chain.from_iterable(self.rows))
        check_shape(len(self.rows), len(keys))
        groups: dict[str, list[str]] = {}
        for key in keys:
            groups.setdefault(fold(key), []).append(key)
        merged = {
            key: group
            for group in groups.values()
            if len(group) > 1 and not self._share_a_row(set(group))
            for key in group
        }
        return {key: merged.get(key, [key]) for key in keys if merged.get(key, [key])[0] == key}

    def _share_a_row(self, keys: set[str]) -> bool:
        return any(len(row.keys() & keys) > 1 for row in self.rows)

    def first_without(self, name: str) -> int | None:
        keys = self.spellings[name]
        return next((n for n, row in enumerate(self.rows) if row.keys().isdisjoint(keys)), None)

    def __contains__(self, name: object) -> bool:
        return bool(self.rows) and (name in self.rows[0] or name in self.spellings)

    def __getitem__(self, name: str) -> Source:
        try:
            return [row[name] for row in self.rows]
        except KeyError:
            keys = set(self.spellings[name])
        if len(keys) == 1:
            return [row.get(name) for row in self.rows]
        return [next((row[key] for key in row.keys() & keys), None) for row in self.rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self.spellings)

    def __len__(self) -> int:
        return len(self.spellings)


class _RowTable(Table):
    def __init__(self, rows: list[dict[str, Any]], options: ReadOptions) -> None:
        self._keys = _Keys(rows)
        super().__init__(self._keys, len(rows), options)

    def _pick(self, columns: Sequence[Column], absent_is_missing: bool) -> Sequence[Source]:
        rows = self._keys.rows
        try:
            return [[row[name] for row in rows] for name in map(_NAME, columns)]
        except KeyError:
            names = self._locate(columns)
        for name in () if absent_is_missing else names:
            if (row := self._keys.first_without(name)) is not None:
                raise Invalid(
                    "missing_column",
                    f"Row {row} has no key '{name}', which the model needs. "
                    "Add it, with null if its value is unknown.",
                    column=name,
                    row=row,
                )
        return [self._keys[name] for name in names]
