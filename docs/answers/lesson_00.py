"""Lesson 00, exercise 4: degree 9 on more and more points."""

import numpy as np

from gen_tools import fit_least_squares, make_sine, print_table
from linear_models import features

rng, rows = np.random.default_rng(0), []
x_test, y_test = make_sine(20_000, rng)
for n in (10, 20, 40, 80, 160):
    x, y = make_sine(n, rng)
    theta = fit_least_squares(features(x, 9), y)
    train = np.mean((features(x, 9) @ theta - y) ** 2)
    test = np.mean((features(x_test, 9) @ theta - y_test) ** 2)
    rows.append({"n": n, "train": train, "test": test})
print_table(rows)
