"""Lesson 08's tables, and the sentences that are true of them.

The advice itself is worded in the package, so that `diagnose` gives the same sentences.
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.output import explain, heading, join, say, show_list, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks
from bias_variance_lessons.your_data import comparison, finding_tables, next_steps, verdict_reasons
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.goals import goal_in_words
from bias_variance_lessons.your_data.quoting import (
    forecast_of,
    measure_of,
    noise_floor,
    paragraph,
    rounded,
    share_removed_of,
    to_two_digits,
    typical_error,
)
from bias_variance_lessons.your_data.row_checks import FEWEST_ROWS
from bias_variance_lessons.your_data.study import Study
from bias_variance_lessons.your_data.verdict import (
    HIGH_BIAS,
    HIGH_VARIANCE,
    NEITHER,
    UNCLEAR,
    WORTHWHILE,
)
from bias_variance_lessons.your_data.verdict_words import is_close_call, is_fault_of_gap
from plots import lesson_08 as plots

MOST_PANELS = 6
SMALL_TABLE = 500  # with more rows, the ladder may measure its training errors on a sample
LIMITS = {
    "FOLDS": checks.whole(2, comparison.MOST_FOLDS),
    "QUANTITY": checks.true_or_false,
    "CLASSES": checks.true_or_false,
}


def read_table(lesson: Lesson, default: str) -> Data:
    """Read every row of --data, or of the default file, even if it marks a split of its own."""
    if default == "data/auto_mpg.csv" and not (lesson.options.data or lesson.options.y):
        lesson.options.y = "mpg"
    return lesson.read_data(default, FEWEST_ROWS, several=True, use_split=False)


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


def models(lesson: Lesson, study: Study, folds: int, diagnoses: Sequence[str]) -> None:
    """Show the comparison. `diagnoses` are those of the script's short rule."""
    heading("1. Would a better model help?")
    _list_models(study.findings)
    for note in study.curves.notes:
        explain(note)
    _explain_errors(study.data, folds)
    lesson.show(finding_tables.comparison_to_print(study.findings))
    lesson.export("comparison", finding_tables.comparison_rows(study.findings))
    _work_out_a_share(study.findings)
    _explain_rule(study.findings)
    examples = [finding.name for finding in _examples(study)]
    for finding in study.findings:
        if finding.name in examples or is_close_call(finding.verdict):
            say(verdict_reasons.verdict_of(finding))
    _compare_rules(study.findings, diagnoses)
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
            "Square a model's misses and average them: that is its squared error. The tables show "
            "its root, the typical error or RMSE, which is in the units of {y}.",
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
        "number after ± is a standard error: how far the result would typically move with another "
        "sample of rows.",
        held_out=held_out,
    )


def _explain_rule(findings: list[Finding]) -> None:
    explain(
        "Even a good fit tends to do better on its own rows than on new ones. So we judge by a "
        "rule of thumb: a model falls short if the best one removes over 15%, even after you "
        "subtract the ±. Only then do we ask why:"
    )
    show_list(verdict_reasons.two_faults())
    best = comparison.lowest(findings)
    if best.verdict.floor != best.cv:
        explain(
            "Errors on later rows also hold any change over time. So in place of the best model's "
            "error we use a lower mark, {floor}, between its training and cross-validated errors.",
            floor=noise_floor(best),
        )
    if any(finding.verdict.diagnosis == UNCLEAR for finding in findings):
        explain("Where the share removed is within its ± of 15%, the diagnosis can be unclear.")
    if any(is_fault_of_gap(finding.verdict) for finding in findings):
        explain(
            "A fault is also high variance if the cross-validated error is over 1.7 times the "
            "training error. If the training error is over 5% too high as well, the model has "
            "both faults."
        )


def _compare_rules(findings: list[Finding], diagnoses: Sequence[str]) -> None:
    """Name the models on which the script's short rule and the full one disagree."""
    differences = []
    for finding, short in zip(findings, diagnoses, strict=True):
        full = "good fit" if finding.verdict.diagnosis == NEITHER else finding.verdict.diagnosis
        if short != full:
            differences.append(f"{finding.name} ({tr(short)})")
    if differences:
        say(
            "The table follows the full rule. The script's short `judge` differs on: {models}.",
            models=join(differences),
        )


