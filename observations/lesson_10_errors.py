"""Lesson 10's results, and their standard errors, which decide how many digits are printed."""

from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.decomposition import TOO_SMALL
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    as_sure_as,
    difference,
    from_strays,
    mean_of,
    ratio,
    total,
)
from bias_variance_lessons.output import tr
from linear_models import Array

Row: TypeAlias = dict[str, Any]

BLOCKS = 5  # of test points, whose differences show how much the choice of those points matters


class Sets(NamedTuple):
    """R training sets of n points, and m test points."""

    x: Array  # (R, n), or (R, n, inputs)
    y: Array  # (R, n)
    x_test: Array  # (m,), or (m, inputs)
    target: Array  # (m,) at the test points
    noise: float  # σ²


class Parts(NamedTuple):
    """A model's bias² and variance, and the fits that they come from."""

    bias2: float
    variance: float
    fits: Array  # (R, m) at the test points


class Forest(NamedTuple):
    """A forest's errors, and how alike its trees are."""

    parts: Parts
    tree_variance: float
    correlation: float
    scatters: list[float]  # for each training set, the variance between its forest's trees


def part_heads() -> dict[str, str]:
    return {"bias2": tr("bias²"), "variance": tr("variance"), "total": tr("test error")}


def part_columns(parts: Parts, sets: Sets) -> Row:
    """Return bias², variance and the test error, each with its standard error."""
    count = len(parts.fits)
    misses = (parts.fits - sets.target) ** 2
    spreads = (parts.fits - parts.fits.mean(axis=0)) ** 2
    miss_strays = _strays(misses, sets)
    # Each fit draws the mean fit towards itself. This factor, the jackknife's, allows for that.
    variance_strays = _strays(spreads, sets) * count / (count - 2)

    bias2 = from_strays(parts.bias2, miss_strays - variance_strays)
    if bias2 < 0:
        bias2 = Estimate(0, bias2.se, bias2.samples, rough=True, note=TOO_SMALL)
    return {
        "bias2": bias2,
        "variance": from_strays(parts.variance, variance_strays),
        "total": from_strays(misses.mean() + sets.noise, miss_strays),
    }


def forest_columns(forest: Forest, sets: Sets, trees: int) -> Row:
    """Return the same for a forest, and one tree's variance, with the part that is shared."""
    row = part_columns(forest.parts, sets)
    own = mean_of(forest.scatters)
    row["own_left"] = ratio(own, trees)
    shared = difference(row["variance"], row["own_left"])
    tree_variance = total(shared, own)
    row["shared"] = shared
    row["tree_variance"] = as_sure_as(forest.tree_variance, tree_variance)
    row["correlation"] = as_sure_as(forest.correlation, ratio(shared, tree_variance))
    return row


def _strays(values: Array, sets: Sets) -> Array:
    """Return R strays for the mean of values (R, m), with the luck of both sets and test points."""
    count = len(values)
    strays: Array = values.mean(axis=1) - values.mean()
    if sets.x_test.ndim == 1:  # a fine grid on one input leaves nothing to luck
        return strays
    # Each block of points fills the cube by itself. The blocks' strays are dealt out among the
    # sets, and scaled so that they add the standard error of the blocks' mean.
    blocks = np.array_split(values, min(BLOCKS, count), axis=1)
    block_strays = np.array([block.mean() for block in blocks]) - values.mean()
    return strays + np.resize(block_strays, count) * sqrt((count - 1) / (len(blocks) - 1))
