"""Lesson 02's models over many splits of the training and validation rows, never the test rows.

As in the lesson, errors are J, half the mean squared error, and λ is set against the sum of the
squared misses. Splits are summed up by their median, since a few wild fits would decide a mean.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate, from_strays, median_of, ratio, total
from bias_variance_lessons.numerics.held_out import (
    curve_over_splits,
    held_out_misses,
    independent_units,
    model_scorer,
)
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.numerics.local import neighbours_on_a_line
from bias_variance_lessons.numerics.polynomials import plain_polynomials, ridge_on_powers
from bias_variance_lessons.numerics.solve import penalised_least_squares
from bias_variance_lessons.numerics.splitting import Rows, Split, make_splits, partition
from bias_variance_lessons.your_data.three_sets import Sets
from bias_variance_lessons.your_data.verdict import Verdict, judge

MOST_ROWS = 20_000  # enough to know the noise floor to about 1%
ROWS_OVER_ALL_SPLITS = 70_000  # large splits hardly differ, so they need few repeats
ROWS_OVER_ALL_SUBSETS = 300_000
FEWEST_SPLITS = 8
FEWEST_SUBSETS = 5
FORWARD_FOLDS = 10

# The rivals in the search for the best model. Neighbours follow jumps that no polynomial can.
RIVAL_DEGREES = range(11)
RIVAL_NEIGHBOURS = [2**i for i in range(9)]


class Polynomial(NamedTuple):
    degree: int
    lam: float


class Neighbours(NamedTuple):
    """The model that predicts the mean y of the k nearest training rows."""

    k: int


class Median(NamedTuple):
    """An error in each split, and its median with two standard errors of different meanings."""

    by_split: Array
    on_these_rows: Estimate  # other splits would move it this far, which decides its digits
    on_such_rows: Estimate  # other rows would move it too, which decides a comparison


class Errors(NamedTuple):
    train: Median
    held_out: Median


class ManySplits:
    """The rows of `sets` split again up to `count` times, and each model's errors on those splits.

    The search for the best model tries the rivals above, and `degree` at each of `lambdas`.
    """

    def __init__(
        self,
        sets: Sets,
        count: int,
        degree: int,
        lambdas: Sequence[float],
        ddof: int,
        rng: np.random.Generator,
    ) -> None:
        self.sets = sets
        self.count = count
        self.degree = degree
        self.lambdas = lambdas
        self.ddof = ddof
        pooled = rng.permutation(np.append(sets.train, sets.validation))
        self.rows = pooled[:MOST_ROWS]
        self.data = sets.data.take(self.rows)
        self.splits = self._split_again(rng)

    def on_other_sets(self, sets: Sets, rng: np.random.Generator) -> "ManySplits":
        """Return the same search, on other rows."""
        return ManySplits(sets, self.count, self.degree, self.lambdas, self.ddof, rng)

    def _split_again(self, rng: np.random.Generator) -> list[Split]:
        """Split in the same proportion as `sets`. Time allows only one such split, so use folds."""
        n = len(self.data.y)
        if self.data.time is not None:
            return make_splits(n, FORWARD_FOLDS, rng, self.data.groups, self.data.time)
        count = min(self.count, max(FEWEST_SPLITS, ROWS_OVER_ALL_SPLITS // n))
        shares = [len(self.sets.train), len(self.sets.validation)]
        splits = [Split(*partition(n, shares, rng, self.data.groups)) for _ in range(count)]
        return sorted(splits, key=lambda split: len(split.train))  # equal sizes are fitted at once

    def first(self, count: int) -> list[Sets]:
        """Return the first few splits as sets of the lesson's rows, with its test set untouched."""
        return [
            self.sets._replace(train=self.rows[train], validation=self.rows[held_out])
            for train, held_out in self.splits[:count]
        ]

    def medians(self, model: Polynomial | Neighbours) -> tuple[Estimate, Estimate]:
        """Return the median training and held-out errors of a model in the search."""
        train, held_out = self.searched[model]
        return train.on_these_rows, held_out.on_these_rows

    @cached_property
    def searched(self) -> dict[Polynomial | Neighbours, Errors]:
        """The errors of every model in the search, simplest first."""
        lambdas = sorted({0.0, *self.lambdas})
        degrees = [degree for degree in RIVAL_DEGREES if degree != self.degree]
        names: list[Polynomial | Neighbours] = [Polynomial(degree, 0.0) for degree in degrees]
        names += [Polynomial(self.degree, lam) for lam in lambdas]
        names += [Neighbours(k) for k in RIVAL_NEIGHBOURS]
        models = [plain_polynomials(degrees), self.ridge(self.degree, lambdas), _neighbours]
        return dict(zip(names, self._measure(models, self.splits), strict=True))

    @cached_property
    def best(self) -> Polynomial | Neighbours:
        """The model in the search with the lowest median held-out error."""
        return min(self.searched, key=lambda name: self.searched[name].held_out.on_these_rows)

    @property
    def floor(self) -> Median:
        """The noise floor, halfway between the best model's two errors.

        A model with no bias scores below the noise on its training rows by about as much as it
        scores above it on others.
        """
        train, held_out = self.searched[self.best]
        return Median(
            (train.by_split + held_out.by_split) / 2,
            ratio(total(train.on_these_rows, held_out.on_these_rows), 2),
            ratio(total(train.on_such_rows, held_out.on_such_rows), 2),
        )

    def verdict(self, errors: Errors) -> Verdict:
        """Judge a model by its errors. The result holds the medians as they should print."""
        best = self.searched[self.best].held_out
        medians = [errors.train, errors.held_out, best, self.floor]
        judged = judge(*(median.on_such_rows for median in medians))
        train, held_out, lowest, floor = (median.on_these_rows for median in medians)
        return Verdict(train, held_out, lowest, floor, judged.gain, judged.diagnosis)

    def diagnose(self, model: Polynomial) -> Verdict:
        """Return the verdict on a model in the search."""
        return self.verdict(self.searched[model])

    def errors(self, polynomials: Sequence[Polynomial], share: float = 1) -> list[Errors]:
        """Measure these models, trained on this share of each split's training rows."""
        splits = []
        for train, held_out in self.splits:
            kept = max(round(share * len(train)), 1)
            splits.append(Split(train[-kept:], held_out))
        models = [self.ridge(degree, [lam], share) for degree, lam in polynomials]
        return self._measure(models, splits)

    def ridge(self, degree: int, lambdas: Sequence[float], share: float = 1) -> Model:
        """Return the lesson's fit at each λ. It learns its scaling from its own training rows.

        λ keeps its strength for each row, even where a split has fewer rows than the lesson's.
        """
        m = share * len(self.sets.train)
        centred = self.sets.origin(degree) != 0
        return ridge_on_powers(degree, [lam / m for lam in lambdas], centred, self.ddof)

    def _measure(self, models: list[Model], splits: Sequence[Split]) -> list[Errors]:
        scorer = model_scorer(models, self.data.x, self.data.y)
        both_sides = [Split(train, np.append(train, held_out)) for train, held_out in splits]
        trained = []
        held = []
        for split, misses in zip(splits, held_out_misses(scorer, both_sides), strict=True):
            m = len(split.train)
            trained.append(misses[:, :m])
            held.append(misses[:, m:])

        units = independent_units(scorer.n, self.data.groups)
        train = _medians(trained, [split.train for split in splits], units)
        held_out = _medians(held, [split.test for split in splits], units)
        return [Errors(*pair) for pair in zip(train, held_out, strict=True)]


