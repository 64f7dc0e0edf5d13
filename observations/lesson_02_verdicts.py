"""Lesson 02's three models side by side: their learning curves, errors and verdicts."""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, plus_minus, ratio
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import explain, heading, say, show_list, tr
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import (
    ManySplits,
    Neighbours,
    Polynomial,
    subset_curves,
)
from bias_variance_lessons.your_data.verdict import (
    HIGH_BIAS,
    NEAR_FLOOR,
    WIDE_GAP,
    WORTHWHILE,
    Verdict,
    is_below_floor,
    is_slight,
    share_removed,
)
from bias_variance_lessons.your_data.verdict_words import Quoted, is_fault_of_gap, verdict_in_words
from observations.lesson_02_curves import Tuning
from plots import lesson_02 as plots

FAR_BETTER = 1.5  # an error this many times smaller than another


def _names() -> list[str]:
    return [tr("line"), tr("polynomial"), tr("tuned polynomial")]


def diagnosis(
    lesson: Lesson,
    many_splits: ManySplits,
    tuning: Tuning,
    few_errors: Sequence[float],
    verdicts: Sequence[Verdict],
    remedy_lambda: float,
) -> None:
    """Report the verdicts on the line, the polynomial and the tuned polynomial, in that order.

    `few_errors` holds the polynomial's validation errors on the first few splits.
    """
    degree = many_splits.degree
    models = [Polynomial(1, 0), Polynomial(degree, 0), Polynomial(degree, tuning.chosen.lam)]
    _export_diagnosis(lesson, many_splits, models, remedy_lambda)

    heading("6. The diagnosis")
    _explain_splits(many_splits, few_errors)
    _show_errors(lesson, many_splits, verdicts)
    _compare_tuned(*verdicts)
    _explain_rule(verdicts)
    openings = [tr("The line"), tr("The polynomial"), tr("The tuned polynomial")]
    for opening, verdict in zip(openings, verdicts, strict=True):
        say("{sentence}", sentence=in_words(opening, verdict))
    _excuse_the_first_split(tuning, verdicts[2])
    _mention_better_lambda(many_splits, models[2])


def _explain_splits(many_splits: ManySplits, few_errors: Sequence[float]) -> None:
    errors = without_rounding(few_errors, many_splits.data.y)
    if many_splits.data.time is not None:
        how = tr(
            "So we predict {count:,} stretches of time, each from the rows before it.",
            count=len(many_splits.splits),
        )
    else:
        how = tr(
            "So we reshuffle the training and validation rows, and refit, {count:,} times.",
            count=len(many_splits.splits),
        )
    explain(
        "Which rows land in the training set is partly luck. On {few} other splits of the rows, "
        "the polynomial's validation error runs from {low} to {high}. {how} The table shows each "
        "error's median, or middle value, which a few huge errors cannot sway. As a yardstick, we "
        "also tried many other degrees and penalties. The lowest validation error came from "
        "{best}.",
        few=len(errors),
        low=min(errors),
        high=max(errors),
        how=how,
        best=_describe(many_splits.best),
    )
    sets = many_splits.sets
    if len(many_splits.data.y) < len(sets.train) + len(sets.validation):
        explain(
            "To save time, these splits use a random {rows:,} rows.", rows=len(many_splits.data.y)
        )


def _show_errors(lesson: Lesson, many_splits: ManySplits, verdicts: Sequence[Verdict]) -> None:
    named = dict(zip(_names(), verdicts, strict=True))
    named[tr("best model")] = many_splits.verdict(many_splits.searched[many_splits.best])
    rows = []
    for name, verdict in named.items():
        row = {"model": name, "train": verdict.train, "held_out": verdict.held_out}
        rows.append({**row, "removed": removed_cell(verdict.gain)})
    heads = {
        "model": tr("model"),
        "train": tr("training error"),
        "held_out": tr("validation error"),
    }
    if lesson.options.questions:  # homework leaves out the sentences that quote this share
        heads["removed"] = tr("the best removes, %")
    lesson.show(rows, heads)


def _explain_rule(verdicts: Sequence[Verdict]) -> None:
    explain(
        "A good model scores a little under the noise floor on its own rows, and a little over "
        "on new ones. So we put the floor halfway between the best model's two errors, at "
        "{floor}. Two questions then judge a model:",
        floor=verdicts[0].floor,
    )
    show_list(
        [
            tr(
                "Would the best model clearly lower its validation error, by over 15%? If not, it "
                "is a good fit."
            ),
            tr(
                "If so, is its training error low or high? Well below the floor means high "
                "variance, and well above it high bias. Near the floor means a slight bias."
            ),
        ]
    )
    if any(map(is_fault_of_gap, verdicts)):
        explain(
            "A validation error over {times} times the training error also means high variance.",
            times=WIDE_GAP,
        )


def in_words(name: str, verdict: Verdict) -> str:
    """Return a verdict and its reason, with the errors as this lesson's table has them."""
    quoted = Quoted(
        train=verdict.train,
        held_out=verdict.held_out,
        floor=verdict.floor,
        percent_removed=_in_percent(verdict.gain),
        error_name=tr("validation error"),
        near_floor=round(100 * NEAR_FLOOR),
        wide_gap=str(WIDE_GAP),
    )
    fault = tr("only a slight bias") if is_slight(verdict) else ""
    return verdict_in_words(name, verdict, quoted, fault)


