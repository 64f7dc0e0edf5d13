"""Lesson 09, exercise 4: the lasso chooses the inputs, and least squares fits them."""

import numpy as np

from gen_tools import fit_lasso, fit_least_squares

rng = np.random.default_rng(0)
beta = np.array([1.0] * 4 + [0.0] * 36)
lasso_risks = []
refitted_risks = []
for _ in range(500):
    X = rng.standard_normal((50, 40))
    y = X @ beta + rng.standard_normal(50)
    Phi = np.insert(X, 0, 1, axis=1)
    theta = fit_lasso(Phi, y, 0.3)
    lasso_risks.append(np.sum((theta[1:] - beta) ** 2))

    kept = theta != 0
    theta[kept] = fit_least_squares(Phi[:, kept], y)
    refitted_risks.append(np.sum((theta[1:] - beta) ** 2))
print(f"Risk of the lasso: {np.mean(lasso_risks):.1f}. Refitted: {np.mean(refitted_risks):.1f}")
