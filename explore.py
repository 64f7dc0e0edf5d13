"""What happens to bias and variance as you turn a model's dial?

One window. At every move it runs lesson 01's whole experiment again, for the model, the number
of points, the noise and the target that you choose.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any, NamedTuple

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, started
from datasets import Problem, Target, sine_target, spike_target, step_target
from gen_tools import measure, training_sets
from linear_models import polynomial, ridge
from other_models import gaussian_basis, gradient_descent, neighbours, tree
from plots.explorer import Window


class Family(NamedTuple):
    model: Callable[[Any], Model]
    dial: str
    settings: Sequence[float]  # from simple to flexible


SEED = 0
REPEATS = 300  # training sets at every move
FAINT_FITS = 20
SIZES = [12, 15, 20, 30, 45, 60, 100]
NOISES = [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1]
PENALTIES = [10, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5, 1e-6]
FAMILIES: dict[str, Family] = {
    Term("polynomial"): Family(polynomial, Term("degree k"), range(10)),
    Term("ridge, degree 14"): Family(partial(ridge, 14), Term("penalty λ"), PENALTIES),
    Term("neighbours"): Family(neighbours, Term("neighbours"), [30, 20, 14, 10, 7, 5, 4, 3, 2, 1]),
    Term("tree"): Family(tree, Term("depth"), [*range(9), inf]),
    Term("Gaussian basis"): Family(gaussian_basis, Term("penalty λ"), PENALTIES),
    Term("early stopping"): Family(gradient_descent, Term("steps"), [4**i for i in range(10)]),
}
TARGETS: dict[str, Target] = {
    Term("sine"): sine_target,
    Term("step"): step_target,
    Term("spike"): spike_target,
}


def update(window: Window, lesson: Lesson) -> None:
    """Redo the experiment for what the controls say, and show it."""
    family, target = FAMILIES[window.family], TARGETS[window.target]
    problem = Problem(target, window.noise, window.n)
    most = window.n if family.model is neighbours else inf  # only n points can vote
    settings = [min(setting, most) for setting in family.settings]
    results = measure(problem, family.model(settings), REPEATS, lesson.rng(1))

    model, x_new = family.model(settings[window.place]), results[0].x
    some = model(*next(training_sets(problem, min(FAINT_FITS, REPEATS), lesson.rng(1))), x_new)
    x, y = problem.draw(lesson.rng(2, window.draws))
    window.show_dial(family.dial, settings)
    window.show_fits(problem, x, y, model(x, y, x_new), some, results[window.place])
    window.show_errors(results, problem.noise)


def open_window(figure: Any, lesson: Lesson) -> Window:
    places = len(PENALTIES)  # every dial has this many
    window = Window(figure, list(FAMILIES), list(TARGETS), places, SIZES, NOISES)
    window.on_move(lambda: update(window, lesson))
    return window


def main() -> None:
    with started(globals(), demos=0, REPEATS=checks.whole(200, 10_000)) as lesson:
        from bias_variance_lessons.output.figures import styled, window_maker

        if (new_window := window_maker()) is None:
            raise InputError("No window can open here: there is no display, or Python lacks Tk.")
        from matplotlib import pyplot

        with styled():
            open_window(new_window("Bias–variance lessons"), lesson)
            pyplot.show()


if __name__ == "__main__":
    main()
