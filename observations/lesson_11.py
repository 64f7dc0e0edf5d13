"""Lesson 11's tables, and the sentences that are true of them."""

from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    mean_of,
    plus_minus,
    quantile_of,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array
from plots import lesson_11 as plots

TOO_RARE = Term("Rough: so rare a gap needs more training sets. Raise REPEATS.")
LARGEST_GAP = 1  # both errors are shares


class Interval(NamedTuple):
    """The rule that says 1 from `low` up to `high`, and 0 elsewhere."""

    low: float
    high: float


class Gaps(NamedTuple):
    """A rule's two errors on each of many sets of n rows, and the bound on their gap."""

    n: int
    training_errors: Array
    true_errors: Array
    measured_gap: float
    bound: float

    def estimate(self, delta: float) -> Estimate:
        """Return the measured gap, with its standard error."""
        gap = sqrt(without_rounding(self.measured_gap**2, np.ones(1)))
        if len(self.true_errors) * delta < 5:
            return Estimate(gap, rough=True, note=TOO_RARE)
        se = quantile_of(np.abs(self.true_errors - self.training_errors), 1 - delta).se
        # A training error moves in steps of 1/n, and another sample may well land one step away.
        return plus_minus(Estimate(gap, max(se, 0.3 / self.n)))


def check_interval(name: str, value: Any) -> Interval:
    if not (isinstance(value, tuple | list) and len(value) == 2):
        raise InputError("{name} must be two numbers from 0 to 1, such as (0.3, 0.7).", name=name)
    low, high = sorted(checks.between(0, 1)(name, end) for end in value)
    return Interval(low, high)


LIMITS: dict[str, checks.Check] = {
    "DELTA": checks.between(1e-12, 0.5),
    "LABEL_NOISE": checks.between(0, 0.5),
    "SIZES": checks.each(checks.size),
    "RULE_COUNTS": checks.each(checks.whole(1, 1_000_000)),
    "TEST_SIZES": checks.each(checks.size),
    "TRUTH": check_interval,
    "FIXED_RULE": check_interval,
}


def check_sizes(repeats: int, sizes: list[int], rule_counts: list[int]) -> None:
    checks.workload("REPEATS × Σ SIZES", repeats * sum(sizes), 10**10)
    checks.workload("REPEATS × max(RULE_COUNTS)", repeats * max(rule_counts), 10**9)


def introduction(truth: Interval, label_noise: float, delta: float) -> None:
    explain(
        "Each row has an input x, drawn evenly from 0 to 1, and a label. The label is 1 for x "
        "from {low} to {high}, and 0 elsewhere, but noise flips it with a chance of {noise}. A "
        "rule is any way to predict the label from x.",
        low=truth.low,
        high=truth.high,
        noise=label_noise,
    )
    explain(
        "A rule's training error is the share of the n training rows that it gets wrong. Its true "
        "error is the same share of all possible rows. We see only the first, and care only about "
        "the second. The distance between the two is the gap."
    )
    explain(
        "A bound is a promise that the gap is small. It holds for any source of data, as long as "
        "the rows are drawn from it independently. A very unlucky training set can break any "
        "promise, so we allow a chance of failure, δ = {delta}.",
        delta=delta,
    )


def one_rule(lesson: Lesson, results: list[Gaps], rule: Interval, delta: float) -> None:
    heading("1. One rule, chosen in advance")
    explain(
        "Take the rule that says 1 from {low} to {high}. It learns nothing. Since we made the "
        "data, we can work out that its true error is {error}. Its training error estimates that, "
        "as a poll of n people estimates a vote. Hoeffding's inequality says how far off it can "
        "be:",
        low=rule.low,
        high=rule.high,
        error=results[0].true_errors[0],
    )
    show_code(tr("gap ≤ √(ln(2/δ) / (2n))"))
    _explain_measured_gap(results, delta)
    rows = [_gap_row(result, delta) for result in results]
    lesson.table("hoeffding", rows, _gap_heads(tr("Hoeffding's bound")))
    _say_whether_it_holds(results, delta)
    say("The bound shrinks like 1/√n. So it takes four times the rows to halve it.")
    say(
        "More confidence is cheap, since δ is inside a logarithm. A δ ten times smaller would "
        "widen the bound by only {share:.0%}.",
        share=sqrt(log(20 / delta) / log(2 / delta)) - 1,
    )
    lesson.figure(
        "11_one_rule",
        plots.one_rule,
        results,
        caption=tr(
            "Each dot is the rule's training error on one of the first hundred training sets, "
            "moved a little sideways. The bound promises that each has a chance of at most δ to "
            "lie outside the dashed lines."
        ),
    )


