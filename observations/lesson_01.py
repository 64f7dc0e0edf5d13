"""Lesson 01's tables, and the sentences that are true of them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from math import inf, isfinite, isnan
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import linear_models
from bias_variance_lessons.numerics.decomposition import Decomposition, mean_over_sets
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    margin,
    mean_of,
    median_of,
    plus_minus,
    quantile_of,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from gen_tools import Measured
from linear_models import Array
from plots import lesson_01 as plots
from true_error import Truth

Row: TypeAlias = dict[str, Any]  # one model's errors, under the names that are exported

MUCH_WORSE = 1.25  # an error this many times another is worth a name, such as "overfits"
CLOSE = 0.2  # two values within this share of each other are "about" the same


class Errors(NamedTuple):
    """One polynomial's errors, over the R training sets that were drawn."""

    bias2: Any
    variance: Any
    total: Any  # bias² + variance + noise
    train_errors: Array  # (R,)
    test_errors: Array  # (R,) from the direct test
    details: Decomposition

    def row(self) -> Row:
        """Return the errors with their standard errors, and with mere rounding set to 0."""
        details = self.details
        return {
            "train": mean_over_sets(without_rounding(self.train_errors, details.target)),
            "bias2": _as_precise_as(details.bias2, self.bias2),
            "variance": _as_precise_as(details.variance, self.variance),
            "total": _as_precise_as(details.total, self.total),
            "test_mean": mean_over_sets(without_rounding(self.test_errors, details.target)),
            # The direct test has few values of y for each fit, which would blur these two.
            "test_median": median_of(details.each_total),
            "test_p90": quantile_of(details.each_total, 0.9),
        }


def _as_precise_as(estimate: Estimate, value: float) -> Estimate:
    if estimate == 0.0:
        return estimate
    precise = Estimate(value, estimate.se, estimate.samples, estimate.rough, estimate.note)
    precise.strays = estimate.strays
    return precise


def check_limits(problem: Problem, repeats: int, highest_degree: int, ridge_n: int) -> None:
    """Refuse constants that would take too long, or too much memory for the table of all fits."""
    checks.workload("REPEATS × (N_TRAIN + RIDGE_N)", repeats * (problem.n + ridge_n), 10**9)
    points = len(problem.test_points(highest_degree).x)
    checks.workload(Term("REPEATS × the number of test points"), repeats * points, 6 * 10**7)


def introduction(problem: Problem, k: int, errors: Errors) -> None:
    row = errors.row()
    explain(
        "We want to predict y from x. Here y follows the curve {target}, called the target, plus "
        "random noise. A fit depends on which points happened to be in its training set. To see "
        "how much, we draw {sets:,} training sets of {n} points, and fit a polynomial to each. "
        "The average of all those curves is the mean fit.",
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
        sets=len(errors.test_errors),
        n=problem.n,
    )
    explain("Test error, the average of (prediction − y)² on new points, then has three parts:")
    show_code(tr("test error = bias² + variance + noise"))
    explain(
        "Bias² is the squared distance from the mean fit to the target: the miss that all the "
        "fits share. Variance is the squared distance from a single fit to the mean fit, on "
        "average: the miss that comes from the luck of the draw. Noise is σ², the variance of y "
        "around the target. No model can remove it, so it is also called the irreducible error."
    )
    explain("For a polynomial of degree {k}, these are:", k=k)
    parts = {"bias2": row["bias2"], "variance": row["variance"], "noise": problem.noise}
    show_code(
        tr(
            "bias² {bias2} + variance {variance} + noise {noise} ≈ {total}",
            total=plus_minus(row["total"]),
            **parts,
        )
    )


def degree(
    lesson: Lesson,
    problem: Problem,
    errors: Mapping[int, Errors],
    mine: Mapping[str, Measured],
    my_models: Mapping[str, Any],
) -> None:
    rows = [{"k": k, **one.row()} for k, one in errors.items()]
    my_rows: list[Row] = [{"model": name, **one.columns()} for name, one in mine.items()]

    heading("1. Bias² and variance at each degree")
    explain(
        "Every degree is fitted to the same training sets. The sum is bias² + variance + noise. "
        "To check it, we also measure test error directly, by scoring each fit on new, noisy "
        "points. The median is the test error of a typical fit: half of the fits do worse. A "
        "number after ± is a standard error, the usual size of the luck in that result."
    )
    lesson.export("degree", rows)
    if my_rows:
        lesson.export("my_models", my_rows)
    _show_measured(lesson, rows + my_rows)

    best = _compare_degrees(rows, problem.noise)
    _check_the_sum(rows)
    _judge_my_models(my_rows, best)
    lesson.figure(
        "01_degree",
        plots.degree,
        rows,
        my_rows,
        problem.noise,
        caption=tr("The table's numbers. An arrowhead marks a value beyond the top."),
        notice=_notice_the_u(rows, best),
    )
    _show_degrees_fits(lesson, problem, errors, best["k"], my_models)


