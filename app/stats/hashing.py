"""Row hashes: they find copies within a table, and training rows in a later one."""

from typing import NamedTuple

import numpy as np

from app.stats.arrays import Floats, Ints, State

MOST_KEPT = 50_000
_DROPPED_BITS = np.uint64(12)  # so that a number saved with 15 digits keeps its hash


def hash_rows(*columns: Floats) -> Ints:
    hashes = np.zeros(len(columns[-1]), np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        hashes += ((bits >> (_DROPPED_BITS - np.uint64(1))) + np.uint64(1)) >> np.uint64(1)
        for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(multiplier)
    return hashes


def times_pasted(counts: Ints) -> int:
    """From how often each distinct row occurs: the count that most of them share, else 1."""
    frequency = np.bincount(counts)
    return int(frequency.argmax()) if frequency.max() > max(len(counts) / 2, 4) else 1


class Overlap(NamedTuple):
    rows: Ints  # those known to equal a remembered row
    share: float  # of the table that is remembered rows, beyond what chance would give
    complete: bool  # every remembered row was kept, so `rows` lacks none


def remember(hashes: Ints) -> State:
    """The smallest hashes, which are a fair sample of the rows."""
    distinct, counts = np.unique(hashes, return_counts=True)
    return {
        "hashes": distinct[:MOST_KEPT].copy(),
        "complete": len(distinct) <= MOST_KEPT,
        "twins": float(counts[counts > times_pasted(counts)].sum() / counts.sum()),
        "sum": int(hashes.sum()),
    }


def overlap(memory: State, hashes: Ints) -> Overlap | None:
    """In coarse data, fresh rows equal old ones by chance: as often as old ones had twins."""
    known, chance = memory["hashes"], memory["twins"]
    if int(hashes.sum()) == memory["sum"]:
        return Overlap(np.arange(len(hashes)), 1.0, True)
    checked = len(hashes) if memory["complete"] else int((hashes <= known[-1]).sum())
    rows = np.flatnonzero(known[np.searchsorted(known[:-1], hashes)] == hashes)
    if not len(rows):
        return None
    error = np.sqrt(chance * (1 - chance) * (1 / checked + 2 / len(known)))
    if len(rows) / checked <= chance + 3 * error:
        return None
    return Overlap(rows, (len(rows) / checked - chance) / (1 - chance), memory["complete"])
