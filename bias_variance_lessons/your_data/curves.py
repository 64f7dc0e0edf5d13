"""Train every model on growing shares of the same splits, and record what it misses."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.held_out import independent_units, mean_over_units
from bias_variance_lessons.numerics.ridge_path import some_rows
from bias_variance_lessons.numerics.splitting import Rows, Split, labels_at
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.classes import all_chances, misses_of, targets_of
from bias_variance_lessons.your_data.ladder import Rung
from bias_variance_lessons.your_data.own_models import OnRows, as_targets
from bias_variance_lessons.your_data.training_set import Job, numbers_as_labels, prepare
from bias_variance_lessons.your_data.uncertainty import fall_ahead, widened

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)  # of each split's training rows
MOST_SCORED = 10_000  # held-out rows whose misses are measured; every row is trained on
SEEN_PER_SIZE = 5000  # training rows whose misses are measured, over all the splits
CELLS_AT_ONCE = 2_000_000  # so many cells of training sets are prepared and fitted together
FEWEST_TO_TRAIN = 8


class Losses(NamedTuple):
    """One kind of miss, for M models at S training sizes. It is nan where a model failed."""

    train: Array  # (M, S) the mean over the training rows
    held_out: Array  # (M, S, t) each scored row's mean over the splits that hold it out


class Curves(NamedTuple):
    """The learning curves of all the models, row by row."""

    names: list[str]  # (M,)
    sizes: Array  # (S,) the mean number of training rows
    table_rows: int  # how many rows the model that is finally used can train on
    squared: Losses
    wrong: Losses  # for classes: 1 where the likeliest class is not the row's own
    named: Array  # (M, K) how many scored rows each model gives each class, at the last size
    rows: Rows  # (t,) the scored rows
    y: Array  # (t,) their y
    units: Rows  # (t,) equal for rows whose misses are not independent
    is_forward: bool  # whether the held-out rows come later in time
    labels: set[int]  # the quantities that were also given as categories
    notes: list[str]  # what was left out, to save time

    def error(self, losses: Losses, model: int, size: int = -1) -> Estimate:
        """Return one model's cross-validated error at one size, with all of its uncertainty."""
        misses = losses.held_out[model]
        fall = 0.0
        if self.sizes[size] == self.sizes[-1]:  # this error stands for a fit to the whole table
            fall = fall_ahead(self.sizes, misses.mean(axis=1), self.table_rows)
        return widened(mean_over_units(misses[size], self.units), losses.train[model, size], fall)


class _Point(NamedTuple):
    """One job, and its place on the curves."""

    size: int  # an index into the shares
    job: Job


def train_and_score(
    data: Data,
    splits: Sequence[Split],
    shares: Sequence[float],
    rungs: Sequence[Rung],
    own: Mapping[str, OnRows],
    rng: np.random.Generator,
    shortlist: Callable[[Curves], Collection[str]] | None = None,
) -> Curves:
    """Fit the rungs and the `own` models to each share of each split's training rows.

    A `shortlist` is shown the results at the last share, and names the rungs that are worth
    fitting to the smaller ones. The others get nan there. No result depends on it.
    """
    if np.mean([len(split.train) for split in splits]) < FEWEST_TO_TRAIN:
        raise InputError("These groups or times leave too few rows to train on.")
    tested = np.unique(np.concatenate([split.test for split in splits]))
    scored = tested[some_rows(len(tested), MOST_SCORED)]
    points = _plan(data, splits, shares, scored, rng)

    names = [*(rung.name for rung in rungs), *own]
    curves = _blank_curves(data, names, len(shares), scored)
    seed = int(rng.integers(2**62))

    def fit(points: Sequence[_Point], chosen: Collection[str]) -> None:
        for batch in progress(_in_batches(points, data.x.shape[1])):
            jobs = [point.job for point in batch]
            by_job = _ladder_predictions(data, jobs, rungs, chosen, seed)
            for point, predictions in zip(batch, by_job, strict=True):
                may_fail = shares[point.size] < 1
                for name, model in own.items():
                    predictions.append(_own_predictions(name, model, data, point.job, may_fail))
                _record(curves, data, point, np.array(predictions), splits)
                curves.labels.update(point.job.labels)

    if shortlist is None:
        fit(points, names)
    else:
        last = len(shares) - 1
        fit([point for point in points if point.size == last], names)
        fit([point for point in points if point.size < last], shortlist(curves))
    return curves


