"""Lesson 02's table layouts, its advice, and its remarks on a user's file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.tables import Rows
from bias_variance_lessons.output.text import join, say
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner.lesson import Lesson
from bias_variance_lessons.your_data.remarks import describe_splits

if TYPE_CHECKING:
    from bias_variance_lessons.your_data.three_sets import Sets


def as_rows(**columns: Iterable[Any]) -> Rows:
    """Turn columns of equal length into a table's rows."""
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def show_errors(lesson: Lesson, data: Data, rows: Rows, most: int) -> None:
    """Print at `most` so many rows, with both ends. The course's .mat file is printed in full."""
    if Path(data.file).suffix.lower() == ".mat":  # its students check every figure
        lesson.show(rows, digits=dict.fromkeys(rows[0], 7))
    else:
        step = ceil(len(rows) / (most - 1)) if len(rows) > most else 1
        lesson.show([*rows[:-1:step], rows[-1]])


def show_gains(lesson: Lesson, trials: Mapping[int, Rows]) -> None:
    """Print each remedy's change and gain, with the degrees side by side."""
    columns = {"remedy": [row["remedy"] for row in trials[1]]}
    for k, rows in trials.items():
        columns[f"k={k} change"] = [row["change"].partition("=")[2] for row in rows]
        columns[f"k={k} gain"] = [round(row["gain"], 2) for row in rows]
        columns[f"k={k}_se"] = [row["gain_se"] for row in rows]
    heads = {name: "±" if name.endswith("_se") else name for name in columns}
    heads |= {f"k={k} gain": "gain" for k in trials}
    lesson.show(as_rows(**columns), heads, dict.fromkeys(columns, 2))


def advise(k: int, lam: float, fault: str, trials: Rows) -> None:
    """Name a model's fault, its endorsed remedies, and those on which the splits disagree."""
    model = {"k": k, "lam": lam, "fault": fault}
    if helpful := join(row["remedy"] for row in trials if row["endorsed"]):
        say("Degree {k}, λ = {lam}: {fault}. Try {remedies}.", remedies=helpful, **model)
    elif fault in ("neither", "unclear"):
        say("Degree {k}, λ = {lam}: {fault}. With no clear fault, no remedy is advised.", **model)
    else:
        say("Degree {k}, λ = {lam}: {fault}. None of its remedies clearly helps here.", **model)
    if doubtful := join(row["remedy"] for row in trials if row["doubtful"]):
        say(
            "In doubt, with a gain on average but none on our first split: {remedies}.",
            remedies=doubtful,
        )


def describe_sets(data: Data, sets: Sets, split_afresh: bool) -> None:
    """Say what was read, and how it was split."""
    data.describe()
    if split_afresh:
        describe_splits(data, sets.study.tied)
        if data.split is not None:
            say("The file's own split may not respect that, so it is not used.")
    say(
        "{train} training rows fit the models, {validation} validation rows compare them, and "
        "{test} rows test the final choice. The error J is half the mean squared miss.",
        train=sets.m,
        validation=len(sets.validation),
        test=len(sets.test),
    )
    if unused := len(data.y) - sets.m - len(sets.validation) - len(sets.test):
        say("{count} rows are left out: their group belongs to another time's set.", count=unused)


def describe_powers(data: Data, sets: Sets, k: int) -> None:
    """Say where this x needs special care at degree k."""
    if origin := sets.origin(k):
        say("Powers of this x look alike, so x is measured from {x}.", x=data.format_x(origin))
    if (count := len(np.unique(sets.x[sets.train]))) <= k:
        say(
            "Many curves of degree {k} fit {count} distinct x equally well. The one with the "
            "smallest coefficients is used.",
            k=k,
            count=count,
        )
    elif np.linalg.cond(sets.features(k)[sets.train]) > 1e13:
        say("Powers up to {k} are too alike for 16 digits: λ = 0 is approximate.", k=k)


def give_forward_error(data: Data, error: float) -> None:
    """Where x is a date, say how the chosen model does on later rows."""
    say(
        "The test error is for dates among the known ones. Trained on the past and tested on "
        "what follows, its error is {error}. To choose for forecasting, add --time {x}.",
        error=error,
        x=data.x_name,
    )


def answer_without_suspects(faults: Sequence[str], lam: float, test: Estimate) -> None:
    """Give the line's and the polynomial's faults, and the final model, on the other rows."""
    say(
        "Without them, the line's diagnosis is {line}, and the polynomial's is {other}. "
        "λ = {lam} is chosen, with a test error of {error} ± {se}.",
        line=faults[0],
        other=faults[1],
        lam=lam,
        error=test,
        se=format_number(test.se, 2),
    )
