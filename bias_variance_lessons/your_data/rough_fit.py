"""A quick fit to any table, against which the checks on rows measure what is odd.

It is least squares on a polynomial in each input, with no products of inputs. Leave-one-out
chooses the degree. It never scores a model, so it may learn from every row.
"""

from dataclasses import dataclass

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.splitting import Rows, codes_of
from bias_variance_lessons.reading.datafile import Data

MOST_ROWS = 2000  # a larger table is sampled
MOST_TERMS = 60
HIGHEST_DEGREE = 10
PENALTY = 1e-7  # just enough to settle terms that repeat one another


def sample_of(n: int, most: int = MOST_ROWS) -> Rows:
    """Return up to `most` of n rows, in an order that owes nothing to the table's own."""
    return np.random.default_rng(0).choice(n, min(n, most), replace=False)


def input_columns(data: Data) -> Array:
    """Return x as (n, d), even if there is one input."""
    return data.x.reshape(len(data.y), -1)


def y_as_number(data: Data) -> Array:
    """Return y, or for classes, 1 for the commonest class and 0 for the others."""
    if not data.y_labels:
        return data.y
    commonest = np.bincount(data.y.astype(int)).argmax()
    return np.where(data.y == commonest, 1.0, 0.0)


def inputs_as_numbers(data: Data, y: Array) -> Array:
    """Return x (n, d) with the median in each gap, and its rows' mean y for each category."""
    x = input_columns(data).copy(order="F")
    for column, is_category in zip(x.T, data.is_category, strict=True):
        gaps = np.isnan(column)
        if is_category:
            codes = codes_of(column)
            # The 5 shrinks the mean of a rare category, which would otherwise copy its own y.
            means = np.bincount(codes, y - y.mean()) / (np.bincount(codes) + 5)
            column[:] = means[codes]
        elif gaps.any():
            column[gaps] = 0 if gaps.all() else np.median(column[~gaps])
    return x


@dataclass(frozen=True)
class Terms:
    """The columns that a fit uses, and the polynomials in them, lowest degree first."""

    columns: Rows
    low: Array
    high: Array
    degree: int

    def of(self, x: Array) -> Array:
        """Return the constant, then each column's term of degree 1, then of degree 2, …"""
        u = 2 * (x[:, self.columns] - self.low) / (self.high - self.low) - 1
        u = u.clip(-1e6, 1e6)  # far enough to miss wildly, and near enough not to overflow
        by_degree = np.polynomial.chebyshev.chebvander(u, self.degree)[..., 1:]
        return np.column_stack([np.ones(len(x)), by_degree.mT.reshape(len(x), -1)])

    def count(self, degree: int) -> int:
        """Return how many terms a fit of this degree has."""
        return 1 + degree * len(self.columns)


@dataclass(frozen=True)
class RoughFit:
    """The fits of degree 0, 1, 2, … to one set of rows."""

    terms: Terms
    mean: float
    coefficients: Array  # (terms, degrees)
    errors: Array  # (degrees,) leave-one-out

    @property
    def best(self) -> int:
        """Return the degree with the lowest leave-one-out error."""
        return int(self.errors.argmin())

    def predict_by_degree(self, x: Array) -> Array:
        """Return every degree's predictions (n, degrees)."""
        parts = []
        for rows in batches(len(x), len(self.coefficients)):
            parts.append(self.terms.of(x[rows]) @ self.coefficients)
        return self.mean + np.concatenate(parts)

    def predict(self, x: Array) -> Array:
        """Return the best degree's predictions (n,)."""
        return self.predict_by_degree(x)[:, self.best]


def rough_fit(
    x: Array, y: Array, highest_degree: int = HIGHEST_DEGREE, sizes: Rows | None = None
) -> RoughFit:
    """Fit y (n,) from x (n, d), which has no gaps, at every degree, from one factorisation.

    If each y is the mean of a group of rows, `sizes` (n,) says how many rows it counts for.
    """
    rows = sample_of(len(y))
    x = x[rows]
    mean = float(y[rows].mean())
    y = y[rows] - mean
    terms = _choose_terms(x, y, highest_degree)
    Phi = terms.of(x)
    if sizes is not None:
        weights = np.sqrt(sizes[rows] / sizes[rows].mean())
        Phi = Phi * weights[:, None]
        y = y * weights
    Q, R = np.linalg.qr(np.vstack([Phi, PENALTY * np.eye(Phi.shape[1])]))
    Q = Q[: len(y)]

    # The first columns of Q span the first terms, so each degree is a part of one expansion.
    counts = [terms.count(degree) for degree in range(terms.degree + 1)]
    is_included = np.arange(Phi.shape[1])[:, None] < counts  # (terms, degrees)
    expansions = np.where(is_included, (y @ Q)[:, None], 0)
    residuals = y[:, None] - Q @ expansions
    leverages = Q**2 @ is_included
    left_out_misses = residuals / np.maximum(1 - leverages, 1e-12)
    errors = np.mean(left_out_misses**2, axis=0)
    return RoughFit(terms, mean, np.linalg.solve(R, expansions), errors)


def _choose_terms(x: Array, y: Array, highest_degree: int) -> Terms:
    """Use the columns that follow y most closely, and no more terms than the rows can settle."""
    most_terms = min(MOST_TERMS, max(len(y) // 2, 1))
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)
    centred = x[:, varying] - x[:, varying].mean(axis=0)
    closeness = np.abs(y @ centred) / np.linalg.norm(centred, axis=0)
    columns = varying[np.argsort(-closeness)[: max(most_terms // 2, 1)]]
    degree = min(highest_degree, most_terms // max(len(columns), 1))
    return Terms(columns, x[:, columns].min(axis=0), x[:, columns].max(axis=0), degree)
