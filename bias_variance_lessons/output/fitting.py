"""Lay a figure out so that its labels fit, whatever their size and length."""

import warnings
from itertools import combinations, pairwise

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox

from bias_variance_lessons.output.style import FONT_SIZE
from bias_variance_lessons.output.wrapping import balanced_lines

MOST_LINES = 3  # of a title or an axis label
GROWTH = 1.1
SMALLEST_AXES = 0.35  # the share of the figure's area that the axes keep together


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
            figure.draw_without_rendering()  # only then is each label in its final place
        if not _is_crowded(figure):
            return
        step = min(GROWTH, most_growth / growth)
        growth = min(growth * GROWTH, most_growth)
        width, height = figure.get_size_inches()
        figure.set_size_inches(width * step, height * step)
        for text, words in one_line.items():
            text.set_text(words)
    _place(figure)


def _is_crowded(figure: Figure) -> bool:
    """Say whether any text leaves the figure or covers another, or the axes are squeezed."""
    boxes = [artist.get_window_extent().padded(-1) for artist in _lettering(figure)]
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
    changes = []
    for axes in figure.axes:
        changes += [_wrap_to_axes(axes, text) for text in _labels(axes)]
        changes.append(_thin_ticks(axes.xaxis))
    if any(changes):
        engine.execute(figure)


def _labels(axes: Axes) -> list[Text]:
    """Return the titles, of which there are three by position, and the two axis labels."""
    texts = [child for child in axes.get_children() if isinstance(child, Text)]
    titles = [text for text in texts if text not in axes.texts]
    return [text for text in [*titles, axes.xaxis.label, axes.yaxis.label] if _shows(text)]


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


def _thin_ticks(axis: Axis) -> bool:
    """Drop automatic ticks of an x axis until no labels touch, and say whether any went."""
    if isinstance(axis.get_major_locator(), FixedLocator) or axis.have_units():
        return False  # each tick may name something
    ticks = _ticks(axis)
    boxes = [label.get_window_extent() for label in ticks.values()]
    step = 1
    while any(_touch(one, other) for one, other in pairwise(boxes[::step])):
        step += 1
    if step > 1:
        axis.set_major_locator(FixedLocator(list(ticks)[::step]))
    return step > 1


def _touch(one: Bbox, other: Bbox) -> bool:
    return bool(one.padded(0.3 * one.height).overlaps(other))


def _ticks(axis: Axis) -> dict[float, Text]:
    """Return the tick labels in view, by their places."""
    low, high = sorted(axis.get_view_interval())
    ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    return {place: label for place, label in ticks if low <= place <= high and _shows(label)}


def _lettering(figure: Figure) -> list[Artist]:
    """Return all the texts and legends that are seen."""
    texts = list(figure.texts)
    legends = list(figure.legends)
    for axes in figure.axes:
        texts += [*axes.texts, *_labels(axes)]
        legend = axes.get_legend()
        if legend:
            legends.append(legend)
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                texts += _ticks(axis).values()
    return [*filter(_shows, texts), *legends]


def _shows(text: Text) -> bool:
    return text.get_visible() and bool(text.get_text().strip())
