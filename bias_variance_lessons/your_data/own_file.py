"""Lesson 03's steps for any file, where the plain loops of its script would be wrong or slow."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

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
from bias_variance_lessons.your_data.one_column import possible_degrees, refuse_unusable_rows
from bias_variance_lessons.your_data.recommendation import (
    MOST_REFITTED,
    Recommendation,
    recommend,
    recommend_chosen,
)
from bias_variance_lessons.your_data.recommendation import leave_one_out as leave_one_out
from bias_variance_lessons.your_data.wild_rows import wild_rows

MOST_PLAIN_ROWS = 500  # beyond this, the helpers cap the work and show their progress

Step = TypeVar("Step", bound=Callable[..., Any])


class Setup(NamedTuple):
    """The file's rows, and those of the degrees that it has enough values of x for."""

    data: Data
    degrees: list[int]


class Choice(NamedTuple):
    """The cross-validation of M models, simplest first."""

    splits: list[Split]
    misses: Array  # (M, held-out rows), squared, fold after fold
    errors: Array  # (M,)
    standard_errors: Array  # (M,)
    lowest: int  # the position of the lowest error
    chosen: int  # that of the first model within one standard error of it


class Advice(NamedTuple):
    """The answer on all the rows, and then, if some are wild, the answer without those."""

    answers: list[Recommendation]
    wild: Rows


def read(lesson: Lesson, default: str, degrees: Sequence[int], folds: int) -> Setup:
    """Read the file, group any repeated rows, and refuse what cannot be cross-validated."""
    data = lesson.read_data(default, fewest_rows=3, use_split=False)
    checks.workload("FOLDS × rows", min(folds, len(data.y)) * len(data.y), 10**8)
    data = group_repeats(data)
    refuse_unusable_rows(data, lesson.rng(0))
    return Setup(data, possible_degrees(data.x, degrees))


def adapts(plain_step: Step) -> Step:
    """Keep a step of the script, but give a special file to the step of the same name here."""
    steps: dict[str, Callable[..., Any]] = {
        "try_single_splits": try_single_splits,
        "choose_by_rule": choose_by_rule,
    }

    @wraps(plain_step)
    def step(data: Data, *args: Any, **named: Any) -> Any:
        if is_special(data):
            return steps[plain_step.__name__](data, *args, **named)
        return plain_step(data, *args, **named)

    return cast(Step, step)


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


def choose_by_rule(data: Data, models: Model, folds: int, rng: np.random.Generator) -> Choice:
    """Choose a model, with standard errors that count related rows for less."""
    splits = make_folds(data, folds, rng)
    cv = pool_folds(_misses(models, data, splits), data.y, Splits(splits, data.groups, data.time))
    return Choice(splits, cv.misses, cv.mean, cv.se, cv.best(), cv.simplest_close())


def _misses(models: Model, data: Data, splits: list[Split]) -> Iterator[Array]:
    for train, test in progress(splits):
        yield squared_misses(models(data.x[train], data.y[train], data.x[test]), data.y[test])


def fit_and_check(
    data: Data, degrees: Sequence[int], choice: Choice, folds: int, rng: np.random.Generator
) -> Advice:
    """Recommend the choice. Wild rows, such as −999 for a gap, can decide it: then choose again."""
    splits = Splits(choice.splits, data.groups, data.time)
    cv = pool_folds([choice.misses], data.y, splits)
    answers = [recommend_chosen(data, degrees, folds, splits, cv, choice.chosen, deepcopy(rng))]
    wild = wild_rows(data)
    if len(wild) > 0:
        other_rows = np.delete(np.arange(len(data.y)), wild)
        answers.append(recommend(group_repeats(data.take(other_rows)), degrees, folds, rng))
    return Advice(answers, wild)
