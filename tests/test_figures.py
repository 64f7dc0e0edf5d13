"""Figures follow the user's font size, keep their labels apart, and render on two cores."""

import os
import sys
import threading
import time
from itertools import combinations

import matplotlib
import pytest
from matplotlib.figure import Figure

from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.two_cores import map_on_two_cores
from bias_variance_lessons.output import fitting, style
from bias_variance_lessons.output.figures import render_all, styled


def wordy(figure):
    for axes in style.panels(figure, 3):
        for i in range(5):
            axes.plot([0, 1], [0, 1 + i / 100], label=f"the model number {i}")
        axes.set(title="a title that has many words in it", xlabel="the number of training rows")
    style.legend_below(figure)


def labelled(figure):
    axes = figure.subplots()
    for name, end in (("middle", 1.01), ("top", 1.02), ("bottom", 1)):
        axes.plot([0, 1], [0, end], label=name)
    style.label_lines(axes)


def laid_out(drawing, font_size):
    with matplotlib.rc_context({"font.size": font_size}), styled() as draw:
        figure = Figure()
        draw(figure, drawing)
        fitting.lay_out(figure)
        figure.draw_without_rendering()
    return figure


def assert_apart(figure, texts):
    boxes = [text.get_window_extent() for text in texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    for box in boxes:
        assert 0 <= box.x0 < box.x1 <= figure.bbox.width
        assert 0 <= box.y0 < box.y1 <= figure.bbox.height


@pytest.mark.parametrize("size", [13, 22])
def test_titles_and_legends_fit_at_any_font_size(size):
    figure = laid_out(wordy, size)
    texts = figure.legends[0].get_texts()
    for axes in figure.axes:
        texts += [axes.title, axes.xaxis.label]
    assert {text.get_fontsize() for text in texts} == {size}
    assert_apart(figure, texts)


def test_a_crowded_figure_grows_less_than_its_font():
    # Otherwise the text would look no larger, once the figure is scaled to a slide.
    growth = laid_out(wordy, 22).get_figwidth() / laid_out(wordy, 13).get_figwidth()
    assert 1 < growth < 0.99 * 22 / 13


@pytest.mark.parametrize("size", [13, 24])
def test_line_labels_keep_apart_and_in_order(size):
    figure = laid_out(labelled, size)
    texts = sorted(figure.axes[0].texts, key=lambda text: text.get_position()[1])
    assert [text.get_text() for text in texts] == ["bottom", "middle", "top"]
    assert_apart(figure, texts)
    assert figure.get_figwidth() == 9


def test_a_title_longer_than_its_panel_wraps():
    title = "a title that is a good deal longer than its panel"

    def long_titles(figure):
        for axes in style.panels(figure, 3):
            axes.set_title(title)

    figure = laid_out(long_titles, 13)
    assert figure.axes[0].get_title().split() == title.split()
    assert_apart(figure, [axes.title for axes in figure.axes])


def test_a_value_off_the_scale_is_written_as_its_table_has_it():
    axes = Figure().subplots()
    rough = Estimate(23.4, 3)
    axes.plot([0, 1, 2], [0.5, rough, 45.6], "o")
    axes.set_ylim(0, 1)
    style.mark_off_scale(axes, [rough])
    assert [(text.xy[0], text.get_text()) for text in axes.texts] == [(1, "20"), (2, "46")]


def test_tick_labels_that_would_touch_are_thinned():
    def many_decades(figure):
        for axes in style.panels(figure, 3):
            axes.plot([0, 1e4], [0, 1])
            style.log_x(axes, [0, 1e-6, 1e4])

    figure = laid_out(many_decades, 13)
    labels = figure.axes[0].get_xticklabels()
    assert len(labels) >= 3
    assert_apart(figure, labels)


@pytest.mark.parametrize(("setting", "size"), [("", 13), ("font.size: 10", 10)])
def test_a_matplotlibrc_wins_even_with_matplotlibs_own_default(
    setting, size, tmp_path, monkeypatch
):
    (tmp_path / "matplotlibrc").write_text(setting)
    monkeypatch.chdir(tmp_path)
    assert laid_out(labelled, 10).axes[0].texts[0].get_fontsize() == size


def test_figures_drawn_together_are_those_drawn_alone():
    drawings = {"wordy": wordy, "labelled": labelled}
    alone = {name: render_all({name: drawing}, "png")[name] for name, drawing in drawings.items()}
    assert render_all(drawings, "png") == alone


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_two_processes_share_the_work_and_keep_its_order(monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)

    def work(item):
        time.sleep(0.05 * (item < 8))
        return item, os.getpid()

    items, processes = zip(*map_on_two_cores(work, range(300)), strict=True)
    assert items == tuple(range(300))
    assert len(set(processes)) == 2


@pytest.mark.parametrize("bad", [0, 1, 2])
def test_an_error_in_either_process_is_raised(bad, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)

    def work(item):
        time.sleep(0.02)
        return 1 / (item - bad)

    with pytest.raises(ZeroDivisionError):
        map_on_two_cores(work, range(3))
