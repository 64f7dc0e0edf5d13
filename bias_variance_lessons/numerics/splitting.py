"""Decide which rows train and which test, for plain, grouped and time-ordered rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count, generator

Rows: TypeAlias = NDArray[np.int64]  # row indices
Labels: TypeAlias = NDArray[Any] | None  # one group or one time for each row


class Split(NamedTuple):
    train: Rows
    test: Rows


def make_splits(
    n: int, folds: int, rng: np.random.Generator, groups: Labels = None, time: Labels = None
) -> list[Split]:
    """Cut n rows into folds, or as many as they allow, and hold out each in turn.

    The rows are shuffled, and a group's rows stay in one fold. With `time`, the later half is
    cut into folds, and each is predicted from the rows before it.
    """
    folds = count("folds", folds, least=2)
    order, starts = _line_up(n, rng, groups, time, fewest=2)
    if time is None:
        twice = np.tile(order, 2)  # every training set is a view of this, and costs no memory
        return [Split(twice[b : a + n], twice[a:b]) for a, b in _runs(starts, folds)]
    later_half = starts[(len(starts) - 1) // 2 :]
    splits = [Split(order[:a], order[a:b]) for a, b in _runs(later_half, folds)]
    return splits if groups is None else _keep_groups_apart(splits, groups, rng)


def partition(
    n: int,
    shares: Sequence[float],
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
) -> list[Rows]:
    """Cut n rows into parts, such as training, validation and test for shares [60, 20, 20].

    The rows are shuffled, and a group's rows stay in one part. With `time`, the parts follow one
    another. With both, each group belongs to one part, and its rows from other times are left out.
    """
    order, starts = _line_up(n, rng, groups, time, fewest=len(shares))
    parts = np.split(order, starts[_cuts(len(starts) - 1, shares)])
    if groups is None or time is None:
        return parts
    codes = _codes(groups)
    mean_time = np.bincount(codes, time) / np.bincount(codes)
    shuffled = rng.permutation(len(mean_time))
    earliest_first = shuffled[mean_time[shuffled].argsort(kind="stable")]
    owned = np.split(earliest_first, _cuts(len(mean_time), shares))
    parts = [rows[np.isin(codes[rows], own)] for rows, own in zip(parts, owned, strict=True)]
    if not all(map(len, parts)):
        raise InputError("Too few groups lie apart in time to test on new groups at later times.")
    return parts


def _line_up(
    n: int, rng: np.random.Generator, groups: Labels, time: Labels, fewest: int
) -> tuple[Rows, Rows]:
    """Return the rows in order, and the positions from 0 to n at which that order may be cut."""
    if any(labels is not None and len(labels) != n for labels in (groups, time)):
        raise ValueError(f"groups and time need one entry for each of the {n} rows")
    if time is not None and np.any(np.not_equal(time, time)):
        raise ValueError("time must have no missing value")
    order, starts = generator(rng).permutation(count("n", n)), np.arange(n + 1)
    if time is not None or groups is not None:
        codes = _codes(time if time is not None else groups)
        if time is None:
            codes = rng.permutation(codes.max() + 1)[codes]
        order = order[codes[order].argsort(kind="stable")]
        starts = np.append(0, np.bincount(codes).cumsum())
    if len(starts) <= fewest:
        raise InputError(
            "Splitting needs at least {fewest} different rows, groups or times, and has {count}.",
            fewest=fewest,
            count=len(starts) - 1,
        )
    return order, starts


def _codes(labels: Any) -> Rows:
    """Number the distinct labels from 0, in rising order."""
    return np.unique(labels, return_inverse=True)[1].ravel()


def _runs(starts: Rows, count: int) -> Iterator[tuple[int, int]]:
    """Cut at some of `starts` into `count` even runs at most, and yield where each lies."""
    pieces = np.array_split(starts[:-1], min(count, len(starts) - 1))
    return pairwise([*(piece[0] for piece in pieces), starts[-1]])


def _cuts(count: int, shares: Sequence[float]) -> Rows:
    """Say where to cut `count` things into these shares, so that no part is empty."""
    inner = np.arange(1, len(shares))
    cuts = np.round(count * np.cumsum(shares)[:-1] / sum(shares)).astype(int)
    return np.asarray(inner + np.maximum.accumulate((cuts - inner).clip(0, count - len(shares))))


def _keep_groups_apart(splits: list[Split], groups: Any, rng: np.random.Generator) -> list[Split]:
    """Test on half of a fold's groups at a time, and train without those groups."""
    codes, apart = _codes(groups), []
    for train, test in splits:
        for tested in np.array_split(rng.permutation(np.unique(codes[test])), 2):
            held = np.isin(codes, tested)
            apart.append(Split(train[~held[train]], test[held[test]]))
    if not (apart := [split for split in apart if len(split.train) and len(split.test)]):
        raise InputError("Too few groups lie apart in time to test on new groups at later times.")
    return apart
