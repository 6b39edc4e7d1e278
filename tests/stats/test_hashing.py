import numpy as np
import pytest

from app.stats.hashing import MOST_KEPT, hash_rows, overlap, remember


def test_a_bounded_memory_still_measures_the_overlap(rng):
    old, fresh = rng.normal(size=(2, 4 * MOST_KEPT))
    memory = remember(hash_rows(old))
    assert len(memory["hashes"]) == MOST_KEPT
    assert overlap(memory, hash_rows(fresh)) is None
    mixed = np.concatenate([old[:3000], fresh[:7000]])
    assert overlap(memory, hash_rows(mixed)).share == pytest.approx(0.3, abs=0.04)


def test_a_hash_depends_on_the_order_of_columns_but_not_on_the_sign_of_zero():
    first, swapped, negative = hash_rows(np.array([0.0, 1.0, -0.0]), np.array([1.0, 0.0, 1.0]))
    assert first == negative != swapped
