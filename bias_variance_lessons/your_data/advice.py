"""Advice on one column x and a column y: which degree, how far off, and what could spoil that.

docs/advice.md states each rule. x may be in any units, such as years, and x and y are (n,).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.cross_validation import nested_k_fold
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.numerics.orthonormal import fit_degrees, orthonormal_polynomials
from bias_variance_lessons.numerics.rounding import EPSILON, without_rounding
from bias_variance_lessons.numerics.solve import triangular_factor
from bias_variance_lessons.numerics.splitting import Labels, Rows, Split, make_splits, partition
from bias_variance_lessons.your_data.suspects import has_long_tail
from linear_models import Array, fit_least_squares, fit_ridge, poly_features, predict
from resampling import (
    CrossValidation,
    cross_validate,
    leave_one_out,
    tied_groups,
)

MOST_REFITTED = 2_000_000  # rows, over all the fits, that a second opinion may cost


def plain_polynomials(degrees: Sequence[int]) -> Model:
    """Return least squares at each degree. One that the rows cannot support falls back."""

    @takes_stacks
    @np.errstate(over="ignore", invalid="ignore")  # far from the rows, a high degree can overflow
    def model(x: Array, y: Array, x_new: Array) -> Array:
        return fit_degrees(x, y, x_new, degrees)

    return model


def possible_degrees(x: Array, degrees: Sequence[int]) -> list[int]:
    """Return the degrees that x can support: degree k needs k + 1 distinct values."""
    distinct = len(np.unique(x))
    if not (possible := [k for k in degrees if k < distinct]):
        raise InputError("With {count} distinct x, DEGREES needs a lower degree.", count=distinct)
    return possible


def scaled_ridge(degree: int, lambdas: Sequence[float]) -> Model:
    """Return ridge on standardised powers of x − x̄, scaled by the training rows alone."""

    @takes_stacks
    @np.errstate(over="ignore", invalid="ignore")
    def model(x: Array, y: Array, x_new: Array) -> Array:
        centre, span = x.mean(axis=-1, keepdims=True), np.ptp(x, axis=-1, keepdims=True)
        unit = np.where(span > 0, span, np.inf)  # standardising undoes this, but nothing overflows
        n, y_mean = x.shape[-1], y.mean(axis=-1, keepdims=True)
        R = _few_rows((x - centre) / unit, y - y_mean, degree)
        # R's first row holds the columns' means, and the others hold how the columns vary.
        means = R[..., :1, :-1] / R[..., :1, :1]
        R[..., 0, :] = 0
        spreads = np.linalg.norm(R[..., :-1], axis=-2, keepdims=True) / n**0.5
        spreads[spreads <= 1e-12 * np.abs(means)] = np.inf  # a constant column drops out
        penalties = np.multiply(lambdas, n / R.shape[-2])
        theta = fit_ridge(R[..., :-1] / spreads, R[..., -1:], penalties, free=0)
        Phi_new = (poly_features((x_new - centre) / unit, degree) - means) / spreads
        return np.asarray(predict(Phi_new, theta) + y_mean)

    return model


def _few_rows(u: Array, y: Array, degree: int) -> Array:
    """Return the R of [1, u, …, u^degree, y] = QR, on which any fit has the same squared error."""
    factors = []
    for rows in batches(u.shape[-1], u[..., 0].size * (degree + 2)):
        columns = poly_features(u[..., rows], degree + 1)
        columns[..., -1] = y[..., rows]
        factors.append(triangular_factor(columns))
    return triangular_factor(np.concatenate(factors, axis=-2))


class Study(NamedTuple):
    """Rows, and what every split of them must respect."""

    x: Array
    y: Array
    groups: Labels = None
    time: Labels = None
    tied: bool = False  # the groups are the rows that share an x

    @classmethod
    def of(cls, x: Array, y: Array, groups: Labels = None, time: Labels = None) -> Study:
        """Where no groups or times are given, group by x if the rule for tied rows asks for it."""
        ties = tied_groups(x, y) if groups is None and time is None else None
        return cls(x, y, groups, time) if ties is None else cls(x, y, ties, tied=True)

    def only(self, rows: Rows) -> Study:
        groups, time = (None if c is None else c[rows] for c in (self.groups, self.time))
        return Study.of(self.x[rows], self.y[rows], None if self.tied else groups, time)

    def without(self, rows: Rows) -> Study:
        return self.only(np.delete(np.arange(len(self.y)), rows))

    def splits(self, folds: int, rng: np.random.Generator) -> list[Split]:
        return make_splits(len(self.y), folds, rng, self.groups, self.time)

    def halves(self, count: int, rng: np.random.Generator) -> Iterator[Split]:
        """Yield random splits into halves. Time allows only one, so yield its folds instead."""
        if self.time is not None:
            yield from self.splits(max(min(count, 10), 2), rng)
            return
        for _ in progress(range(count)):
            test, train = partition(len(self.y), [1, 1], rng, self.groups)
            yield Split(train, test)

    def leave_one_out(self, degrees: Sequence[int], rng: np.random.Generator) -> Array:
        """Hold out each row, group or later time alone. That is nan if it takes too many fits."""
        if self.tied or (self.groups is None and self.time is None):
            return leave_one_out(self.x, self.y, degrees, whole_x=self.tied)
        count = max(len(np.unique(c)) for c in (self.groups, self.time) if c is not None)
        if count * len(self.y) > MOST_REFITTED:
            return np.full(len(degrees), np.nan)
        splits = self.splits(count, rng)
        return cross_validate(plain_polynomials(degrees), self.x, self.y, splits).mean


def local_averages(x: Array, y: Array, x_new: Array, width: int) -> Array:
    """Average the rows `width` at a time, from left to right, and join the averages with lines."""
    runs = np.empty(len(x), int)
    runs[x.argsort()] = np.arange(len(x)) // width
    counts = np.bincount(runs)
    knots = np.bincount(runs, x) / counts, np.bincount(runs, y) / counts
    return np.asarray(np.interp(x_new, *knots))


class WrongTool(NamedTuple):
    """Why a polynomial in x does not suit the data, and the miss of a model that does better."""

    reason: str  # "classes", "skewed" or "shape"
    miss: float = np.nan


def wrong_tool(study: Study, degrees: Sequence[int], rng: np.random.Generator) -> WrongTool | None:
    """Find a y with two values, or a pattern that local averages follow and these degrees miss."""
    if len(np.unique(study.y)) == 2 < len(study.y) / 2:
        return WrongTool("classes")
    if len(study.y) < 20:
        return None
    if len(study.y) > 5000:
        study = study.only(rng.choice(len(study.y), 5000, replace=False))
    widths = [width for width in (1, 4, 16, 64) if width < len(study.y) / 4]
    rivals = [partial(local_averages, width=width) for width in widths]
    splits = study.splits(10, rng)
    plain, local = (
        cross_validate(model, study.x, study.y, splits)
        for model in (plain_polynomials(degrees), rivals)
    )
    error, se = local.mean[local.best()], local.se[local.best()]
    if error + 2 * se >= 0.75 * plain.mean.min():
        return None
    skewed = has_long_tail(study.x) or has_long_tail(-study.x)
    return WrongTool("skewed" if skewed else "shape", float(error) ** 0.5)


class Equation(NamedTuple):
    """y = c₀ + c₁u + c₂u² + …, with u = (x − centre)/scale. Every number is as it prints."""

    centre: float
    scale: float
    coefficients: list[float]

    def __call__(self, x: Array) -> Array:
        u = (x - self.centre) / self.scale
        return np.asarray(np.polynomial.polynomial.polyval(u, self.coefficients))

    def __str__(self) -> str:
        """Return y in terms of u, as Python reads it."""
        powers = ["", "*u", *(f"*u**{k}" for k in range(2, len(self.coefficients)))]
        terms = [f"{c}{power}" for c, power in zip(self.coefficients, powers, strict=False) if c]
        return " + ".join(terms).replace("+ -", "- ") or "0"


def equation(x: Array, y: Array, degree: int) -> Equation | None:
    """Write the fit in few digits, yet true to 1% of its residual. None if 16 digits are too few.

    Powers of x itself would not do: for years, they are huge and cancel one another.
    """
    places = 1 - floor(log10(np.ptp(x) / 2 or 1))
    centre = round(float(x.min() + x.max()) / 2, places)
    scale = round(float(np.abs(x - centre).max()), places) or 1.0
    points = np.append(np.linspace(x.min(), x.max(), 200), x)
    fit = fit_degrees(x, y, points, [degree])[0]
    rounding = 1e-9 * y.std() + 8 * EPSILON * np.abs(y).max()
    allowed = max(0.01 * np.std(y - fit[200:]), rounding) or 1.0
    theta = fit_least_squares(poly_features((points - centre) / scale, degree), fit - y.mean())
    theta[0] += y.mean()
    decimals = ceil(-log10(allowed / (degree + 1)))
    written = Equation(centre, scale, [round(float(c), decimals) for c in theta])
    return written if np.abs(written(points) - fit).max() <= allowed else None


class Forward(NamedTuple):
    """Misses on later rows, of fits to earlier ones."""

    rows: int  # how many rows a fold looks ahead, on average
    miss: float  # of the degree that was recommended without regard to time
    degree: int  # the 1-SE choice for looking ahead
    degree_miss: float


class Advice(NamedTuple):
    """A recommended degree. Each miss is the root of a k-fold error, in y's units."""

    study: Study
    degree: int
    miss: float
    nested_miss: float  # with the degree chosen anew in each fold; nan if that takes too many fits
    mean_miss: float  # of always predicting the mean
    train_miss: float  # of the fit to all the rows, on those rows
    equation: Equation | None
    forward: Forward | None

    def predict(self, x_new: Array) -> Array:
        return np.asarray(plain_polynomials([self.degree])(self.study.x, self.study.y, x_new)[0])

    def columns(self) -> dict[str, object]:
        written = self.equation
        return {
            "rows": len(self.study.y),
            "degree": self.degree,
            "miss": self.miss,
            "nested_miss": self.nested_miss,
            "centre": written.centre if written else np.nan,
            "scale": written.scale if written else np.nan,
            "equation": f"y = {written}" if written else "",
            "forward_miss": self.forward.miss if self.forward else np.nan,
        }


