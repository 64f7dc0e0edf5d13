"""Lesson 05, exercise 4: gradient descent from θ = 0, with fewer rows than inputs."""

import numpy as np

from gen_tools import fit_least_squares

rng = np.random.default_rng(0)
beta = np.ones(40) / np.sqrt(40)
X = rng.standard_normal((35, 40))
y = X @ beta + 0.2 * rng.standard_normal(35)

theta = np.zeros(40)
risks = []
for _ in range(40_000):
    theta -= 0.1 * X.T @ (X @ theta - y) / 35
    risks.append(np.sum((theta - beta) ** 2))
print(f"Distance from the shortest θ: {np.linalg.norm(theta - fit_least_squares(X, y)):.0e}")
print(f"Risk {risks[-1]:.3f} at the end, and {min(risks):.3f} after {np.argmin(risks) + 1} steps")
