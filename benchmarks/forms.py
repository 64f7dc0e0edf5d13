"""A lesson as a whole process in each form, and its figures beside a plain `savefig`."""

import io
import runpy
import sys
from contextlib import redirect_stdout
from functools import partial
from unittest import mock

from bias_variance_lessons.output.figures import Figure, render_all, styled

from .harness import HEADS, ROOT, duration, python, report, row, table, timed

LESSON = ROOT / "01_bias_variance.py"


def lessons_drawings():
    with (
        mock.patch("bias_variance_lessons.output.figures.save_figures") as save,
        mock.patch.object(sys, "argv", [str(LESSON)]),
        redirect_stdout(io.StringIO()),
    ):
        runpy.run_path(str(LESSON), run_name="__main__")
    return save.call_args.args[0]


def save_plainly(drawings):
    with styled() as draw:
        for drawing in drawings.values():
            figure = Figure()
            draw(figure, drawing)
            figure.savefig(io.BytesIO(), format="png")


def main(folder):
    drawings = lessons_drawings()
    _, ours = timed(partial(render_all, drawings, "png"), 2)
    _, theirs = timed(partial(save_plainly, drawings), 2)
    table(*HEADS)
    report(f"Lesson 01's {len(drawings)} figures", "`savefig` in a loop", ours, theirs, 2)

    forms = {"Tables alone": ["--no-figures"], "With figures": ["--figures", folder]}
    for suffix in (".html", ".md", ".tex", ".ipynb"):
        forms[f"`--save` {suffix}"] = ["--save", folder / f"lesson{suffix}"]
    table("Lesson 01", "Default", "Ten times the training sets")
    more = f"REPEATS={10 * runpy.run_path(str(LESSON))['REPEATS']}"
    for name, options in forms.items():
        _, default = timed(partial(python, LESSON, *options), 0.5)
        _, larger = timed(partial(python, LESSON, *options, "--set", more), 0.2)
        row(name, duration(default), duration(larger))
