"""Lesson 06's contest between the models, and the sentences that are true of it."""

from collections.abc import Mapping
from math import isnan

from bias_variance_lessons.numerics.estimate import difference, tied_for_lowest
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem, sine_target
from observations.lesson_06_columns import Row, error_columns
from observations.lesson_06_sampling import Dial, Results, best_setting
from plots import lesson_06 as plots
from plots.lesson_06 import NAMES

NEAR_TIE = 0.03  # a lead of less than this share of the error hardly shows in the table


def contest(
    lesson: Lesson,
    problems: Mapping[str, Problem],
    dials: Mapping[str, Dial],
    results: Mapping[str, Mapping[str, Results]],
    repeats: int,
) -> None:
    """`results` holds, for each target, each model's errors at each setting."""
    first = Term("smooth") if problems["smooth"].target is sine_target else "TARGET"
    labels = {"smooth": first, "step": Term("step"), "spike": Term("spike")}
    entries = {target: _entries(labels[target], results[target]) for target in results}

    heading("3. Is one model best everywhere?")
    explain(
        "We keep our target, and add two of other shapes: a step, which jumps from −1 to 1, and "
        "a narrow spike. The table has each model's test error at its best setting. It uses "
        "{sets:,} new training sets, so the first column can differ a little from section 1.",
        sets=repeats,
    )
    lesson.export("contest", [row for rows in entries.values() for row in rows])
    shown = []
    for i, name in enumerate(dials):
        totals = {target: rows[i]["total"] for target, rows in entries.items()}
        shown.append({"model": NAMES[name], **totals})
    lesson.show(shown, {"model": tr("model"), **labels})

    _judge_overall(list(entries.values()))
    for rows in entries.values():
        _judge_target(rows)
    unknown = [labels[target] for target in results if _has_unknown(results[target]["polynomial"])]
    if unknown:
        say(
            "Polynomials whose test error is not known did not compete on these targets: "
            "{targets}.",
            targets=join(unknown),
        )
    lesson.figure(
        "06_contest",
        plots.contest,
        problems,
        dials,
        entries,
        {target: _leaders(rows)[0] for target, rows in entries.items()},
        lesson.rng(3),
        caption=tr(
            "Above, each target, with one fit by the model of lowest test error. Below, the "
            "table's numbers."
        ),
    )


def _entries(label: str, results: Mapping[str, Results]) -> list[Row]:
    """Return a row for each model, at its best setting."""
    rows = []
    for name, by_setting in results.items():
        setting = best_setting(by_setting)
        errors = error_columns(by_setting[setting])
        rows.append({"target": label, "model": name, "setting": setting, **errors})
    return rows


def _leaders(rows: list[Row]) -> list[Row]:
    """Return the row with the lowest test error, and then those that tie with it."""
    return [rows[i] for i in tied_for_lowest([row["total"] for row in rows])]


def _has_unknown(results: Results) -> bool:
    return any(isnan(one.total) for one in results.values())


def _judge_overall(entries: list[list[Row]]) -> None:
    unbeaten = list(NAMES)
    for rows in entries:
        leaders = [row["model"] for row in _leaders(rows)]
        unbeaten = [name for name in unbeaten if name in leaders]
    if unbeaten:
        say(
            "These models are not clearly beaten on any of the targets: {models}.",
            models=join(NAMES[name] for name in unbeaten),
        )
    else:
        say(
            "No model is best everywhere. It helps to be built like the target: bumps and "
            "polynomials draw smooth curves, a tree draws jumps, and a few neighbours can follow "
            "a narrow detail."
        )


def _judge_target(rows: list[Row]) -> None:
    leaders = _leaders(rows)
    winner = leaders[0]
    target = Term("edited") if winner["target"] == "TARGET" else winner["target"]
    if len(leaders) > 1:
        say(
            "On the {target} target, these models are too close to tell apart: {models}.",
            target=target,
            models=join(NAMES[row["model"]] for row in leaders),
        )
        return
    second = _leaders([row for row in rows if row is not winner])[0]
    gap = difference(second["total"], winner["total"])
    if gap < NEAR_TIE * winner["total"]:
        say(
            "On the {target} target, it is nearly a tie: {winner} first, and {second} just behind.",
            target=target,
            winner=NAMES[winner["model"]],
            second=NAMES[second["model"]],
        )
        return
    say(
        "On the {target} target, the {winner} model wins. Its test error is {gap} below that "
        "of the next best, {second}.",
        target=target,
        winner=NAMES[winner["model"]],
        gap=gap,
        second=NAMES[second["model"]],
    )
