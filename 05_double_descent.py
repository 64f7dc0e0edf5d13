"""Is more data, or a larger model, ever worse?

Labels are y = x @ β + noise, where x holds d independent Gaussian features and ‖β‖ = 1. We fit θ
by least squares, taking the shortest θ when several fit perfectly. The risk, ‖θ − β‖², is the
test error above the noise. It peaks where the model can only just pass through every point.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. NOISE_STD = 0. Does the peak at n = d survive? And the peak in demo 2?
2. D = 20. Where does the peak of demo 1 move to?
3. DECAY = 2, so that the first few features hold nearly all the signal. Is the largest model
   still the best in demo 2?
4. Draw one training set of 35 rows. From θ = 0, repeat θ -= 0.1 * X.T @ (X @ θ - y) / 35, which
   is gradient descent. Does it end at the shortest θ? Is the risk lowest at the end?
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from math import inf, isfinite, nan

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.batching import RunningSpread, batches
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, mean_of
from bias_variance_lessons.numerics.nested import fit_first_columns, fit_first_rows, unless_rounding
from bias_variance_lessons.output.tables import Row, Rows, Table
from bias_variance_lessons.output.text import explain, heading, join, say
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from linear_models import Array, fit_ridge
from plots import lesson_05 as plots

SEED = 0
D = 40  # features
NOISE_STD = 0.2
DECAY = 0.5  # feature j's coefficient is proportional to 1/j^DECAY
SIZES = [5, 10, 20, 30, 35, 38, 39, 40, 41, 42, 45, 50, 60, 100]
REPEATS = 400

N_TRAIN = 20  # demo 2 fixes n, and uses only the first p features
FEATURE_COUNTS = [1, 2, 4, 8, 12, 16, 18, 19, 20, 21, 22, 24, 28, 34, 40]


def true_coefficients() -> Array:
    beta = np.arange(1.0, D + 1) ** -DECAY
    return np.asarray(beta / np.linalg.norm(beta))


def training_sets(beta: Array, n: int, sets: int, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Yield X ~ N(0, I), shaped (R, n, d), and y = Xβ + noise, shaped (R, n), a stack at a time."""
    for batch in batches(sets, (n + 10) * (D + 1)):
        draws = rng.standard_normal((batch.stop - batch.start, n, D + 1))
        X, noise = draws[..., :-1], draws[..., -1]
        yield X, X @ beta + NOISE_STD * noise


def best_lambda(n: int) -> float:
    """Return the λ with the lowest expected risk: dσ²/(n‖β‖²)."""
    return D * NOISE_STD**2 / n


def risk_of(theta: Array, beta: Array) -> Array:
    return np.asarray(((theta - beta) ** 2).sum(axis=-1))


def measure_sizes(beta: Array, rng: Generator) -> Iterator[Row]:
    """Fit least squares and ridge to the first n rows of each training set, for every n."""
    fits, risks = RunningSpread(), []
    for X, y in training_sets(beta, max(SIZES), REPEATS, rng):  # draw
        theta = fit_first_rows(X, y, SIZES)  # fit: (sizes, R, d)
        ridge = [fit_ridge(X[:, :n], y[:, :n, None], best_lambda(n), free=0) for n in SIZES]
        risks.append(risk_of(np.array([theta, ridge]), beta))  # score
        fits.add(theta)  # average
    bias2, variance = risk_of(fits.mean, beta), fits.variance.sum(axis=-1)
    risk, ridge_risk = np.concatenate(risks, axis=-1)
    for i, n in enumerate(SIZES):
        exact = exact_errors(n, D, signal=1, noise=NOISE_STD**2)
        measured = {"bias2": bias2[i], "variance": variance[i], "risk": mean_risk(risk[i], exact)}
        measured["ridge_risk"] = mean_of(ridge_risk[i])
        yield {"n": n, "lambda": best_lambda(n), **unless_rounding(measured), **exact}


def measure_features(beta: Array, counts: list[int], rng: Generator) -> Iterator[Row]:
    """Fit least squares to the first p features, and leave the rest of θ at 0, for every p."""
    risks, norms = [], []
    for X, y in training_sets(beta, N_TRAIN, REPEATS, rng):
        theta = fit_first_columns(X, y, counts)
        risks.append(risk_of(theta, beta))
        norms.append(np.linalg.norm(theta, axis=-1))
    for p, risk, norm in zip(counts, np.hstack(risks), np.hstack(norms), strict=True):
        left_out = float(beta[p:] @ beta[p:])  # missed outright, and noise to the features in use
        exact = exact_errors(N_TRAIN, p, 1 - left_out, NOISE_STD**2 + left_out, missed=left_out)
        measured = unless_rounding({"risk": mean_risk(risk, exact), "median_risk": np.median(risk)})
        yield {"p": p, **measured, "exact_risk": exact["exact_risk"], "theta_norm": np.median(norm)}


