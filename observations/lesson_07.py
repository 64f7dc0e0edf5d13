"""Lesson 07's tables, and the sentences that are true of them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    mean_of,
    tied_for_lowest,
)
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.output.digits import format_number, is_rough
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
ROUGH = Term("Rough: too few training sets stray, or so many that luck decides the usual vote.")


class Errors(NamedTuple):
    """A row for each training set, and a column for each k."""

    train: Array
    test: Array
    squared: Array  # of the share of votes, against the true chance


class Parts(NamedTuple):
    """The error above the Bayes error, at m test points and for each k."""

    chance: Array  # (m,) of class 1
    share_wrong: Array  # (k, m), like the next three: the sets that disagree with the Bayes rule
    bias: Array
    costs: Array
    helps: Array
    added_errors: Array  # (sets, k) each set's mean over the points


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
        "rows that are given the wrong class. The best possible rule knows the true chance of each "
        "class, and names the likelier. It is called the Bayes rule. Because of the overlap, even "
        "it has an error rate of {bayes}, the Bayes error.",
        bayes=bayes,
    )
    explain(
        "Our model has only {n:,} training rows. For a new point, it finds the k nearest of them, "
        "the neighbours, and lets them vote. A coin decides a tie.",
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
    if len(rows) > 1:
        say("The test error is lowest at k = {ks}.", ks=join(_best_ks(table, "test")))
        _explain_hidden_lead(rows, best)
    if clearly_below(best["test"], few["test"]) and clearly_below(few["train"], bayes):
        say(
            "A small k overfits. At k = {k} the training error is {train}, below even the Bayes "
            "error, because each training row is its own nearest neighbour. But on new rows the "
            "vote copies a few chance labels, and the test error is {test}.",
            **few,
        )
    if few["k"] == 1 and clearly_below(1.1 * bayes, few["test"]):
        say("More rows never bring one neighbour down to the Bayes error. It copies one label.")
    if clearly_below(best["test"], many["test"]):
        say("A large k underfits. At k = {k}, distant rows outvote the near ones.", **many)
    _observe_even_ks(rows)
    if best["k"] in {few["k"], many["k"]} - {1, n}:
        say("k = {k} is at an end of NEIGHBOURS, so look further.", **best)


def _rate_rows(ks: list[int], errors: Errors, bayes: float) -> list[dict[str, Any]]:
    rows = []
    for k, train, test in zip(ks, errors.train.T, errors.test.T, strict=True):
        rows.append({"k": k, "train": mean_of(train), "test": mean_of(test), "bayes": bayes})
    return rows


def _explain_hidden_lead(rows: Sequence[Row], best: Row) -> None:
    for row in rows:
        looks_equal = format_number(row["test"]) == format_number(best["test"])
        if looks_equal and clearly_below(best["test"], row["test"]):
            say(
                "Rounded, k = {k} looks as good. But on the same training sets it is worse, by "
                "{lead}.",
                k=row["k"],
                lead=difference(row["test"], best["test"]),
            )
            return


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


def _best_ks(table: Table, column: str) -> list[int]:
    return sorted(row["k"] for row in table.lowest(column))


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
        caption=tr("The table as curves. Here the flexible models are on the left."),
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
            "good vote changes colour near the dashed line, where the Bayes rule does."
        ),
    )


def losses(lesson: Lesson, ks: list[int], errors: Errors) -> None:
    heading("2. Bias and variance in an error rate")
    explain(
        "If 4 of 5 neighbours vote for class 1, then 0.8 is an estimate of its true chance. Such "
        "an estimate has a squared error, as in lesson 01. The error rate is cruder: it asks only "
        "whether the estimate is on the right side of ½."
    )
    rows = []
    for k, test, squared in zip(ks, errors.test.T, errors.squared.T, strict=True):
        rows.append({"k": k, "test": mean_of(test), "squared": mean_of(squared)})
    heads = {"k": tr("neighbours k"), "squared": tr("squared error"), "test": tr("error rate")}
    table = lesson.table("classification_losses", rows, heads)

    by_squared = _best_ks(table, "squared")
    by_rate = _best_ks(table, "test")
    say(
        "The squared error is lowest at k = {squared}, and the error rate at k = {rate}.",
        squared=join(by_squared),
        rate=join(by_rate),
    )
    if by_rate[-1] > by_squared[-1]:
        say(
            "The error rate forgives a larger k. Distant rows pull the estimate towards ½, which "
            "is bias. But that changes no prediction until the estimate crosses ½."
        )
    lesson.figure(
        "07_losses",
        plots.losses,
        table,
        caption=tr("Both errors against k. See where each one starts to rise."),
    )


def split(lesson: Lesson, ks: list[int], parts: Parts, bayes: float, share: float, n: int) -> None:
    explain(
        "Can we split an error rate into bias and variance? For this part, class 1 makes up "
        "{share:.0%} of the rows, and the Bayes error is {bayes}.",
        share=share,
        bayes=bayes,
    )
    explain(
        "Pick a test point, and see what each training set predicts there. The usual vote is the "
        "class that most of them predict. It plays the part of lesson 01's mean fit. Where it "
        "disagrees with the Bayes rule, it adds error, and that is bias."
    )
    explain(
        "Variance comes from the training sets that stray from the usual vote. Where the usual "
        "vote is right, straying costs. Where it is wrong, straying helps. So:"
    )
    show_code(tr("test error = Bayes error + bias + variance that costs − variance that helps"))
    rows = [{"k": k, "bayes": bayes, **_average(parts, i, bayes)} for i, k in enumerate(ks)]
    heads = {
        "k": tr("neighbours k"),
        "bias": tr("bias"),
        "costs": tr("variance that costs"),
        "helps": tr("variance that helps"),
        "test": tr("test error"),
    }
    table = lesson.table("classification_split", rows, heads)
    _observe_parts(rows, share, n)

    both_show = int(np.minimum(table["costs"], table["helps"]).argmax())
    lesson.figure(
        "07_split",
        plots.split,
        table,
        ks[both_show],
        parts.chance,
        parts.share_wrong[both_show],
        caption=tr(
            "On the left, the table. On the right, each dot is a test point, and its height shows "
            "how the training sets vote there. In the two shaded corners, the usual vote "
            "disagrees with the Bayes rule."
        ),
    )
    explain(
        "This split follows Domingos (2000), with one change. He counts every disagreement with "
        "the Bayes rule alike. We weigh each by the error that it adds, so that the Bayes error "
        "stays a plain term of the sum."
    )


def _average(parts: Parts, i: int, bayes: float) -> dict[str, Estimate]:
    """Average the i-th k's parts. The training sets and the test points both leave some doubt."""
    over_sets = mean_of(parts.added_errors[:, i])
    stake = np.abs(2 * parts.chance - 1)
    # Within four standard errors of an even split, more sets might have another usual vote.
    is_close = np.abs(parts.share_wrong[i] - 0.5) < 2 / sqrt(len(parts.added_errors))
    undecided = np.mean(stake * is_close)

    def estimate(at_each_point: Array) -> Estimate:
        # The points are spread in order of chance, so only the steps between them are luck.
        steps = np.diff(at_each_point)
        variance = np.mean(steps**2) / 2 + at_each_point.var() / 50
        over_points = sqrt(variance / len(at_each_point))
        return Estimate(at_each_point.mean(), hypot(over_points, over_sets.se), over_sets.samples)

    row = {}
    for name, values in (("bias", parts.bias), ("costs", parts.costs), ("helps", parts.helps)):
        row[name] = estimate(values[i])
        if row[name] <= undecided or is_rough(row[name]):
            row[name].rough = True
            row[name].note = ROUGH
    row["test"] = estimate(bayes + stake * parts.share_wrong[i])
    return row


