"""Decide which rows train and which test, for plain, grouped and time-ordered rows.

Training rows come in an order in which the last m of them are a fair smaller training set: whole
groups, the classes in their usual shares, or with time the most recent rows, oldest first.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count, generator

Rows: TypeAlias = NDArray[np.int64]  # row indices
Labels: TypeAlias = NDArray[Any] | None  # one group, time or class for each row


class Split(NamedTuple):
    """The rows to fit to, and the rows to score on. The helpers give and take row indices."""

    train: NDArray[Any]
    test: NDArray[Any]


class Splits(list[Split]):
    """A list of splits that remembers the groups and times that it respects.

    A standard error needs them too, since related rows count for less than independent ones.
    """

    def __init__(self, splits: Iterable[Split], groups: Labels = None, time: Labels = None) -> None:
        super().__init__(splits)
        self.groups = None if groups is None else np.asarray(groups)
        self.time = None if time is None else np.asarray(time)


def make_splits(
    n: int,
    folds: int,
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
    classes: Labels = None,
) -> Splits:
    """Cut n rows into folds, or as many as they allow, and hold out each in turn.

    The rows are shuffled, a group's rows stay in one fold, and each of the `classes` is spread
    evenly over the folds. With `time`, the later half is cut into folds instead, and each is
    predicted from the rows before it.
    """
    folds = count("folds", folds, least=2)
    order, starts = _line_up(n, rng, groups, time, classes, fewest=2)
    if time is None:
        twice = np.tile(order, 2)  # every training set is a view of this, and costs no memory
        runs = _even_runs(starts, folds)
        splits = [Split(twice[stop : start + n], twice[start:stop]) for start, stop in runs]
        return Splits(splits, groups)

    later_half = starts[(len(starts) - 1) // 2 :]
    runs = _even_runs(later_half, folds)
    splits = [Split(order[:start], order[start:stop]) for start, stop in runs]
    if groups is not None:
        splits = _keep_groups_apart(splits, groups, rng)
    return Splits(splits, groups, time)


def partition(
    n: int,
    shares: Sequence[float],
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
    classes: Labels = None,
) -> list[Rows]:
    """Cut n rows into parts, such as training, validation and test for shares [60, 20, 20].

    The rows are shuffled, and a group's rows stay in one part. With `time`, the parts follow one
    another. With both, each group belongs to one part, and its rows from other times are left out.
    """
    order, starts = _line_up(n, rng, groups, time, classes, fewest=len(shares))
    parts = np.split(order, starts[_cuts(len(starts) - 1, shares)])
    if groups is None or time is None:
        return parts

    group = codes_of(groups)
    mean_time = np.bincount(group, time) / np.bincount(group)
    shuffled = rng.permutation(len(mean_time))
    earliest_first = shuffled[mean_time[shuffled].argsort(kind="stable")]
    owned = np.split(earliest_first, _cuts(len(mean_time), shares))
    parts = [rows[np.isin(group[rows], own)] for rows, own in zip(parts, owned, strict=True)]
    if any(len(rows) == 0 for rows in parts):
        raise InputError("Too few groups lie apart in time to test on new groups at later times.")
    return parts


def codes_of(labels: Any) -> Rows:
    """Number the distinct labels from 0, in rising order."""
    return np.unique(labels, return_inverse=True)[1].ravel()


def labels_at(labels: Labels, rows: Any) -> Labels:
    """Return these rows' labels, if there are labels."""
    return None if labels is None else labels[rows]


def _line_up(
    n: int, rng: np.random.Generator, groups: Labels, time: Labels, classes: Labels, fewest: int
) -> tuple[Rows, Rows]:
    """Return the rows in order, and the positions from 0 to n at which that order may be cut."""
    for labels in (groups, time, classes):
        if labels is not None and len(labels) != n:
            raise ValueError(f"groups, time and classes need one entry for each of the {n} rows")
    if time is not None and np.any(np.not_equal(time, time)):
        raise ValueError("time must have no missing value")

    places = _places(generator(rng), groups, time, classes)
    order = rng.permutation(count("n", n))
    starts = np.arange(n + 1)
    if places is not None:
        order = order[places[order].argsort(kind="stable")]
        starts = np.append(0, np.bincount(places).cumsum())
    if len(starts) <= fewest:
        raise InputError(
            "Splitting needs at least {fewest} different rows, groups or times, and has {count}.",
            fewest=fewest,
            count=len(starts) - 1,
        )
    return order, starts


def _places(rng: np.random.Generator, groups: Labels, time: Labels, classes: Labels) -> Rows | None:
    """Give each row a place in line, which rows that stay together share. None means any order."""
    if time is not None:
        return codes_of(time)
    if groups is None:
        return None if classes is None else _spread_evenly(codes_of(classes), rng)
    group = codes_of(groups)
    if classes is None:
        return rng.permutation(group.max() + 1).argsort()[group]
    return _spread_evenly(_rarest_class(group, codes_of(classes)), rng)[group]


def _spread_evenly(classes: Rows, rng: np.random.Generator) -> Rows:
    """Give shuffled places in line, such that every stretch holds each class in its usual share."""
    positions = np.empty(len(classes))
    for label in np.unique(classes):
        members = rng.permutation(np.flatnonzero(classes == label))
        positions[members] = (np.arange(len(members)) + rng.random()) / len(members)
    return positions.argsort().argsort()


def _rarest_class(group: Rows, classes: Rows) -> Rows:
    """Label each group by the rarest class that it holds, which most needs spreading."""
    rarity = np.bincount(classes).argsort().argsort()  # 0 for the rarest class
    rarest = np.full(group.max() + 1, len(rarity))
    np.minimum.at(rarest, group, rarity[classes])
    return rarest


def _even_runs(starts: Rows, most: int) -> list[tuple[int, int]]:
    """Cut at some of `starts` into so many even runs at most. Return the ends of each."""
    pieces = np.array_split(starts[:-1], min(most, len(starts) - 1))
    edges = [piece[0] for piece in pieces] + [starts[-1]]
    return list(pairwise(edges))


def _cuts(things: int, shares: Sequence[float]) -> Rows:
    """Say where to cut so many things into these shares, so that no part is empty."""
    wanted = np.round(things * np.cumsum(shares)[:-1] / sum(shares)).astype(int)
    earliest = np.arange(1, len(shares))  # with one thing in each part before the cut
    spare = (wanted - earliest).clip(0, things - len(shares))
    return np.asarray(earliest + np.maximum.accumulate(spare))


def _keep_groups_apart(splits: list[Split], groups: Any, rng: np.random.Generator) -> list[Split]:
    """Test on half of a fold's groups at a time, and train without those groups."""
    group = codes_of(groups)
    apart = []
    for train, test in splits:
        present = rng.permutation(np.unique(group[test]))
        for tested in np.array_split(present, 2):
            is_held = np.isin(group, tested)
            split = Split(train[~is_held[train]], test[is_held[test]])
            if len(split.train) and len(split.test):
                apart.append(split)
    if not apart:
        raise InputError("Too few groups lie apart in time to test on new groups at later times.")
    return apart
