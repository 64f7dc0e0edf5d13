"""How well does lesson 08 forecast the error at four times the rows, and the rows for a goal?

    python -m benchmarks.backtest [FOLDER]

Each problem gives TABLES tables, and each table a forecast for every model. The truth is that
model's mean error over several training sets of the larger size. If FOLDER holds lcdb_half.csv, an
extract of the Learning Curves Database, its curves are tried too.
"""

import csv
import sys
from collections import defaultdict
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.backtest_problems import FOLDS, problems_by_kind
from benchmarks.harness import row, table
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.your_data import comparison, ladder
from bias_variance_lessons.your_data.curves import train_and_score
from bias_variance_lessons.your_data.forecast import OUT_OF_REACH, Forecast, forecast, rows_needed
from bias_variance_lessons.your_data.own_models import for_table
from bias_variance_lessons.your_data.uncertainty import scatter_only

TABLES = 6
BIG_GAIN = 0.15
SQUARED = "squared error"
RATE = "error rate"


class Case(NamedTuple):
    """One learning curve, its forecast at four times the rows, and what truly followed."""

    measure: str  # SQUARED or RATE
    is_recommended: bool
    rows: int
    sizes: np.ndarray
    train: np.ndarray
    held_out: np.ndarray
    cv: Estimate
    ahead: Forecast  # it holds nan if none was given
    truth: dict[int, float]  # the error at each multiple of the rows

    @property
    def has_forecast(self):
        return not np.isnan(self.ahead.error)


def own_models(data):
    """Return two models that are not tuned, as a user's own often is not."""
    if data.y_labels:
        tree = DecisionTreeClassifier(random_state=0)
        neighbours = KNeighborsClassifier(5)
    else:
        tree = DecisionTreeRegressor(random_state=0)
        neighbours = KNeighborsRegressor(5)
    models = {"full tree": tree, "5 neighbours": make_pipeline(StandardScaler(), neighbours)}
    return for_table(models, 0, data)


def true_errors(data, splits, names, rng):
    """Return the named models' mean errors over the splits, keyed by name and measure."""
    rungs = [rung for rung in ladder.ON_Y + ladder.ON_LOG_Y if rung.name in names]
    own = {name: model for name, model in own_models(data).items() if name in names}
    curves = train_and_score(data, splits, [1], rungs, own, rng)
    errors = {}
    for i, name in enumerate(curves.names):
        errors[name, SQUARED] = curves.squared.held_out[i].mean()
        errors[name, RATE] = curves.wrong.held_out[i].mean()
    return errors


def cases_of(finding, is_recommended, rows):
    """Return a finding's curve, and for classes that of its error rate. The truth comes later."""
    measured = [(SQUARED, finding, scatter_only(finding.cv))]
    if finding.classes:
        measured.append((RATE, finding.classes, scatter_only(finding.classes.error_rate)))
    return [
        Case(
            measure=measure,
            is_recommended=is_recommended,
            rows=rows,
            sizes=finding.sizes,
            train=curves.train_curve,
            held_out=curves.cv_curve,
            cv=cv,
            ahead=curves.forecast[-1],
            truth={},
        )
        for measure, curves, cv in measured
    ]


def forecasts_by_model(study, rng):
    """Run lesson 08's comparison on each table. The mean is too easy, unless it is recommended."""
    by_model = defaultdict(list)
    for split in study.splits[1][:TABLES]:
        data = study.data.take(split.train)
        findings = comparison.compare(data, FOLDS, rng, own_models(data)).findings
        choice = comparison.recommend(findings)
        for finding in findings:
            if finding.name != "mean" or finding is choice:
                by_model[finding.name] += cases_of(finding, finding is choice, len(data.y))
    if study.data.y.min() <= 0:  # a table may have only y above 0, where further rows do not
        for rung in ladder.ON_LOG_Y:
            by_model.pop(rung.name, None)
    return by_model


def backtest(problem, rng):
    """Return a problem's cases. Sizes other than 1× and 4× serve the recommended models' goals."""
    study = problem.study(rng)
    by_model = forecasts_by_model(study, rng)
    for multiple, splits in study.splits.items():
        names = []
        for name, cases in by_model.items():
            given = [case for case in cases if case.has_forecast]
            if any(multiple in (1, 4) or case.is_recommended for case in given):
                names.append(name)
        if not names:
            continue
        errors = true_errors(study.data, splits, names, rng)
        for name in names:
            for case in by_model[name]:
                case.truth[multiple] = errors[name, case.measure]
    return [case for cases in by_model.values() for case in cases]


