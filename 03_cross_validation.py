"""With one data set and no truth, how do I choose?

Real data comes once, without a target to compare with. Cross-validation reuses it: fit on most
rows, test on the rest, and take turns. Run with --data FILE to choose a model for your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. FOLDS = 392, one row each. How does the kfold column compare with loo?
2. DEGREES = [3]. With nothing to choose from, does nested cross-validation still differ?
3. SYNTHETIC_N = 400. Does the winner's score flatter it more, or less?
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from datasets import Problem, evaluate, sine_target
from linear_models import Array
from quadrature import scoring_rule
from resampling import (
    ERROR_CAP,
    CrossValidation,
    cross_validate,
    holdout_errors,
    leave_one_out,
    nested_cross_validate,
    pick,
    without_rounding,
)
from support import checks
from support.charts import BLACK, BLUE, GREEN, GREY, PURPLE, RED, Curve, Panel, around
from support.datafile import Data
from support.lesson import Lesson, run
from support.text import InputError, Term, explain, heading, join, progress, say, tr
from sweeps import Sweep, fit_degrees, scaled_ridge_sweep

SEED = 0
DATA = "data/auto_mpg.csv"  # or run with --data FILE
DEGREES = range(1, 11)
FOLDS = 10
SPLITS = 200  # random half-and-half splits in demo 1
RIDGE_DEGREE = 10
LAMBDAS = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10]

TARGET = sine_target  # demo 3's made-up data, where the truth is known
NOISE_STD = 0.3
SYNTHETIC_N = 30
REPEATS = 500


class Study(NamedTuple):
    """The shuffled rows, and the degrees and folds that they can support."""

    x: Array
    y: Array
    degrees: list[int]
    folds: int


def polynomials(degrees: list[int]) -> Sweep:
    return partial(fit_degrees, degrees=degrees)


def prepare(data: Data, rng: np.random.Generator) -> Study:
    distinct = len(np.unique(data.x))
    degrees = sorted({int(k) for k in DEGREES if k < distinct})
    if distinct == 1 or np.ptp(data.y) == 0:
        column = data.x_name if distinct == 1 else data.y_name
        raise InputError("{column} is constant, so there is nothing to learn.", column=column)
    if not degrees:
        raise InputError(
            "The data has only {count} distinct x, so DEGREES needs a degree below that.",
            count=distinct,
        )
    order, folds = rng.permutation(len(data.x)), min(FOLDS, len(data.x))
    checks.workload("FOLDS × rows", folds * len(order), 10**8)
    return Study(data.x[order], data.y[order], degrees, folds)


def introduce(data: Data, study: Study) -> None:
    data.describe()
    say("The rows are shuffled by the seed before any split. Errors are mean squared errors.")
    distinct = len(np.unique(study.x))
    if left_out := sorted(set(DEGREES) - set(study.degrees)):
        say(
            "Only {count} distinct x exist, and degree k needs k + 1. Left out: k = {degrees}.",
            count=distinct, degrees=join(left_out),
        )
    if distinct <= 2 * study.degrees[-1] + 1:
        say(
            "Where holding rows out leaves too few distinct x for a degree, the highest degree "
            "that the rest support stands in for it."
        )


def demo_lottery(lesson: Lesson, study: Study) -> None:
    x, y, degrees, _ = study
    count, rng = min(SPLITS, max(10, 2_000_000 // len(x))), lesson.rng(1)  # fewer if data is large
    halves = (rng.permutation(len(x))[None] for _ in progress(range(count)))
    errors = np.hstack([holdout_errors(polynomials(degrees), x, y, o, len(x) // 2) for o in halves])
    wins = np.bincount(errors.argmin(axis=0), minlength=len(degrees)) / count

    heading("1. Choosing from one random split")
    explain(
        "Train on a random half of the rows, and test on the other half. The table gives the "
        "share of splits that each degree wins, out of {count}, and the range of its error.",
        count=count,
    )
    spreads = np.percentile(errors, [0, 50, 100], axis=1).T
    lesson.table("splits", [
        {"degree": k, "wins": share, "lowest": low, "median": middle, "highest": high}
        for k, share, (low, middle, high) in zip(degrees, wins, spreads, strict=True)
    ])
    favourite = {"k": degrees[wins.argmax()], "share": wins.max()}
    if wins.max() < 0.8:
        say(
            "One split is a lottery: {count} different degrees win, and even the favourite, "
            "degree {k}, wins only {share:.0%} of the time.",
            count=np.count_nonzero(wins), **favourite,
        )
    elif len(degrees) > 1 and count >= 10:
        say("Here one split would mostly do: degree {k} wins {share:.0%} of the time.", **favourite)
    lesson.figure("03_splits", lambda: [
        Panel(tr("The winner of a single split"), tr("degree"), tr("share of splits won"),
              [Curve(degrees, wins, style="bars")])
    ])


def demo_degrees(lesson: Lesson, study: Study) -> CrossValidation:
    x, y, degrees, folds = study
    train = without_rounding(fit_degrees(x, y, x[:0], degrees).train, y)
    cv, loo = cross_validate(polynomials(degrees), x, y, folds), leave_one_out(x, y, degrees)

    heading("2. Cross-validation")
    explain(
        "kfold: cut the rows into {folds} parts, or folds, and test on each after training on "
        "the others. ± is its standard error. loo (leave one out) makes each row a fold. Under "
        "choice, best has the lowest kfold, and 1-SE is the simplest within one ± of the best.",
        folds=folds,
    )
    columns = zip(degrees, train, cv.mean, cv.se, loo, marks(cv), strict=True)
    names = ("degree", "train", "kfold", "kfold_se", "loo", "choice")
    lesson.table("degrees", [dict(zip(names, row, strict=True)) for row in columns], digits=7)

    if cv.mean.max() >= ERROR_CAP / len(x):
        say("Errors are capped at {cap}. Those near it are in truth larger still.", cap=ERROR_CAP)
    best, simple = degrees[cv.best()], degrees[cv.simplest_close()]
    if len(degrees) > 1:
        say("Training error never rises with the degree, so it cannot choose one.")
        say(
            "k-fold error is lowest at degree {best}, and leave-one-out error at degree {loo}.",
            best=best, loo=degrees[loo.argmin()],
        )
    if simple < best:
        say(
            "Degree {simple} is within one standard error of degree {best}. When the data can "
            "hardly tell models apart, prefer the simpler.",
            simple=simple, best=best,
        )
    lesson.figure("03_degrees", lambda: [
        cv_panel(tr("Choosing the degree"), tr("degree"), np.array(degrees, float), cv,
                 Curve(degrees, train, tr("training"), BLUE),
                 Curve(degrees, loo, tr("leave one out"), BLACK, "dashed"))
    ])
    return cv


def marks(cv: CrossValidation) -> list[str]:
    chosen = {"best": cv.best(), "1-SE": cv.simplest_close()}
    return [
        ", ".join(name for name, index in chosen.items() if index == i) for i in range(len(cv.mean))
    ]


def demo_ridge(lesson: Lesson, study: Study, by_degree: CrossValidation) -> CrossValidation:
    lambdas = sorted(set(map(float, LAMBDAS)), reverse=True)  # the simplest model first
    cv = cross_validate(scaled_ridge_sweep(RIDGE_DEGREE, lambdas), study.x, study.y, study.folds)
    explain(
        "The same folds choose ridge's λ at degree {k}. The powers of x are standardised inside "
        "each fold, so that the held-out rows take no part in the fit.",
        k=RIDGE_DEGREE,
    )
    columns = zip(lambdas, cv.mean, cv.se, marks(cv), strict=True)
    names = ("lambda", "kfold", "kfold_se", "choice")
    lesson.table("lambdas", [dict(zip(names, row, strict=True)) for row in columns], digits=7)
    say(
        "Ridge is best at λ = {lam}, with {ridge}, against {plain} for the best plain polynomial.",
        lam=lambdas[cv.best()], ridge=cv.mean.min(), plain=by_degree.mean.min(),
    )
    lesson.figure("03_lambdas", lambda: [
        cv_panel(tr("Choosing λ at degree {k}", k=RIDGE_DEGREE), tr("penalty λ"),
                 np.array(lambdas), cv, log_x=True)
    ])
    return cv


def demo_flattery(lesson: Lesson) -> None:
    degrees, folds = sorted(set(map(int, DEGREES))), min(FOLDS, SYNTHETIC_N)
    sweep, rule = polynomials(degrees), scoring_rule(TARGET, degrees[-1])
    problem, rng, results = Problem(TARGET, NOISE_STD, SYNTHETIC_N), lesson.rng(3), []
    step = max(1, 10_000 // SYNTHETIC_N)
    for done in progress(range(0, REPEATS, step)):
        x, y = problem.draw(rng, min(step, REPEATS - done))
        cv = cross_validate(sweep, x, y, folds)
        misses = sweep(x, y, rule.x).predictions - evaluate(TARGET, rule.x)
        true = without_rounding(pick(misses**2 @ rule.weights, cv.best()) + NOISE_STD**2, y)
        results.append([cv.mean.min(axis=0), nested_cross_validate(sweep, x, y, folds), true])
    scores = np.hstack(results)
    own, nested, true = np.median(scores, axis=1)

    heading("3. Can the winner's score be trusted?")
    explain(
        "On {repeats} made-up data sets of {n} points, where the truth is known, choose the degree "
        "with the lowest k-fold error. Nested cross-validation makes that choice again inside each "
        "fold, so the rows that score it had no say. too_low is the share of data sets on which a "
        "score is below the true error.",
        repeats=REPEATS, n=SYNTHETIC_N,
    )
    names = (Term("winner's own score"), Term("nested score"), Term("true error"))
    lesson.table("selection", [
        {"estimate": name, "median": np.median(row), "too_low": np.mean(row < scores[2])}
        for name, row in zip(names, scores, strict=True)
    ])
    if len(degrees) == 1:
        say("With one degree there is no choice to flatter, and the two scores are the same.")
    elif own < 0.98 * min(nested, true):
        say(
            "The winner's score flatters it: the median is {own}, and the truth {true}. The "
            "lowest of several noisy scores owes something to luck.",
            own=own, true=true,
        )
        if nested >= true:
            say(
                "The nested score, {nested}, has no such luck. It errs on the safe side, since "
                "its models are chosen and trained on fewer rows.",
                nested=nested,
            )
        else:
            say("The nested score, {nested}, comes closer.", nested=nested)
    else:
        say(
            "Here choosing adds little flattery: the winner scores {own}, and the truth is {true}.",
            own=own, true=true,
        )
        if nested > 1.05 * true:
            say("Each fold trains on fewer rows than the final model, which raises the scores.")


def recommend(
    lesson: Lesson, data: Data, study: Study, cv: CrossValidation, ridge: CrossValidation
) -> None:
    x, y, degrees, folds = study
    k, error = degrees[cv.simplest_close()], float(cv.mean[cv.simplest_close()])
    heading("Recommendation for {file}", file=data.file)
    say("Use a polynomial of degree {k}, the 1-SE choice.", k=k)
    say(
        "Expect it to miss {y} by about {rmse:.3g}, in that column's units (the root of its "
        "k-fold error), for x from {low:.10g} to {high:.10g}.",
        y=data.y_name, rmse=error**0.5, low=x.min(), high=x.max(),
    )
    if len(degrees) > 1 and folds**2 * len(x) <= 2_000_000:  # beyond that it is slow to run
        rule = CrossValidation.simplest_close
        nested = nested_cross_validate(polynomials(degrees), x, y, folds, rule)
        say("Nested cross-validation, free of flattery, puts that miss at {e:.3g}.", e=nested**0.5)

    observe_more_data(x, y, k)
    observe_better_models(study, cv, ridge)
    lesson.figure("03_fit", lambda: [fit_panel(data, study, k)])


def observe_better_models(study: Study, cv: CrossValidation, ridge: CrossValidation) -> None:
    highest_possible = min(len(np.unique(study.x)) - 1, checks.MAX_DEGREE)
    # An even or odd target gains only at every second degree, so look at the top two.
    near_top = cv.simplest_close() >= max(len(study.degrees) - 2, 2)
    if near_top and cv.mean.min() > 0 and study.degrees[-1] < highest_possible:
        say(
            "The choice is among the highest degrees tried, so one above {top} may do better. "
            "Add some to DEGREES.",
            top=study.degrees[-1],
        )
    if pick(ridge.mean + ridge.se, ridge.best()) < cv.mean.min():
        say(
            "Ridge at degree {k} beat every plain polynomial tried by more than one standard "
            "error. With its best λ it misses by about {rmse:.3g}.",
            k=RIDGE_DEGREE, rmse=ridge.mean.min() ** 0.5,
        )


def observe_more_data(x: Array, y: Array, k: int) -> None:
    constant, loo = leave_one_out(x, y, [0, k])
    # With endless data, this model's error would settle between its training and held-out errors.
    gap = 1 - fit_degrees(x, y, x[:0], [k]).train[0] / loo if loo else 0.0
    if k > 0 and loo > 0.95 * constant:
        say(
            "That is hardly better than always predicting the mean, if at all. More data would "
            "help only if there is a pattern too faint to see in these rows."
        )
    elif gap > 0.1:
        say(
            "More data is likely to help: training error is {gap:.0%} below leave-one-out error, "
            "and that gap is about the most that this model could gain.",
            gap=gap,
        )
    else:
        say(
            "More data is unlikely to help this model much: training error is within {gap:.1%} "
            "of leave-one-out error.",
            gap=abs(gap),
        )


def cv_panel(
    title: str, x_label: str, x: Array, cv: CrossValidation, *others: Curve, log_x: bool = False
) -> Panel:
    # A band's lower edge may reach 0, which a log axis cannot show.
    low = np.maximum(cv.mean - cv.se, cv.mean / 10)
    curves = [
        Curve(x, cv.mean, tr("k-fold"), RED),
        Curve(x, [low, cv.mean + cv.se], tr("± one standard error"), RED, "band"),
        *others,
        Curve(x[cv.best()], [], tr("best"), PURPLE, "mark"),
        Curve(x[cv.simplest_close()], [], tr("1-SE choice"), GREEN, "mark"),
    ]
    log_y = bool(cv.mean.max() > 5 * cv.mean.min())
    limits = (None, 1e4 * cv.mean.min() if log_y and cv.mean.min() else None)
    return Panel(title, x_label, tr("mean squared error"), curves, log_x, log_y, limits)


def fit_panel(data: Data, study: Study, k: int) -> Panel:
    x, y = study.x, study.y
    grid = np.linspace(x.min(), x.max(), 300)
    curves = [
        Curve(x, y, tr("data"), GREY, "points"),
        Curve(grid, fit_degrees(x, y, grid, [k]).predictions[0], tr("fit"), RED, "line"),
    ]
    title, limits = tr("The recommended fit: degree {k}", k=k), around(y.min(), y.max(), margin=0.1)
    return Panel(title, data.x_name, data.y_name, curves, y_limits=limits)


def check_constants() -> None:
    checks.each("DEGREES", DEGREES, checks.degree)
    checks.size("FOLDS", FOLDS)
    checks.whole("SPLITS", SPLITS, 1, 10_000)
    checks.degree("RIDGE_DEGREE", RIDGE_DEGREE)
    checks.each("LAMBDAS", LAMBDAS, checks.amount)
    checks.target("TARGET", TARGET)
    checks.amount("NOISE_STD", NOISE_STD)
    checks.whole("SYNTHETIC_N", SYNTHETIC_N, 4, checks.MAX_POINTS)
    checks.whole("REPEATS", REPEATS, 1, checks.MAX_REPEATS)
    work = REPEATS * SYNTHETIC_N * min(FOLDS, SYNTHETIC_N) ** 2
    checks.workload("REPEATS × SYNTHETIC_N × FOLDS²", work, 10**9)


def main(lesson: Lesson) -> None:
    check_constants()
    data = lesson.read_data(DATA, fewest_rows=3, use_split=False)
    study = prepare(data, lesson.rng(0))
    lesson.begin()
    introduce(data, study)
    demo_lottery(lesson, study)
    cv = demo_degrees(lesson, study)
    ridge = demo_ridge(lesson, study, cv)
    demo_flattery(lesson)
    recommend(lesson, data, study, cv, ridge)


if __name__ == "__main__":
    run(main, __doc__, SEED, reads_data=True)
