"""Lesson 09's tables and sentences on the two penalties: demos 1 and 2."""

from collections.abc import Sequence
from math import isclose
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.decomposition import Decomposition, decompose
from bias_variance_lessons.numerics.estimate import Estimate, as_sure_as, clearly_below
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array, fit_lasso
from plots import lesson_09 as plots

LIMITS: dict[str, checks.Check] = {
    "D": checks.whole(1, 500),
    "USEFUL": checks.whole(1, 500),
    "NOISE_STD": checks.amount,
    "CORRELATION": checks.between(0, 0.999),
    "LEAK_ROWS": checks.whole(10, 1000),
    "LEAK_INPUTS": checks.whole(1, 100_000),
    "LEAK_KEPT": checks.whole(1, 1000),
    "LEAK_REPEATS": checks.whole(2, 1000),
}
NAMES = {"ridge": Term("ridge"), "lasso": Term("lasso")}


class Risk(NamedTuple):
    """The two parts of the risk at one λ, and the coefficients that they come from."""

    bias2: float
    variance: float
    thetas: Array  # (sets, d)
    beta: Array


class Sweep(NamedTuple):
    """One penalty's errors on one truth at each λ, with their standard errors."""

    truth: str
    model: str
    errors: list[Decomposition]

    @property
    def best(self) -> int:
        """The index of the λ with the lowest risk."""
        return int(np.argmin([one.total for one in self.errors]))

    @property
    def lowest(self) -> Estimate:
        return self.errors[self.best].total


def check_sizes(n: int, d: int, useful: int, repeats: int, lambdas: int, leak_cells: int) -> None:
    if useful > d:
        raise InputError("USEFUL must be at most D, which is {d}.", d=d)
    checks.workload("LEAK_ROWS × LEAK_INPUTS", leak_cells, 10**7)
    checks.workload("N_TRAIN × D", n * d, 10**6)
    checks.workload("REPEATS × D × len(LAMBDAS)", repeats * d * lambdas, 10**7)
    checks.workload("REPEATS × N_TRAIN × D", repeats * n * d, 10**9)


def introduction(beta: Array, n: int, noise_std: float) -> None:
    explain(
        "Each training set has {n} rows of {d} random inputs. The label y is the sum of the "
        "inputs, each times its true coefficient, plus noise with σ = {sigma}. The true "
        "coefficient is {size} for the first {useful} inputs, and 0 for any others. We call those "
        "inputs useful, and the others idle. The model is not told which are which.",
        n=n,
        d=len(beta),
        sigma=noise_std,
        size=beta[0],
        useful=np.count_nonzero(beta),
    )
    explain(
        "Least squares picks the coefficients θ with the lowest training error, the mean of "
        "(prediction − y)². With many inputs and few rows, it fits the noise too. So we add a "
        "penalty on θ, with a strength of λ. There are two usual ones, in which the ½s only tidy "
        "the algebra:"
    )
    show_code(
        tr(
            "ridge minimises   ½ × training error + ½λ × (θ₁² + θ₂² + …)\n"
            "lasso minimises   ½ × training error +  λ × (|θ₁| + |θ₂| + …)"
        )
    )


def paths(
    lesson: Lesson,
    X: Array,
    y: Array,
    beta: Array,
    lambdas: Sequence[float],
    ridge: Array,
    lasso: Array,
) -> None:
    """Describe the coefficients (λ, d) of both penalties on one training set."""
    heading("1. What each penalty does to the coefficients")
    explain(
        "We fit one training set at each λ. An input is kept if its coefficient is not exactly 0. "
        "The table counts the inputs kept, and shows θ₁, whose true value is {size}.",
        size=beta[0],
    )
    rows = []
    for i, lam in enumerate(lambdas):
        rows.append(
            {
                "lambda": lam,
                "ridge_kept": np.count_nonzero(ridge[i]),
                "ridge_first": ridge[i, 0],
                "lasso_kept": np.count_nonzero(lasso[i]),
                "lasso_first": lasso[i, 0],
            }
        )
    heads = {
        "lambda": "λ",
        "ridge_kept": tr("ridge keeps"),
        "ridge_first": tr("ridge's θ₁"),
        "lasso_kept": tr("lasso keeps"),
        "lasso_first": tr("lasso's θ₁"),
    }
    lesson.table("penalty_paths", rows, heads)
    _observe_paths(rows, *X.shape)
    Phi = np.insert(X, 0, 1, axis=-1)
    _mention_unfinished(lambdas, lasso, exact=fit_lasso(Phi, y, lambdas)[:, 1:])
    _show_paths(lesson, Phi, y, beta, lambdas)


