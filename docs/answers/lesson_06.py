"""Lesson 06, exercise 4: a kernel smoother, whose dial is its width."""

import numpy as np

from bias_variance_lessons.numerics.lifting import Model
from datasets import Problem, sine_target
from gen_tools import measure_models, print_table
from linear_models import Array


def kernel_smoother(h: float) -> Model:
    def model(x: Array, y: Array, x_new: Array) -> Array:
        distances = (x_new[:, None] - x) ** 2 / (2 * h**2)
        # Measured from the nearest point, so that the weights cannot all round to 0.
        weights = np.exp(distances.min(axis=1, keepdims=True) - distances)
        return np.asarray(weights @ y / weights.sum(axis=1))

    return model


models = {f"h = {h}": kernel_smoother(h) for h in (0.3, 0.1, 0.05, 0.01, 0.003)}
rows = measure_models(Problem(sine_target, 0.3, 30), models, 500, np.random.default_rng(0))
print_table(rows, ["model", "train", "bias2", "variance", "total"])
