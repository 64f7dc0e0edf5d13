"""Is my model short of flexibility or short of data?

Predict the water leaving a dam from the change in its level, after exercise 5 of Andrew Ng's
Machine Learning course. A line underfits, a polynomial overfits, and regularisation tames it.
As in the course, m counts training rows, and the error J is half the mean squared miss.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. DEGREE = 2. What becomes of the gap between the polynomial's two errors?
2. DEGREE = 11. There are 12 training rows. What are the two errors at λ = 0?
3. LAMBDAS = [100, 1000]. Which λ is chosen, and what is wrong with that model?
4. Add about six lines of gradient descent at the end of demo_cost, using its Phi and y.
   Start from θ = np.zeros(DEGREE + 1), and repeat θ ← θ − 0.1 × gradient(θ, Phi, y, 1).
   How many steps bring the cost within 1% of the cost of fit(Phi, y, 1)?
"""

from contextlib import suppress
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.downhill import numerical_gradient, search_downhill
from bias_variance_lessons.numerics.estimate import Estimate, margin
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import explain, heading, join, say
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from bias_variance_lessons.your_data import curve_report, remarks
from bias_variance_lessons.your_data.advice import Study, wrong_tool
from bias_variance_lessons.your_data.curve_report import as_rows
from bias_variance_lessons.your_data.row_verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    Verdict,
    average,
    is_worthwhile,
    judge,
    share,
)
from bias_variance_lessons.your_data.suspects import suspect_rows
from bias_variance_lessons.your_data.three_sets import Sets
from linear_models import Array, fit_ridge, poly_features
from plots import lesson_02 as plots

SEED = 0
DATA = "data/reservoir.csv"  # or run with --data FILE
DEGREE = 6
LAMBDAS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
STD_DDOF = 0  # 1 divides by m − 1 in the standard deviation, as MATLAB does
SUBSETS = 200  # random subsets behind each point of an averaged learning curve
REMEDY_LAMBDA = 0.01  # where the remedies start, so that λ can go down as well as up


def cost(theta: Array, Phi: Array, y: Array, lam: float) -> float:
    """Return J + (λ/2m)(θ₁² + θ₂² + …). Each row of Φ holds one x's features: 1, x, x², …"""
    misses = Phi @ theta - y
    return float((misses @ misses + lam * theta[1:] @ theta[1:]) / (2 * len(y)))