def _observe_paths(rows: list[dict[str, Any]], n: int, d: int) -> None:
    weakest = rows[0]
    strongest = rows[-1]
    if strongest["lambda"] > 0 and all(row["ridge_kept"] == d for row in rows):
        say("Ridge shrinks the coefficients towards 0, but it keeps every input at every λ.")
    if strongest["lasso_kept"] < weakest["lasso_kept"]:
        say(
            "The lasso drops inputs. It keeps {many} at λ = {weak}, and {few} at λ = {strong}. So "
            "it chooses inputs as it fits them.",
            many=weakest["lasso_kept"],
            weak=weakest["lambda"],
            few=strongest["lasso_kept"],
            strong=strongest["lambda"],
        )
        say(
            "Why exactly 0? Take a small coefficient, 0.1. Setting it to 0 cuts the lasso's "
            "penalty by 0.1 × λ, but ridge's by only 0.005 × λ. So for the lasso, dropping a weak "
            "input often gains more than the training error loses. For ridge it never quite does."
        )
    if d >= n and weakest["lambda"] > 0:
        say(
            "The lasso's best fit never keeps more than {most} inputs here. With the intercept, "
            "that many can already match all {n} rows exactly.",
            most=n - 1,
            n=n,
        )


def _mention_unfinished(lambdas: Sequence[float], found: Array, exact: Array) -> None:
    is_close = np.isclose(found, exact, rtol=1e-3, atol=1e-3).all(axis=1)
    is_finished = is_close & ((found == 0) == (exact == 0)).all(axis=1)
    if not is_finished.all():
        say(
            "At λ = {lambdas} the lasso's row is only approximate. The script's simple method, "
            "coordinate descent, needs very many rounds when the penalty is so weak.",
            lambdas=join(np.array(lambdas)[~is_finished]),
        )


def _show_paths(
    lesson: Lesson, Phi: Array, y: Array, beta: Array, lambdas: Sequence[float]
) -> None:
    lesson.figure(
        "09_paths",
        plots.paths,
        Phi,
        y,
        beta,
        lambdas,
        caption=tr("Each line follows one coefficient as λ grows. Such a line is called its path."),
        notice=tr(
            "Only the lasso's paths reach 0 and stay there. Ridge's would only come near it."
        ),
    )
    lesson.figure(
        "09_corners",
        plots.corners,
        caption=tr(
            "The same idea as a picture, for two coefficients. A penalty acts like a budget for θ, "
            "and a larger λ is a smaller budget. The shaded region is what we can afford. The blue "
            "dot is the fit with no penalty, and training error grows from ring to ring around it. "
            "The orange dot, where a ring first touches the region, is the penalised fit."
        ),
        notice=tr(
            "The lasso's region has corners, which stick out, so a ring often touches a corner "
            "first. At a corner, one coefficient is exactly 0. Ridge's region has no corners."
        ),
    )


def _with_standard_errors(risk: Risk) -> Decomposition:
    scale = np.sqrt(len(risk.beta))  # `decompose` averages over the coefficients, and a risk sums
    known = decompose(scale * risk.thetas, scale * risk.beta)
    return known._replace(
        bias2=as_sure_as(risk.bias2, known.bias2),
        variance=as_sure_as(risk.variance, known.variance),
        total=as_sure_as(risk.bias2 + risk.variance, known.total),
    )


