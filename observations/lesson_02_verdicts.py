"""Lesson 02's three models side by side: their learning curves, errors and verdicts."""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, plus_minus, ratio
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import explain, heading, say, tr
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import (
    ManySplits,
    Neighbours,
    Polynomial,
    subset_curves,
)
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    NEITHER,
    UNCLEAR,
    Verdict,
    is_slight,
    rule_in_words,
    share_removed,
    variance_limit,
    verdict_in_words,
)
from observations.lesson_02_curves import Tuning
from plots import lesson_02 as plots

FAR_BETTER = 1.5  # an error this many times smaller than another


def _names() -> list[str]:
    return [tr("line"), tr("polynomial"), tr("tuned polynomial")]


def luck_of_the_split(
    lesson: Lesson, many_splits: ManySplits, errors_by_split: Sequence[Sequence[float]]
) -> None:
    """Show the three models' validation errors on the first few splits."""
    heading("6. The diagnosis")
    if many_splits.data.time is not None:
        explain(
            "So far we have used one split of the rows, and one split is partly luck. So we pool "
            "the training and validation rows, and predict stretches of time in turn, each from "
            "the rows before it. Here are the validation errors of the first few:"
        )
    else:
        explain(
            "So far we have used one split of the rows, and one split is partly luck. So we "
            "shuffle the training and validation rows together, split them again, and refit. "
            "Here are the validation errors on a few such splits:"
        )
    rows = []
    for number, errors in enumerate(errors_by_split, start=1):
        cleaned = without_rounding(errors, many_splits.data.y)
        rows.append({"split": number, **dict(zip(_names(), cleaned, strict=True))})
    lesson.show(rows, {"split": tr("split"), **{name: name for name in _names()}})


def diagnosis(
    lesson: Lesson,
    many_splits: ManySplits,
    models: Sequence[Polynomial],
    faults: Sequence[str],
    remedy_lambda: float,
) -> None:
    """Judge the line, the polynomial and the tuned polynomial, given in that order.

    `faults` names the fault that each has, if the best model clearly beats it.
    """
    _export_diagnosis(lesson, many_splits, models, remedy_lambda)
    verdicts = [many_splits.verdict(many_splits.searched[model]) for model in models]
    rows = []
    for name, verdict, fault in zip(_names(), verdicts, faults, strict=True):
        row = {"model": name, "train": verdict.train, "held_out": verdict.held_out}
        rows.append({**row, "saving": saving(verdict.gain), "verdict": _label(verdict, fault)})

    _explain_medians(many_splits)
    heads = {"model": tr("model"), "train": tr("training error")}
    lesson.show(rows, {**heads, "held_out": tr("validation error")})
    _compare_tuned(*verdicts)

    _explain_yardsticks(many_splits, verdicts[0])
    explain(
        "{rule} Here those two limits are {low} and {high}.",
        rule=rule_in_words(),
        low=variance_limit(verdicts[0]),
        high=verdicts[0].best,
    )
    heads = {"model": tr("model"), "saving": tr("saving, %"), "train": tr("training error")}
    if not lesson.options.questions:
        heads["verdict"] = tr("verdict")
    lesson.show(rows, heads)

    openings = [tr("The line"), tr("The polynomial"), tr("The tuned polynomial")]
    for opening, verdict in zip(openings, verdicts, strict=True):
        say("{sentence}", sentence=verdict_in_words(opening, verdict))
    _mention_better_lambda(many_splits, models[2])


def _label(verdict: Verdict, fault: str) -> str:
    if verdict.diagnosis == NEITHER:
        return tr("good fit")
    if verdict.diagnosis == UNCLEAR:
        return UNCLEAR
    translated = {str(term): term for term in (HIGH_BIAS, HIGH_VARIANCE, BOTH)}
    return {**translated, "slight bias": tr("slight bias")}.get(fault, fault)


def _explain_medians(many_splits: ManySplits) -> None:
    explain(
        "We make {count:,} splits in all, and take each error's median, or middle value, since a "
        "few wild fits would rule a mean. So these numbers differ from those of any one split.",
        count=len(many_splits.splits),
    )
    sets = many_splits.sets
    if len(many_splits.data.y) < len(sets.train) + len(sets.validation):
        explain(
            "To save time, these splits use a random {rows:,} rows.", rows=len(many_splits.data.y)
        )


def _explain_yardsticks(many_splits: ManySplits, line: Verdict) -> None:
    train, held_out = many_splits.medians(many_splits.best)
    explain(
        "Could any model do better? We tried {count} on the same splits, with other degrees and "
        "other λ among them. The best is {best}. Its training error is {train}, and its "
        "validation error is {held_out}.",
        count=len(many_splits.searched),
        best=_describe(many_splits.best),
        train=train,
        held_out=held_out,
    )
    explain(
        "This is where the noise floor comes from. Even a good model learns a little noise. That "
        "lowers its training error, and raises its validation error by about as much. So the "
        "floor lies about halfway between the two, at {floor}.",
        floor=line.floor,
    )
    explain(
        "The saving is the share of a model's validation error that a change to the best model "
        "would remove. For the line, it is ({before} − {after}) / {before}.",
        before=line.held_out,
        after=line.best,
    )


def _describe(model: Polynomial | Neighbours) -> str:
    if isinstance(model, Neighbours):
        return tr(
            "a model that predicts the average y of the nearest rows, {k} at a time", k=model.k
        )
    return tr("degree {k} with λ = {lam}", k=model.degree, lam=model.lam)


def saving(gain: Estimate) -> float | str:
    """Return a gain in percent, with its ±. Harm, or a gain under 1%, is no saving."""
    if not gain >= 0.01:
        return tr("none")
    percent = ratio(gain, 0.01)
    is_a_guess = gain.se > max(abs(gain), 1)  # then it prints as a rough value
    return percent if is_a_guess else plus_minus(percent)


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
        say(
            "Regularisation works. The tuned polynomial's validation error is {error}, far below "
            "the line's {line} and the polynomial's {polynomial}.",
            error=tuned.held_out,
            line=line.held_out,
            polynomial=polynomial.held_out,
        )


def _mention_better_lambda(many_splits: ManySplits, tuned: Polynomial) -> None:
    errors = {}
    for lam in many_splits.lambdas:
        errors[lam] = many_splits.searched[Polynomial(tuned.degree, lam)].held_out.on_these_rows
    best = min(errors, key=lambda lam: errors[lam])
    if errors[best] < 0.9 * errors[tuned.lam] and clearly_below(errors[best], errors[tuned.lam]):
        say(
            "Over many splits, λ = {best} does better than λ = {lam}, with a validation error of "
            "{error}. One validation set can find the right λ only roughly.",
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
            "random many times. Lines show the middle error, and bands hold half of the errors. "
            "A triangle marks any error that is off the top."
        ),
        notice=tr("The tuned polynomial's validation error ends far below the other two.")
        if is_far_better
        else "",
    )
