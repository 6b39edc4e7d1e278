"""Coverage where rows are few and columns many, which tempts a fit to flatter itself.

python -m benchmarks.quality.short_tables FOLDER [--method NAME] [--seeds N]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_table
from benchmarks.quality.fitting import TARGET, covered, fit, frame_of, predict

NEW_ROWS = 1000


def wide(rng):
    x = rng.normal(size=(60 + NEW_ROWS, 200))
    return frame_of(x, 3 * x[:, 0] + 2 * x[:, 1] + rng.normal(size=len(x)))


def coverage(frame, method):
    new = frame[-NEW_ROWS:]
    found = predict(fit(frame[:-NEW_ROWS], method=method), new)
    return covered(found["pi_lower"], found["pi_upper"], new[TARGET].to_numpy()).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    ames = pl.read_csv(arguments.folder / "ames.csv", infer_schema_length=None)
    tables = {
        "60 rows × 200 columns": wide,
        "100 rows of ames": lambda rng: ames[rng.permutation(len(ames))[: 100 + NEW_ROWS]],
    }

    def row(name):
        generators = map(np.random.default_rng, range(arguments.seeds))
        found = [coverage(tables[name](rng), arguments.method) for rng in generators]
        return name, np.mean(found), min(found)

    with threadpool_limits(1):
        print_table(["Table", "Mean coverage", "Lowest"], map(row, tables))


if __name__ == "__main__":
    main()
