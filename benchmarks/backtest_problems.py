"""The backtest's problems: small tables, and larger training sets that show what follows."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from mlxtend.data import boston_housing_data
from sklearn import datasets

from benchmarks import tables
from benchmarks.harness import ROOT
from bias_variance_lessons.numerics.splitting import Split, make_splits
from bias_variance_lessons.reading.datafile import Data, data_from_columns
from bias_variance_lessons.your_data.classes import read_y
from bias_variance_lessons.your_data.comparison import ROWS_PER_COLUMN

FOLDS = 5
FRESH = 3000  # rows on which a simulated problem's true errors are measured


class Study(NamedTuple):
    """Many rows, and training sets of several sizes among them, each with rows to test on.

    `splits` is keyed by the multiple of the present rows. The training sets of `splits[1]` are
    also the tables that the forecasts are made from.
    """

    data: Data
    splits: dict[int, list[Split]]


class Problem(NamedTuple):
    name: str
    study: Callable[[np.random.Generator], Study]


def as_data(*columns):
    return read_y(data_from_columns(*columns))


def simulated(name, draw, rows):
    """Cut 16 times the rows into training sets of each size, and test them all on fresh rows."""

    def study(rng):
        pool = np.arange(16 * rows)
        fresh = len(pool) + np.arange(FRESH)
        splits = {}
        for multiple in (1, 2, 4, 16):
            splits[multiple] = [Split(train, fresh) for train in np.split(pool, 16 // multiple)]
        return Study(as_data(*draw(rng, len(pool) + FRESH)), splits)

    return Problem(name, study)


def series(name, draw, rows):
    """Stop a long series at ten moments. Train on the rows before each, and test on the next."""

    def study(rng):
        moments = rows * np.arange(4, 24, 2)
        splits = {1: [], 2: [], 4: []}
        for moment in moments:
            next_rows = moment + np.arange(rows // 2)
            for multiple in splits:
                history = np.arange(moment - multiple * rows, moment)
                splits[multiple].append(Split(history, next_rows))
        return Study(as_data(*draw(rng, moments[-1] + rows)), splits)

    return Problem(name, study)


def real(name, x, y):
    """Hold out each fold in turn, and train on a quarter, a half and all of the other rows."""

    def study(rng):
        splits = {1: [], 2: [], 4: []}
        for train, test in make_splits(len(y), FOLDS, rng):
            shuffled = rng.permutation(train)
            for multiple in splits:
                parts = np.array_split(shuffled, 4 // multiple)
                splits[multiple] += [Split(part, test) for part in parts]
        return Study(as_data(x, y), splits)

    return Problem(name, study)


def sine(rng, n):
    x = rng.random((n, 1))
    return x, np.sin(2 * np.pi * x[:, 0]) + rng.normal(0, 0.3, n)


def plane(rng, n):
    x = rng.normal(size=(n, 20))
    return x, x @ (1 / np.arange(1, 21)) + rng.normal(size=n)


def steps(rng, n):
    x = rng.random((n, 3))
    y = 2 * (x[:, 0] > 0.5) + ((x[:, 1] > 0.3) & (x[:, 2] > 0.6))
    return x, y + rng.normal(0, 0.3, n)


def ripple(rng, n):
    x = rng.random((n, 2))
    return x, np.sin(9 * x[:, 0]) * np.cos(7 * x[:, 1]) + rng.normal(0, 0.2, n)


def product_and_kink(rng, n, columns=6):
    x = rng.normal(size=(n, columns))
    return x, x[:, 0] * x[:, 1] + abs(x[:, 2]) + x[:, 3] + rng.normal(0, 0.7, n)


def friedman_2(rng, n):
    return datasets.make_friedman2(n, noise=125, random_state=rng.integers(2**31))


def friedman_3(rng, n):
    return datasets.make_friedman3(n, noise=0.1, random_state=rng.integers(2**31))


def bump(rng, n):
    x = rng.normal(size=(n, 4))
    return x, np.exp(-np.sum(x**2, axis=1) / 3) + rng.normal(0, 0.05, n)


def heavy_tails(rng, n):
    x = rng.random((n, 3))
    return x, np.exp(2 * x[:, 0] * x[:, 1]) + x[:, 2] + 0.3 * rng.standard_t(4, n)


def shops(rng, n):
    """Two quantities, a tenth of one missing, and 25 categories with a level and a slope each."""
    price, size = rng.normal(size=(2, n))
    shop = rng.integers(25, size=n)
    y = np.sin(shop**2) + (1 + np.cos(shop) / 2) * price + size + rng.normal(0, 0.5, n)
    size[rng.random(n) < 0.1] = np.nan
    return {"price": price, "size": size, "shop": np.char.add("s", shop.astype(str))}, y


def checkerboard(rng, n):
    x = rng.normal(size=(n, 4))
    is_dark = x[:, 0] * x[:, 1] + rng.normal(0, 0.2, n) > 0
    return x, np.where(is_dark, "dark", "light")


def clinics(rng, n):
    """Groups of 10 rows. A clinic's patients are alike, and share an effect that is not seen."""
    clinic = np.arange(n) // 10
    centres = rng.normal(size=(clinic[-1] + 1, 6))[clinic]
    x = centres[:, :5] + rng.normal(0, 0.5, (n, 5))
    y = x @ [1, -1, 0.5, 0.5, 0] + centres[:, 5]
    return x, y + rng.normal(0, 0.5, n), clinic


