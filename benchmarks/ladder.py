"""Lesson 08's ladder against the same ladder in scikit-learn, and its memory on a large table.

The peer tunes on the same grids, by RidgeCV's leave-one-out where that applies, and otherwise by
three folds (one, from 1,000 rows), which is far quicker there. It tries only the first three kernel
widths. Both sides draw the learning curves of the same splits: five, or at 20,000 rows one.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, ShuffleSplit, learning_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler

from benchmarks.harness import HEADS, ROOT, duration, peak_megabytes, report, row, table, timed
from bias_variance_lessons.numerics.ridge_path import LANDMARKS
from bias_variance_lessons.your_data.comparison import SHARES, learning_curves, read_curves
from bias_variance_lessons.your_data.examples import from_columns
from bias_variance_lessons.your_data.ladder import ALPHAS, GAMMAS, NEIGHBOURS
from resampling import make_splits

MSE = "neg_mean_squared_error"


def ours(x, y, splits):
    curves = learning_curves(from_columns(x, y), {}, splits, np.random.default_rng(0))
    return [finding.cv for finding in read_curves(curves, len(y))]


def theirs(x, y, splits):
    def ladder(n):
        inner = 2 * n // 3 - 1
        landmarks = min(inner, LANDMARKS)
        folds = 3 if n < 1000 else ShuffleSplit(1, test_size=1 / 3, random_state=0)
        kernel = make_pipeline(Nystroem(n_components=landmarks, random_state=0), RidgeCV(ALPHAS))
        ks = [k for k in NEIGHBOURS if k <= inner]
        return [
            DummyRegressor(),
            LinearRegression(),
            make_pipeline(PolynomialFeatures(2, include_bias=False), RidgeCV(ALPHAS)),
            GridSearchCV(KNeighborsRegressor(), {"n_neighbors": ks}, cv=folds, scoring=MSE),
            GridSearchCV(kernel, {"nystroem__gamma": GAMMAS[:3]}, cv=folds, scoring=MSE),
        ]

    unit_variance = FunctionTransformer(lambda z: z / z.shape[1] ** 0.5)
    scaling = SimpleImputer(strategy="median"), StandardScaler(), unit_variance
    for share in SHARES:  # one size a call, as the grids depend on it
        n = round(share * len(splits[0].train))
        pipelines = [make_pipeline(*scaling, model) for model in ladder(n)]
        scores = [
            learning_curve(one, x, y, train_sizes=[n], cv=splits, scoring=MSE) for one in pipelines
        ]
    return [-held_out.mean() for _, _, held_out in scores]


def speed(n, splits_used, target):
    x, y = make_friedman1(n, 7, noise=1, random_state=0)
    splits = make_splits(n, 5, np.random.default_rng(0))[:splits_used]
    our_errors, our_time = timed(lambda: ours(x, y, splits))
    their_errors, their_time = timed(lambda: theirs(x, y, splits), budget=0.1)
    # The inner folds, the landmarks and the scored rows differ, so the errors agree only roughly.
    np.testing.assert_allclose(our_errors, their_errors, rtol=0.15)
    report(f"Ladder's learning curves, {n:,} × 7", "scikit-learn", our_time, their_time, target)


def large_table(folder):
    path = Path(folder) / "large.csv"
    x, y = make_friedman1(100_000, 20, noise=1, random_state=0)
    names = ",".join([*(f"x{j}" for j in range(20)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.6f", ",", header=names, comments="")
    start = time.perf_counter()
    peak = peak_megabytes(ROOT / "08_your_data.py", "--data", path, "--no-figures")
    table("Work", "Time", "Peak memory", "Limit")
    limit = "1,000 MB" + ", **missed**" * (peak > 1000)
    row("Lesson 08, 100,000 × 20", duration(time.perf_counter() - start), f"{peak:.0f} MB", limit)


def main(folder):
    table(*HEADS)
    speed(400, 5, target=5)
    speed(20_000, 1, target=2)
    large_table(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(temporary)
