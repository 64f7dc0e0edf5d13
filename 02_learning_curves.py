"""Is my model short of flexibility or short of data?

Predict the water leaving a dam from the change in its level, after exercise 5 of Andrew Ng's
Machine Learning course. Diagnose each model from its errors, then choose λ on a validation set.
As in the course, m counts training rows and the error is J = SSE/(2m).

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. DEGREE = 2. What is the polynomial's diagnosis now?
2. DEGREE = 11. There are 12 training rows. What are the two errors at λ = 0?
3. LAMBDAS = [100, 1000]. Which λ is chosen, and what is wrong with that model?
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from diagnosis import FACTOR, NOISE_DEGREES, Diagnosis, noise_floor
from linear_models import Array, fit_ridge, mean_squared_error, poly_features, predict, standardise
from resampling import Errors, learning_curve, random_subsets, validation_curve, without_rounding
from support import checks
from support.charts import BLACK, BLUE, GREEN, GREY, RED, Curve, Panel, around
from support.datafile import SPLITS, Data
from support.lesson import Lesson, run
from support.text import InputError, Term, explain, heading, join, say, tr
from sweeps import centred_powers

SEED = 0
DATA = "data/reservoir.csv"  # or run with --data FILE
DEGREE = 6
LAMBDAS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
STD_DDOF = 0  # 1 divides by m − 1 in the standard deviation, as MATLAB does
SUBSETS = 200  # random subsets behind each point of an averaged learning curve
REMEDY_LAMBDA = 0.01  # where the remedies start, so that λ can go down as well as up


class Rows(NamedTuple):
    x: Array
    y: Array


class Sets(NamedTuple):
    train: Rows
    validation: Rows
    test: Rows


class Trial(NamedTuple):
    """The validation error of degree k before and after one change."""

    k: int
    remedy: str
    change: str
    before: float
    after: float


# The course's cost, and its link to lesson 01 -----------------------------------------------------


def cost(theta: Array, Phi: Array, y: Array, lam: float) -> float:
    """Return J + (λ/2m)‖θ₁:‖², where J = ‖Φθ − y‖²/(2m)."""
    misses = Phi @ theta - y
    return float((misses @ misses + lam * theta[1:] @ theta[1:]) / (2 * len(y)))


def gradient(theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Return the cost's gradient, Φᵀ(Φθ − y)/m + (λ/m)[0, θ₁:]."""
    return np.asarray((Phi.T @ (Phi @ theta - y) + lam * np.append(0, theta[1:])) / len(y))


def ridge_lambda(lam: float, m: int) -> float:
    """Convert the course's λ to lesson 01's, which the helpers use."""
    return lam / m


def as_cost(mse: ArrayLike) -> Array:
    """Convert the helpers' mean squared error to the course's J."""
    return np.asarray(np.divide(mse, 2))


# Models -------------------------------------------------------------------------------------------


