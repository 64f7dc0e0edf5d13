"""Lesson 06, exercise 4: a kernel smoother, whose dial is its width."""

from collections.abc import Callable

import numpy as np

from datasets import Problem, sine_target
from gen_tools import measure, print_table


def kernel_smoother(h: float) -> Callable[..., np.ndarray]:
    def model(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
        distances = (x_new[:, None] - x) ** 2 / (2 * h**2)  # a row for each new point
        # Measured from the nearest point, so that the weights cannot all round to 0.
        weights = np.exp(distances.min(axis=1, keepdims=True) - distances)
        return np.asarray(weights @ y / weights.sum(axis=1))

    return model


problem = Problem(sine_target, 0.3, 30)
rows = []
for h in (0.3, 0.1, 0.05, 0.01, 0.003):
    [errors] = measure(problem, kernel_smoother(h), 500, np.random.default_rng(0))
    rows.append({"h": h, "bias2": errors.bias2, "variance": errors.variance, "total": errors.total})
print_table(rows)