def smallest_singular_values(beta: Array, counts: list[int], rng: Generator) -> Array:
    """Return the median for each p. They are slow to find, and 400 sets settle a median."""
    smallest = [
        [np.linalg.svdvals(X[..., :p])[:, -1] for p in counts]
        for X, _ in training_sets(beta, N_TRAIN, min(REPEATS, 400), rng)
    ]
    return np.asarray(np.median(np.hstack(smallest), axis=1))


def exact_errors(n: int, d: int, signal: float, noise: float, missed: float = 0) -> Row:
    """Return the expected errors for n rows and d features, with ‖β‖² = signal and σ² = noise.

    n rows reveal only the share n/d of β. Noise is magnified by min(n, d)/(|n − d| − 1).
    """
    unseen, room = max(1 - n / d, 0), abs(n - d) - 1
    bias2 = unseen**2 * signal + missed
    variance = unseen * (1 - unseen) * signal + noise * min(n, d) / max(room, 1)
    risk = bias2 + variance
    if noise > 0 and room < 1:
        why = Term("Rare sets magnify the noise without limit, so a measured risk (~) is luck.")
        variance = risk = Estimate(inf, note=why)
    if noise > 0 and n == d:
        bias2 = Estimate(nan, note=Term("At n = d the fits have no average, and so no bias²."))
    return {"exact_bias2": bias2, "exact_variance": variance, "exact_risk": risk}


def mean_risk(risks: Array, exact: Row) -> Estimate:
    return mean_of(risks) if isfinite(exact["exact_risk"]) else Estimate(risks.mean(), rough=True)


def largest_fall(rows: Rows) -> tuple[Row, Row] | None:
    """Return the rows between which the exact risk falls most, and from ∞ only if it must."""

    def size(pair: tuple[Row, Row]) -> tuple[bool, float, float]:
        high, low = (row["exact_risk"] for row in pair)
        return isfinite(high), high - low, -low

    pairs = combinations(rows, 2)
    falls = [(a, b) for a, b in pairs if clearly_below(b["exact_risk"], a["exact_risk"])]
    return max(reversed(falls), key=size, default=None)


def introduce(lesson: Lesson) -> Table:
    rows = sum(SIZES) + N_TRAIN * len(FEATURE_COUNTS)
    checks.workload("REPEATS × D² × (D + Σn)", REPEATS * D**2 * (D + rows), 10**12)
    explain(
        "Each row x holds d random inputs, or features. Its label is y = x @ β plus noise with "
        "σ = {sigma}, and the true coefficients β have length ‖β‖ = 1. Least squares estimates β "
        "by θ. With fewer rows than features many θ fit perfectly, and it takes the shortest. The "
        "risk is lesson 01's excess risk, here the mean of ‖θ − β‖². We measure it on {repeats:,} "
        "training sets, beside an exact formula.",
        sigma=NOISE_STD,
        repeats=REPEATS,
    )
    return Table(measure_sizes(true_coefficients(), lesson.rng(1)))


def demo_sizes(lesson: Lesson, sizes: Table) -> None:
    heading("1. Changing the number of rows n, with d = {d} features", d=D)
    columns = ["n", "bias2", "variance", "risk", "exact_bias2", "exact_variance", "exact_risk"]
    rows = [{name: row[name] for name in columns} for row in sizes.rows]
    lesson.table("descent_sizes", rows, ["n", *columns[-3:], "risk"])
    if rise := largest_fall(sizes.rows[::-1]):  # a rise is a fall, read backwards
        more, fewer = rise
        say(
            "More data can be worse: from n = {few} to n = {many} the exact risk rises from {a} "
            "to {b}. The rise is all variance.",
            few=fewer["n"],
            many=more["n"],
            a=fewer["exact_risk"],
            b=more["exact_risk"],
        )
        say(
            "The peak is at n = d, the interpolation threshold. There just one θ passes through "
            "every noisy label, and least squares must take it, however wild it is."
        )
    if NOISE_STD == 0:
        say("With no noise to magnify there is no peak, and d rows reveal β exactly.")
    if SIZES[0] < D:
        say(
            "Below n = d the rows reveal only part of β, and the shortest θ sets the rest to 0. "
            "Hence the bias², {exact_bias2} at n = {n}.",
            **sizes.rows[0],
        )
    every_n = range(SIZES[0], SIZES[-1] + 1)
    exact = Table({"n": n, **exact_errors(n, D, 1, NOISE_STD**2)} for n in every_n)
    lesson.figure("05_sizes", plots.sizes, sizes, exact, D)


