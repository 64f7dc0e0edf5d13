"""Lesson 02, exercise 4: degree 6 at λ = 1, by gradient descent."""

import runpy
from pathlib import Path

from support.datafile import read_data

import numpy as np

from linear_models import fit_ridge, poly_features, standardise

ROOT = Path(__file__).resolve().parents[2]
lesson = runpy.run_path(str(ROOT / "02_learning_curves.py"))
cost, gradient = lesson["cost"], lesson["gradient"]
data = read_data(ROOT / "data/reservoir.csv")
x, y = data.x[data.split == 0], data.y[data.split == 0]
Phi = standardise(poly_features(x, 6), poly_features(x, 6))

lowest = cost(fit_ridge(Phi, y, 1 / len(y)), Phi, y, 1)
theta, steps = np.zeros(7), 0
while cost(theta, Phi, y, 1) > 1.01 * lowest:
    theta -= 0.1 * gradient(theta, Phi, y, 1)
    steps += 1
print(f"After {steps} steps the cost is {cost(theta, Phi, y, 1):.4g}. The lowest is {lowest:.4g}.")