def _explain_measured_gap(results: list[Gaps], delta: float) -> None:
    explain(
        "We draw {sets:,} training sets of each size. Each has its own gap. The table shows the "
        "gap that {percent:.10g}% of them stay under, ± its standard error.",
        sets=len(results[0].true_errors),
        percent=100 * (1 - delta),
    )


def _gap_row(result: Gaps, delta: float) -> dict[str, Any]:
    return {"n": result.n, "gap": result.estimate(delta), "bound": result.bound}


def _gap_heads(bound: str) -> dict[str, str]:
    return {"n": tr("rows n"), "gap": tr("measured gap"), "bound": bound}


def _say_whether_it_holds(results: list[Gaps], delta: float) -> None:
    if all(result.estimate(delta) <= result.bound for result in results):
        say("The promise holds: at every n, the measured gap is within the bound.")
    else:
        say(
            "A measured gap is above the bound. That is the luck of so few training sets, as the "
            "bound is a theorem. Raise REPEATS."
        )


def best_of_many(lesson: Lesson, results: dict[tuple[int, int], Gaps], delta: float) -> None:
    """Describe the winners. `results` is keyed by the rows and the number of rules."""
    heading("2. The best of M rules")
    explain(
        "Learning means trying many rules, and keeping the best. To see what that does, take M "
        "rules that only guess, so that each has a true error of 0.5. Score them all on n rows, "
        "and keep the winner. As before, the measured gap is not an average. It is the gap that "
        "only a share δ of the training sets go over."
    )
    explain(
        "Each rule has its own small chance to be very lucky. At worst these M chances add up, "
        "so we can allow each rule only δ/M. That gives the union bound:"
    )
    show_code(tr("gap ≤ √(ln(2M/δ) / (2n))"))
    rows = []
    for (n, rules), result in results.items():
        rows.append(
            {
                "n": n,
                "rules": rules,
                "winner_error": mean_of(result.training_errors),
                "bound": result.bound,
                "gap": result.estimate(delta),
            }
        )
    heads = {
        "n": tr("rows n"),
        "rules": tr("rules M"),
        "winner_error": tr("winner's training error, on average"),
        "gap": tr("measured gap"),
        "bound": tr("union bound"),
    }
    lesson.table("union_bound", rows, heads)
    _observe_winners(rows)
    lesson.figure(
        "11_winner",
        plots.winners,
        rows,
        caption=tr(
            "The winner's gap and the bound, as more rules compete. See how both rise slowly, "
            "though the number of rules grows by factors."
        ),
    )


def _observe_winners(rows: list[dict[str, Any]]) -> None:
    on_fewest = [row for row in rows if row["n"] == rows[0]["n"]]
    first = on_fewest[0]
    luckiest = on_fewest[-1]
    if luckiest["rules"] == 1 or not clearly_below(luckiest["winner_error"], 0.5):
        return
    say(
        "On {n:,} rows, the best of {rules:,} guessers has a training error of {error}. It seems "
        "to have learnt something, but its true error is still 0.5. It won by luck.",
        n=luckiest["n"],
        rules=luckiest["rules"],
        error=luckiest["winner_error"],
    )
    if luckiest["rules"] >= 10 * first["rules"]:
        say(
            "Luck grows slowly with M, which is inside a logarithm. From M = {few:,} to {many:,}, "
            "the bound widens only from {narrow} to {wide}.",
            few=first["rules"],
            many=luckiest["rules"],
            narrow=first["bound"],
            wide=luckiest["bound"],
        )
    if clearly_below(luckiest["winner_error"], rows[-1]["winner_error"]):
        say(
            "More rows leave less room for luck. On {n:,} rows, the winner's training error is "
            "{error}.",
            n=rows[-1]["n"],
            error=rows[-1]["winner_error"],
        )
    say(
        "A test set is rows kept out of training, to score a rule fairly. Once you choose among "
        "many rules by that score, the winner is flattered in the same way. So a test set wears "
        "out with use. Keep a last one that you use only once."
    )


