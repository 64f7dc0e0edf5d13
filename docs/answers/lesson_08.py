"""Lesson 08, exercise 6: forecast from a quarter of the cars, and check against all of them."""

from pathlib import Path

import numpy as np

from bias_variance_lessons import diagnose

path = Path(__file__).parents[2] / "data" / "auto_mpg.csv"
cars = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(8))
X, y = np.delete(cars, 1, axis=1), cars[:, 1]
quarter = np.random.default_rng(0).permutation(len(y))[: len(y) // 4]
forecast = diagnose("quadratic", X[quarter], y[quarter]).forecast[-1]
reached = diagnose("quadratic", X, y).cv
# These are squared errors, so their roots are typical errors.
expected, low, high = np.sqrt([forecast.error, forecast.low, forecast.high])
print(f"Forecast {expected:.1f} ({low:.1f} to {high:.1f})")
print(f"Reached {np.sqrt(reached):.1f}")
