"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from app.errors import Invalid, Unreadable
from app.schemas.options import ReadOptions
from app.tables.formats.header import HEAD_ROWS, Row, find_header, is_value
from app.tables.formats.rows import table_of_rows
from app.tables.limits import SPARE_LINES, check_shape, check_unpacked
from app.tables.table import Table
from app.tables.text import fold, quoted

# The address of a cell that has content.
_ADDRESS = re.compile(rb"""[ \t\r\n]r\s*=\s*["']([A-Za-z]*)(\d+)["'][^<>]*(?<!/)>""")
_CELL_BYTES = 32
_SHEETS_LISTED = 50
_AS_GIVEN = frozenset({str, float, int})
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError)


def read_workbook(content: bytes, options: ReadOptions) -> Table:
    try:
        _check_size(content)
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), options.sheet)
        rows = _rows(sheet)
        header = find_header(list(islice(rows, HEAD_ROWS)), options.header)
        return table_of_rows(chain(header.below, rows), header, options)
    except (*_DAMAGE, RuntimeError, ValueError) as error:
        detail = f"The file is not a readable xlsx workbook ({error}). Save it again, unencrypted."
        raise Unreadable("invalid_xlsx", detail) from None


def _check_size(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it is another kind of archive")
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as file:
                while chunk := file.read(2**20):
                    if addresses := _ADDRESS.findall(chunk + file.readline(200)):
                        letters, digits = map(set, zip(*addresses, strict=True))
                        rows = max(rows, *(int(number[:12]) for number in digits))
                        columns = max(columns, *map(_column_number, letters))
                        check_shape(rows - SPARE_LINES, columns)
                        check_unpacked(_CELL_BYTES * rows * columns)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _choose_sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """The sheet that is asked for, else the only one that looks like a table."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetType.WorkSheet]
    choices = [sheet.name for sheet in sheets[:_SHEETS_LISTED]]
    listed = ", ".join(map(quoted, choices))
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if name is not None:
        for sheet in sheets:
            if fold(sheet.name) == fold(name):
                return load(sheet.name)
        detail = f"The workbook has no sheet {quoted(name)}. Set sheet to one of {listed}."
        raise Invalid("unknown_sheet", detail, option="sheet", choices=choices)
    visible = [sheet.name for sheet in sheets if sheet.visible == Visibility.Visible]
    loaded: Iterator[CalamineSheet] = map(load, visible)
    if len(visible) > 1:
        loaded = filter(_holds_table, loaded)
    found = list(islice(loaded, 2))
    if len(found) != 1:
        detail = f"It is not clear which sheet holds the table. Set sheet to one of {listed}."
        raise Invalid("ambiguous_sheet", detail, option="sheet", choices=choices)
    return found[0]


def _holds_table(sheet: CalamineSheet) -> bool:
    """A page of notes has one column, or next to no numbers."""
    rows = islice(_rows(sheet), HEAD_ROWS)
    return sheet.width > 1 and sum(sum(map(is_value, row)) for row in rows) > 1


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if not sheet.start:
        return
    for row in sheet.iter_rows():
        yield row if _AS_GIVEN.issuperset(map(type, row)) else list(map(_plain, row))


def _plain(cell: Any) -> Any:
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return str(cell).lower() if isinstance(cell, bool) else cell
