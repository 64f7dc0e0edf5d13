"""Lesson 02, exercise 4: degree 6 at λ = 1, by gradient descent."""

import runpy
from pathlib import Path

import numpy as np

from bias_variance_lessons.reading.datafile import read_data
from linear_models import poly_features, standardise

ROOT = Path(__file__).resolve().parents[2]
lesson = runpy.run_path(str(ROOT / "02_learning_curves.py"))
cost, gradient, fit = lesson["cost"], lesson["gradient"], lesson["fit"]
data = read_data(ROOT / "data/reservoir.csv")
x, y = data.x[data.split == 0], data.y[data.split == 0]
Phi = standardise(poly_features(x, 6), poly_features(x, 6))

# demo_cost has all of the above. These are the lines to add at its end:
lowest = cost(fit(Phi, y, 1), Phi, y, 1)
theta, steps = np.zeros(7), 0
while cost(theta, Phi, y, 1) > 1.01 * lowest:
    theta -= 0.1 * gradient(theta, Phi, y, 1)
    steps += 1
print(f"After {steps} steps the cost is {cost(theta, Phi, y, 1):.4g}, against {lowest:.4g}.")
