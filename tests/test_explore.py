"""The explorer's numbers follow its controls."""

import os
import re
import subprocess
import sys
from argparse import Namespace

import numpy as np
import pytest
from matplotlib.backend_bases import KeyEvent
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor

import explore
from bias_variance_lessons.output.figures import Figure
from bias_variance_lessons.output.text import use_language
from bias_variance_lessons.runner import Lesson
from gen_tools import Problem, training_sets

from .running import ROOT, shows, shows_column

GRID = (np.arange(2000) + 0.5) / 2000


@pytest.fixture
def window():
    return explore.open_window(Figure(), Lesson(Namespace(), 0))


def titled(window):
    pattern = r"bias² (\S+) \+ variance (\S+) \+ noise (\S+) ≈ test error (\S+)"
    return re.fullmatch(pattern, window.title.get_text()).groups()


def assert_shows(window, model, problem):
    """Compare all three plots with a plain loop over the same training sets."""
    batches = training_sets(problem, 300, np.random.default_rng([0, 1]))
    sets = [one for x, y in batches for one in zip(x, y, strict=True)]
    fits = np.array([model(x, y, GRID) for x, y in sets])
    bias2 = np.mean((fits.mean(axis=0) - problem.target(GRID)) ** 2)
    variance = fits.var(axis=0).mean()
    noise = problem.noise_std**2
    train = np.mean([(model(x, y, x) - y) ** 2 for x, y in sets])
    right = {
        "bias2": bias2,
        "variance": variance,
        "total": bias2 + variance + noise,
        "train": train,
    }
    place = window.controls.place
    drawn = {part: line.get_ydata()[place] for part, line in window.lines.items()}
    assert drawn == pytest.approx(right, rel=0.02)
    labels = [window.lines[part].get_label() for part in right]
    assert labels == ["bias²", "variance", "test error", "training error"]
    assert_allclose(window.noise_line.get_ydata(), noise)
    assert window.mark.get_xdata()[0] == place
    assert shows_column(titled(window), [drawn["bias2"], drawn["variance"], noise, drawn["total"]])
    assert shows(re.search(r"error is (\S+)\.", window.remark.get_text())[1], train)

    x, mean = window.mean.get_data()
    assert_allclose(mean, np.mean([model(*one, x) for one in sets], axis=0), atol=1e-9)
    assert_allclose(window.faint.get_segments()[4][:, 1], model(*sets[4], x), atol=1e-9)
    assert_allclose(window.target_lines[1].get_ydata(), problem.target(x))
    assert len(window.points.get_xdata()) == problem.n
    assert_allclose(window.fit.get_ydata(), model(*window.points.get_data(), x), atol=1e-9)


def test_it_opens_on_lesson_01s_cubic(window):
    problem = Problem(lambda x: np.sin(2 * np.pi * x), 0.3, 30)
    assert_shows(window, lambda x, y, new: np.polyval(np.polyfit(x, y, 3), new), problem)


def test_the_numbers_follow_every_control(window):
    def three_neighbours(x, y, new):
        return KNeighborsRegressor(3).fit(x[:, None], y).predict(new[:, None])

    window.controls.family_buttons.set_active(2)
    window.controls.target_buttons.set_active(1)
    controls = window.controls
    sliders = (controls.dial_slider, controls.size_slider, controls.noise_slider)
    for slider, place in zip(sliders, (7, 5, 2), strict=True):
        slider.set_val(place)
    assert [slider.valtext.get_text() for slider in sliders] == ["3", "60", "0.1"]
    assert_shows(window, three_neighbours, Problem(lambda x: np.sign(x - 0.5), 0.1, 60))


def test_the_button_changes_the_one_set_alone(window):
    points = window.points.get_xdata()
    u = window.lines["total"].get_ydata()
    window.controls.button._observers.process("clicked", None)
    assert not np.allclose(window.points.get_xdata(), points)
    assert_allclose(window.lines["total"].get_ydata(), u)


def test_wild_fits_get_numbers_but_their_luck_is_not_drawn_as_bias(window):
    window.controls.dial_slider.set_val(9)
    assert shows(titled(window)[1], window.lines["variance"].get_ydata()[9])
    assert "a typical fit's test error is 0.2." in window.remark.get_text()
    assert np.isnan(window.lines["bias2"].get_ydata()[9])


def test_the_axes_hold_still(window):
    def limits():
        return [axes.axis() for axes in (window.one, window.many, window.errors)]

    before = limits()
    for place in (0, 7):
        window.controls.noise_slider.set_val(place)
        window.controls.dial_slider.set_val(place)
        assert limits() == before
    assert window.lines["total"].get_ydata()[0] < window.errors.get_ylim()[1]


def test_the_arrow_keys_turn_the_dial_as_far_as_it_goes(window):
    places = []
    for key in ["right", "a", "left", "down", "left", "left", "left", "up"]:
        canvas = window.figure.canvas
        canvas.callbacks.process("key_press_event", KeyEvent("key_press_event", canvas, key))
        places.append(window.controls.place)
    assert places == [4, 4, 3, 2, 1, 0, 0, 1]
    assert titled(window)[0].startswith(("0.196", "0.20"))


def test_the_inline_backend_is_told_how_to_get_sliders():
    pytest.importorskip("matplotlib_inline")
    inline = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    command = [sys.executable, "explore.py"]
    out = subprocess.check_output(command, cwd=ROOT, env=inline, encoding="utf-8")
    assert "%matplotlib widget" in " ".join(out.split())


@pytest.mark.parametrize("family", range(len(explore.FAMILIES)))
def test_every_dial_runs_from_bias_to_variance(window, family):
    window.controls.family_buttons.set_active(family)
    window.controls.dial_slider.set_val(9)
    bias2, variance = (window.lines[part].get_ydata() for part in ("bias2", "variance"))
    assert bias2[0] > 5 * variance[0] and variance[-1] > 3 * variance[0]


def test_it_speaks_chinese():
    use_language("zh")
    window = explore.open_window(Figure(), Lesson(Namespace(), 0))
    assert (
        "方差" in window.title.get_text()
        and "多项式" in window.controls.family_buttons.labels[0].get_text()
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
