"""How long tables take to read, beside the parser that they rest on.

python -m benchmarks.reading [--rows 1000000] [--untidy]
"""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import orjson
import polars as pl

from app.schemas.options import ReadOptions
from app.tables import Column, parse_json, read_table, table_from_json
from benchmarks.harness import hardware, print_table, seconds_of

OPTIONS = ReadOptions()


def numbers(rows: int, columns: int) -> pl.DataFrame:
    values = np.random.default_rng(0).normal(size=(columns, rows)).round(4)
    return pl.DataFrame({f"x{place}": column for place, column in enumerate(values)})


def mixed(rows: int, columns: int) -> pl.DataFrame:
    """A fifth of the columns are labels, and a twentieth of all cells are empty."""
    random, frame = np.random.default_rng(1), numbers(rows, columns)
    towns = pl.Series([f"town {number}" for number in range(50)])
    labels = {name: towns.gather(random.integers(50, size=rows)) for name in frame.columns[::5]}
    return frame.with_columns(**labels).select(
        pl.when(pl.Series(random.random(rows) > 0.05)).then(name).alias(name)
        for name in frame.columns
    )


def as_csv(frame: pl.DataFrame, **dialect: object) -> bytes:
    return frame.write_csv(**dialect).encode()


def as_parquet(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


def best_times(*works: Callable[[], object], seconds: float) -> list[float]:
    """The least time of each piece of work. They take turns, so drift affects all alike."""
    best, end, rounds = [np.inf] * len(works), time.perf_counter() + seconds, 0
    while (rounds := rounds + 1) <= 2 or time.perf_counter() < end:
        for place, work in enumerate(works):
            best[place] = min(best[place], seconds_of(work))
    return best


def learn(content: bytes) -> list[Column]:
    """All that training asks of a file."""
    table = read_table(content, None, OPTIONS)
    columns = [table.infer(name) for name in table.names if not table.unusable(name)]
    table.values(columns, absent_is_missing=True)
    return columns


def training(rows: int, untidy: bool) -> Iterator[list[object]]:
    clean, commas = numbers(rows, 20), {"separator": ";", "decimal_comma": True}
    files = {
        "Numbers": (lambda: as_csv(clean), {}),
        "Labels and gaps": (lambda: as_csv(mixed(rows, 20)), {}),
    }
    if untidy:
        files["Decimal commas"] = (lambda: as_csv(clean, **commas), commas)
        files["A footer"] = (lambda: as_csv(clean) + b"Source: a survey\n", {"ignore_errors": True})
    for name, (write, dialect) in files.items():
        content = write()
        peer = partial(pl.read_csv, content, **dialect)
        theirs, ours = best_times(peer, partial(learn, content), seconds=6)
        yield [name, theirs, ours, ours / theirs]


def from_json(body: bytes, columns: list[Column]) -> object:
    return table_from_json(OPTIONS, **parse_json(body)).values(columns)


def from_file(body: bytes, columns: list[Column]) -> object:
    return read_table(body, None, OPTIONS).values(columns)


def predicting() -> Iterator[list[object]]:
    for name, frame in {"Numbers": numbers(1000, 10), "Labels and gaps": mixed(1000, 10)}.items():
        columns = learn(as_csv(frame))
        for part in (frame.head(1), frame):
            works = [
                partial(from_json, orjson.dumps({"rows": part.to_dicts()})),
                partial(from_json, orjson.dumps({"columns": part.to_dict(as_series=False)})),
                partial(from_file, as_csv(part)),
                partial(from_file, as_parquet(part)),
            ]
            times = [best_times(partial(work, columns), seconds=0.3)[0] for work in works]
            yield [name, f"{len(part):,}", *(1e6 * seconds for seconds in times)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="How long tables take to read.")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--untidy", action="store_true", help="time untidy large files too")
    arguments = parser.parse_args()
    print(hardware(), end="\n\n")
    print_table(
        [f"CSV of {arguments.rows:,} × 20", "`polars.read_csv`, s", "giveortake, s", "Ratio"],
        training(arguments.rows, arguments.untidy),
    )
    print_table(
        ["10 columns, µs", "Rows", "JSON rows", "JSON columns", "CSV", "Parquet"], predicting()
    )
