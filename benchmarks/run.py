"""Print the tables of docs/performance.md: `python -m benchmarks.run [section ...]`."""

import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import gen_tools as tools
import resampling
from support.datafile import read_data
from sweeps import fit_degrees
from true_error import true_by_degree, true_by_lambda

from . import usual_script
from .harness import ROOT, compare, duration, peak_megabytes, python, report, row, table, timed

rng = np.random.default_rng()  # fresh inputs on every run, so nothing can be tuned to them
PROBLEM = tools.Problem(tools.sine_target, 0.3, 30)
SET_COUNTS = (2000, 20_000, 200_000)
SCORING = "neg_mean_squared_error"
HEADS = ("Work", "Peer", "Ours", "Peer's", "Ratio", "Target")


def lesson_01(folder):
    table(*HEADS)
    lesson = ROOT / "01_bias_variance.py"
    theirs, baseline = timed(lambda: python(ROOT / "benchmarks/usual_script.py"))
    python(lesson, "--no-figures", "--csv", folder)
    ours = np.loadtxt(folder / "degree.csv", delimiter=",", skiprows=1)
    # Training error and median test error are the steady columns; the two draw different sets.
    np.testing.assert_allclose(
        ours[:, [1, 6]], np.loadtxt(theirs.splitlines()[:10])[:, [1, 5]], 0.15
    )
    for name, options, target in (("no", ["--no-figures"], 5), ("all", ["--figures", folder], 1)):
        _, seconds = timed(partial(python, lesson, *options), budget=3)
        report(f"Lesson 01, {name} figures", "the usual script", seconds, baseline, target)


def sweep(_folder):
    def ours(repeats):
        return [
            [r.train, r.test_median]
            for r in tools.measure_degrees(PROBLEM, range(10), repeats, rng)
        ]

    def loop(repeats):
        rows = [usual_script.experiment(rng, k, 30, repeats=repeats) for k in range(10)]
        return np.array(rows)[:, [0, 4]]

    table(*HEADS)
    for repeats in SET_COUNTS:
        work = f"Degree sweep, {repeats:,} sets"
        compare(work, "`lstsq` loop", partial(ours, repeats), partial(loop, repeats), 20, 0.15)

    # mlxtend resamples one training set, so it is checked on the same resamples, not on the truth.
    (x, y), (x_test, y_test) = tools.make_sine(30, rng), tools.make_sine(1000, rng)

    def mlxtend(k):
        model = make_pipeline(PolynomialFeatures(k), LinearRegression())
        u, u_test = (tools.to_unit_interval(v)[:, None] for v in (x, x_test))
        return bias_variance_decomp(model, u, y, u_test, y_test, "mse", 200, random_seed=1)

    draws = np.random.RandomState(1).choice(30, (200, 30))
    fits = fit_degrees(x[draws], y[draws], x_test, [3]).predictions[0]
    np.testing.assert_allclose(tools.bias_variance(fits, y_test), mlxtend(3)[1:], 1e-6)
    per_fit = timed(lambda: [mlxtend(k) for k in range(10)])[1] / 2000
    report("Degree sweep, per fit", "mlxtend", timed(lambda: ours(2000))[1] / 20_000, per_fit, 300)


def estimators(_folder):
    """Compare training errors, which are steady, since the two sides draw different sets."""
    lambdas, small = usual_script.LAMBDAS, tools.Problem(tools.sine_target, 0.3, 15)

    # Both sides fit λ = 0 but leave it out of the check: its training error is only rounding.
    def ridge(repeats):
        return [r.train for r in tools.measure_lambdas(small, 14, lambdas, repeats, rng)][1:]

    def ridge_loop(repeats):
        return [usual_script.experiment(rng, 14, 15, lam, repeats)[0] for lam in lambdas][1:]

    def cubic(x, y, x_new):
        return np.polyval(np.polyfit(x, y, 3), x_new)

    def own(repeats):
        return tools.measure_models(PROBLEM, {"cubic": cubic}, repeats, rng)[0]["train"]

    def own_loop(repeats):
        return usual_script.experiment(rng, 3, 30, repeats=repeats)[0]

    table(*HEADS)
    for name, ours, loop in (
        ("measure_lambdas", ridge, ridge_loop),
        ("measure_models", own, own_loop),
    ):
        for sets in SET_COUNTS:
            work = f"`{name}`, {sets:,} sets"
            compare(work, "the usual loop", partial(ours, sets), partial(loop, sets), rtol=0.1)


