"""Time lesson 08's whole answer against scikit-learn, and measure its memory on a large table.

On small tables the peer is the same ladder. It tunes on the same grids, by RidgeCV's leave-one-out
where that applies, and otherwise by three folds (one, from 1,000 rows). It tries only the first
three kernel widths. On large tables the peer is `learning_curve` of boosted trees alone, at the
same four sizes on five folds.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LassoCV, LinearRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, ShuffleSplit, learning_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler

from benchmarks.harness import HEADS, ROOT, peak_megabytes, report, row, table, timed
from benchmarks.tables import friedman
from bias_variance_lessons.reading.datafile import data_from_columns
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.curves import SHARES
from bias_variance_lessons.your_data.models import (
    ALPHAS,
    GAMMAS,
    LANDMARKS,
    LASSO_SHARES,
    NEIGHBOURS,
)

MSE = "neg_mean_squared_error"
COLUMNS = 10


def our_errors(data):
    findings = comparison.compare(data, 5, np.random.default_rng(0)).findings
    return {finding.name: finding.cv for finding in findings}


def their_ladder(n):
    """Return scikit-learn's models for n training rows, by the names of ours."""
    inner_rows = 2 * n // 3 - 1
    folds = 3 if n < 1000 else ShuffleSplit(1, test_size=1 / 3, random_state=0)
    ks = NEIGHBOURS[inner_rows >= NEIGHBOURS]
    bumps = Nystroem(n_components=min(inner_rows, LANDMARKS), random_state=0)
    kernel = make_pipeline(bumps, RidgeCV(ALPHAS))
    models = {
        "linear": LinearRegression(),
        "ridge": RidgeCV(ALPHAS),
        "lasso": LassoCV(alphas=len(LASSO_SHARES), cv=folds),
        "quadratic": make_pipeline(PolynomialFeatures(2, include_bias=False), RidgeCV(ALPHAS)),
        "neighbours": GridSearchCV(
            KNeighborsRegressor(), {"n_neighbors": ks}, cv=folds, scoring=MSE
        ),
        "kernel": GridSearchCV(kernel, {"nystroem__gamma": GAMMAS[:3]}, cv=folds, scoring=MSE),
    }
    unit_variance = FunctionTransformer(lambda z: z / z.shape[1] ** 0.5)
    scaling = [SimpleImputer(strategy="median"), StandardScaler(), unit_variance]
    scaled = {name: make_pipeline(*scaling, model) for name, model in models.items()}
    return {"mean": DummyRegressor(), **scaled, "boosting": HistGradientBoostingRegressor()}


def their_errors(data):
    splits = comparison.split(data, 5, np.random.default_rng(0))
    errors = {}
    for share in SHARES:  # one size a call, as the grids depend on it
        n = round(share * len(splits[0].train))
        for name, model in their_ladder(n).items():
            scores = learning_curve(model, data.x, data.y, train_sizes=[n], cv=splits, scoring=MSE)
            errors[name] = -scores[2].mean()
    return errors


def their_boosting(data):
    model = HistGradientBoostingRegressor()
    scores = learning_curve(model, data.x, data.y, train_sizes=SHARES, cv=5, scoring=MSE)
    return {"boosting": -scores[2][-1].mean()}


def speed(n, peer_name, peer, target):
    data = data_from_columns(*friedman(np.random.default_rng(0), n, COLUMNS))
    ours, our_time = timed(lambda: our_errors(data))
    theirs, their_time = timed(lambda: peer(data), budget=0.1)
    # The inner folds, the landmarks and the trees differ, so the errors agree only roughly.
    for name, error in theirs.items():
        assert ours[name] < 1.15 * error, f"{name}: {ours[name]} against {error}"
    report(f"Lesson 08's answer, {n:,} × {COLUMNS}", peer_name, our_time, their_time, target)


def memory(folder, n):
    path = Path(folder) / "large.csv"
    x, y = friedman(np.random.default_rng(0), n, COLUMNS)
    names = [f"x{j}" for j in range(COLUMNS)]
    header = ",".join([*names, "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.6f", ",", header=header, comments="")
    peak = peak_megabytes(ROOT / "08_your_data.py", "--data", path, "--no-figures")
    table("Work", "Peak memory", "Limit")
    limit = "1,000 MB" if peak < 1000 else "1,000 MB, **missed**"
    row(f"Lesson 08, {n:,} × {COLUMNS}", f"{peak:.0f} MB", limit)


def main(folder, largest=False):
    table(*HEADS)
    speed(400, "The same ladder in scikit-learn", their_errors, target=10)
    speed(4000, "The same ladder in scikit-learn", their_errors, target=10)
    speed(50_000, "Its learning curve of boosted trees", their_boosting, target=1)
    if largest:
        speed(400_000, "Its learning curve of boosted trees", their_boosting, target=1)
        memory(folder, 400_000)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(temporary, largest="--largest" in sys.argv)
