"""Which rows below a header are data."""

from collections.abc import Iterable, Iterator, Sequence

from app.errors import Invalid
from app.schemas.options import ReadOptions
from app.tables.cells import Cells, ListedCells
from app.tables.formats.header import NOTE, Header, Row, filled, is_value, is_word
from app.tables.formats.totals import without_totals
from app.tables.limits import check_shape
from app.tables.table import Table
from app.tables.text import PADDING, fold, label, quoted

_MOST_PADDING = 50  # empty cells added to a row, under separators that end the header


def data_rows(rows: Iterable[Row], header: Header) -> Iterator[Row]:
    """Rows of the header's length, without empty rows, repeated headers, titles and footers."""
    length = len(header.cells)
    fewest = header.width if length - header.width <= _MOST_PADDING else length
    for number, row in enumerate(_one_column(rows) if length == 1 else _many(rows, header)):
        if len(row) != length:
            if len(row) < fewest or filled(row[length:]):
                raise _ragged(row, number, fewest)
            row = [*row[:length], *[""] * (length - len(row))]
        yield row


def _one_column(rows: Iterable[Row]) -> Iterator[Row]:
    """Here an empty line is a missing value, unless only empty lines follow it."""
    empty = 0
    for row in rows:
        if row:
            yield from [[""]] * empty
            yield row
        empty = 0 if row else empty + 1


def _many(rows: Iterable[Row], header: Header) -> Iterator[Row]:
    last, length = header.width - 1, len(header.cells)
    unusual = ("", header.cells[last].casefold())
    # Rows that are notes if the data ends here, each with whether that is certain.
    held: list[tuple[Row, bool]] = []
    apart = False
    for row in rows:
        is_full = len(row) == length and str(row[last]).strip(PADDING).casefold() not in unusual
        if is_full and not apart and not held:
            yield row
        elif not (cells := filled(row)):
            apart = True
        elif _repeats(row, header):
            held, apart = [], False
        elif (certain := is_note(row, header, apart)) or (len(cells) == 1 and is_word(cells[0])):
            if not (len(row) != length and label(row[0]).startswith("#")):
                held.append((row, certain))
            apart = apart or certain
        else:
            yield from (row for row, _ in held)
            yield row
            held, apart = [], False
    yield from (row for row, certain in held if not certain)


def is_data(row: Row, header: Header) -> bool:
    """Whether a row is data, whatever rows lie around it."""
    return len(filled(row)) > 1 and not _repeats(row, header) and not is_note(row, header, True)


def _repeats(row: Row, header: Header) -> bool:
    """Whether a row is the header again, as where two exports were joined."""
    names = header.cells[: header.width]
    if len(row) < len(names) or not any(names):
        return False
    same = all(fold(label(cell)) == fold(name) for cell, name in zip(row, names, strict=False))
    return same and (len(names) > 2 or bool(header.measured))


def is_note(row: Row, header: Header, apart: bool) -> bool:
    """Whether a row at the end is prose. `apart`: an empty row sets it off from the data."""
    cells = filled(row)
    alone, misfit = len(cells) == 1, not header.width <= len(row) <= len(header.cells)
    if not (alone or misfit or apart) or not is_word(cells[0]):
        return False
    measures = filled([row[place] for place in header.measured if place < len(row)])
    if NOTE.match(label(cells[0])):
        return 2 * len(cells) <= max(header.width, 4) or not any(map(is_value, measures))
    if any(map(is_value, measures)) and not (misfit and any(map(is_word, measures))):
        return False
    if apart and (alone or misfit or any(map(is_word, measures))):
        return True
    return " " in label(cells[0]) and (misfit or any(map(is_word, measures)))


def _ragged(row: Row, number: int, width: int) -> Invalid:
    start = quoted(", ".join(map(label, row[:4])))
    cure = "Put a cell that holds the separator in double quotes."
    if len(row) < width:
        cure = "Add the separators that it lacks, or delete it."
    detail = f"Row {number} ({start}) has {len(row)} cells, but the table has {width} columns."
    return Invalid("ragged_row", f"{detail} {cure}", row=number)


def table_of_rows(rows: Iterable[Row], header: Header, options: ReadOptions) -> Table:
    columns = list(zip(*data_rows(rows, header), strict=True)) or [()] * len(header.cells)
    return table_of_columns(list(map(ListedCells, columns)), header, options)


def table_of_columns(columns: Sequence[Cells], header: Header, options: ReadOptions) -> Table:
    length = len(columns[0])
    check_shape(length, len(columns))
    sources: dict[str, Cells] = {}
    repeated = set()
    for name, cell, source in zip(header.names, header.cells, columns, strict=True):
        if not cell and any(header.cells) and _is_empty(source):
            continue
        if name in sources:
            repeated.add(name)
        sources[name] = source
    return without_totals(Table(sources, length, options, repeated=frozenset(repeated)))


def _is_empty(cells: Cells) -> bool:
    first = cells.take(range(min(len(cells), 9)))
    return not any(map(label, first)) and not any(map(label, cells.distinct()))
