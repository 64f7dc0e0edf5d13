"""Lesson 08's recommended model against the best of scikit-learn's defaults, on the same folds.

    python -m benchmarks.accuracy [FOLDER]

FOLDER holds any of the files named in benchmarks/tables.py. For classes, the error is the squared
error of the chances, and the error rates follow it.
"""

import sys
import warnings

import numpy as np
from sklearn import ensemble
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import row, table
from benchmarks.tables import SIMULATED, real_tables
from bias_variance_lessons.numerics.estimate import plus_minus, ratio
from bias_variance_lessons.output.text import as_text
from bias_variance_lessons.your_data import comparison, curves, ladder

MOST_NATIVE_LABELS = 255  # the most that scikit-learn's boosting takes in one category


def peers(data):
    """Return scikit-learn's models by name, at their defaults."""
    is_category = np.array(data.is_category)
    is_native = [0 < len(column.labels) < MOST_NATIVE_LABELS for column in data.inputs]
    columns = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), ~is_category),
            ("categories", OneHotEncoder(handle_unknown="ignore"), is_category),
        ],
        sparse_threshold=0,
    )
    if data.y_labels:
        boosting = ensemble.HistGradientBoostingClassifier
        others = {"forest": ensemble.RandomForestClassifier(random_state=0)}
        others["logistic"] = LogisticRegression()
    else:
        boosting = ensemble.HistGradientBoostingRegressor
        others = {"forest": ensemble.RandomForestRegressor(random_state=0)}
        others["RidgeCV"] = RidgeCV()
        others["LassoCV"] = LassoCV()
    found = {name: make_pipeline(columns, model) for name, model in others.items()}
    found["boosted trees"] = boosting(categorical_features=is_native, random_state=0)
    return found


def on_rows(model, data):
    def fit(train, new):
        model.fit(data.x[train], data.y[train])
        if not data.y_labels:
            return model.predict(data.x[new])
        chances = np.zeros((len(new), len(data.y_labels)))
        chances[:, model.classes_.astype(int)] = model.predict_proba(data.x[new])
        return chances

    return fit


def findings_of(data, rungs, own):
    """Score models at full size. The folds are the same at every call."""
    rng = np.random.default_rng(0)
    splits = comparison.split(data, 5, rng)
    return comparison.judge(curves.train_and_score(data, splits, [1], rungs, own, rng))


def best_peer(data):
    own = {name: on_rows(model, data) for name, model in peers(data).items()}
    with warnings.catch_warnings(action="ignore"):  # some defaults stop before they converge
        return comparison.lowest(findings_of(data, [], own))


def compare(name, data, peer):
    ours = comparison.recommend(findings_of(data, ladder.rungs_for(data), {}))
    share = ratio(ours.cv, peer.cv)
    rates = ""
    if ours.classes:
        rates = f"{ours.classes.error_rate:.1%} and {peer.classes.error_rate:.1%}"
    shown = as_text(plus_minus(share)) + ", **missed**" * (share - 2 * share.se > 1.1)
    errors = f"{ours.cv:.3g}", f"{peer.cv:.3g}"
    row(name, f"{len(data.y):,}", ours.name, errors[0], peer.name, errors[1], shown, rates)
    return share


def all_tables(folder):
    yield from real_tables(folder)
    for problem in SIMULATED:
        yield problem.name, problem.table(np.random.default_rng(0))


def main(folder=None):
    table("Table", "Rows", "Recommended", "Error", "Best peer", "Its error", "Ratio", "Error rates")
    shares = [compare(name, data, best_peer(data)) for name, data in all_tables(folder)]
    row("**Median**", "", "", "", "", "", f"{np.median(shares):.2f}", "")


if __name__ == "__main__":
    main(*sys.argv[1:])
