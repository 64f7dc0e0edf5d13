"""Lesson 09's tables and sentences on choosing inputs: demos 3 and 4."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, mean_of
from bias_variance_lessons.output import Term, explain, heading, say, tr
from bias_variance_lessons.runner import Lesson
from linear_models import Array
from plots import lesson_09 as plots


def chosen_inputs(
    lesson: Lesson,
    beta: Array,
    lambdas: Sequence[float],
    independent: Array,
    with_twins: Array,
    correlation: float,
) -> None:
    """Describe which inputs the lasso keeps, from its coefficients (λ, sets, d)."""
    useful = int(np.count_nonzero(beta))
    twins = min(useful, len(beta) - useful)
    best = int(np.sum((independent - beta) ** 2, axis=(1, 2)).argmin())
    plain_rows = _count_kept("independent", lambdas, independent, useful)
    twin_rows = _count_kept("correlated", lambdas, with_twins, useful)
    lesson.export("chosen_inputs", plain_rows + twin_rows)
    heads = {
        "lambda": "λ",
        "useful_kept": tr("useful inputs kept"),
        "idle_kept": tr("idle inputs kept"),
        "exactly_right": tr("share exactly right"),
    }

    heading("3. Does the lasso keep the right inputs?")
    explain(
        "We return to the sparse truth, with {useful} useful inputs and {idle} idle ones. The "
        "table gives the mean number kept. A fit is exactly right if it keeps every useful input "
        "and no idle one.",
        useful=useful,
        idle=len(beta) - useful,
    )
    lesson.show(plain_rows, heads)
    _observe_choices(plain_rows, best)
    if twins == 0:
        return

    explain(
        "Real inputs are often correlated. So we make {twins} of the idle inputs into twins of "
        "useful ones, with a correlation of {correlation}. A twin still has no effect on y.",
        twins=twins,
        correlation=correlation,
    )
    lesson.show(twin_rows, heads)
    surest = plain_rows.index(_most_often_right(plain_rows, best))
    _observe_twins(plain_rows[surest], twin_rows[surest])
    lesson.figure(
        "09_kept",
        plots.kept,
        independent[surest] != 0,
        with_twins[surest] != 0,
        useful,
        twins,
        caption=tr(
            "How often each input is kept at λ = {lam}. A perfect choice would have full bars "
            "for the useful inputs, and no others.",
            lam=lambdas[surest],
        ),
    )


def _count_kept(
    inputs: str, lambdas: Sequence[float], theta: Array, useful: int
) -> list[dict[str, Any]]:
    rows = []
    for lam, is_kept in zip(lambdas, theta != 0, strict=True):
        useful_kept = is_kept[:, :useful].sum(axis=1)
        idle_kept = is_kept[:, useful:].sum(axis=1)
        rows.append(
            {
                "inputs": inputs,
                "lambda": lam,
                "useful_kept": mean_of(useful_kept),
                "idle_kept": mean_of(idle_kept),
                "exactly_right": mean_of((useful_kept == useful) & (idle_kept == 0)),
            }
        )
    return rows


def _most_often_right(rows: list[dict[str, Any]], best: int) -> dict[str, Any]:
    """Return the row that is most often exactly right, or that of the lowest risk if none is."""
    return max([rows[best], *rows], key=lambda row: row["exactly_right"])


def _observe_choices(rows: list[dict[str, Any]], best: int) -> None:
    if rows[best]["idle_kept"] > 1:
        say(
            "The lowest risk was at λ = {lam}. Yet there the lasso keeps {idle} idle inputs on "
            "average. So being kept does not prove that an input matters.",
            lam=rows[best]["lambda"],
            idle=rows[best]["idle_kept"],
        )
    surest = _most_often_right(rows, best)
    if clearly_below(0.8, surest["exactly_right"]):
        say(
            "At λ = {lam}, most fits keep exactly the useful inputs. There are rows enough to "
            "tell them from the idle ones.",
            lam=surest["lambda"],
        )
    elif clearly_below(surest["exactly_right"], 0.8):
        say(
            "The choice is best at λ = {lam}. Even there, the share of fits that are exactly "
            "right is only {share}. A weaker penalty lets idle inputs in, and a stronger one drops "
            "useful inputs too.",
            lam=surest["lambda"],
            share=surest["exactly_right"],
        )


def _observe_twins(plain: dict[str, Any], twinned: dict[str, Any]) -> None:
    if clearly_below(twinned["exactly_right"], plain["exactly_right"]):
        say(
            "Twins make the choice harder. At λ = {lam}, the share that is exactly right falls "
            "from {before} to {after}. A twin predicts y nearly as well as the input that it "
            "resembles, so the lasso sometimes keeps the twin, or both.",
            lam=plain["lambda"],
            before=plain["exactly_right"],
            after=twinned["exactly_right"],
        )


def leak(
    lesson: Lesson, leaky: list[float], honest: list[float], rows: int, inputs: int, kept: int
) -> None:
    heading("4. Choosing inputs, and then cross-validating")
    explain(
        "People often choose inputs first, and fit a model afterwards. That hides a trap. Take "
        "{rows} rows, each labelled 0 or 1, with {inputs:,} inputs of pure noise. On average, any "
        "model must get half of the new rows wrong: an error rate of 0.5. We keep the {kept} "
        "inputs that are most correlated with the label. The model here is simpler than ridge or "
        "the lasso: find the training row that is closest in those inputs, and copy its label.",
        rows=rows,
        inputs=inputs,
        kept=min(kept, inputs),
    )
    explain(
        "Cross-validation (lesson 03) cuts the rows into five parts, called folds. It holds out "
        "each in turn, and predicts it from the rest. Does it matter when we choose the inputs? "
        "The table averages {count} such data sets.",
        count=len(leaky),
    )
    leaky_error = mean_of(leaky)
    honest_error = mean_of(honest)
    lesson.table(
        "selection_leak",
        [
            {"chosen": Term("once, from all the rows"), "error_rate": leaky_error},
            {"chosen": Term("in each fold, from its training rows"), "error_rate": honest_error},
        ],
        {"chosen": tr("the inputs are chosen"), "error_rate": tr("cross-validated error rate")},
    )
    if clearly_below(leaky_error, honest_error):
        say(
            "Choosing first gives an error rate of {error}, which is an illusion. Some inputs "
            "match the labels by luck, and we picked them with the held-out rows in view. This "
            "is called a leak.",
            error=leaky_error,
        )
        say(
            "Choosing inputs is part of fitting, so it must be redone for each fold. "
            "Cross-validating the lasso itself is safe. Using it once on all the rows, to pick "
            "inputs, leaks."
        )
    elif kept >= inputs:
        say("Every input is kept, so nothing is chosen, and nothing can leak.")