def advise(
    study: Study, degrees: Sequence[int], folds: int, rng: np.random.Generator, dated: bool = False
) -> Advice:
    """Recommend the simplest degree within one standard error of the lowest k-fold error.

    If x is `dated` and the folds ignore that, also find how far off a forecast would be.
    """
    x, y, groups, time, _ = study
    model, splits = plain_polynomials(degrees), study.splits(folds, rng)
    cv, nested = cross_validate(model, x, y, splits), np.nan
    chosen = int(cv.simplest_close())
    k, error = degrees[chosen], cv.mean[chosen]
    if len(splits) ** 2 * len(y) <= MOST_REFITTED:
        rule = CrossValidation.simplest_close
        nested = float(nested_k_fold(model, x, y, splits, rng, rule).mean)
    [constant] = cross_validate(plain_polynomials([0]), x, y, splits).mean
    [train] = training_errors(x, y, [k])
    forward = _look_forward(study, k, degrees, folds, rng) if dated and time is None else None
    written = equation(x, y, k)
    return Advice(study, k, error**0.5, nested**0.5, constant**0.5, train**0.5, written, forward)


def training_errors(x: Array, y: Array, degrees: Sequence[int]) -> Array:
    """Return each degree's mean squared error on the rows that it was fitted to.

    In an orthonormal basis, each term that a degree lacks adds its coefficient² to the error.
    """
    basis, strays = orthonormal_polynomials(x, x[:0], max(degrees)), y - y.mean()
    terms = basis @ strays
    lowest = np.sum((strays - terms @ basis) ** 2)
    return without_rounding([(lowest + np.sum(terms[k + 1 :] ** 2)) / len(y) for k in degrees], y)


def _look_forward(
    study: Study, degree: int, degrees: Sequence[int], folds: int, rng: np.random.Generator
) -> Forward | None:
    """Take x for a time, and test on the future. None if the groups leave no past to train on."""
    x, y, groups, _, tied = study
    try:
        splits = make_splits(len(y), folds, rng, None if tied else groups, time=x)
    except InputError:
        return None
    cv = cross_validate(plain_polynomials(degrees), x, y, splits)
    misses, chosen = np.sqrt(cv.mean), int(cv.simplest_close())
    rows = round(len(cv.rows) / len(splits))
    return Forward(rows, misses[degrees.index(degree)], degrees[chosen], misses[chosen])
