"""Lesson 07, exercise 5: neighbours that first pick one input out of 100."""

import numpy as np

from other_models import neighbours

rng = np.random.default_rng(0)
by_all = []
by_best = []
for _ in range(200):
    y = rng.integers(2, size=300)  # the first 100 rows train, and the rest test
    x = rng.standard_normal((300, 100))
    x[:, 0] += 2 * (y - 0.5)
    x_train = x[:100]
    y_train = y[:100]

    gaps = x_train[y_train == 1].mean(axis=0) - x_train[y_train == 0].mean(axis=0)
    best = np.abs(gaps).argmax()
    for errors, inputs in ((by_all, x), (by_best, x[:, best])):
        predictions = neighbours(15)(inputs[:100], y_train, inputs[100:]) > 0.5
        errors.append(np.mean(predictions != y[100:]))
print(f"Error rate {np.mean(by_all):.2f} by all inputs, and {np.mean(by_best):.2f} by the best one")
