"""Lesson 02's tables and sentences on the first split: the learning curves, and λ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.cross_validation import k_fold
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    from_strays,
    plus_minus,
    ratio,
)
from bias_variance_lessons.numerics.held_out import mean_over_rows
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Rows, labels_at, make_splits
from bias_variance_lessons.output import explain, heading, say, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
from bias_variance_lessons.your_data.three_sets import Sets
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    NEITHER,
    WIDE_GAP,
)
from linear_models import Array
from plots import lesson_02 as plots

MUCH_HIGHER = 1.25  # an error this many times another is worth a remark
COURSE_DIGITS = 7  # students of the course check its file's numbers digit by digit


class Trial(NamedTuple):
    """The coefficients found on the first m training rows with penalty lam, and their errors."""

    m: int
    lam: float
    theta: Array
    train_error: float
    validation_error: float


class Tuning(NamedTuple):
    """Every row's features, a fit for each λ, the one chosen, and its test error."""

    Phi: Array
    fits: list[Trial]
    chosen: Trial
    test_error: float


def line_curve(lesson: Lesson, many_splits: ManySplits, Phi: Array, fits: list[Trial]) -> None:
    fits = [_without_rounding(fit, Phi, many_splits.sets) for fit in fits]
    line = Polynomial(1, 0)
    floor = many_splits.floor.on_these_rows
    last = fits[-1]

    heading("2. The line's learning curve")
    explain(
        "A learning curve shows how the errors change with more data. We fit the line to the "
        "first m training rows. Training error is J on those m rows. Validation error is J on all "
        "the validation rows, which the fit has not seen."
    )
    _curve_table(lesson, "learning_linear", many_splits.sets, fits)
    explain(
        "To tell whether an error is high, we need a yardstick. y is partly random, so even a "
        "perfect model would miss. Its average error is called the noise floor. We estimate it at "
        "about {floor}, and section 6 shows how.",
        floor=floor,
    )
    if fits[0].train_error < last.train_error and last.validation_error < fits[0].validation_error:
        say(
            "A few rows are easy to fit, but teach little. So with more rows, the line's "
            "training error rises and its validation error falls."
        )
    diagnosis = many_splits.diagnose(line).diagnosis
    is_too_stiff = diagnosis in (HIGH_BIAS, BOTH) and last.train_error > MUCH_HIGHER * floor
    if is_too_stiff:
        say(
            "The line's training error ends at {train}, well above the noise floor. It cannot fit "
            "even the rows that it has seen. This is underfitting, or high bias: the model is "
            "too stiff to follow the pattern, however many rows it gets.",
            train=last.train_error,
        )
    elif diagnosis == NEITHER:
        say("No model that we tried clearly beats the line. It is a good fit to these rows.")
    _remark_on_unlike_sets(last)
    lesson.figure(
        "02_line",
        plots.fit_and_learning_curve,
        many_splits,
        line,
        fits,
        caption=tr("The line fitted to all the training rows, and its learning curve."),
        notice=tr("The mark of high bias: even training error ends above the dotted noise floor.")
        if is_too_stiff
        else "",
    )


def polynomial_curve(
    lesson: Lesson, many_splits: ManySplits, Phi: Array, fits: list[Trial]
) -> None:
    fits = [_without_rounding(fit, Phi, many_splits.sets) for fit in fits]
    polynomial = Polynomial(many_splits.degree, 0)
    floor = many_splits.floor.on_these_rows
    last = fits[-1]

    heading("4. The polynomial's learning curve")
    explain(
        "We do the same for the polynomial of degree {k}, still with no penalty. The noise floor "
        "is about {floor}.",
        k=polynomial.degree,
        floor=floor,
    )
    _curve_table(lesson, "learning_polynomial", many_splits.sets, fits)
    diagnosis = many_splits.diagnose(polynomial).diagnosis
    has_gap = last.validation_error > max(WIDE_GAP * last.train_error, MUCH_HIGHER * floor)
    overfits = diagnosis == HIGH_VARIANCE and has_gap
    if overfits:
        say(
            "The polynomial's training error ends at only {train}, but its validation error is "
            "{validation}. It has learnt the noise in its training rows, which new rows do not "
            "share. This is overfitting, or high variance: the fit varies a lot with the rows that "
            "it happens to get. More rows should narrow the gap between the two errors.",
            train=last.train_error,
            validation=last.validation_error,
        )
        _excuse_a_rise(fits)
    elif diagnosis == NEITHER:
        say(
            "The polynomial's errors end at {train} and {validation}. No model that we tried "
            "clearly beats it, so it is a good fit, and the gap is no cause for worry.",
            train=last.train_error,
            validation=last.validation_error,
        )
    _explain_perfect_fits(fits, polynomial.degree + 1)
    _remark_on_unlike_sets(last)
    lesson.figure(
        "02_polynomial",
        plots.fit_and_learning_curve,
        many_splits,
        polynomial,
        fits,
        caption=tr("The polynomial fitted to all the training rows, and its learning curve."),
        notice=_point_to_overfitting(many_splits.sets, Phi, last) if overfits else "",
    )


