"""Compare models on the same folds: their learning curves, verdicts and forecasts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Labels, Rows, Split, make_splits
from bias_variance_lessons.your_data.examples import Examples
from bias_variance_lessons.your_data.forecast import Forecast, forecast
from bias_variance_lessons.your_data.ladder import encode, ladder, scale
from bias_variance_lessons.your_data.row_verdict import Verdict, average, judge, share
from linear_models import Array
from resampling import squared_misses

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)  # of each fold's training rows, for the learning curves
MULTIPLES = (1, 2, 4)  # of the present rows, for the forecast
MOST_SCORED = 10_000  # rows whose misses are measured; every row is trained on
MOST_FOLDS = 20
INNER_FOLDS = 3  # for tuning, where rows cannot be left out one at a time

OnRows: TypeAlias = Callable[[Rows, Rows], Array]  # train on some rows, and predict others


class Curves(NamedTuple):
    """Each row's squared miss, averaged over the splits, or nan where it has none."""

    names: list[str]  # (M,)
    sizes: Array  # (S,) training rows
    train: Array  # (M, S, t) when the row is trained on
    held_out: Array  # (M, S, t) when it is not
    rows: Rows  # (t,) which rows those are
    units: Labels  # (t,) equal for rows whose misses are not independent


class Finding(NamedTuple):
    """What was found about one model. Errors are mean squared errors."""

    name: str
    train: float
    cv: Estimate
    verdict: Verdict
    forecast: list[Forecast]  # at MULTIPLES of the present rows
    sizes: Array
    train_curve: Array
    cv_curve: Array
    misses: Array  # (t,) held out, row by row
    rows: Rows
    units: Labels

    def beats(self, other: "Finding") -> bool:
        """Say whether this error is lower beyond chance, comparing the two row by row."""
        return clearly_below(0, share(other.misses - self.misses, other.misses, self.units))

    def wild_rows(self) -> Rows:
        """Return the few rows whose misses dwarf the others', if they make over half the error."""
        wild = self.misses > 50 * np.quantile(self.misses, 0.9)
        return self.rows[wild] if self.misses[wild].sum() > self.misses.sum() / 2 else self.rows[:0]


def on_encoded_rows(name: str, model: Any, examples: Examples) -> OnRows:
    """Give a model of one's own the columns as `encode` makes them from its training rows."""
    family = as_family({name: model})

    def fit(train: Rows, new: Rows) -> Array:
        x, x_new, _ = encode(examples.x[train], examples.x[new], examples.is_category)
        return np.asarray(family(x, examples.y[train], x_new)[0])

    return fit


def shuffled_splits(examples: Examples, folds: int, rng: np.random.Generator) -> list[Split]:
    """Cut the rows into folds. A small table is cut several times over, to steady its curves."""
    if not 2 <= count("folds", folds) <= MOST_FOLDS:
        raise InputError("There must be from 2 to {most} folds.", most=MOST_FOLDS)
    n, groups, time = len(examples.y), examples.groups, examples.time
    rounds = 1 if time is not None else np.clip(round(3500 / (n * folds)), 1, 6)
    return [s for _ in range(rounds) for s in make_splits(n, folds, rng, groups, time)]


