"""Lesson 08's tables, and the sentences that are true of them.

The advice itself is worded in the package, so that `diagnose` gives the same sentences.
"""

from math import isnan
from typing import Any, NamedTuple

from bias_variance_lessons.output import explain, heading, say, show_list, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data import comparison, finding_tables, next_steps
from bias_variance_lessons.your_data.doubts import SecondAnswer
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.goals import goal_in_words
from bias_variance_lessons.your_data.quoting import paragraph, to_two_digits
from bias_variance_lessons.your_data.verdict import HIGH_BIAS, rule_in_words
from plots import lesson_08 as plots

MOST_PANELS = 6


class Study(NamedTuple):
    """One table, and all that was found about it."""

    data: Data
    findings: list[Finding]  # the ladder's models, simplest first, and then MY_MODELS
    doubts: list[SecondAnswer]  # what could spoil the scores, and the answer without it
    notes: list[str]  # how y was read, and how rows are held out
    shortcuts: list[str]  # what was left out to save time


def introduction(study: Study) -> None:
    """Say what was read, and give the answer in short, with any doubts about it."""
    study.data.describe()
    explain(paragraph(study.notes))
    explain(
        "We ask which model predicts {y} best, and whether more rows would help.",
        y=study.data.y_name,
    )
    answer = next_steps.in_short(study.data, study.findings)
    if study.doubts:
        say("For the table as it is: {answer}", answer=answer)
    else:
        say("In short: {answer}", answer=answer)
    for doubt in study.doubts:
        say("Beware: {cause}", cause=doubt.cause)
        if doubt.answer:
            say(doubt.answer)


def models(lesson: Lesson, study: Study) -> None:
    heading("1. Would a better model help?")
    _list_models(study.findings)
    _explain_errors(study.data)
    lesson.show(finding_tables.comparison_to_print(study.findings))
    lesson.export("comparison", finding_tables.comparison_rows(study.findings))
    explain(rule_in_words())
    explain(
        "The noise floor is the error that no model can remove. Here the lowest cross-validated "
        "error stands in for it, though a model that we have not tried may do better. A diagnosis "
        "is unclear if the rows are too few to tell."
    )
    for finding in _main_models(study):
        say(next_steps.verdict_of(finding))
    if _own_models(study):
        say(
            "Your own models get the columns in their own units, unscaled. So in a distance "
            "between rows, the column with the largest numbers drowns the others."
        )
    if study.data.time is not None:
        say(
            "These errors are for predicting later rows from earlier ones. If the pattern changes "
            "with {time}, that is harder than filling in between known rows.",
            time=study.data.time_name,
        )
    for note in study.shortcuts:
        say(note)


def _list_models(findings: list[Finding]) -> None:
    explain("We try a ladder of models, from simple to flexible:")
    lines = []
    for finding in findings:
        if finding.description:
            line = tr("{model} {description}", model=finding.name, description=finding.description)
            lines.append(line)
    show_list(lines)


def _explain_errors(data: Data) -> None:
    explain(
        "Training error is a model's mean squared error on the rows that it learnt from. For the "
        "cross-validated error, the rows are cut into parts, called folds. Each fold is held out, "
        "and predicted by a model trained without it. The number after ± is a standard error: how "
        "far the luck of the sample typically moves the result."
    )
    if data.y_labels:
        explain(
            "With classes, a model predicts the chance of each, and the squared error compares "
            "those chances with what happened. The error rate is the share of held-out rows whose "
            "likeliest class is the wrong one."
        )
    else:
        explain(
            "The typical error, or RMSE, is the square root of the cross-validated error. It is in "
            "the units of {y}.",
            y=data.y_name,
        )


def _own_models(study: Study) -> list[Finding]:
    return [finding for finding in study.findings if not finding.description]


def _present_model(study: Study) -> Finding:
    """Return where a user would otherwise stand: with a model of their own, or with a line."""
    own = _own_models(study)
    return comparison.lowest(own) if own else next_steps.least_squares(study.findings)


