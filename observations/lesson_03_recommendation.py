"""Lesson 03's recommendation for the user's file, in words."""

import textwrap
from collections.abc import Sequence
from math import floor, sqrt
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.estimate import plus_minus, root
from bias_variance_lessons.output import explain, heading, say, show_code, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks
from bias_variance_lessons.your_data.equation import Equation
from bias_variance_lessons.your_data.one_column import (
    mention_other_columns,
    warn_of_wrong_tool,
    wrong_tool,
)
from bias_variance_lessons.your_data.own_file import Advice
from bias_variance_lessons.your_data.recommendation import Forward, Recommendation
from bias_variance_lessons.your_data.wild_rows import describe_wild_rows
from plots import lesson_03 as plots

LUCKY = 1.1  # nested cross-validation overrules an RMSE if its own is this many times as high
LIKE_THE_MEAN = 0.975  # an RMSE above this share of the mean's is hardly a gain


def recommendation(lesson: Lesson, advice: Advice, degrees: Sequence[int]) -> None:
    """Give the answer on all the rows, then any without the wild rows, and what to try next."""
    answers, wild = advice
    data = answers[0].data
    tame = answers[-1].data
    unsuited = wrong_tool(tame.x, tame.y, degrees, lesson.rng(5), tame.groups, tame.time)

    heading("5. Recommendation for {file}", file=data.file)
    explain(
        "Back to the real data. We choose the degree by the one-standard-error rule, and fit it to "
        "all the rows. The square root of its cross-validated error is the root mean squared "
        "error, or RMSE: the typical size of a miss, in the units of {y}, with a standard error of "
        "its own. We check it by nested cross-validation, whose inner rounds now use the rule too.",
        y=data.y_name,
    )
    rows = [_exported(answers[0], without_lines="")]
    if len(wild):
        _give_answer(lesson, answers[0])
        say(describe_wild_rows(data, wild))
        say("Here is the answer from the other rows.")
        rows.append(_exported(answers[1], without_lines=" ".join(map(str, data.lines[wild]))))
    if unsuited:
        warn_of_wrong_tool(data, unsuited)
    _give_answer(lesson, answers[-1])
    if not unsuited:
        _say_what_next(answers[-1], degrees)
    mention_other_columns(data)
    lesson.export("recommendation", rows)
    lesson.figure("03_fit", plots.fit, answers, wild, caption=tr("The rows, and the chosen fit."))


def _exported(answer: Recommendation, without_lines: str) -> dict[str, Any]:
    written = answer.equation
    return {
        "x": answer.data.x_name,
        "y": answer.data.y_name,
        "rows": len(answer.data.y),
        "degree": answer.degree,
        "miss": sqrt(answer.error),
        "nested_miss": sqrt(answer.nested_error),
        "centre": written.centre if written else np.nan,
        "scale": written.scale if written else np.nan,
        "equation": f"y = {written}" if written else "",
        "forward_miss": sqrt(answer.forward.error) if answer.forward else np.nan,
        "without_lines": without_lines,
    }


def _rmse(error: float) -> float:
    return plus_minus(root(error))


def _give_answer(lesson: Lesson, answer: Recommendation) -> None:
    data = answer.data
    values = {"k": answer.degree, "rows": len(data.y), "rmse": _rmse(answer.error)}
    if data.time is None:
        say(
            "On {rows:,} rows, the choice is degree {k}. Expect an RMSE of {rmse} on new rows "
            "like these, averaged over {x} from {low} to {high}.",
            x=data.x_name,
            low=data.format_x(data.x.min()),
            high=data.format_x(data.x.max()),
            **values,
        )
    else:
        say(
            "On {rows:,} rows, the choice is degree {k}. Expect an RMSE of {rmse} on the rows "
            "that soon follow.",
            **values,
        )
    _give_nested_error(answer)
    if not lesson.options.questions:  # the equation would give the chosen degree away
        _show_equation(data, answer.equation)
    if answer.forward:
        _give_forward_error(data, answer.degree, answer.forward)


def _give_nested_error(answer: Recommendation) -> None:
    if np.isnan(answer.nested_error):
        say("Nesting would take too many fits here, so that RMSE is unchecked, and may be low.")
    elif answer.nested_error > LUCKY**2 * answer.error:
        say(
            "That may be lucky: nested cross-validation gives an RMSE of {rmse}. Report that one.",
            rmse=_rmse(answer.nested_error),
        )
    else:
        say(
            "Nested cross-validation gives {rmse}, so the choice flattered it little, if at all.",
            rmse=_rmse(answer.nested_error),
        )


def _show_equation(data: Data, equation: Equation | None) -> None:
    """Print a fit as Python reads it, but for a date."""
    if equation is None:
        say("No sum of powers gives this fit accurately in 16 digits, so none is printed.")
        return
    x = "x"
    centre = equation.centre
    if data.x_is_date:
        x = tr("days since {date}", date=np.datetime64(floor(centre), "D"))
        centre = round(centre % 1, 9)
    if centre != 0:
        x = f"({x} - {centre})".replace("- -", "+ ")
    elif data.x_is_date:
        x = f"({x})"

    lines = textwrap.wrap(str(equation), 66, subsequent_indent=" " * 5, break_on_hyphens=False)
    terms = lines[0] if len(lines) == 1 else "(" + "\n".join(lines) + ")"
    say("Here is the fit. u is x, rescaled to run from about −1 to 1.")
    show_code(f"u = {x} / {equation.scale}\ny = {terms}")


def _give_forward_error(data: Data, degree: int, forward: Forward) -> None:
    """Where x is a date, say how a fit to earlier rows does on later ones."""
    say(
        "That RMSE is for dates in between those that we have. When we fit to the past and "
        "predict the next rows, {rows} at a time, it is {rmse}.",
        rows=forward.rows,
        rmse=_rmse(forward.error),
    )
    if forward.degree != degree:
        say(
            "For looking ahead, the choice is degree {k}, with an RMSE of {rmse}. Run with "
            "--time {x} for that fit.",
            k=forward.degree,
            rmse=_rmse(forward.degree_error),
            x=f'"{data.x_name}"' if " " in data.x_name else data.x_name,
        )


def _say_what_next(answer: Recommendation, degrees: Sequence[int]) -> None:
    if float(answer.error) == 0:
        return
    highest_possible = min(len(np.unique(answer.data.x)) - 1, checks.MAX_DEGREE)
    # An even or odd target gains only at every second degree, so look at the top two.
    is_near_the_top = answer.degree in degrees[2:][-2:]
    if is_near_the_top and degrees[-1] < highest_possible:
        say("A degree above {top} may do better. Add some to DEGREES.", top=degrees[-1])

    if answer.degree > 0 and answer.error > LIKE_THE_MEAN**2 * answer.mean_error:
        say(
            "The fit is little or no better than always predicting the mean of y, which has an "
            "RMSE of {rmse}.",
            rmse=_rmse(answer.mean_error),
        )
    elif answer.data.time is None:
        say(
            "Even on the rows that it was fitted to, this curve has an RMSE of {rmse}. So more "
            "rows are unlikely to take this degree much below that.",
            rmse=format_number(sqrt(answer.train_error), 2),
        )
