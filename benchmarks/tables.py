"""Tables to measure lesson 08's ladder on: simulated ones, which give fresh rows, and real ones.

Each simulated table is a function from a random generator and a number of rows to x and y, and
then any groups and times.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn import datasets

from bias_variance_lessons.reading.datafile import data_from_columns, read_data
from bias_variance_lessons.your_data.classes import read_y

ROOT = Path(__file__).resolve().parent.parent


def friedman(rng, n, columns=5):
    x = rng.random((n, columns))
    wave = 10 * np.sin(np.pi * x[:, 0] * x[:, 1])
    y = wave + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return x, y + rng.normal(size=n)


def idle_columns(rng, n):
    return friedman(rng, n, columns=50)


def thresholds(rng, n):
    x = rng.normal(size=(n, 8))
    y = 3 * (x[:, 0] > 0.3) + 4 * ((x[:, 1] > 0) & (x[:, 2] < 0.5)) - 2 * (x[:, 3] > 1)
    return x, y + rng.normal(size=n)


def skewed_inputs(rng, n):
    logs = rng.normal(0, 1.5, (n, 6))
    y = 2 * logs[:, 0] + logs[:, 1] - logs[:, 2]
    return np.exp(logs), y + rng.normal(size=n)


def sparse(rng, n):
    x = rng.normal(size=(n, 200))
    return x, x[:, :5] @ [2, -2, 1.5, 1, -1] + rng.normal(size=n)


def dense(rng, n, columns=100):
    x = rng.normal(size=(n, columns))
    return x, 2 * x.sum(axis=1) / columns**0.5 + rng.normal(size=n)


def few_factors(rng, n):
    factors = rng.normal(size=(n, 5))
    x = np.tile(factors, 60) + rng.normal(0, 2, (n, 300))
    return x, factors @ [2, -1, 1, 0.5, 0] + rng.normal(size=n)


def prices(rng, n):
    x = rng.normal(size=(n, 6))
    return x, 100 * np.exp(x[:, :4] @ [0.6, 0.4, -0.3, 0.2] + rng.normal(0, 0.25, n))


def postcodes(rng, n):
    effects = np.random.default_rng(0).normal(0, 4, 40)
    place = rng.integers(40, size=n)
    x = np.column_stack([10_000 + 137 * place, rng.normal(size=(n, 2))])
    return x, effects[place] + 2 * x[:, 1] + rng.normal(size=n)


def many_stores(rng, n):
    effects = np.random.default_rng(0).normal(0, 3, 500)
    store = rng.integers(500, size=n)
    price = rng.normal(size=n)
    x = {"store": np.char.add("s", store.astype(str)), "price": price}
    return x, effects[store] + 2 * price + rng.normal(size=n)


def two_classes(rng, n):
    x = rng.normal(size=(n, 10))
    odds = np.exp(x[:, :4] @ [2, -1.5, 1, 0.5] - 2)
    return x, np.where(rng.random(n) < odds / (1 + odds), "yes", "no")


def rings(rng, n):
    x = rng.normal(size=(n, 5))
    radius = np.hypot(x[:, 0], x[:, 1]) + rng.normal(0, 0.15, n)
    return x, np.array(["inner", "middle", "outer"])[np.digitize(radius, [0.9, 1.5])]


def subjects(rng, n):
    subject = np.arange(n) // 8
    traits = rng.normal(size=(n // 8 + 1, 3))[subject]  # the last one is not observed
    x = np.column_stack([traits[:, :2], rng.normal(size=(n, 2))])
    y = 2 * np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + traits[:, 2]
    return x, y + rng.normal(0, 0.5, n), subject


def steady_in_time(rng, n):
    x, y = friedman(rng, n)
    slow_noise = np.convolve(rng.normal(size=n + 9), np.ones(10) / 10**0.5, "valid")
    return x, y + slow_noise, None, np.arange(n)


def drifting(rng, n):
    x = rng.normal(size=(n, 3))
    slope = 2 * np.arange(n) / n
    return x, slope * x[:, 0] + x[:, 1] + rng.normal(size=n), None, np.arange(n)


class Simulated(NamedTuple):
    name: str
    draw: object
    rows: int

    def table(self, rng, rows=None):
        return read_y(data_from_columns(*self.draw(rng, rows or self.rows)))


WIDE = [
    Simulated("5 of 200 columns matter", sparse, 150),
    Simulated("All of 100 columns matter", dense, 100),
    Simulated("5 factors behind 300 columns", few_factors, 80),
]
SIMULATED = [
    Simulated("Friedman's first problem", friedman, 300),
    Simulated("The same, with 45 idle columns", idle_columns, 1000),
    Simulated("Thresholds", thresholds, 600),
    Simulated("Skewed inputs", skewed_inputs, 500),
    *WIDE,
    Simulated("Prices with a long tail", prices, 250),
    Simulated("40 postcodes", postcodes, 600),
    Simulated("500 stores", many_stores, 3000),
    Simulated("Two classes, logistic", two_classes, 400),
    Simulated("Three rings", rings, 400),
]

RELATED_ROWS = [
    Simulated("50 subjects, 8 rows each", subjects, 400),
    Simulated("Steady in time", steady_in_time, 400),
]

BIKE_INPUTS = "season,yr,mnth,hr,holiday,weekday,workingday,weathersit,temp,atemp,hum,windspeed"
FILES = {
    "bike_hour.csv": {"y": "cnt", "x": BIKE_INPUTS},
    "california_housing.csv": {"y": "median_house_value"},
    "concrete.xls": {},
    "medical_insurance.csv": {"y": "charges"},
    "kaggle_house_prices.csv": {"y": "SalePrice"},
    "german_credit.csv": {"y": "default"},
    "glass_noheader.csv": {"y": "10"},
    "penguins.csv": {"y": "species"},
}


def real_tables(folder=None):
    """Yield the name and the data of the bundled table, scikit-learn's, and the folder's FILES."""
    yield "auto_mpg.csv", read_data(ROOT / "data/auto_mpg.csv", y="mpg", several=True)
    for name in ("diabetes", "breast_cancer", "wine", "digits"):
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        yield name, read_y(data_from_columns(x, y))
    for name, columns in FILES.items():
        if folder and (path := Path(folder) / name).exists():
            yield name, read_y(read_data(path, several=True, **columns))
