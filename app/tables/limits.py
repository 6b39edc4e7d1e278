"""How large a table may be."""

from app.errors import TooLarge

MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
MAX_LABELS = 1_000_000
MAX_UNPACKED_MB = 1024
# Titles, headers and footers are counted with the rows until a file has been parsed.
SPARE_LINES = 1000


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TooLarge(
            "too_many_columns",
            f"The table has more than {MAX_COLUMNS:,} columns. Send only those that matter.",
            limit=MAX_COLUMNS,
        )
    if rows > MAX_ROWS:
        raise TooLarge(
            "too_many_rows",
            f"The table has more than {MAX_ROWS:,} rows. Train on a sample, or predict in parts.",
            limit=MAX_ROWS,
        )
    if rows * columns > MAX_CELLS:
        raise TooLarge(
            "too_many_cells",
            f"The table has more than {MAX_CELLS:,} cells. Send fewer rows or columns.",
            limit=MAX_CELLS,
        )


def check_labels(column: str, count: int) -> None:
    if count > MAX_LABELS:
        raise TooLarge(
            "too_many_labels",
            f"Column '{column}' has more than {MAX_LABELS:,} different labels. "
            "List it under exclude, or merge its rare labels.",
            column=column,
            limit=MAX_LABELS,
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_MB * 2**20:
        raise TooLarge(
            "unpacks_too_large",
            f"The file unpacks to more than {MAX_UNPACKED_MB:,} MB. Send fewer rows or columns.",
            limit=MAX_UNPACKED_MB,
        )