def gradient(theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Return the cost's slope along each θ: Φᵀ(Φθ − y)/m + (λ/m)[0, θ₁, θ₂, …]."""
    return np.asarray((Phi.T @ (Phi @ theta - y) + lam * np.append(0, theta[1:])) / len(y))


def fit(Phi: Array, y: Array, lam: Any) -> Array:
    """Return the θ with the lowest cost, or one for each of several λ."""
    return fit_ridge(Phi, y, lam / len(y))  # lesson 01's λ is the course's over m


def errors(sets: Sets, k: int, lam: Any, tested: Rows) -> Array:
    """Fit degree k to the training rows. Return each tested row's J. Several λ add an axis."""
    Phi, y = sets.features(k), sets.y
    theta = fit(Phi[sets.train], y[sets.train], lam)
    return without_rounding((theta @ Phi[tested].T - y[tested]) ** 2, y) / 2


def choose_lambda(sets: Sets) -> tuple[float, Estimate]:
    """Choose λ on the validation rows. Only then measure J on the test rows."""
    validation = errors(sets, DEGREE, np.array(LAMBDAS), sets.validation).mean(axis=1)
    lam = LAMBDAS[validation.argmin()]
    return lam, average(errors(sets, DEGREE, lam, sets.test), sets.groups(sets.test))


def diagnose(sets: Sets, k: int, lam: float) -> Verdict:
    """Compare the noise floor with the model's two errors, averaged over many splits."""
    train, held_out = sets.over_deals(k, lam)
    return judge(train, held_out, sets.floor, sets.groups(sets.judged))


def three_models(sets: Sets) -> list[tuple[int, float]]:
    """Return the degree and λ of the line, the polynomial, and the regularised polynomial."""
    return list(dict.fromkeys([(1, 0.0), (DEGREE, 0.0), (DEGREE, choose_lambda(sets)[0])]))


def introduce(lesson: Lesson) -> tuple[Data, Sets]:
    data = lesson.read_data(DATA, fewest_rows=4)
    checks.workload("rows × DEGREE", len(data.y) * DEGREE, 50_000_000)
    study = Study.of(data.x, data.y, data.groups, data.time)
    marks = data.split if study.groups is None and study.time is None else None
    sets = Sets(study, marks, STD_DDOF, lesson.rng(1))
    curve_report.describe_sets(data, sets, split_afresh=marks is None)
    curve_report.describe_powers(data, sets, DEGREE)
    lesson.figure("02_data", plots.three_sets, data, sets)
    lesson.figure("02_fits", plots.fits, data, sets, three_models(sets))
    return data, sets


def demo_curves(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    spaced = np.arange(1, sets.m + 1) if sets.m <= 30 else np.geomspace(1, sets.m, 20)
    sizes = sorted({round(m) for m in spaced})
    curves = {(k, lam): sets.curve(k, lam, sizes) for k, lam in three_models(sets)}
    columns: dict[str, Any] = {"m": sizes}
    for name, k in (("learning_linear", 1), ("learning_polynomial", DEGREE)):
        train, validation = curves[k, 0]
        lesson.export(name, as_rows(m=sizes, train=train, validation=validation))
        columns |= {f"k={k} train": train, f"k={k} validation": validation}
    heading("1. Learning curves")
    explain("Fit degree k to the first m training rows. Measure J there and on validation.")
    curve_report.show_errors(lesson, data, as_rows(**columns), most=7)
    say(
        "Read the gap between the two errors as m grows. If it narrows while both stay high, that "
        "is underfitting: more rows will do little. If it stays wide, that is overfitting: more "
        "rows should help."
    )
    floor = np.nanmean(sets.floor)
    say("High means well above the noise floor, the J no model removes: about {J:.3g}.", J=floor)
    if any(validation[-1] < train[-1] / 4 for train, validation in curves.values()):
        say("Validation error is far below training error: the two sets differ. Check the split.")

    bands = {model: sets.subset_curves(*model, sizes, SUBSETS, lesson.rng(6)) for model in curves}
    medians = {f"k={k},λ={lam:g}": J[1, 1] for (k, lam), J in bands.items()}  # of validation
    lesson.export("learning_subsets", as_rows(m=sizes, **medians))
    lesson.figure("02_learning_curves", plots.learning_curves, sizes, curves, sets)
    lesson.figure("02_learning_subsets", plots.learning_subsets, sizes, bands, sets)


def demo_lambda(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    chosen, test = choose_lambda(sets)
    [train], [validation] = sets.curve(DEGREE, np.array(LAMBDAS), [sets.m])
    by_lambda = as_rows(**{"lambda": LAMBDAS}, train=train, validation=validation)
    table = lesson.export("lambda", by_lambda)
    heading("2. Choosing λ for degree {k}", k=DEGREE)
    explain("With regularisation, a fit minimises the cost J + (λ/2m)(θ₁² + θ₂² + …).")
    curve_report.show_errors(lesson, data, by_lambda, most=len(LAMBDAS))
    say(
        "Validation error is lowest at λ = {lam}. Its test error, {error:.7g} ± {se} (± is how "
        "far chance may move it), is fair: the test rows had no say.",
        lam=chosen,
        error=test,
        se=format_number(test.se, 2),
    )
    if test + test.se < np.nanmean(sets.floor):
        say("That is below the noise floor, which suggests lucky test rows.")
    J = dict(zip(LAMBDAS, errors(sets, DEGREE, np.array(LAMBDAS), sets.validation), strict=True))
    leads = {lam: share(J[lam] - J[chosen], J[lam], sets.groups(sets.validation)) for lam in J}
    if tied := [lam for lam, lead in leads.items() if lam != chosen and lead <= margin(lead)]:
        say("Within validation's noise, these λ tie with it: {others}.", others=join(tied))
    if chosen == LAMBDAS[-1] or chosen == LAMBDAS[0] > 0:
        say("The chosen λ is at the end of LAMBDAS, so look further.")
    if data.x_is_date and data.time is None:
        curve_report.give_forward_error(data, sets.forward_error(DEGREE, chosen, lesson.rng(3)))
    lesson.export("final", [{"degree": DEGREE, "lambda": chosen, "test": test, "test_se": test.se}])
    lesson.figure("02_lambda", plots.validation_curve, table, chosen, DEGREE, sets)


def demo_diagnosis(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    models = three_models(sets)
    starts = [(1, REMEDY_LAMBDA), (DEGREE, REMEDY_LAMBDA)]  # the next demo's, for the export
    found = {model: diagnose(sets, *model) for model in dict.fromkeys(models + starts)}
    table = lesson.export(
        "diagnosis",
        [
            {"degree": k, "lambda": lam} | v._asdict() | {"bias_se": v.bias.se, "gap_se": v.gap.se}
            for (k, lam), v in found.items()
        ],
    )
    heading("3. The diagnosis")
    explain(
        "One split is partly luck. So split the training and validation rows again, many times, "
        "and average J on the rows trained on, and on those held out."
    )
    columns = ["degree", "lambda", "floor", "train", "held_out", "diagnosis"]
    lesson.show(table.rows[: len(models)], columns, {"held_out": 2})
    say(
        "High bias (underfitting): over 15% of train lies above the floor. High variance "
        "(overfitting): held_out is over twice train. Near a limit: unclear."
    )
    first = {lam: errors(sets, k, lam, sets.validation).mean() for k, lam in models if k == DEGREE}
    if kinder := [lam for lam in first if found[DEGREE, lam].held_out > 1.5 * first[lam] > 0]:
        say(
            "Our first split was kinder to degree {k}: only {errors}.",
            k=DEGREE,
            errors=join(f"{first[lam]:.3g} (λ = {lam:g})" for lam in kinder),
        )
    if data.time is not None:
        say("Tested on later rows, the gap also holds any drift, which more rows may not cure.")
    if len(suspects := suspect_rows(data.x, data.y)):
        remarks.name_suspects(data, suspects)
        with suppress(InputError):  # the other rows may be constant
            rest = sets.without(suspects, lesson.rng(1))
            faults = [diagnose(rest, k, 0).diagnosis for k in (1, DEGREE)]
            curve_report.answer_without_suspects(faults, *choose_lambda(rest))
    elif reason := wrong_tool(sets.study, range(max(DEGREE, 10) + 1), lesson.rng(4)):
        remarks.warn_of_wrong_tool(data, reason)
    remarks.mention_other_columns(data)


def try_remedies(lesson: Lesson, sets: Sets, k: int, fault: str) -> list[dict[str, Any]]:
    """Make one change at a time. Endorse those that suit the fault and help beyond their noise."""
    lam, fewer = REMEDY_LAMBDA, 2 * sets.m // 3

    def score(k: int, lam: float) -> tuple[float, Array]:  # on the first split, and over many
        return errors(sets, k, lam, sets.validation).mean(), sets.over_deals(k, lam)[1]

    _, (_, [median]), _ = sets.subset_curves(k, lam, [fewer], SUBSETS, lesson.rng(7))
    now, smaller = score(k, lam), (median, sets.over_deals(k, lam, part=2 / 3)[1])
    rows = []
    for remedy, cures, change, (before, old), (after, new) in [
        (Term("more data"), HIGH_VARIANCE, f"m={fewer}→{sets.m}", smaller, now),
        (Term("more features"), HIGH_BIAS, f"k={k}→{k + 2}", now, score(k + 2, lam)),
        (Term("fewer features"), HIGH_VARIANCE, f"k={k}→{k // 2}", now, score(k // 2, lam)),
        (Term("more λ"), HIGH_VARIANCE, f"λ={lam:g}→{lam * 100:g}", now, score(k, lam * 100)),
        (Term("less λ"), HIGH_BIAS, f"λ={lam:g}→{lam / 100:g}", now, score(k, lam / 100)),
    ]:
        gain = share(old - new, old, sets.groups(sets.judged))
        promising = fault in (cures, BOTH) and is_worthwhile(gain)
        rows.append(
            {
                "k": k,
                "remedy": remedy,
                "change": change,
                "before": before,
                "after": after,
                "gain": gain,
                "gain_se": gain.se,
                "endorsed": int(promising and after < before),
                "doubtful": int(promising and after >= before),
            }
        )
    return rows


def demo_remedies(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    _, sets = rows
    faults = {k: diagnose(sets, k, REMEDY_LAMBDA).diagnosis for k in sorted({1, DEGREE})}
    trials = {k: try_remedies(lesson, sets, k, fault) for k, fault in faults.items()}
    lesson.export("remedies", [row for group in trials.values() for row in group])
    heading("4. From symptom to remedy")
    lesson.show(
        as_rows(
            symptom=[Term("both errors high"), Term("a wide gap")],
            fault=[HIGH_BIAS, HIGH_VARIANCE],
            remedy=[Term("more features, less λ"), Term("more data, fewer features, more λ")],
        )
    )
    say(
        "Features are powers of x. A gain is the share of held_out that a change removes. More "
        "data goes from two thirds of the rows to all; more still may gain less."
    )
    curve_report.show_gains(lesson, trials)
    for k, fault in faults.items():
        curve_report.advise(k, REMEDY_LAMBDA, fault, trials[k])


def demo_cost(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    _, sets = rows
    x, y = sets.x[sets.train], sets.y[sets.train]
    line, theta = poly_features(x, 1), np.ones(2)
    level, slope = fit(poly_features(x - x.mean(), 1), y, 0)  # centred, in case x is far from 0
    heading("5. How a fit is found")
    explain(
        "So far algebra found θ. SciPy's search TNC follows the gradient, the cost's slope, "
        "downhill, and may stop short. For a line at θ = [1, 1] and λ = 1, the cost is {cost:.9g}. "
        "Nudging θ checks the gradient. Both fits use λ = 0.",
        cost=cost(theta, line, y, 1),
    )
    columns: dict[str, Any] = {
        "gradient": gradient(theta, line, y, 1),
        "numerical": numerical_gradient(cost, theta, line, y, 1),
        "fit_tnc": search_downhill(cost, gradient, line, y),
        "fit_exact": [level - slope * x.mean(), slope],
    }
    lesson.table("line", as_rows(theta=[0, 1], **columns), digits=dict.fromkeys(columns, 8))

    Phi = sets.features(DEGREE)[sets.train]
    [[lowest], _] = sets.curve(DEGREE, 0, [sets.m])
    overflows = DEGREE * np.abs(np.log10(np.abs(x).max())) >= 100
    versions = ({} if overflows else {"raw": poly_features(x, DEGREE)}) | {"standardised": Phi}
    reached = [cost(search_downhill(cost, gradient, P, y), P, y, 0) for P in versions.values()]
    lesson.export(
        "scaling",
        as_rows(
            features=versions,
            condition=map(np.linalg.cond, versions.values()),
            train_tnc=reached,
            train_exact=[lowest] * len(versions),
        ),
    )
    say(
        "Degree {k}'s lowest J is {lowest:.4g}. With each power of x scaled to mean 0 and standard "
        "deviation 1, TNC reaches {scaled:.4g}.",
        k=DEGREE,
        lowest=lowest,
        scaled=reached[-1],
    )
    if reached[0] > 1.1 * reached[-1] + 1e-6 * y.var():
        say("Scaling matters: on the raw powers, TNC stops at {raw:.4g}.", raw=reached[0])


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_curves, demo_lambda, demo_diagnosis, demo_remedies, demo_cost],
        DEGREE=checks.whole(1, checks.MAX_DEGREE),
        STD_DDOF=checks.whole(0, 1),
        SUBSETS=checks.whole(1, 10_000),
        REMEDY_LAMBDA=checks.positive,
    )