def _medians(squared_misses: list[Array], rows: list[Rows], units: Rows) -> list[Median]:
    """Sum up M models, given each split's squared misses (M, rows) and which rows those are.

    A row's sway in a split is its share of the error, less its share of the rows. That is the
    slope of log J in the row's weight, so no wild fit can blow it up. Rows of one unit, such as a
    group, sway the median together.
    """
    sizes = np.array([len(part) for part in rows])
    split_of = np.repeat(np.arange(len(rows)), sizes)
    unit_of = units[np.concatenate(rows)]

    medians = []
    for misses in np.hstack(squared_misses):
        sums = np.bincount(split_of, misses)
        by_split = sums / sizes / 2
        median = median_of(by_split)

        shares = misses / np.where(sums > 0, sums, 1)[split_of]
        even_shares = np.where(sums > 0, 1 / sizes, 0)[split_of]
        sway = np.bincount(unit_of, shares - even_shares)
        # How far each unit, and each split, pulls the median from its true value.
        shifts: Array = np.append(sway, _relative_strays(by_split))
        pulls = float(median) * shifts / len(rows)
        medians.append(Median(by_split, median, from_strays(median, len(pulls) * pulls)))
    return medians


def _relative_strays(errors: Array) -> Array:
    """Return how far each split pulls the median of these errors, as a share of that median.

    This is measured on log J. On J itself, wild fits far above the median would pass for doubt
    that it could be far lower.
    """
    if not errors.any():
        return np.zeros(len(errors))
    lowest = errors[errors > 0].min()  # a perfect fit has no logarithm
    strays = median_of(np.log(np.maximum(errors, lowest))).strays
    assert strays is not None
    return strays


@takes_stacks
def _neighbours(x: Array, y: Array, x_new: Array) -> Array:
    return neighbours_on_a_line(x, y, x_new, [min(k, y.shape[-1]) for k in RIVAL_NEIGHBOURS])


def subset_curves(
    Phi: Array, sets: Sets, polynomials: Sequence[Polynomial], count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return training and validation J on random subsets of the training rows: (M, sizes, count).

    A model of degree k uses the first k + 1 columns of Phi.
    """

    @takes_stacks
    def model(seen: Array, y: Array, new: Array) -> Array:
        predictions = []
        for degree, lam in polynomials:
            data = np.concatenate([seen[..., : degree + 1], y[..., None]], axis=-1)
            [theta] = penalised_least_squares(data, np.array([lam]), free=1)
            predictions.append(np.vecdot(new[..., : degree + 1], theta[..., None, :]))
        return np.array(predictions)

    count = min(count, max(FEWEST_SUBSETS, ROWS_OVER_ALL_SUBSETS // len(sets.train)))
    splits = [Split(rng.permutation(sets.train), sets.validation) for _ in range(count)]
    curve = curve_over_splits(model_scorer(model, Phi, sets.y), splits, sets.sizes)
    return curve.train_by_split / 2, curve.held_out_by_split / 2
