"""Lesson 08's tables, and the sentences that are true of them.

The advice itself is worded in the package, so that `diagnose` gives the same sentences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.splitting import Split
from bias_variance_lessons.output import explain, heading, say, show_list, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data import comparison, finding_tables, next_steps, verdict_reasons
from bias_variance_lessons.your_data.curves import Curves
from bias_variance_lessons.your_data.doubts import SecondAnswer
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.goals import goal_in_words
from bias_variance_lessons.your_data.quoting import (
    forecast_of,
    noise_floor,
    paragraph,
    share_removed_of,
    to_two_digits,
    typical_error,
)
from bias_variance_lessons.your_data.verdict import HIGH_BIAS, HIGH_VARIANCE, UNCLEAR, WORTHWHILE
from bias_variance_lessons.your_data.verdict_words import is_close_call, is_fault_of_gap
from plots import lesson_08 as plots

MOST_PANELS = 6
SMALL_TABLE = 500  # with more rows, the ladder may measure its training errors on a sample


class Study(NamedTuple):
    """One table, and all that was found about it."""

    data: Data
    splits: list[Split]
    curves: Curves
    findings: list[Finding]  # the ladder's models, simplest first, and then MY_MODELS
    doubts: list[SecondAnswer]  # what could spoil the scores, and the answer without it
    notes: list[str]  # how y was read, and how rows are held out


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


def models(lesson: Lesson, study: Study, folds: int) -> None:
    heading("1. Would a better model help?")
    _list_models(study.findings)
    for note in study.curves.notes:
        explain(note)
    _explain_errors(study.data, folds)
    _explain_rule(study.findings)
    lesson.show(finding_tables.comparison_to_print(study.findings))
    lesson.export("comparison", finding_tables.comparison_rows(study.findings))
    _work_out_a_share(study.findings)
    examples = [finding.name for finding in _examples(study)]
    for finding in study.findings:
        if finding.name in examples or is_close_call(finding.verdict):
            say(verdict_reasons.verdict_of(finding))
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


def _list_models(findings: list[Finding]) -> None:
    explain("We try these models, the simplest kinds first:")
    lines = []
    for finding in findings:
        if finding.description:
            line = tr("{model} {description}", model=finding.name, description=finding.description)
            lines.append(line)
    show_list(lines)


def _explain_errors(data: Data, folds: int) -> None:
    if data.y_labels:
        explain(
            "A model predicts the chance of each class. Its error is the root mean square of how "
            "far those chances are from what happened. Its error rate is the share of held-out "
            "rows whose likeliest class is the wrong one."
        )
    else:
        explain(
            "Every error below is a typical error, or RMSE: square the misses, average them, and "
            "take the root. So it is in the units of {y}.",
            y=data.y_name,
        )
    if data.time is None:
        held_out = tr(
            "For the cross-validated error, the rows are cut into parts, called folds (FOLDS = "
            "{folds}). Each fold is predicted by a model trained on the others.",
            folds=folds,
        )
    else:
        held_out = tr(
            "For the cross-validated error, the rows are cut into stretches of time, called folds. "
            "Each fold is predicted by a model trained on earlier rows."
        )
    explain(
        "The training error is measured on the rows that a model learnt from. {held_out} The "
        "number after ± is a standard error: how far luck typically moves the result.",
        held_out=held_out,
    )


def _explain_rule(findings: list[Finding]) -> None:
    best = comparison.lowest(findings)
    if best.verdict.floor == best.cv:
        stand_in = tr("We use the best model's error as a stand-in for it.")
    else:
        stand_in = tr(
            "Errors on later rows also hold any change over time. So our stand-in for it, {floor}, "
            "lies between the best model's training and cross-validated errors.",
            floor=noise_floor(best),
        )
    explain(
        "The best model is the one with the lowest cross-validated error. The table shows what "
        "share of each model's squared error it removes."
    )
    explain(
        "Noise is the part of y that the inputs cannot explain. The error that it causes is the "
        "noise floor. {stand_in} Two questions then give a model's diagnosis:",
        stand_in=stand_in,
    )
    show_list(verdict_reasons.two_questions())
    if any(finding.verdict.diagnosis == UNCLEAR for finding in findings):
        explain("Where the share removed is within its ± of 15%, the diagnosis can be unclear.")
    if any(is_fault_of_gap(finding.verdict) for finding in findings):
        explain(
            "A fault is also high variance if the cross-validated error is over 1.7 times the "
            "training error. If the training error is then over 5% above the floor, the model has "
            "both faults."
        )


def _work_out_a_share(findings: list[Finding]) -> None:
    line = next_steps.least_squares(findings)
    best = comparison.lowest(findings)
    if not best.beats(line):
        return
    say(
        "The best model is {best}. Of linear's squared error it removes 1 − ({low}/{high})², or "
        "{share}% when worked from the unrounded errors.",
        best=best.name,
        low=_without_se(typical_error(best)),
        high=_without_se(typical_error(line)),
        share=_without_se(share_removed_of(line)),
    )


def _without_se(estimate: float) -> str:
    return format_number(estimate).partition(" ±")[0]


def _own_models(study: Study) -> list[Finding]:
    return [finding for finding in study.findings if not finding.description]


def _present_model(study: Study) -> Finding:
    """Return where a user would otherwise stand: with a model of their own, or with a line."""
    own = _own_models(study)
    return comparison.lowest(own) if own else next_steps.least_squares(study.findings)


def _examples(study: Study) -> list[Finding]:
    """Return the models that the advice speaks of, the user's own, and one for each diagnosis."""
    main = [
        next_steps.least_squares(study.findings),
        comparison.recommend(study.findings),
        comparison.best_with_more_rows(study.findings),
        *_own_models(study),
    ]
    for finding in study.findings[1:]:
        if finding.verdict.diagnosis not in [other.verdict.diagnosis for other in main]:
            main.append(finding)
    return list({finding.name: finding for finding in main}.values())


