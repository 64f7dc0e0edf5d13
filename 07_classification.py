"""What changes when a prediction is right or wrong?

Each row belongs to class 0 or class 1. The classes are two Gaussian clouds that overlap, so we
know the lowest error rate that any rule can reach. The k rows nearest to a new point vote on its
class. There is still a best k, but bias and variance do not add up to the error.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 1000. Does one neighbour come close to the Bayes error?
2. NEIGHBOURS = [1, 2, 3, 4]. Are two neighbours better than one?
3. SHARE = 0.5. Where is the usual vote of demo 2 wrong?
4. Write a model that finds the feature in which the means of the classes differ most, and lets
   15 neighbours vote by that alone. Give it to `measure`. How does it do with 100 features?
"""

from collections.abc import Iterator
from math import erfc, hypot, log, sqrt
from numbers import Real
from typing import Any, NamedTuple

from support import checks
from support.lesson import Lesson, run
from support.tables import Row, Table
from support.text import explain, heading, join, say

import numpy as np
from numpy.random import Generator

from linear_models import Array
from numerics.arguments import shown
from numerics.batching import batches, progress
from numerics.errors import InputError, Term
from numerics.estimate import Estimate, clearly_below, mean_of
from numerics.lifting import as_family, takes_stacks
from other_models import neighbours
from plots import lesson_07 as plots

SEED = 0
D = 2  # features; only the first says anything about the class
SEPARATION = 2.0  # between the centres of the two classes, in standard deviations
N_TRAIN = 100
N_TEST = 200
NEIGHBOURS = [1, 3, 5, 15, 35, 51, 75, 99]
REPEATS = 400
SHARE = 0.25  # of class 1, where demo 2 makes the classes unequal
DIMENSIONS = [1, 2, 5, 10, 30, 100]  # for demo 3


class Classes(NamedTuple):
    """Class 1 has this share of the rows. x ~ N(0, I), moved by ±SEPARATION/2 in feature 0."""

    d: int
    share: float = 0.5

    def draw(self, rng: Generator, *shape: int) -> tuple[Array, Array]:
        """Return x (..., d) and the labels y (...), which are 0 or 1."""
        y = (rng.random(shape) < self.share).astype(float)
        x = rng.standard_normal((*shape, self.d))
        x[..., 0] += SEPARATION * (y - 0.5)
        return x, y

    def boundary(self) -> float:
        """Return the value of feature 0 at which both classes are equally likely."""
        return log((1 - self.share) / self.share) / SEPARATION

    def chance(self, x: Array) -> Array:
        """Return the true chance p that x is of class 1: a logistic curve in feature 0."""
        return np.asarray(0.5 + 0.5 * np.tanh(SEPARATION * (x[..., 0] - self.boundary()) / 2))

    def bayes_error(self) -> float:
        """Return the share of all rows that lie on the other class's side of the boundary."""
        ones, zeros = (erfc((SEPARATION / 2 + s * self.boundary()) / sqrt(2)) / 2 for s in (-1, 1))
        return self.share * ones + (1 - self.share) * zeros


