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
from bias_variance_lessons.output import Term, explain, say, show_code, show_list, tr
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
            "k. In the shaded corners, the usual prediction is not the Bayes rule's. So those "
            "points have bias, and their variance helps. Elsewhere, variance costs."
        ),
    )
    explain(
        "This split is adapted from Domingos (2000). He counts every disagreement with the Bayes "
        "rule alike, where we weigh each by the error that it adds."
    )


def _explain_the_split(prior: float, bayes: float) -> None:
    explain(
        "A squared error splits into bias² and variance. An error rate can be split too, but it "
        "needs new definitions. Draw many training sets, and fit the model to each. Then let all "
        "those fits predict the same test point. Their commonest answer is the usual prediction."
    )
    show_list(
        [
            tr("Bias is the error that the usual prediction adds, if it is not the Bayes rule's."),
            tr(
                "Variance comes from the fits that give the other answer. Where the usual "
                "prediction is the Bayes rule's, they add error: that variance costs. Where it is "
                "not, they remove error: that variance helps."
            ),
        ]
    )
    explain(
        "For example, take a point whose true chance of class 1 is 0.8. The Bayes rule predicts 1, "
        "and has an error of 0.2. Predicting 0 has an error of 0.8. Suppose that 70% of the fits "
        "predict 0. Then the bias is 0.8 − 0.2 = 0.6. The other 30% win back 0.3 × 0.6 = 0.18. So "
        "the error at this point is 0.2 + 0.6 − 0.18 = 0.62. Over all the points:"
    )
    show_code(tr("test error = Bayes error + bias + variance that costs − variance that helps"))
    explain(
        "This kind of bias arises when one class outvotes the other. So now class 1 makes up "
        "{share:.0%} of the rows, and the Bayes error is {bayes}. The table's parts are rounded, "
        "so they may not add up exactly.",
        share=prior,
        bayes=bayes,
    )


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
            "At k = {k}, every fit predicts the commoner class, so its underfitting is bias. With "
            "equal classes, as in exercise 3, luck decides which class is commoner in each "
            "training set. The same underfitting would then count as variance.",
            **largest_k,
        )


def _largest_known(rows: Sequence[Row], part: str) -> Row | None:
    """Return the row in which this part is largest, if it is clearly above 0."""
    known = [row for row in rows if not row[part].rough and clearly_below(0, row[part])]
    largest = max(rows, key=lambda row: row[part])
    return largest if largest in known else None
