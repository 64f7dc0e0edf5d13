"""Why do both simple and flexible models predict badly?

Fit one model to many training sets, and its test error splits in three:

    bias²      how far the average fit is from the target
    variance   how far single fits stray from that average
    noise      σ², which no model can remove

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 300. Which degree is best now, and what becomes of degree 9's variance?
2. TARGET = lambda x: np.cos(2 * np.pi * x). Which degrees are wasted now?
3. N_TRAIN = 2, NOISE_STD = 0 and DEGREES = [0, 1]. Does a constant or a line win?
4. MY_MODELS = {"nearest": lambda x, y, new: y[abs(new[:, None] - x).argmin(axis=1)]}.
   What is the training error of the nearest neighbour? Does it beat the best polynomial?
"""

from __future__ import annotations

from itertools import pairwise
from math import hypot, isfinite
from typing import NamedTuple

import numpy as np

from datasets import Problem, evaluate, sine_target, widest_gap
from gen_tools import Measured, Model, measure_degrees, measure_lambdas, measure_models
from quadrature import symmetry
from support import checks
from support.charts import BLACK, BLUE, GREEN, GREY, PALETTE, RED, SKY, Curve, Panel, around
from support.lesson import Lesson, run
from support.remarks import explain_missing_values
from support.text import explain, heading, join, say, tr
from sweeps import degree_sweep
from true_error import Truth, true_by_degree, true_by_lambda

SEED = 0
TARGET = sine_target  # any function of an array of x in [0, 1]
NOISE_STD = 0.3  # σ: no model gets below a test error of σ²
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn
DEGREES = range(10)  # any degrees, in any order
MY_MODELS: dict[str, Model] = {}  # models of your own, as in exercise 4

RIDGE_N = 15
RIDGE_DEGREE = 14
LAMBDAS = [0, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]

APPROX_DEGREES = [1, 3, 5, 7]
APPROX_SIZES = [30, 100, 300, 1000]


class Row(NamedTuple):
    """One model: its degree or λ, its errors on the sets drawn, and its errors over all sets."""

    setting: float
    drawn: Measured
    true: Truth


class Cell(NamedTuple):
    """One degree at one training size."""

    k: int
    n: int
    true: Truth

    @property
    def rule(self) -> float:
        """The rule of thumb for estimation error: σ² per coefficient, shared among n points."""
        return float((self.k + 1) * NOISE_STD**2 / self.n)


def finite(rows: list[Row]) -> list[Row]:
    return [row for row in rows if isfinite(row.true.total)]


def best_of(rows: list[Row]) -> Row:
    return min(finite(rows), key=lambda row: row.true.total)


def clearly_below(a: Truth, b: Truth, field: str) -> bool:
    """Say whether a's value is below b's by more than twice the uncertainty."""
    doubt = hypot(getattr(a, f"{field}_se"), getattr(b, f"{field}_se"))
    return bool(getattr(a, field) + 2 * doubt < getattr(b, field) * (1 - 1e-3))


# Demo 1 -------------------------------------------------------------------------------------------


def demo_degree(lesson: Lesson) -> None:
    problem, degrees = Problem(TARGET, NOISE_STD, N_TRAIN), sorted(set(map(int, DEGREES)))
    drawn = measure_degrees(problem, degrees, REPEATS, lesson.rng(1))
    true = true_by_degree(problem, degrees, lesson.rng(1, 1))
    rows = [Row(*parts) for parts in zip(degrees, drawn, true, strict=True)]

    heading("1. Polynomials of degree k, fitted to n = {n} points", n=N_TRAIN)
    explain(
        "Measured on the R = {repeats:,} training sets drawn. train is a fit's error on its own "
        "points, and total is bias² + variance + noise. The test columns score each fit on fresh "
        "noisy labels; test_p90 is the 90th percentile.",
        repeats=REPEATS,
    )
    lesson.table("degree", [{"k": row.setting, **row.drawn.columns()} for row in rows])
    observe_identity(rows)
    observe_training_error(rows)
    observe_mean_and_median(rows)
    if MY_MODELS:
        explain("Your own models, measured on the same training sets.")
        lesson.table("my_models", measure_models(problem, MY_MODELS, REPEATS, lesson.rng(1)))

    explain(
        "The true values, over all possible training sets, estimated by a method that reaches the "
        "rare ones too. ± is a standard error: the likely size of that estimate's own error."
    )
    true_rows = [{"k": row.setting, **row.true._asdict()} for row in rows]
    lesson.table("degree_true", true_rows, hide=["approximation", "estimation"])
    explain_missing_values(N_TRAIN, dict(zip(degrees, true, strict=True)))
    observe_best_degree(rows)
    observe_trends(finite(rows))
    observe_wasted_degrees(finite(rows))
    observe_sampling(finite(rows))

    lesson.figure("01_fits", lambda: fit_panels(problem, rows, lesson.rng(1, 2)))
    lesson.figure("01_degree", lambda: [error_panel(rows, N_TRAIN, tr("degree k"))])


