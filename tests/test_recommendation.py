"""The rules behind lesson 03's recommendation, each on many data sets."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from bias_variance_lessons.reading.datafile import Column, Data
from bias_variance_lessons.your_data.equation import equation
from bias_variance_lessons.your_data.holding_out import group_repeats
from bias_variance_lessons.your_data.one_column import wrong_tool
from bias_variance_lessons.your_data.recommendation import recommend

DEGREES = list(range(1, 10))


def streams(count):
    return map(np.random.default_rng, range(count))


def advise(x, y, rng, time=None):
    data = Data("", x, y, [Column("x", "number")], "y", np.arange(len(y)), time=time)
    return recommend(group_repeats(data), DEGREES, 10, rng)


@pytest.mark.parametrize(
    ("inputs", "readings", "offset", "scatter"), [(12, 5, 1, 0), (10, 8, 5, 0.5)]
)
def test_advice_on_repeated_rows_holds_for_new_inputs(inputs, readings, offset, scatter):
    degrees, ratios = [], []
    for rng in streams(200):
        x = rng.uniform(0, 10, inputs).repeat(readings)
        y = 2 * x + rng.normal(0, offset, inputs).repeat(readings) + rng.normal(0, scatter, len(x))
        answer = advise(x, y, rng)
        grid = np.linspace(x.min(), x.max(), 200)
        true = np.sqrt(np.mean((answer.predict(grid) - 2 * grid) ** 2) + offset**2 + scatter**2)
        degrees.append(answer.degree)
        ratios.append(answer.error**0.5 / true)
    assert degrees.count(1) >= 150
    assert np.median(ratios) == pytest.approx(1, abs=0.15) and np.percentile(ratios, 10) > 0.5


def test_a_random_walk_is_harder_to_forecast_than_to_fill_in():
    x, found = np.arange(120.0), []
    for rng in streams(30):
        y = rng.normal(size=120).cumsum()
        ahead, between = (advise(x, y, rng, time=t) for t in (x, None))
        found.append([(ahead.error / between.error) ** 0.5, ahead.degree < between.degree])
    assert np.median(found, axis=0)[0] > 1.8 and np.mean(found, axis=0)[1] >= 0.9


@pytest.mark.parametrize(
    "label",
    [
        lambda x, noise: noise,
        lambda x, noise: x + noise,
        lambda x, noise: np.sin(x / 2),
        lambda x, noise: np.sin(x / 2) + noise / 10,
        lambda x, noise: x + x * noise / 2,
        lambda x, noise: np.exp(x / 2 + noise / 5),
        lambda x, noise: (x + noise).round(),
    ],
)
def test_clean_data_seldom_raises_an_alarm(label):
    alarms = 0
    for rng in streams(45):
        x = rng.uniform(0, 10, rng.choice([20, 60, 200]))
        alarms += wrong_tool(x, label(x, rng.normal(size=len(x))), DEGREES, rng) is not None
    assert alarms <= 2


def test_each_kind_of_wrong_tool_is_named():
    for rng in streams(10):
        x, noise = rng.lognormal(0, 2, 300), rng.normal(0, 0.2, 300)
        found = wrong_tool(x, np.log(x) + noise, DEGREES, rng)
        assert found.reason == "skewed" and 0.18 < found.rmse < 0.35
        assert wrong_tool(x, x + noise, DEGREES, rng) is None
        x = rng.random(300)
        assert wrong_tool(x, np.sin(60 * x) + noise, DEGREES, rng).reason == "shape"
        assert wrong_tool(x, 1.0 * (noise > 0), DEGREES, rng).reason == "classes"


@pytest.mark.parametrize("degree", [0, 1, 5, 20])
@pytest.mark.parametrize(("start", "span"), [(0, 1), (1960, 60), (4155915305, 600), (-3e-9, 1e-9)])
@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1), (0, 1e-20)])
def test_the_equation_as_written_gives_the_fit(degree, start, span, offset, unit):
    t = np.linspace(0, 1, 80)
    x, y = start + span * t, unit * (np.sin(5 * t) + np.random.default_rng(0).normal(0, 0.1, 80))
    written, fit = equation(x, y + offset, degree), Polynomial.fit(x, y, degree)(x)
    values = eval(str(written), {"u": (x - written.centre) / written.scale})
    assert_allclose(values - offset, fit, 0, 0.01 * np.std(y - fit))


def test_no_equation_is_given_where_powers_cannot_hold_the_fit():
    x = np.linspace(0, 1, 300)
    assert equation(x, np.random.default_rng(0).normal(size=300), 50) is None
