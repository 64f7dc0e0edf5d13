"""Lay a figure out so that its labels fit, whatever their size and length."""

import warnings
from itertools import combinations

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from bias_variance_lessons.output.style import FONT_SIZE
from bias_variance_lessons.output.wrapping import balanced_lines

MOST_LINES = 3  # of a title or an axis label
GROWTH = 1.1
SMALLEST_AXES = 0.4  # the share of the figure's area that the axes keep together


def lay_out(figure: Figure) -> None:
    """Place the axes and wrap long labels.

    A larger font is meant to look larger on a slide, so the figure keeps its size if it can. It
    grows only while labels collide, and at most until the font looks as large as ours.
    """
    most_growth = matplotlib.rcParams["font.size"] / FONT_SIZE
    one_line = {text: text.get_text() for axes in figure.axes for text in _labels(axes)}
    growth = 1.0
    while growth < most_growth:
        with warnings.catch_warnings(action="ignore"):  # that the axes have no room, as yet
            _place(figure)
        if not is_crowded(figure):
            return
        step = min(GROWTH, most_growth / growth)
        growth = min(growth * GROWTH, most_growth)
        width, height = figure.get_size_inches()
        figure.set_size_inches(width * step, height * step)
        for text, words in one_line.items():
            text.set_text(words)
    _place(figure)


def is_crowded(figure: Figure) -> bool:
    """Say whether any text leaves the figure or covers another, or the axes are squeezed."""
    boxes = [text.get_window_extent().padded(-1) for text in _visible_texts(figure)]
    frame = figure.bbox
    for box in boxes:
        if not (frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)):
            return True
    if any(one.overlaps(other) for one, other in combinations(boxes, 2)):
        return True
    area = sum(axes.bbox.width * axes.bbox.height for axes in figure.axes)
    return bool(area < SMALLEST_AXES * frame.width * frame.height)


def _place(figure: Figure) -> None:
    engine = figure.get_layout_engine()
    if engine is None:
        return
    engine.execute(figure)
    wrapped = [_wrap_to_axes(axes, text) for axes in figure.axes for text in _labels(axes)]
    if any(wrapped):
        engine.execute(figure)


def _labels(axes: Axes) -> list[Text]:
    return [axes.title, axes.xaxis.label, axes.yaxis.label]


def _wrap_to_axes(axes: Axes, text: Text) -> bool:
    """Break a label that is longer than its side of the axes, and say whether it was."""

    def length(box: Bbox) -> float:
        return box.height if text is axes.yaxis.label else box.width

    before = text.get_text()
    for lines in range(before.count("\n") + 2, MOST_LINES + 1):
        if length(text.get_window_extent()) <= length(axes.bbox):
            break
        text.set_text("\n".join(balanced_lines(before.replace("\n", " "), lines)))
    return text.get_text() != before


def _visible_texts(figure: Figure) -> list[Text]:
    texts = list(figure.texts)
    legends = list(figure.legends)
    for axes in figure.axes:
        texts += [axes.title, *axes.texts]
        legend = axes.get_legend()
        if legend:
            legends.append(legend)
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                low, high = sorted(axis.get_view_interval())
                ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
                texts += [axis.label, *(label for place, label in ticks if low <= place <= high)]
    for legend in legends:
        texts += legend.get_texts()
    return [text for text in texts if text.get_visible() and text.get_text().strip()]
