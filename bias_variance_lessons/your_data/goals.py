"""How many rows would bring a model's error down to a goal."""

from math import inf, isfinite
from numbers import Real

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import shown
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.forecast import (
    FARTHEST,
    OUT_OF_REACH,
    REACHED,
    TOO_FAR,
    RowsNeeded,
    rows_needed,
)
from bias_variance_lessons.your_data.uncertainty import scatter_only


def check_goal(goal: object, is_rate: bool) -> float:
    """Return a goal as a number: a typical error, or with classes an error rate."""
    if isinstance(goal, bool) or not isinstance(goal, Real) or not 0 < float(goal) < 1e100:
        raise InputError("The goal must be an error above 0, not {value}.", value=shown(goal))
    if is_rate and float(goal) >= 1:
        raise InputError("With classes, the goal is an error rate below 1: write 0.05 for 5%.")
    return float(goal)


def rows_for_goal(finding: Finding, goal: float, rows_now: int) -> RowsNeeded:
    """Return the rows that this model needs to reach a typical error, or an error rate."""
    goal = check_goal(goal, is_rate=finding.classes is not None)
    curves = finding.classes or finding
    error = scatter_only(finding.classes.error_rate if finding.classes else finding.cv)
    target = goal if finding.classes else goal**2
    if not finding.no_forecast:
        return rows_needed(
            finding.sizes,
            curves.train_curve,
            curves.cv_curve,
            error,
            target,
            rows_now,
            curves.floor,
        )
    if error <= target:
        return RowsNeeded(REACHED, rows_now, rows_now, inf)
    return RowsNeeded(TOO_FAR, inf, rows_now, inf)


def goal_in_words(finding: Finding, goal: float, rows_now: int) -> str:
    """Say how many rows this model needs to reach a goal."""
    needed = rows_for_goal(finding, goal, rows_now)
    if finding.classes:
        aim = tr("an error rate of {percent:.6g}%", percent=100 * goal)
    else:
        aim = tr("a typical error of {error:.6g}", error=goal)
    outlook = _outlook(finding, needed, rows_now)
    return tr("Your goal is {aim}. {outlook}", aim=aim, outlook=outlook)


def _outlook(finding: Finding, needed: RowsNeeded, rows_now: int) -> str:
    if needed.answer == REACHED:
        if needed.high > rows_now:
            return tr("Trained on all your rows, {model} probably meets it.", model=finding.name)
        return tr("Trained on all your rows, {model} meets it already.", model=finding.name)
    if needed.answer == OUT_OF_REACH:
        return tr(
            "That is out of reach: the learning curve of {model} levels off above it. It would "
            "take new inputs, or a model that was not tried.",
            model=finding.name,
        )
    if finding.no_forecast:
        return tr("With no forecast for {model}, that is too far to tell.", model=finding.name)
    farthest = FARTHEST * rows_now
    if needed.answer == TOO_FAR:
        return tr(
            "That is too far to tell: {model} would probably need over {farthest:,} rows, and "
            "forecasts reach no further.",
            model=finding.name,
            farthest=farthest,
        )
    high = f"{needed.high:,.0f}" if isfinite(needed.high) else tr("over {rows:,}", rows=farthest)
    return tr(
        "To reach it, {model} needs about {rows:,.0f} rows in all. The range is from {low:,.0f} to "
        "{high}.",
        model=finding.name,
        rows=needed.rows,
        low=needed.low,
        high=high,
    )
