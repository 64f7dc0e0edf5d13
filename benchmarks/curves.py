"""Learning and validation curves, beside scikit-learn fitting the same ridge on the same rows."""

from functools import partial

import numpy as np
from sklearn import model_selection
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import resampling
from benchmarks.harness import HEADS, compare, table
from datasets import make_sine
from linear_models import features, ridge

DEGREE = 6


def curves_at(n, target):
    x, y = make_sine(n, np.random.default_rng(n))
    Phi, m = features(x, DEGREE), 3 * n // 4
    sizes, alphas = np.geomspace(20, m, 20).astype(int), np.geomspace(1e-3, 10, 10)
    split = {"cv": [(np.arange(m), np.arange(m, n))], "scoring": "neg_mean_squared_error"}
    X = np.ascontiguousarray(Phi[:, 1:])
    ours = partial(resampling.ridge_learning_curve, Phi[:m], y[:m], Phi[m:], y[m:])

    def their_learning_curve():
        found = model_selection.learning_curve(Ridge(1.0), X, y, train_sizes=sizes, **split)
        return -np.squeeze(found[1:])

    def their_validation_curve():
        varied = {"param_name": "alpha", "param_range": alphas}
        return -np.squeeze(model_selection.validation_curve(Ridge(), X, y, **varied, **split))

    compare(
        f"Learning curve, 20 sizes, {n:,} rows",
        "`learning_curve`",
        lambda: ours(sizes, lambda size: 1 / size),
        their_learning_curve,
        target,
    )
    compare(
        f"Validation curve, 10 λ, {n:,} rows",
        "`validation_curve`",
        lambda: np.squeeze(ours([m], lambda size: alphas / size)),
        their_validation_curve,
        target,
    )


def any_model_at(n):
    """The general function is given plain x, so the peer builds its features too."""
    x, y = make_sine(n, np.random.default_rng(n))
    m = 3 * n // 4
    sizes = np.geomspace(200, m, 20).astype(int)
    split = {"cv": [(np.arange(m), np.arange(m, n))], "scoring": "neg_mean_squared_error"}
    pipeline = make_pipeline(PolynomialFeatures(DEGREE, include_bias=False), Ridge(1e-9))

    def theirs():
        u = 2 * x[:, None] - 1
        found = model_selection.learning_curve(pipeline, u, y, train_sizes=sizes, **split)
        return -np.squeeze(found[1:])

    def ours():
        model = ridge(DEGREE, 1e-6)
        return np.squeeze(resampling.learning_curve(model, x[:m], y[:m], x[m:], y[m:], sizes))

    work = f"Learning curve of any model, here ridge, {n:,} rows"
    compare(work, "`learning_curve`", ours, theirs, rtol=0.01)


def main(folder):
    table(*HEADS)
    for n in (400, 100_000):
        curves_at(n, 5)
    any_model_at(100_000)
