"""Lesson 04, exercise 4: clip a fit to the range of y, and the heavy tail goes."""

import numpy as np

from gen_tools import Problem, measure, polynomial, sine_target


def clipped(x, y, x_new):
    predictions = polynomial(9)(x, y, x_new)
    return np.clip(predictions, y.min(), y.max())


problem = Problem(sine_target, noise_std=0.3, n=30)
[result] = measure(problem, clipped, 2000, np.random.default_rng(0))
errors = result.test_errors  # one for each training set
print(f"mean {errors.mean():.2f}, median {np.median(errors):.2f}, worst {errors.max():.1f}")