def is_small_table_of_numbers(study: Study) -> bool:
    """Say whether plain least squares is all that the model "linear" does on this table."""
    data = study.data
    has_labels = bool(data.y_labels) or any(data.is_category)
    if has_labels or np.isnan(data.x).any() or len(data.y) > SMALL_TABLE:
        return False
    fewest_rows = min(len(split.train) for split in study.splits) / 8
    return fewest_rows > len(data.inputs) + 1


def curves(lesson: Lesson, study: Study, linear_curve: Sequence[tuple[float, float]]) -> None:
    heading("2. Would more rows help?")
    explain(
        "A learning curve shows the errors as the training set grows. The more steeply the "
        "cross-validated error still falls at the end, the more new rows will help. The curve ends "
        "at {size:,.0f} rows, not {rows:,}, because some are always held out.",
        size=study.curves.sizes[-1],
        rows=len(study.data.y),
    )
    if linear_curve:
        _show_linear_curve(lesson, study, linear_curve)
    are_classes = bool(study.data.y_labels)
    if are_classes:
        explain("Here is every model's error rate in %, by the number of training rows:")
    else:
        explain("Here is every model's cross-validated error, by the number of training rows:")
    lesson.show(finding_tables.curves_to_print(study.curves, are_classes))
    lesson.export("curves", finding_tables.curve_rows(study.findings))
    if any(np.isnan(finding.cv_curve).any() for finding in study.findings):
        explain("n/a: at that size, the model failed, or was skipped to save time.")
    _show_forecasts(lesson, study)
    lesson.figure(
        "08_curves",
        plots.curves,
        _examples(study)[:MOST_PANELS],
        caption=tr("A closer look at a few models, with their training errors too."),
        notice=_what_rows_cure(study),
    )


