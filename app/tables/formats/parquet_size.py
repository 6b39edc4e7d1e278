"""How large a Parquet file is once unpacked, told before any of it is.

Polars does not report this, so the footer and the page headers are read here. Both are Thrift
structures in the compact protocol; the field numbers are those of `parquet.thrift`.
"""

from typing import Any

from app.tables.limits import check_shape, check_unpacked

_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _SET, _STRUCT = 1, 2, 3, 7, 8, 9, 10, 12
_INTEGERS = (4, 5, 6)

_SCHEMA, _ROWS, _ROW_GROUPS = 2, 3, 4  # of the footer
_CHILDREN = 5  # of a schema element
_CHUNKS, _GROUP_ROWS = 1, 3  # of a row group
_DETAILS = 3  # of a column chunk
_VALUES, _STORED_SIZE, _FIRST_PAGE, _DICTIONARY_PAGE = 5, 7, 9, 11  # of its details
_UNPACKED_PAGE, _STORED_PAGE = 2, 3  # of a page header


def unpacked(content: bytes) -> tuple[int, int]:
    """Its rows and bytes. A file past the limits is refused; a damaged one raises ValueError."""
    try:
        start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
        footer = _Thrift(content, start).struct()
        groups = footer[_ROW_GROUPS]
        rows = max(footer[_ROWS], sum(abs(group[_GROUP_ROWS]) for group in groups))
        check_shape(rows, footer[_SCHEMA][0].get(_CHILDREN, 0))
        chunks = [chunk[_DETAILS] for group in groups for chunk in group[_CHUNKS]]
        check_unpacked(as_numbers := 8 * sum(abs(chunk[_VALUES]) for chunk in chunks))
        if sum(abs(chunk[_STORED_SIZE]) for chunk in chunks) > len(content):
            raise ValueError("its columns are longer than the file")
        check_unpacked(as_pages := sum(_unpacked_size(content, chunk) for chunk in chunks))
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("its footer or a page header is damaged") from None
    return rows, max(as_numbers, as_pages)


def _unpacked_size(content: bytes, chunk: dict[int, Any]) -> int:
    # The pages' own figures, since those are what a reader allocates.
    reader = _Thrift(content, chunk.get(_DICTIONARY_PAGE) or chunk[_FIRST_PAGE])
    end, size = reader.at + chunk[_STORED_SIZE], 0
    while reader.at < end:
        page = reader.struct()
        size += abs(page[_UNPACKED_PAGE])
        reader.at += abs(page[_STORED_PAGE])
    return size


class _Thrift:
    """Reads integers, lists and structures, and steps over the rest."""

    def __init__(self, data: bytes, at: int) -> None:
        if at < 0:
            raise IndexError(at)
        self._data = data
        self.at = at

    def struct(self) -> dict[int, Any]:
        fields, number = {}, 0
        while start := self._byte():
            number = number + (start >> 4) if start >> 4 else self._integer()
            kind = start & 15
            fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else self._value(kind)
        return fields

    def _value(self, kind: int) -> Any:
        if kind in _INTEGERS:
            return self._integer()
        if kind == _STRUCT:
            return self.struct()
        if kind in (_LIST, _SET):
            start = self._byte()
            length = self._unsigned() if start >> 4 == 15 else start >> 4
            return [self._value(start & 15) for _ in range(length)]
        size = self._unsigned() if kind == _BINARY else {_DOUBLE: 8, 1: 1, 2: 1, _BYTE: 1}[kind]
        self.at += size
        if self.at > len(self._data):
            raise IndexError(self.at)
        return None

    def _byte(self) -> int:
        self.at += 1
        return self._data[self.at - 1]

    def _unsigned(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise IndexError(self.at)

    def _integer(self) -> int:
        value = self._unsigned()
        return (value >> 1) ^ -(value & 1)
