"""Lesson 01's tables of true errors, and the sentences that hold for them."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import isfinite, isnan

import numpy as np

import linear_models
from bias_variance_lessons.numerics.estimate import (
    clearly_below,
    mean_of,
    median_of,
    tied_for_lowest,
)
from bias_variance_lessons.output import explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem
from gen_tools import Measured
from linear_models import Array
from observations.lesson_01 import Errors, Row, loses_by, lowest
from plots import lesson_01 as plots
from true_error import Truth

CLOSE = 0.2  # two values within this share of each other are "about" the same


def degree(
    lesson: Lesson, problem: Problem, errors: Mapping[int, Errors], true: Sequence[Truth]
) -> None:
    rows: list[Row] = [{"k": k, **one.columns()} for k, one in zip(errors, true, strict=True)]
    explain(
        "An average over the sets that we drew can miss rare sets whose fits are very bad. So "
        "here are the true values, the averages over all possible training sets, found by a "
        "method that seeks those rare sets out."
    )
    lesson.table("degree_true", rows, {"k": tr("degree"), **_true_heads()})

    tied = lowest(rows)
    if tied and len(rows) > 1:
        say(
            "The true test error is lowest at degree {degrees}.",
            degrees=join(sorted(row["k"] for row in tied)),
        )
    if unknown := [row["k"] for row in rows if isnan(row["total"])]:
        say("That leaves out degree {degrees}, which has no true value.", degrees=join(unknown))
    if missed := [r["k"] for r in rows if clearly_below(2 * errors[r["k"]].total, r["total"])]:
        say(
            "At degree {degrees}, the true test error is more than twice what we measured. Our "
            "sets left out the rare, very bad ones. Lesson 04 is about them.",
            degrees=join(missed),
        )
    _explain_wasted_degrees(problem, rows)
    if problem.inputs == "even" and rows[-1]["k"] > 0 and isfinite(rows[-1]["variance"]):
        say(
            "Evenly spaced inputs are the same in every set, and leave no wide gaps by chance. "
            "Only the noise moves a fit, and degree {k} has a variance of {variance}.",
            k=rows[-1]["k"],
            variance=rows[-1]["variance"],
        )


def _explain_wasted_degrees(problem: Problem, rows: list[Row]) -> None:
    """Name the degrees whose last power is of no use for this target, and adds variance."""
    by_degree = {row["k"]: row for row in rows}
    wasted = []
    for k, row in by_degree.items():
        lower = by_degree.get(k - 1)
        if lower is None or not lower["approximation"] > 0:
            continue
        comes_no_closer = row["approximation"] > 0.9999 * lower["approximation"]
        if comes_no_closer and clearly_below(lower["variance"], row["variance"]):
            wasted.append(k)
    if not wasted:
        return
    say(
        "Degree {degrees}: no gain over the degree below. The extra coefficient cannot bring a "
        "polynomial any closer to this target, but it does add variance.",
        degrees=join(wasted),
    )

    x = problem.grid()
    f = problem.f(x)
    middle = float(round(x.mean(), 9))
    tolerance = 1e-6 * np.ptp(f)
    if all(k % 2 == 0 for k in wasted) and np.ptp(f + f[::-1]) < tolerance:
        say(
            "The reason is symmetry. The target's right half is its left half turned upside "
            "down, and only odd powers of (x − {middle}) have that shape.",
            middle=middle,
        )
    elif all(k % 2 == 1 for k in wasted) and np.ptp(f - f[::-1]) < tolerance:
        say(
            "The reason is symmetry. The target's right half is the mirror image of its left "
            "half, and only even powers of (x − {middle}) have that shape.",
            middle=middle,
        )


def ridge(
    lesson: Lesson,
    problem: Problem,
    lambdas: Sequence[float],
    measured: Sequence[Measured],
    true: Sequence[Truth],
    Phi: Array,
    theta: Array,
) -> None:
    k = theta.shape[-1] - 1
    sizes = np.linalg.norm(theta, axis=-1)
    parameters = linear_models.effective_parameters(Phi, lambdas)
    rows = []
    for i, lam in enumerate(lambdas):
        row: Row = {"lambda": lam, **measured[i].columns()}
        row["theta_norm"] = median_of(sizes[i])
        row["parameters"] = mean_of(parameters[i])
        rows.append(row | true[i].columns())  # which replaces bias², variance and total

    heading("2. Ridge: another way to trade variance for bias²")
    explain(
        "Now we keep the degree at {k}, with {n} points in each training set. Ridge restrains the "
        "fit, by choosing the coefficients θ that minimise:",
        k=k,
        n=problem.n,
    )
    show_code(tr("training error + λ × (θ₁² + θ₂² + …)"))
    explain(
        "The added term is a penalty on large coefficients, and λ (lambda) sets its strength. The "
        "size of θ is √(θ₀² + θ₁² + …) for a typical fit. The true values are averages over all "
        "possible training sets."
    )
    heads = {"lambda": "λ", "theta_norm": tr("size of θ"), "train": tr("training error")}
    lesson.table("ridge", rows, heads | _true_heads())

    best = _compare_penalties(rows)
    lesson.figure(
        "01_ridge",
        plots.ridge,
        rows,
        problem.noise,
        caption=tr("The table's errors against λ. An arrowhead marks a value beyond the top."),
        notice=_notice_the_mirrored_u(rows, best),
    )
    place = rows.index(best)
    models = {}
    for i in sorted({place // 3, place, len(rows) - 1}):
        models[tr("λ = {lam}", lam=lambdas[i])] = linear_models.ridge(k, lambdas[i])
    sets = len(measured[0].test_errors)
    lesson.figure(
        "01_ridge_fits",
        plots.fits,
        problem,
        partial(plots.refit, problem, models, sets, partial(lesson.rng, 2)),
        caption=tr(
            "A few of the ridge fits, with the mean fit where it is steady enough to draw. "
            "Compare the spread of the thin curves, and how near they stay to the target."
        ),
    )


def _compare_penalties(rows: list[Row]) -> Row:
    """Say which λ is best and why the others lose, and return its row."""
    tied = lowest(rows)
    best = tied[0] if tied else min(rows, key=lambda row: row["test_median"])
    weakest = rows[0]
    strongest = rows[-1]
    if tied and len(rows) > 1:
        say(
            "The true test error is lowest at λ = {lambdas}.",
            lambdas=join(sorted(row["lambda"] for row in tied)),
        )
    if unknown := [row["lambda"] for row in rows if isnan(row["total"])]:
        say("That leaves out λ = {lambdas}, which has no true value.", lambdas=join(unknown))
    if loses_by("variance", weakest, best):
        say(
            "λ = {lam} loses by its variance. With too little penalty, the fits swing from one "
            "training set to the next, and overfit.",
            lam=weakest["lambda"],
        )
    if loses_by("bias2", strongest, best):
        say(
            "λ = {lam} loses by its bias². With too much penalty, the fits are pulled towards a "
            "flat line, and underfit.",
            lam=strongest["lambda"],
        )
    is_at_an_end = best is strongest or (best is weakest and weakest["lambda"] > 0)
    if is_at_an_end and len(tied) == 1 and len(rows) > 1:
        say("The best λ is at the end of LAMBDAS, so look further.")
    return best


def _notice_the_mirrored_u(rows: list[Row], best: Row) -> str:
    if not (loses_by("variance", rows[0], best) and loses_by("bias2", rows[-1], best)):
        return ""
    return tr(
        "Test error makes a U, with variance on the left and bias² on the right. A larger λ acts "
        "like a lower degree."
    )


def approximation(
    lesson: Lesson, degrees: Sequence[int], true: Mapping[int, Sequence[Truth]], noise: float
) -> None:
    """Show the true errors of each degree, given for each size n of training set."""
    rows = []
    shown = []
    for i, k in enumerate(degrees):
        line: Row = {"k": k}
        for n, truths in true.items():
            truth = truths[i]
            rows.append(
                {
                    "k": k,
                    "n": n,
                    "approximation": truth.approximation,
                    "estimation": truth.estimation,
                    "estimation_se": truth.total_se,
                    "rule": (k + 1) * noise / n,
                    "excess": truth.excess,
                }
            )
            line["approximation"] = truth.approximation
            line[f"n = {n}"] = truth.estimation
        shown.append(line)

    heading("3. What more data can and cannot do")
    explain("Test error above the noise is called excess risk. It can be split in a second way:")
    show_code(tr("excess risk = approximation error + estimation error"))
    explain(
        "Approximation error is the squared distance from the target to the closest polynomial "
        "of degree k. Estimation error is the extra cost of having only n noisy points to find "
        "that polynomial. The last columns give its true value for each n."
    )
    lesson.export("approximation", rows)
    heads = {"k": tr("degree k"), "approximation": tr("approximation error")}
    lesson.show(shown, heads | {f"n = {n}": f"n = {n}" for n in true})

    few = [row for row in rows if row["n"] == min(true)]
    many = [row for row in rows if row["n"] == max(true)]
    _compare_sizes(few, many)
    _check_the_rule(few, many)
    _compare_the_splits(many, true[max(true)])
    lesson.figure(
        "01_excess_risk",
        plots.excess_risk,
        rows,
        caption=tr(
            "Each degree's excess risk: the table's two errors added. It can never fall below the "
            "approximation error, which is dotted where it is on the scale."
        ),
    )


def _compare_sizes(few: list[Row], many: list[Row]) -> None:
    pairs = zip(few, many, strict=True)
    if all(clearly_below(more["estimation"], less["estimation"]) for less, more in pairs):
        say("More data cuts estimation error. Only another model can cut approximation error.")
    low = [row["k"] for row in lowest(few, "excess")]
    high = [row["k"] for row in lowest(many, "excess")]
    all_known = not any(isnan(row["excess"]) for row in few + many)
    if all_known and low and high and max(low) < min(high):
        say(
            "So more data lets us afford a more flexible model. Excess risk is lowest at degree "
            "{low} for n = {few}, but at degree {high} for n = {many}.",
            low=join(sorted(low)),
            few=few[0]["n"],
            high=join(sorted(high)),
            many=many[0]["n"],
        )


def _check_the_rule(few: list[Row], many: list[Row]) -> None:
    holds = [row for row in many if _is_about(row["rule"], row["estimation"])]
    if not holds:
        return
    row = holds[-1]
    say(
        "A rule of thumb: estimation error is about (k + 1)σ²/n, so each coefficient costs σ²/n. "
        "At degree {k} and n = {n}, the rule gives {rule} and the table has {estimation}.",
        k=row["k"],
        n=row["n"],
        rule=row["rule"],
        estimation=row["estimation"],
    )
    crowded = few[many.index(row)]
    if clearly_below(2 * crowded["rule"], crowded["estimation"]):
        say(
            "The rule needs many points for each coefficient. At n = {n} it gives {rule}, far "
            "below the table's {estimation}.",
            n=crowded["n"],
            rule=crowded["rule"],
            estimation=crowded["estimation"],
        )


def _compare_the_splits(many: list[Row], truths: Sequence[Truth]) -> None:
    tied = tied_for_lowest([row["excess"] for row in many])
    if not tied:
        return
    row = many[tied[0]]
    truth = truths[tied[0]]
    is_tight = abs(truth.bias2 - truth.approximation) < CLOSE * truth.approximation
    if is_tight and _is_about(truth.variance, truth.estimation):
        say(
            "With many points, the mean fit is nearly the closest polynomial. Then approximation "
            "error is about bias², and estimation error is about variance. At degree {k} and "
            "n = {n}, bias² is {bias2} and variance is {variance}.",
            k=row["k"],
            n=row["n"],
            bias2=truth.bias2,
            variance=truth.variance,
        )


def _is_about(value: float, reference: float) -> bool:
    return isfinite(reference) and abs(value - reference) < CLOSE * reference


def _true_heads() -> dict[str, str]:
    return {
        "bias2": tr("true bias²"),
        "variance": tr("true variance"),
        "total": tr("true test error"),
    }
