"""Well-conditioned columns that span a linear model's terms, in about the memory of the table."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from app.stats.arrays import Floats, Ints, chunks, kernel


class Basis(NamedTuple):
    """A matrix of (rows, columns). The columns of labels and gaps, mostly zeros, come first."""

    marks: sparse.csr_array
    dense: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dense), self.marks.shape[1] + self.dense.shape[1]

    def take(self, rows: Ints) -> "Basis":
        return Basis(self.marks[rows], self.dense[rows])

    def pooled(self, clusters: Ints, weight: Floats) -> "Basis":
        """A row per cluster: the weighted sum of its rows."""
        adder = sparse.csr_array((weight, (clusters, np.arange(len(weight)))))
        return Basis(adder @ self.marks, adder @ self.dense)

    def times(self, coefficients: Floats) -> Floats:
        split = self.marks.shape[1]
        found = self.dense @ coefficients[split:]
        return np.asarray(found + self.marks @ coefficients[:split] if split else found)

    def sums(self, weight: Floats) -> Floats:
        """The weighted sum of the rows."""
        found = weight @ self.dense
        return np.append(self.marks.T @ weight, found) if self.marks.shape[1] else found

    def products(self, weight: Floats) -> Floats:
        """The weighted sum of each row times itself. No weight may be negative."""
        marks, split, width = self.marks, self.marks.shape[1], self.shape[1]
        half = np.zeros((width, width))
        _add_marks(half, split, marks.indptr, marks.indices, marks.data, self.dense, weight)
        total = half + half.T
        for piece in chunks(len(weight)):
            scaled = _scaled(self.dense[piece], weight[piece])
            total[split:, split:] += scaled.T @ scaled
        return total


@kernel()
def _add_marks(
    half: Floats,
    split: int,
    starts: Ints,
    columns: Ints,
    values: Floats,
    dense: Floats,
    weight: Floats,
) -> None:
    """Add each product that involves a mark once, and so half of each square."""
    for i in range(len(weight) if split else 0):
        first, end = np.uint64(starts[i]), np.uint64(starts[i + 1] if weight[i] else starts[i])
        for a in range(first, end):
            column, amount = np.uint64(columns[a]), weight[i] * values[a]
            half[column, column] += amount * values[a] / 2
            for b in range(first, a):
                half[column, np.uint64(columns[b])] += amount * values[b]
            for k in range(dense.shape[1]):
                half[column, np.uint64(split + k)] += amount * dense[i, k]


@kernel()
def _scaled(rows: Floats, weight: Floats) -> Floats:
    """The rows that have any weight, each times the root of it."""
    scaled, filled = np.empty(rows.shape), 0
    for i in range(len(rows)):
        root = np.sqrt(weight[i])
        for k in range(rows.shape[1]):
            scaled[filled, k] = root * rows[i, k]
        filled += root > 0
    return scaled[:filled]