def _show_linear_curve(lesson: Lesson, study: Study, curve: Sequence[tuple[float, float]]) -> None:
    """Show the curve that the script's own loop grew."""
    line = next_steps.least_squares(study.findings)
    expected = np.sqrt([line.train_curve, line.cv_curve]).T
    rounding = 1e-6 * study.data.y.std()
    agrees = len(curve) == len(expected) and np.allclose(curve, expected, atol=rounding)
    rows = []
    if agrees:  # so each number is written just as the other tables have it
        explain("Take linear first. The script works its curve out in plain NumPy:")
        cells = finding_tables.curves_to_print(study.curves, are_classes=False)
        _, *errors = cells[study.curves.names.index("linear")].values()
        for size, train, cv in zip(line.sizes, expected[:, 0], errors, strict=True):
            rows.append({tr("training rows"): round(size), **_two_errors(train, cv)})
    else:
        explain(
            "The script's own loop gives this curve. It differs from that of linear below, which "
            "scales its inputs and ignores any edit of the loop."
        )
        rows = [_two_errors(train, to_two_digits(cv)) for train, cv in curve]
    lesson.show(rows)


def _two_errors(train: float, cv: float) -> dict[str, float]:
    return {tr("training error"): to_two_digits(train), tr("cross-validated error"): cv}


def _what_rows_cure(study: Study) -> str:
    """Point to a panel in which more rows are no cure, and to one in which they are."""
    sentences = []
    line = next_steps.least_squares(study.findings)
    if (
        line.verdict.diagnosis == HIGH_BIAS
        and line.train > 0.9 * line.cv
        and not study.data.y_labels
    ):
        sentences.append(
            tr(
                "The two errors of linear have all but met, and both are high. More rows cannot "
                "cure high bias."
            )
        )
    for finding in _examples(study)[:MOST_PANELS]:
        if finding.verdict.diagnosis == HIGH_VARIANCE and finding.forecast[-1].gain > WORTHWHILE:
            sentences.append(
                tr(
                    "The forecast for {model} keeps falling, as more rows do reduce high variance.",
                    model=finding.name,
                )
            )
            break
    return paragraph(sentences) if sentences else ""


def _show_forecasts(lesson: Lesson, study: Study) -> None:
    explain(
        "To forecast, we fit a formula to each curve: a part that stays, plus a part that shrinks "
        "as the rows grow. We read it at all {rows:,} rows, which a final model can train on, and "
        "at four times as many. The range should hold the truth 8 times in 10. It allows for the "
        "luck in the measured errors, and for how far such forecasts have missed on other tables.",
        rows=len(study.data.y),
    )
    lesson.show(finding_tables.forecasts_to_print(study.findings))
    lesson.export("forecast", finding_tables.forecast_rows(study.findings))
    for reason in dict.fromkeys(finding.no_forecast for finding in study.findings):
        if reason:
            say("n/a: {reason}", reason=reason)
    lesson.figure(
        "08_forecast",
        plots.forecasts,
        study.findings,
        study.data.y_name,
        caption=tr("The learning curves and their forecasts, without mean. Lower is better."),
        notice=_lowest_forecast(study),
    )


def _lowest_forecast(study: Study) -> str:
    if not all(forecast_of(finding)[-1].error > 0 for finding in study.findings):
        return ""
    lowest = min(study.findings, key=lambda finding: forecast_of(finding)[-1].error)
    if lowest is not comparison.best_with_more_rows(study.findings):
        return ""  # its lead is within the doubt of the forecasts
    return tr(
        "With four times the rows, the lowest forecast is that of {model}.", model=lowest.name
    )


def advice(study: Study, goal: float | None) -> None:
    heading("3. What to do next")
    explain(
        "We hold more rows to the same bar as a better model. They help little if four times as "
        "many would remove under 15% of the squared error."
    )
    for sentence in next_steps.advice(study.data, study.findings, _present_model(study)):
        say(sentence)
    if goal is not None:
        say(goal_in_words(comparison.recommend(study.findings), goal, len(study.data.y)))
    if study.doubts:
        say("All this is for the table as it is. Mind the warning at the top.")
    for doubt in study.doubts:
        if doubt.answer:
            say(doubt.answer)
