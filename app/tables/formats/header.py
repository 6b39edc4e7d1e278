"""Where the header of a sheet is, and what its columns are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from app.errors import Invalid
from app.tables.dates import looks_like_date
from app.tables.limits import check_shape
from app.tables.numbers import any_number
from app.tables.text import PADDING, is_missing, label, quoted

# Text, or numbers too in a workbook. An empty cell is "".
Row = Sequence[Any]
HEAD_ROWS = 60
NOTE = re.compile(
    r"(sources?|notes?|generated|exported|created|printed|report|end of|page|copyright|count"
    r"|rows|records)\b|#(\s|$)|[*©`]|--+$|\(\d+ rows?\b.*\)$|[^:]{1,40}:(\s|$)",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_DASHES = re.compile(r" *[-=]+ *")
_YEAR = re.compile(r"(1[89]|2[01])\d\d")


def is_value(cell: Any) -> bool:
    """Whether a cell is a number or a date."""
    if type(cell) is not str:
        return True
    return bool(_DIGIT.search(cell)) and (any_number(cell) is not None or looks_like_date(cell))


def is_word(cell: Any) -> bool:
    return not is_value(cell) and not is_missing(cell)


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if type(cell) is not str or cell.strip(PADDING)]


def measured_places(rows: Sequence[Row], width: int) -> set[int]:
    """The places at which the first of these rows mostly have numbers or dates."""
    rows = [row for row in rows if len(filled(row)) >= min(width, 2)][:9] or rows[:9]
    return {
        place
        for place in range(width)
        if sum(_vote(row[place]) for row in rows if place < len(row)) > 0
    }


def _vote(cell: Any) -> int:
    return 1 if is_value(cell) else 0 if is_missing(cell) else -1


@dataclass(frozen=True)
class Header:
    cells: list[str]  # all empty if the sheet has no header
    start: int  # how many rows come before the data
    below: Sequence[Row]  # the first rows of the data

    @cached_property
    def width(self) -> int:
        """How many cells a row needs: up to the last one that has a name."""
        named = [place for place, cell in enumerate(self.cells, 1) if cell]
        return named[-1] if named else len(self.cells)

    @cached_property
    def measured(self) -> set[int]:
        return measured_places(self.below, self.width)

    @property
    def names(self) -> list[str]:
        prefix = "unnamed" if any(self.cells) else "column"
        return [cell or f"{prefix}_{place}" for place, cell in enumerate(self.cells, 1)]


def find_header(head: Sequence[Row], has_header: bool | None) -> Header:
    """The header among the first rows of a sheet, below any titles."""
    sizes = [_size(row) for row in head]
    if not any(sizes):
        raise Invalid("empty_file", "The file holds no table. Send a header row, then the rows.")
    check_shape(0, max(sizes))
    if has_header is False:
        places = [place for place, size in enumerate(sizes) if size]
        untitled = [place for place in places if not _is_title(head[place])]
        place = untitled[0] if untitled and max(sizes) > 1 else places[0]
        return Header([""] * len(head[place]), place, head[place:])
    # One long footer must not set the standard, so the second fullest row does.
    usual = sorted(filter(None, sizes))[-2:][0]
    place = _best_heading(head, sizes, next(n for n, size in enumerate(sizes) if 2 * size > usual))
    names = [cell.strip(PADDING) if type(cell) is str else label(cell) for cell in head[place]]
    start = place + 1
    if len(names) > 1 and start < len(head) and _is_rule(head[start]):
        start += 1
    header = Header(names, start, head[start:])
    if has_header is None and _is_data(header):
        raise Invalid(
            "no_header",
            f"The first row ({', '.join(map(quoted, names[:4]))}, …) looks like data, not like "
            "column names. Set header to false to call the columns column_1, column_2, …, or to "
            "true if these are their names.",
            option="header",
        )
    return header


def _size(row: Row) -> int:
    """How many cells are filled. The first counts anyway: an index column often has no name."""
    if row and label(row[0]):
        return len(row) - row.count("")
    return count + 1 if (count := len(filled(row))) else 0


def _is_rule(row: Row) -> bool:
    """A line of dashes under the header, or units with a dash for each that is absent."""
    return any(map(_DASHES.fullmatch, map(str, row))) and all(
        not str(cell).strip("-=$€£%° ") for cell in row
    )


def _is_title(row: Row) -> bool:
    cells = filled(row)
    if len(cells) > 1 or not is_word(cells[0]):
        return False
    return len(row) == 1 or " " in cells[0].strip()


def _best_heading(head: Sequence[Row], sizes: list[int], best: int) -> int:
    """A later row of words replaces a title or export details that are nearly as wide."""
    for place in range(best + 1, len(head) - 1 if sizes[best] == 1 else len(head)):
        row = head[place]
        if sizes[place] < sizes[best]:
            continue
        if any(map(is_value, filled(row))):
            if NOTE.match(label(row[0])):
                continue
            break
        below = [row for row in head[place + 1 :] if row]
        heads_numbers = any(is_word(row[at]) for at in measured_places(below, len(row)))
        if sizes[best] == 1 < sizes[place]:
            is_better = not below or len(below[0]) >= sizes[place]
        else:
            is_better = heads_numbers and (
                sizes[place] > sizes[best] or not sizes[place - 1] or _is_detail(head[best], row)
            )
        if is_better:
            best = place
        elif not NOTE.match(label(row[0])):
            break
    return best


def _is_detail(row: Row, rival: Row) -> bool:
    if NOTE.match(label(row[0])):
        return not NOTE.match(label(rival[0]))
    return any(map(is_value, filled(row)))


def _is_data(header: Header) -> bool:
    places = [place for place, cell in enumerate(header.cells) if is_value(cell)]
    if not places:
        return False
    if any(is_word(header.cells[place]) for place in header.measured):
        return False
    cells = [header.cells[place] for place in places]
    if len(cells) > 2 and cells == [str(number) for number in range(len(cells))]:
        return False  # as a data frame names its columns
    below = [row[place] for row in header.below[:9] for place in places if place < len(row)]
    years_below = sum(bool(_YEAR.fullmatch(label(cell))) for cell in below)
    return not (all(map(_YEAR.fullmatch, cells)) and 2 * years_below < len(below))
