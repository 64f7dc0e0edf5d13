"""Lesson 00, exercise 4: degree 9 on more and more points."""

import numpy as np

from gen_tools import fit_least_squares, make_sine, poly_features, print_table, to_unit_interval

rng = np.random.default_rng(0)
rows = []
x_test, y_test = make_sine(20_000, rng)
Phi_test = poly_features(to_unit_interval(x_test), 9)
for n in (10, 20, 40, 80, 160):
    x, y = make_sine(n, rng)
    Phi = poly_features(to_unit_interval(x), 9)
    theta = fit_least_squares(Phi, y)
    train = np.mean((Phi @ theta - y) ** 2)
    test = np.mean((Phi_test @ theta - y_test) ** 2)
    rows.append({"n": n, "train": train, "test": test})
print_table(rows)
