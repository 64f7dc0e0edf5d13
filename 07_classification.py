"""What changes when a prediction is right or wrong?

Each row belongs to class 0 or class 1, two Gaussian clouds that overlap. The k rows nearest to a
new point vote on its class. There is still a best k, but bias and variance do not simply add.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 1000. Does one neighbour come close to the Bayes error?
2. NEIGHBOURS = [1, 2, 3, 4]. Are two neighbours better than one?
3. SHARE = 0.5. Where is the usual vote of demo 2 wrong?
4. Write a model that finds the feature in which the means of the classes differ most, and lets
   15 neighbours vote by that alone. Give it to `measure`. How does it do with 100 features?
"""

from collections.abc import Iterator
from math import hypot, log, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, mean_of
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.output.tables import Row, Table
from bias_variance_lessons.output.text import explain, heading, join, say
from bias_variance_lessons.runner import Lesson, checks, run
from linear_models import Array
from other_models import neighbours
from plots import lesson_07 as plots

SEED = 0
D = 2  # features, the columns of x; only the first says anything about the class
SEPARATION = 2.0  # between the centres of the two classes, in standard deviations
N_TRAIN = 100
N_TEST = 200
NEIGHBOURS = [1, 3, 5, 15, 35, 51, 75, 99]
REPEATS = 400
SHARE = 0.25  # of the rows that are in class 1, in the second half of demo 2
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
        """Return the true chance p that x is of class 1."""
        return np.asarray(1 / (1 + np.exp(SEPARATION * (self.boundary() - x[..., 0]))))

    def bayes_error(self) -> float:
        """Return the chance that a row lies on the other class's side of the boundary."""
        ones_below = NormalDist(SEPARATION / 2).cdf(self.boundary())
        zeros_above = 1 - NormalDist(-SEPARATION / 2).cdf(self.boundary())
        return self.share * ones_below + (1 - self.share) * zeros_above


