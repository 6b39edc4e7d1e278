"""Score `auto` and its peers on a folder of CSV tables whose last column is `target`.

python -m benchmarks.quality FOLDER [--peers NAME ...] [--recorded SCORES.csv]
"""

import argparse
import time
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.harness import hardware, print_table
from benchmarks.quality.fitting import LEVEL, TARGET, covered, fit, interval_score, predict
from benchmarks.quality.peers import PEERS, design

MOST_ROWS = 8000
LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
THRESHOLD_SHARES = np.linspace(0.05, 0.95, 10)
FEW_VALUES = 60  # a whole target with fewer distinct values ties at the bounds, raising coverage
APART = 0.25  # a ratio below this would swamp the geometric mean


@dataclass
class Result:
    name: str
    rows: int
    tied: bool
    y: np.ndarray
    answers: dict
    scores: dict = field(default_factory=dict)  # by contender: (interval score, coverage, seconds)
    recorded: dict = field(default_factory=dict)  # interval scores of peers from another run

    def inside(self, level=LEVEL):
        return covered(*(self.answers[f"pi_{side}_{level}"] for side in ("lower", "upper")), self.y)

    @property
    def best_peer(self):
        scores = {name: found[0] for name, found in self.scores.items() if name in PEERS}
        pairs = [*scores.items(), *self.recorded.items()]
        return min(pairs, key=lambda pair: pair[1], default=("none", np.nan))

    def ratio(self, contender):
        return self.scores[contender][0] / self.best_peer[1]


def splits(frame):
    """Quarters of a fixed shuffle: all four on a short table, fewer on a long one."""
    order = np.random.default_rng(7).permutation(len(frame))[:MOST_ROWS]
    quarter = np.arange(len(order)) % 4
    for k in range(4 if len(order) < 1600 else 2 if len(order) < 4500 else 1):
        yield frame[order[quarter != k]], frame[order[quarter == k]]


def answer(method, train, test):
    model = fit(train, method=method)
    levels = [level for level in LEVELS if level <= (model.max_level or 1)]
    thresholds = np.unique(np.quantile(train[TARGET], THRESHOLD_SHARES, method="nearest")).tolist()
    found = predict(model, test, levels, thresholds)
    chances = [name for name in found if name.startswith("p_above_")]
    found["chance"] = np.concatenate([found.pop(name) for name in chances])
    found["exceeded"] = np.concatenate([test[TARGET].to_numpy() > value for value in thresholds])
    return found


def measure(path, method, peers):
    frame = pl.read_csv(path, infer_schema_length=None).cast({TARGET: pl.Float64})
    parts = list(splits(frame))
    y = np.concatenate([test[TARGET] for _, test in parts])

    def timed(work):
        start = time.process_time()
        return [work(*part) for part in parts], (time.process_time() - start) / len(parts)

    def scored(lower, upper, seconds):
        return interval_score(lower, upper, y), covered(lower, upper, y).mean(), seconds

    found, seconds = timed(lambda train, test: answer(method, train, test))
    names = set.intersection(*map(set, found))
    answers = {name: np.concatenate([part[name] for part in found]) for name in names}
    tied = bool((y == np.rint(y)).all()) and len(np.unique(y)) < FEW_VALUES
    result = Result(path.stem, len(frame), tied, y, answers)
    result.scores[method] = scored(answers["pi_lower"], answers["pi_upper"], seconds)
    for name in peers:
        with warnings.catch_warnings(action="ignore"):
            bounds, seconds = timed(
                lambda train, test, name=name: PEERS[name](*design(train, test))
            )
        result.scores[name] = scored(*np.hstack(bounds), seconds)
    return result


def table_row(result, method):
    _, coverage, seconds = result.scores[method]
    ratio = f"{result.ratio(method):.3f}"
    return result.name, f"{result.rows:,}", result.best_peer[0], ratio, f"{coverage:.3f}", seconds


def contenders(results, method):
    together = [result for result in results if not result.ratio(method) < APART]
    for name in results[0].scores:
        ratios = [result.ratio(name) for result in together]
        coverage = [result.scores[name][1] for result in results if not result.tied]
        figures = np.exp(np.log(ratios).mean()), max(ratios), np.mean(coverage), min(coverage)
        seconds = sum(result.scores[name][2] for result in results)
        yield name, *(f"{figure:.3f}" for figure in figures), seconds


def report_calibration(results):
    untied = [result for result in results if not result.tied]
    by_level = {
        str(level): np.mean([result.inside(level).mean() for result in able])
        for level in LEVELS
        if (able := [result for result in untied if f"pi_lower_{level}" in result.answers])
    }
    print_table(["Level", *by_level], [["Coverage", *by_level.values()]])

    fifths = [
        np.array_split(r.inside()[np.argsort(r.answers["pi_upper"] - r.answers["pi_lower"])], 5)
        for r in untied
    ]
    pooled = [np.concatenate(fifth).mean() for fifth in zip(*fifths, strict=True)]
    print_table(["Fifth by width", "narrowest", "2", "3", "4", "widest"], [["Coverage", *pooled]])

    def pool(name):
        return np.concatenate([result.answers[name] for result in results])

    chance, exceeded = pool("chance"), pool("exceeded")
    tenth = np.minimum(chance * 10, 9).astype(int)
    gaps = np.bincount(tenth, chance - exceeded) / np.bincount(tenth)
    print(f"Chances: the worst of ten bins is {np.abs(gaps).max():.3f} from the observed share.")
    ci, pi = (pool(f"{kind}_upper") - pool(f"{kind}_lower") for kind in ("ci", "pi"))
    print(f"The CI is narrower than a PI of any width in {np.mean((ci < pi)[pi > 0]):.2%} of rows.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--recorded", type=Path, help="more peers: table, peer, interval_score")
    parser.add_argument("--tables", nargs="+", help="only the tables with these names")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.csv"))
    paths = [path for path in paths if not arguments.tables or path.stem in arguments.tables]
    results = []

    def rows():
        for path in paths:
            result = measure(path, arguments.method, arguments.peers)
            if arguments.recorded:
                recorded = pl.read_csv(arguments.recorded).filter(table=path.stem)
                result.recorded = dict(recorded["peer", "interval_score"].iter_rows())
            results.append(result)
            yield table_row(result, arguments.method)

    print(hardware(), end="\n\n")
    # Imports and compiling happen here, off the clock; only loaded libraries can be limited.
    measure(min(paths, key=lambda path: path.stat().st_size), arguments.method, arguments.peers)
    with threadpool_limits(1):
        print_table(["Table", "Rows", "Best peer", "Score ÷ best", "Coverage", "CPU s"], rows())
    header = ["Contender", "Score ÷ best", "Worst table", "Coverage", "Lowest coverage", "CPU s"]
    print_table(header, contenders(results, arguments.method))
    report_calibration(results)


if __name__ == "__main__":
    main()
