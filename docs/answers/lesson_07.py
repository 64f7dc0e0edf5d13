"""Neighbours that first pick one feature are hardly troubled by the other 99."""

from importlib import import_module

import numpy as np

from linear_models import Array
from other_models import neighbours

lesson = import_module("07_classification")


def by_best_feature(x: Array, y: Array, x_new: Array) -> Array:
    gaps = x[y == 1].mean(axis=0) - x[y == 0].mean(axis=0)
    best = np.abs(gaps).argmax()
    return neighbours(15)(x[:, best], y, x_new[:, best])


models = [neighbours(15), by_best_feature]
plain, picked = lesson.measure(lesson.Classes(100), models, np.random.default_rng(0))
print(f"Error rate {plain['test']:.2f} by every feature, and {picked['test']:.2f} by the best one")
