"""How well does lesson 08 forecast the error at four times the rows?

The forecast was fitted to the tuning problems. Each problem gives SAMPLES tables, and each table
a forecast for six models, which is compared with what those models truly reach.
"""

import numpy as np
from mlxtend.data import boston_housing_data
from sklearn import datasets
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from benchmarks.harness import ROOT, row, table
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.your_data.comparison import (
    learning_curves,
    on_encoded_rows,
    read_curves,
    shuffled_splits,
)
from bias_variance_lessons.your_data.examples import Examples
from bias_variance_lessons.your_data.ladder import encode, ladder, scale
from resampling import make_splits

SAMPLES = 5
BIG_GAIN = 0.15
OWN = {
    "full tree": DecisionTreeRegressor(random_state=0),
    "5 neighbours": make_pipeline(StandardScaler(), KNeighborsRegressor(5)),
}


def as_examples(x, y, categories=0):
    d = x.shape[1]
    return Examples(x, y, list(map(str, range(d))), [j >= d - categories for j in range(d)])


def errors(train, test):
    """Return each model's error on the test rows. The mean, which is too easy, is left out."""
    x, x_new, quantities = encode(train.x, test.x, train.is_category)
    z, z_new = scale(x, x_new, quantities)
    built_in = [model(z, train.y, z_new) for model in list(ladder().values())[1:]]
    return np.mean(([*built_in, *as_family(OWN)(x, train.y, x_new)] - test.y) ** 2, axis=1)


def simulated(n, draw):
    """The truth is the mean error of fresh training sets, on 3,000 fresh rows."""

    def problem(rng):
        test = draw(rng, 3000)
        now, later = (
            np.mean([errors(draw(rng, size), test) for _ in range(sets)], axis=0)
            for size, sets in [(n, 16), (4 * n, 5)]
        )
        return [draw(rng, n) for _ in range(SAMPLES)], now, later

    return problem


def real(x, y):
    """The truth is the 10-fold error, with all of each fold's training rows and with a quarter."""

    def problem(rng):
        whole, now, later = as_examples(x, y), [], []
        for train, test in make_splits(len(y), 10, rng):
            later.append(errors(whole.take(train), whole.take(test)))
            quarters = np.array_split(rng.permutation(train), 4)
            now += [errors(whole.take(rows), whole.take(test)) for rows in quarters]
        n = round(0.9 * len(y) / 4)
        samples = [whole.take(rng.permutation(len(y))[:n]) for _ in range(SAMPLES)]
        return samples, np.mean(now, axis=0), np.mean(later, axis=0)

    return problem


def formula(d, f, sigma, inputs="uniform", noise=lambda rng, n: rng.normal(size=n)):
    def draw(rng, n):
        x = getattr(rng, inputs)(size=(n, d))
        return as_examples(x, f(x.T) + sigma * noise(rng, n))

    return draw


def from_sklearn(make, sigma):
    return lambda rng, n: as_examples(*make(n, noise=sigma, random_state=rng.integers(2**31)))


def shops(rng, n):
    """Two quantities, a tenth of one missing, and 25 categories with a level and a slope each."""
    x, shop = rng.normal(size=(n, 2)), rng.integers(25, size=n)
    y = np.sin(shop**2) + (1 + np.cos(shop) / 2) * x[:, 0] + x[:, 1] + rng.normal(0, 0.5, n)
    x[rng.random(n) < 0.1, 1] = np.nan
    return as_examples(np.column_stack([x, shop]), y, categories=1)


def friedman(x):
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


def one_from_the_rest(x, column):
    return real(np.delete(x, column, axis=1), x[:, column])


