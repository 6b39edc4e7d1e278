"""Reading and writing tables."""

from app.tables.columns import UNSEEN, Column, show
from app.tables.reading import Format, parse_json, read_table, table_from_json, write_table
from app.tables.table import Table

__all__ = [
    "UNSEEN",
    "Column",
    "Format",
    "Table",
    "parse_json",
    "read_table",
    "show",
    "table_from_json",
    "write_table",
]
