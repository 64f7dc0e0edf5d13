"""Lesson 01, exercise 5: a model of five bins. In the lesson, MY_MODELS = {"bins": five_bins}."""

import numpy as np

from gen_tools import Problem, measure_models, print_table, sine_target


def five_bins(x, y, x_new):
    edges = [0.2, 0.4, 0.6, 0.8]
    bins = np.digitize(x, edges)  # the bin, 0 to 4, of each training point
    new_bins = np.digitize(x_new, edges)
    preds = np.full(len(x_new), y.mean())  # for a bin with no training point
    for b in np.unique(bins):
        preds[new_bins == b] = y[bins == b].mean()
    return preds


problem = Problem(sine_target, noise_std=0.3, n=30)
rows = measure_models(problem, {"bins": five_bins}, 2000, np.random.default_rng(0))
print_table(rows)