def database_cases(path):
    """Read the curves of the Learning Curves Database. Each counts as a recommended model's."""
    with path.open() as file:
        records = list(csv.reader(file))[1:]
    cases = []
    for record in records:
        rows = int(record[2])
        sizes = rows / np.array([8, 4, 2, 1])
        train = np.array(record[3:7], dtype=float)
        held_out = np.array(record[7:11], dtype=float)
        now = held_out[-1]
        # The file has no standard errors. This is that of 5-fold cross-validation on such a table.
        cv = Estimate(now, np.sqrt(now * (1 - now) / (1.25 * rows)))
        ahead = forecast(sizes, train, held_out, cv, [rows, 4 * rows])[-1]
        truth = {1: now, 4: float(record[11])}
        cases.append(Case(RATE, True, rows, sizes, train, held_out, cv, ahead, truth))
    return cases


def share(flags):
    return f"{np.mean(flags):.0%}" if len(flags) else "-"


def median_points(gains):
    return f"{100 * np.median(gains):.1f}" if len(gains) else "-"


GAIN_HEADS = (
    "Forecasts", "True gain", "Miss", "Miss, big gains", "Error in range", "Gain in range",
    "Gain above", "Gain below", "Width",
)  # fmt: skip


def gain_cells(cases):
    """Compare the forecasts at four times the rows with the truth. Points are medians."""
    given = [case for case in cases if case.has_forecast]
    count = f"{len(given):,} of {len(cases):,}"
    if not given:
        return [count] + ["-"] * (len(GAIN_HEADS) - 1)
    ahead = Forecast(*np.transpose([case.ahead for case in given]))
    error = np.array([case.truth[4] for case in given])
    gain = 1 - error / [case.truth[1] for case in given]
    miss = np.abs(ahead.gain - gain)
    return [
        count,
        median_points(gain),
        median_points(miss),
        median_points(miss[gain > BIG_GAIN]),
        share((ahead.low <= error) & (error <= ahead.high)),
        share((ahead.gain_low <= gain) & (gain <= ahead.gain_high)),
        share(gain > ahead.gain_high),
        share(gain < ahead.gain_low),
        median_points(ahead.gain_high - ahead.gain_low),
    ]


GOAL_HEADS = ("Goals", "Rows in range", "Range has an upper end", "Called out of reach")


def goals_of(case):
    """Yield each true error that is lower than all before it, and the rows that reach it."""
    lowest = case.truth[1]
    for multiple, error in sorted(case.truth.items()):
        if error < lowest:
            lowest = error
            yield error, multiple * case.rows


def goal_cells(cases):
    """Ask for the rows that reach an error whose true number of rows is known."""
    held = []
    answers = []
    for case in cases:
        if not case.has_forecast:
            continue
        for goal, true_rows in goals_of(case):
            needed = rows_needed(case.sizes, case.train, case.held_out, case.cv, goal, case.rows)
            held.append(needed.low <= true_rows <= needed.high)
            answers.append(needed)
    return [
        f"{len(answers):,}",
        share(held),
        share([needed.high < inf for needed in answers]),
        share([needed.answer == OUT_OF_REACH for needed in answers]),
    ]


def recommended(cases):
    return [case for case in cases if case.is_recommended]


def print_totals(by_kind):
    table("Recommended model", *GAIN_HEADS)
    for kind, cases in by_kind.items():
        row(kind, *gain_cells(recommended(cases)))
    table("Every model", *GAIN_HEADS)
    for kind, cases in by_kind.items():
        row(kind, *gain_cells(cases))
    table("Rows for a goal", *GOAL_HEADS)
    for kind, cases in by_kind.items():
        row(kind, *goal_cells(recommended(cases)))


def main(folder=None):
    by_kind = defaultdict(list)
    table("Problem, every model", "Rows", *GAIN_HEADS)
    for kind, problems in problems_by_kind().items():
        for problem in problems:
            # Seeded by name, so that adding a problem changes no other.
            cases = backtest(problem, np.random.default_rng(list(problem.name.encode())))
            row(problem.name, cases[0].rows, *gain_cells(cases))
            for case in cases:
                label = f"{kind}, {case.measure}" if kind == "Classes" else kind
                by_kind[label].append(case)
    print_totals(by_kind)

    if folder and (Path(folder) / "lcdb_half.csv").exists():
        cases = database_cases(Path(folder) / "lcdb_half.csv")
        table("Outside curves", *GAIN_HEADS, *GOAL_HEADS)
        row("Learning Curves Database", *gain_cells(cases), *goal_cells(cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
