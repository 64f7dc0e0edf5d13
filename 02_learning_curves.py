"""Is my model short of flexibility or short of data?

Predict the water leaving a dam from the change in its level, after exercise 5 of Andrew Ng's
Machine Learning course. A line underfits, a polynomial overfits, and regularisation cures it.
As in the course, m counts training rows and the error is J = SSE/(2m).

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. DEGREE = 2. What becomes of the gap between the polynomial's two errors?
2. DEGREE = 11. There are 12 training rows. What are the two errors at λ = 0?
3. LAMBDAS = [100, 1000]. Which λ is chosen, and what is wrong with that model?
4. In five to ten lines, fit degree 6 at λ = 1 by gradient descent: start from θ = 0, and repeat
   θ ← θ − 0.1 × gradient. How many steps bring the cost within 1% of the exact fit's?
"""

from contextlib import suppress
from typing import Any

from support import checks, remarks
from support.datafile import Data
from support.digits import format_number
from support.lesson import Lesson, run
from support.text import explain, heading, join, say

import numpy as np

from advice import Study, wrong_tool
from linear_models import Array, fit_ridge, poly_features
from numerics.downhill import numerical_gradient, search_downhill
from numerics.errors import InputError, Term
from numerics.estimate import Estimate, margin
from numerics.rounding import without_rounding
from plots import lesson_02 as plots
from splitting import Rows
from suspects import suspect_rows
from three_sets import Sets
from verdict import BOTH, HIGH_BIAS, HIGH_VARIANCE, Verdict, average, is_worthwhile, judge, share

SEED = 0
DATA = "data/reservoir.csv"  # or run with --data FILE
DEGREE = 6
LAMBDAS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
STD_DDOF = 0  # 1 divides by m − 1 in the standard deviation, as MATLAB does
SUBSETS = 200  # random subsets behind each point of an averaged learning curve
REMEDY_LAMBDA = 0.01  # where the remedies start, so that λ can go down as well as up


def cost(theta: Array, Phi: Array, y: Array, lam: float) -> float:
    """Return J + (λ/2m)‖θ₁:‖², where J = ‖Φθ − y‖²/(2m)."""
    misses = Phi @ theta - y
    return float((misses @ misses + lam * theta[1:] @ theta[1:]) / (2 * len(y)))


