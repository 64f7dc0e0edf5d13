"""Whether polynomials in one input column suit a user's rows, and what to say if they do not.

docs/advice.md states each rule. x and y are (n,), in any units.
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cross_validation import k_fold
from bias_variance_lessons.numerics.estimate import margin, root
from bias_variance_lessons.numerics.polynomials import plain_polynomials
from bias_variance_lessons.numerics.splitting import Labels, labels_at, make_splits
from bias_variance_lessons.output import say
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.holding_out import require_rows_to_test
from bias_variance_lessons.your_data.wild_rows import has_long_tail

FEWEST_ROWS = 20  # to see a pattern that polynomials miss
MOST_ROWS = 5000  # a larger table is sampled
WIDTHS = (1, 4, 16, 64)  # how many nearby rows the rivals average
MUCH_BETTER = 0.75  # a rival's error must be below this share of the best polynomial's


def refuse_constant_columns(data: Data) -> None:
    for name, column in ((data.x_name, data.x), (data.y_name, data.y)):
        if np.ptp(column) == 0:
            raise InputError("{column} is constant, so there is nothing to learn.", column=name)


def refuse_unusable_rows(data: Data, rng: np.random.Generator) -> None:
    """Refuse rows with nothing to learn, or with too few groups or times to hold any out."""
    refuse_constant_columns(data)
    splits = make_splits(len(data.y), 2, rng, data.groups, data.time)
    require_rows_to_test(data, sum(len(split.test) for split in splits))


def possible_degrees(x: Array, degrees: Sequence[int]) -> list[int]:
    """Return the degrees that x can support: degree k needs k + 1 distinct values."""
    distinct = len(np.unique(x))
    possible = [k for k in degrees if k < distinct]
    if not possible:
        raise InputError("With {count} distinct x, DEGREES needs a lower degree.", count=distinct)
    return possible


def local_averages(x: Array, y: Array, x_new: Array, width: int) -> Array:
    """Average the rows `width` at a time, from left to right, and join the averages with lines."""
    run_of = np.empty(len(x), int)
    run_of[x.argsort()] = np.arange(len(x)) // width
    counts = np.bincount(run_of)
    mean_x = np.bincount(run_of, x) / counts
    mean_y = np.bincount(run_of, y) / counts
    return np.asarray(np.interp(x_new, mean_x, mean_y))


class WrongTool(NamedTuple):
    """Why a polynomial in x does not suit the data, and the RMSE of a model that does better."""

    reason: Literal["classes", "skewed", "shape"]
    rmse: float = np.nan


def wrong_tool(
    x: Array,
    y: Array,
    degrees: Sequence[int],
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
) -> WrongTool | None:
    """Find a y with two values, or a pattern that local averages follow and these degrees miss."""
    if len(np.unique(y)) == 2 and len(y) > 4:
        return WrongTool("classes")
    if len(y) < FEWEST_ROWS:
        return None
    rows = np.sort(rng.permutation(len(y))[:MOST_ROWS])
    x = x[rows]
    y = y[rows]
    try:
        splits = make_splits(len(y), 10, rng, labels_at(groups, rows), labels_at(time, rows))
    except InputError:  # the sample holds too few groups or times
        return None

    rivals = [partial(local_averages, width=width) for width in WIDTHS if width < len(y) / 4]
    rival_error = min(k_fold(rivals, x, y, splits).errors())
    polynomial_error = k_fold(plain_polynomials(degrees), x, y, splits).mean.min()
    if rival_error + margin(rival_error) >= MUCH_BETTER * polynomial_error:
        return None
    is_skewed = has_long_tail(x) or has_long_tail(-x)
    return WrongTool("skewed" if is_skewed else "shape", root(rival_error))


def warn_of_wrong_tool(data: Data, found: WrongTool) -> None:
    """Say why a polynomial in x does not suit these rows."""
    if found.reason == "classes":
        say(
            "{y} has only two values, so a polynomial is the wrong tool: it predicts values "
            "between and beyond them. Lesson 08 treats them as two classes.",
            y=data.y_name,
        )
    elif found.reason == "skewed":
        say(
            "There is a pattern, but a polynomial in {x} is the wrong tool, because a few far "
            "values of {x} steer the fit. Simply averaging nearby rows does much better, with an "
            "RMSE of {rmse}. Try the logarithm of {x}, or lesson 08.",
            x=data.x_name,
            rmse=found.rmse,
        )
    elif data.time is not None:
        say(
            "These polynomials are the wrong tool for looking ahead. Simply averaging the nearest "
            "past rows does much better, with an RMSE of {rmse}.",
            rmse=found.rmse,
        )
    elif data.x_is_date:
        say(
            "These polynomials cannot follow {y} from date to date. Simply averaging nearby rows "
            "does much better, with an RMSE of {rmse}. To test a forecast, use --time.",
            y=data.y_name,
            rmse=found.rmse,
        )
    else:
        say(
            "There is a pattern that these polynomials cannot follow. Simply averaging nearby "
            "rows does much better, with an RMSE of {rmse}. Try higher degrees, or lesson 08. If "
            "x is a time, use --time.",
            rmse=found.rmse,
        )


def mention_other_columns(data: Data) -> None:
    """Say that a verdict on one column leaves the file's other columns untried."""
    if data.others:
        say("This is about {x} alone. Lesson 08 uses the other columns too.", x=data.x_name)
