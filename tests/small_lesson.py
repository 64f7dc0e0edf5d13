"""How much does a <small> lesson say?

Try this. Predict first.

1. Set SIZES = [1, 2].
   What changes?
2. Set NAME = "z".

This paragraph is no exercise.
"""

from math import inf

from bias_variance_lessons.numerics.estimate import Estimate, plus_minus
from bias_variance_lessons.output import explain, heading, say, show_code, show_list
from bias_variance_lessons.runner import checks, run

SEED = 0
# The σ before a constant shifts its columns.
SIZES = [
    3,
    40,
]  # the rows
NAME = "y"  # stands for a user's text
DATA = "data/reservoir.csv"
GOAL = None


def square(size):
    return size**2


def draw(figure, sizes, name):
    axes = figure.subplots()
    axes.plot(range(len(sizes)), range(len(sizes)))
    axes.set(xlabel=name, title=str(SEED))


def introduce(lesson):
    data = lesson.read_data(DATA, 3)
    explain(
        "We have {rows} rows of {y}. The goal is {goal}.",
        rows=len(data.y),
        y=data.y_name,
        goal=GOAL,
    )
    return [square(size) for size in SIZES]


def demo_table(lesson, squares):
    """The squares grow."""
    heading("1. About {name}", name=NAME)
    explain("{name} starts a paragraph.", name=NAME)
    rows = [
        {"name": NAME, "square": value, "cv": plus_minus(Estimate(7.68, 0.87))} for value in squares
    ]
    rows.append({"name": "wild", "square": 0, "cv": Estimate(inf, note="Too wild.")})
    lesson.table("squares", rows, {"name": NAME, "square": "the square", "cv": "cv"})
    say("{name} starts an observation.", name=NAME)
    say("The largest is {largest}.", largest=max(squares))
    show_code(f"f = {NAME}\n    + 1")


def demo_figure(lesson, squares):
    """The line rises."""
    heading("2. A figure")
    show_list(["<i>one</i> & all", "two"])
    lesson.figure("line", draw, squares, "x", caption=f"It shows {NAME}.", notice="See it rise.")


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_table, demo_figure],
        SIZES=checks.each(checks.between(0, inf)),
        NAME=checks.path,
    )
