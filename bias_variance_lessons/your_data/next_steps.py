"""The advice in words: which model to use, and what a better model or more rows would gain."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.quoting import (
    about,
    forecast_of,
    measure_of,
    measured,
    paragraph,
)
from bias_variance_lessons.your_data.verdict import NEITHER, WORTHWHILE, is_worthwhile

LARGE_GAIN = 0.25  # as a share of the squared error
LITTLE_LEFT = 0.05  # below this share of the mean's error, nobody needs to do much better
RARE = 0.4  # a class is rare below this part of an equal share: with two classes, under 20%


def least_squares(findings: Sequence[Finding]) -> Finding:
    """Return the linear model, which is where most people start."""
    return next(finding for finding in findings if finding.name == "linear")


def has_forecast(finding: Finding) -> bool:
    """Say whether there is an error to remove, and a forecast of how much would go."""
    ahead = forecast_of(finding)
    return bool(ahead) and ahead[0].error > 0 and not isnan(ahead[-1].error)


def in_short(data: Data, findings: Sequence[Finding]) -> str:
    """Return the whole answer in a line or two."""
    choice = comparison.recommend(findings)
    if choice is findings[0]:
        return _nothing_beats_the_mean(data, choice)
    if choice.classes:
        use = tr(
            'Use the model "{model}". It names the wrong class for {error} of new rows.',
            model=choice.name,
            error=measured(choice),
        )
    else:
        use = tr(
            'Use the model "{model}". Its predictions of {y} are typically off by {error}.',
            model=choice.name,
            y=data.y_name,
            error=measured(choice),
        )
    return paragraph([use, _how_much_rows_help(choice) if has_forecast(choice) else ""])


def one_model_in_short(finding: Finding) -> str:
    return tr(
        "The {measure} of {model} is then {error}.",
        measure=measure_of(finding),
        model=finding.name,
        error=measured(finding),
    )


def advice(data: Data, findings: Sequence[Finding], present: Finding) -> list[str]:
    """Return the advice in full, for someone who now uses the `present` model."""
    mean = findings[0]
    choice = comparison.recommend(findings)
    if choice is mean:
        sentences = [
            _nothing_beats_the_mean(data, mean),
            _rare_class(data, comparison.lowest(findings)),
            _why_nothing_is_learnt(data, present),
        ]
    else:
        rival = comparison.best_with_more_rows(findings)
        sentences = [
            _which_model(data, choice, mean),
            _close_seconds(findings, choice),
            _rare_class(data, choice),
            _a_better_model(present, choice),
            _more_rows(data, choice),
            _rival_with_more_rows(choice, rival),
        ]
        has_levelled_off = has_forecast(choice) and choice.forecast[-1].gain < WORTHWHILE
        is_stuck = has_levelled_off and rival is choice
        if choice.cv > LITTLE_LEFT * mean.cv and (is_stuck or data.others):
            sentences.append(_new_columns(data))
    return [sentence for sentence in sentences if sentence]


def _why_nothing_is_learnt(data: Data, present: Finding) -> str:
    if data.time is not None and comparison.older_rows_hurt(present):
        return present.no_forecast
    return tr(
        "Either these inputs tell little about {y}, or there are too few rows to show what they "
        "tell.",
        y=data.y_name,
    )


def _which_model(data: Data, choice: Finding, mean: Finding) -> str:
    if choice.classes:
        return tr(
            "Use {model}. It names the wrong class for {error} of new rows. Always naming the "
            "commonest class is wrong for {baseline}.",
            model=choice.name,
            error=measured(choice),
            baseline=measured(mean),
        )
    return tr(
        "Use {model}. On new rows, its typical error in {y} is {error}. Always predicting the mean "
        "gives {baseline}.",
        model=choice.name,
        y=data.y_name,
        error=measured(choice),
        baseline=measured(mean),
    )


def _close_seconds(findings: Sequence[Finding], choice: Finding) -> str:
    """Name the good fits that the recommended model does not clearly beat."""
    close = []
    for finding in findings[1:]:
        is_good = finding.verdict.diagnosis == NEITHER
        if is_good and finding is not choice and not choice.beats(finding):
            close.append(finding.name)
    if not close:
        return ""
    return tr("These may be just as good: {models}.", models=join(close))


def _nothing_beats_the_mean(data: Data, mean: Finding) -> str:
    if mean.classes:
        return tr(
            "No model is clearly better than always naming the commonest class, whose error rate "
            "is {error}.",
            error=measured(mean),
        )
    return tr(
        "No model is clearly better than always predicting the mean of {y}, whose typical error "
        "is {error}.",
        y=data.y_name,
        error=measured(mean),
    )


def _rare_class(data: Data, finding: Finding) -> str:
    """Say how much of the rarest class is found, since missing it all barely shows in the rate."""
    scores = finding.classes
    if not scores:
        return ""
    rarest = int(np.where(scores.members > 0, scores.members, np.inf).argmin())
    if scores.members[rarest] >= RARE * scores.members.mean():
        return ""
    return tr(
        "Class {label} is rare, so the error rate hides how it fares. Of its {members:,.0f} "
        "held-out rows, {model} finds {found:,.0f}. It also gives that class to {wrong:,.0f} other "
        "rows.",
        label=data.y_labels[rarest],
        members=scores.members[rarest],
        model=finding.name,
        found=scores.found[rarest],
        wrong=scores.named[rarest] - scores.found[rarest],
    )


def _a_better_model(present: Finding, choice: Finding) -> str:
    if present is choice:
        return tr(
            "A better model was not found: none is clearly ahead of {model}.", model=choice.name
        )
    is_sure = choice.beats(present)
    looks_the_same = measured(choice) == measured(present)
    if looks_the_same or not (is_sure or is_worthwhile(present.verdict.gain)):
        return tr(
            "A change of model may gain nothing: {model} is not clearly better than {present}.",
            model=choice.name,
            present=present.name,
        )
    rate_is_no_lower = (
        choice.classes
        and present.classes
        and choice.classes.error_rate >= present.classes.error_rate
    )
    if rate_is_no_lower:
        return tr(
            "Changing from {present} to {model} gives truer chances, but no lower error rate.",
            present=present.name,
            model=choice.name,
        )
    change = tr(
        "Changing from {present} to {model} takes the {measure} from {before} to {after}.",
        present=present.name,
        model=choice.name,
        measure=measure_of(choice),
        before=measured(present),
        after=measured(choice),
    )
    return paragraph([_how_much_a_model_helps(present, is_sure), change])


def _how_much_a_model_helps(present: Finding, is_sure: bool) -> str:
    if not is_sure:
        return tr("A better model probably helps.")
    if present.verdict.gain < WORTHWHILE:
        return tr("A better model helps a little.")
    return tr("A better model helps.")


def _more_rows(data: Data, finding: Finding) -> str:
    """Say what four times the rows would do for one model, or why that cannot be forecast."""
    if not has_forecast(finding):
        return finding.no_forecast
    ahead = forecast_of(finding)
    now = about(finding, ahead[0].error)
    later = about(finding, ahead[-1].error)
    values = {"measure": measure_of(finding), "model": finding.name, "now": now, "later": later}
    cv = finding.classes.error_rate if finding.classes else finding.cv
    if now != about(finding, cv):  # cross-validation trains on only a part of the rows
        expected = tr(
            "Trained on all your rows, {model} should bring its {measure} to {now}. With four "
            "times as many, expect about {later}.",
            **values,
        )
    elif later == now:
        expected = tr(
            "With four times as many, expect the {measure} of {model} to stay at about {now}.",
            **values,
        )
    else:
        expected = tr(
            "With four times as many, expect the {measure} of {model} to go from {now} to about "
            "{later}.",
            **values,
        )
    low = about(finding, ahead[-1].low)
    high = about(finding, ahead[-1].high)
    span = "" if low == high else tr("The likely range is {low} to {high}.", low=low, high=high)
    return paragraph([_how_much_rows_help(finding), expected, span, _which_rows(data)])


def if_you_keep(finding: Finding) -> str:
    """Say what more rows would do for a model that is not the recommended one."""
    if not has_forecast(finding):
        return finding.no_forecast and tr(
            "There is no forecast for {model}. {reason}",
            model=finding.name,
            reason=finding.no_forecast,
        )
    ahead = forecast_of(finding)
    return tr(
        "If you keep {model}, four times the rows should bring its {measure} to about {later}.",
        model=finding.name,
        measure=measure_of(finding),
        later=about(finding, ahead[-1].error),
    )


def _how_much_rows_help(finding: Finding) -> str:
    """Judge by the squared error, as the verdict on a model does, for classes too."""
    later = finding.forecast[-1]
    if later.gain < WORTHWHILE:
        return tr("More rows would help little.")
    if later.gain_low <= 0:
        return tr("More rows would probably help.")
    if later.gain < LARGE_GAIN:
        return tr("More rows would help somewhat.")
    return tr("More rows would help.")


def _which_rows(data: Data) -> str:
    if data.time is not None:
        return tr(
            "More rows here means a longer history, which helps only if the pattern does not drift."
        )
    if data.group_name:
        return tr("More rows here means new values of {group}.", group=data.group_name)
    return ""


def _rival_with_more_rows(choice: Finding, rival: Finding) -> str:
    if rival is choice or not has_forecast(rival):
        return ""
    return tr(
        "With four times the rows, {model} may become the better choice, with its {measure} at "
        "about {error}.",
        model=rival.name,
        measure=measure_of(rival),
        error=about(rival, forecast_of(rival)[-1].error),
    )


def _new_columns(data: Data) -> str:
    if data.others:
        return tr(
            "The file has columns that were not used, such as {column}. A new input can remove "
            "error that no number of rows would.",
            column=data.others[0],
        )
    return tr("To do much better, look for new inputs that tell more about {y}.", y=data.y_name)
