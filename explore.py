"""What happens to bias and variance as you turn a model's dial?

One window. At every move it runs lesson 01's whole experiment again, for the model, the number
of points, the noise and the target that you choose. The arrow keys turn the dial.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any, NamedTuple

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.runner import Lesson, checks, started
from datasets import Problem, Target, sine_target, spike_target, step_target
from gen_tools import measure, training_sets
from linear_models import polynomial, ridge
from other_models import gaussian_basis, gradient_descent, neighbours, tree
from plots.explorer import Window, show_window


class Family(NamedTuple):
    """A kind of model, and the one setting that makes it more or less flexible: its dial."""

    model: Callable[[Any], Model]
    dial: str
    settings: Sequence[float]  # ten of them, from simple to flexible


SEED = 0
REPEATS = 300  # training sets at every move
FAINT_FITS = 20  # how many of their fits are drawn
SIZES = [12, 15, 20, 30, 45, 60, 100]
NOISES = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7]
PENALTIES = [10, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5, 1e-6]
STEPS = [4**power for power in range(10)]
# A Term is a name that is translated on the screen.
FAMILIES: dict[str, Family] = {
    Term("polynomial"): Family(polynomial, Term("degree k"), range(10)),
    Term("ridge"): Family(partial(ridge, 14), Term("λ at degree 14"), PENALTIES),
    Term("neighbours"): Family(neighbours, Term("neighbours"), [30, 20, 14, 10, 7, 5, 4, 3, 2, 1]),
    Term("tree"): Family(tree, Term("depth"), [*range(9), inf]),
    Term("Gaussian bumps"): Family(gaussian_basis, Term("penalty λ"), PENALTIES),
    Term("gradient descent"): Family(gradient_descent, Term("steps"), STEPS),
}
TARGETS: dict[str, Target] = {
    Term("sine"): sine_target,
    Term("step"): step_target,
    Term("spike"): spike_target,
}


def update(window: Window, lesson: Lesson) -> None:
    """Redo the experiment for what the controls say, and show it."""
    controls = window.controls
    family = FAMILIES[controls.family]
    problem = Problem(TARGETS[controls.target], controls.noise_std, controls.n)
    settings = list(family.settings)
    if family.model is neighbours:  # there are only n points to average
        settings = [min(setting, problem.n) for setting in settings]
    window.show_dial(family.dial, settings)

    # The right panel: the errors at every setting of the dial, on the same training sets.
    results = measure(problem, family.model(settings), REPEATS, lesson.rng(1))
    window.show_errors(results, problem.noise)

    # The middle panel: the first few of those fits at the present setting, and the mean of all.
    model = family.model(settings[controls.place])
    result = results[controls.place]
    x, y = next(training_sets(problem, FAINT_FITS, lesson.rng(1)))
    window.show_many_fits(result, model(x, y, result.x))

    # The left panel: one training set and its fit. The button draws another.
    x, y = problem.draw(lesson.rng(2, controls.draws))
    window.show_one_fit(x, y, result.x, model(x, y, result.x))
    window.show_target(result.x, problem.f(result.x))


def open_window(figure: Any, lesson: Lesson) -> Window:
    """Put the plots and controls on a Matplotlib figure, and show the first experiment."""
    window = Window(figure, list(FAMILIES), list(TARGETS), len(PENALTIES), SIZES, NOISES)
    window.controls.on_move(lambda: update(window, lesson))
    return window


def main() -> None:
    with started(globals(), demos=0, REPEATS=checks.whole(200, 10_000)) as lesson:
        show_window(lambda figure: open_window(figure, lesson))


if __name__ == "__main__":
    main()
