"""Lesson 01 and its helpers, beside the usual loop over training sets."""

from functools import partial

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import gen_tools as tools
from linear_models import features

from . import usual_script
from .harness import HEADS, ROOT, compare, python, report, table, timed

rng = np.random.default_rng()  # fresh inputs on every run, so nothing can be tuned to them
PROBLEM = tools.Problem(tools.sine_target, 0.3, 30)


def lesson_01(folder):
    lesson = ROOT / "01_bias_variance.py"
    theirs, baseline = timed(lambda: python(ROOT / "benchmarks/usual_script.py"), budget=8)
    python(lesson, "--no-figures", "--csv", folder)
    ours = np.loadtxt(folder / "degree.csv", delimiter=",", skiprows=1)
    # Training error and median test error are the steady columns; the two draw different sets.
    np.testing.assert_allclose(
        ours[:, [1, 6]], np.loadtxt(theirs.splitlines()[:10])[:, [1, 5]], 0.15
    )
    for name, options, target in (("no", ["--no-figures"], 5), ("all", ["--figures", folder], 1)):
        _, seconds = timed(partial(python, lesson, *options), budget=3)
        report(f"Lesson 01, {name} figures", "the usual script", seconds, baseline, target)


def sweeps(sets):
    """Compare training errors, which are steady, since the two sides draw different sets."""

    def same_fit(x, y, x_new):
        theta = usual_script.fit(usual_script.features(x, 3), y, 0)
        return np.polyval(theta[::-1], 2 * x_new - 1)

    def cubic(x, y, x_new):
        return np.polyval(np.polyfit(x, y, 3), x_new)

    def loop(n, degrees, lambdas):
        run = partial(usual_script.experiment, rng, repeats=sets)
        return [run(k, n, lam)[0] for k in degrees for lam in lambdas]

    small = tools.Problem(tools.sine_target, 0.3, 15)
    lambdas = usual_script.LAMBDAS[1:]
    for work, ours, theirs in (
        ("Ten degrees", partial(tools.measure_degrees, PROBLEM, range(10)), (30, range(10), [0])),
        ("Nine λ", partial(tools.measure_lambdas, small, 14, lambdas), (15, [14], lambdas)),
        ("Your cubic, by `lstsq`", partial(tools.measure, PROBLEM, same_fit), (30, [3], [0])),
        ("Your cubic, by `polyfit`", partial(tools.measure, PROBLEM, cubic), (30, [3], [0])),
    ):
        compare(
            f"{work}, {sets:,} sets",
            "the usual loop",
            lambda ours=ours: [result.train for result in ours(sets, rng)],
            partial(loop, *theirs),
            target=2,
            rtol=0.1,
        )


def beside_mlxtend():
    """mlxtend resamples one training set, so it is checked on the same resamples."""
    x, y = tools.make_sine(30, rng)
    x_test, y_test = tools.make_sine(1000, rng)

    def mlxtend(k):
        model = make_pipeline(PolynomialFeatures(k), LinearRegression())
        u, u_test = (tools.to_unit_interval(v)[:, None] for v in (x, x_test))
        return bias_variance_decomp(model, u, y, u_test, y_test, "mse", 200, random_seed=1)

    draws = np.random.RandomState(1).choice(30, (200, 30))
    fits = tools.polynomial(3)(x[draws], y[draws], x_test)
    np.testing.assert_allclose(tools.bias_variance(fits, y_test), mlxtend(3)[1:], 1e-6)
    theirs = timed(lambda: [mlxtend(k) for k in range(10)])[1]
    ours = timed(lambda: tools.measure_degrees(PROBLEM, range(10), 200, rng))[1]
    report("Ten degrees, 200 sets", "mlxtend", ours, theirs, None)


def fits():
    for shape, k, size in (((1, 30), 9, "one set of 30"), ((2000, 30), 3, "2,000 sets of 30")):
        x, y = tools.make_sine(shape, rng)
        Phi = features(x, k)
        compare(
            f"`fit_least_squares`, {size} × {k + 1}",
            "`lstsq`, set by set",
            partial(tools.fit_least_squares, Phi, y),
            lambda Phi=Phi, y=y: [np.linalg.lstsq(*one)[0] for one in zip(Phi, y, strict=True)],
            rtol=1e-4,
        )


def main(folder):
    table(*HEADS)
    lesson_01(folder)
    for sets in (2000, 20_000):
        sweeps(sets)
    beside_mlxtend()
    fits()
