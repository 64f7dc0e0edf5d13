"""Lesson 02's remedies: what one change at a time does to a model's validation error."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import Errors, ManySplits, Polynomial
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    WORTHWHILE,
    is_worthwhile,
    share_removed,
)
from observations.lesson_02_curves import MUCH_HIGHER
from observations.lesson_02_verdicts import saving

MORE_DATA = Term("more data")
LESS_LAMBDA = Term("less λ")


class Changes(NamedTuple):
    """A model, and what each remedy makes of it."""

    start: Polynomial
    more_features: Polynomial
    fewer_features: Polynomial
    more_lambda: Polynomial
    less_lambda: Polynomial


class Remedy(NamedTuple):
    """One change, the fault that it suits, and the model's errors before and after it."""

    name: Term
    cures: Term
    change: str
    before: Errors
    after: Errors


def remedies(lesson: Lesson, many_splits: ManySplits, plans: Sequence[Changes]) -> None:
    heading("7. From fault to remedy")
    explain(
        "High bias calls for a more flexible model: more features, or a smaller λ. High variance "
        "calls for a stiffer one, with fewer features or a larger λ, or else for more data. We "
        "try each change alone, and compare the median validation error before and after. As "
        "above, a change clearly helps if its saving is over 15%, even with its ± taken off."
    )
    explain(
        "Both models start with λ = {lam}, so that λ can go down as well as up. We have no more "
        "rows to add, so more data goes from two thirds of the training rows to all of them.",
        lam=plans[0].start.lam,
    )
    exported = []
    for changes in dict.fromkeys(plans):
        model = changes.start
        errors, tried = _try_remedies(many_splits, changes)
        fault = many_splits.verdict(errors).diagnosis
        rows = [_remedy_row(model, fault, remedy) for remedy in tried]
        exported += rows

        if model.degree == 1:
            explain("The line, which is degree 1. Degree 0 is a flat line.")
        else:
            explain("The polynomial of degree {k}:", k=model.degree)
        _show(lesson, rows)
        _compare_with_no_penalty(many_splits, model, errors)
        _advise(fault, rows)
        _excuse_less_lambda(many_splits, model, fault, rows)
    lesson.export("remedies", exported)


def _show(lesson: Lesson, rows: list[dict[str, Any]]) -> None:
    shown = []
    for row in rows:
        change = row["change"].replace("k=", tr("degree") + " ").replace("=", " ")
        shown.append({**row, "change": change.replace("→", " → "), "gain": saving(row["gain"])})
    heads = {
        "remedy": tr("remedy"),
        "change": tr("change"),
        "before": tr("error before"),
        "after": tr("error after"),
        "gain": tr("saving, %"),
    }
    lesson.show(shown, heads)


def _compare_with_no_penalty(many_splits: ManySplits, model: Polynomial, errors: Errors) -> None:
    _, unpenalised = many_splits.medians(Polynomial(model.degree, 0))
    penalised = errors.held_out.on_these_rows
    if model.lam < 0.1 and MUCH_HIGHER * penalised < unpenalised:
        say(
            "Even this small λ helps, so it starts from an error of {error}, and not the "
            "{unpenalised} of section 6.",
            error=penalised,
            unpenalised=unpenalised,
        )


def _try_remedies(many_splits: ManySplits, changes: Changes) -> tuple[Errors, list[Remedy]]:
    """Return the model's own errors, and what each change makes of them."""
    m = len(many_splits.sets.train)
    fewer = 2 * m // 3
    [on_fewer_rows] = many_splits.errors([changes.start], share=fewer / m)
    now, higher, lower, stronger, weaker = many_splits.errors(changes)

    from_k = f"k={changes.start.degree}→"
    from_lam = f"λ={changes.start.lam:g}→"
    more_features = f"{from_k}{changes.more_features.degree}"
    fewer_features = f"{from_k}{changes.fewer_features.degree}"
    more_lambda = f"{from_lam}{changes.more_lambda.lam:g}"
    less_lambda = f"{from_lam}{changes.less_lambda.lam:g}"
    return now, [
        Remedy(MORE_DATA, HIGH_VARIANCE, f"m={fewer}→{m}", on_fewer_rows, now),
        Remedy(Term("more features"), HIGH_BIAS, more_features, now, higher),
        Remedy(Term("fewer features"), HIGH_VARIANCE, fewer_features, now, lower),
        Remedy(Term("more λ"), HIGH_VARIANCE, more_lambda, now, stronger),
        Remedy(LESS_LAMBDA, HIGH_BIAS, less_lambda, now, weaker),
    ]


def _remedy_row(model: Polynomial, fault: Term, remedy: Remedy) -> dict[str, Any]:
    before = remedy.before.held_out
    after = remedy.after.held_out
    gain = share_removed(before.on_such_rows, after.on_such_rows)
    # More rows are no change of model, so they may help whatever the verdict.
    suits = remedy.name == MORE_DATA or fault in (remedy.cures, BOTH)
    return {
        "k": model.degree,
        "remedy": remedy.name,
        "change": remedy.change,
        "before": before.on_these_rows,
        "after": after.on_these_rows,
        "gain": gain,
        "gain_se": gain.se,
        "endorsed": int(suits and is_worthwhile(gain)),
        "doubtful": int(suits and gain > WORTHWHILE and not is_worthwhile(gain)),
    }


def _advise(fault: Term, rows: list[dict[str, Any]]) -> None:
    helpful = join(row["remedy"] for row in rows if row["endorsed"])
    doubtful = join(row["remedy"] for row in rows if row["doubtful"])
    if fault == BOTH:
        say("This model has both faults.")
    elif fault in (HIGH_BIAS, HIGH_VARIANCE):
        say("This model has {fault}.", fault=fault)
    else:
        say("This model has no clear fault, so no change of model is advised.")
    if helpful:
        say("What clearly helps it: {remedies}.", remedies=helpful)
    elif fault in (HIGH_BIAS, HIGH_VARIANCE, BOTH):
        say("None of the remedies for that clearly helps here.")
    if doubtful:
        say(
            "What may help, though these rows are too few to be sure: {remedies}.",
            remedies=doubtful,
        )


def _excuse_less_lambda(
    many_splits: ManySplits, model: Polynomial, fault: Term, rows: list[dict[str, Any]]
) -> None:
    [less] = [row for row in rows if row["remedy"] == LESS_LAMBDA]
    is_tiny = model.lam < 0.001 * len(many_splits.sets.train)
    if fault == HIGH_BIAS and is_tiny and abs(less["gain"]) < 0.01:
        say("A smaller λ does nothing here: this one is already too weak to hold the fit back.")
