"""Gradient descent from θ = 0 ends at the shortest θ, and passes a lower risk on its way."""

from importlib import import_module

import numpy as np

from linear_models import fit_least_squares

lesson = import_module("05_double_descent")

beta = lesson.true_coefficients()
[X], [y] = next(lesson.training_sets(beta, 35, 1, np.random.default_rng(0)))
theta, risks = np.zeros(len(beta)), []
for _ in range(20_000):
    theta -= 0.2 * X.T @ (X @ theta - y) / len(y)
    risks.append(lesson.risk_of(theta, beta))
print(f"Distance from the shortest θ: {np.linalg.norm(theta - fit_least_squares(X, y)):.0e}")
print(f"Risk {risks[-1]:.3f} at the end, and {min(risks):.3f} after {np.argmin(risks) + 1} steps")