def sparse_and_dense(
    lesson: Lesson, lambdas: Sequence[float], risks: dict[tuple[str, str], list[Risk]]
) -> None:
    """Compare the penalties. `risks` is keyed by truth and model: sparse first, and ridge first."""
    results = []
    for (truth, model), by_lambda in risks.items():
        results.append(Sweep(truth, model, [_with_standard_errors(risk) for risk in by_lambda]))
    sets, d = risks["sparse", "ridge"][0].thetas.shape
    useful = np.count_nonzero(risks["sparse", "ridge"][0].beta)

    heading("2. Which penalty is better?")
    explain(
        "The risk is the squared distance from the fitted coefficients to the true ones, averaged "
        "here over {sets:,} training sets. For these inputs, the squared error on new rows is "
        "roughly the risk plus σ².",
        sets=sets,
    )
    explain(
        "As in lesson 01, the risk is the sum of two parts. Bias² is the squared distance from "
        "the average fit to the truth. Variance is how much the fits scatter around that average. "
        "The tables round each number to the digits that are known, so the parts may not add up "
        "exactly."
    )
    lesson.export("penalties", _risk_rows(lambdas, results))
    sparse = results[:2]
    dense = results[2:]

    explain("First a sparse truth, in which {useful} of the {d} inputs matter:", useful=useful, d=d)
    _show_risks(lesson, lambdas, *sparse)
    _observe_trade_off(lambdas, sparse[1])
    _name_the_winner(lambdas, *sparse)

    explain(
        "Now a dense truth, in which all {d} inputs matter a little. Each true coefficient is "
        "{size}, so that their squares add up to the same as before:",
        d=d,
        size=risks["dense", "ridge"][0].beta[0],
    )
    _show_risks(lesson, lambdas, *dense)
    _name_the_winner(lambdas, *dense)
    if isclose(sparse[0].lowest, dense[0].lowest, rel_tol=0.1):
        say(
            "Ridge does about as well on either truth. It shrinks small and large "
            "coefficients alike, so only the truth's total size matters to it."
        )

    notice = ""
    lasso_wins_sparse = clearly_below(sparse[1].lowest, sparse[0].lowest)
    if lasso_wins_sparse and clearly_below(dense[0].lowest, dense[1].lowest):
        notice = tr(
            "Each penalty wins once. A penalty is a guess about the truth, and the better guess "
            "wins. On real data, try both, and let cross-validation choose (lesson 03)."
        )
    lesson.figure(
        "09_risks",
        plots.risks,
        lambdas,
        results,
        caption=tr("The two tables as curves. A star marks the lowest risk in each panel."),
        notice=notice,
    )


def _risk_rows(lambdas: Sequence[float], results: list[Sweep]) -> list[dict[str, Any]]:
    rows = []
    for result in results:
        for lam, errors in zip(lambdas, result.errors, strict=True):
            rows.append(
                {
                    "truth": result.truth,
                    "model": result.model,
                    "lambda": lam,
                    "risk": errors.total,
                    "bias2": errors.bias2,
                    "variance": errors.variance,
                }
            )
    return rows


def _show_risks(lesson: Lesson, lambdas: Sequence[float], ridge: Sweep, lasso: Sweep) -> None:
    rows = []
    for lam, of_ridge, of_lasso in zip(lambdas, ridge.errors, lasso.errors, strict=True):
        rows.append(
            {
                "λ": lam,
                tr("ridge bias²"): of_ridge.bias2,
                tr("ridge variance"): of_ridge.variance,
                tr("ridge risk"): of_ridge.total,
                tr("lasso bias²"): of_lasso.bias2,
                tr("lasso variance"): of_lasso.variance,
                tr("lasso risk"): of_lasso.total,
            }
        )
    lesson.show(rows)


def _observe_trade_off(lambdas: Sequence[float], lasso: Sweep) -> None:
    weak = lasso.errors[0]
    strong = lasso.errors[-1]
    if clearly_below(weak.bias2, strong.bias2) and clearly_below(strong.variance, weak.variance):
        say(
            "A stronger penalty trades variance for bias². From λ = {weak} to λ = {strong}, the "
            "lasso's variance falls overall, and its bias² rises.",
            weak=lambdas[0],
            strong=lambdas[-1],
        )


def _name_the_winner(lambdas: Sequence[float], ridge: Sweep, lasso: Sweep) -> None:
    lowest = {"ridge": ridge.lowest, "lasso": lasso.lowest}
    if clearly_below(lasso.lowest, ridge.lowest):
        say(
            "The lasso wins. Its lowest risk is {lasso}, against {ridge} for ridge.",
            **lowest,
        )
        if lasso.truth == "sparse":
            say("It wins because a dropped idle input gets exactly its true coefficient, 0.")
    elif clearly_below(ridge.lowest, lasso.lowest):
        say(
            "Ridge wins. Its lowest risk is {ridge}, against {lasso} for the lasso. Dropping "
            "inputs does not pay here.",
            **lowest,
        )
    else:
        say("The two penalties tie: their lowest risks differ by no more than chance.")
    for result in (ridge, lasso):
        is_at_end = result.best in (0, len(lambdas) - 1) and lambdas[result.best] > 0
        if is_at_end and len(lambdas) > 1:
            say(
                "The best λ for {model} is at the end of LAMBDAS, so look further.",
                model=NAMES[result.model],
            )
