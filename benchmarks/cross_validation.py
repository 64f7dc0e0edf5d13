"""Cross-validation of degrees 1 to 10, beside scikit-learn."""

import numpy as np
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import cross_val_score

from bias_variance_lessons.numerics.polynomials import leave_one_out, plain_polynomials
from datasets import make_sine
from linear_models import features
from resampling import cross_validate, make_splits

from .harness import HEADS, compare, table

DEGREES = list(range(1, 11))


def main(folder):
    table(*HEADS)
    for n in (400, 100_000):
        compare_at(n, np.random.default_rng())


def compare_at(n, rng):
    x, y = make_sine(n, rng)
    powers = features(x, max(DEGREES))[:, 1:]
    splits = make_splits(n, 10, rng)
    scoring = {"cv": splits, "scoring": "neg_mean_squared_error"}
    compare(
        f"10-fold, degrees 1–10, {n:,} rows",
        "`cross_val_score`",
        lambda: cross_validate(plain_polynomials(DEGREES), x, y, splits).mean,
        lambda: [
            -cross_val_score(LinearRegression(), powers[:, :k], y, **scoring).mean()
            for k in DEGREES
        ],
        target=2,
    )
    compare(
        f"Leave-one-out, degrees 1–10, {n:,} rows",
        "`RidgeCV`",
        lambda: leave_one_out(x, y, DEGREES),
        lambda: [-RidgeCV([1e-9]).fit(powers[:, :k], y).best_score_ for k in DEGREES],
        target=2,
        rtol=1e-4,
    )
