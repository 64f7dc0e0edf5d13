"""Lesson 02's tables and sentences on how a fit is found: cost, gradient and scaling."""

from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, say, show_code, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.three_sets import Sets
from linear_models import Array
from observations.lesson_02_curves import COURSE_DIGITS, MUCH_HIGHER


class Solution(NamedTuple):
    """The coefficients that one method found for the features Phi, and their training error."""

    Phi: Array
    theta: Array
    train_error: float


def cost_and_gradient(
    lesson: Lesson,
    sets: Sets,
    cost: float,
    gradient: Array,
    nudged: Array,
    searched: Array,
    exact: Array,
) -> None:
    heading("1. The cost and its gradient")
    explain(
        "We will meet three models, and first we need a way to fit them. The first model is a "
        "line, θ₀ + θ₁x. To fit it is to find the coefficients θ with the lowest cost on the m "
        "training rows:"
    )
    show_code(tr("cost = J + λ × θ₁² / (2m)"))
    explain(
        "The second term is a penalty on large coefficients, and λ (lambda) sets its strength. "
        "It spares θ₀, which only moves the line up or down. Section 5 shows why a penalty helps. "
        "To find the lowest cost, we follow the gradient: the cost's slope along each coefficient."
    )
    show_code(
        tr(
            "slope along θ₀ = average of (prediction − y)\n"
            "slope along θ₁ = average of (prediction − y) × x  +  λ × θ₁ / m"
        )
    )
    explain(
        "We check these formulas at θ = [1, 1] and λ = 1, where the cost is {cost}, by nudging "
        "each coefficient and watching the cost change.",
        cost=format_number(cost, 9 if sets.is_course_file else None),
    )
    rows = []
    for j in range(2):
        slopes = {"gradient": gradient[j], "numerical": nudged[j]}
        rows.append({"theta": j, **slopes, "fit_tnc": searched[j], "fit_exact": exact[j]})
    lesson.export("line", rows)
    named = [{**row, "name": name} for row, name in zip(rows, ["θ₀", "θ₁"], strict=True)]
    digits = dict.fromkeys(rows[0], COURSE_DIGITS + 1) if sets.is_course_file else None

    heads = {"gradient": tr("slope by formula"), "numerical": tr("slope by nudging")}
    lesson.show(named, {"name": tr("coefficient"), **heads}, digits)
    if np.allclose(gradient, nudged, rtol=1e-4, atol=0):
        say("The two agree, so the formulas are right.")

    explain(
        "Now we fit the line, with no penalty: λ = 0. One way is to search: take step after "
        "step down the slope. For this cost, algebra can also give the lowest point directly."
    )
    heads = {"fit_tnc": tr("found by search"), "fit_exact": tr("found by algebra")}
    lesson.show(named, {"name": tr("coefficient"), **heads}, digits)
    if np.allclose(searched, exact, rtol=1e-3, atol=0):
        say("Both ways find the same line.")
    else:
        say("The two differ, because a search can stop short of the lowest point.")


def scaling(
    lesson: Lesson, sets: Sets, raw: Solution | None, scaled: Solution, exact: Solution
) -> None:
    degree = len(exact.theta) - 1
    heading("3. Powers of x, and their scale")
    explain(
        "Our second model is a polynomial of degree {k}: it uses the powers of x up to that "
        "degree. The numbers that the coefficients multiply are called features, and each further "
        "feature lets the curve bend more. We can use the powers raw, or standardise them: "
        "shift and scale each one to mean 0 and standard deviation 1 on the training rows. Both "
        "allow the same curves. Does the downhill search find the best one, at λ = 0?",
        k=degree,
    )
    searches = {Term("standardised"): scaled}
    if raw:
        searches = {Term("raw"): raw, **searches}
    lowest = _train_error(exact)
    rows = []
    for name, search in searches.items():
        row: dict[str, Any] = {"features": name, "condition": np.linalg.cond(search.Phi)}
        rows.append({**row, "train_tnc": _train_error(search), "train_exact": lowest})
    heads = {
        "features": tr("powers"),
        "train_tnc": tr("training error by search"),
        "train_exact": tr("lowest possible"),
    }
    lesson.table("scaling", rows, heads)

    slack = 1e-6 * sets.y[sets.train].var()  # what a search may leave of a perfect fit
    if raw is None:
        say("The raw powers of this x are too large or too small for a computer to work with.")
    elif raw.train_error > MUCH_HIGHER * scaled.train_error + slack:
        sizes = np.abs(raw.Phi).max(axis=0)
        say(
            "Scaling matters. The raw features range in size from {least} to {most}, so a step "
            "that suits one coefficient is far too long or too short for another. The search "
            "stalls at a training error of {error}.",
            least=sizes.min(),
            most=sizes.max(),
            error=raw.train_error,
        )
    if scaled.train_error > MUCH_HIGHER * lowest + slack:
        say("Even on standardised powers, the search stops short: high powers look much alike.")
    explain(
        "From here on we fit by algebra, but we still standardise, for the penalty's sake. It adds "
        "up the squares of all the coefficients but θ₀. A huge raw power needs only a tiny "
        "coefficient, and so would escape the penalty."
    )
    _remark_on_powers(sets, exact.Phi)


def _remark_on_powers(sets: Sets, Phi: Array) -> None:
    degree = Phi.shape[1] - 1
    origin = sets.origin(degree)
    distinct = len(np.unique(sets.x[sets.train]))
    if origin:
        say(
            "The powers of this x look alike, so x is first measured from {x}.",
            x=sets.data.format_x(origin),
        )
    if distinct <= degree:
        say(
            "Many curves of degree {k} fit {count} distinct x equally well. The one with the "
            "smallest coefficients is used.",
            k=degree,
            count=distinct,
        )
    elif np.linalg.cond(Phi) > 1e13:
        say(
            "The powers up to {k} are too alike for a computer's 16 digits, so the fit at λ = 0 "
            "is approximate.",
            k=degree,
        )


def _train_error(search: Solution) -> float:
    terms = np.abs(search.Phi) @ np.abs(search.theta)
    return float(without_rounding(search.train_error, terms))