def _show_measured(lesson: Lesson, rows: list[Row]) -> None:
    shown = []
    for row in rows:
        name = row["model"] if "model" in row else str(row["k"])
        with_se = {column: plus_minus(row[column]) for column in ("total", "test_mean")}
        shown.append({**row, **with_se, "name": name})
    heads = {
        "name": tr("degree"),
        "train": tr("training error"),
        "bias2": tr("bias²"),
        "variance": tr("variance"),
        "total": tr("sum"),
        "test_mean": tr("test error"),
        "test_median": tr("median"),
    }
    lesson.show(shown, heads)


def _compare_degrees(rows: list[Row], noise: float) -> Row:
    """Say which degree is best and why the others lose, and return its row."""
    tied = _lowest(rows)
    best = tied[0]
    simplest = rows[0]
    highest = rows[-1]
    if len(tied) > 1:
        say(
            "Degrees {degrees} have the lowest sum. These training sets cannot tell them apart.",
            degrees=join(sorted(row["k"] for row in tied)),
        )
    elif len(rows) > 1:
        say("Degree {k} predicts best: it has the lowest sum.", k=best["k"])

    if _loses_by("bias2", simplest, best) and _is_much_worse(simplest, best):
        say(
            "Degree {k} loses by its bias², {bias2}. It is too simple to follow the target, so "
            "its fits all miss in the same way. This is underfitting.",
            k=simplest["k"],
            bias2=simplest["bias2"],
        )
    if _loses_by("variance", highest, best) and _is_much_worse(highest, best):
        say(
            "Degree {k} loses by its variance, {variance}. Each of its fits follows the accidents "
            "of one training set, so the fits differ widely. This is overfitting.",
            k=highest["k"],
            variance=highest["variance"],
        )
    elif highest is not best and _loses_by("variance", highest, best):
        say(
            "Degree {k} is not far behind. Its variance is only {variance}, so it overfits little.",
            k=highest["k"],
            variance=highest["variance"],
        )
    if below := [row["k"] for row in rows if clearly_below(row["train"], noise)]:
        say(
            "From degree {k} on, training error is below the noise, {noise}. No model can do that "
            "on new points, so these fits have learnt some of their training set's noise.",
            k=below[0],
            noise=noise,
        )
    return best


def _check_the_sum(rows: list[Row]) -> None:
    gaps = [difference(row["test_mean"], row["total"]) for row in rows]
    if all(
        abs(gap) <= 2 * margin(gap) + 1e-6 * row["total"]
        for gap, row in zip(gaps, rows, strict=True)
    ):
        say("The test error matches the sum, apart from luck. The three parts do add up.")
    if skewed := [row["k"] for row in rows if clearly_below(2 * row["test_median"], row["total"])]:
        say(
            "At degree {degrees}, the median is less than half the test error. Most fits are far "
            "better than the average, which a few wild fits drive up.",
            degrees=join(skewed),
        )


def _judge_my_models(my_rows: list[Row], best: Row) -> None:
    for row in my_rows:
        name = row["model"]
        if clearly_below(row["variance"], row["bias2"]):
            say("Your model {name} has more bias² than variance.", name=name)
        elif clearly_below(row["bias2"], row["variance"]):
            say("Your model {name} has more variance than bias².", name=name)
        if clearly_below(row["total"], best["total"]):
            say("Your model {name} predicts better than degree {k}.", name=name, k=best["k"])
        elif clearly_below(best["total"], row["total"]):
            say("Your model {name} predicts worse than degree {k}.", name=name, k=best["k"])
        else:
            say("Your model {name} ties with degree {k}.", name=name, k=best["k"])


def _notice_the_u(rows: list[Row], best: Row) -> str:
    if not (_loses_by("bias2", rows[0], best) and _loses_by("variance", rows[-1], best)):
        return ""
    return tr(
        "The sum makes a U, with bias² on its left side and variance on its right. This is the "
        "bias–variance trade-off. Training error only falls, so it cannot find the bottom."
    )


