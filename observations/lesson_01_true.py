"""Lesson 01's tables of true errors, and the sentences that hold for them."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf, isfinite, isnan
from typing import Any, TypeAlias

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
from gen_tools import Measured, training_sets
from plots import lesson_01 as plots
from true_error import Truth

Row: TypeAlias = dict[str, Any]  # one model's errors, under the names that are exported

CLOSE = 0.2  # two values within this share of each other are "about" the same


def lowest(rows: list[Row], column: str = "total") -> list[Row]:
    """Return the row with the lowest finite value, then any that tie with it."""
    return [rows[i] for i in tied_for_lowest([row[column] for row in rows])]


def loses_by(part: str, row: Row, best: Row) -> bool:
    """Say whether a model does worse than the best, mostly through this part of its error."""
    if part == "bias2" and row[part].rough:  # it may be no more than the mean fit's wobble
        return False
    if not clearly_below(best["total"], row["total"]) or not clearly_below(best[part], row[part]):
        return False
    return bool(row[part] == inf or row[part] - best[part] > (row["total"] - best["total"]) / 2)


def degree(
    lesson: Lesson, problem: Problem, measured: Mapping[int, float], true: Sequence[Truth]
) -> None:
    rows: list[Row] = [{"k": k, **one.columns()} for k, one in zip(measured, true, strict=True)]
    if problem.inputs == "even":
        explain("Here are the true values, the averages over all possible training sets.")
    else:
        explain(
            "A rare training set has no points near one end, and its fit can swing very far there. "
            "The sets that we drew may miss such cases. So here are the true values: averages over "
            "all possible training sets, found by a surer method that lesson 04 describes."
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
    if missed := [r["k"] for r in rows if clearly_below(2 * measured[r["k"]], r["total"])]:
        say(
            "At degree {degrees}, the true test error is over twice the first table's. Our sets "
            "did miss the worst ones. Lesson 04 is about them.",
            degrees=join(missed),
        )
    _explain_wasted_degrees(problem, rows)
    _explain_a_fall_in_variance(rows)
    if problem.inputs == "even" and rows[-1]["k"] > 0 and isfinite(rows[-1]["variance"]):
        say(
            "Evenly spaced inputs are the same in every set, and leave no wide gaps by chance. "
            "Only the noise moves a fit, and degree {k} has a variance of {variance}.",
            k=rows[-1]["k"],
            variance=rows[-1]["variance"],
        )


def _explain_a_fall_in_variance(rows: list[Row]) -> None:
    for lower, higher in pairwise(rows):
        follows_better = higher["approximation"] < lower["approximation"] / 2
        if follows_better and clearly_below(higher["variance"], lower["variance"]):
            say(
                "Variance usually rises with the degree, but degree {higher} has less than degree "
                "{lower}. A fit that cannot follow the whole target leans towards wherever its "
                "points happen to cluster.",
                lower=lower["k"],
                higher=higher["k"],
            )
            return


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
        "Degree {degrees}: no gain over the degree below. The extra power cannot bring a "
        "polynomial any closer to this target, but it does add variance. {reason}",
        degrees=join(wasted),
        reason=_symmetry(problem, wasted),
    )


def _symmetry(problem: Problem, wasted: list[int]) -> str:
    """Return the symmetry of the target that makes these degrees useless, if it has one."""
    x = problem.grid()
    f = problem.f(x)
    middle = float(round(x.mean(), 9))
    tolerance = 1e-6 * np.ptp(f)
    if all(k % 2 == 0 for k in wasted) and np.ptp(f + f[::-1]) < tolerance:
        return tr(
            "The reason is symmetry. Turn the graph of the target upside down, and it looks the "
            "same. Only odd powers of (x − {middle}) have that shape.",
            middle=middle,
        )
    if all(k % 2 == 1 for k in wasted) and np.ptp(f - f[::-1]) < tolerance:
        return tr(
            "The reason is symmetry. The target's right half is the mirror image of its left "
            "half. Only even powers of (x − {middle}) have that shape.",
            middle=middle,
        )
    return ""


def ridge(
    lesson: Lesson,
    problem: Problem,
    k: int,
    lambdas: Sequence[float],
    measured: Sequence[Measured],
    true: Sequence[Truth],
) -> None:
    # The export also describes the coefficients, for which a few hundred of the sets are enough.
    sets = len(measured[0].test_errors)
    x, y = next(training_sets(problem, min(sets, 500), lesson.rng(2)))
    Phi = linear_models.features(x, k)
    sizes = np.linalg.norm(linear_models.fit_ridge(Phi, y, lambdas), axis=-1)
    parameters = linear_models.effective_parameters(Phi, lambdas)
    rows = []
    for i, lam in enumerate(lambdas):
        row: Row = {"lambda": lam, **measured[i].columns()}
        row["theta_norm"] = median_of(sizes[i])
        row["parameters"] = mean_of(parameters[i])
        rows.append(row | true[i].columns())  # which replaces bias², variance and total

    heading("2. Ridge: another way to trade variance for bias²")
    explain(
        "Now we keep the degree at {k}, with {n} points in each training set. Write the fit "
        "as θ₀ + θ₁u + θ₂u² + …, where u = 2x − 1. Wild swings need large coefficients θ. So "
        "ridge puts a price on them, and picks the θ that minimise:",
        k=k,
        n=problem.n,
    )
    show_code(tr("training error + λ × (θ₁² + θ₂² + …)"))
    explain(
        "The added term is the penalty, and λ (lambda) sets its strength. θ₀ only sets the "
        "curve's height, so it goes free. As before, true values are averages over all possible "
        "training sets."
    )
    heads = {"lambda": "λ", "train": tr("training error")}
    lesson.table("ridge", rows, heads | _true_heads())

    best = _compare_penalties(rows)
    if lambdas[0] == 0 and rows[0]["train"] == 0 and rows[0]["total"] == inf:
        say(
            "With λ = 0, the fit passes through all {n} points, so its training error is 0. But "
            "the closer two inputs fall, the wilder it swings, without limit. The average test "
            "error keeps growing as more sets are drawn, which is what ∞ means.",
            n=problem.n,
        )
    lesson.figure(
        "01_ridge",
        plots.ridge,
        rows,
        problem.noise,
        caption=tr("The table's numbers. A hollow arrowhead marks a value off the chart."),
        notice=_notice_the_mirrored_u(rows, best),
    )
    place = rows.index(best)
    models = {}
    for i in sorted({place // 3, place, len(rows) - 1}):
        models[tr("λ = {lam}", lam=lambdas[i])] = linear_models.ridge(k, lambdas[i])
    lesson.figure(
        "01_ridge_fits",
        plots.fits,
        problem,
        partial(plots.refit, problem, models, sets, partial(lesson.rng, 2)),
        caption=tr(
            "Ridge's fits, drawn like those of each degree. Compare the spread of the thin curves, "
            "and the gap between the mean fit and the target."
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
    explain(
        "The noise cannot be removed, so look at the rest of the test error, called the excess "
        "risk. Here is a second way to split it. It is like bias² + variance, but measures from "
        "the polynomial closest to the target, in place of the mean fit:"
    )
    show_code(tr("excess risk = approximation error + estimation error"))
    explain(
        "Approximation error is what endless data would leave: (closest polynomial − target)², "
        "averaged over x. Estimation error is the extra cost of having only n noisy points to "
        "find that polynomial. The table has their true values."
    )
    lesson.export("approximation", rows)
    heads = {"k": tr("degree k"), "approximation": tr("approximation error")}
    lesson.show(shown, heads | {f"n = {n}": tr("estimation, n = {n}", n=n) for n in true})

    few = [row for row in rows if row["n"] == min(true)]
    many = [row for row in rows if row["n"] == max(true)]
    _compare_sizes(few, many)
    _check_the_rule(few, many)
    lesson.figure(
        "01_excess_risk",
        plots.excess_risk,
        rows,
        caption=tr(
            "Each degree's excess risk: the table's two errors added. It can never fall below the "
            "dotted line of its colour, the approximation error, which may lie below the chart."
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
            "The rule needs many points for each coefficient. At degree {k} and n = {n}, it "
            "gives {rule}, far below the table's {estimation}.",
            k=crowded["k"],
            n=crowded["n"],
            rule=crowded["rule"],
            estimation=crowded["estimation"],
        )


def _is_about(value: float, reference: float) -> bool:
    return isfinite(reference) and abs(value - reference) < CLOSE * reference


def _true_heads() -> dict[str, str]:
    return {
        "bias2": tr("true bias²"),
        "variance": tr("true variance"),
        "total": tr("true test error"),
    }