def _observe_parts(rows: Sequence[Row], share: float, n: int) -> None:
    if most := _largest_known(rows, "costs"):
        say("Variance costs most at k = {k}, where it adds {costs} to the error rate.", **most)
    if share == 0.5:
        say(
            "With equal classes, the usual vote has no reason to favour either. So it shows "
            "hardly any bias, and nearly all the error above the Bayes error is variance."
        )
    else:
        _observe_bias(rows)
    if rows[-1]["k"] > 0.9 * n:
        say(
            "At k = {k}, nearly all the rows vote, so the vote mostly names the class that is "
            "commoner in its training set. That is too simple a rule: it underfits. But with equal "
            "classes, as in demo 1, luck decides which class is commoner. The split then counts "
            "the error as variance. So in an error rate, underfitting need not show as bias.",
            **rows[-1],
        )


def _observe_bias(rows: Sequence[Row]) -> None:
    if (most := _largest_known(rows, "bias")) and most is not rows[0]:
        say("A large k has bias, up to {bias}. The commoner class outvotes the rarer one.", **most)
    if most := _largest_known(rows, "helps"):
        say(
            "Variance can help, which it never does in a squared error. At k = {k} it takes "
            "{helps} off a bias of {bias}.",
            **most,
        )


def _largest_known(rows: Sequence[Row], part: str) -> Row | None:
    """Return the row in which this part is largest, if it is clearly above 0."""
    known = [row for row in rows if not row[part].rough and clearly_below(0, row[part])]
    largest = max(rows, key=lambda row: row[part])
    return largest if largest in known else None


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
        "error as it was. The neighbours get their best k at each d."
    )
    explain(
        "Their rival is a linear classifier. It averages each class's training rows, and names "
        "the class whose average is nearer. Its boundary is always straight."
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
            "At d = {d} the linear classifier is ahead, by {lead}. It has only two averages to "
            "learn, so it needs fewer rows.",
            d=last["d"],
            lead=difference(last["neighbours"], last["linear"]),
        )
    if clearly_below(first["linear"], last["linear"]):
        say("The linear classifier gets worse too: each useless input adds noise to its averages.")
