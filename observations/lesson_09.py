"""Lesson 09's tables, and the sentences that are true of them."""

from collections.abc import Sequence
from math import isclose
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.decomposition import Decomposition, decompose
from bias_variance_lessons.numerics.estimate import Estimate, as_sure_as, clearly_below, mean_of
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
            "Why exactly 0? Making a coefficient smaller saves the lasso λ for each unit, right "
            "down to 0. So an input that helps by less than that is dropped. Ridge's saving fades "
            "as a coefficient nears 0, so ridge never finishes the job."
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
        notice=tr("Ridge's paths approach 0 in the end, but only the lasso's settle on it."),
    )
    lesson.figure(
        "09_corners",
        plots.corners,
        caption=tr(
            "The same idea as a picture, for two coefficients. The blue dot is the fit with no "
            "penalty, and each ring around it has a higher training error. The shaded region holds "
            "every θ whose penalty is no larger than the fit's. So the fit must be the point of "
            "that region on the smallest ring. A larger λ makes the region smaller."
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
        "here over {sets:,} training sets. A lower risk means better predictions.",
        sets=sets,
    )
    explain(
        "As in lesson 01, the risk is the sum of two parts. Bias² is the squared distance from the "
        "average fit to the truth. Variance is how much the fits scatter around that average."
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
            "Ridge does about as well on either truth. Its penalty sees only the sum of the "
            "squares, which is the same for both."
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
            "lasso's variance falls and its bias² rises.",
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


def chosen_inputs(
    lesson: Lesson,
    beta: Array,
    lambdas: Sequence[float],
    independent: Array,
    with_twins: Array,
    correlation: float,
) -> None:
    """Describe which inputs the lasso keeps, from its coefficients (λ, sets, d)."""
    useful = int(np.count_nonzero(beta))
    twins = min(useful, len(beta) - useful)
    best = int(np.sum((independent - beta) ** 2, axis=(1, 2)).argmin())
    plain_rows = _count_kept("independent", lambdas, independent, useful)
    twin_rows = _count_kept("correlated", lambdas, with_twins, useful)
    lesson.export("chosen_inputs", plain_rows + twin_rows)
    heads = {
        "lambda": "λ",
        "useful_kept": tr("useful inputs kept"),
        "idle_kept": tr("idle inputs kept"),
        "exactly_right": tr("share exactly right"),
    }

    heading("3. Does the lasso keep the right inputs?")
    explain(
        "We return to the sparse truth, with {useful} useful inputs and {idle} idle ones. The "
        "table gives the mean number kept. A fit is exactly right if it keeps every useful input "
        "and no idle one.",
        useful=useful,
        idle=len(beta) - useful,
    )
    lesson.show(plain_rows, heads)
    _observe_choices(plain_rows, best)
    if twins == 0:
        return

    explain(
        "Real inputs are often correlated. So we make {twins} of the idle inputs into twins of "
        "useful ones, with a correlation of {correlation}. A twin still has no effect on y.",
        twins=twins,
        correlation=correlation,
    )
    lesson.show(twin_rows, heads)
    surest = plain_rows.index(_most_often_right(plain_rows, best))
    _observe_twins(plain_rows[surest], twin_rows[surest])
    lesson.figure(
        "09_kept",
        plots.kept,
        independent[surest] != 0,
        with_twins[surest] != 0,
        useful,
        twins,
        caption=tr(
            "How often each input is kept at λ = {lam}. A perfect choice would have full bars "
            "for the useful inputs, and no others.",
            lam=lambdas[surest],
        ),
    )


def _count_kept(
    inputs: str, lambdas: Sequence[float], theta: Array, useful: int
) -> list[dict[str, Any]]:
    rows = []
    for lam, is_kept in zip(lambdas, theta != 0, strict=True):
        useful_kept = is_kept[:, :useful].sum(axis=1)
        idle_kept = is_kept[:, useful:].sum(axis=1)
        rows.append(
            {
                "inputs": inputs,
                "lambda": lam,
                "useful_kept": mean_of(useful_kept),
                "idle_kept": mean_of(idle_kept),
                "exactly_right": mean_of((useful_kept == useful) & (idle_kept == 0)),
            }
        )
    return rows


def _most_often_right(rows: list[dict[str, Any]], best: int) -> dict[str, Any]:
    """Return the row that is most often exactly right, or that of the lowest risk if none is."""
    return max([rows[best], *rows], key=lambda row: row["exactly_right"])


def _observe_choices(rows: list[dict[str, Any]], best: int) -> None:
    if rows[best]["idle_kept"] > 1:
        say(
            "The lowest risk was at λ = {lam}. Yet there the lasso keeps {idle} idle inputs on "
            "average. So being kept does not prove that an input matters.",
            lam=rows[best]["lambda"],
            idle=rows[best]["idle_kept"],
        )
    surest = _most_often_right(rows, best)
    if clearly_below(0.8, surest["exactly_right"]):
        say(
            "At λ = {lam}, most fits keep exactly the useful inputs. There are rows enough to "
            "tell them from the idle ones.",
            lam=surest["lambda"],
        )
    elif clearly_below(surest["exactly_right"], 0.8):
        say(
            "Of these λ, the best for choosing is {lam}. Even there, the share that is exactly "
            "right is only {share}. A weaker penalty lets idle inputs in, and a stronger one drops "
            "useful inputs too.",
            lam=surest["lambda"],
            share=surest["exactly_right"],
        )


def _observe_twins(plain: dict[str, Any], twinned: dict[str, Any]) -> None:
    if clearly_below(twinned["exactly_right"], plain["exactly_right"]):
        say(
            "Twins make the choice harder. At λ = {lam}, the share that is exactly right falls "
            "from {before} to {after}. A twin predicts y nearly as well as the input that it "
            "resembles, so the lasso sometimes keeps the twin, or both.",
            lam=plain["lambda"],
            before=plain["exactly_right"],
            after=twinned["exactly_right"],
        )


def leak(
    lesson: Lesson, leaky: list[float], honest: list[float], rows: int, inputs: int, kept: int
) -> None:
    heading("4. Choosing inputs, and then cross-validating")
    explain(
        "People often choose inputs first, and fit a model afterwards. That hides a trap. Take "
        "{rows} rows, each labelled 0 or 1, with {inputs:,} inputs of pure noise. Any model must "
        "get half of the new rows wrong: an error rate of 0.5. We keep the {kept} inputs that are "
        "most correlated with the label. Our model then copies the nearest training row's label.",
        rows=rows,
        inputs=inputs,
        kept=min(kept, inputs),
    )
    explain(
        "Cross-validation (lesson 03) cuts the rows into five parts, called folds. It holds out "
        "each in turn, and predicts it from the rest. Does it matter when we choose the inputs? "
        "The table averages {count} such data sets.",
        count=len(leaky),
    )
    leaky_error = mean_of(leaky)
    honest_error = mean_of(honest)
    lesson.table(
        "selection_leak",
        [
            {"chosen": Term("once, from all the rows"), "error_rate": leaky_error},
            {"chosen": Term("in each fold, from its training rows"), "error_rate": honest_error},
        ],
        {"chosen": tr("the inputs are chosen"), "error_rate": tr("cross-validated error rate")},
    )
    if clearly_below(leaky_error, honest_error):
        say(
            "Choosing first gives an error rate of {error}, which is an illusion. Some inputs "
            "match the labels by luck, and we picked them with the held-out rows in view. This "
            "is called a leak.",
            error=leaky_error,
        )
        say(
            "Choosing inputs is part of fitting, so it must be redone for each fold. The lasso is "
            "refitted for each fold anyway, so its choice never sees the held-out rows."
        )
    elif kept >= inputs:
        say("Every input is kept, so nothing is chosen, and nothing can leak.")
