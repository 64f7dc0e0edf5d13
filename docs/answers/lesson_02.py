"""Lesson 02, exercise 4: degree 6 at λ = 1, by gradient descent."""

import runpy
from pathlib import Path

import numpy as np

from linear_models import poly_features, standardise

ROOT = Path(__file__).resolve().parents[2]
lesson = runpy.run_path(str(ROOT / "02_learning_curves.py"))
DEGREE = lesson["DEGREE"]
cost = lesson["cost"]
gradient = lesson["gradient"]
fit = lesson["fit"]

# The file's first 12 rows are the training set.
x, y = np.loadtxt(ROOT / "data/reservoir.csv", delimiter=",", skiprows=1, usecols=(0, 1))[:12].T
raw_powers = poly_features(x, DEGREE)
Phi = standardise(raw_powers, raw_powers)

# demo_scaling has all of the above. These are the lines to add at its end:
lowest = cost(fit(Phi, y, 1), Phi, y, 1)
theta = np.zeros(DEGREE + 1)
steps = 0
while cost(theta, Phi, y, 1) > 1.01 * lowest:
    theta -= 0.1 * gradient(theta, Phi, y, 1)
    steps += 1
print(f"After {steps} steps the cost is {cost(theta, Phi, y, 1):.4g}, against {lowest:.4g}.")
