"""Lesson 05's tables, and the sentences that are true of them."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from math import inf, isfinite, nan
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    mean_of,
    median_of,
    plus_minus,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.output.tables import Row, Table
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array
from plots import lesson_05 as plots

LIMITS: dict[str, checks.Check] = {
    "D": checks.whole(1, 1000),
    "NOISE_STD": checks.amount,
    "DECAY": checks.amount_up_to(10),
    "SIZES": checks.each(checks.whole(1, 10_000)),
    "REPEATS": checks.whole(2, 100_000),
    "N_TRAIN": checks.whole(1, 10_000),
    "FEATURE_COUNTS": checks.each(checks.whole(1, 1000)),
}
INFINITE = Estimate(
    inf,
    note=Term("Ever worse fits turn up as we draw more sets, so the average never stops growing."),
)
NO_MEAN_FIT = Estimate(
    nan, note=Term("At n = d even the average θ never settles, so there is no bias².")
)
UNSTEADY = Term(
    "Rough: a few very bad fits decide this average, so another seed gives another value."
)
# Solving a square system can magnify the rounding of its labels a million times.
MAGNIFIED = np.array([1e6])


class Errors(NamedTuple):
    """What was measured on the training sets that were drawn."""

    bias2: float
    variance: float
    risks: Array  # ‖θ − β‖², for each training set
    lengths: Array  # ‖θ‖, likewise


class Exact(NamedTuple):
    """What endlessly many training sets would give."""

    bias2: float
    variance: float
    noise: float  # σ², plus the signal of any inputs that are left out

    @property
    def risk(self) -> float:
        return INFINITE if self.variance == inf else self.bias2 + self.variance


def check_sizes(d: int, repeats: int, sizes: list[int], n: int, counts: list[int]) -> None:
    rows = sum(sizes) + n * len(counts)
    checks.workload("REPEATS × D² × (D + Σn)", repeats * d**2 * (d + rows), 10**12)


def introduction(d: int, noise_std: float, repeats: int) -> None:
    explain(
        "Each row has d = {d} random inputs. Its label y is the sum of the inputs, each times its "
        "true coefficient, plus noise with a standard deviation of σ = {sigma}. We call the true "
        "coefficients β, and the fitted ones θ. The length of β is 1.",
        d=d,
        sigma=noise_std,
    )
    explain(
        "We choose the θ with the lowest squared error on n training rows. With fewer rows than "
        "inputs, endlessly many θ fit perfectly, and we take the shortest. For example, one row "
        "may say only that θ₁ + θ₂ = 2. Both (5, −3) and (1, 1) fit it, and (1, 1) is the shortest."
    )
    explain(
        "The risk is the squared distance from θ to β, averaged over training sets. Here it equals "
        "the mean squared error on new rows, less σ². As in lesson 01, it has two parts. Bias² is "
        "the squared distance from the average θ to β. Variance is how much θ scatters from one "
        "training set to the next."
    )
    explain(
        "The script has an exact formula for both. To check it, we also measure the risk on "
        "{repeats:,} training sets. A ± shows the usual size of the luck in that measurement.",
        repeats=repeats,
    )


def sizes(lesson: Lesson, measured: dict[int, Errors], exact: dict[int, Exact], d: int) -> None:
    """Describe the risk at each measured n. `exact` also has every n between."""
    heading("1. More and more rows, with d = {d} inputs", d=d)
    rows = []
    for n, errors in measured.items():
        rows.append(
            {
                "n": n,
                "bias2": _without_rounding(errors.bias2),
                "variance": _without_rounding(errors.variance),
                "risk": _mean_risk(errors, exact[n], n - d),
                **_exact_columns(exact[n], n - d),
            }
        )
    heads = {
        "n": tr("rows n"),
        "exact_bias2": tr("exact bias²"),
        "exact_variance": tr("exact variance"),
        "exact_risk": tr("exact risk"),
        "risk": tr("measured risk"),
    }
    table = lesson.table("descent_sizes", rows, heads)
    _observe_sizes(rows, d, is_noisy=exact[1].noise > 0)

    every_n = range(min(measured), max(measured) + 1)
    curves = Table({"n": n, **_exact_columns(exact[n], n - d)} for n in every_n)
    lesson.figure(
        "05_sizes",
        plots.sizes,
        table,
        curves,
        d,
        caption=tr(
            "The lines are exact, and the dots are measured. A triangle at the top stands for a "
            "value that is off the scale. The risk's line is thick, so that the variance shows "
            "on top of it."
        ),
    )


def _observe_sizes(rows: Sequence[Row], d: int, is_noisy: bool) -> None:
    # A rise is a fall, read backwards. One that stays before the peak is the easiest to see.
    before_peak = [row for row in rows if row["n"] < d]
    if rise := _largest_fall(before_peak[::-1]) or _largest_fall(rows[::-1]):
        say(
            "More data can be worse. From n = {few} to n = {many}, the exact risk rises from "
            "{low} to {high}. The rise is all variance.",
            few=rise.low["n"],
            many=rise.high["n"],
            low=rise.low["exact_risk"],
            high=rise.high["exact_risk"],
        )
        say(
            "The peak is at n = {d}, where the rows are as many as the inputs. There exactly one θ "
            "fits every noisy label, and we must take it. It can be huge: if two rows are nearly "
            "the same, but noise gave them different labels, only a very steep θ fits both. This "
            "point is called the interpolation threshold.",
            d=d,
        )
        say(
            "With fewer rows, there are many perfect fits, and we can pick a short one. With more "
            "rows, no fit is perfect, and the noise begins to average out."
        )
    if not is_noisy:
        say("With no noise to magnify there is no peak, and {d} rows reveal β exactly.", d=d)
    if rows[0]["n"] < d:
        say(
            "Fewer than {d} rows leave something about β unknown, like the difference θ₁ − θ₂ in "
            "the example above. The shortest fit guesses 0 for it, so on average θ is too short. "
            "That is where the bias² comes from.",
            d=d,
        )


def features(
    lesson: Lesson,
    measured: dict[int, Errors],
    exact: dict[int, Exact],
    n: int,
    noise_std: float,
) -> None:
    heading("2. A larger and larger model, with n = {n} rows", n=n)
    explain(
        "Now the rows are fixed, and the model uses only the first p inputs, which have the "
        "largest true coefficients. The others get a coefficient of 0. They still affect y, so "
        "they act as extra noise."
    )
    rows = []
    for p, errors in measured.items():
        rows.append(
            {
                "p": p,
                "risk": _mean_risk(errors, exact[p], n - p),
                "median_risk": _without_rounding(np.median(errors.risks)),
                "exact_risk": exact[p].risk,
                "theta_norm": median_of(errors.lengths),
            }
        )
    heads = {
        "p": tr("inputs p"),
        "exact_risk": tr("exact risk"),
        "risk": tr("measured risk"),
        "theta_norm": tr("median length of θ"),
    }
    if lesson.options.csv:  # they are slow to find, and only the export has them
        sets = len(errors.risks)
        smallest = _smallest_singular_values(lesson, n, list(measured), sets)
        rows = [row | {"smallest_singular": s} for row, s in zip(rows, smallest, strict=True)]
    table = lesson.table("descent_features", rows, heads)
    _observe_descents(rows, n)
    _observe_cause(rows, n)
    if noise_std == 0 and any(row["exact_risk"] == inf for row in rows):
        say("The labels have no noise, yet this peak stays. The inputs left out take its place.")
    lowest = table.lowest("exact_risk")
    if lowest and rows[-1] not in lowest:
        counts = sorted(row["p"] for row in lowest)
        say(
            "The largest model is not the best. The lowest exact risk in the table is at p = "
            "{counts}.",
            counts=join(counts),
        )
    lesson.figure(
        "05_features",
        plots.features,
        table,
        n,
        caption=tr(
            "On the left, the risk, on a logarithmic scale. On the right, the length of θ. See "
            "what both do at p = n."
        ),
    )


def _observe_descents(rows: Sequence[Row], n: int) -> None:
    first = _largest_fall([row for row in rows if row["p"] < n])
    second = _largest_fall([row for row in rows if row["p"] >= n])
    if not second:
        return
    if first and clearly_below(first.low["exact_risk"], second.high["exact_risk"]):
        say(
            "At first, more inputs help. Read down the table. The exact risk falls to {a} at "
            "p = {p}, climbs to a peak at p = n, and falls a second time, to {b} at p = {q}. This "
            "shape is called double descent.",
            a=first.low["exact_risk"],
            p=first.low["p"],
            b=second.low["exact_risk"],
            q=second.low["p"],
        )
    say(
        "From p = n on, every fit is perfect on its training set. Yet p = {q} beats p = {p}. With "
        "more perfect fits to choose from, the shortest of them is shorter.",
        p=second.high["p"],
        q=second.low["p"],
    )


def _observe_cause(rows: Sequence[Row], n: int) -> None:
    peak = min(rows, key=lambda row: abs(row["p"] - n))
    if peak["exact_risk"] == inf and peak["theta_norm"] > 1.5:
        say(
            "The peak has the same cause as in demo 1. At p = {p}, a typical θ swells to a length "
            "of {theta_norm}, though β's is 1.",
            **peak,
        )


def _smallest_singular_values(lesson: Lesson, n: int, counts: list[int], sets: int) -> Array:
    """Return the median for each p, for the export. 400 sets settle a median."""
    rng = lesson.rng(0)
    smallest = []
    for _ in range(min(sets, 400)):
        X = rng.standard_normal((n, max(counts)))
        smallest.append([np.linalg.svdvals(X[:, :p]).min() for p in counts])
    return np.asarray(np.median(smallest, axis=0))


def ridge(
    lesson: Lesson,
    lambdas: dict[int, float],
    plain: dict[int, Errors],
    penalised: dict[int, Errors],
    exact: dict[int, Exact],
    d: int,
) -> None:
    heading("3. More and more rows again, with ridge")
    explain(
        "Ridge picks the θ that minimises the mean squared training error plus λ × (length of θ)². "
        "We fit it to the training sets of demo 1, and measure its risk. Theory gives the best "
        "strength of the penalty: λ = dσ²/n, when β has a length of 1."
    )
    rows = []
    for n, lam in lambdas.items():
        rows.append(
            {
                "n": n,
                "lambda": lam,
                "risk": _mean_risk(plain[n], exact[n], n - d),
                "ridge_risk": plus_minus(mean_of(without_rounding(penalised[n].risks, MAGNIFIED))),
            }
        )
    heads = {
        "n": tr("rows n"),
        "lambda": "λ",
        "risk": tr("risk without a penalty"),
        "ridge_risk": tr("risk with ridge"),
    }
    table = lesson.table("descent_ridge", rows, heads)

    ridge_risks = [row["ridge_risk"] for row in rows]
    never_worse = all(later <= earlier for earlier, later in pairwise(ridge_risks))
    had_peak = any(clearly_below(exact[a].risk, exact[b].risk) for a, b in pairwise(lambdas))
    if never_worse and table.falls("ridge_risk"):
        say("With ridge, more data is never worse in this table.")
    if had_peak and not any(clearly_below(a, b) for a, b in combinations(ridge_risks, 2)):
        say(
            "Ridge removes the peak. It need not pass through every label, so θ stays short. The "
            "peak comes from forcing a perfect or nearly perfect fit, with barely enough inputs "
            "to make one."
        )
    say("This λ needs σ and the length of β. On real data, use cross-validation (lesson 03).")
    lesson.figure(
        "05_ridge",
        plots.ridge,
        table,
        d,
        caption=tr("Both measured risks, on a logarithmic scale. Compare them near n = d."),
    )


class _Fall(NamedTuple):
    high: Row
    low: Row


def _largest_fall(rows: Sequence[Row]) -> _Fall | None:
    """Return the rows between which the exact risk falls most, and from ∞ only if it must."""

    def size(fall: _Fall) -> tuple[bool, float, float]:
        high = fall.high["exact_risk"]
        low = fall.low["exact_risk"]
        return isfinite(high), high - low, -low

    falls = []
    for earlier, later in combinations(rows, 2):
        if clearly_below(later["exact_risk"], earlier["exact_risk"]):
            falls.append(_Fall(earlier, later))
    return max(reversed(falls), key=size, default=None)


def _exact_columns(exact: Exact, spare_rows: int) -> dict[str, Any]:
    has_mean_fit = spare_rows != 0 or exact.noise == 0
    return {
        "exact_bias2": exact.bias2 if has_mean_fit else NO_MEAN_FIT,
        "exact_variance": INFINITE if exact.variance == inf else exact.variance,
        "exact_risk": exact.risk,
    }


def _mean_risk(errors: Errors, exact: Exact, spare_rows: int) -> Estimate:
    """Return the measured risk. Within three rows of the peak it has no standard error."""
    risk = mean_of(without_rounding(errors.risks, MAGNIFIED))
    if exact.noise > 0 and abs(spare_rows) <= 3 and risk > 0:
        risk.rough = True
        risk.note = UNSTEADY
        return risk
    return plus_minus(risk)


def _without_rounding(error: float) -> float:
    return float(without_rounding(error, MAGNIFIED))
