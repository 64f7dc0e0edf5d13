"""The lasso's path on many training sets, beside scikit-learn's in a loop."""

from functools import partial

import numpy as np
from sklearn.linear_model import lasso_path

from benchmarks.harness import HEADS, compare, table
from gen_tools import fit_lasso

LAMBDAS = [3, 1, 0.3, 0.1, 0.03, 0.01]
SETS = 300


def our_risks(X, y, beta):
    theta = fit_lasso(np.insert(X, 0, 1, axis=-1), y, LAMBDAS)[..., 1:]
    return np.sum((theta - beta) ** 2, axis=-1).mean(axis=1)


def their_risks(X, y, beta):
    risks = []
    for inputs, labels in zip(X, y, strict=True):
        _, theta, _ = lasso_path(
            inputs - inputs.mean(axis=0), labels - labels.mean(), alphas=LAMBDAS
        )
        risks.append(np.sum((theta.T - beta) ** 2, axis=1))
    return np.mean(risks, axis=0)


def main(folder=None):
    table(*HEADS)
    rng = np.random.default_rng(0)
    beta = np.array([1.0] * 4 + [0.0] * 36)
    for n in (50, 500):
        X = rng.standard_normal((SETS, n, len(beta)))
        y = X @ beta + rng.standard_normal((SETS, n))
        compare(
            f"The lasso at {len(LAMBDAS)} λ, {SETS} sets of {n} × {len(beta)}",
            "`lasso_path` in a loop",
            partial(our_risks, X, y, beta),
            partial(their_risks, X, y, beta),
            target=2,
            rtol=0.01,
        )
