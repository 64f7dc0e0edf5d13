"""Lesson 03's made-up data sets, and the steps of demos 3 and 4 on many of them at once."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.cross_validation import k_fold, nested_k_fold, pick
from bias_variance_lessons.numerics.polynomials import plain_polynomials
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Split, Splits, make_splits
from datasets import Problem
from gen_tools import training_sets
from linear_models import Array


class Winners(NamedTuple):
    """For each data set, the degree with the lowest cross-validated error."""

    degree: Array
    score: Array  # that lowest cross-validated error
    true_error: Array  # on new points, of that degree's fit to all the rows


class Nesting(NamedTuple):
    """Demo 3 on every data set."""

    winners: Winners
    nested_error: Array


class Leakage(NamedTuple):
    """Demo 4 on every data set."""

    with_leak: Winners
    with_cure: Winners


class MadeUpSets:
    """So many data sets of n rows, with y = target(x) + noise. They are the same at every use."""

    def __init__(
        self, target: Callable[..., Any], noise_std: Any, n: int, repeats: int, rng: Generator
    ) -> None:
        self.problem = Problem(target, noise_std, n)
        self.repeats = repeats
        self._rng = rng

    def first_set(self) -> tuple[Array, Array]:
        """Return the first data set's x and y, each (n,)."""
        x, y = next(training_sets(self.problem, 1, deepcopy(self._rng)))
        return x[0], y[0]

    def true_error_of_first(self, degree: int, copies: int = 1) -> float:
        """Return the true error of a fit to the first data set, with so many copies of each row."""
        x, y = self.first_set()
        errors = self._true_errors([degree], x.repeat(copies)[None], y.repeat(copies)[None])
        return float(errors[0, 0])

    def repeat_nesting(self, degrees: Sequence[int], folds: int, rng: Generator) -> Nesting:
        """Pick each data set's winner, and find its nested error."""
        winners = []
        nested_errors = []
        for x, y in self._stacks(degrees):
            # The script's training rows are in rising order, and its inner folds depend on that.
            outer = make_splits(self.problem.n, folds, rng)
            splits = Splits(Split(np.sort(train), held_out) for train, held_out in outer)
            winners.append(self._winners(degrees, x, y, splits))
            nested_errors.append(nested_k_fold(plain_polynomials(degrees), x, y, splits, rng).mean)
        nested = self.without_rounding(np.concatenate(nested_errors))
        return Nesting(Winners(*np.hstack(winners)), nested)

    def repeat_leakage(
        self, degrees: Sequence[int], folds: int, copies: int, rng: Generator
    ) -> Leakage:
        """Copy the rows, and pick each data set's winner with the copies apart and together."""
        original = np.repeat(np.arange(self.problem.n), copies)
        with_leak = []
        with_cure = []
        for x, y in self._stacks(degrees, copies):
            leaky_splits = make_splits(len(original), folds, rng)
            with_leak.append(self._winners(degrees, x, y, leaky_splits))
            cured_splits = []
            for _, held_out in make_splits(self.problem.n, folds, rng):
                is_out = np.isin(original, held_out)
                cured_splits.append(Split(np.flatnonzero(~is_out), np.flatnonzero(is_out)))
            with_cure.append(self._winners(degrees, x, y, Splits(cured_splits)))
        return Leakage(Winners(*np.hstack(with_leak)), Winners(*np.hstack(with_cure)))

    def without_rounding(self, errors: Any) -> Array:
        """Return errors with 0 in place of mere rounding."""
        return without_rounding(errors, self.problem.f(self.problem.grid()))

    def _stacks(self, degrees: Sequence[int], copies: int = 1) -> Iterator[tuple[Array, Array]]:
        """Yield x and y (some sets, n × copies), few enough to fit every degree to at once."""
        floats_per_set = (max(degrees) + 1) * (self.problem.n * copies + len(degrees))
        for x, y in training_sets(self.problem, self.repeats, deepcopy(self._rng)):
            for sets in batches(len(x), floats_per_set):
                yield x[sets].repeat(copies, axis=1), y[sets].repeat(copies, axis=1)

    def _winners(self, degrees: Sequence[int], x: Array, y: Array, splits: Splits) -> Winners:
        cv = k_fold(plain_polynomials(degrees), x, y, splits)
        lowest = cv.best()
        return Winners(
            degree=np.asarray(degrees)[lowest],
            score=self.without_rounding(pick(cv.mean, lowest)),
            true_error=pick(self._true_errors(degrees, x, y), lowest),
        )

    def _true_errors(self, degrees: Sequence[int], x: Array, y: Array) -> Array:
        """Fit each degree to x and y (sets, n). Return mean((fit − target)²) + noise, (M, sets)."""
        x_test, weights = self.problem.test_points(max(degrees))
        target = self.problem.f(x_test)
        distances = []
        for sets in batches(len(x), (max(degrees) + 1) * (x.shape[1] + len(x_test))):
            fits = plain_polynomials(degrees)(x[sets], y[sets], x_test)
            distances.append((fits - target) ** 2 @ weights)
        return self.without_rounding(np.hstack(distances) + self.problem.noise)
