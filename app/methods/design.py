"""The terms of a linear model: which there are, which are redundant, and their users' units."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from app.errors import Invalid
from app.fitted.inputs import MISSING_LABEL, RARE_ROWS, label_support
from app.fitted.linear import Lines
from app.methods.base import Sample
from app.methods.basis import Basis
from app.stats.arrays import Flags, Floats, chunks

MAX_TERMS = 2000
MAX_CELLS = 200_000_000
# A term is redundant when the earlier ones leave less than this share of it. NIST's Filip
# problem, which has full rank, leaves about 5e-8.
RANK_TOLERANCE = 1e-10
SPARSE_SHARE = 1 / 3  # of the rows: a label or gap on fewer is worth keeping sparse
LEAST_NEW = 0.03  # the share of a sparse term that the earlier ones must leave


class Term(NamedTuple):
    name: str
    input: int  # -1 for the intercept
    slot: int
    share: float = 1.0  # of the rows, that have its label or its gap


class Design:
    """Numbers are centred and scaled, a gap is the median and an indicator, labels are dummies."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        counts = sample.label_counts
        self.starts = np.cumsum([1, *np.where(counts > 0, counts + 1, 2)])
        self.centre, self.scale = np.zeros(len(counts)), np.zeros(len(counts))
        self.rare = np.zeros((self.starts[-1], 1))  # marks the slots of rare labels
        self.layout = {"starts": self.starts, "centre": self.centre, "scale": self.scale}
        self.terms = [Term("intercept", -1, 0)]
        for j, labels in enumerate(sample.labels):
            self.terms += self._label_terms(j) if labels else self._number_terms(j)
        self.redundant: list[Term] = []
        self._check_size()

    def reduce(self, y: Floats) -> tuple[Floats, Floats]:
        """Drop redundant terms. Returns the weighted least-squares problem in a few rows.

        It has the same solution and sum of squares as the whole one, and is built piece by piece.
        """
        width = len(self.terms) + 1
        lines, root = self.lines(np.eye(width - 1)), np.sqrt(self.sample.weight)[:, None]
        triangle = np.zeros((width, width), order="F")
        for piece in chunks(len(y)):
            rows = np.column_stack([lines(self.sample.x[piece]), y[piece]]) * root[piece]
            triangle = linalg.lapack.dtpqrt(0, min(width, 16), triangle, rows, overwrite_a=True)[0]
        kept = _independent(triangle[:, :-1], self._tolerances())
        self._check_rows(len(kept))
        self.redundant = [term for k, term in enumerate(self.terms) if k not in kept]
        self.terms = [self.terms[k] for k in kept]
        triangle = linalg.qr(triangle[:, [*kept, -1]], mode="raw", check_finite=False)[1]
        return triangle[:, :-1], triangle[:, -1]

    def basis(self, triangle: Floats, orthonormal: Floats) -> tuple[Basis, Floats]:
        """A basis of the training rows, and its columns as (terms, columns) coefficients.

        `triangle` is from `reduce`, and `orthonormal` is its inverse. Labels and gaps are only
        scaled, unless they nearly repeat earlier terms. The rest are made orthonormal.
        """
        lengths = np.linalg.norm(triangle, axis=0)
        is_mark = np.array([term.share < SPARSE_SHARE for term in self.terms])
        is_mark &= np.abs(triangle.diagonal()) > LEAST_NEW * lengths
        marks = self._indicators([self.terms[k] for k in np.flatnonzero(is_mark)])
        marks.data = (1 / lengths[is_mark])[marks.indices]
        to_terms = np.hstack([np.diag(1 / lengths)[:, is_mark], orthonormal[:, ~is_mark]])
        return Basis(marks, self.lines(orthonormal[:, ~is_mark])(self.sample.x)), to_terms

    def lines(self, coefficients: Floats) -> Lines:
        """Functions of a row, which are given as (terms, functions) coefficients."""
        return Lines(self.layout, self.table(coefficients))

    def table(self, coefficients: Floats) -> Floats:
        """The `Lines` table of functions that are given as (terms, functions) coefficients."""
        table = np.zeros((self.starts[-1], coefficients.shape[1]))
        for term, line in zip(self.terms, coefficients, strict=True):
            table[term.slot] = line
            if self._is_label(term):  # an unknown label counts as an average one
                table[self.starts[term.input + 1] - 1] += term.share * line
        return table

    def in_users_units(self, coefficients: Floats) -> Floats:
        """Undo the centring and scaling of (terms, ...) coefficients."""
        found = coefficients.copy()
        for k, term in enumerate(self.terms):
            if self._is_slope(term):
                found[k] /= self.scale[term.input]
                found[0] -= found[k] * self.centre[term.input]
        return found

    def idle_inputs(self) -> list[int]:
        return sorted(set(range(len(self.scale))) - {term.input for term in self.terms})

    def _indicators(self, terms: list[Term]) -> sparse.csr_array:
        """Which training rows have each of these labels or gaps."""
        inputs, x = [term.input for term in terms], self.sample.x
        codes = [t.slot - self.starts[t.input] if self._is_label(t) else np.nan for t in terms]
        pieces = (x[piece].take(inputs, axis=1) for piece in chunks(len(x)))
        found = [sparse.csr_array((cells == codes) | np.isnan(cells)) for cells in pieces]
        return sparse.vstack(found, format="csr")

    def _number_terms(self, j: int) -> list[Term]:
        cells, name, slot = self.sample.x[:, j], self.sample.names[j], self.starts[j]
        known = cells[~np.isnan(cells)]
        self.centre[j] = np.median(known)
        self.scale[j] = np.abs(known - self.centre[j]).max() or 1.0
        gap = Term(f"{name}[{MISSING_LABEL}]", j, slot + 1, 1 - len(known) / len(cells))
        return [Term(name, j, slot), gap] if gap.share else [Term(name, j, slot)]

    def _label_terms(self, j: int) -> list[Term]:
        labels, name, slot = self.sample.labels[j], self.sample.names[j], self.starts[j]
        codes = self.sample.x[:, j].astype(np.int64)
        counts = np.bincount(codes, minlength=len(labels))
        support = label_support(codes, len(labels), self.sample.clusters)
        self.rare[slot : slot + len(labels), 0] = support < RARE_ROWS
        return [
            Term(f"{name}[{labels[code]}]", j, slot + code, counts[code] / len(codes))
            for code in np.flatnonzero(counts)[1:]
        ]

    def rare_terms(self) -> Flags:
        """Terms that compare a rare label with another."""
        firsts = [self.starts[term.input] if self._is_label(term) else 0 for term in self.terms]
        return np.asarray(
            self.rare[[term.slot for term in self.terms], 0] + self.rare[firsts, 0] > 0
        )

    def _is_label(self, term: Term) -> bool:
        return bool(term.input >= 0 and self.sample.label_counts[term.input])

    def _is_slope(self, term: Term) -> bool:
        j = term.input
        return bool(j >= 0 and self.scale[j] and term.slot == self.starts[j])

    def _tolerances(self) -> Floats:
        """A number far from 0 has lost digits, and its rounding must not pass for information."""
        lost = [
            abs(self.centre[term.input]) / self.scale[term.input] if self._is_slope(term) else 0
            for term in self.terms
        ]
        rounding: Floats = 100 * np.spacing(1.0) * np.array(lost)
        return rounding.clip(RANK_TOLERANCE, 1e-3)

    def _check_size(self) -> None:
        most = min(MAX_TERMS, MAX_CELLS // len(self.sample.y))
        if len(self.terms) > most:
            raise Invalid(
                "too_many_terms",
                f"The features make {len(self.terms)} terms, one per number or label, and a linear "
                f"method takes {most} at this many rows. Use method 'auto', or fewer features.",
            )

    def _check_rows(self, rank: int) -> None:
        sample = self.sample
        rows = len(sample.y) if sample.clusters is not None else int(sample.units.max()) + 1
        if rows <= rank:
            raise Invalid(
                "too_few_rows",
                f"A linear model with {len(self.terms)} terms needs {len(self.terms) + 1} rows "
                f"that differ, and there are {rows}. Send more rows, or use fewer features.",
                rows_needed=len(self.terms) + 1,
            )


def _independent(matrix: Floats, tolerances: Floats) -> list[int]:
    """The columns that earlier ones do not explain, so that the user's order decides."""
    basis, kept = np.empty(matrix.shape[::-1]), list[int]()
    for k, column in enumerate(matrix.T):
        earlier, rest = basis[: len(kept)], column
        for _ in range(2):  # the second pass removes the rounding of the first
            rest = rest - (earlier @ rest) @ earlier
        if np.linalg.norm(rest) > tolerances[k] * np.linalg.norm(column):
            basis[len(kept)] = rest / np.linalg.norm(rest)
            kept.append(k)
    return kept
