"""Lesson 07's split of an error rate into bias and variance."""

from collections.abc import Callable, Sequence
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    margin,
    mean_of,
)
from bias_variance_lessons.output import Term, explain, say, show_code, tr
from bias_variance_lessons.output.tables import Row
from bias_variance_lessons.runner import Lesson
from linear_models import Array
from plots import lesson_07 as plots

PICKED_FROM = 50  # drawn points for each test point
TINY = 0.005  # a part below this is shown only as such
ROUGH = Term("Rough: the fits split almost evenly at some points, so luck decides the usual one.")


class Parts(NamedTuple):
    """The error above the Bayes error, at m test points and for each k."""

    chance: Array  # (m,) of class 1
    disagreeing: Array  # (k, m), like the next three: the share of fits against the Bayes rule
    bias: Array
    costs: Array
    helps: Array
    added_errors: Array  # (sets, k) each set's mean over the points


def spread_points(
    draw: Callable[..., tuple[Array, Array]],
    true_chance: Callable[[Array, float], Array],
    count: int,
    d: int,
    prior: float,
    rng: np.random.Generator,
) -> Array:
    """Return test points (count, d), taken at even steps from many in order of true chance."""
    x_test, _ = draw(count, d, rng, prior)
    many, _ = draw(PICKED_FROM * count, min(d, 2), rng, prior)  # the rest do not affect the chance
    in_order = many[true_chance(many, prior).argsort()]
    x_test[:, :2] = in_order[PICKED_FROM // 2 :: PICKED_FROM]
    return x_test


def describe(
    lesson: Lesson, ks: list[int], parts: Parts, bayes: float, prior: float, n: int
) -> None:
    _explain_the_split(prior, bayes)
    rows = [{"k": k, "bayes": bayes, **_average(parts, i, bayes)} for i, k in enumerate(ks)]
    table = lesson.export("classification_split", rows)
    heads = {
        "k": tr("neighbours k"),
        "bayes": tr("Bayes error"),
        "bias": tr("bias"),
        "costs": tr("variance that costs"),
        "helps": tr("variance that helps"),
        "test": tr("test error"),
    }
    lesson.show([_without_tiny_parts(row) for row in rows], heads)
    _observe_parts(rows, prior, n)

    both_show = int(np.minimum(table["costs"], table["helps"]).argmax())
    lesson.figure(
        "07_split",
        plots.split,
        table,
        ks[both_show],
        parts.chance,
        parts.disagreeing[both_show],
        caption=tr(
            "On the left, the table's three parts. On the right, a dot for each test point at one "
            "k. The Bayes rule predicts class 1 in the right half, and most fits do so in the top "
            "half. So the dots in a shaded corner have bias. A dot that is at neither the very top "
            "nor the very bottom has variance."
        ),
    )
    explain(
        "For readers of Domingos (2000): this is his split, but weighted by the stakes. That keeps "
        "the Bayes error as a plain term of the sum."
    )


def _explain_the_split(prior: float, bayes: float) -> None:
    explain(
        "So an error rate needs its own bias and variance. Equal classes would leave almost no "
        "bias to see, so now class 1 makes up {share:.0%} of the rows. That makes the Bayes error "
        "{bayes}.",
        share=prior,
        bayes=bayes,
    )
    explain(
        "At a test point, the usual prediction is the class that most of the fits predict. Bias is "
        "the error that it adds by disagreeing with the Bayes rule. Variance comes from the fits "
        "that stray from the usual prediction. Straying costs where the usual prediction is right, "
        "and helps where it is wrong."
    )
    explain(
        "For example, take a point whose true chance of class 1 is 0.8. Predicting 1 errs 2 times "
        "in 10, and predicting 0 errs 8 times, so 0.6 is at stake. If 70% of the fits predict 0, "
        "the bias is 0.6. The other 30% stray, and win back 0.18. Averaged over all the points, "
        "and up to rounding:"
    )
    show_code(tr("test error = Bayes error + bias + variance that costs − variance that helps"))


def _without_tiny_parts(row: Row) -> dict[str, Any]:
    shown = dict(row)
    for name in ("bias", "costs", "helps"):
        if row[name] + margin(row[name]) < TINY:
            shown[name] = f"<{TINY}"
    return shown


def _average(parts: Parts, i: int, bayes: float) -> dict[str, Estimate]:
    """Average the i-th k's parts. The training sets and the test points both leave some doubt."""
    over_sets = mean_of(parts.added_errors[:, i])
    stake = np.abs(2 * parts.chance - 1)
    # Within four standard errors of an even split, more sets might have another usual vote.
    is_close = np.abs(parts.disagreeing[i] - 0.5) < 2 / sqrt(len(parts.added_errors))
    undecided = np.mean(stake * is_close)

    def estimate(at_each_point: Array) -> Estimate:
        # The points are spread in order of chance, so only the steps between them are luck.
        steps = np.diff(at_each_point)
        variance = np.mean(steps**2) / 2 + at_each_point.var() / PICKED_FROM
        over_points = sqrt(variance / len(at_each_point))
        return Estimate(at_each_point.mean(), hypot(over_points, over_sets.se), over_sets.samples)

    row = {}
    for name, values in (("bias", parts.bias), ("costs", parts.costs), ("helps", parts.helps)):
        row[name] = estimate(values[i])
        if row[name] < undecided:
            row[name].rough = True
            row[name].note = ROUGH
    row["test"] = estimate(bayes + stake * parts.disagreeing[i])
    return row


def _observe_parts(rows: Sequence[Row], prior: float, n: int) -> None:
    if most := _largest_known(rows, "costs"):
        say("Variance costs most at k = {k}, where it adds {costs} to the error rate.", **most)
    largest_k = rows[-1]
    nearly_all_vote = largest_k["k"] > 0.9 * n
    if prior == 0.5:
        say("With equal classes there is hardly any bias, as neither class outvotes the other.")
        if nearly_all_vote:
            say(
                "Yet k = {k} underfits: it predicts whichever class is commoner in its training "
                "set. That class changes from set to set, so the error counts as variance. In an "
                "error rate, underfitting need not show as bias.",
                **largest_k,
            )
        return

    if (most := _largest_known(rows, "bias")) and most is not rows[0]:
        say("A large k has bias, up to {bias}. The commoner class outvotes the rarer one.", **most)
    if most := _largest_known(rows, "helps"):
        say(
            "Variance can help, which it never does in a squared error. At k = {k} it takes "
            "{helps} off a bias of {bias}.",
            **most,
        )
    if nearly_all_vote and largest_k["costs"] + largest_k["helps"] < TINY:
        say(
            "At k = {k} the same class always wins, so underfitting shows as bias. With equal "
            "classes the winner changes from set to set, and it would count as variance.",
            **largest_k,
        )


def _largest_known(rows: Sequence[Row], part: str) -> Row | None:
    """Return the row in which this part is largest, if it is clearly above 0."""
    known = [row for row in rows if not row[part].rough and clearly_below(0, row[part])]
    largest = max(rows, key=lambda row: row[part])
    return largest if largest in known else None