def training_sets(classes: Classes, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Yield REPEATS training sets, x (R, n, d) and y (R, n), a stack at a time."""
    for batch in batches(REPEATS, (N_TRAIN + N_TEST) * (classes.d + 20)):
        yield classes.draw(rng, batch.stop - batch.start, N_TRAIN)


def vote(share: Array) -> Array:
    """Turn the share of votes for class 1 into a class. A tie is ½, the mean of a coin toss."""
    return np.asarray(0.5 + 0.5 * np.sign(np.round(share - 0.5, 9)))


def measure(classes: Classes, model: Any, rng: Generator) -> list[dict[str, Estimate]]:
    """Return the test error rate and the squared error, for each model of a family.

    The Bayes rule names the likelier class. To name the other adds |2p − 1| to the chance of a
    mistake, so no test labels are needed.
    """
    family, [test_rng], rates, squares = as_family(model), rng.spawn(1), [], []
    for x, y in training_sets(classes, rng):  # draw
        x_test, _ = classes.draw(test_rng, len(y), N_TEST)
        shares, p = family(x, y, x_test), classes.chance(x_test)  # fit and predict: (M, R, m)
        wrong = np.abs(vote(shares) - (p > 0.5))
        rates.append(classes.bayes_error() + (wrong * np.abs(2 * p - 1)).mean(axis=-1))  # score
        squares.append(((shares - p) ** 2).mean(axis=-1))
    return [
        {"test": mean_of(rate), "squared": mean_of(square)}  # average
        for rate, square in zip(np.hstack(rates), np.hstack(squares), strict=True)
    ]


def training_errors(classes: Classes, model: Any, rng: Generator) -> list[Estimate]:
    """Return each model's error rate on its own rows. Of very many, N_TEST stand for the rest."""
    rates = [
        np.abs(vote(model(x, y, x[:, :N_TEST])) - y[:, :N_TEST]).mean(axis=-1)
        for x, y in training_sets(classes, rng)
    ]
    return [mean_of(rate) for rate in np.hstack(rates)]


def spread_points(classes: Classes, rng: Generator) -> Array:
    """Return test points (m, d) whose feature 0 lies at even quantiles, which takes out luck."""
    x_test, _ = classes.draw(rng, 5 * N_TEST)
    many, _ = Classes(1, classes.share).draw(rng, 100 * len(x_test))
    x_test[:, 0] = np.sort(many[:, 0])[50::100]
    return x_test


def how_often_wrong(
    classes: Classes, model: Any, x_test: Array, rng: Generator
) -> tuple[Array, list[float]]:
    """Return how often each vote is wrong, q (M, m), and the error rate's standard error (M,)."""
    p, times_wrong, rates = classes.chance(x_test), np.zeros(1), []
    for x, y in training_sets(classes, rng):
        wrong = np.abs(vote(model(x, y, x_test)) - (p > 0.5))
        times_wrong = times_wrong + wrong.sum(axis=1)
        rates.append((wrong * np.abs(2 * p - 1)).mean(axis=-1))
    return times_wrong / REPEATS, [mean_of(rate).se for rate in np.hstack(rates)]


def split_error(q: Array, se: float, p: Array, bayes: float) -> dict[str, float]:
    """Split the error rate at test points (m,) exactly: test = bayes + bias + costs − helps."""

    def mean(values: Array) -> Estimate:  # uncertain through both the points and the training sets
        return Estimate(values.mean(), hypot(mean_of(values).se, se), REPEATS)

    stake, usually_wrong = np.abs(2 * p - 1), q > 0.5
    variance = stake * np.minimum(q, 1 - q)  # from the sets that stray from the usual vote
    parts = {
        "bias": mean(stake * usually_wrong),
        "costs": mean(variance * ~usually_wrong),
        "helps": mean(variance * usually_wrong),
    }
    undecided = np.mean(stake * (np.abs(q - 0.5) < 2 / sqrt(REPEATS)))  # four standard errors
    luck = Term("Where the training sets split about evenly, luck decides the usual vote.")
    parts |= {k: Estimate(v, rough=True, note=luck) for k, v in parts.items() if v < undecided}
    return {"bayes": bayes, **parts, "test": mean(bayes + stake * q)}


@takes_stacks
def nearest_mean(x: Array, y: Array, x_new: Array) -> Array:
    """Name the class whose mean row is nearer. The boundary is flat, so the rule is linear."""
    members = np.stack([1 - y, y], axis=-2)  # (..., 2, n)
    counts = members.sum(axis=-1, keepdims=True)
    means = members @ x / np.maximum(counts, 1)
    nearness = 2 * means @ x_new.mT - (means**2).sum(axis=-1, keepdims=True)
    return np.asarray(np.where(counts > 0, nearness, -np.inf).argmax(axis=-2), dtype=float)


def introduce(lesson: Lesson) -> Table:
    checks.workload("N_TRAIN × max(D, DIMENSIONS)", N_TRAIN * max(D, *DIMENSIONS), 10**7)
    checks.workload("REPEATS × N_TRAIN × N_TEST", REPEATS * N_TRAIN * N_TEST, 10**10)
    drawn = REPEATS * (N_TRAIN + N_TEST) * (D + sum(DIMENSIONS))
    checks.workload("REPEATS × (N_TRAIN + N_TEST) × (D + ΣDIMENSIONS)", drawn, 10**10)
    explain(
        "Two equally likely classes overlap, and only the first of d = {d} features tells them "
        "apart. The Bayes rule knows the true chance of each class, and names the likelier. Its "
        "error rate, the Bayes error, is {bayes}: no rule does better. Our rule lets the k nearest "
        "of {n:,} rows vote, and tosses a coin on a tie. We draw {repeats:,} training sets.",
        d=D, bayes=Classes(D).bayes_error(), n=N_TRAIN, repeats=REPEATS,
    )
    if NEIGHBOURS[-1] > N_TRAIN:
        explain("There are only {n:,} rows to vote, so any larger k is cut to that.", n=N_TRAIN)
    ks = sorted({min(k, N_TRAIN) for k in NEIGHBOURS})
    errors = measure(Classes(D), neighbours(ks), lesson.rng(1))
    return Table({"k": k, **row} for k, row in zip(ks, errors, strict=True))


def demo_neighbours(lesson: Lesson, errors: Table) -> None:
    heading("1. How many neighbours should vote?")
    train = training_errors(Classes(D), neighbours(errors["k"].tolist()), lesson.rng(1))
    table = lesson.table("classification", [
        {"k": row["k"], "train": own, "test": row["test"], "bayes": Classes(D).bayes_error()}
        for row, own in zip(errors.rows, train, strict=True)
    ])
    few, (best, *tied), many = table.rows[0], table.lowest("test"), table.rows[-1]
    if tied:
        ks = sorted(row["k"] for row in (best, *tied))
        say("k = {ks} tie for the lowest test error, about {test}.", ks=join(ks), test=best["test"])
    elif few is not many:
        say("The test error is lowest at k = {k}: {test}.", **best)
    if clearly_below(best["test"], few["test"]) and clearly_below(few["train"], few["bayes"]):
        say(
            "Too few overfit. At k = {k} the training error is {train}, below even the Bayes "
            "error, as each row votes for itself. On new points the error is {test}.", **few,
        )
    if clearly_below(best["test"], many["test"]):
        say(
            "Too many underfit. At k = {k} distant rows outvote the near ones, and the test error "
            "climbs to {test}.", **many,
        )
    if best["k"] in {few["k"], many["k"]} - {1, N_TRAIN}:
        say("k = {k} is at an end of the list, so look further.", **best)
    plane, drawn = Classes(2), sorted({few["k"], best["k"], many["k"]})
    x, y = plane.draw(lesson.rng(4), N_TRAIN)
    votes = {k: lambda x_new, k=k: vote(neighbours(k)(x, y, x_new)) for k in drawn}
    lesson.figure("07_boundaries", plots.boundaries, x, y, votes, plane.boundary())
    lesson.figure("07_neighbours", plots.error_rates, table)


def demo_bias_and_variance(lesson: Lesson, errors: Table) -> None:
    heading("2. Bias and variance do not add")
    split_unequal_classes(lesson, errors["k"].tolist())
    explain(
        "Back to equal classes. Read the share of votes as a guess at the true chance, and it has "
        "a squared error, as in lesson 01. The error rate, or 0–1 loss, asks only on which side of "
        "½ the share falls."
    )
    table = lesson.table("classification_losses", errors.rows)
    by_squared, by_rate = ([row["k"] for row in table.lowest(c)] for c in ("squared", "test"))
    if len(table.rows) > 1:
        say(
            "Lowest, or tied for it: k = {squared} in squared error, and k = {rate} in error rate.",
            squared=join(sorted(by_squared)), rate=join(sorted(by_rate)),
        )
    if max(by_rate) > max(by_squared):
        say(
            "So the error rate forgives k = {k}. Distant rows pull the share towards ½, and that "
            "bias does no harm while the share stays on the right side.", k=max(by_rate),
        )
    lesson.figure("07_losses", plots.losses, table)


def split_unequal_classes(lesson: Lesson, ks: list[int]) -> None:
    explain(
        "Here class 1 has a share of {share} of the rows. At each point, the usual vote is the one "
        "that most training sets give. Bias is the error that it adds where it is wrong, that is, "
        "against the Bayes rule. Variance comes from the sets that stray from it, and either costs "
        "or helps: test = bayes + bias + costs − helps.", share=SHARE,
    )
    classes, rng = Classes(D, SHARE), lesson.rng(2)
    x_test = spread_points(classes, rng)  # the same for every training set
    q, se = how_often_wrong(classes, neighbours(ks), x_test, rng)
    p, bayes = classes.chance(x_test), classes.bayes_error()
    table = lesson.table("classification_split", [
        {"k": k, **split_error(q[i], se[i], p, bayes)} for i, k in enumerate(ks)
    ])
    if most := largest_settled(table, "costs"):
        say("Where the usual vote is right, variance costs: {costs} at k = {k}.", **most)
    if most := largest_settled(table, "helps"):
        say(
            "Where the usual vote is wrong, a set that strays is right, so variance helps: at "
            "k = {k} it takes back {helps} of a bias of {bias}. In a squared error it never does.",
            **most,
        )
    both = np.minimum(table["costs"], table["helps"]).argmax()
    lesson.figure("07_split", plots.split, table, ks[both], x_test[:, 0], p, q[both])


def largest_settled(table: Table, part: str) -> Row | None:
    settled = [row for row in table.rows if not row[part].rough and clearly_below(0, row[part])]
    return max(settled, key=lambda row: row[part], default=None)


def demo_dimensions(lesson: Lesson, errors: Table) -> None:
    heading("3. Adding useless features")
    explain(
        "Every feature after the first is pure noise. At each d, the neighbours get the k with the "
        "lowest error. The linear classifier names the class whose mean row is nearer."
    )
    ks, rows = errors["k"].tolist(), []
    for d in progress(DIMENSIONS):
        *by_k, linear = measure(Classes(d), [neighbours(ks), nearest_mean], lesson.rng(1))
        rate, k = min(zip((row["test"] for row in by_k), ks, strict=True))
        bayes = Classes(d).bayes_error()
        rows.append({"d": d, "k": k, "neighbours": rate, "linear": linear["test"], "bayes": bayes})
    table = lesson.table("classification_dimensions", rows)
    if table.rises("neighbours"):
        say(
            "The neighbours decay, from {first} to {last}, though the Bayes error stays the same. "
            "Every feature counts in a distance, so the nearest rows are less and less near in the "
            "one that matters: the curse of dimensionality.",
            first=rows[0]["neighbours"], last=rows[-1]["neighbours"],
        )
    if clearly_below(rows[-1]["linear"], rows[-1]["neighbours"]):
        say(
            "At d = {d} the linear classifier does better, with {linear}. It assumes a flat "
            "boundary, which is true here, so it has less to learn.", **rows[-1],
        )
    if table.rises("linear"):
        say("Even the linear classifier pays: a useless feature is one more weight to get wrong.")
    lesson.figure("07_dimensions", plots.dimensions, table)


def between(low: float, high: float) -> checks.Check:
    def check(name: str, value: Any) -> float:
        if not (isinstance(value, Real) and low <= float(value) <= high):
            raise InputError(
                "{name} must be a number from {low} to {high}, not {value}.",
                name=name, low=low, high=high, value=shown(value),
            )
        return float(value)

    return check


if __name__ == "__main__":
    run(
        globals(), introduce, [demo_neighbours, demo_bias_and_variance, demo_dimensions],
        D=checks.whole(1, 1000), DIMENSIONS=checks.each(checks.whole(1, 1000)),
        NEIGHBOURS=checks.each(checks.whole(1, checks.MAX_POINTS)),
        N_TEST=checks.whole(20, 2000), REPEATS=checks.whole(2, 100_000),
        SEPARATION=between(0.1, 6), SHARE=between(0.01, 0.99),
    )
