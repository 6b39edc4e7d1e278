"""Reading and writing tables."""

from app.tables.columns import UNSEEN, Column, show
from app.tables.files import read_table
from app.tables.formats import Format
from app.tables.formats.json import parse_json, table_from_json
from app.tables.table import Table
from app.tables.writing import write_table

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
