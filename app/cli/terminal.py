"""What reaches the terminal. Results go to standard output, all else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from app.text import printable

Progress = Callable[[float], None]

ROWS_NAMED = 5
UNWRAPPED = 10_000


class Grid(NamedTuple):
    title: str
    header: list[str]
    lines: list[list[str]]
    numeric: set[str]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn(warnings: Iterable[Mapping[str, Any]]) -> None:
    for warning in warnings:
        rows = ", ".join(map(str, warning["rows"][:ROWS_NAMED]))
        if warning["count"] > ROWS_NAMED:
            rows += f" and {warning['count'] - ROWS_NAMED:,} more"
        where = f" Rows, counted from 0: {rows}." if rows else ""
        say(f"Warning: {warning['message']}{where} [{warning['code']}]")


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2))


def print_report(parts: Iterable[str | Grid]) -> None:
    from rich import box, console, table, text

    # Only a terminal has a width to wrap at. `Text` keeps Rich from reading names as markup.
    screen = console.Console(width=None if sys.stdout.isatty() else UNWRAPPED)
    for place, part in enumerate(parts):
        if place:
            screen.line()
        if isinstance(part, str):
            screen.print(text.Text(printable(part)))
            continue
        grid = table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
        )
        for name in part.header:
            grid.add_column(
                name, justify="right" if name in part.numeric else "left", overflow="fold"
            )
        for line in part.lines:
            grid.add_row(*(text.Text(printable(cell)) for cell in line))
        screen.print(text.Text(part.title, style="bold"), grid)


def print_table_file(content: bytes) -> None:
    """A pipe gets the bytes as they are; a terminal gets nothing that it would obey."""
    if sys.stdout.isatty():
        print(*(printable(line.decode()) for line in content.splitlines()), sep="\n")
    else:
        # Under PYTHONUNBUFFERED, `sys.stdout.buffer` would write a part and report no error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as buffered:
            buffered.write(content)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Gives a function to call with the share that is done. Only a terminal shows the bar."""
    from rich import console, progress

    screen = console.Console(stderr=True)
    with progress.Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