def _main_models(study: Study) -> list[Finding]:
    """Return the models that the advice speaks of, and the user's own, each once."""
    main = [
        next_steps.least_squares(study.findings),
        comparison.recommend(study.findings),
        comparison.best_with_more_rows(study.findings),
        *_own_models(study),
    ]
    return list({finding.name: finding for finding in main}.values())


def curves(lesson: Lesson, study: Study) -> None:
    heading("2. Would more rows help?")
    explain(
        "A learning curve shows the cross-validated error as the training set grows. If it is "
        "still falling at its end, more rows will help. These errors move with luck too, so "
        "trust their trend more than their last digit."
    )
    lesson.show([_curve_cells(finding) for finding in study.findings])
    lesson.export("curves", finding_tables.curve_rows(study.findings))
    if any(isnan(error) for finding in study.findings for error in finding.cv_curve):
        explain("n/a: at that size, the model failed, or was skipped to save time.")
    lesson.figure(
        "08_curves",
        plots.curves,
        _main_models(study)[:MOST_PANELS],
        caption=tr(
            "Both errors of the main models. The gap between the two is what more rows can close."
        ),
        notice=_curves_that_have_met(study),
    )
    _show_forecasts(lesson, study)


def _curves_that_have_met(study: Study) -> str:
    line = next_steps.least_squares(study.findings)
    if line.verdict.diagnosis == HIGH_BIAS and line.train > 0.9 * line.cv:
        return tr(
            "The linear model's two errors have all but met, and both are high. More rows cannot "
            "cure high bias."
        )
    return ""


def _show_forecasts(lesson: Lesson, study: Study) -> None:
    explain(
        "Now we extend each curve. The first forecast is for all {rows:,} rows, since a final "
        "model can train on them all. The others are for twice and four times as many. The last "
        "forecast has a range, which should hold the truth 8 times in 10.",
        rows=len(study.data.y),
    )
    lesson.show([_forecast_cells(finding) for finding in study.findings])
    lesson.export("forecast", finding_tables.forecast_rows(study.findings))
    for reason in dict.fromkeys(finding.no_forecast for finding in study.findings):
        if reason:
            say("n/a: {reason}", reason=reason)
    lesson.figure(
        "08_forecast",
        plots.forecasts,
        study.findings,
        study.data.y_name,
        caption=tr(
            "Every model's learning curve, carried on as a dashed forecast. Lower is better."
        ),
        notice=_lowest_forecast(study),
    )


def _lowest_forecast(study: Study) -> str:
    if not all(finding.forecast[-1].error > 0 for finding in study.findings):
        return ""
    lowest = min(study.findings, key=lambda finding: finding.forecast[-1].error)
    if lowest is not comparison.best_with_more_rows(study.findings):
        return ""  # its lead is within the doubt of the forecasts
    return tr(
        "With four times the rows, the lowest forecast is that of {model}.", model=lowest.name
    )


def _curve_cells(finding: Finding) -> dict[str, Any]:
    cells: dict[str, Any] = {tr("model"): finding.name}
    for size, error in zip(finding.sizes, finding.cv_curve, strict=True):
        cells[tr("{rows:,.0f} rows", rows=size)] = to_two_digits(error)
    return cells


def _forecast_cells(finding: Finding) -> dict[str, Any]:
    cells: dict[str, Any] = {tr("model"): finding.name}
    for forecast in finding.forecast:
        cells[tr("{rows:,.0f} rows", rows=forecast.rows)] = to_two_digits(forecast.error)
    last = finding.forecast[-1]
    cells[tr("low end")] = to_two_digits(last.low)
    cells[tr("high end")] = to_two_digits(last.high)
    return cells


def advice(study: Study, goal: float | None) -> None:
    heading("3. What to do next")
    explain("Which model should we use, and what would a better model or more rows gain?")
    for sentence in next_steps.advice(study.data, study.findings, _present_model(study)):
        say(sentence)
    if goal is not None:
        say(goal_in_words(comparison.recommend(study.findings), goal, len(study.data.y)))
    if study.doubts:
        say("All this is for the table as it is. Mind the warning at the top.")
    for doubt in study.doubts:
        if doubt.answer:
            say(doubt.answer)
