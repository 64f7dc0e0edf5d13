"""Lesson 03's steps for any file, where the plain loops of its script would be wrong or slow."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.cross_validation import pool_folds
from bias_variance_lessons.numerics.held_out import squared_misses
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.polynomials import plain_polynomials, training_errors
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Rows, Split, Splits, make_splits
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks
from bias_variance_lessons.your_data.holding_out import group_repeats
from bias_variance_lessons.your_data.one_column import possible_degrees as possible_degrees
from bias_variance_lessons.your_data.one_column import refuse_unusable_rows
from bias_variance_lessons.your_data.recommendation import MOST_REFITTED, Recommendation, recommend
from bias_variance_lessons.your_data.recommendation import leave_one_out as leave_one_out
from bias_variance_lessons.your_data.wild_rows import wild_rows

MOST_PLAIN_ROWS = 500  # the script's leave-one-out fits once for every row


class Choice(NamedTuple):
    """The cross-validation of M models, simplest first."""

    misses: Array  # (M, held-out rows), squared, fold after fold
    errors: Array  # (M,)
    standard_errors: Array  # (M,)
    lowest: int  # the position of the lowest error
    chosen: int  # that of the first model within one standard error of it


class Advice(NamedTuple):
    """The answer on all the rows, and then, if some are wild, the answer without those."""

    answers: list[Recommendation]
    wild: Rows


def read(lesson: Lesson, default: str, folds: int) -> Data:
    """Read the file, group any repeated rows, and refuse what cannot be cross-validated."""
    data = lesson.read_data(default, fewest_rows=3, use_split=False)
    checks.workload("FOLDS × rows", min(folds, len(data.y)) * len(data.y), 10**8)
    data = group_repeats(data)
    refuse_unusable_rows(data, lesson.rng(0))
    return data


def is_special(data: Data) -> bool:
    """Say whether the rows are related, many, or so free of noise that rounding could choose."""
    if data.groups is not None or data.time is not None or len(data.y) > MOST_PLAIN_ROWS:
        return True
    # One degree higher would pass through every x, with or without noise.
    degree = min(len(np.unique(data.x)) - 2, checks.MAX_DEGREE)
    return bool(training_errors(data.x, data.y, [degree])[0] == 0)


def make_folds(data: Data, folds: int, rng: np.random.Generator) -> list[Split]:
    """Cut the rows into folds that respect their groups and times."""
    return make_splits(len(data.y), folds, rng, data.groups, data.time)


def try_single_splits(
    data: Data, degrees: Sequence[int], most: int, rng: np.random.Generator
) -> Array:
    """Return the errors (splits, degrees) of random halves, or with time of ten moments."""
    if data.time is None:
        count = min(most, max(10, MOST_REFITTED // len(data.y)))
        splits = [make_folds(data, 2, rng)[0] for _ in range(count)]
    else:
        splits = make_folds(data, 10, rng)[:most]
    by_split = _misses(plain_polynomials(degrees), data, splits)
    return without_rounding([misses.mean(axis=-1) for misses in by_split], data.y)


def one_standard_error_rule(models: Model, data: Data, splits: list[Split]) -> Choice:
    """Choose a model, with standard errors that count related rows for less."""
    cv = pool_folds(_misses(models, data, splits), data.y, Splits(splits, data.groups, data.time))
    return Choice(cv.misses, cv.mean, cv.se, cv.best(), cv.simplest_close())


def _misses(models: Model, data: Data, splits: list[Split]) -> Iterator[Array]:
    for train, test in progress(splits):
        yield squared_misses(models(data.x[train], data.y[train], data.x[test]), data.y[test])


def advise(data: Data, degrees: Sequence[int], folds: int, rng: np.random.Generator) -> Advice:
    """Recommend a degree. A few wild rows, such as −999 for a gap, can decide it: then do both."""
    answers = [recommend(data, degrees, folds, deepcopy(rng))]
    wild = wild_rows(data)
    if len(wild) > 0:
        other_rows = np.delete(np.arange(len(data.y)), wild)
        answers.append(recommend(group_repeats(data.take(other_rows)), degrees, folds, rng))
    return Advice(answers, wild)