def learning_curves(
    examples: Examples, own: Mapping[str, OnRows], splits: Sequence[Split], rng: np.random.Generator
) -> Curves:
    """Train the ladder and the `own` models on growing shares of each split's training rows."""
    y, names = examples.y, [*ladder(), *own]
    if taken := set(ladder()) & set(own):
        raise InputError("The ladder has a model named {name}. Rename yours.", name=str(min(taken)))
    scored = np.sort(rng.permutation(len(y))[:MOST_SCORED])
    sums = np.zeros((2, len(names), len(SHARES), len(scored)))
    counts, sizes = np.zeros((2, 1, len(SHARES), len(scored))), np.zeros(len(SHARES))
    for train, test in progress(splits):
        order = _order_of_arrival(examples, train, rng)
        for s, part in enumerate(progress(SHARES)):
            rows = order[: max(2, round(part * len(order)))]
            seen, unseen = (np.flatnonzero(np.isin(scored, side)) for side in (rows, test))
            # In a large table, the training rows take turns to be scored.
            seen = seen[counts[0, 0, s, seen].argsort(kind="stable")[: MOST_SCORED // 4]]
            new = scored[np.concatenate([seen, unseen])]
            predictions = _predict(examples, own, rows, new, rng, may_fail=part < 1)
            misses = without_rounding(squared_misses(predictions, y[new]), y)
            misses[np.isnan(predictions).all(axis=1)] = np.nan
            sums[0, :, s][:, seen] += misses[:, : len(seen)]
            sums[1, :, s][:, unseen] += misses[:, len(seen) :]
            counts[0, 0, s, seen] += 1
            counts[1, 0, s, unseen] += 1
            sizes[s] += len(rows) / len(splits)
    if sizes[-1] < 8:
        raise InputError("These groups or times leave too few rows to train on.")
    train_misses, held_out = sums / np.where(counts > 0, counts, np.nan)
    units = _units(examples, splits)
    units = None if units is None else units[scored]
    return Curves(names, sizes, train_misses, held_out, scored, units)


def _order_of_arrival(examples: Examples, rows: Rows, rng: np.random.Generator) -> Rows:
    """Line rows up as more data would come: whole groups at a time, or further back in time."""
    rows = rng.permutation(rows)
    if examples.time is not None:
        return rows[examples.time[rows].argsort(kind="stable")[::-1]]
    if examples.groups is None:
        return rows
    codes = np.unique(examples.groups[rows], return_inverse=True)[1]
    return rows[rng.permutation(codes.max() + 1)[codes].argsort(kind="stable")]


def _predict(
    examples: Examples, own: Mapping[str, OnRows], train: Rows, new: Rows,
    rng: np.random.Generator, may_fail: bool,
) -> Array:  # fmt: skip
    """Return every model's predictions (M, new). One of one's own may refuse very few rows."""
    training = examples.take(train)
    x, x_new = scale(*encode(training.x, examples.x[new], examples.is_category))
    models = list(ladder(_inner_splits(training, rng)).values())
    predictions = [model(x, training.y, x_new) for model in progress(models)]
    for fit in own.values():
        try:
            predictions.append(fit(train, new))
        except InputError:
            if not may_fail:
                raise
            predictions.append(np.full(len(new), np.nan))
    return np.array(predictions)


def _inner_splits(training: Examples, rng: np.random.Generator) -> list[Split]:
    """Split the training rows for tuning as the table was split. No splits means leave-one-out."""
    n, groups, time = len(training.y), training.groups, training.time
    if time is None and (groups is None or len(np.unique(groups)) > 0.98 * n):
        return []  # a stray copy cannot sway the choice of a setting, and the score is still fair
    try:
        return make_splits(n, INNER_FOLDS, rng, groups, time)
    except InputError:  # a single group or time
        return []


def _units(examples: Examples, splits: Sequence[Split]) -> Labels:
    """Label the rows that miss alike: those of one group, or of one stretch of time."""
    if examples.time is None or len(splits) == 1:
        return examples.groups
    stretch = np.zeros(len(examples.y))
    for i, split in enumerate(splits):
        stretch[split.test] = i
    return stretch


def read_curves(curves: Curves, n: int) -> list[Finding]:
    """Score and judge each model, and forecast its error at MULTIPLES of n rows."""
    tested = ~np.isnan(curves.held_out[0, -1])
    held_out = curves.held_out[..., tested]
    units = None if curves.units is None else curves.units[tested]
    floor = held_out[held_out[:, -1].mean(axis=1).argmin(), -1]
    trained, findings = ~np.isnan(curves.train[0]), []
    for name, train, misses in zip(curves.names, curves.train, held_out, strict=True):
        train_curve, cv_curve = np.mean(train, axis=1, where=trained), misses.mean(axis=1)
        cv = average(misses[-1], units)
        verdict = judge(train[-1, tested], misses[-1], floor, units)
        ahead = forecast(curves.sizes, train_curve, cv_curve, cv, [n * k for k in MULTIPLES])
        findings.append(
            Finding(
                name,
                float(train_curve[-1]),
                cv,
                verdict,
                ahead,
                curves.sizes,
                train_curve,
                cv_curve,
                misses[-1],
                curves.rows[tested],
                units,
            )
        )
    return findings


def lowest(findings: Sequence[Finding]) -> Finding:
    """Return the model with the lowest cross-validated error."""
    return min(findings, key=lambda finding: finding.cv)


def recommended(findings: Sequence[Finding]) -> Finding:
    """Return the simplest model within a standard error of the lowest that no other beats."""
    best = lowest(findings)
    close = (finding for finding in findings if finding.cv <= best.cv + best.cv.se)
    return next(f for f in close if not any(other.beats(f) for other in findings))


def best_with_more_rows(findings: Sequence[Finding]) -> Finding:
    """Return the recommended model, or one whose last forecast is beyond that model's reach."""
    choice = recommended(findings)
    reach = choice.forecast[0].error * (1 - choice.forecast[-1].gain_high)
    rivals = [finding for finding in findings if finding.forecast[-1].error < reach]
    return min(rivals, key=lambda finding: finding.forecast[-1].error, default=choice)
