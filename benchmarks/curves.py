"""Lesson 02's own loops over m and λ, beside scikit-learn fitting the same ridge."""

import runpy

import numpy as np
from sklearn import model_selection
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import resampling
from benchmarks.harness import HEADS, ROOT, compare, table
from bias_variance_lessons.reading.datafile import Column, Data
from bias_variance_lessons.your_data.three_sets import Sets
from datasets import make_sine
from linear_models import ridge

DEGREE = 6
LESSON = runpy.run_path(str(ROOT / "02_learning_curves.py"))


def one_split(n):
    """Return scikit-learn's arguments for training on the first three quarters of n rows."""
    m = 3 * n // 4
    return {"cv": [(np.arange(m), np.arange(m, n))], "scoring": "neg_mean_squared_error"}


def curves_at(n):
    x, y = make_sine(n, np.random.default_rng(n))
    split = one_split(n)
    [(train, validation)] = split["cv"]
    sets = Sets(Data("", x, y, [Column("x")], "y", np.arange(n)), train, validation, validation)
    Phi = LESSON["scaled_powers"](sets, DEGREE)
    X = np.ascontiguousarray(Phi[:, 1:])
    sizes = np.geomspace(20, len(train), 20).astype(int)
    lambdas = np.geomspace(1e-3, 10, 10)

    def our_errors(settings):
        fits = [LESSON["experiment"](Phi, sets, m, lam) for m, lam in settings]
        return 2 * np.transpose([[fit.train_error, fit.validation_error] for fit in fits])

    def their_learning_curve():
        found = model_selection.learning_curve(Ridge(1.0), X, y, train_sizes=sizes, **split)
        return -np.squeeze(found[1:])

    def their_validation_curve():
        varied = {"param_name": "alpha", "param_range": lambdas}
        return -np.squeeze(model_selection.validation_curve(Ridge(), X, y, **varied, **split))

    compare(
        f"Learning curve, 20 sizes, {n:,} rows",
        "`learning_curve`",
        lambda: our_errors((m, 1.0) for m in sizes),
        their_learning_curve,
    )
    compare(
        f"Validation curve, 10 λ, {n:,} rows",
        "`validation_curve`",
        lambda: our_errors((len(train), lam) for lam in lambdas),
        their_validation_curve,
    )


def any_model_at(n):
    """The general function is given plain x, so the peer builds its features too."""
    x, y = make_sine(n, np.random.default_rng(n))
    m = 3 * n // 4
    sizes = np.geomspace(200, m, 20).astype(int)
    pipeline = make_pipeline(PolynomialFeatures(DEGREE, include_bias=False), Ridge(1e-9))

    def theirs():
        u = 2 * x[:, None] - 1
        found = model_selection.learning_curve(pipeline, u, y, train_sizes=sizes, **one_split(n))
        return -np.squeeze(found[1:])

    def ours():
        model = ridge(DEGREE, 1e-6)
        return np.squeeze(resampling.learning_curve(model, x[:m], y[:m], x[m:], y[m:], sizes))

    work = f"Learning curve of any model, here ridge, {n:,} rows"
    compare(work, "`learning_curve`", ours, theirs, rtol=0.01)


def family_at(n):
    """A family of λ shares its work, which the lesson's plain loop does not."""
    x, y = make_sine(n, np.random.default_rng(n))
    m = 3 * n // 4
    lambdas = np.geomspace(1e-3, 10, 10)
    X = PolynomialFeatures(DEGREE, include_bias=False).fit_transform(2 * x[:, None] - 1)

    def theirs():
        varied = {"param_name": "alpha", "param_range": lambdas}
        found = model_selection.validation_curve(Ridge(), X, y, **varied, **one_split(n))
        return -np.squeeze(found)

    def ours():
        family = ridge(DEGREE, lambdas / m)
        return np.squeeze(resampling.learning_curve(family, x[:m], y[:m], x[m:], y[m:], [m]))

    compare(f"Validation curve of a family, 10 λ, {n:,} rows", "`validation_curve`", ours, theirs)


def main(folder):
    table(*HEADS)
    for n in (400, 100_000):
        curves_at(n)
    any_model_at(100_000)
    family_at(100_000)