def gradient(theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Return the cost's gradient, Φᵀ(Φθ − y)/m + (λ/m)[0, θ₁:]."""
    return np.asarray((Phi.T @ (Phi @ theta - y) + lam * np.append(0, theta[1:])) / len(y))


def errors(sets: Sets, k: int, lam: Any, tested: Rows) -> Array:
    """Fit degree k to the training rows. Return each tested row's J. Several λ add an axis."""
    Phi, y = sets.features(k), sets.y
    theta = fit_ridge(Phi[sets.train], y[sets.train], lam / sets.m)  # its λ is the course's over m
    return without_rounding((theta @ Phi[tested].T - y[tested]) ** 2, y) / 2


def choose_lambda(sets: Sets) -> tuple[float, Estimate]:
    """Choose λ on the validation rows. Only then, and only once, measure J on the test rows."""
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
    data.describe()
    if marks is None:
        remarks.describe_splits(data, study.tied)
    if marks is not data.split:
        say("The file's own split may not respect that, so it is not used.")
    say(
        "{train} training rows fit the models, {validation} validation rows compare them, and "
        "{test} rows test the final choice. The error J is half the mean squared miss.",
        train=sets.m, validation=len(sets.validation), test=len(sets.test),
    )
    if unused := len(data.y) - sets.m - len(sets.validation) - len(sets.test):
        say("{count} rows are left out: their group belongs to another time's set.", count=unused)
    lesson.figure("02_data", plots.three_sets, data, sets)
    return data, sets


def demo_cost(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    x, y = sets.x[sets.train], sets.y[sets.train]
    Phi, theta = poly_features(x, 1), np.ones(2)
    level, slope = fit_ridge(poly_features(x - x.mean(), 1), y, 0)
    line = {
        "gradient": gradient(theta, Phi, y, 1),
        "numerical": numerical_gradient(cost, theta, Phi, y, 1),
        "fit_tnc": search_downhill(cost, gradient, Phi, y),
        "fit_exact": np.array([level - slope * x.mean(), slope]),
    }
    heading("1. The cost, and how to minimise it")
    explain(
        "Training on m rows minimises the cost J + (λ/2m)(θ₁² + θ₂² + …). That penalty is "
        "regularisation. For the line θ₀ + θ₁x at θ = [1, 1] and λ = 1, the cost is {cost:.9g}. "
        "Here is its gradient, by formula and numerically, and the best θ at λ = 0, by the "
        "downhill search TNC and by algebra.",
        cost=cost(theta, Phi, y, 1),
    )
    by_theta = [{"theta": i} | {name: values[i] for name, values in line.items()} for i in (0, 1)]
    lesson.table("line", by_theta, digits=dict.fromkeys(line, 8))

    versions = {"standardised": sets.features(DEGREE)[sets.train]}
    if DEGREE * np.abs(np.log10(np.abs(x).max())) < 100:  # else the raw powers overflow
        versions = {"raw": poly_features(x, DEGREE)} | versions
    exact = errors(sets, DEGREE, 0, sets.train).mean()
    scaling = lesson.export("scaling", [
        {"features": name, "condition": np.linalg.cond(Phi)}
        | {"train_tnc": cost(search_downhill(cost, gradient, Phi, y), Phi, y, 0)}
        | {"train_exact": exact}
        for name, Phi in versions.items()
    ])
    raw, scaled = scaling["train_tnc"][[0, -1]]
    say(
        "Degree {k} uses powers of x, each standardised to mean 0 and standard deviation 1. Its "
        "lowest J is {exact:.4g}, and TNC reaches {scaled:.4g}.",
        k=DEGREE, exact=exact, scaled=scaled,
    )
    if raw > 1.1 * scaled + 1e-6 * y.var():
        say("Scaling matters: on the raw powers, TNC stops at {raw:.4g}.", raw=raw)
    if origin := sets.origin(DEGREE):
        say("Powers of this x look alike, so x is measured from {x}.", x=data.format_x(origin))
    if (count := len(np.unique(x))) <= DEGREE:
        say("Only {count} distinct x cannot fix this degree: the shortest θ is used.", count=count)
    elif scaling["condition"][-1] > 1e13:
        say("Even standardised, these powers are too alike for 16 digits: λ = 0 is approximate.")


def demo_curves(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    _, sets = rows
    spaced = np.arange(1, sets.m + 1) if sets.m <= 30 else np.geomspace(1, sets.m, 20)
    sizes = sorted({round(m) for m in spaced})
    curves = {model: sets.curve(*model, sizes) for model in three_models(sets)}
    heading("2. Learning curves")
    explain("Fit degree k to the first m rows, at λ = 0. Measure J there, and on validation.")
    shown: list[dict[str, Any]] = [{"m": m} for m in sizes]
    for name, k in (("learning_linear", 1), ("learning_polynomial", DEGREE)):
        points = list(zip(sizes, *curves[k, 0], strict=True))
        lesson.export(name, [{"m": m, "train": a, "validation": b} for m, a, b in points])
        for row, (_m, a, b) in zip(shown, points, strict=True):
            row |= {f"k={k} train": a, f"k={k} validation": b}
    every = 1 if len(sizes) <= 12 else 3
    lesson.show([shown[0], *shown[:0:-every][::-1]], digits=dict.fromkeys(shown[0], 4))
    say(
        "Read the gap between the two errors. If it closes while both stay high, the model is "
        "underfitting, and more rows will do little. If it stays wide, it is overfitting its "
        "own rows' noise, and more rows will help."
    )
    if any(validation < train / 4 for train, validation in (J[:, -1] for J in curves.values())):
        say("Validation error is far below training error: the two sets differ. Check the split.")

    bands = {model: sets.subset_curves(*model, sizes, SUBSETS, lesson.rng(6)) for model in curves}
    lesson.export("learning_subsets", [
        {"m": m} | {f"k={k},λ={lam:g}": J[1, 1, i] for (k, lam), J in bands.items()}
        for i, m in enumerate(sizes)
    ])
    lesson.figure("02_learning_curves", plots.learning_curves, sizes, curves, sets)
    lesson.figure("02_learning_subsets", plots.learning_subsets, sizes, bands, sets)


def demo_lambda(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    chosen, test = choose_lambda(sets)
    [train], [validation] = sets.curve(DEGREE, np.array(LAMBDAS), [sets.m])
    heading("3. Regularisation: choosing λ for degree {k}", k=DEGREE)
    table = lesson.table("lambda", [
        {"lambda": lam, "train": a, "validation": b}
        for lam, a, b in zip(LAMBDAS, train, validation, strict=True)
    ], digits={"train": 7, "validation": 7})
    say(
        "Validation error is lowest at λ = {lam}. That model's test error is {error:.7g} ± "
        "{se} (one standard error). It is fair, as the test rows had no part in the choice.",
        lam=chosen, error=test, se=format_number(test.se, 2),
    )
    J = dict(zip(LAMBDAS, errors(sets, DEGREE, np.array(LAMBDAS), sets.validation), strict=True))
    best, groups = J.pop(chosen), sets.groups(sets.validation)
    leads = {lam: share(other - best, other, groups) for lam, other in J.items()}
    if tied := [lam for lam, lead in leads.items() if lead <= margin(lead)]:
        say("Within their noise, these λ tie with it: {others}.", others=join(tied))
    if chosen == LAMBDAS[-1] or chosen == LAMBDAS[0] > 0:
        say("The chosen λ is at the end of LAMBDAS, so look further.")
    if data.x_is_date and data.time is None:
        say(
            "That is for dates among the known ones. Trained on the past and tested on what "
            "follows, its error is {error}. To choose for forecasting, add --time {x}.",
            error=sets.forward_error(DEGREE, chosen, lesson.rng(3)), x=data.x_name,
        )
    lesson.export("final", [{"degree": DEGREE, "lambda": chosen, "test": test, "test_se": test.se}])
    lesson.figure("02_lambda", plots.validation_curve, table, chosen, DEGREE, sets)
    lesson.figure("02_fits", plots.fits, data, sets, three_models(sets))


def demo_diagnosis(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    data, sets = rows
    models = three_models(sets)
    starts = [(1, REMEDY_LAMBDA), (DEGREE, REMEDY_LAMBDA)]  # the next demo's, for the export
    found = {model: diagnose(sets, *model) for model in dict.fromkeys(models + starts)}
    table = lesson.export("diagnosis", [
        {"degree": k, "lambda": lam} | v._asdict() | {"bias_se": v.bias.se, "gap_se": v.gap.se}
        for (k, lam), v in found.items()
    ])
    heading("4. The diagnosis")
    explain(
        "One split is partly luck, so split the training and validation rows again, many times, "
        "and average, wild fits included. The floor estimates the noise."
    )
    columns = ["degree", "lambda", "floor", "train", "held_out", "diagnosis"]
    lesson.show(table.rows[: len(models)], columns, {"held_out": 2})
    say(
        "High bias: over 15% of the training error lies above the floor, where a better "
        "model could remove it. High variance: the gap is over half of the held-out error. A case "
        "within its standard error of either limit is unclear."
    )
    if data.time is not None:
        say("Tested on later rows, the gap also holds any drift, which more rows may not cure.")
    if len(suspects := suspect_rows(data.x, data.y)):
        remarks.name_suspects(data, suspects)
        with suppress(InputError):  # the other rows may be constant
            rest = sets.without(suspects, lesson.rng(1))
            lam, test = choose_lambda(rest)
            say(
                "Without them, the line's diagnosis is {line}, and the polynomial's is {other}. "
                "λ = {lam} is chosen, with a test error of {error} ± {se}.",
                line=diagnose(rest, 1, 0).diagnosis, other=diagnose(rest, DEGREE, 0).diagnosis,
                lam=lam, error=test, se=format_number(test.se, 2),
            )
    elif reason := wrong_tool(sets.study, range(max(DEGREE, 10) + 1), lesson.rng(4)):
        remarks.warn_of_wrong_tool(data, reason)
    remarks.mention_other_columns(data)


def try_remedies(lesson: Lesson, sets: Sets, k: int, fault: str) -> list[dict[str, Any]]:
    """Make one change at a time. Endorse those that suit the fault and help beyond their noise."""
    lam, fewer = REMEDY_LAMBDA, 2 * sets.m // 3

    def score(k: int, lam: float) -> tuple[float, Array]:  # on this split, and over many
        return errors(sets, k, lam, sets.validation).mean(), sets.over_deals(k, lam)[1]

    subsets = sets.subset_curves(k, lam, [fewer], SUBSETS, lesson.rng(7))
    now, smaller = score(k, lam), (subsets[1, 1, 0], sets.over_deals(k, lam, part=2 / 3)[1])
    rows = []
    for remedy, cures, change, (before, old), (after, new) in [
        (Term("more data"), HIGH_VARIANCE, f"m={fewer}→{sets.m}", smaller, now),
        (Term("more features"), HIGH_BIAS, f"k={k}→{k + 2}", now, score(k + 2, lam)),
        (Term("fewer features"), HIGH_VARIANCE, f"k={k}→{k // 2}", now, score(k // 2, lam)),
        (Term("more λ"), HIGH_VARIANCE, f"λ={lam:g}→{lam * 100:g}", now, score(k, lam * 100)),
        (Term("less λ"), HIGH_BIAS, f"λ={lam:g}→{lam / 100:g}", now, score(k, lam / 100)),
    ]:
        gain = share(old - new, old, sets.groups(sets.judged))
        endorsed = fault in (cures, BOTH) and is_worthwhile(gain) and after < before
        rows.append(
            {"k": k, "remedy": remedy, "change": change, "before": before, "after": after}
            | {"gain": gain, "gain_se": gain.se, "endorsed": int(endorsed)}
        )
    return rows


def demo_remedies(lesson: Lesson, rows: tuple[Data, Sets]) -> None:
    _, sets = rows
    faults = {k: diagnose(sets, k, REMEDY_LAMBDA).diagnosis for k in sorted({1, DEGREE})}
    trials = {k: try_remedies(lesson, sets, k, fault) for k, fault in faults.items()}
    heading("5. From symptom to remedy")
    lesson.show([dict(zip(("symptom", "fault", "remedy"), cells, strict=True)) for cells in [
        (Term("both errors high"), HIGH_BIAS, Term("more features, less λ")),
        (Term("a wide gap"), HIGH_VARIANCE, Term("more data, fewer features, more λ")),
    ]])
    say(
        "A change's gain is the share of the held-out error that it removes. No rows are left to "
        "add, so more data shows what the last third gave. Further rows tend to give less."
    )
    changes = [row for group in trials.values() for row in group]
    lesson.table("remedies", changes, ["k", "remedy", "change", "gain", "gain_se"], {"gain": 2})
    for k, fault in faults.items():
        model = {"k": k, "lam": REMEDY_LAMBDA, "fault": fault}
        if helpful := join(row["remedy"] for row in trials[k] if row["endorsed"]):
            say("Degree {k}, λ = {lam}: {fault}. Try {remedies}.", remedies=helpful, **model)
        elif fault in (HIGH_BIAS, HIGH_VARIANCE, BOTH):
            say("Degree {k}, λ = {lam}: {fault}. None of its remedies clearly helps here.", **model)
        else:
            say("Degree {k}, λ = {lam}: {fault}. These rows call for no remedy.", **model)


if __name__ == "__main__":
    run(
        globals(), introduce, [demo_cost, demo_curves, demo_lambda, demo_diagnosis, demo_remedies],
        DEGREE=checks.whole(1, checks.MAX_DEGREE), STD_DDOF=checks.whole(0, 1),
        SUBSETS=checks.whole(1, 10_000), REMEDY_LAMBDA=checks.positive,
    )
