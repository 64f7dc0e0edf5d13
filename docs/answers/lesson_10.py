"""Lesson 10, exercise 5: average boosted fits that each overfit."""

import numpy as np

from gen_tools import Problem, measure, print_table, sine_target
from other_models import bagged, boosting

problem = Problem(sine_target, noise_std=0.3, n=30)
one_fit = boosting(200)
models = {"one fit": one_fit, "10 averaged": bagged(one_fit, 10, np.random.default_rng(1))}
rows = []
for name, result in zip(
    models, measure(problem, models, 50, np.random.default_rng(0)), strict=True
):
    rows.append({"model": name, "variance": result.variance, "test error": result.total})
print_table(rows)
