"""Learning and validation curves, beside scikit-learn fitting the same ridge on the same rows."""

from functools import partial

import numpy as np
from sklearn import model_selection
from sklearn.linear_model import Ridge

import resampling
from benchmarks.harness import compare, table
from datasets import make_sine
from linear_models import features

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


def main(folder):
    table("Work", "Peer", "Ours", "Peer's", "Ratio", "Target")
    for n in (400, 100_000):
        curves_at(n, 5)