def demo_features(lesson: Lesson, sizes: Table) -> None:
    heading("2. Using only the first p features, with n = {n} rows", n=N_TRAIN)
    explain(
        "The features left out act as more noise. The smallest singular value is the rows' spread "
        "in the direction where they vary least. The last two columns are medians."
    )
    if FEATURE_COUNTS[-1] > D:
        explain("There are only {d} features, so larger counts are cut to that.", d=D)
    beta, counts = true_coefficients(), sorted({min(p, D) for p in FEATURE_COUNTS})
    smallest = smallest_singular_values(beta, counts, lesson.rng(2))
    measured = zip(measure_features(beta, counts, lesson.rng(2)), smallest, strict=True)
    rows = [{**row, "smallest_singular": s} for row, s in measured]
    show = ["p", "exact_risk", "risk", "theta_norm", "smallest_singular"]
    table = lesson.table("descent_features", rows, show)
    observe_features(table)
    lesson.figure("05_features", plots.features, table, N_TRAIN)


def observe_features(table: Table) -> None:
    first = largest_fall([row for row in table.rows if row["p"] < N_TRAIN])
    later = largest_fall([row for row in table.rows if row["p"] >= N_TRAIN])
    if first and later and clearly_below(first[1]["exact_risk"], later[0]["exact_risk"]):
        say(
            "Double descent: the exact risk falls to {a} at p = {p}, climbs to a peak at p = n, "
            "and falls a second time, to {b} at p = {q}.",
            a=first[1]["exact_risk"],
            p=first[1]["p"],
            b=later[1]["exact_risk"],
            q=later[1]["p"],
        )
    if later:
        say(
            "From p = n on, every fit is perfect on its training set. Yet p = {q} beats p = {p}: "
            "with more perfect fits to choose from, the shortest is tamer.",
            p=later[0]["p"],
            q=later[1]["p"],
        )
    peak = min(table.rows, key=lambda row: abs(row["p"] - N_TRAIN))
    if peak["exact_risk"] == inf and peak["theta_norm"] > 1.5:
        say(
            "At p = {p} the smallest singular value is {smallest_singular}. Least squares divides "
            "the noise by it, which swells ‖θ‖ to {theta_norm}, though ‖β‖ is 1.",
            **peak,
        )
    if len(table.rows) > 1 and (lowest := sorted(row["p"] for row in table.lowest("exact_risk"))):
        say("The lowest exact risk in the table is at p = {counts}.", counts=join(lowest))


def demo_ridge(lesson: Lesson, sizes: Table) -> None:
    heading("3. Changing n again, with ridge")
    explain("Ridge is fitted to demo 1's training sets with the best penalty, λ = dσ²/(n‖β‖²).")
    columns = ["n", "lambda", "risk", "ridge_risk"]
    table = lesson.table("descent_ridge", [{c: row[c] for c in columns} for row in sizes.rows])
    peak = min(sizes.rows, key=lambda row: abs(row["n"] - D))
    if largest_fall(sizes.rows[::-1]) and clearly_below(peak["ridge_risk"], peak["exact_risk"] / 2):
        say(
            "Ridge removes the peak: at n = {n} its risk is {ridge_risk}, where the exact risk of "
            "least squares is {exact_risk}. The penalty keeps θ short.",
            **peak,
        )
    if table.falls("ridge_risk") and all(a >= b for a, b in pairwise(table["ridge_risk"])):
        say("With ridge, more data is never worse in this table.")
    say("This λ needs σ and ‖β‖. Real data hide them, so choose λ by cross-validation (lesson 03).")
    lesson.figure("05_ridge", plots.ridge, table, D)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_sizes, demo_features, demo_ridge],
        D=checks.whole(1, 1000),
        NOISE_STD=checks.amount,
        DECAY=checks.amount_up_to(10),
        SIZES=checks.each(checks.whole(1, 10_000)),
        REPEATS=checks.whole(2, 100_000),
        N_TRAIN=checks.whole(1, 10_000),
        FEATURE_COUNTS=checks.each(checks.whole(1, 1000)),
    )
