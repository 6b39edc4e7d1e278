"""Which decimal mark and which date order a column uses.

An option decides first, then the column's own cells, then what the model remembers. Where a
cell would still have two readings, the table is refused.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from app.errors import Invalid
from app.tables.cells import Cells
from app.tables.columns import Column
from app.tables.dates import read_date
from app.tables.numbers import MARKS, any_number, read_number
from app.tables.text import quoted

Choice = TypeVar("Choice")
_ENOUGH_VOTES = 9
_GLANCE = 1000


class Evidence(NamedTuple, Generic[Choice]):
    shown: Choice | None  # the choice that cells with only one reading need
    doubtful: str | None  # a cell with two readings


def _weigh(
    texts: Iterable[str], read: Callable[[str, Choice], object], choices: tuple[Choice, Choice]
) -> Evidence[Choice]:
    votes: Counter[Choice] = Counter()
    doubtful = None
    for text in texts:
        first, second = read(text, choices[0]), read(text, choices[1])
        if (first is None) != (second is None):
            votes[choices[first is None]] += 1
            if votes.total() == _ENOUGH_VOTES:
                break
        elif first != second:
            doubtful = doubtful or text
    return Evidence(max(votes, key=votes.__getitem__, default=None), doubtful)


def shows_mark(cells: Cells, mark: str) -> bool:
    """Whether these are numbers that can only have `mark` as their decimal mark."""
    if not cells.has(mark):
        return False
    texts = list(islice(cells.containing(mark), _GLANCE))
    if _weigh(texts, read_number, MARKS).shown != mark:
        return False
    return 2 * sum(any_number(text) is not None for text in texts) > len(texts)


def decimal_mark(cells: Cells, column: Column, file_shows: Callable[[str], bool]) -> str | None:
    """The column's decimal mark, or None if it makes no difference."""
    shown, doubtful = _weigh(cells.containing(".,．，"), read_number, MARKS)
    if shown or not doubtful:
        return shown
    mark, other = (",", ".") if read_number(doubtful.replace(",", "x"), ".") is None else MARKS
    if column.decimal == other and column.thousands and not file_shows(mark):
        return other
    is_decimal = file_shows(mark) or column.decimal == mark or (mark, column.decimal) == (".", None)
    if is_decimal and not file_shows(other):
        return mark
    raise Invalid(
        "ambiguous_number",
        f"Column '{column.name}' is ambiguous: {quoted(doubtful)} is "
        f"{read_number(doubtful, '.'):g} if the decimal mark is a dot and "
        f"{read_number(doubtful, ','):g} if it is a comma. Set the option decimal to '.' or ','.",
        column=column.name,
        option="decimal",
    )


def date_order(cells: Cells, column: Column) -> bool | None:
    """Whether the day comes first, or None if it makes no difference."""
    texts = (text for text in cells.containing("/.-") if not text[:4].isdigit())
    shown, doubtful = _weigh(texts, read_date, (True, False))
    if shown is not None:
        return shown
    if doubtful and column.day_first is None:
        raise Invalid(
            "ambiguous_date",
            f"Column '{column.name}' is ambiguous: in {quoted(doubtful)} either the day or the "
            "month comes first, and no day above 12 tells which. Set day_first to true or false.",
            column=column.name,
            option="day_first",
        )
    return column.day_first
