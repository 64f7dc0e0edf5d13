"""Lesson 00's tables, and the sentences that are true of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array
from plots import lesson_00 as plots

LIMITS: dict[str, checks.Check] = {
    "NOISE_STD": checks.amount,
    "EXTRA_POINTS": checks.size,
    "LAMBDA": checks.positive,
}
MUCH_WORSE = 1.25  # an error this many times another is worth a name, such as "overfits"


class Fit(NamedTuple):
    """One polynomial, the training set (x, y) that it was fitted to, and its two errors."""

    x: Array
    y: Array
    theta: Array
    train_error: float
    test_error: float

    @property
    def degree(self) -> int:
        return len(self.theta) - 1


def introduction(n: int, noise_std: float) -> None:
    explain(
        "We want to predict y from x, which runs from 0 to 1. Here y follows the curve sin(2πx), "
        "called the target, plus random noise with a standard deviation of σ = {sigma}. A model "
        "never sees the target. It learns from just {n} points, the training set.",
        n=n,
        sigma=noise_std,
    )
    explain(
        "Our models are polynomials. One of degree k has k + 1 coefficients, so a higher degree "
        "can bend more. To fit a polynomial, we choose the coefficients with the lowest mean "
        "squared error, the average of (prediction − y)². This method is called least squares."
    )


def errors(lesson: Lesson, every_fit: list[Fit], degrees: Sequence[int], noise_std: float) -> None:
    """Compare the fits of `degrees`. `every_fit` also has the degrees between them."""
    every_fit = [_without_rounding(fit) for fit in every_fit]
    fits = [every_fit[degree] for degree in degrees]

    heading("1. Training error and test error")
    explain(
        "Training error is a fit's mean squared error on the training set. Test error is its mean "
        "squared error on new points, which it has never seen. We know the target, so we need not "
        "draw those points: test error is the average of (fit − target)², plus σ² for their noise."
    )
    rows = [{"k": fit.degree, **_error_columns(fit)} for fit in fits]
    lesson.table("overfitting", rows, {"k": tr("degree k"), **_error_heads()})
    _compare_degrees(fits, noise_std**2)
    _show_fits(lesson, fits)
    _show_errors(lesson, every_fit, noise_std**2)


def _compare_degrees(fits: list[Fit], noise: float) -> None:
    tied = [fits[i] for i in tied_for_lowest([fit.test_error for fit in fits])]
    best = tied[0]
    simplest = fits[0]
    highest = fits[-1]
    if len(tied) < len(fits):
        say(
            "Test error is what counts, since a model is for predicting new points. It is lowest "
            "at degree {degrees}.",
            degrees=join(fit.degree for fit in tied),
        )
    if _is_much_worse(simplest, best) and clearly_below(best.train_error, simplest.train_error):
        say(
            "Degree {k} has a high error even on the training set, {train}. It is too simple to "
            "follow the target. This is called underfitting.",
            k=simplest.degree,
            train=simplest.train_error,
        )
    if _is_much_worse(highest, best) and highest.train_error <= best.train_error:
        say(
            "Degree {k} has the lowest training error, {train}, yet its test error is {test}. It "
            "has fitted the noise in these few points, which new points do not share. This is "
            "called overfitting.",
            k=highest.degree,
            train=highest.train_error,
            test=highest.test_error,
        )
        if highest.degree + 1 >= len(highest.x):
            say(
                "Just as a line can pass through any 2 points, degree {k} can pass through any "
                "{n}, whatever their noise.",
                k=highest.degree,
                n=len(highest.x),
            )
    elif highest is best and noise == 0:
        say(
            "Degree {k} does not overfit. With no noise to learn, following the points means "
            "following the target.",
            k=highest.degree,
        )
    if noise > 0:
        say(
            "Each new y has noise that no model can predict, so test error is never below "
            "σ² = {noise}. Training error can be lower, since the fit has seen that noise.",
            noise=noise,
        )
    if close := [fit.degree for fit in fits if fit.test_error < MUCH_WORSE * noise]:
        say("The test error comes close to that limit at degree {degrees}.", degrees=join(close))


def _show_fits(lesson: Lesson, fits: list[Fit]) -> None:
    notice = ""
    if plots.leaves_the_frame(fits[-1], fits):
        notice = tr(
            "Degree {k} swings far out of the frame in the gaps between training points, so its "
            "curve looks broken. The last panel zooms out to show it whole.",
            k=fits[-1].degree,
        )
    lesson.figure(
        "00_fits",
        plots.fits,
        fits,
        caption=tr(
            "Each fit, with the training points and the target. A good fit stays near the dashed "
            "target, and need not touch the points."
        ),
        notice=notice,
    )


def _show_errors(lesson: Lesson, fits: list[Fit], noise: float) -> None:
    best = min(fits, key=lambda fit: fit.test_error)
    notice = ""
    if _is_much_worse(fits[0], best) and _is_much_worse(fits[-1], best):
        notice = tr(
            "Past degree {k}, training error keeps falling, but test error is higher. So training "
            "error cannot tell us which degree to choose. In real life, we keep some points out of "
            "the fit, and choose by the error on those.",
            k=best.degree,
        )
    lesson.figure(
        "00_errors",
        plots.errors,
        fits,
        noise,
        caption=tr(
            "Both errors at every degree up to {k}. The scale is logarithmic, except that an error "
            "of 0 is drawn at the bottom.",
            k=fits[-1].degree,
        ),
        notice=notice,
    )


def coefficients(lesson: Lesson, fits: list[Fit]) -> None:
    heading("2. The coefficients")
    explain(
        "Here are the coefficients θ (theta) of the same fits, rounded. Each fit is written as "
        "θ₀ + θ₁u + θ₂u² + …, where u = 2x − 1. Using u in place of x gives the same curves, with "
        "less rounding in the computer."
    )
    highest = fits[-1]
    rows = []
    for power in range(highest.degree + 1):
        row: dict[str, Any] = {"j": power}
        for fit in fits:
            row[f"k={fit.degree}"] = fit.theta[power] if power <= fit.degree else None
        rows.append(row)
    heads = {f"k={fit.degree}": tr("degree {k}", k=fit.degree) for fit in fits}
    lesson.table("coefficients", rows, {"j": tr("power of u"), **heads})

    largest = np.abs(highest.theta).max()
    largest_y = np.abs(highest.y).max()
    if largest > 20 * largest_y:
        say(
            "At degree {k} the largest coefficient has a size of {largest}, though every training "
            "y lies within ±{y}. Such huge terms almost cancel at the training points. Between "
            "the points they do not, and so the curve swings.",
            k=highest.degree,
            largest=largest,
            y=largest_y,
        )


def cures(lesson: Lesson, no_cure: Fit, more_data: Fit, ridge: Fit, lam: float) -> None:
    fits = [_without_rounding(fit) for fit in (no_cure, more_data, ridge)]
    no_cure, more_data, ridge = fits
    names = [Term("none"), Term("more data"), Term("ridge")]

    heading("3. Two cures for overfitting, tried on degree {k}", k=no_cure.degree)
    explain(
        "One cure is a lower degree, as we saw. Here are two that keep the degree. The first is "
        "more data. The second is ridge, which keeps the same points but changes what the fit "
        "minimises:"
    )
    show_code(tr("training error + λ × (θ₁² + θ₂² + …)"))
    explain(
        "The added term is a penalty on large coefficients, and λ (lambda) sets its strength. "
        "Restraining a model like this is called regularisation."
    )
    rows = []
    for name, fit, penalty in zip(names, fits, [0, 0, lam], strict=True):
        row = {"cure": name, "n": len(fit.x), "lambda": penalty, **_error_columns(fit)}
        rows.append(row | {"largest": np.abs(fit.theta).max()})
    heads = {"cure": tr("cure"), "n": tr("points"), "lambda": "λ", **_error_heads()}
    heads["largest"] = tr("largest |θ|")
    lesson.table("first_cures", rows, heads)

    if _is_much_worse(no_cure, more_data):
        say(
            "With {n} points, the polynomial has less room to swing between them. Its test error "
            "falls to {test}.",
            n=len(more_data.x),
            test=more_data.test_error,
        )
    _judge_ridge(no_cure, ridge)
    lesson.figure(
        "00_cures",
        plots.cures,
        fits,
        names,
        caption=tr("The three fits in this table. See how near each stays to the dashed target."),
    )
    explain(
        "That was one training set; try --seed 1 for another. How much of a model's error comes "
        "from the luck of the draw, and how much from the model itself? Lesson 01 answers that."
    )


def _judge_ridge(no_cure: Fit, ridge: Fit) -> None:
    # A flat line at the mean of y has the variance of y as its training error.
    is_flat = ridge.degree > 0 and ridge.train_error > 0.9 * ridge.y.var()
    if is_flat and no_cure.train_error < 0.8 * ridge.train_error:
        say(
            "This penalty is too strong. It leaves the fit almost flat, like degree 0, so ridge "
            "underfits, with a test error of {test}. Try a smaller LAMBDA.",
            test=ridge.test_error,
        )
    elif clearly_below(ridge.test_error, no_cure.test_error):
        say(
            "Ridge gives up the closest fit to the training set. In return its coefficients are "
            "smaller, so its curve swings less, and its test error falls to {test}.",
            test=ridge.test_error,
        )
    elif clearly_below(no_cure.test_error, ridge.test_error):
        say(
            "Ridge makes the test error worse here: it rises to {test}. A penalty also pulls a "
            "fit away from the target, so it pays only if there is enough overfitting to cure.",
            test=ridge.test_error,
        )


def _is_much_worse(fit: Fit, other: Fit) -> bool:
    return fit.test_error > MUCH_WORSE * other.test_error


def _error_columns(fit: Fit) -> dict[str, float]:
    return {"train": fit.train_error, "test": fit.test_error}


def _error_heads() -> dict[str, str]:
    return {"train": tr("training error"), "test": tr("test error")}


def _without_rounding(fit: Fit) -> Fit:
    """Let a perfect fit show an error of 0, and not 1e-25."""
    largest_sum = np.abs(fit.theta).sum()
    train, test = without_rounding([fit.train_error, fit.test_error], largest_sum)
    return fit._replace(train_error=train, test_error=test)