def tuning_problems():
    cars = np.loadtxt(ROOT / "data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=range(8))
    cells = datasets.load_breast_cancer().data
    return {
        "Friedman 1": simulated(300, formula(5, friedman, 1)),
        "Friedman 1, 5 idle columns": simulated(100, formula(10, friedman, 1)),
        "Sine": simulated(50, formula(1, lambda x: np.sin(2 * np.pi * x[0]), 0.3)),
        "Plane, 20 columns": simulated(
            100, formula(20, lambda x: 1 / np.arange(1, 21) @ x, 1, "normal")),
        "Steps": simulated(
            200, formula(3, lambda x: 2 * (x[0] > 0.5) + (x[1] > 0.3) * (x[2] > 0.6), 0.3)),
        "Ripple": simulated(150, formula(2, lambda x: np.sin(9 * x[0]) * np.cos(7 * x[1]), 0.2)),
        "Product and kink": simulated(
            200, formula(6, lambda x: x[0] * x[1] + abs(x[2]) + x[3], 0.7, "normal")),
        "Auto MPG (real)": one_from_the_rest(cars, 1),
        "Diabetes (real)": real(*datasets.load_diabetes(return_X_y=True)),
        "Breast cancer, concave points (real)": real(cells[:, :10], cells[:, 27]),
    }  # fmt: skip


def problems_kept_aside():
    houses, prices = boston_housing_data()
    return {
        "Friedman 2": simulated(150, from_sklearn(datasets.make_friedman2, 125)),
        "Friedman 3": simulated(200, from_sklearn(datasets.make_friedman3, 0.1)),
        "Bump": simulated(
            250, formula(4, lambda x: np.exp(-(x**2).sum(axis=0) / 3), 0.05, "normal")),
        "Heavy-tailed noise": simulated(120, formula(
            3, lambda x: np.exp(2 * x[0] * x[1]) + x[2], 0.3,
            noise=lambda rng, n: rng.standard_t(4, n))),
        "Categories and gaps": simulated(160, shops),
        "Boston housing (real)": real(np.delete(houses, 11, axis=1), prices),  # 11 is on race
        "Wine, proline (real)": one_from_the_rest(datasets.load_wine().data, 12),
        "Digits, one pixel (real)": one_from_the_rest(datasets.load_digits().data[:1000], 36),
    }  # fmt: skip


def backtest(problem, rng):
    """Return one row per forecast: its gain, the true gain, and whether each range covers."""
    samples, now, later = problem(rng)
    results = []
    for examples in samples:
        own = {name: on_encoded_rows(name, model, examples) for name, model in OWN.items()}
        curves = learning_curves(examples, own, shuffled_splits(examples, 5, rng), rng)
        findings = read_curves(curves, len(examples.y))[1:]
        for finding, error, gain in zip(findings, later, 1 - later / now, strict=True):
            f = finding.forecast[-1]
            covered = f.low <= error <= f.high, f.gain_low <= max(gain, 0) <= f.gain_high
            results.append((f.gain, gain, *covered))
    return len(samples[0].y), np.array(results)


def summarise(name, rows, results):
    gain, true_gain, covers_error, covers_gain = results.T
    miss, big = np.abs(gain - true_gain), true_gain > BIG_GAIN
    against_no_change = f"{miss[big].sum() / true_gain[big].sum():.2f}" if big.any() else "-"
    row(
        name,
        rows,
        f"{np.median(true_gain):.0%}",
        f"{100 * np.median(miss):.1f}",
        against_no_change,
        f"{covers_error.mean():.0%}",
        f"{covers_gain.mean():.0%}",
    )


def main(folder=None):
    table(
        "Problem",
        "Rows",
        "Median true gain",
        "Median miss, points",
        "Miss ÷ that of no change",
        "Error in range",
        "Gain in range",
    )
    rng = np.random.default_rng(0)
    for part, problems in [("tuning", tuning_problems()), ("kept aside", problems_kept_aside())]:
        results = []
        for name, problem in problems.items():
            rows, result = backtest(problem, rng)
            summarise(name, rows, result)
            results.append(result)
        summarise(f"**All {part}**", "", np.concatenate(results))


if __name__ == "__main__":
    main()
