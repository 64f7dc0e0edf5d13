"""Lesson 02's remedies: what one change at a time does to a model's validation error."""

from collections.abc import Sequence
from typing import Any

from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
from bias_variance_lessons.your_data.remedies import (
    LESS_LAMBDA,
    MORE_DATA,
    MORE_LAMBDA,
    Remedy,
    Tried,
)
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    WORTHWHILE,
    is_worthwhile,
    share_removed,
)
from observations.lesson_02_curves import MUCH_HIGHER
from observations.lesson_02_verdicts import removed_cell


def remedies(lesson: Lesson, many_splits: ManySplits, results: Sequence[Tried]) -> None:
    heading("7. From fault to remedy")
    explain(
        "High bias calls for a more flexible model. High variance calls for a stiffer one, or for "
        "more data. We try one change at a time, on the same splits. As before, it clearly helps "
        "if it removes over 15% of the validation error."
    )
    explain(
        "The errors below are again median validation errors. We have no new rows, so to try more "
        "data we go from two thirds of the training rows to all of them. We start at λ = {lam}, "
        "so that λ can go down as well as up.",
        lam=results[0].model.lam,
    )
    exported = []
    short_of = []
    for tried in results:
        fault = many_splits.verdict(tried.errors).diagnosis
        rows = [_remedy_row(tried.model, fault, remedy) for remedy in tried.remedies]
        exported += rows
        short_of.append(_short_of(fault, rows))

        _introduce(many_splits, tried)
        _show(lesson, rows)
        _advise(fault, rows)
        _excuse_less_lambda(many_splits, tried.model, fault, rows)
    lesson.export("remedies", exported)
    if short_of == ["flexibility", "data"]:
        say(
            "That answers our question. The line is short of flexibility. The polynomial is "
            "short of data: it has too few rows for so many features."
        )


def _short_of(fault: Term, rows: list[dict[str, Any]]) -> str:
    helpful = {row["remedy"] for row in rows if row["endorsed"]}
    if fault == HIGH_BIAS and helpful - {MORE_DATA}:
        return "flexibility"
    if fault == HIGH_VARIANCE and MORE_DATA in helpful:
        return "data"
    return ""


def _introduce(many_splits: ManySplits, tried: Tried) -> None:
    model = tried.model
    _, unpenalised = many_splits.medians(Polynomial(model.degree, 0))
    penalised = tried.errors.held_out.on_these_rows
    if model.degree == 1:
        explain("The line, which is degree 1. Degree 0 is a flat line.")
    elif MUCH_HIGHER * penalised < unpenalised:
        explain(
            "The polynomial. Its error was {unpenalised} at λ = 0, and is already down to {error} "
            "at λ = {lam}.",
            unpenalised=unpenalised,
            error=penalised,
            lam=model.lam,
        )
    else:
        explain("The polynomial of degree {k}:", k=model.degree)


def _name(row: dict[str, Any]) -> str:
    """Return a remedy's name for the reader. The export has shorter ones for λ."""
    longer = {MORE_LAMBDA: tr("a larger λ"), LESS_LAMBDA: tr("a smaller λ")}
    name: str = row["remedy"]
    return longer.get(row["remedy"], name)


def _show(lesson: Lesson, rows: list[dict[str, Any]]) -> None:
    shown = []
    for row in rows:
        change = row["change"].replace("k=", tr("degree") + " ").replace("=", " ")
        change = change.replace("→", " → ")
        removed = removed_cell(row["gain"])
        shown.append({**row, "remedy": _name(row), "change": change, "gain": removed})
    heads = {
        "remedy": tr("remedy"),
        "change": tr("change"),
        "before": tr("error before"),
        "after": tr("error after"),
        "gain": tr("removed, %"),
    }
    lesson.show(shown, heads)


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
    helpful = join(_name(row) for row in rows if row["endorsed"])
    doubtful = join(_name(row) for row in rows if row["doubtful"])
    has_fault = fault in (HIGH_BIAS, HIGH_VARIANCE, BOTH)
    named = tr("both faults") if fault == BOTH else fault
    if has_fault and helpful:
        say("It has {fault}. What clearly helps: {remedies}.", fault=named, remedies=helpful)
    elif has_fault:
        say("It has {fault}, but none of the remedies for that clearly helps here.", fault=named)
    elif helpful:
        say("It has no clear fault. What still helps: {remedies}.", remedies=helpful)
    else:
        say("It has no clear fault, so no change of model is advised.")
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
        say("A smaller λ does nothing, because the penalty was already too weak to matter.")