def lstsq(Phi, y):
    return np.linalg.lstsq(Phi, y)[0]


def helpers(_folder):
    table(*HEADS)
    single_fits()
    stacks()
    features_and_split()


def single_fits():
    for n, k in ((30, 3), (30, 9), (300, 9), (3000, 9), (8, 9)):
        x, y = tools.make_sine(n, rng)
        Phi, shape = tools.poly_features(tools.to_unit_interval(x), k), f"{n:,} × {k + 1}"
        ours, peer = partial(tools.fit_least_squares, Phi, y), partial(lstsq, Phi, y)
        compare(f"`fit_least_squares`, {shape}", "`lstsq`", ours, peer, 1 / 3, 1e-4)
        rows = np.vstack([Phi, np.sqrt(n * 0.01) * np.eye(k + 1)[1:]])
        peer = partial(lstsq, rows, np.append(y, np.zeros(k)))
        ours = partial(tools.fit_ridge, Phi, y, 0.01)
        compare(f"`fit_ridge`, {shape}", "`lstsq`, rows ready", ours, peer, 1 / 3)


def stacks():
    seed = rng.integers(2**32)  # shared, so that both sides draw the same sets

    def plain_sine(shape):
        stream = np.random.default_rng(seed)
        x = stream.random(shape)
        return 2 * x - 1, np.sin(2 * np.pi * x) + stream.normal(0, 0.3, shape)

    def our_sine(shape):
        x, y = tools.make_sine(shape, np.random.default_rng(seed))
        return tools.to_unit_interval(x), y

    for sets in SET_COUNTS:
        ours, peer = partial(our_sine, (sets, 30)), partial(plain_sine, (sets, 30))
        compare(f"`make_sine` and `to_unit_interval`, {sets:,} sets", "inline NumPy", ours, peer)
        u, y = ours()
        Phi = tools.poly_features(u, 3)
        compare(
            f"`fit_least_squares`, {sets:,} sets of 30 × 4",
            "`lstsq` loop",
            partial(tools.fit_least_squares, Phi, y),
            lambda Phi=Phi, y=y: list(map(lstsq, Phi, y)),
        )


def features_and_split():
    def plain_split(preds, f):
        return np.mean((preds.mean(axis=0) - f) ** 2), preds.var(axis=0).mean()

    for scale in (1, 10, 100):
        u, preds, f = rng.random(30 * scale), rng.random((200 * scale, 1000)), rng.random(1000)
        ours, peer = partial(tools.poly_features, u, 9), partial(np.vander, u, 10, increasing=True)
        compare(f"`poly_features`, {len(u):,} × 10", "`np.vander`", ours, peer)
        ours, peer = partial(tools.bias_variance, preds, f), partial(plain_split, preds, f)
        compare(f"`bias_variance`, {len(preds):,} × 1,000", "`mean` and `var`", ours, peer)


def curves(_folder):
    table(*HEADS)
    for n, target in ((400, 10), (4000, None), (40_000, None), (100_000, 2)):
        curves_at(n, target)