def repeats(rng, n):
    """Groups of 4 rows, each a repeated measurement at nearly the same inputs."""
    sample = np.arange(n) // 4
    x, y = tables.friedman(rng, sample[-1] + 1)
    return x[sample] + rng.normal(0, 0.01, (n, 5)), y[sample] + rng.normal(0, 0.5, n), sample


def own_past(rng, n):
    """Each value depends on the two before it. The inputs are the last four."""
    values = rng.normal(0, 0.5, n + 4)
    for t in range(2, n + 4):
        values[t] += 1.5 * np.sin(2 * values[t - 1]) - 0.4 * values[t - 2]
    windows = np.lib.stride_tricks.sliding_window_view(values, 5)
    return windows[:, :4], windows[:, 4], None, np.arange(n)


def seasons(rng, n):
    """A cycle of 24 steps, in which the weather matters more at some hours than at others."""
    time = np.arange(n)
    hour = time % 24
    weather = rng.normal(size=(n, 2))
    cycle = np.sin(2 * np.pi * hour / 24)
    y = 2 * cycle + (1 + cycle) * weather[:, 0] + rng.normal(0, 0.7, n)
    return np.column_stack([hour, weather]), y, None, time


def slow_drift(rng, n):
    """One slope swings back and forth, too slowly for a table of 200 rows to show it."""
    time = np.arange(n)
    x = rng.normal(size=(n, 5))
    slope = 1 + np.sin(time / 500)
    return x, slope * x[:, 0] + x[:, 1] - x[:, 2] + rng.normal(size=n), None, time


def few_matter(rng, n, columns):
    x = rng.normal(size=(n, columns))
    return x, x[:, :3] @ [2, -1.5, 1] + rng.normal(size=n)


def weak_classes(rng, n, columns):
    x, score = tables.dense(rng, n, columns)
    return x, np.where(score > 0, "yes", "no")


def nearly_wide(name, draw, columns):
    """Give a problem just enough rows for a forecast."""
    training_share = (FOLDS - 1) / FOLDS
    rows = ceil(ROWS_PER_COLUMN * columns / training_share) + 1
    return simulated(f"{name}, {columns} columns", partial(draw, columns=columns), rows)


def one_from_the_rest(name, x, column):
    return real(name, np.delete(x, column, axis=1), x[:, column])


def problems_by_kind():
    cars = np.loadtxt(ROOT / "data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=range(8))
    cells = datasets.load_breast_cancer()
    digits = datasets.load_digits()
    wine = datasets.load_wine()
    houses, prices = boston_housing_data()
    houses = np.delete(houses, 11, axis=1)  # that column is on race
    return {
        "Simulated": [
            simulated("Friedman 1", tables.friedman, 300),
            simulated("Friedman 1, 5 idle columns", partial(tables.friedman, columns=10), 100),
            simulated("Friedman 2", friedman_2, 150),
            simulated("Friedman 3", friedman_3, 200),
            simulated("Sine", sine, 50),
            simulated("Plane, 20 columns", plane, 100),
            simulated("Steps", steps, 200),
            simulated("Ripple", ripple, 150),
            simulated("Product and kink", product_and_kink, 200),
            simulated("Bump", bump, 250),
            simulated("Heavy-tailed noise", heavy_tails, 120),
            simulated("Categories and gaps", shops, 160),
        ],
        "Real": [
            one_from_the_rest("Auto MPG", cars, 1),
            real("Diabetes", *datasets.load_diabetes(return_X_y=True)),
            real("Breast cancer, concave points", cells.data[:, :10], cells.data[:, 27]),
            real("Boston housing", houses, prices),
            one_from_the_rest("Digits, one pixel", digits.data[:1250], 36),
        ],
        "Classes": [
            simulated("Two classes, logistic", tables.two_classes, 200),
            simulated("Three rings", tables.rings, 150),
            simulated("Checkerboard", checkerboard, 150),
            real("Breast cancer, diagnosis", cells.data[:, :20], cells.target),
        ],
        "Groups": [
            simulated("30 subjects, 8 rows each", tables.subjects, 240),
            simulated("20 clinics, 10 rows each", clinics, 200),
            simulated("50 samples, measured 4 times", repeats, 200),
        ],
        "Time": [
            series("Noise that lingers", tables.steady_in_time, 200),
            series("Seasons", seasons, 200),
            series("A series from its own past", own_past, 200),
        ],
        "Time, with drift": [series("Slow drift", slow_drift, 200)],
        "Nearly wide": [
            nearly_wide("All inputs matter", tables.dense, 40),
            nearly_wide("Three inputs matter", few_matter, 30),
            nearly_wide("Product and kink", product_and_kink, 25),
            nearly_wide("Two classes", weak_classes, 25),
        ],
        "Wide": [
            simulated("All inputs matter, 60 columns", partial(tables.dense, columns=60), 100),
            simulated("Three inputs matter, 100 columns", partial(few_matter, columns=100), 80),
            one_from_the_rest("Wine, proline", wine.data, 12),
        ],
    }