def labellings(
    lesson: Lesson,
    by_thresholds: list[int],
    by_intervals: list[int],
    threshold_dimension: int,
    interval_dimension: int,
) -> None:
    heading("3. Endlessly many rules")
    explain(
        "A threshold rule says 1 to the right of some point. An interval rule says 1 between two "
        "points. Each family has endlessly many rules, so the union bound promises nothing."
    )
    explain(
        "But two rules that label the rows alike have the same training error. So we count the "
        "labellings instead: the different patterns of 0s and 1s that a family can give n points."
    )
    rows = []
    for n, (thresholds, intervals) in enumerate(zip(by_thresholds, by_intervals, strict=True), 1):
        rows.append({"n": n, "thresholds": thresholds, "intervals": intervals, "all": 2**n})
    heads = {
        "n": tr("points n"),
        "thresholds": tr("by thresholds"),
        "intervals": tr("by intervals"),
        "all": tr("all patterns"),
    }
    lesson.table("labellings", rows, heads)
    say(
        "Both counts soon fall far behind. For example, no interval can say 1 on two points and 0 "
        "on a point between them."
    )
    say(
        "The largest number of points that a family can label in every way is its VC dimension, "
        "d, after Vapnik and Chervonenkis. It is {thresholds} for thresholds, and {intervals} for "
        "intervals.",
        thresholds=threshold_dimension,
        intervals=interval_dimension,
    )


def learnt_rule(lesson: Lesson, results: list[Gaps], best_error: float, delta: float) -> None:
    explain(
        "A theorem, which we take on trust, says that the labellings never exceed n^d + 1. That "
        "grows far more slowly than the 2^n of all patterns. So the count can take the place of M, "
        "and the bound still shrinks as n grows. The result is the VC bound, whose 8, 4 and 2n "
        "come from its proof:"
    )
    show_code(tr("gap ≤ √((8/n) × ln(4 × ((2n)^d + 1) / δ))"))
    explain(
        "Now we really learn: on each training set, we pick the interval with the lowest training "
        "error. No rule can have a true error below {best}, the noise. As in lesson 01, the "
        "estimation error is how far the learnt rule's true error is above that.",
        best=best_error,
    )
    rows = []
    for result in results:
        excess = np.sqrt(without_rounding((result.true_errors - best_error) ** 2, np.ones(1)))
        rows.append(_gap_row(result, delta) | {"estimation": mean_of(excess)})
    heads = _gap_heads(tr("VC bound")) | {"estimation": tr("mean estimation error")}
    lesson.table("vc_bound", rows, heads)

    _say_whether_it_holds(results, delta)
    _observe_looseness(rows)
    say(
        "Estimation error is at most twice the bound. To see why, compare the learnt interval "
        "with the one that made the labels. The learnt one is at least as good on the training "
        "rows. Going from training error to true error can then cost it one bound, and can gain "
        "the other interval one bound."
    )
    say(
        "A more flexible family has a larger d, and so needs more rows for the same promise. That "
        "is the price of flexibility that lesson 01 measured."
    )
    lesson.figure(
        "11_vc_bound",
        plots.vc_bound,
        rows,
        caption=tr(
            "The table, on logarithmic scales. If the measured gap falls at the bound's rate, "
            "their two lines are parallel. Estimation error may fall faster."
        ),
    )


def _observe_looseness(rows: list[dict[str, Any]]) -> None:
    first = rows[0]
    last = rows[-1]
    if useless := [row["n"] for row in rows if row["bound"] >= LARGEST_GAP]:
        say("Up to n = {n:,} the bound says nothing, since no gap can exceed 1.", n=max(useless))
    if last["bound"] > 3 * last["gap"]:
        say(
            "The bound is loose: at n = {n:,} it allows {bound}, where we measure {gap}. It covers "
            "every interval at once, on any data, and its proof is generous too.",
            **last,
        )
    if last["gap"] < last["bound"] / 10 and last["estimation"] < last["gap"]:
        say(
            "Choosing costs less here than it did for the guessers. With many rows, nearly the "
            "same interval wins every time, so there is little luck to pick from."
        )
    if last["n"] < 10 * first["n"] or not last["gap"] > 0 or last["gap"].note:
        return
    gap_shrinks = first["gap"] / last["gap"]
    root_of_growth = sqrt(last["n"] / first["n"])
    if 0.5 < gap_shrinks / root_of_growth < 2:
        say("The bound has the right shape. Both it and the gap shrink roughly like 1/√n.")
    elif gap_shrinks > 2 * root_of_growth:
        say(
            "Here the gap shrinks much faster than the bound, which goes like 1/√n. With little "
            "noise there is little luck to profit from, but the bound does not know the noise."
        )