def _ladder_predictions(
    data: Data, jobs: Sequence[Job], rungs: Sequence[Rung], chosen: Collection[str], seed: int
) -> list[list[Array]]:
    """Return each job's predictions (m, K) by each rung. They are nan unless it is chosen."""
    # Every fit starts from the same random numbers, so none depends on which others are made.
    sets = [prepare(data, job, np.random.default_rng(seed)) for job in jobs]
    by_job: list[list[Array]] = [[] for _ in jobs]
    for rung in progress(rungs):
        if rung.name in chosen:
            found = [fit.predictions for fit in rung.fit(sets, np.random.default_rng([seed, 1]))]
        else:
            found = [_no_predictions(data, job) for job in jobs]
        for predictions, of_rung in zip(by_job, found, strict=True):
            predictions.append(of_rung)
    return by_job


def _no_predictions(data: Data, job: Job) -> Array:
    return np.full(targets_of(data, job.new).shape, np.nan)


def _plan(
    data: Data,
    splits: Sequence[Split],
    shares: Sequence[float],
    scored: Rows,
    rng: np.random.Generator,
) -> list[_Point]:
    """List the jobs. A split's last training rows are a fair smaller set, or the most recent."""
    points = []
    for split in splits:
        test = split.test[np.isin(split.test, scored)]
        # Decided once for all sizes, so that a curve follows one model.
        labels = numbers_as_labels(data, split.train, rng)
        for size, share in enumerate(shares):
            train = split.train[-max(2, round(share * len(split.train))) :]
            seen = some_rows(len(train), max(SEEN_PER_SIZE // len(splits), 500))
            points.append(_Point(size, Job(train, seen, test, labels)))
    return points


def _in_batches(points: Sequence[_Point], columns: int) -> list[list[_Point]]:
    batches: list[list[_Point]] = []
    room = 0
    for point in points:
        cells = (len(point.job.train) + len(point.job.new)) * columns
        if cells > room:
            batches.append([])
            room = CELLS_AT_ONCE
        batches[-1].append(point)
        room -= cells
    return batches


def _own_predictions(name: str, model: OnRows, data: Data, job: Job, may_fail: bool) -> Array:
    """Return (m, K). A model of one's own may refuse the smaller training sets."""
    try:
        return as_targets(name, model(job.train, job.new), len(job.new), len(data.y_labels))
    except InputError:
        if not may_fail:
            raise
        return _no_predictions(data, job)


def _blank_curves(data: Data, names: list[str], sizes: int, scored: Rows) -> Curves:
    def no_losses() -> Losses:
        return Losses(np.zeros((len(names), sizes)), np.zeros((len(names), sizes, len(scored))))

    groups = labels_at(data.groups, scored)
    time = labels_at(data.time, scored)
    return Curves(
        names=names,
        sizes=np.zeros(sizes),
        table_rows=len(data.y),
        squared=no_losses(),
        wrong=no_losses(),
        named=np.zeros((len(names), len(data.y_labels))),
        rows=scored,
        y=data.y[scored],
        units=independent_units(len(scored), groups, time),
        is_forward=time is not None,
        labels=set(),
        notes=[],
    )


def _record(
    curves: Curves, data: Data, point: _Point, predictions: Array, splits: Sequence[Split]
) -> None:
    """Add one job's predictions (M, m, K) to the means over the splits."""
    job = point.job
    seen = len(job.seen)
    places = np.searchsorted(curves.rows, job.test)
    times_tested = np.bincount(np.concatenate([split.test for split in splits]))[job.test]
    failed = np.isnan(predictions).all(axis=(1, 2))

    def add(losses: Losses, misses: Array) -> None:
        misses[failed] = np.nan
        losses.train[:, point.size] += misses[:, :seen].mean(axis=1) / len(splits)
        losses.held_out[:, point.size, places] += misses[:, seen:] / times_tested

    curves.sizes[point.size] += len(job.train) / len(splits)
    add(curves.squared, misses_of(predictions, targets_of(data, job.new)))
    if not data.y_labels:
        return
    likeliest = all_chances(predictions).argmax(axis=-1)
    add(curves.wrong, 1.0 * (likeliest != data.y[job.new]))
    if point.size == len(curves.sizes) - 1:
        for named, classes in zip(curves.named, likeliest[:, seen:], strict=True):
            named += np.bincount(classes, 1 / times_tested, len(named))
