"""Lesson 04, exercise 4: clip a fit to the range of its labels, and the heavy tail goes."""

import numpy as np

from gen_tools import Problem, measure, polynomial, sine_target
from linear_models import Array


def clipped(x: Array, y: Array, x_new: Array) -> Array:
    return np.clip(polynomial(9)(x, y, x_new), y.min(), y.max())


[result] = measure(Problem(sine_target, 0.3, 30), clipped, 2000, np.random.default_rng(0))
mean, median, worst = result.test_mean, result.test_median, result.test_errors.max()
print(f"mean {mean:.2f}, median {median:.2f}, worst {worst:.1f}")
