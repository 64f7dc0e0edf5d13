"""A table that is split to fit a page loses no cell, and a thinned cloud keeps its range."""

import re
from collections import Counter

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from bias_variance_lessons.output import latex, markdown, page, style, terminal
from bias_variance_lessons.output.blocks import Column, Grid
from plots import lesson_04

WRITERS = {
    "terminal": terminal.plain_text,
    "latex table": lambda grid: terminal.plain_text(grid, "latex"),
    "latex handout": lambda grid: latex.handout([grid], {}),
    "markdown": lambda grid: markdown.handout([grid], {}),
    "page": lambda grid: page.written(grid, {}),
}


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("rows", [latex.MOST_ROWS, latex.MOST_ROWS + 1, 3 * latex.MOST_ROWS + 5])
def test_a_long_and_wide_table_shows_each_cell_once_beside_its_rows_name(form, rows):
    cells = np.arange(100_000, 100_000 + 25 * rows).reshape(rows, 25).astype(str)
    names = [f"row{i}" for i in range(rows)]
    columns = [Column("value", column.tolist(), is_text=False) for column in cells.T]
    text = WRITERS[form](Grid([Column("name", names, is_text=True), *columns], []))

    shown = Counter()
    for name, line in re.findall(r"(?s)(row\d+)(.*?)(?=row\d|\Z)", text):
        shown.update((name, cell) for cell in re.findall(r"\d{6}", line))
    expected = [(name, cell) for name, row in zip(names, cells, strict=True) for cell in row]
    assert shown == Counter(expected)


def test_thinned_points_are_true_points_from_the_whole_range():
    x = np.linspace(0, 1, 3 * style.MOST_POINTS + 7)
    axes = Figure().subplots()
    style.draw_points(axes, x, x**2)
    drawn_x, drawn_y = axes.lines[0].get_data()
    assert len(drawn_x) <= style.MOST_POINTS
    assert_allclose(drawn_y, drawn_x**2)
    assert_allclose(np.quantile(drawn_x, [0, 0.5, 1]), [0, 0.5, 1], atol=0.01)


def test_thinned_test_errors_keep_their_best_their_median_and_their_worst():
    errors = np.random.default_rng(0).lognormal(size=3 * style.MOST_POINTS + 7)
    figure = Figure()
    lesson_04.cures(figure, [{"cure": "none", "median": 1, "true": 2}], [errors], noise=0.1)
    drawn = figure.axes[0].lines[0].get_ydata()
    assert len(drawn) <= style.MOST_POINTS
    assert (drawn.min(), drawn.max()) == (errors.min(), errors.max())
    assert np.median(drawn) == pytest.approx(np.median(errors), rel=0.01)
