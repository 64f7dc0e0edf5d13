"""One column's rows as training, validation and test sets, and the curves that lesson 02 draws.

A model here is ridge on the standardised powers of x up to degree k. As in the lesson, errors are
J, half the mean squared error, and λ is m times `fit_ridge`'s for m training rows.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.numerics.splitting import Labels, Rows, Split, partition
from bias_variance_lessons.your_data.advice import Study
from bias_variance_lessons.your_data.row_verdict import misses_by_row, noise_floor
from linear_models import Array, fit_ridge, poly_features, predict, standardise
from resampling import cross_validate, make_splits, random_subsets, ridge_learning_curve

MOST_JUDGED = 20_000  # rows: enough to know the noise floor to about 1%


class Sets:
    """Rows split by their `marks`, 0, 1 or 2, or else 60/20/20. Each set holds row indices."""

    def __init__(self, study: Study, marks: Labels, ddof: int, rng: np.random.Generator) -> None:
        self.study, self.x, self.y, self.ddof = study, study.x, study.y, ddof
        if marks is None:
            parts = partition(len(study.y), [60, 20, 20], rng, study.groups, study.time)
        else:
            parts = [np.flatnonzero(marks == mark) for mark in range(3)]
        self.train, self.validation, self.test = parts
        self.m = len(self.train)
        if self.m < 2 or not all(map(len, parts)):
            raise InputError("Too few rows in a split: it needs 2 train, 1 validation and 1 test.")
        if np.ptp(self.x[self.train]) == 0 or np.ptp(self.y[self.train]) == 0:
            raise InputError("x or y is constant in the training rows: there is nothing to learn.")
        self.features = lru_cache(2)(self._features)
        self.over_deals = cache(self._over_deals)  # a diagnosis and its remedies ask for the same

        # A diagnosis sees the training and validation rows, and never the test rows.
        self.judged = rng.permutation(np.append(self.train, self.validation))[:MOST_JUDGED]
        n, groups = len(self.judged), self.groups(self.judged)
        time = None if study.time is None else study.time[self.judged]
        folds = make_splits(n, 10, rng, groups, time)
        x, y = self.x[self.judged], self.y[self.judged]
        self.floor = noise_floor(x, y, folds, forward=time is not None) / 2
        if time is None:  # deal the rows again, in the same proportion; large deals hardly differ
            shares, count = [self.m, len(self.validation)], min(200, max(8, 40_000 // n))
            self.deals = [Split(*partition(n, shares, rng, groups)) for _ in range(count)]
        else:  # the last rows are never trained on, so no verdict sees them
            self.deals = folds
            is_trained = np.isin(np.arange(n), np.concatenate([rows for rows, _ in folds]))
            if np.isfinite(self.floor[is_trained]).any():
                self.floor[~is_trained] = np.nan

    def groups(self, rows: Rows) -> Labels:
        return None if self.study.groups is None else self.study.groups[rows]

    def without(self, rows: Rows, rng: np.random.Generator) -> Sets:
        """Return the same three sets, less these rows. If that empties one, split afresh."""
        marks = np.full(len(self.y), -1)
        marks[self.train], marks[self.validation], marks[self.test], marks[rows] = 0, 1, 2, -1
        kept = np.flatnonzero(marks >= 0)
        is_whole = (np.bincount(marks[kept], minlength=3) >= [2, 1, 1]).all()
        return Sets(self.study.only(kept), marks[kept] if is_whole else None, self.ddof, rng)

    def origin(self, k: int) -> float:
        """Measure x from 0, as the course does, unless its powers would be too alike."""
        x = self.x[self.train]
        far_from_zero, one_sided = np.abs(x).min() > np.ptp(x), x.min() * x.max() >= 0
        return float(x.mean()) if far_from_zero or (one_sided and k > 10) else 0.0

    def _features(self, k: int) -> Array:
        """Return every row's 1, x, …, x^k, standardised as the training rows' are: (n, k + 1)."""
        x = self.x - self.origin(k)
        unit = np.abs(x[self.train]).max()  # standardising undoes this, but nothing overflows
        if k * np.log10(np.abs(x).max() / unit) > 60:
            raise InputError(
                "Some x lie so far outside the training rows that their powers would overflow. "
                "Remove those rows, or lower DEGREE."
            )
        powers = np.ascontiguousarray(poly_features(x / unit, k))  # so rows are quick to pick
        return standardise(powers, powers[self.train], self.ddof)

    def model(self, k: int, lam: float, m: float) -> Model:
        """Return the same fit for any other m rows. It learns its scaling from those alone."""
        centred = self.origin(k) != 0

        @takes_stacks
        def fit(x: Array, y: Array, x_new: Array) -> Array:
            origin = x.mean(axis=-1, keepdims=True) * centred
            reach = np.abs(x - origin).max(axis=-1, keepdims=True)
            unit = np.where(reach > 0, reach, np.inf)
            seen, new = (poly_features((points - origin) / unit, k) for points in (x, x_new))
            theta = fit_ridge(standardise(seen, seen, self.ddof), y[..., None], lam / m)
            return predict(standardise(new, seen, self.ddof), theta)

        return fit

    def curve(self, k: int, lam: Any, sizes: list[int], order: Rows | None = None) -> Array:
        """Fit the first m training rows for each size m. Return J on them and on validation.

        The shape is (2, sizes), with one more axis for several λ or several orders of the rows.
        """
        Phi, y, held = self.features(k), self.y, self.validation
        if k == 1 and not np.any(lam):  # the course's line is unscaled, which shows only at m = 1
            Phi = poly_features(self.x - self.origin(k), k)
        rows = self.train if order is None else order
        mse = ridge_learning_curve(Phi[rows], y[rows], Phi[held], y[held], sizes, lambda m: lam / m)
        train, validation = np.divide(mse, 2)
        return np.array([np.where(self._is_exact(train, validation), 0, train), validation])

    def _is_exact(self, train: Any, held_out: Any) -> Any:
        """Say whether a training error is only the rounding of a fit through every row."""
        return train < 1e-12 * np.minimum(held_out, self.y.var())

    def subset_curves(
        self, k: int, lam: float, sizes: list[int], count: int, rng: np.random.Generator
    ) -> Array:
        """Return the quartiles (3, 2, sizes) of `curve`, over random subsets of the rows."""
        count = min(count, max(5, 1_000_000 // self.m))  # large subsets hardly differ
        batches = random_subsets(self.m, sizes[-1], count, rng)
        curves = [self.curve(k, lam, sizes, self.train[batch]) for batch in batches]
        return np.percentile(np.concatenate(curves, axis=-1), [25, 50, 75], axis=-1)

    def _over_deals(self, k: int, lam: float, part: float = 1) -> Array:
        """Return each judged row's mean J when it is trained on, and when held out: (2, n).

        Only the last `part` of each deal's training rows is used.
        """
        deals = [Split(rows[-max(1, int(part * len(rows))) :], held) for rows, held in self.deals]
        model = self.model(k, lam, part * self.m)
        J = misses_by_row(model, self.x[self.judged], self.y[self.judged], deals)[:, 0] / 2
        if self._is_exact(*np.nanmean(J, axis=1)):
            J[0] *= 0  # a row that is never trained on keeps its nan
        return J

    def forward_error(self, k: int, lam: float, rng: np.random.Generator) -> float:
        """Take x as time, and return J when the later rows are predicted from those before."""
        splits = make_splits(len(self.y), 5, rng, time=self.x)
        return float(cross_validate(self.model(k, lam, self.m), self.x, self.y, splits).mean[0] / 2)