class Model(NamedTuple):
    """A polynomial of some degree with the course's penalty λ."""

    sets: Sets
    degree: int
    lam: float = 0

    def features(self, x: Array) -> Array:
        """Return powers of x, standardised with the training set's statistics only."""
        training = self.sets.train.x
        origin = origin_for(training, self.degree)
        powers, seen = (centred_powers(v, training, origin, self.degree) for v in (x, training))
        return standardise(powers, seen, STD_DDOF)

    def predict(self, x: Array) -> Array:
        train = self.sets.train
        lam = ridge_lambda(self.lam, len(train.y))
        return predict(self.features(x), fit_ridge(self.features(train.x), train.y, lam))

    def error(self, rows: Rows) -> float:
        """Return J, which never includes the penalty."""
        mse = mean_squared_error(self.predict(rows.x), rows.y)
        return float(as_cost(without_rounding(mse, self.sets.train.y)))

    def curve(self, sizes: Sequence[int]) -> Errors:
        """Return J after training on the first m rows, for each size m."""
        return self._learn(self.features(self.sets.train.x), self.sets.train.y, sizes)

    def subset_curves(self, sizes: Sequence[int], rng: np.random.Generator) -> Errors:
        """Return J's quartiles (3, sizes) over random subsets of the training rows."""
        Phi, y = self.features(self.sets.train.x), self.sets.train.y
        count = min(SUBSETS, max(5, 1_000_000 // len(y)))  # large subsets hardly differ
        batches = random_subsets(len(y), max(sizes), count, rng)
        errors = np.concatenate([self._learn(Phi[b], y[b], sizes) for b in batches], axis=-1)
        return Errors(*np.percentile(errors, [25, 50, 75], axis=-1).swapaxes(0, 1))

    def _learn(self, Phi: Array, y: Array, sizes: Sequence[int]) -> Errors:
        x_val, y_val = self.sets.validation
        errors = learning_curve(
            Phi, y, self.features(x_val), y_val, sizes, lambda m: ridge_lambda(self.lam, m)
        )
        return Errors(*as_cost(errors))

    def title(self) -> str:
        return tr("Degree {k}, λ = {lam}", k=self.degree, lam=float(self.lam))


def origin_for(x: Array, degree: int) -> float:
    """Measure x from 0, as the course does, unless its powers would be too alike, as years' are."""
    far_from_zero = np.abs(x).min() > np.ptp(x)
    one_sided = x.min() * x.max() >= 0
    return float(x.mean()) if far_from_zero or (one_sided and degree > 10) else 0.0


def curve_sizes(sets: Sets) -> list[int]:
    """Return every size from 2 up, or a spaced selection if there are many."""
    m = len(sets.train.y)
    sizes = np.arange(2, m + 1) if m <= 30 else np.geomspace(2, m, 20).round()
    return sorted(set(map(int, sizes)))


def diagnose(model: Model, floor: float) -> None:
    found = Diagnosis(model.error(model.sets.train), model.error(model.sets.validation), floor)
    say(
        "{model}: training error {train}, validation error {validation}, noise floor {floor}.",
        model=model.title(), **found._asdict(),
    )
    if found.high_bias and found.high_variance:
        say("Diagnosis: both high bias and high variance.")
    elif found.high_bias:
        say("Diagnosis: high bias. The model cannot fit even the data that it has seen.")
    elif found.high_variance:
        say("Diagnosis: high variance. What the model learnt does not carry over to new data.")
    else:
        say("Diagnosis: neither. No error stands out by the rule's factor of {f}.", f=FACTOR)


def show_curve(lesson: Lesson, name: str, model: Model) -> None:
    sizes = curve_sizes(model.sets)
    rows = zip(sizes, *model.curve(sizes), strict=True)
    lesson.table(name, [{"m": m, "train": a, "validation": b} for m, a, b in rows])


def minimise(Phi: Array, y: Array) -> Array:
    """Search for the unpenalised fit with an iterative optimiser, from θ = 1."""
    from scipy.optimize import minimize  # slow to import, so not at the top

    with np.errstate(all="ignore"):  # unscaled powers may overflow, which is the lesson
        found = minimize(cost, np.ones(Phi.shape[1]), (Phi, y, 0.0), method="TNC", jac=gradient)
    return np.asarray(found.x)


# The steps ----------------------------------------------------------------------------------------


def load_sets(data: Data, rng: np.random.Generator) -> Sets:
    if data.split is None:
        n = len(data.x)
        parts = np.split(rng.permutation(n), [round(0.6 * n), round(0.8 * n)])
    else:
        parts = [np.flatnonzero(data.split == i) for i in range(len(SPLITS))]
    sets = Sets(*(Rows(data.x[part], data.y[part]) for part in parts))
    if len(sets.train.x) < 2 or not len(sets.validation.x) or not len(sets.test.x):
        raise InputError(
            "{file} has too few rows in a split: mark at least 2 train, 1 validation and 1 test.",
            file=data.file,
        )
    for name, values in ((data.x_name, sets.train.x), (data.y_name, sets.train.y)):
        if np.ptp(values) == 0:
            raise InputError(
                "{column} is constant in the training rows, so there is nothing to learn.",
                column=name,
            )
    reach = np.ptp(data.x) / np.ptp(sets.train.x)
    if (DEGREE + 2) * np.log10(reach) > 60:
        raise InputError(
            "Some x lie so far outside the training rows that their powers would overflow. "
            "Remove those rows, or lower DEGREE."
        )
    return sets


def step_data(data: Data, sets: Sets) -> None:
    heading("1. Three sets")
    data.describe()
    if data.split is None:
        say("The rows were shuffled by the seed and split 60/20/20.")
    say(
        "Rows: {train} for training, to fit the models; {validation} for validation, to compare "
        "them; and {test} for a test of the final choice.",
        **{name: len(rows.x) for name, rows in sets._asdict().items()},
    )
    if len(sets.validation.x) < 10:
        say("With so few validation rows, chance will sway the diagnoses and the choice of λ.")


def step_cost(lesson: Lesson, sets: Sets) -> None:
    heading("2. The cost, its gradient and a straight line")
    explain(
        "With m training rows, the error J is the sum of squared misses over 2m: half of lesson "
        "01's mean squared error. Training minimises the cost J + (λ/2m)(θ₁² + θ₂² + …), which "
        "spares the intercept θ₀. So this λ is m times lesson 01's."
    )
    explain(
        "For the line θ₀ + θ₁x: the cost's gradient by formula and by differences, then the best θ "
        "as found by TNC, an optimiser that walks downhill, and by exact algebra."
    )
    x, y = sets.train
    Phi, theta, lam = poly_features(x, 1), np.ones(2), 1.0
    formula = gradient(theta, Phi, y, lam)
    # The cost is quadratic, so central differences are exact, and wide steps lose fewest digits.
    steps = np.diag((1 + np.abs(Phi @ theta - y).max()) / np.abs(Phi).max(axis=0))
    rises = [cost(theta + h, Phi, y, lam) - cost(theta - h, Phi, y, lam) for h in steps]
    numerical = rises / (2 * steps.diagonal())
    exact = fit_ridge(poly_features(x - x.mean(), 1), y, 0)
    exact[0] -= exact[1] * x.mean()
    found = minimise(Phi, y)
    columns = {"gradient": formula, "numerical": numerical, "fit_tnc": found, "fit_exact": exact}
    rows = [{"theta": i, **{name: v[i] for name, v in columns.items()}} for i in range(2)]
    lesson.table("line", rows, digits=8)

    say("At θ = [1, 1] and λ = 1 the cost is {cost:.9g}.", cost=cost(theta, Phi, y, lam))
    if np.linalg.norm(formula - numerical) <= 1e-6 * np.linalg.norm(formula):
        say("There, the gradient's formula agrees with the slope measured numerically.")
    else:
        say("There, the gradient's formula and the slope measured numerically differ.")
    if cost(found, Phi, y, 0) - cost(exact, Phi, y, 0) <= 1e-6 * y.var():
        say("At λ = 0 the optimiser TNC, following the gradient, finds the exact line.")
    else:
        say("At λ = 0 the optimiser TNC stops short of the exact line. Later steps solve exactly.")


def step_line(lesson: Lesson, line: Model, floor: float) -> None:
    heading("3. The line's learning curve")
    explain(
        "Train on the first m rows, and measure J on those rows and on the validation set. To "
        "diagnose, compare with the noise floor: the lowest error that a polynomial of degree up "
        "to {top} reaches on training and validation rows left out one at a time. High bias: "
        "training error is over {f} times the floor. High variance: validation error is over {f} "
        "times the floor and the training error.",
        f=FACTOR, top=max(NOISE_DEGREES),
    )
    show_curve(lesson, "learning_linear", line)
    diagnose(line, floor)


def step_scaling(lesson: Lesson, free: Model) -> None:
    heading("4. A polynomial of degree {k}", k=DEGREE)
    explain(
        "Each power of x is standardised to mean 0 and standard deviation 1 on the training set. "
        "The condition number is high if features differ in size or look alike, which hampers an "
        "optimiser. Both versions have the same lowest J, train_exact."
    )
    x, y = free.sets.train
    exact = free.error(free.sets.train)
    versions = {"standardised": free.features(x)}
    if DEGREE * np.abs(np.log10(np.abs(x).max())) < 100:  # else the raw powers overflow
        versions = {"raw": poly_features(x, DEGREE), **versions}
    conditions = {name: float(np.linalg.cond(Phi)) for name, Phi in versions.items()}
    reached = {name: cost(minimise(Phi, y), Phi, y, 0) for name, Phi in versions.items()}
    lesson.table("scaling", [
        {"features": name, "condition": conditions[name], "train_tnc": J, "train_exact": exact}
        for name, J in reached.items()
    ])

    if "raw" not in versions:
        say("The raw powers of this x are too large or too small to work with.")
    elif reached["raw"] > 1.1 * reached["standardised"] + 1e-6 * y.var():
        say(
            "Scaling matters: TNC gets down to J = {scaled} with it, and only to {raw} without.",
            scaled=reached["standardised"], raw=reached["raw"],
        )
    if np.inf in conditions.values():
        say("A condition number of ∞ means that some features cannot be told apart at all.")
    if origin := origin_for(x, DEGREE):
        say("Powers of this x are nearly alike, so x is first measured from {mean}.", mean=origin)
    if (distinct := len(np.unique(x))) <= DEGREE:
        say(
            "The training set has only {count} distinct x, too few to fix degree {k}. Of the "
            "equally good fits at λ = 0, the one with the shortest θ is used.",
            count=distinct, k=DEGREE,
        )
    elif conditions["standardised"] > 1e13:
        say("Even standardised, these powers are too alike for 16 digits: λ = 0 is approximate.")


def step_polynomial(lesson: Lesson, free: Model, floor: float) -> None:
    explain("Its learning curve at λ = 0:")
    show_curve(lesson, "learning_polynomial", free)
    diagnose(free, floor)


def step_choose(lesson: Lesson, free: Model, floor: float) -> Model:
    heading("5. Choosing λ")
    (x, y), (x_val, y_val), test = free.sets
    lambdas = sorted(set(map(float, LAMBDAS)))
    converted = [ridge_lambda(lam, len(y)) for lam in lambdas]
    mse = validation_curve(free.features(x), y, free.features(x_val), y_val, converted)
    errors = Errors(*as_cost(mse))
    rows = zip(lambdas, *errors, strict=True)
    table = [{"lambda": lam, "train": a, "validation": b} for lam, a, b in rows]
    lesson.table("lambda", table, digits=7)

    chosen = free._replace(lam=lambdas[errors.validation.argmin()])
    say("The validation error is lowest at λ = {lam}.", lam=chosen.lam)
    diagnose(chosen, floor)
    test_error = chosen.error(test)
    say(
        "Its test error is {error:.7g}. The test set took no part in the choice, so this "
        "estimate is fair.",
        error=test_error,
    )
    if test_error < floor:
        say("It is below the noise floor, which can happen because both are only estimates.")
    lesson.export("final", [{"degree": DEGREE, "lambda": chosen.lam, "test": test_error}])

    lesson.figure("02_lambda", lambda: [lambda_panel(lambdas, errors, chosen.lam, floor)])
    return chosen


def step_average(lesson: Lesson, models: list[Model], floor: float) -> None:
    heading("6. Learning curves over random subsets")
    explain(
        "Other rows than the first m would give another curve. Here is the median validation error "
        "over random subsets of m rows, for each degree k and λ. One wild fit would wreck a mean."
    )
    sizes = curve_sizes(models[0].sets)
    curves = [model.subset_curves(sizes, lesson.rng(6)) for model in models]
    names = [f"k={model.degree},λ={model.lam:g}" for model in models]
    medians = {name: curve.validation[1] for name, curve in zip(names, curves, strict=True)}
    rows = [{"m": m, **{name: J[i] for name, J in medians.items()}} for i, m in enumerate(sizes)]
    lesson.table("learning_subsets", rows)
    if len(models) > 1 and len(sizes) > 1:
        first, last = np.argmin([J[[0, -1]] for J in medians.values()], axis=0)
        say(
            "Lowest with {few} rows: {first}. Lowest with {many} rows: {last}.",
            few=sizes[0], first=names[first], many=sizes[-1], last=names[last],
        )
    for model, name in zip(models, names, strict=True):
        if model.lam == 0 and sizes[medians[name].argmax()] == model.degree + 1 > sizes[0]:
            say(
                "{model} is worst at m = {m}, where it has just enough coefficients to pass "
                "through every row. Lesson 05 explains that peak.",
                model=model.title(), m=model.degree + 1,
            )
    lesson.figure("02_learning_subsets", lambda: learning_panels(models, sizes, curves, floor))


def step_remedies(lesson: Lesson, sets: Sets, floor: float) -> None:
    heading("7. The remedies, measured")
    explain(
        "Validation error before and after one change to degree k, starting from λ = {lam}. "
        "There are no more rows to add, so the change in m starts from random subsets.",
        lam=float(REMEDY_LAMBDA),
    )
    starts = [Model(sets, degree, REMEDY_LAMBDA) for degree in sorted({1, DEGREE})]
    trials = [try_remedies(start, lesson.rng(7)) for start in starts]
    lesson.table("remedies", [trial._asdict() for group in trials for trial in group])
    for start, group in zip(starts, trials, strict=True):
        diagnose(start, floor)
        if helpful := [t.change for t in group if t.after < 0.8 * t.before]:
            say("Changes that cut its error by a fifth or more: {changes}.", changes=join(helpful))
        else:
            say("None of these changes cuts its error by a fifth.")


def try_remedies(model: Model, rng: np.random.Generator) -> list[Trial]:
    validation, k, lam = model.sets.validation, model.degree, model.lam
    m, now = len(model.sets.train.y), model.error(validation)
    fewer = 2 * m // 3
    with_fewer = model.subset_curves([fewer], rng).validation[1, 0]
    changes = [
        (Term("more features"), f"k={k}→{k + 2}", model._replace(degree=k + 2)),
        (Term("fewer features"), f"k={k}→{k // 2}", model._replace(degree=k // 2)),
        (Term("more λ"), f"λ={lam:g}→{lam * 100:g}", model._replace(lam=lam * 100)),
        (Term("less λ"), f"λ={lam:g}→{lam / 100:g}", model._replace(lam=lam / 100)),
    ]
    return [
        Trial(k, Term("more data"), f"m={fewer}→{m}", with_fewer, now),
        *[Trial(k, name, change, now, new.error(validation)) for name, change, new in changes],
    ]


# Figures ------------------------------------------------------------------------------------------


def data_panel(data: Data, sets: Sets) -> Panel:
    labels = (tr("training"), tr("validation"), tr("test"))
    looks = zip(sets, labels, (BLUE, RED, GREEN), strict=True)
    curves = [Curve(*rows, label, colour, "points") for rows, label, colour in looks]
    return Panel(tr("The three sets"), data.x_name, data.y_name, curves)


def fit_panel(data: Data, model: Model) -> Panel:
    grid = np.linspace(data.x.min(), data.x.max(), 300)
    curves = [
        Curve(*model.sets.train, tr("training"), BLUE, "points"),
        Curve(*model.sets.validation, tr("validation"), RED, "points"),
        Curve(grid, model.predict(grid), tr("fit"), BLACK, "line"),
    ]
    limits = around(data.y.min(), data.y.max(), margin=0.2)
    return Panel(model.title(), data.x_name, data.y_name, curves, y_limits=limits)


def error_curves(x: Sequence[float], errors: Errors) -> list[Curve]:
    """Draw both errors. If they are quartiles, draw the median inside a band."""
    curves, labels = [], (tr("training"), tr("validation"))
    for J, label, colour in zip(errors, labels, (BLUE, RED), strict=True):
        curves.append(Curve(x, J if J.ndim == 1 else J[1], label, colour))
        if J.ndim == 2:
            curves.append(Curve(x, J[[0, 2]], tr("{set}: middle half", set=label), colour, "band"))
    return curves


def lambda_panel(lambdas: list[float], errors: Errors, chosen: float, floor: float) -> Panel:
    curves = [*error_curves(lambdas, errors), Curve(chosen, [], tr("chosen λ"), GREEN, "mark")]
    title = tr("Validation curve, degree {k}", k=DEGREE)
    return Panel(title, tr("penalty λ"), tr("error J"), curves, True, True, (floor / 100, None))


def learning_panels(
    models: list[Model], sizes: list[int], curves: list[Errors], floor: float
) -> list[Panel]:
    """Draw learning curves on one scale, which leaves out perfect and wild fits."""
    highest = max(float(np.max(errors.validation[..., -1])) for errors in curves)
    limits = (floor / 30, 30 * max(highest, floor))
    y_label = tr("error J") if curves[0].train.ndim == 1 else tr("median error J over subsets")
    level = Curve([], floor, tr("noise floor"), GREY, "level")
    return [
        Panel(model.title(), tr("training rows m"), y_label,
              [*error_curves(sizes, errors), level], sizes[-1] > 100, True, limits)
        for model, errors in zip(models, curves, strict=True)
    ]


def check_constants() -> None:
    checks.whole("DEGREE", DEGREE, 1, checks.MAX_DEGREE)
    checks.each("LAMBDAS", LAMBDAS, checks.amount)
    checks.whole("STD_DDOF", STD_DDOF, 0, 1)
    checks.whole("SUBSETS", SUBSETS, 1, 10_000)
    checks.amount("REMEDY_LAMBDA", REMEDY_LAMBDA, zero=False)


def main(lesson: Lesson) -> None:
    check_constants()
    data = lesson.read_data(DATA, fewest_rows=4)
    sets = load_sets(data, lesson.rng(1))
    seen = Rows(*np.hstack([sets.train, sets.validation]))
    floor = float(as_cost(noise_floor(*seen)))
    line, free = Model(sets, 1), Model(sets, DEGREE)

    lesson.begin()
    step_data(data, sets)
    step_cost(lesson, sets)
    step_line(lesson, line, floor)
    step_scaling(lesson, free)
    step_polynomial(lesson, free, floor)
    chosen = step_choose(lesson, free, floor)
    models = list({(m.degree, m.lam): m for m in (line, free, chosen)}.values())
    step_average(lesson, models, floor)
    step_remedies(lesson, sets, floor)

    sizes = curve_sizes(sets)
    lesson.figure("02_data", lambda: [data_panel(data, sets)])
    lesson.figure("02_fits", lambda: [fit_panel(data, model) for model in models])
    lesson.figure(
        "02_learning_curves",
        lambda: learning_panels(models, sizes, [model.curve(sizes) for model in models], floor),
    )


if __name__ == "__main__":
    run(main, __doc__, SEED, reads_data=True)
