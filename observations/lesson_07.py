"""Lesson 07's tables, and the sentences that are true of them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from bias_variance_lessons.numerics.estimate import (
    clearly_below,
    difference,
    mean_of,
    tied_for_lowest,
)
from bias_variance_lessons.output import explain, heading, join, say, tr
from bias_variance_lessons.output.tables import Row, Table
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array
from plots import lesson_07 as plots

LIMITS: dict[str, checks.Check] = {
    "D": checks.whole(1, 1000),
    "DIMENSIONS": checks.each(checks.whole(1, 1000)),
    "NEIGHBOURS": checks.each(checks.whole(1, checks.MAX_POINTS)),
    "N_TEST": checks.whole(20, 2000),
    "REPEATS": checks.whole(2, 100_000),
    "SEPARATION": checks.between(0.1, 6),
    "CURVE": checks.between(-3, 3),
    "SHARE": checks.between(0.01, 0.99),
}


class Errors(NamedTuple):
    """A row for each training set, and a column for each k."""

    train: Array
    test: Array
    squared: Array  # of the share of votes, against the true chance


def check_sizes(n: int, n_test: int, repeats: int, dimensions: Sequence[int]) -> None:
    checks.workload("N_TRAIN × max(D, DIMENSIONS)", n * max(dimensions), 10**7)
    checks.workload("REPEATS × N_TRAIN × N_TEST", repeats * n * n_test, 10**10)
    drawn = repeats * (n + n_test) * sum(dimensions)
    checks.workload("REPEATS × (N_TRAIN + N_TEST) × (D + ΣDIMENSIONS)", drawn, 10**10)


def introduction(d: int, curve: float, bayes: float, n: int, largest_k: int) -> None:
    explain(
        "Each row has d = {d} inputs, and belongs to class 0 or class 1. The two classes are "
        "equally common. Class 1 tends to have a larger first input, but the classes overlap.",
        d=d,
    )
    if curve:
        explain("The second input bends the boundary between the classes into a curve.")
    explain(
        "A prediction is now simply right or wrong, so we measure the error rate: the share of "
        "rows that are given the wrong class. The best possible rule knows, at each point, the "
        "true chance of each class, and predicts the likelier. It is called the Bayes rule. As "
        "the classes overlap, even it has an error rate of {bayes}, the Bayes error.",
        bayes=bayes,
    )
    explain(
        "Our model has only {n:,} training rows. For a new point, it finds the k nearest of them, "
        "the neighbours, and lets them vote. If an even k gives a tie, a coin decides.",
        n=n,
    )
    if largest_k > n:
        explain("There are only {n:,} rows to vote, so any larger k is cut to that.", n=n)


def error_rates(
    lesson: Lesson, ks: list[int], errors: Errors, bayes: float, n: int, n_test: int
) -> None:
    heading("1. How many neighbours should vote?")
    explain(
        "The table averages {sets:,} training sets. Each is tested on {rows:,} new rows.",
        sets=len(errors.test),
        rows=n_test,
    )
    rows = _rate_rows(ks, errors, bayes)
    heads = {"k": tr("neighbours k"), "train": tr("training error"), "test": tr("test error")}
    table = lesson.table("classification", rows, heads)

    few = rows[0]
    best = table.lowest("test")[0]
    many = rows[-1]
    tied = table.lowest("test")
    if len(rows) > 1:
        say("The test error is lowest at k = {k}, where it is {test}.", **best)
    if len(tied) > 1:
        close = sorted(row["k"] for row in tied[1:])
        say("It is a close call, and luck could put k = {ks} first.", ks=join(close))
    if clearly_below(best["test"], few["test"]) and clearly_below(few["train"], bayes):
        say(
            "A small k overfits: it follows its own rows too closely. At k = {k} the training "
            "error is {train}, since each training row is its own nearest neighbour. But the test "
            "error is {test}.",
            **few,
        )
    if few["k"] == 1 and clearly_below(1.1 * bayes, few["test"]):
        say(
            "Even with endless data, k = 1 stays above the Bayes error. It copies the class of a "
            "single row, and that is sometimes the less likely class."
        )
    if clearly_below(best["test"], many["test"]):
        say(
            "A large k underfits: it cannot follow the boundary. At k = {k}, distant rows outvote "
            "the near ones.",
            **many,
        )
    _observe_even_ks(rows)
    if best["k"] in {few["k"], many["k"]} - {1, n}:
        say("k = {k} is at an end of NEIGHBOURS, so look further.", **best)


def _rate_rows(ks: list[int], errors: Errors, bayes: float) -> list[dict[str, Any]]:
    rows = []
    for k, train, test in zip(ks, errors.train.T, errors.test.T, strict=True):
        rows.append({"k": k, "train": mean_of(train), "test": mean_of(test), "bayes": bayes})
    return rows


def _observe_even_ks(rows: Sequence[Row]) -> None:
    for odd, even in pairwise(rows):
        is_next_even = odd["k"] % 2 == 1 and even["k"] == odd["k"] + 1
        if is_next_even and not clearly_below(even["test"], odd["test"]):
            say(
                "k = {even} does no better than k = {odd}. The extra voter can only force a tie, "
                "and then a coin decides. So an odd k is usual.",
                even=even["k"],
                odd=odd["k"],
            )
            return


def pictures(
    lesson: Lesson,
    ks: list[int],
    errors: Errors,
    bayes: float,
    x: Array,
    y: Array,
    true_chance: Callable[[Array], Array],
) -> None:
    """Draw the error rates, and the votes of the training set (x, y), which has two inputs."""
    table = Table(_rate_rows(ks, errors, bayes))
    lesson.figure(
        "07_neighbours",
        plots.error_rates,
        table,
        caption=tr("The table as curves. See how the two errors part on the left, at a small k."),
    )
    drawn = sorted({ks[0], table.lowest("test")[0]["k"], ks[-1]})
    lesson.figure(
        "07_boundaries",
        plots.boundaries,
        x,
        y,
        drawn,
        true_chance,
        caption=tr(
            "One training set with two inputs. The shading shows which class wins the vote. A "
            "good vote changes colour near the dashed line, where the Bayes rule does. If "
            "nearly all the rows vote, one class wins everywhere."
        ),
    )


def losses(lesson: Lesson, ks: list[int], errors: Errors) -> None:
    heading("2. Bias and variance in an error rate")
    explain(
        "If 4 of 5 neighbours vote for class 1, then 0.8 is an estimate of that class's true "
        "chance. Its squared error is (0.8 − true chance)². The error rate is cruder: it asks "
        "only whether the estimate is on the correct side of ½."
    )
    rows = []
    for k, test, squared in zip(ks, errors.test.T, errors.squared.T, strict=True):
        rows.append({"k": k, "test": mean_of(test), "squared": mean_of(squared)})
    heads = {"k": tr("neighbours k"), "squared": tr("squared error"), "test": tr("test error rate")}
    table = lesson.table("classification_losses", rows, heads)

    say(
        "The squared error is lowest at k = {squared}, and the error rate at k = {rate}.",
        squared=table.lowest("squared")[0]["k"],
        rate=table.lowest("test")[0]["k"],
    )
    _observe_forgiveness(rows, table.lowest("squared")[0])
    lesson.figure(
        "07_losses",
        plots.losses,
        table,
        caption=tr("Both errors against k. See where each one starts to rise."),
    )


def _observe_forgiveness(rows: Sequence[Row], best: Row) -> None:
    """Find the largest k that doubles the squared error, yet hardly changes the error rate."""
    for row in reversed(rows):
        is_forgiven = row["k"] > best["k"] and row["test"] < 1.15 * best["test"]
        if is_forgiven and clearly_below(2 * best["squared"], row["squared"]):
            say(
                "The error rate forgives a larger k. From k = {low} to {high} the squared error "
                "more than doubles, yet the error rate only goes from {before} to {after}. Distant "
                "rows pull the estimate towards ½, but while it stays on the same side, no "
                "prediction changes.",
                low=best["k"],
                high=row["k"],
                before=best["test"],
                after=row["test"],
            )
            return


def dimensions(
    lesson: Lesson,
    ks: list[int],
    by_dimension: dict[int, Errors],
    bayes: float,
    curve: float,
) -> None:
    heading("3. Adding useless inputs")
    explain(
        "The classes are equally common again. We add inputs of pure noise, which leave the Bayes "
        "error as it was. At each d, we report the k with the lowest test error."
    )
    explain(
        "We compare them with a linear classifier. It averages each class's training rows, and "
        "predicts the class whose average is nearer. Its boundary is always straight."
    )
    rows = []
    for d, errors in by_dimension.items():
        *rates, linear = [mean_of(column) for column in errors.test.T]
        best = tied_for_lowest(rates)[0]
        rows.append(
            {"d": d, "k": ks[best], "neighbours": rates[best], "linear": linear, "bayes": bayes}
        )
    heads = {
        "d": tr("inputs d"),
        "k": tr("best k"),
        "neighbours": tr("neighbours' error"),
        "linear": tr("linear classifier's error"),
    }
    table = lesson.table("classification_dimensions", rows, heads)
    if curve and rows[0]["d"] == 1:
        explain("With a single input, there is no second one to bend the boundary.")
        rows = rows[1:]
    if rows:
        _observe_dimensions(rows, curve)
    lesson.figure(
        "07_dimensions",
        plots.dimensions,
        table,
        caption=tr("Both test errors against the number of inputs. See which climbs faster."),
    )


def _observe_dimensions(rows: Sequence[Row], curve: float) -> None:
    first = rows[0]
    last = rows[-1]
    if clearly_below(first["neighbours"], last["neighbours"]):
        say(
            "The neighbours get worse. Every input counts in a distance, so the nearest rows need "
            "no longer be near in the input that matters. This is called the curse of "
            "dimensionality."
        )
    if curve and clearly_below(first["neighbours"], first["linear"]):
        say(
            "At d = {d} the neighbours beat the linear classifier. They can follow the curved "
            "boundary, and a straight one cannot.",
            **first,
        )
    if clearly_below(last["linear"], last["neighbours"]):
        say(
            "At d = {d} the linear classifier is ahead, by {lead}. It assumes a straight "
            "boundary, and so has less to learn.",
            d=last["d"],
            lead=difference(last["neighbours"], last["linear"]),
        )
    if clearly_below(first["linear"], last["linear"]):
        say("The linear classifier gets worse too: each useless input adds noise to its averages.")
