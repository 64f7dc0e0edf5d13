"""The window of explore.py: three plots over their controls. A move only changes lines' data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.text import as_text, tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from datasets import Problem
    from gen_tools import Measured
    from linear_models import Array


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
        from matplotlib.widgets import Button, RadioButtons, Slider

        self.figure, self.draws = figure, 0
        self._families, self._targets, self._sizes, self._noises = families, targets, sizes, noises
        figure.set_layout_engine("none")  # laying out again at every move would be slow
        figure.set_size_inches(13, 7.2)
        self._add_plots()

        def box(x: float, y: float, width: float, height: float, title: str = "") -> Axes:
            return figure.add_axes((x, y, width, height), title=title, frame_on=not title)

        def choice(x: float, title: str, names: list[str]) -> RadioButtons:
            height = 0.036 * (len(names) + 1)
            return RadioButtons(box(x, 0.28 - height, 0.16, height, title), [*map(tr, names)])

        def slider(height: float, label: str, steps: int, start: int) -> Slider:
            axes = box(0.53, height, 0.38, 0.04)
            return Slider(axes, label, 0, steps - 1, valinit=start, valstep=1, initcolor="none")

        self.family_buttons = choice(0.04, tr("model"), families)
        self.target_buttons = choice(0.22, tr("target"), targets)
        self.dial_slider = slider(0.25, "", places, places // 3)
        self.size_slider = slider(0.18, tr("training points n"), len(sizes), len(sizes) // 2)
        self.noise_slider = slider(0.11, tr("noise σ"), len(noises), len(noises) // 2)
        self.button = Button(box(0.53, 0.025, 0.26, 0.055), tr("Draw another training set"))

    @property
    def family(self) -> str:
        return self._families[self.family_buttons.index_selected]

    @property
    def target(self) -> str:
        return self._targets[self.target_buttons.index_selected]

    @property
    def place(self) -> int:
        """Which of its settings the dial is at."""
        return int(self.dial_slider.val)

    @property
    def n(self) -> int:
        return self._sizes[int(self.size_slider.val)]

    @property
    def noise(self) -> float:
        return self._noises[int(self.noise_slider.val)]

    def on_move(self, update: Callable[[], None]) -> None:
        """Call `update` now, and whenever a control moves."""

        def moved(_: object = None) -> None:
            update()
            self.size_slider.valtext.set_text(str(self.n))
            self.noise_slider.valtext.set_text(as_text(self.noise))
            self.figure.canvas.draw_idle()

        def draw_another(_: object) -> None:
            self.draws += 1
            moved()

        for slider in (self.dial_slider, self.size_slider, self.noise_slider):
            slider.drawon = False  # `moved` asks for the one redraw
            slider.on_changed(moved)
        for buttons in (self.family_buttons, self.target_buttons):
            buttons.on_clicked(moved)
        self.button.on_clicked(draw_another)
        vars(self.figure)["window"] = self  # widgets go dead unless something holds on to them
        moved()

    def show_dial(self, name: str, settings: Sequence[float]) -> None:
        labels = [as_text(setting) for setting in settings]
        self.dial_slider.label.set_text(tr(name))
        self.dial_slider.valtext.set_text(labels[self.place])
        self.errors.set_xticks(range(0, len(labels), 3), labels[::3])
        self.errors.set_xlabel(tr("{dial}: simple → flexible", dial=tr(name)))

    def show_fits(
        self, problem: Problem, x: Array, y: Array, fit: Array, some: Array, measured: Measured
    ) -> None:
        """Show one training set with its fit, and some other fits under the mean of all."""
        grid, f = measured.x, problem.f(measured.x)
        self.points.set_data(x, y)
        self.fit.set_data(grid, fit)
        self.faint.set_segments([np.column_stack([grid, one]) for one in some])
        self.mean.set_data(grid, measured.mean_fit)
        for target in self.target_lines:
            target.set_data(grid, f)
        self.one.set_ylim(style.around(f - 2 * self.noise, f + 2 * self.noise, margin=0.2))

    def show_errors(self, results: list[Measured], noise: float) -> None:
        """Show the U, and mark the present setting on it."""
        top, now = 1.7 * results[0].total, results[self.place]
        wild = np.array([result.wobble > top / 200 for result in results])  # bias² is then luck
        for part, line in self.u.items():
            values = np.array([getattr(result, part) for result in results])
            line.set_data(range(len(results)), np.where(wild & (part == "bias2"), np.nan, values))
        self.noise_line.set_ydata([noise, noise])
        self.mark.set_xdata([self.place, self.place])
        self.errors.set(xlim=(-0.3, len(results) - 0.7), ylim=(0, top))
        self.mean.set_visible(not wild[self.place])
        if wild[self.place]:
            self.many.set_title(tr("The fits are too wild to average"))
            self.errors.set_title(tr("Variance swamps all else"))
        else:
            self.many.set_title(tr("The mean of {sets:,} fits", sets=len(now.test_errors)))
            self.errors.set_title(
                tr(
                    "bias² {bias2} + variance {variance}\n+ noise {noise} = test error {total}",
                    bias2=now.bias2,
                    variance=now.variance,
                    noise=noise,
                    total=now.total,
                )
            )

    def _add_plots(self) -> None:
        from matplotlib.collections import LineCollection

        margins = {"left": 0.07, "right": 0.975, "bottom": 0.44, "top": 0.9, "wspace": 0.2}
        self.one, self.many, self.errors = self.figure.subplots(1, 3, gridspec_kw=margins)
        self.many.sharey(self.one)
        self.one.set(title=tr("One training set"), xlabel="x", ylabel="y", xlim=(0, 1))
        self.many.set(xlabel="x", xlim=(0, 1))

        [self.points] = self.one.plot([], [], "o", color=style.BLUE, markersize=5, zorder=3)
        [self.fit] = self.one.plot([], [], color=style.RED, label=tr("fit"))
        self.faint = LineCollection([], color=style.SKY, linewidth=0.9, alpha=0.5)
        self.faint.set_label(tr("single fits"))
        self.many.add_collection(self.faint, autolim=False)
        [self.mean] = self.many.plot([], [], color=style.RED, label=tr("mean fit"))
        self.target_lines = [
            axes.plot([], [], "--", color=style.BLACK, linewidth=1.5, label=tr("target"))[0]
            for axes in (self.one, self.many)
        ]
        self.u = {
            "total": self.errors.plot([], [], "o-", color=style.BLACK, label=tr("test error"))[0],
            "bias2": self.errors.plot([], [], "D-", color=style.BLUE, label=tr("bias²"))[0],
            "variance": self.errors.plot([], [], "s-", color=style.RED, label=tr("variance"))[0],
        }
        self.noise_line = self.errors.axhline(0, linestyle=":", color=style.GREY, label=tr("noise"))
        self.mark = self.errors.axvline(0, color=style.GREEN, linewidth=8, alpha=0.3)
        for axes in (self.one, self.many):
            axes.legend(loc="lower center", fontsize=10, ncols=3, columnspacing=1, handlelength=1.5)
        self.errors.legend(loc="upper center", fontsize=10, frameon=True, framealpha=0.5)
