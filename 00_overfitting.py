"""Why is a perfect fit a bad model?

Fit polynomials to one small training set, then try them on points that they have not seen.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. NOISE_STD = 0. Does degree 9 still overfit?
2. N_TRAIN = 200. Which degrees do well now?
3. LAMBDA = 100. Can there be too much of the cure?
4. In five to ten lines of your own, fit degree 9 to 10, 20, 40, 80 and 160 points, and print each
   fit's training and test error. Do the two meet, and where?
"""

from collections.abc import Sequence
from typing import Any

from support import checks
from support.lesson import Lesson, run
from support.text import explain, heading, join, say

import numpy as np

from datasets import make_sine, sine_target
from linear_models import Array, features, fit_ridge
from numerics.errors import Term
from numerics.estimate import clearly_below, mean_of
from numerics.rounding import without_rounding
from plots import lesson_00 as plots

SEED = 0
N_TRAIN = 10  # points in the training set
NOISE_STD = 0.3  # σ, the size of the noise on each y
DEGREES: Sequence[int] = [0, 1, 3, 9]
EXTRA_POINTS = 90  # the first cure
LAMBDA = 0.001  # the second: the strength λ of ridge's penalty

GRID = np.linspace(0, 1, 400)


def fit(lesson: Lesson, k: int, extra: int = 0, lam: float = 0) -> dict[str, Any]:
    """Fit degree k to the training set and any extra points. Score it there and on new points."""
    x, y = make_sine(N_TRAIN, lesson.rng(1), NOISE_STD)
    if extra:
        x_extra, y_extra = make_sine(extra, lesson.rng(2), NOISE_STD)
        x, y = np.append(x, x_extra), np.append(y, y_extra)
    x_test, y_test = make_sine(20_000, lesson.rng(3), NOISE_STD)

    theta = fit_ridge(features(x, k), y, lam)  # with λ = 0, this is plain least squares

    def squared_misses(x: Array, y: Array) -> Array:
        misses = features(x, k) @ theta - y
        return without_rounding(misses**2, np.abs(theta).sum())  # a perfect fit shows 0, not 1e-25

    train, test = squared_misses(x, y).mean(), mean_of(squared_misses(x_test, y_test))
    row = {"k": k, "n": len(x), "lambda": lam, "train": train, "test": test}
    return row | {"theta": theta, "x": x, "y": y, "curve": features(GRID, k) @ theta}


def introduce(lesson: Lesson) -> list[dict[str, Any]]:
    explain(
        "The training set is {n} points on the target curve sin(2πx), each moved up or down by "
        "random noise of size σ = {sigma}. A polynomial of degree k has k + 1 coefficients, and "
        "least squares picks those with the lowest error on these points. The error is the mean "
        "squared error: the average of (prediction − y)².",
        n=N_TRAIN, sigma=NOISE_STD,
    )
    return [fit(lesson, k) for k in DEGREES]


def demo_errors(lesson: Lesson, fits: list[dict[str, Any]]) -> None:
    heading("1. Training error and test error")
    explain("train is a fit's error on the training set, and test is its error on new points.")
    table = lesson.table("overfitting", [pick(one, "k", "train", "test") for one in fits])
    first, best, last = table.rows[0], table.lowest("test"), table.rows[-1]
    if last not in best and last["train"] <= best[0]["train"]:
        say(
            "Degree {k} fits the training set best, yet its test error is {test}. It overfits: it "
            "has learnt accidents of these points, which new points do not share.",
            **last,
        )
    if first not in best and clearly_below(best[0]["train"], first["train"]):
        say("Degree {k} does worse on both sets. It underfits: it is too simple.", **first)
    if len(best) < len(fits):
        say("Test error is what counts. It is lowest at k = {k}.", k=join(row["k"] for row in best))
    lesson.figure("00_fits", plots.fits, fits, GRID, sine_target(GRID))
    every = range(DEGREES[-1] + 1)
    lesson.figure("00_errors", lambda figure: plots.errors(figure, [fit(lesson, k) for k in every]))


def demo_coefficients(lesson: Lesson, fits: list[dict[str, Any]]) -> None:
    heading("2. The coefficients")
    explain("Each fit is θ₀ + θ₁u + θ₂u² + …, where u = 2x − 1. Row j holds θⱼ.")
    lesson.table("coefficients", [
        {"j": j} | {f"k={one['k']}": one["theta"][j] if j <= one["k"] else None for one in fits}
        for j in range(DEGREES[-1] + 1)
    ])
    if (largest := np.abs(fits[-1]["theta"]).max()) > 20 * np.abs(fits[-1]["y"]).max():
        say(
            "At degree {k} they swell to {largest}, far beyond any y. Huge terms cancel at "
            "the training points, and need not cancel anywhere else.",
            k=DEGREES[-1], largest=largest,
        )


def demo_cures(lesson: Lesson, fits: list[dict[str, Any]]) -> None:
    k = DEGREES[-1]
    heading("3. Two cures to try on degree {k}", k=k)
    explain(
        "Add more points; or use ridge, which fits with a penalty of strength λ on large "
        "coefficients. Restraining a model in such a way is called regularisation."
    )
    none, more, ridge = cures = [fits[-1], fit(lesson, k, EXTRA_POINTS), fit(lesson, k, lam=LAMBDA)]
    names = (Term("none"), Term("more data"), Term("ridge"))
    lesson.table("first_cures", [
        {"cure": name} | pick(one, "n", "lambda", "train", "test")
        for name, one in zip(names, cures, strict=True)
    ])
    if clearly_below(more["test"], none["test"]):
        say("More data pins the curve down, and test error falls to {test}.", test=more["test"])
    if clearly_below(ridge["test"], none["test"]):
        say("Ridge raises training error, and test error falls to {test}.", test=ridge["test"])
    if np.ptp(ridge["curve"]) < 0.1 * min(np.ptp(ridge["y"]), np.ptp(none["curve"])):
        say("So strong a penalty leaves the fit almost flat, like degree 0.")
    lesson.figure("00_cures", plots.fits, cures, GRID, sine_target(GRID))
    explain(
        "That was one training set; try --seed 1 for another. How much of a model's error comes "
        "from the luck of the draw, and how much from the model itself? Lesson 01 answers that."
    )


def pick(row: dict[str, Any], *columns: str) -> dict[str, Any]:
    return {name: row[name] for name in columns}


if __name__ == "__main__":
    run(
        globals(), introduce, [demo_errors, demo_coefficients, demo_cures],
        NOISE_STD=checks.amount, EXTRA_POINTS=checks.size, LAMBDA=checks.positive,
    )