def observe_identity(rows: list[Row]) -> None:
    row = min(rows, key=lambda row: row.drawn.total)
    if abs(row.drawn.total - row.drawn.test_mean) < 0.05 * row.drawn.total:
        say(
            "Test error = bias² + variance + noise: at k = {k} the sum is {total}, and fresh "
            "labels give {test}. Both come from the same fits, so they would agree even if "
            "these training sets were untypical.",
            k=row.setting, total=row.drawn.total, test=row.drawn.test_mean,
        )


def observe_training_error(rows: list[Row]) -> None:
    row = min(rows, key=lambda row: row.drawn.train)
    if row.drawn.train < 0.99 * NOISE_STD**2:
        say(
            "Degree {k} trains to {train}, below the noise ({noise}). No model can do that on "
            "new data: training error flatters, because a fit follows its own set's noise.",
            k=row.setting, train=row.drawn.train, noise=NOISE_STD**2,
        )


def observe_mean_and_median(rows: list[Row]) -> None:
    k, drawn, _ = max(rows, key=lambda row: row.drawn.test_mean)
    if drawn.test_mean <= 2 * drawn.test_median or drawn.test_median == 0:
        return
    few = max(1, REPEATS // 100)
    say(
        "At k = {k} the mean test error is {mean} but the median is {median}: {share:.0%} of the "
        "sum comes from the worst {few:,} of the {repeats:,} sets.",
        k=k, mean=drawn.test_mean, median=drawn.test_median,
        few=few, repeats=REPEATS, share=drawn.worst_share(few),
    )
    start, end = widest_gap(drawn.worst_set[0])
    if k + 1 < N_TRAIN and (start == 0 or end == 1) and end - start > 2 / (N_TRAIN + 1):
        say(
            "The very worst has no input from x = {start:.2g} to {end:.2g}. In such a gap "
            "nothing holds the curve down.",
            start=start, end=end,
        )


def observe_trends(rows: list[Row]) -> None:
    if len(rows) < 2:
        return
    first, last = rows[0], rows[-1]
    ends = {"low": first.setting, "high": last.setting}
    if clearly_below(last.true, first.true, "bias2"):
        say(
            "Bias² falls from {a} at k = {low} to {b} at k = {high}. A model too stiff to follow "
            "the target underfits.",
            a=first.true.bias2, b=last.true.bias2, **ends,
        )
    if clearly_below(first.true, last.true, "variance"):
        say(
            "Variance rises from {a} at k = {low} to {b} at k = {high}. A model that follows the "
            "accidents of its training set overfits.",
            a=first.true.variance, b=last.true.variance, **ends,
        )
    steps = {f"{a.setting}→{b.setting}": (a.true, b.true) for a, b in pairwise(rows)}
    if up := [name for name, (a, b) in steps.items() if clearly_below(a, b, "bias2")]:
        say("A higher degree does not always lower bias²: it rises at {steps}.", steps=join(up))
    if down := [name for name, (a, b) in steps.items() if clearly_below(b, a, "variance")]:
        say("A higher degree does not always add variance: it falls at {steps}.", steps=join(down))


def observe_best_degree(rows: list[Row]) -> None:
    if len(rows) < 2:
        return
    if finite(rows):
        best = best_of(rows)
        say(
            "Best by expected error: k = {k}, at {total}.", k=best.setting, total=best.true.total
        )
    typical = min(rows, key=lambda row: row.drawn.test_median)
    say(
        "Best by median error, that is, for a typical training set: k = {k}, at {median}.",
        k=typical.setting, median=typical.drawn.test_median,
    )


def observe_wasted_degrees(rows: list[Row]) -> None:
    kind = symmetry(TARGET)
    wasted = [
        b.setting
        for a, b in pairwise(rows)
        if b.setting == a.setting + 1
        and kind == ("even" if b.setting % 2 else "odd")
        and clearly_below(a.true, b.true, "variance")
    ]
    if wasted and kind == "odd":
        say(
            "The target is antisymmetric about its midpoint, so even powers of x − ½ cannot help: "
            "each step up to k = {degrees} adds variance and no accuracy.",
            degrees=join(wasted),
        )
    elif wasted:
        say(
            "The target is symmetric about its midpoint, so odd powers of x − ½ cannot help: "
            "each step up to k = {degrees} adds variance and no accuracy.",
            degrees=join(wasted),
        )


def observe_sampling(rows: list[Row]) -> None:
    if not rows:
        return
    k, drawn, true = max(rows, key=lambda row: row.true.variance)
    if true.variance > 2 * drawn.variance:
        say(
            "At k = {k} the sets drawn show a variance of {drawn}, where the truth is {true} ± "
            "{se:.2g}: the sets that matter most are too rare to be drawn. See lesson 04.",
            k=k, drawn=drawn.variance, true=true.variance, se=true.variance_se,
        )
    if drawn.bias2 > 2 * true.bias2 and drawn.variance / REPEATS > true.bias2:
        say(
            "Measured bias² at k = {k} is {drawn}, and the true one {true}. An average of R fits "
            "still wobbles, which adds about variance/R = {wobble} that is not bias.",
            k=k, drawn=drawn.bias2, true=true.bias2, wobble=drawn.variance / REPEATS,
        )


# Demo 2 -------------------------------------------------------------------------------------------


def demo_ridge(lesson: Lesson) -> None:
    problem, lambdas = Problem(TARGET, NOISE_STD, RIDGE_N), sorted(set(map(float, LAMBDAS)))
    drawn = measure_lambdas(problem, RIDGE_DEGREE, lambdas, REPEATS, lesson.rng(2))
    true = true_by_lambda(problem, RIDGE_DEGREE, lambdas, lesson.rng(2, 1))
    rows = [Row(*parts) for parts in zip(lambdas, drawn, true, strict=True)]

    heading("2. Ridge: degree {k}, fitted to n = {n} points", k=RIDGE_DEGREE, n=RIDGE_N)
    explain(
        "Ridge adds a penalty (λ/2)‖θ‖² on the coefficients θ, all but the intercept, to half "
        "the training error. bias², variance and total are true values. The other columns are "
        "measured on {repeats:,} training sets, and ‖θ‖ is a median.",
        repeats=REPEATS,
    )
    table = [
        {
            "lambda": row.setting,
            **row.drawn.columns(),
            "theta_norm": row.drawn.theta_norm,
            "parameters": row.drawn.parameters,
            **row.true._asdict(),  # replaces the sampled bias², variance and total
        }
        for row in rows
    ]
    extras = ["parameters", "bias2_se", "variance_se", "total_se", "approximation", "estimation"]
    lesson.table("ridge", table, hide=extras)
    observe_uncertainty(finite(rows))
    observe_no_penalty(rows)
    observe_best_lambda(rows)
    observe_dial(rows)
    observe_more_data(rows, lesson.rng(2, 2))
    lesson.figure("01_ridge", lambda: [error_panel(rows, RIDGE_N, tr("penalty λ"), log_x=True)])


def observe_uncertainty(rows: list[Row]) -> None:
    if doubts := [row.true.variance_se / row.true.variance for row in rows if row.true.variance]:
        say("The true variances have standard errors of up to {doubt:.1%}.", doubt=max(doubts))


def observe_no_penalty(rows: list[Row]) -> None:
    free = rows[0]
    if free.setting > 0:
        return
    if RIDGE_DEGREE + 1 >= RIDGE_N:
        say(
            "At λ = 0 there are {p} coefficients for {n} points, so the fit interpolates: it "
            "passes through every point. Its median test error is {median}.",
            p=RIDGE_DEGREE + 1, n=RIDGE_N, median=free.drawn.test_median,
        )
    explain_missing_values(RIDGE_N, {RIDGE_DEGREE: free.true})
    if len(rows) > 1 and rows[1].drawn.test_median < free.drawn.test_median / 2:
        say(
            "λ = {lam} already brings the median test error down to {median}, and ‖θ‖ goes "
            "from {before} to {after}. Any λ above 0 keeps the expected error finite.",
            lam=rows[1].setting, median=rows[1].drawn.test_median,
            before=free.drawn.theta_norm, after=rows[1].drawn.theta_norm,
        )


def observe_best_lambda(rows: list[Row]) -> None:
    if len(rows) < 2 or not finite(rows):
        return
    best, weakest = best_of(rows), finite(rows)[0]
    say(
        "Best by expected error: λ = {lam}, at {total} ± {se:.2g}.",
        lam=best.setting, total=best.true.total, se=best.true.total_se,
    )
    if clearly_below(weakest.true, best.true, "bias2"):
        say(
            "It pays with bias to save variance. From λ = {lam}, bias² rises from {a} to {b} "
            "while variance falls from {c} to {d}.",
            lam=weakest.setting, a=weakest.true.bias2, b=best.true.bias2,
            c=weakest.true.variance, d=best.true.variance,
        )


def observe_dial(rows: list[Row]) -> None:
    weak, strong = rows[0], rows[-1]
    if weak.drawn.parameters > strong.drawn.parameters + 1:
        say(
            "λ and degree are the same dial. Degree k leaves k + 1 coefficients free; raising λ "
            "from {low} to {high} in effect cuts the free coefficients from {a:.1f} to {b:.1f}.",
            low=weak.setting, high=strong.setting,
            a=weak.drawn.parameters, b=strong.drawn.parameters,
        )
    if RIDGE_DEGREE > 0 and strong.drawn.parameters < 1.25:
        say(
            "λ = {lam} leaves little but the intercept, like degree 0. Its bias² is {bias2}.",
            lam=strong.setting, bias2=strong.true.bias2,
        )


def observe_more_data(rows: list[Row], rng: np.random.Generator) -> None:
    if not finite(rows) or RIDGE_N > 1000:
        return
    best, larger = best_of(rows), Problem(TARGET, NOISE_STD, 4 * RIDGE_N)
    [richer] = true_by_lambda(larger, RIDGE_DEGREE, [best.setting], rng)
    if clearly_below(richer, best.true, "total"):
        say(
            "Regularisation does not replace data: with {n} points, λ = {lam} reaches {total}, "
            "which no λ in the table does with {fewer}.",
            n=larger.n, lam=best.setting, total=richer.total, fewer=RIDGE_N,
        )


# Demo 3 -------------------------------------------------------------------------------------------


def demo_approximation(lesson: Lesson) -> None:
    degrees, sizes = sorted(set(map(int, APPROX_DEGREES))), sorted(set(map(int, APPROX_SIZES)))
    cells = []
    for n in sizes:
        truths = true_by_degree(Problem(TARGET, NOISE_STD, n), degrees, lesson.rng(3, n))
        cells += [Cell(k, n, true) for k, true in zip(degrees, truths, strict=True)]
    cells.sort(key=lambda cell: (cell.k, cell.n))

    heading("3. Approximation error and estimation error")
    explain(
        "Test error = noise + approximation + estimation. Approximation error is what even the "
        "best polynomial of degree k adds. Estimation error is the expected cost of having only n "
        "points to find it, and rule is the rule of thumb for that, (k + 1)σ²/n."
    )
    table = [
        {
            "k": cell.k,
            "n": cell.n,
            "approximation": cell.true.approximation,
            "estimation": cell.true.estimation,
            "estimation_se": cell.true.total_se,
            "rule": cell.rule,
        }
        for cell in cells
    ]
    lesson.table("approximation", table)
    for n in sizes:
        explain_missing_values(n, {cell.k: cell.true for cell in cells if cell.n == n})
    known = [cell for cell in cells if isfinite(cell.true.total)]
    if known:
        observe_sizes(known)
        observe_rule(known)
        observe_two_splits(known)
    lesson.figure("01_excess_risk", lambda: [excess_panel(cells)])


def observe_sizes(cells: list[Cell]) -> None:
    same_degree = [cell for cell in cells if cell.k == cells[0].k]
    few, many = same_degree[0], same_degree[-1]
    if many.true.estimation < 0.9 * few.true.estimation:
        say(
            "Only estimation error depends on n. At k = {k} it falls from {a} (n = {few}) to {b} "
            "(n = {many}), while approximation error stays at {floor}.",
            k=few.k, a=few.true.estimation, few=few.n, b=many.true.estimation, many=many.n,
            floor=few.true.approximation,
        )
    if len({cell.k for cell in cells}) < 2:
        return
    winners = [
        min((cell for cell in cells if cell.n == n), key=lambda cell: cell.true.excess)
        for n in sorted({cell.n for cell in cells})
    ]
    say("Best degree for each size: {pairs}.", pairs=join([f"n={c.n}→k={c.k}" for c in winners]))
    if winners[0].k < winners[-1].k and all(a.k <= b.k for a, b in pairwise(winners)):
        say("The best degree grows with n: more data pays for a more flexible model.")


def observe_rule(cells: list[Cell]) -> None:
    if NOISE_STD == 0:
        say("With no noise the rule gives 0. Estimation error then comes from the inputs alone.")
        return
    if close := [cell for cell in cells if abs(cell.true.estimation / cell.rule - 1) < 0.1]:
        say(
            "The rule is within 10% at (k, n) = {cells}. It assumes that n is far above k and "
            "that approximation error is small beside σ².",
            cells=join([f"({cell.k},{cell.n})" for cell in close]),
        )
    failures = [cell for cell in cells if cell.true.estimation > 1.5 * cell.rule]
    if stiff := [cell for cell in failures if cell.true.approximation > NOISE_STD**2 / 2]:
        cell = max(stiff, key=lambda cell: cell.n)
        say(
            "At k = {k}, n = {n} the truth is {times:.3g} times the rule. The model is "
            "misspecified: it cannot fit the target, and what it misses acts as extra noise.",
            k=cell.k, n=cell.n, times=cell.true.estimation / cell.rule,
        )
    if starved := [cell for cell in failures if cell.true.approximation < NOISE_STD**2 / 100]:
        cell = max(starved, key=lambda cell: cell.true.estimation / cell.rule)
        say(
            "At k = {k}, n = {n} the truth is {times:.3g} times the rule. So few points often "
            "leave gaps, where a fit of this degree swings.",
            k=cell.k, n=cell.n, times=cell.true.estimation / cell.rule,
        )


def observe_two_splits(cells: list[Cell]) -> None:
    k, n, true = min(cells, key=lambda cell: cell.true.excess)
    say(
        "Approximation + estimation = bias² + variance. Bias² is approximation error plus the "
        "average fit's squared distance from the best polynomial; variance is the rest. At "
        "k = {k}, n = {n}, bias² is {bias2} and variance {variance}.",
        k=k, n=n, bias2=true.bias2, variance=true.variance,
    )


# Figures ------------------------------------------------------------------------------------------


def fit_panels(problem: Problem, rows: list[Row], rng: np.random.Generator) -> list[Panel]:
    """Show faint fits under their mean, for the best degree and one on each side of it."""
    best = best_of(rows) if finite(rows) else min(rows, key=lambda row: row.drawn.test_median)
    titles = {best.setting: tr("Best: k = {k}", k=best.setting)}
    simpler = [row for row in rows if row.setting < best.setting]
    if under := [row for row in simpler if row.true.bias2 > best.true.bias2]:
        k = under[len(under) // 3].setting
        titles = {k: tr("Underfit: k = {k}", k=k), **titles}
    k, _, top = rows[-1]
    if k > best.setting:
        overfits = top.variance > top.approximation and top.total > 1.25 * best.true.total
        titles[k] = tr("Overfit: k = {k}", k=k) if overfits else tr("More flexible: k = {k}", k=k)

    grid = np.linspace(0, 1, 300)
    f = evaluate(TARGET, grid)
    x, y = problem.draw(rng, max(5, min(500, 200_000 // problem.n)))
    sweep = degree_sweep([int(k) for k in titles])
    fits = sweep(x[:30], y[:30], grid).predictions
    # Noise averages out of a linear fit, so clean labels give the same mean with less wobble.
    means = sweep(x, evaluate(TARGET, x), grid).predictions.mean(axis=1)
    limits = around(f.min() - NOISE_STD, f.max() + NOISE_STD, margin=0.25)
    return [
        Panel(title, "x", "y", y_limits=limits, curves=[
            Curve(grid, preds, tr("single fits"), SKY, "faint"),
            Curve(grid, mean, tr("mean fit"), RED, "line"),
            Curve(grid, f, tr("target"), BLACK, "dashed"),
        ])
        for title, preds, mean in zip(titles.values(), fits, means, strict=True)
    ]


def error_panel(rows: list[Row], n: int, x_label: str, log_x: bool = False) -> Panel:
    x = [row.setting for row in rows]
    curves = [
        Curve(x, [row.true.bias2 for row in rows], tr("bias²"), BLUE),
        Curve(x, [row.true.variance for row in rows], tr("variance"), RED),
        Curve(x, [row.true.total for row in rows], tr("expected test error"), BLACK),
        Curve([], NOISE_STD**2, tr("noise σ²"), GREY, "level"),
    ]
    lowest = None
    if finite(rows):
        curves.append(Curve(best_of(rows).setting, [], tr("best"), GREEN, "mark"))
        lowest = best_of(rows).true.total / 1e4  # a tinier bias² would flatten the rest
    title = tr("True bias², variance and test error, n = {n}", n=n)
    return Panel(title, x_label, tr("mean squared error"), curves, log_x, True, (lowest, None))


def excess_panel(cells: list[Cell]) -> Panel:
    curves = []
    for i, k in enumerate(sorted({cell.k for cell in cells})):
        line = [cell for cell in cells if cell.k == k]
        excess = [cell.true.excess for cell in line]
        curves.append(Curve([c.n for c in line], excess, f"k = {k}", PALETTE[i % len(PALETTE)]))
    title = tr("Excess risk: approximation + estimation error")
    y_label = tr("test error above the noise")
    return Panel(title, tr("training points n"), y_label, curves, log_x=True, log_y=True)


def check_constants() -> None:
    checks.target("TARGET", TARGET)
    checks.amount("NOISE_STD", NOISE_STD)
    checks.size("N_TRAIN", N_TRAIN)
    checks.whole("REPEATS", REPEATS, 2, checks.MAX_REPEATS)
    checks.each("DEGREES", DEGREES, checks.degree)
    checks.models("MY_MODELS", MY_MODELS)
    checks.size("RIDGE_N", RIDGE_N)
    checks.degree("RIDGE_DEGREE", RIDGE_DEGREE)
    checks.each("LAMBDAS", LAMBDAS, checks.amount)
    checks.each("APPROX_DEGREES", APPROX_DEGREES, checks.degree)
    checks.each("APPROX_SIZES", APPROX_SIZES, checks.size)
    checks.workload("REPEATS × (N_TRAIN + RIDGE_N)", REPEATS * (N_TRAIN + RIDGE_N), 10**9)


def main(lesson: Lesson) -> None:
    check_constants()
    lesson.begin()
    explain(
        "Inputs x are uniform on [0, 1], and y is {target} plus noise with σ = {sigma}. Errors are "
        "mean squared errors. Bias² is how far the average fit is from that target, variance is "
        "how far single fits stray from that average, and the noise adds σ² = {noise}.",
        target="sin(2πx)" if TARGET is sine_target else "TARGET(x)",
        sigma=float(NOISE_STD), noise=float(NOISE_STD**2),
    )
    demo_degree(lesson)
    demo_ridge(lesson)
    demo_approximation(lesson)


if __name__ == "__main__":
    run(main, __doc__, SEED)