def training_sets(classes: Classes, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Yield REPEATS training sets, x (R, n, d) and y (R, n), a stack at a time."""
    for batch in batches(REPEATS, (N_TRAIN + N_TEST) * (classes.d + 20)):
        yield classes.draw(rng, batch.stop - batch.start, N_TRAIN)


def vote(share: Array) -> Array:
    """Turn the share of votes for class 1 into a class. A tie is ½, the mean of a coin toss."""
    return np.asarray(0.5 + 0.5 * np.sign(np.round(share - 0.5, 9)))


def measure(classes: Classes, model: Any, rng: Generator) -> list[dict[str, Estimate]]:
    """Return the test error rate and the squared error of each of M models, on m test points.

    A vote against the Bayes rule errs with chance max(p, 1 − p), not min(p, 1 − p): |2p − 1| more.
    """
    family, test_rng = as_family(model), rng.spawn(1)[0]
    rates, squares = [], []
    for x, y in training_sets(classes, rng):  # draw
        x_test, _ = classes.draw(test_rng, len(y), N_TEST)
        shares, p = family(x, y, x_test), classes.chance(x_test)  # fit and predict: (M, R, m)
        wrong = np.abs(vote(shares) - (p > 0.5))  # 1 where the Bayes rule disagrees
        rates.append(classes.bayes_error() + (wrong * np.abs(2 * p - 1)).mean(axis=-1))  # score
        squares.append(((shares - p) ** 2).mean(axis=-1))
    by_model = zip(np.hstack(rates), np.hstack(squares), strict=True)
    return [{"test": mean_of(rate), "squared": mean_of(sq)} for rate, sq in by_model]  # average


def training_errors(classes: Classes, model: Any, rng: Generator) -> list[Estimate]:
    """Return each model's error rate on its own rows. To save time, on N_TEST at most."""
    rates = [
        np.abs(vote(model(x, y, x[:, :N_TEST])) - y[:, :N_TEST]).mean(axis=-1)
        for x, y in training_sets(classes, rng)
    ]
    return [mean_of(rate) for rate in np.hstack(rates)]


def spread_points(classes: Classes, rng: Generator) -> Array:
    """Return test points (m, d) with little luck in them: feature 0 is every 100th of many."""
    x_test, _ = classes.draw(rng, 5 * N_TEST)
    many, _ = Classes(1, classes.share).draw(rng, 100 * len(x_test))
    x_test[:, 0] = np.sort(many[:, 0])[50::100]
    return x_test


def how_often_wrong(
    classes: Classes, model: Any, x_test: Array, rng: Generator
) -> tuple[Array, list[float]]:
    """Return q (M, m), how often each vote is wrong, and the error rate's standard error (M,)."""
    p, times_wrong, rates = classes.chance(x_test), np.zeros(1), []
    for x, y in training_sets(classes, rng):
        wrong = np.abs(vote(model(x, y, x_test)) - (p > 0.5))
        times_wrong = times_wrong + wrong.sum(axis=1)
        rates.append((wrong * np.abs(2 * p - 1)).mean(axis=-1))
    return times_wrong / REPEATS, [mean_of(rate).se for rate in np.hstack(rates)]


def split_error(q: Array, se: float, p: Array, bayes: float) -> dict[str, float]:
    """Split the error rate at test points (m,) exactly: test = bayes + bias + costs − helps."""
    stake, usually_wrong = np.abs(2 * p - 1), q > 0.5
    at_each_point = {
        "bias": stake * usually_wrong,
        "costs": stake * q * ~usually_wrong,
        "helps": stake * (1 - q) * usually_wrong,
        "test": bayes + stake * q,
    }
    undecided = np.mean(stake * (np.abs(q - 0.5) < 2 / sqrt(REPEATS)))  # four standard errors
    luck = Term("Where the training sets split about evenly, luck decides the usual vote.")
    row = {"bayes": bayes}
    for part, values in at_each_point.items():
        row[part] = Estimate(values.mean(), hypot(mean_of(values).se, se), REPEATS)
        if part != "test" and 0 < row[part] < undecided:
            row[part] = Estimate(row[part], rough=True, note=luck)
    return row


def nearest_mean(x: Array, y: Array, x_new: Array) -> Array:
    """Name the class whose centre is nearer. The boundary is flat, so the rule is linear."""
    labels = np.unique(y)
    centres = np.array([x[y == label].mean(axis=0) for label in labels])
    distances = (centres**2).sum(axis=1) - 2 * x_new @ centres.T  # ‖x − centre‖², less ‖x‖²
    return np.asarray(labels[distances.argmin(axis=1)])


def introduce(lesson: Lesson) -> Table:
    checks.workload("N_TRAIN × max(D, DIMENSIONS)", N_TRAIN * max(D, *DIMENSIONS), 10**7)
    checks.workload("REPEATS × N_TRAIN × N_TEST", REPEATS * N_TRAIN * N_TEST, 10**10)
    drawn = REPEATS * (N_TRAIN + N_TEST) * (D + sum(DIMENSIONS))
    checks.workload("REPEATS × (N_TRAIN + N_TEST) × (D + ΣDIMENSIONS)", drawn, 10**10)
    explain(
        "Each row has d = {d} inputs, or features. The first hints at which of two equally common "
        "classes it is in. The Bayes rule knows the true chance of each class, and names the "
        "likelier. No rule beats its error rate, the Bayes error: {bayes}. Our rule lets the k "
        "nearest of {n:,} training rows vote, with a coin for ties. We draw {repeats:,} sets.",
        d=D,
        bayes=Classes(D).bayes_error(),
        n=N_TRAIN,
        repeats=REPEATS,
    )
    if NEIGHBOURS[-1] > N_TRAIN:
        explain("There are only {n:,} rows to vote, so any larger k is cut to that.", n=N_TRAIN)
    ks = sorted({min(k, N_TRAIN) for k in NEIGHBOURS})
    errors = measure(Classes(D), neighbours(ks), lesson.rng(1))
    return Table({"k": k, **row} for k, row in zip(ks, errors, strict=True))


def best_ks(table: Table, column: str) -> list[int]:
    return sorted(row["k"] for row in table.lowest(column))


def demo_neighbours(lesson: Lesson, errors: Table) -> None:
    heading("1. How many neighbours should vote?")
    train = training_errors(Classes(D), neighbours(errors["k"].tolist()), lesson.rng(1))
    table = lesson.table(
        "classification",
        [
            {"k": row["k"], "train": own, "test": row["test"], "bayes": Classes(D).bayes_error()}
            for row, own in zip(errors.rows, train, strict=True)
        ],
    )
    few, best, many = table.rows[0], table.lowest("test")[0], table.rows[-1]
    lowest = join(best_ks(table, "test"))
    say("As far as these sets can tell, the test error is lowest at k = {ks}.", ks=lowest)
    if clearly_below(best["test"], few["test"]) and clearly_below(few["train"], few["bayes"]):
        say(
            "A small k overfits. At k = {k} each row votes for itself, so the training error, "
            "{train}, is below even the Bayes error. The test error is {test}.",
            **few,
        )
    if clearly_below(best["test"], many["test"]):
        say("A large k underfits. At k = {k} distant rows outvote the near ones.", **many)
    if best["k"] in {few["k"], many["k"]} - {1, N_TRAIN}:
        say("k = {k} is at an end of the list, so look further.", **best)
    x, y = Classes(2).draw(lesson.rng(4), N_TRAIN)
    drawn = sorted({few["k"], best["k"], many["k"]})
    lesson.figure("07_boundaries", plots.boundaries, x, y, drawn, neighbours(drawn), vote)
    lesson.figure("07_neighbours", plots.error_rates, table)


def demo_bias_and_variance(lesson: Lesson, errors: Table) -> None:
    heading("2. Bias and variance in an error rate")
    explain(
        "The share of votes for class 1 estimates its true chance, so it has a squared error, as "
        "in lesson 01. The error rate, or 0–1 loss, asks only if the share is above or below ½."
    )
    show = {"k": "k", "squared": "squared_error", "test": "error_rate"}
    table = lesson.table("classification_losses", errors.rows, show)
    by_squared, by_rate = best_ks(table, "squared"), best_ks(table, "test")
    say(
        "The squared error is lowest at k = {squared}, and the error rate at k = {rate}.",
        squared=join(by_squared),
        rate=join(by_rate),
    )
    if by_rate[0] > by_squared[-1]:
        say(
            "The error rate prefers a larger k. Distant rows pull the share towards ½, but that "
            "changes no prediction until the share crosses ½."
        )
    lesson.figure("07_losses", plots.losses, table)
    split_unequal_classes(lesson, errors["k"].tolist())


def split_unequal_classes(lesson: Lesson, ks: list[int]) -> None:
    explain(
        "Next, class 1 makes up {share} of the rows. At each point, the usual vote is the class "
        "that most training sets predict. It is wrong where the Bayes rule disagrees, and the "
        "error that this adds is bias. Variance comes from the sets that stray from the usual "
        "vote. Unlike in lesson 01, it can subtract: test = bayes + bias + costs − helps.",
        share=SHARE,
    )
    classes, rng = Classes(D, SHARE), lesson.rng(2)
    x_test = spread_points(classes, rng)  # the same for every training set
    q, se = how_often_wrong(classes, neighbours(ks), x_test, rng)
    p, bayes = classes.chance(x_test), classes.bayes_error()
    rows = [{"k": k, **split_error(q[i], se[i], p, bayes)} for i, k in enumerate(ks)]
    table = lesson.table("classification_split", rows)
    if most := largest_settled(table, "costs"):
        say("Where the usual vote is right, variance costs: {costs} at k = {k}.", **most)
    if most := largest_settled(table, "helps"):
        say(
            "Where the usual vote is wrong, a set that strays is right, so variance helps: at "
            "k = {k} it takes {helps} off a bias of {bias}.",
            **most,
        )
    both = np.minimum(table["costs"], table["helps"]).argmax()  # a k at which both show
    lesson.figure("07_split", plots.split, table, ks[both], x_test[:, 0], p, q[both])


def largest_settled(table: Table, part: str) -> Row | None:
    settled = [row for row in table.rows if not row[part].rough and clearly_below(0, row[part])]
    return max(settled, key=lambda row: row[part], default=None)


def demo_dimensions(lesson: Lesson, errors: Table) -> None:
    heading("3. Adding useless features")
    explain(
        "The classes are equally common, and the neighbours get their best k at each d. The linear "
        "classifier averages each class's rows, and names the class whose average is nearer."
    )
    ks, bayes, rows = errors["k"].tolist(), Classes(D).bayes_error(), []
    for d in progress(DIMENSIONS):
        *by_k, linear = measure(Classes(d), [neighbours(ks), nearest_mean], lesson.rng(1))
        rate, k = min(zip((row["test"] for row in by_k), ks, strict=True))
        rows.append({"d": d, "k": k, "neighbours": rate, "linear": linear["test"], "bayes": bayes})
    table = lesson.table("classification_dimensions", rows)
    if table.rises("neighbours"):
        say(
            "The neighbours get worse. Every feature counts in a distance, so the nearest rows are "
            "less and less near in the one that matters: the curse of dimensionality."
        )
    if clearly_below(rows[-1]["linear"], rows[-1]["neighbours"]):
        say(
            "At d = {d} the linear classifier does better. It assumes a flat boundary between the "
            "classes, which is true here, so it has less to learn.",
            **rows[-1],
        )
    if table.rises("linear"):
        say("Even the linear classifier gets worse: each feature adds noise to its two averages.")
    lesson.figure("07_dimensions", plots.dimensions, table)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_neighbours, demo_bias_and_variance, demo_dimensions],
        D=checks.whole(1, 1000),
        DIMENSIONS=checks.each(checks.whole(1, 1000)),
        NEIGHBOURS=checks.each(checks.whole(1, checks.MAX_POINTS)),
        N_TEST=checks.whole(20, 2000),
        REPEATS=checks.whole(2, 100_000),
        SEPARATION=checks.between(0.1, 6),
        SHARE=checks.between(0.01, 0.99),
    )