def _point_to_overfitting(sets: Sets, Phi: Array, fit: Trial) -> str:
    seen = sets.x[sets.train]
    x = sets.x[sets.validation]
    is_outside = (x < seen.min()) | (x > seen.max())
    misses = (Phi[sets.validation] @ fit.theta - sets.y[sets.validation]) ** 2
    mark = tr(
        "The mark of high variance is a wide gap: validation error ends many times higher than "
        "training error."
    )
    if misses[is_outside].sum() > misses.sum() / 2:
        return tr(
            "Where the training rows end, the curve swings away from the data. Most of its "
            "validation error comes from there. {mark}",
            mark=mark,
        )
    return mark


def _excuse_a_rise(fits: list[Trial]) -> None:
    earlier = fits[2 * len(fits) // 3 - 1]
    if fits[-1].validation_error > earlier.validation_error:
        say(
            "Here validation error happens to be lower at m = {m} than at the end. A single "
            "curve is partly luck, so section 7 tests more rows on many splits.",
            m=earlier.m,
        )


def _explain_perfect_fits(fits: list[Trial], coefficients: int) -> None:
    few_rows = [fit for fit in fits if fit.m <= coefficients]
    if all(fit.train_error == 0 for fit in few_rows):
        say(
            "Training error is 0 up to m = {m}, because {count} coefficients are enough to pass "
            "through every row.",
            m=few_rows[-1].m,
            count=coefficients,
        )
    peak = max(fits, key=lambda fit: fit.validation_error)
    is_tall = peak.validation_error > 10 * fits[0].validation_error
    if is_tall and abs(peak.m - coefficients) <= max(1, coefficients / 4):
        say(
            "Validation error peaks at m = {m}. With about as many rows as coefficients, the "
            "curve must swing wildly to reach every row. With far fewer rows, many curves reach "
            "them all, and we take a gentle one: the one with the smallest coefficients.",
            m=peak.m,
        )


def _remark_on_unlike_sets(fit: Trial) -> None:
    if fit.validation_error < fit.train_error / 4:
        say("Validation error is far below training error: the two sets differ. Check the split.")


def penalties(lesson: Lesson, many_splits: ManySplits, tuning: Tuning) -> None:
    sets = many_splits.sets
    fits = [_without_rounding(fit, tuning.Phi, sets) for fit in tuning.fits]
    chosen = _without_rounding(tuning.chosen, tuning.Phi, sets)
    tuned = Polynomial(many_splits.degree, chosen.lam)

    heading("5. Choosing λ, and the test error")
    explain(
        "A penalty keeps the polynomial's coefficients small, which smooths its curve. This is "
        "called regularisation. We fit degree {k} to all the training rows at each λ. The fit "
        "with the lowest validation error is our third model, the tuned polynomial.",
        k=tuned.degree,
    )
    rows = [{"lambda": fit.lam, **_error_columns(fit)} for fit in fits]
    lesson.table("lambda", rows, {"lambda": "λ", **_error_heads()}, _digits(sets))
    _judge_choice(fits, chosen)
    lesson.figure(
        "02_lambda",
        plots.fit_and_validation_curve,
        many_splits,
        tuned,
        fits,
        caption=tr("The tuned polynomial, and both errors at each λ."),
        notice=tr("The penalty raises training error, yet the tuned curve predicts better.")
        if _is_cured(fits[0], chosen)
        else "",
    )
    _test_error(lesson, many_splits, tuning)


def _is_cured(weakest: Trial, chosen: Trial) -> bool:
    return weakest.validation_error > MUCH_HIGHER * chosen.validation_error


def _judge_choice(fits: list[Trial], chosen: Trial) -> None:
    weakest = fits[0]
    strongest = fits[-1]
    say(
        "Validation error is lowest at λ = {lam}, where it is {error}.",
        lam=chosen.lam,
        error=chosen.validation_error,
    )
    if _is_cured(weakest, chosen):
        say(
            "At λ = {lam} it is {error}. That is too little penalty, and the polynomial overfits.",
            lam=weakest.lam,
            error=weakest.validation_error,
        )
    if strongest.validation_error > MUCH_HIGHER * chosen.validation_error:
        say(
            "At λ = {lam} it is {error}, and training error has risen too. That is too much "
            "penalty: it flattens the curve, and the polynomial underfits.",
            lam=strongest.lam,
            error=strongest.validation_error,
        )
    if chosen.lam == strongest.lam or chosen.lam == weakest.lam > 0:
        say("The chosen λ is at the end of LAMBDAS, so a better one may lie beyond it.")


def error_on_test_rows(sets: Sets, tuning: Tuning) -> Estimate:
    """Return the tuned polynomial's test error, with its standard error."""
    measured = _mean_error(sets, tuning.Phi, tuning.chosen.theta, sets.test)
    if not measured or measured.strays is None:
        return measured
    return from_strays(tuning.test_error, measured.strays)


def _test_error(lesson: Lesson, many_splits: ManySplits, tuning: Tuning) -> None:
    sets = many_splits.sets
    tuned = Polynomial(many_splits.degree, tuning.chosen.lam)
    test = error_on_test_rows(sets, tuning)
    row = {"degree": tuned.degree, "lambda": tuned.lam, "test": test, "test_se": test.se}
    lesson.export("final", [row])
    explain(
        "We chose λ for its low validation error, so that error tends to look too good. The test "
        "rows had no say, so they give a fair measure. The tuned polynomial's test error is "
        "{error}. The ± is one standard error: how far the luck of the rows typically moves a "
        "number.",
        error=plus_minus(test),
    )
    if sets.is_course_file:
        explain(
            "To check against the course, its digits are {error}.",
            error=format_number(float(test), COURSE_DIGITS),
        )
    if clearly_below(test + test.se, float(many_splits.floor.on_these_rows)):
        say(
            "That is surprisingly low, even below the noise floor. But the floor is an average, "
            "and these {rows:,} test rows were probably lucky ones, with less noise than most.",
            rows=len(sets.test),
        )
    if sets.data.x_is_date and sets.data.time is None:
        folds = make_splits(len(sets.y), 5, lesson.rng(3), time=sets.x)
        [forward] = k_fold(
            many_splits.ridge(tuned.degree, [tuned.lam]), sets.x, sets.y, folds
        ).errors()
        say(
            "The test error is for dates among the known ones. Trained on the past and tested on "
            "what follows, its error is {error}. To choose for forecasting, add --time {x}.",
            error=ratio(forward, 2),
            x=sets.data.x_name,
        )


def _mean_error(sets: Sets, Phi: Array, theta: Array, rows: Rows) -> Estimate:
    """Return J on these rows, with a standard error that allows for groups and times."""
    misses = without_rounding((Phi[rows] @ theta - sets.y[rows]) ** 2, sets.y)
    groups = labels_at(sets.data.groups, rows)
    return mean_over_rows(misses / 2, groups, labels_at(sets.data.time, rows))


def _curve_table(lesson: Lesson, name: str, sets: Sets, fits: Sequence[Trial]) -> None:
    rows = [{"m": fit.m, **_error_columns(fit)} for fit in fits]
    lesson.table(name, rows, {"m": tr("rows m"), **_error_heads()}, _digits(sets))


def _error_columns(fit: Trial) -> dict[str, float]:
    return {"train": fit.train_error, "validation": fit.validation_error}


def _error_heads() -> dict[str, str]:
    return {"train": tr("training error"), "validation": tr("validation error")}


def _digits(sets: Sets) -> dict[str, int] | None:
    return dict.fromkeys(["train", "validation"], COURSE_DIGITS) if sets.is_course_file else None


def _without_rounding(fit: Trial, Phi: Array, sets: Sets) -> Trial:
    """Let a perfect fit show an error of 0, and not 1e-25."""
    terms = np.abs(Phi[sets.train[: fit.m]]) @ np.abs(fit.theta)
    train, validation = without_rounding([fit.train_error, fit.validation_error], terms)
    return fit._replace(train_error=train, validation_error=validation)
