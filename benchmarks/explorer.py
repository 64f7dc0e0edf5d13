"""A move of explore.py's slider, beside a bare redraw of the same window."""

from argparse import Namespace
from itertools import cycle

from matplotlib.backends.backend_agg import FigureCanvasAgg

import explore
from bias_variance_lessons.output.figures import Figure, styled
from bias_variance_lessons.runner import Lesson

from .harness import duration, row, table, timed


def main(_folder):
    """Agg redraws at once when asked. A real window adds the same copy to the screen to both."""
    table("Model", "n", "A move", "A bare redraw", "Ratio")
    with styled():
        canvas = FigureCanvasAgg(Figure())
        controls = explore.open_window(canvas.figure, Lesson(Namespace(), 0)).controls
        places = cycle([3, 4])
        for size in (explore.SIZES.index(30), len(explore.SIZES) - 1):
            controls.size_slider.set_val(size)
            for i, name in enumerate(explore.FAMILIES):
                controls.family_buttons.set_active(i)
                move = timed(lambda: controls.dial_slider.set_val(next(places)))[1]
                bare = timed(canvas.draw)[1]
                row(name, controls.n, duration(move), duration(bare), f"{move / bare:.2f}")
