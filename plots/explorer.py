"""The window of explore.py: three plots over their controls. A move only changes lines' data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import clearly_below
from bias_variance_lessons.output import explain, style, tr
from bias_variance_lessons.output.text import as_text
from gen_tools import Measured
from linear_models import Array
from plots.explorer_controls import Controls

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

DPI = 100
INCHES = (9.6, 6.3)  # with the window's toolbar, this fits a screen of 1,024 × 768 pixels


def show_window(fill: Callable[[Figure], object]) -> None:
    """Open a window, let `fill` put the explorer in it, and wait until it is closed."""
    from bias_variance_lessons.output.figures import styled, window_maker

    new_window = window_maker()
    if new_window is None:
        raise InputError("No window can open here: there is no display, or Python lacks Tk.")
    from matplotlib import pyplot

    if "inline" in pyplot.get_backend():
        explain(
            "Jupyter shows only a still picture here. For live sliders, run `%pip install ipympl` "
            "and restart the kernel. Then run `%matplotlib widget` before `%run explore.py`."
        )
    with styled():
        fill(new_window(tr("Bias and variance"), figsize=INCHES, dpi=DPI))
        pyplot.show()


class Window:
    def __init__(
        self,
        figure: Figure,
        families: list[str],
        targets: list[str],
        places: int,
        sizes: Sequence[int],
        noises: Sequence[float],
    ) -> None:
        self.figure = figure
        self._most_noise = max(noises)
        figure.set_layout_engine("none")  # laying out again at every move would be slow
        figure.set_size_inches(*INCHES)
        margins = {"left": 0.06, "right": 0.98, "bottom": 0.4, "top": 0.82, "wspace": 0.22}
        self.one, self.many, self.errors = figure.subplots(1, 3, gridspec_kw=margins)
        self.title = figure.suptitle("", fontsize="medium")
        self.remark = figure.text(0.5, 0.9, "", ha="center", fontsize="small")
        self._add_fits()
        self._add_errors(places)
        for axes in (self.one, self.many, self.errors):
            axes.tick_params(labelsize="x-small")
            axes.xaxis.label.set_fontsize("small")
        self.controls = Controls(figure, families, targets, places, sizes, noises)

    def show_dial(self, name: str, settings: Sequence[float]) -> None:
        labels = [as_text(setting) for setting in settings]
        slider = self.controls.dial_slider
        slider.label.set_text(tr("{dial} (keys ← →)", dial=tr(name)))
        slider.valtext.set_text(labels[self.controls.place])
        self.errors.set_xticks(range(0, len(labels), 3), labels[::3])
        self.errors.xaxis.label.set_text(tr("{dial}: simple → flexible", dial=tr(name)))

    def show_target(self, x: Array, f: Array) -> None:
        """Show the target, and set limits that suit it at every noise, so the axes hold still."""
        for line in self.target_lines:
            line.set_data(x, f)
        room = 2 * self._most_noise
        self.one.set_ylim(f.min() - room, f.max() + room)
        error_of_a_constant = f.var() + self._most_noise**2
        self.errors.set_ylim(0, 1.25 * error_of_a_constant)

    def show_one_fit(self, x: Array, y: Array, x_new: Array, fit: Array) -> None:
        self.points.set_data(x, y)
        self.fit.set_data(x_new, fit)

    def show_many_fits(self, result: Measured, some: Array) -> None:
        """Show some fits (sets, m) under the mean of all."""
        self.faint.set_segments([np.column_stack([result.x, fit]) for fit in some])
        self.mean.set_data(result.x, result.mean_fit)
        sets = len(result.test_errors)
        self.many.title.set_text(tr("{some} of {sets:,} fits", some=len(some), sets=sets))

    def show_errors(self, results: Sequence[Measured], noise: float) -> None:
        """Show the errors at every setting, and the numbers of the present one."""
        places = range(len(results))
        for part in ("train", "variance", "total"):
            self.lines[part].set_data(places, [getattr(result, part) for result in results])
        self.lines["bias2"].set_data(places, [_drawable_bias2(result) for result in results])
        self.noise_line.set_ydata([noise, noise])
        place = self.controls.place
        self.mark.set_xdata([place, place])

        now = results[place]
        self.title.set_text(
            tr(
                "bias² {bias2} + variance {variance} + noise {noise} ≈ test error {total}",
                bias2=now.bias2,
                variance=now.variance,
                noise=noise,
                total=now.total,
            )
        )
        if clearly_below(2 * now.test_median, now.total):
            remark = tr(
                "Training error is {train}. A few wild fits inflate the numbers above: a typical "
                "fit's test error is {median}.",
                train=now.train,
                median=now.test_median,
            )
        else:
            remark = tr("Training error is {train}.", train=now.train)
        self.remark.set_text(remark)

    def _add_fits(self) -> None:
        from matplotlib.collections import LineCollection

        self.many.sharey(self.one)
        self.one.set_title(tr("One training set"), fontsize="small")
        self.many.set_title("", fontsize="small")
        self.one.set_ylabel("y", fontsize="small", labelpad=0)
        self.points = _line(self.one, "o", style.TRAIN, markersize=4, zorder=3)
        self.fit = _line(self.one, "-", style.FIT, label=tr("fit"))
        self.faint = LineCollection([], color=style.FIT, linewidth=0.9, alpha=0.4)
        self.many.add_collection(self.faint, autolim=False)
        self.mean = _line(self.many, "-", style.MEAN_FIT, label=tr("mean fit"))
        self.target_lines = []
        for axes in (self.one, self.many):
            self.target_lines.append(_line(axes, "--", style.TARGET, lw=1.5, label=tr("target")))
            axes.set(xlabel="x", xlim=(0, 1))
            axes.legend(loc="lower center", fontsize="x-small", ncols=2, borderaxespad=0)

    def _add_errors(self, places: int) -> None:
        axes = self.errors
        axes.set_title(tr("mean squared error"), fontsize="small")
        axes.set_xlim(-0.3, places - 0.7)
        thin: dict[str, Any] = {"linewidth": 1.4, "markersize": 4}
        self.lines = {
            "total": _line(axes, "o-", style.HELD_OUT, label=tr("test error"), markersize=5),
            "train": _line(axes, "v--", style.TRAIN, label=tr("training error"), **thin),
            "bias2": _line(axes, "D-", style.BIAS, label=tr("bias²"), **thin),
            "variance": _line(axes, "s-", style.VARIANCE, label=tr("variance"), **thin),
        }
        self.noise_line = axes.axhline(0, linestyle=":", color=style.NOISE, label=tr("noise σ²"))
        self.mark = axes.axvline(0, color="0.88", linewidth=10, zorder=0)
        axes.legend(loc="upper center", fontsize="x-small", frameon=True, labelspacing=0.2)


def _line(axes: Axes, marks: str, colour: str, **look: Any) -> Line2D:
    """Add a line that has no data yet."""
    [line] = axes.plot([], [], marks, color=colour, **look)
    return line


def _drawable_bias2(result: Measured) -> float:
    """Leave out a bias² that is mostly the luck of wild fits, unless it looks like 0 anyway."""
    is_visible_luck = result.bias2.rough and result.bias2 > 0.01
    return np.nan if is_visible_luck else result.bias2
