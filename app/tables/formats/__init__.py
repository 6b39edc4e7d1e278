"""One reader for each way that a table is saved."""

from typing import Literal

Format = Literal["csv", "tsv", "json", "ndjson", "parquet", "xlsx"]
