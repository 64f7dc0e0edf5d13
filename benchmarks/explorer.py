"""A move of explore.py's slider, beside a bare redraw of the same window."""

from itertools import cycle

from matplotlib.backends.backend_agg import FigureCanvasAgg

import explore
from bias_variance_lessons.output.figures import Figure, styled
from bias_variance_lessons.runner.lesson import Lesson

from .harness import duration, row, table, timed


def main(_folder):
    """Agg redraws at once when asked. A real window adds the same copy to the screen to both."""
    table("Model", "n", "A move", "A bare redraw", "Ratio")
    with styled():
        canvas = FigureCanvasAgg(Figure())
        window, places = explore.open_window(canvas.figure, Lesson(None, 0)), cycle([3, 4])
        for size in (explore.SIZES.index(30), len(explore.SIZES) - 1):
            window.size_slider.set_val(size)
            for i, name in enumerate(explore.FAMILIES):
                window.family_buttons.set_active(i)
                move = timed(lambda: window.dial_slider.set_val(next(places)))[1]
                bare = timed(canvas.draw)[1]
                row(name, window.n, duration(move), duration(bare), f"{move / bare:.2f}")
