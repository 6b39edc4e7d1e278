"""Which decimal mark and which date order a column uses.

An option decides first, then the column's own cells, then what the model remembers. A cell with
two readings is refused if nothing chooses between them, or if the cells and the model disagree.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from app.errors import Invalid
from app.tables.cells import Cells
from app.tables.columns import Column
from app.tables.dates import read_date
from app.tables.numbers import MARKS, any_number, read_number
from app.tables.text import quoted

Choice = TypeVar("Choice")
_ENOUGH_VOTES = 9
_GLANCE = 1000


def _weigh(
    texts: Iterable[str],
    read: Callable[[str, Choice], object],
    choices: tuple[Choice, Choice],
    remembered: Choice | None = None,
) -> tuple[Choice | None, str | None]:
    """The choice that the cells with one reading need, and a cell that is left in doubt."""
    votes: Counter[Choice] = Counter()
    shown = doubtful = None
    for text in texts:
        first, second = read(text, choices[0]), read(text, choices[1])
        if (first is None) != (second is None):
            votes[choices[first is None]] += 1
            shown = max(votes, key=votes.__getitem__)
        elif first != second:
            doubtful = doubtful or text
        if votes.total() >= _ENOUGH_VOTES and (doubtful or remembered in (None, shown)):
            break
    # One mistyped cell must not change how the other rows are read.
    return shown, None if shown is not None and remembered in (None, shown) else doubtful


def shows_mark(cells: Cells, mark: str) -> bool:
    """Whether these are numbers that can only have `mark` as their decimal mark."""
    if not cells.has(mark):
        return False
    texts = list(islice(cells.containing(mark), _GLANCE))
    if _weigh(texts, read_number, MARKS)[0] != mark:
        return False
    return 2 * sum(any_number(text) is not None for text in texts) > len(texts)


def decimal_mark(cells: Cells, column: Column, file_shows: Callable[[str], bool]) -> str | None:
    """The column's decimal mark, or None if it makes no difference."""
    remembered = column.decimal if column.thousands else None
    shown, doubtful = _weigh(cells.containing(".,．，"), read_number, MARKS, remembered)
    if not doubtful:
        return shown
    mark, other = MARKS if "." in doubtful or "．" in doubtful else MARKS[::-1]
    if not shown:
        if remembered == other and not file_shows(mark):
            return other
        if (mark == (column.decimal or ".") or file_shows(mark)) and not file_shows(other):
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
    shown, doubtful = _weigh(texts, read_date, (True, False), column.day_first)
    if not doubtful:
        return column.day_first if shown is None else shown
    if shown is None and column.day_first is not None:
        return column.day_first
    cause = "no day above 12 tells which" if shown is None else "its rows and the model disagree"
    raise Invalid(
        "ambiguous_date",
        f"Column '{column.name}' is ambiguous: in {quoted(doubtful)} either the day or the month "
        f"comes first, and {cause}. Set the option day_first to true or false.",
        column=column.name,
        option="day_first",
    )
