"""The explorer's numbers follow its controls."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor

import explore
from bias_variance_lessons.output.figures import Figure
from bias_variance_lessons.output.text import use_language
from bias_variance_lessons.runner.lesson import Lesson
from gen_tools import Problem, training_sets

from .running import ROOT

GRID = (np.arange(2000) + 0.5) / 2000


@pytest.fixture
def window():
    return explore.open_window(Figure(), Lesson(None, 0))


def assert_shows(window, model, problem):
    """Compare all three plots with a plain loop over the same training sets."""
    batches = training_sets(problem, 300, np.random.default_rng([0, 1]))
    sets = [one for x, y in batches for one in zip(x, y, strict=True)]
    preds = np.array([model(x, y, GRID) for x, y in sets])
    bias2, variance = np.mean((preds.mean(0) - problem.target(GRID)) ** 2), preds.var(0).mean()
    shown = [window.u[part].get_ydata()[window.place] for part in ("bias2", "variance", "total")]
    assert_allclose(shown, [bias2, variance, bias2 + variance + problem.noise_std**2], 0.02)
    assert f"{shown[2]:.3g}" in window.errors.get_title()
    assert window.mark.get_xdata()[0] == window.place

    x, mean = window.mean.get_data()
    assert_allclose(mean, np.mean([model(*one, x) for one in sets], axis=0), atol=1e-9)
    assert_allclose(window.faint.get_segments()[4][:, 1], model(*sets[4], x), atol=1e-9)
    assert len(window.points.get_xdata()) == problem.n
    assert_allclose(window.fit.get_ydata(), model(*window.points.get_data(), x), atol=1e-9)


def test_it_opens_on_lesson_01s_cubic(window):
    problem = Problem(lambda x: np.sin(2 * np.pi * x), 0.3, 30)
    assert_shows(window, lambda x, y, new: np.polyval(np.polyfit(x, y, 3), new), problem)


def test_the_numbers_follow_every_control(window):
    def three_neighbours(x, y, new):
        return KNeighborsRegressor(3).fit(x[:, None], y).predict(new[:, None])

    window.family_buttons.set_active(2)
    window.target_buttons.set_active(1)
    sliders = (window.dial_slider, window.size_slider, window.noise_slider)
    for slider, place in zip(sliders, (7, 5, 2), strict=True):
        slider.set_val(place)
    assert [slider.valtext.get_text() for slider in sliders] == ["3", "60", "0.1"]
    assert_shows(window, three_neighbours, Problem(lambda x: np.sign(x - 0.5), 0.1, 60))


def test_the_button_changes_the_one_set_alone(window):
    points, u = window.points.get_xdata(), window.u["total"].get_ydata()
    window.button._observers.process("clicked", None)
    assert not np.allclose(window.points.get_xdata(), points)
    assert_allclose(window.u["total"].get_ydata(), u)


def test_luck_is_not_drawn_as_bias(window):
    window.size_slider.set_val(0)
    window.dial_slider.set_val(9)
    assert np.isnan(window.u["bias2"].get_ydata()[9]) and not window.mean.get_visible()


@pytest.mark.parametrize("family", range(len(explore.FAMILIES)))
def test_every_dial_runs_from_bias_to_variance(window, family):
    window.family_buttons.set_active(family)
    window.dial_slider.set_val(9)
    bias2, variance = (window.u[part].get_ydata() for part in ("bias2", "variance"))
    assert bias2[0] > 5 * variance[0] and variance[-1] > 3 * variance[0]


def test_it_speaks_chinese():
    use_language("zh")
    window = explore.open_window(Figure(), Lesson(None, 0))
    assert (
        "方差" in window.errors.get_title()
        and "多项式" in window.family_buttons.labels[0].get_text()
    )


def test_with_no_display_it_says_so_in_one_line():
    launch = "import sys; from bias_variance_lessons.runner.command import main; sys.exit(main())"
    command, environment = (
        [sys.executable, "-c", launch, "explore"],
        os.environ | {"MPLBACKEND": "agg"},
    )
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "No window" in done.stderr
