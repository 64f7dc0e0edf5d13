"""The buttons and sliders at the foot of explore.py's window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from bias_variance_lessons.output import tr
from bias_variance_lessons.output.text import as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.widgets import RadioButtons, Slider

KEY_STEPS = {"left": -1, "down": -1, "right": 1, "up": 1}


class Controls:
    """What the user has chosen. Places and sizes are shares of the window."""

    def __init__(
        self,
        figure: Figure,
        families: list[str],
        targets: list[str],
        places: int,
        sizes: Sequence[int],
        noises: Sequence[float],
    ) -> None:
        from matplotlib.widgets import Button

        self._figure = figure
        self._families = families
        self._targets = targets
        self._sizes = sizes
        self._noises = noises
        self.draws = 0  # how often the button was pressed

        self.family_buttons = self._choice(0.02, tr("model"), families)
        self.target_buttons = self._choice(0.24, tr("target"), targets)
        self.dial_slider = self._slider(0.215, "", places, start=places // 3)
        self.size_slider = self._slider(0.155, tr("training points n"), len(sizes), len(sizes) // 2)
        self.noise_slider = self._slider(0.095, tr("noise σ"), len(noises), len(noises) // 2)
        button_axes = figure.add_axes((0.57, 0.02, 0.33, 0.055))
        self.button = Button(button_axes, tr("Draw another training set"))
        self.button.label.set_fontsize("small")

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
    def noise_std(self) -> float:
        return self._noises[int(self.noise_slider.val)]

    def on_move(self, update: Callable[[], None]) -> None:
        """Call `update` now, and whenever a control moves."""

        def moved(_: object = None) -> None:
            update()
            self.size_slider.valtext.set_text(str(self.n))
            self.noise_slider.valtext.set_text(as_text(self.noise_std))
            self._figure.canvas.draw_idle()

        def draw_another(_: object) -> None:
            self.draws += 1
            moved()

        for slider in (self.dial_slider, self.size_slider, self.noise_slider):
            slider.drawon = False  # `moved` asks for the one redraw
            slider.on_changed(moved)
        for buttons in (self.family_buttons, self.target_buttons):
            buttons.on_clicked(moved)
        self.button.on_clicked(draw_another)
        self._figure.canvas.mpl_connect("key_press_event", self._turn_the_dial)
        vars(self._figure)["controls"] = self  # widgets go dead unless something holds on to them
        moved()

    def _turn_the_dial(self, event: Any) -> None:
        place = self.place + KEY_STEPS.get(event.key, 0)
        if place != self.place and 0 <= place <= self.dial_slider.valmax:
            self.dial_slider.set_val(place)

    def _choice(self, left: float, title: str, names: list[str]) -> RadioButtons:
        from matplotlib.widgets import RadioButtons

        height = 0.035 * (len(names) + 1)
        axes = self._figure.add_axes((left, 0.245 - height, 0.15, height), frame_on=False)
        axes.set_title(title, fontsize="small", fontweight="bold", loc="left", x=0.1, pad=0)
        labels = [tr(name) for name in names]
        return RadioButtons(axes, labels, label_props={"fontsize": ["small"]})

    def _slider(self, bottom: float, label: str, steps: int, start: int) -> Slider:
        from matplotlib.widgets import Slider

        axes = self._figure.add_axes((0.57, bottom, 0.33, 0.04))
        slider = Slider(axes, label, 0, steps - 1, valinit=start, valstep=1, initcolor="none")
        slider.label.set_fontsize("small")
        slider.valtext.set_fontsize("small")
        return slider