def _show_degrees_fits(
    lesson: Lesson,
    problem: Problem,
    errors: Mapping[int, Errors],
    best: int,
    my_models: Mapping[str, Any],
) -> None:
    degrees = list(errors)
    highest = degrees[-1]
    simple = degrees[degrees.index(best) // 2]
    panels = []
    for k in sorted({simple, best, highest}):
        has_mean = not errors[k].details.bias2.rough or errors[k].variance < 10 * problem.noise
        panels.append(plots.Panel(f"k = {k}", linear_models.polynomial(k), has_mean))
    panels += [plots.Panel(name, model) for name, model in my_models.items()]

    sets = len(errors[best].test_errors)
    refit = cache(partial(plots.refit, problem, panels, sets, partial(lesson.rng, 1)))
    lesson.figure(
        "01_fits",
        plots.fits,
        problem,
        refit,
        caption=tr(
            "A few of the fits at degree k, with the mean fit where it is steady enough to draw. "
            "Bias is the gap between the mean fit and the dashed target. Variance is the spread "
            "of the thin curves."
        ),
    )

    notice = ""
    along_x = errors[highest].details.variance_along_x
    if min(along_x[0], along_x[-1]) > 3 * np.median(along_x):
        notice = tr(
            "Degree {k} has most variance at the two ends, where training points hold a fit from "
            "one side only.",
            k=highest,
        )
    lesson.figure(
        "01_along_x",
        plots.along_x,
        problem,
        refit,
        caption=tr(
            "Bias² and variance at each x. Their averages over x are the numbers in the table. "
            "Bias² is left out where the fits vary too much to measure it."
        ),
        notice=notice,
    )


def true_values(
    lesson: Lesson, problem: Problem, errors: Mapping[int, Errors], true: Sequence[Truth]
) -> None:
    rows: list[Row] = [{"k": k, **one.columns()} for k, one in zip(errors, true, strict=True)]
    explain(
        "An average over the sets that we drew can miss rare sets whose fits are very bad. So "
        "here are the true values, the averages over all possible training sets, found by a "
        "method that seeks those rare sets out."
    )
    lesson.table("degree_true", rows, {"k": tr("degree"), **_true_heads()})

    tied = _lowest(rows)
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
    panels = []
    for i in sorted({place // 3, place, len(rows) - 1}):
        name = tr("λ = {lam}", lam=lambdas[i])
        has_mean = not isnan(true[i].bias2)
        panels.append(plots.Panel(name, linear_models.ridge(k, lambdas[i]), has_mean))
    sets = len(measured[0].test_errors)
    lesson.figure(
        "01_ridge_fits",
        plots.fits,
        problem,
        partial(plots.refit, problem, panels, sets, partial(lesson.rng, 2)),
        caption=tr(
            "A few of the ridge fits. Compare the spread of the thin curves, and how near the "
            "mean fit is to the target."
        ),
    )


def _compare_penalties(rows: list[Row]) -> Row:
    """Say which λ is best and why the others lose, and return its row."""
    tied = _lowest(rows)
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
    if _loses_by("variance", weakest, best):
        say(
            "λ = {lam} loses by its variance. With too little penalty, the fits swing from one "
            "training set to the next, and overfit.",
            lam=weakest["lambda"],
        )
    if _loses_by("bias2", strongest, best):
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
    if not (_loses_by("variance", rows[0], best) and _loses_by("bias2", rows[-1], best)):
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
    for row, truth in zip(many, true[max(true)], strict=True):
        if row in _lowest(many, "excess")[:1] and _is_about(truth.variance, truth.estimation):
            say(
                "With many points, the mean fit is nearly the closest polynomial, so the two "
                "splits agree. At degree {k} and n = {n}, bias² is {bias2} and variance is "
                "{variance}.",
                k=row["k"],
                n=row["n"],
                bias2=truth.bias2,
                variance=truth.variance,
            )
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
    low = [row["k"] for row in _lowest(few, "excess")]
    high = [row["k"] for row in _lowest(many, "excess")]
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


def _lowest(rows: list[Row], column: str = "total") -> list[Row]:
    """Return the row with the lowest finite value, then any that tie with it."""
    return [rows[i] for i in tied_for_lowest([row[column] for row in rows])]


def _loses_by(part: str, row: Row, best: Row) -> bool:
    """Say whether a model does worse than the best, mostly through this part of its error."""
    if not clearly_below(best["total"], row["total"]) or not clearly_below(best[part], row[part]):
        return False
    return bool(row[part] == inf or row[part] - best[part] > (row["total"] - best["total"]) / 2)


def _is_much_worse(row: Row, best: Row) -> bool:
    return bool(row["total"] > MUCH_WORSE * best["total"])


def _is_about(value: float, reference: float) -> bool:
    return isfinite(reference) and abs(value - reference) < CLOSE * reference


def _true_heads() -> dict[str, str]:
    return {
        "bias2": tr("true bias²"),
        "variance": tr("true variance"),
        "total": tr("true test error"),
    }