def _work_out_a_share(findings: list[Finding]) -> None:
    line = next_steps.least_squares(findings)
    best = comparison.lowest(findings)
    if not best.beats(line):
        return
    say(
        "The best model is {best}, as its cross-validated error is the lowest. Of linear's squared "
        "error it removes 1 − ({low}/{high})², or about {share}%.",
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


def what_a_curve_is(study: Study) -> None:
    heading("2. Would more rows help?")
    explain(
        "A learning curve shows the errors as the training set grows. The more steeply the "
        "cross-validated error still falls at the end, the more new rows will help. The curve ends "
        "at {size:,.0f} rows, not {rows:,}, because some are always held out.",
        size=study.curves.sizes[-1],
        rows=len(study.data.y),
    )


def linear_curve(lesson: Lesson, study: Study, rows: Array, train: Array, cv: Array) -> None:
    """Show the curve that the script's own loop grew, from its mean squared errors."""
    line = next_steps.least_squares(study.findings)
    errors = np.sqrt([train, cv])
    expected = np.sqrt([line.train_curve, line.cv_curve])
    rounding = 1e-6 * study.data.y.std()
    if errors.shape == expected.shape and np.allclose(errors, expected, atol=rounding):
        explain("Here is the curve of linear:")
    else:
        explain(
            "The script's own loop gives this curve. It differs from that of linear below, which "
            "scales its inputs and ignores any edit of the loop."
        )
    table = []
    for count, training_error, cv_error in zip(rows, *errors, strict=True):
        table.append(
            {
                tr("training rows"): round(count),
                tr("training error"): to_two_digits(training_error),
                tr("cross-validated error"): to_two_digits(cv_error),
            }
        )
    lesson.show(table)


def linear_forecast(study: Study, a: float, b: float, rows: int, error: float) -> None:
    """Work through the script's forecast, a + b / rows, where that formula suits the curve."""
    line = next_steps.least_squares(study.findings)
    if not next_steps.has_forecast(line):
        return
    if min(a, b, error) <= 0:
        say("This curve does not fall and level off as a + b / rows does, so we skip that fit.")
        return
    typical = rounded(line, error)
    worked = tr(
        "To forecast, fit a formula to the curve. The squared error of linear is about {a} + {b} / "
        "rows. More rows shrink only the second part. At {rows:,} rows, the root of the sum is "
        "{typical}.",
        a=to_two_digits(a),
        b=to_two_digits(b),
        rows=rows,
        typical=typical,
    )
    caveat = ""
    if format_number(typical) != format_number(rounded(line, line.forecast[-1].error)):
        caveat = tr("The fuller fit below differs from this rough one.")
    say(paragraph([worked, caveat]))


def every_forecast(lesson: Lesson, study: Study) -> None:
    lesson.export("curves", finding_tables.curve_rows(study.findings))
    _show_forecasts(lesson, study)
    lesson.figure(
        "08_curves",
        plots.curves,
        _examples(study)[:MOST_PANELS],
        caption=tr("A closer look at a few models, with their training errors too."),
        notice=_what_rows_cure(study),
    )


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
        "Each model's forecast starts from a formula fitted to its curve: a part that stays, plus "
        "a part that shrinks as the rows grow. Here is the {measure} to expect from training on "
        "all {rows:,} rows, and on four times as many. The range should hold the truth 8 times in "
        "10. Its width was set by testing forecasts on other data sets.",
        measure=measure_of(study.findings[0]),
        rows=len(study.data.y),
    )
    lesson.show(finding_tables.forecasts_to_print(study.findings))
    lesson.export("forecast", finding_tables.forecast_rows(study.findings))
    for reason in dict.fromkeys(finding.no_forecast for finding in study.findings):
        if reason:
            say("n/a: {reason}", reason=reason)
    _share_that_rows_remove(comparison.recommend(study.findings))
    lesson.figure(
        "08_forecast",
        plots.forecasts,
        study.findings,
        study.data.y_name,
        caption=tr(
            "The learning curves and their forecasts, without mean. The rows are on a log scale."
        ),
        notice=_lowest_forecast(study),
    )


def _share_that_rows_remove(choice: Finding) -> None:
    """Give the number that "more rows would help little" rests on."""
    if choice.name == "mean" or not next_steps.has_forecast(choice):
        return
    say(
        "For {model}, our best guess is that four times the rows remove {share}% of the squared "
        "error (worked out before rounding). We call under 15% little help.",
        model=choice.name,
        share=int(100 * choice.forecast[-1].gain),  # rounded down, so 14.6 shows as under 15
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
    explain("Which model should you use, how good is it, and would more rows help?")
    for sentence in next_steps.advice(study.data, study.findings, _present_model(study)):
        say(sentence)
    if goal is not None:
        say(goal_in_words(comparison.recommend(study.findings), goal, len(study.data.y)))
    if study.doubts:
        say("All this is for the table as it is. Mind the warning at the top.")
    for doubt in study.doubts:
        if doubt.answer:
            say(doubt.answer)
