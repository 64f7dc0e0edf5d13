"""All the steps of lesson 08, from a table to the findings on each model."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.splitting import Split
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.curves import Curves
from bias_variance_lessons.your_data.doubts import SecondAnswer, second_answers
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.own_models import for_table
from bias_variance_lessons.your_data.row_checks import check_rows


class Study(NamedTuple):
    """One table, and all that was found about it."""

    data: Data
    splits: list[Split]
    curves: Curves
    findings: list[Finding]  # the ladder's models, simplest first, and then the user's own
    doubts: list[SecondAnswer]  # what could spoil the scores, and the answer without it
    notes: list[str]  # how y was read, and how rows are held out


def try_models(
    table: Data,
    folds: int,
    my_models: Mapping[str, Any],
    seed: int,
    quantity: bool,
    classes: bool,
    goal: float | None,
) -> Study:
    """Check the rows, split them, grow every model's learning curve, judge and forecast."""
    checked = check_rows(table, quantity, classes, goal)
    data = checked.data
    own_models = partial(for_table, my_models, seed)
    rng = np.random.default_rng([seed, 1])
    splits = comparison.split(data, folds, rng)
    curves = comparison.grow_curves(data, splits, rng, own_models(data))
    findings = comparison.forecast(comparison.judge(curves), data)
    doubts = second_answers(checked.doubts, findings, folds, seed, own_models)
    return Study(data, splits, curves, findings, doubts, checked.notes)
