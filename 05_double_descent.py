"""Is more data, or a larger model, ever worse?

Labels are y = βᵀx + noise, where x holds d independent Gaussian features and ‖β‖ = 1. We fit θ
by least squares, taking the shortest θ when several fit perfectly. The risk, ‖θ − β‖², is the
test error above the noise. It peaks where the model can only just pass through every point.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. NOISE_STD = 0. Does the peak at n = d survive? And the peak in demo 2?
2. D = 20. Where does the peak of demo 1 move to?
3. DECAY = 2, so that the first few features hold nearly all the signal. Is the largest model
   still the best in demo 2?
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from math import inf, isfinite, nan
from typing import NamedTuple

import numpy as np

from datasets import make_gaussian
from gen_tools import bias_variance
from linear_models import Array, fit_least_squares, fit_penalised
from resampling import without_rounding
from support import checks
from support.charts import BLACK, BLUE, GREEN, GREY, RED, Curve, Panel
from support.lesson import Lesson, run
from support.text import explain, heading, join, progress, say, tr

SEED = 0
D = 40  # features
NOISE_STD = 0.2
DECAY = 0.5  # feature j's coefficient is proportional to 1/j^DECAY
SIZES = [5, 10, 20, 30, 35, 38, 39, 40, 41, 42, 45, 50, 60, 100]
REPEATS = 400

N_TRAIN = 20  # demo 2 fixes n, and uses only the first p features
FEATURE_COUNTS = [1, 2, 4, 8, 12, 16, 18, 19, 20, 21, 22, 24, 28, 34, 40]


class Errors(NamedTuple):
    bias2: float
    variance: float
    risk: float


class SizeRow(NamedTuple):
    n: int
    measured: Errors
    exact: Errors
    ridge_risk: float


class FeatureRow(NamedTuple):
    p: int
    risk: float
    median_risk: float
    exact_risk: float
    theta_norm: float
    smallest_singular: float


def true_coefficients() -> Array:
    beta = np.arange(1.0, D + 1) ** -DECAY
    return np.asarray(beta / np.linalg.norm(beta))


def exact_errors(n: int, d: int, signal: float, noise: float) -> Errors:
    """Return the expected errors for n rows and d features, with ‖β‖² = signal and σ² = noise.

    n rows reveal only the share n/d of β. Noise is magnified by min(n, d)/(|n − d| − 1).
    """
    unseen = max(1 - n / d, 0)
    if noise == 0:
        from_noise = 0.0
    else:
        from_noise = noise * min(n, d) / (abs(n - d) - 1) if abs(n - d) > 1 else inf
    bias2 = nan if n == d and noise > 0 else unseen**2 * signal  # at n = d even θ has no mean
    return Errors(bias2, unseen * (1 - unseen) * signal + from_noise, unseen * signal + from_noise)


def best_lambda(n: int) -> float:
    """Return the λ with the lowest expected risk: dσ²/(n‖β‖²)."""
    return float(D * NOISE_STD**2 / n)


def training_sets(beta: Array, n: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Yield REPEATS training sets, in stacks that are small enough to keep memory low."""
    step = max(1, 100_000 // (n * D))
    for done in range(0, REPEATS, step):
        yield make_gaussian(beta, n, NOISE_STD, min(step, REPEATS - done), rng)


def measure(thetas: Array, beta: Array) -> Errors:
    """Split the mean of ‖θ − β‖² over fits shaped (R, d)."""
    bias2, variance = without_rounding(D * np.array(bias_variance(thetas, beta)), beta)
    return Errors(bias2, variance, bias2 + variance)


def measure_size(beta: Array, n: int, rng: np.random.Generator) -> SizeRow:
    free, ridge = [], []
    for X, y in training_sets(beta, n, rng):
        free.append(fit_least_squares(X, y))
        ridge.append(fit_penalised(X, y, best_lambda(n)))
    measured, with_ridge = measure(np.vstack(free), beta), measure(np.vstack(ridge), beta)
    return SizeRow(n, measured, exact_errors(n, D, 1.0, NOISE_STD**2), with_ridge.risk)


def measure_features(beta: Array, p: int, rng: np.random.Generator) -> FeatureRow:
    fits, smallest = [], []
    for X, y in training_sets(beta, N_TRAIN, rng):
        fits.append(fit_least_squares(X[..., :p], y))
        smallest.append(np.linalg.svdvals(X[..., :p])[:, -1])
    thetas = np.vstack(fits)
    # The features left out are missed outright, and they also act as noise on the rest.
    used, left_out = float(beta[:p] @ beta[:p]), float(beta[p:] @ beta[p:])
    risks = without_rounding(((thetas - beta[:p]) ** 2).sum(axis=1) + left_out, beta)
    exact = exact_errors(N_TRAIN, p, used, NOISE_STD**2 + left_out).risk + left_out
    norm, singular = np.median([np.linalg.norm(thetas, axis=1), np.hstack(smallest)], axis=1)
    return FeatureRow(p, risks.mean(), float(np.median(risks)), exact, norm, singular)


def demo_sizes(lesson: Lesson, rows: list[SizeRow]) -> None:
    heading("1. Changing the number of rows n, with d = {d} features", d=D)
    explain(
        "Measured on R = {repeats:,} training sets, beside the exact formulas. As in lesson 01, "
        "measured bias² includes about variance/R of sampling noise.",
        repeats=REPEATS,
    )
    lesson.table("descent_sizes", [
        {"n": n, **measured._asdict(), **{f"exact_{k}": v for k, v in exact._asdict().items()}}
        for n, measured, exact, _ in rows
    ])
    if worse := [(a, b) for a, b in pairwise(rows) if a.exact.risk < b.exact.risk]:
        a, b = worse[0][0], next((b for _, b in reversed(worse) if b.exact.risk < inf), worse[0][1])
        say(
            "More data can be worse: from n = {few} to n = {many} the exact risk rises from {a} "
            "to {b}. The rise is all variance.",
            few=a.n, many=b.n, a=a.exact.risk, b=b.exact.risk,
        )
    elif len(rows) > 1:
        say("The exact risk never rises from one of these sizes to the next.")
    if infinite := [row.n for row in rows if row.exact.risk == inf]:
        say(
            "At n = {sizes} the exact risk is ∞: so close to n = d, some training sets magnify "
            "the noise without limit. Measured values there are finite, but never settle.",
            sizes=join(infinite),
        )
    if D in infinite:
        say("At n = d even the average fit does not exist, so the exact bias² is n/a.")
    if rows[0].n < D:
        say(
            "Below n = d the rows reveal only part of β, and the shortest θ sets the rest to 0. "
            "That is the bias², {bias2} at n = {n}.",
            bias2=rows[0].exact.bias2, n=rows[0].n,
        )
    lesson.figure("05_sizes", lambda: [size_panel(rows)])


def demo_features(lesson: Lesson, beta: Array) -> None:
    counts = sorted({min(int(p), D) for p in FEATURE_COUNTS})
    rows = [measure_features(beta, p, lesson.rng(2)) for p in progress(counts)]
    heading("2. Using only the first p features, with n = {n} rows", n=N_TRAIN)
    explain(
        "The last two columns are medians. The smallest singular value says how little the rows "
        "vary in their weakest direction; the fit divides the noise by it."
    )
    lesson.table("descent_features", [row._asdict() for row in rows])
    if max(FEATURE_COUNTS) > D:
        say("There are only {d} features, so larger counts are cut to that.", d=D)
    observe_peak(rows)
    observe_descents(rows)
    lesson.figure("05_features", lambda: feature_panels(rows))


def observe_peak(rows: list[FeatureRow]) -> None:
    if infinite := [row.p for row in rows if row.exact_risk == inf]:
        say("At p = {counts}, within 1 of n, the exact risk is ∞.", counts=join(infinite))
    peak = min(rows, key=lambda row: abs(row.p - N_TRAIN))
    calm = min(rows, key=lambda row: row.exact_risk)
    swollen = peak.theta_norm > 1.2 * max(calm.theta_norm, 1)
    if swollen and peak.smallest_singular < calm.smallest_singular:
        say(
            "At p = {p} the smallest singular value is {s}, against {calm_s} at p = {calm}. "
            "Dividing by it swells ‖θ‖ to {norm}, though ‖β‖ is 1.",
            p=peak.p, s=peak.smallest_singular, norm=peak.theta_norm,
            calm=calm.p, calm_s=calm.smallest_singular,
        )


def observe_descents(rows: list[FeatureRow]) -> None:
    small = [row for row in rows if row.p < N_TRAIN and isfinite(row.exact_risk)]
    large = [row for row in rows if row.p >= N_TRAIN]
    if small and (low := min(small, key=lambda row: row.exact_risk)) is not small[0]:
        say(
            "First descent: the exact risk falls from {a} at p = {p} to {b} at p = {q}.",
            a=small[0].exact_risk, p=small[0].p, b=low.exact_risk, q=low.p,
        )
    if large and (low := min(large, key=lambda row: row.exact_risk)) is not large[0]:
        say(
            "Past p = n every fit is perfect on its training set, yet the exact risk descends to "
            "{risk} at p = {p}: with more perfect fits to choose from, the shortest is tamer. "
            "This second fall gives double descent its name.",
            risk=low.exact_risk, p=low.p,
        )
        if large[-1].exact_risk > 1.05 * low.exact_risk:
            say("Beyond that it rises again, as θ spreads over features that add little signal.")
    best = min(rows, key=lambda row: row.exact_risk)
    if len(rows) > 1 and isfinite(best.exact_risk):
        say("The lowest exact risk in the table is at p = {p}.", p=best.p)


def demo_ridge(lesson: Lesson, rows: list[SizeRow]) -> None:
    heading("3. Changing n again, with ridge")
    explain("Mean risk on the same training sets, without and with ridge at λ = dσ²/(n‖β‖²).")
    lesson.table("descent_ridge", [
        {"n": n, "lambda": best_lambda(n), "risk": measured.risk, "ridge_risk": ridge}
        for n, measured, _, ridge in rows
    ])
    peak = max(rows, key=lambda row: row.measured.risk)
    if NOISE_STD == 0:
        say("With no noise the best λ is 0, and there is no peak to remove.")
    elif peak.exact.risk > 1 and peak.ridge_risk < min(1, peak.measured.risk / 2):
        say(
            "Ridge removes the peak: at n = {n} the risk is {ridge} in place of {free}. It never "
            "divides by a tiny singular value.",
            n=peak.n, ridge=peak.ridge_risk, free=peak.measured.risk,
        )
    if len(rows) > 1 and all(a.ridge_risk > b.ridge_risk for a, b in pairwise(rows)):
        say("With this λ, every step up in n lowers the measured risk.")
    lesson.figure("05_ridge", lambda: [ridge_panel(rows)])


def size_panel(rows: list[SizeRow]) -> Panel:
    sizes, curves = [row.n for row in rows], []
    every_n = range(sizes[0], sizes[-1] + 1)
    exact = np.array([exact_errors(n, D, 1.0, NOISE_STD**2) for n in every_n]).T
    measured = np.array([row.measured for row in rows]).T
    looks = ((tr("bias²"), BLUE), (tr("variance"), RED), (tr("risk"), BLACK))
    for formula, points, (label, colour) in zip(exact, measured, looks, strict=True):
        curves.append(Curve(every_n, formula, colour=colour, style="line"))
        curves.append(Curve(sizes, points, label, colour, "points"))
    curves.append(Curve(D, [], "n = d", GREY, "mark"))
    title = tr("Exact (lines) and measured (points), d = {d}", d=D)
    return Panel(title, tr("training points n"), tr("risk"), curves, False, True, (1e-3, None))


def feature_panels(rows: list[FeatureRow]) -> list[Panel]:
    p, risk, _, exact, norm, singular = np.array(rows).T
    x_label, threshold = tr("features used p"), Curve(N_TRAIN, [], "p = n", GREY, "mark")
    risks = [
        Curve(p, exact, tr("exact"), BLACK, "line"),
        Curve(p, risk, tr("measured"), RED, "points"),
    ]
    causes = [Curve(p, norm, "‖θ‖", BLUE), Curve(p, singular, tr("smallest singular value"), GREEN)]
    title = tr("Risk with n = {n} rows", n=N_TRAIN)
    top = 1.5 * exact[np.isfinite(exact)].max(initial=0) or None  # above it, no mean has settled
    return [
        Panel(title, x_label, tr("risk"), [*risks, threshold], log_y=True, y_limits=(None, top)),
        Panel(tr("What drives it"), x_label, tr("median"), [*causes, threshold], log_y=True),
    ]


def ridge_panel(rows: list[SizeRow]) -> Panel:
    sizes = [row.n for row in rows]
    curves = [
        Curve(sizes, [row.measured.risk for row in rows], tr("no penalty"), RED),
        Curve(sizes, [row.ridge_risk for row in rows], tr("ridge"), BLUE),
        Curve(D, [], "n = d", GREY, "mark"),
    ]
    title = tr("Measured risk with and without ridge")
    return Panel(title, tr("training points n"), tr("risk"), curves, log_y=True)


def check_constants() -> None:
    checks.whole("D", D, 1, 1000)
    checks.amount("NOISE_STD", NOISE_STD)
    checks.amount("DECAY", DECAY, high=10)
    checks.each("SIZES", SIZES, lambda name, n: checks.whole(name, n, 1, 10_000))
    checks.whole("REPEATS", REPEATS, 2, 100_000)
    checks.whole("N_TRAIN", N_TRAIN, 1, 10_000)
    checks.each("FEATURE_COUNTS", FEATURE_COUNTS, lambda name, p: checks.whole(name, p, 1, 1000))
    rows = sum(SIZES) + N_TRAIN * len(FEATURE_COUNTS)
    checks.workload("REPEATS × D² × (D + Σn)", REPEATS * D**2 * (D + rows), 10**12)


def main(lesson: Lesson) -> None:
    check_constants()
    lesson.begin()
    explain(
        "Labels are y = βᵀx plus noise with σ = {sigma}, where x holds d random features and "
        "‖β‖ = 1. Least squares estimates β by θ, and takes the shortest θ if several fit "
        "perfectly. The risk is the mean of ‖θ − β‖², which is the test error above the noise.",
        sigma=float(NOISE_STD),
    )
    beta, sizes = true_coefficients(), sorted(set(map(int, SIZES)))
    rows = [measure_size(beta, n, lesson.rng(1, n)) for n in progress(sizes)]
    demo_sizes(lesson, rows)
    demo_features(lesson, beta)
    demo_ridge(lesson, rows)


if __name__ == "__main__":
    run(main, __doc__, SEED)
