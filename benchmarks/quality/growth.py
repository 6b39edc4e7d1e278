"""How the time, memory and model size of a fit on 20 columns grow with the rows, on one thread.

python -m benchmarks.quality.growth [--methods NAME ...] [--rows N ...] [--peer]
"""

import argparse
import os
import pickle
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import hardware, print_table
from benchmarks.memory import Peaks
from benchmarks.quality.fitting import covered, fit, frame_of, interval_score, predict
from benchmarks.quality.peers import sklearn_gbm

COLUMNS = 20
NEW_ROWS = 5000
PEER = "two scikit-learn quantile boosters"


def simulate(rows, seed):
    """Friedman's first function, with noise that follows a sixth column."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, COLUMNS))
    mean = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    return x, mean + 10 * x[:, 3] + 5 * x[:, 4] + (0.5 + x[:, 5]) * rng.normal(size=rows)


def intervals(method, x, y, new):
    """The bounds, and the size of the model in MB."""
    if method == PEER:
        return sklearn_gbm(x, y, new), ""
    model = fit(frame_of(x, y), method=method)
    found = predict(model, frame_of(new))
    return (found["pi_lower"], found["pi_upper"]), len(pickle.dumps(model.state)) / 1e6


def measure(method, rows):
    (x, y), (new, outcomes) = simulate(rows, 0), simulate(NEW_ROWS, 1)
    intervals(method, x[:200], y[:200], new[:1])  # imports and compiles
    with threadpool_limits(1):
        peaks, start = Peaks(os.getpid()), time.process_time()
        bounds, size = intervals(method, x, y, new)
        seconds, peak = time.process_time() - start, peaks.above_idle_mb()[os.getpid()]
    quality = covered(*bounds, outcomes).mean(), interval_score(*bounds, outcomes)
    return method, f"{rows:,}", seconds, peak, size, *quality


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="*", default=["auto", "gbm"])
    parser.add_argument("--rows", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--peer", action="store_true", help=f"also {PEER}, on the fewest rows")
    arguments = parser.parse_args()
    cases = [(method, rows) for method in arguments.methods for rows in arguments.rows]
    cases += [(PEER, min(arguments.rows))] * arguments.peer
    header = ["Fit", "Rows", "CPU s", "Peak MB above idle", "Model MB", "Coverage", "Score"]
    print(hardware(), end="\n\n")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # no case inherits freed memory
        print_table(header, fresh.map(measure, *zip(*cases, strict=True)))


if __name__ == "__main__":
    main()