def _excuse_the_first_split(tuning: Tuning, tuned: Verdict) -> None:
    first = tuning.chosen.train_error
    if tuned.diagnosis == HIGH_BIAS and is_below_floor(first, tuned.floor):
        say(
            "In section 5 its training error was only {first}, but most splits give more.",
            first=first,
        )


def _describe(model: Polynomial | Neighbours) -> str:
    if isinstance(model, Neighbours):
        return tr("one that predicts the average y of the nearest rows, {k} at a time", k=model.k)
    return tr("degree {k} with λ = {lam}", k=model.degree, lam=model.lam)


def removed_cell(gain: Estimate) -> float | str:
    """Return the share of an error that a change removes, for a table."""
    if gain < -WORTHWHILE:
        return tr("worse")
    if not gain >= 0.01:
        return tr("none")
    return _in_percent(gain)


def _in_percent(gain: Estimate) -> Estimate:
    percent = ratio(gain, 0.01)
    is_a_guess = gain.se > max(abs(gain), 1)  # then it prints as a rough value
    if is_a_guess:
        return percent
    shown = plus_minus(percent)
    if abs(percent) < 10 and percent.se >= 1:
        shown.last_place = 0  # "1 ± 7", where "0.73 ± 7" would claim too much
    return shown


def _export_diagnosis(
    lesson: Lesson, many_splits: ManySplits, models: Sequence[Polynomial], remedy_lambda: float
) -> None:
    """Export these models' verdicts, and then those of the models that the remedies start from."""
    measured = {model: many_splits.searched[model] for model in models}
    starts = [Polynomial(model.degree, remedy_lambda) for model in models[:2]]
    for model, errors in zip(starts, many_splits.errors(starts), strict=True):
        measured.setdefault(model, errors)

    rows = []
    for model, errors in measured.items():
        verdict = many_splits.verdict(errors)
        bias = share_removed(errors.train.on_such_rows, many_splits.floor.on_such_rows)
        gap = share_removed(errors.held_out.on_such_rows, errors.train.on_such_rows)
        row = {
            "degree": model.degree,
            "lambda": float(model.lam),
            "train": verdict.train,
            "held_out": verdict.held_out,
            "floor": verdict.floor,
            "bias": bias,
            "gap": gap,
            "diagnosis": verdict.diagnosis,
            "bias_se": bias.se,
            "gap_se": gap.se,
            "best": verdict.best,
            "gain": verdict.gain,
            "gain_se": verdict.gain.se,
            "slight": int(is_slight(verdict)),
        }
        rows.append(row)
    lesson.export("diagnosis", rows)


def _compare_tuned(line: Verdict, polynomial: Verdict, tuned: Verdict) -> None:
    if FAR_BETTER * tuned.held_out < min(line.held_out, polynomial.held_out):
        say("Regularisation works: the tuned polynomial is far better than the first two.")


def _mention_better_lambda(many_splits: ManySplits, tuned: Polynomial) -> None:
    errors = {}
    for lam in many_splits.lambdas:
        errors[lam] = many_splits.searched[Polynomial(tuned.degree, lam)].held_out.on_these_rows
    best = min(errors, key=lambda lam: errors[lam])
    if errors[best] < 0.9 * errors[tuned.lam] and clearly_below(errors[best], errors[tuned.lam]):
        say(
            "One split can choose λ only roughly. Over many, λ = {best} does better than λ = "
            "{lam}, with a validation error of {error}.",
            best=best,
            lam=tuned.lam,
            error=errors[best],
        )


def smoothed_curves(lesson: Lesson, many_splits: ManySplits, tuning: Tuning, subsets: int) -> None:
    """Export and draw each model's learning curve over random subsets of the training rows."""
    sets = many_splits.sets
    degree = many_splits.degree
    models = [Polynomial(1, 0), Polynomial(degree, 0), Polynomial(degree, tuning.chosen.lam)]
    train, validation = subset_curves(tuning.Phi, sets, models, subsets, lesson.rng(6))
    rows = []
    for i, m in enumerate(sets.sizes):
        row: dict[str, float] = {"m": m}
        for model, errors in zip(models, validation, strict=True):
            row[f"k={model.degree},λ={model.lam:g}"] = np.median(errors[i])
        rows.append(row)
    lesson.export("learning_subsets", rows)
    line, polynomial, tuned = np.median(validation[:, -1], axis=-1)
    is_far_better = FAR_BETTER * tuned < min(line, polynomial)
    lesson.figure(
        "02_learning_subsets",
        plots.learning_subsets,
        sets.sizes,
        _names(),
        train,
        validation,
        many_splits.floor.on_these_rows,
        caption=tr(
            "The three models' learning curves. To smooth them, we choose the m training rows at "
            "random many times. Points show the median error, and bands the middle half of the "
            "errors. A triangle marks a point that is off the top."
        ),
        notice=tr("The tuned polynomial's validation error ends far below the other two models'.")
        if is_far_better
        else "",
    )