def curves_at(n, target):
    x, y = tools.make_sine(n, rng)
    Phi, m = tools.poly_features(tools.to_unit_interval(x), 10), 3 * n // 4
    X, shared = Phi[:, 1:7], {"cv": [(np.arange(m), np.arange(m, n))], "scoring": SCORING}
    sets = (Phi[:m, :7], y[:m], Phi[m:, :7], y[m:])
    sizes, alphas = np.geomspace(20, m, 20).astype(int), np.geomspace(1e-3, 10, 10)

    def learning():
        found = model_selection.learning_curve(Ridge(1.0), X, y, train_sizes=sizes, **shared)
        return -np.squeeze(found[1:])

    def validation():
        varied = {"param_name": "alpha", "param_range": alphas}
        return -np.squeeze(model_selection.validation_curve(Ridge(), X, y, **varied, **shared))

    def kfold():
        score = partial(model_selection.cross_val_score, LinearRegression(), cv=10, scoring=SCORING)
        return [-score(Phi[:, 1 : k + 1], y).mean() for k in degrees]

    def loo():
        return [-RidgeCV([1e-9]).fit(Phi[:, 1 : k + 1], y).best_score_ for k in degrees]

    degrees = list(range(1, 11))
    polynomials = partial(fit_degrees, degrees=degrees)
    ours = partial(resampling.learning_curve, *sets, sizes, lambda size: 1 / size)
    compare(f"Learning curve, {n:,} rows", "`learning_curve`", ours, learning, target)
    ours = partial(resampling.validation_curve, *sets, alphas / m)
    compare(f"Validation curve, {n:,} rows", "`validation_curve`", ours, validation, target)
    compare(
        f"10-fold, degrees 1–10, {n:,} rows",
        "`cross_val_score`",
        lambda: resampling.cross_validate(polynomials, x, y, 10).mean,
        kfold,
        target,
    )
    ours = partial(resampling.leave_one_out, x, y, degrees)
    compare(f"Leave-one-out, degrees 1–10, {n:,} rows", "`RidgeCV`", ours, loo, 2, 1e-4)


def write_table(folder, rows, digits=6):
    path = folder / f"{rows}_{digits}.csv"
    data = np.column_stack(tools.make_sine(rows, rng))
    np.savetxt(path, data, f"%.{digits}g", ",", header="x,y", comments="")
    return path


def reading(folder):
    table(*HEADS)
    for rows, digits in ((10_000, 6), (100_000, 6), (1_000_000, 6), (1_000_000, 17)):
        path = write_table(folder, rows, digits)
        compare(
            f"Reading {rows:,} rows of {digits} digits",
            "`np.genfromtxt`",
            lambda path=path: read_data(path).y,
            lambda path=path: np.genfromtxt(path, delimiter=",", skip_header=1)[:, 1],
            1 if rows == 1_000_000 else None,
            rtol=0,
        )


def lessons(folder):
    """Time each lesson on a copy, with 1, 10 and 100 times its repeats or rows."""
    table("Lesson", "Size", "No figures", "With figures", "Peak memory, no figures")
    copy = folder / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "figures"))
    for path in sorted(copy.glob("0*.py")):
        source = path.read_text("utf-8")
        if "reads_data=True" in source:
            cases = [("bundled", source, [])] + [
                (f"{rows:,} rows", source, ["--data", write_table(folder, rows)])
                for rows in (10_000, 100_000, 1_000_000)
            ]
        else:
            line, default = re.search(r"(?m)^REPEATS = (\w+)", source).group(0, 1)
            counts = [min(int(default) * scale, 1_000_000) for scale in (1, 10, 100)]
            cases = [(f"{n:,} sets", source.replace(line, f"REPEATS = {n}", 1), []) for n in counts]
        for size, text, options in cases:
            path.write_text(text, "utf-8")
            bare = timed(partial(python, path, *options, "--no-figures"), 0.3)[1]
            full = timed(partial(python, path, *options, "--figures", folder), 0.3)[1]
            memory = peak_megabytes(path, *options, "--no-figures")
            row(path.name[:2], size, duration(bare), duration(full), f"{memory:.0f} MB")


def true_values(_folder):
    """No peer computes these, so they are timed alone."""
    table("n", "`true_by_degree`, degrees 0–9", "`true_by_lambda`, degree 14, 10 λ")
    for n in (30, 300, 3000):
        problem = tools.Problem(tools.sine_target, 0.3, n)
        by_degree = partial(true_by_degree, problem, range(10), rng)
        by_lambda = partial(true_by_lambda, problem, 14, usual_script.LAMBDAS, rng)
        row(f"{n:,}", *(duration(timed(work)[1]) for work in (by_degree, by_lambda)))


def main():
    in_order = (lesson_01, sweep, estimators, helpers, curves, reading, lessons, true_values)
    sections = {f.__name__: f for f in in_order}
    if set(sys.argv[1:]) - set(sections):
        sys.exit(f"The sections are: {', '.join(sections)}.")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or sections:
            sections[name](Path(folder))


if __name__ == "__main__":
    main()
