"""Choose a degree by cross-validation on made-up data, where the choice can be checked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.estimate import clearly_below, mean_of
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.your_data.advice import plain_polynomials
from datasets import Problem
from linear_models import Array
from resampling import cross_validate, make_splits, nested_cross_validate, pick, squared_misses


class Choices(NamedTuple):
    """For each data set, the degree with the lowest k-fold error, and three views of its error."""

    degree: Array
    own: Array  # that lowest k-fold error
    nested: Array  # nan unless it was asked for
    true: Array  # on new inputs, of the fit to all the rows


def choose_on_made_up_data(
    problem: Problem,
    degrees: Sequence[int],
    folds: int,
    repeats: int,
    rng: np.random.Generator,
    copies: int = 1,
    together: bool = False,
    nested: bool = False,
) -> Choices:
    """Each row is written `copies` times, and its copies share a fold only if `together`."""
    model, (x_test, weights) = plain_polynomials(degrees), problem.test_points(max(degrees))
    f_test, noise, found = problem.f(x_test), problem.noise, []
    originals = np.arange(problem.n).repeat(copies)
    groups, (drawing, cutting) = originals if together else None, rng.spawn(2)
    splits = make_splits(len(originals), folds, cutting, groups)
    for batch in batches(repeats, (len(originals) + len(x_test)) * (max(degrees) + 1)):
        x, y = (values[:, originals] for values in problem.draw(drawing, batch.stop - batch.start))
        cv = cross_validate(model, x, y, splits)
        true = pick(squared_misses(model(x, y, x_test), f_test) @ weights, cv.best()) + noise
        score = np.full(len(y), np.nan)
        if nested:
            score = nested_cross_validate(model, x, y, splits, cutting, groups).mean
        chosen = np.take(degrees, cv.best())
        found.append([chosen, cv.mean.min(axis=0), score, without_rounding(true, y)])
    return Choices(*np.hstack(found))


def mostly_below(a: Array, b: Array) -> bool:
    """Say whether a is below b at the median, and in clearly more than half of the data sets."""
    return clearly_below(np.median(a), np.median(b)) and clearly_below(0.5, mean_of(1.0 * (a < b)))
