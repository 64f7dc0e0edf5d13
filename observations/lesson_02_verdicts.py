"""Lesson 02's tables and sentences over many splits: the verdicts, and the remedies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    mean_of,
    plus_minus,
    ratio,
)
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.many_splits import (
    Errors,
    ManySplits,
    Neighbours,
    Polynomial,
    subset_curves,
)
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    WORTHWHILE,
    is_worthwhile,
    rule_in_words,
    share_removed,
    verdict_in_words,
)
from linear_models import Array
from observations.lesson_02 import Tuning
from plots import lesson_02 as plots

FAR_BETTER = 1.5  # an error this many times smaller than another
MORE_DATA = Term("more data")


class Remedy(NamedTuple):
    """One change, the fault that it suits, and the model's errors before and after it."""

    name: Term
    cures: Term
    change: str
    before: Errors
    after: Errors


def diagnosis(
    lesson: Lesson,
    many_splits: ManySplits,
    models: Sequence[Polynomial],
    tuning: Tuning,
    remedy_lambda: float,
) -> None:
    """Judge the line, the polynomial and the tuned polynomial, given in that order."""
    line, polynomial, tuned = models
    names = [tr("line"), tr("polynomial"), tr("tuned polynomial")]
    _export_diagnosis(lesson, many_splits, models, remedy_lambda)

    heading("6. The diagnosis")
    _explain_splits(many_splits)
    explain(
        "The polynomial has degree {k} and λ = 0, and the tuned polynomial has λ = {lam}. We also "
        "tried the other values of λ, degrees 0 to 10, and averages of nearby rows. The best "
        "found is {best}. A model's gain is the share of its validation error that a change to "
        "the best would remove.",
        k=tuned.degree,
        lam=tuned.lam,
        best=_describe(many_splits.best),
    )
    shown = dict(zip([*names, tr("best found")], [*models, many_splits.best], strict=True))
    verdicts = {}
    rows = []
    for name, model in shown.items():
        verdict = many_splits.verdict(many_splits.searched[model])
        verdicts[name] = verdict
        rows.append({"model": name, **verdict._asdict(), "gain": _percent(verdict.gain)})
    heads = {
        "model": tr("model"),
        "train": tr("training error"),
        "held_out": tr("validation error"),
        "gain": tr("gain, %"),
    }
    if not lesson.options.questions:
        heads["diagnosis"] = tr("fault")
    lesson.show(rows, heads)
    _compare_tuned(many_splits, [line, polynomial], tuned)

    explain(
        "The noise floor is {floor}. {rule}",
        floor=many_splits.floor.on_these_rows,
        rule=rule_in_words(),
    )

    openings = [
        tr("The line"),
        tr("The polynomial"),
        tr("The tuned polynomial"),
        tr("The best found"),
    ]
    for opening, verdict in zip(openings, verdicts.values(), strict=True):
        say("{sentence}", sentence=verdict_in_words(opening, verdict))
    _mention_better_lambda(many_splits, tuned)
    _place_first_split(many_splits, tuning)


def _explain_splits(many_splits: ManySplits) -> None:
    if many_splits.data.time is not None:
        explain(
            "One split is partly luck. So we pool the training and validation rows, and predict "
            "{count} stretches of time in turn, each from the rows before it. The table gives each "
            "error's median, or middle value, so its numbers differ from those above.",
            count=len(many_splits.splits),
        )
    else:
        explain(
            "One split is partly luck. So we pool the training and validation rows, and split "
            "them again {count:,} times. The table gives each error's median, or middle value, "
            "over those splits, so its numbers differ from those above. A mean would be ruled by "
            "a few wild fits.",
            count=len(many_splits.splits),
        )
    sets = many_splits.sets
    if len(many_splits.data.y) < len(sets.train) + len(sets.validation):
        explain(
            "To save time, these splits use a random {rows:,} rows.", rows=len(many_splits.data.y)
        )


def _describe(model: Polynomial | Neighbours) -> str:
    if isinstance(model, Neighbours):
        return tr("the average of the nearest rows, {k} at a time", k=model.k)
    return tr("degree {k} with λ = {lam}", k=model.degree, lam=model.lam)


def _percent(gain: Estimate) -> float:
    """Return a gain in percent, with its ±. One that is surely under half a percent shows as 0."""
    if abs(gain) + gain.se < 0.005:
        return 0.0
    if not np.isfinite(gain):
        return gain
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
        }
        rows.append(row)
    lesson.export("diagnosis", rows)


def _compare_tuned(many_splits: ManySplits, others: list[Polynomial], tuned: Polynomial) -> None:
    error = many_splits.searched[tuned].held_out.on_these_rows
    line, polynomial = (many_splits.searched[model].held_out.on_these_rows for model in others)
    if FAR_BETTER * error < min(line, polynomial):
        say(
            "Regularisation works. The tuned polynomial's validation error is {error}, far below "
            "the line's {line} and the polynomial's {polynomial}.",
            error=error,
            line=line,
            polynomial=polynomial,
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


def _place_first_split(many_splits: ManySplits, tuning: Tuning) -> None:
    """Say where the polynomial's error on the first split lies, if that is far from the median."""
    first = tuning.fits[0]
    if first.lam > 0:
        return
    held_out = many_splits.searched[Polynomial(many_splits.degree, 0)].held_out
    median = held_out.on_these_rows
    if median > 0 and not median / 1.5 < first.validation_error < 1.5 * median:
        lower = mean_of(held_out.by_split < first.validation_error)
        say(
            "The polynomial's validation error varies widely from split to split. It was {error} "
            "on our first split, and is lower on about {share}% of the others.",
            error=first.validation_error,
            share=ratio(lower, 0.01),
        )


def smoothed_curves(
    lesson: Lesson, many_splits: ManySplits, models: Sequence[Polynomial], Phi: Array, subsets: int
) -> None:
    """Export and draw each model's learning curve over random subsets of the training rows."""
    sets = many_splits.sets
    models = list(dict.fromkeys(models))
    train, validation = subset_curves(Phi, sets, models, subsets, lesson.rng(6))
    rows = []
    for i, m in enumerate(sets.sizes):
        row: dict[str, float] = {"m": m}
        for model, errors in zip(models, validation, strict=True):
            row[f"k={model.degree},λ={model.lam:g}"] = np.median(errors[i])
        rows.append(row)
    lesson.export("learning_subsets", rows)
    lesson.figure(
        "02_learning_subsets",
        plots.learning_subsets,
        sets.sizes,
        models,
        train,
        validation,
        many_splits.floor.on_these_rows,
        caption=tr(
            "The models' learning curves on our first split, on one scale. Each point is the "
            "median over random choices of m training rows, and each band holds the middle half."
        ),
    )


def remedies(lesson: Lesson, many_splits: ManySplits, models: Sequence[Polynomial]) -> None:
    heading("7. From fault to remedy")
    explain(
        "High bias calls for a more flexible model: more features, or a smaller λ. High variance "
        "calls for a stiffer one, with fewer features or a larger λ, or else for more data. We "
        "try each change alone, on the same many splits. Its gain is the share of the median "
        "validation error that it removes, so a gain below 0 means harm."
    )
    explain(
        "We have no more rows to add, so more data goes from two thirds of the training rows to "
        "all of them. Still more rows may gain less."
    )
    exported = []
    for model in dict.fromkeys(models):
        errors, tried = _try_remedies(many_splits, model)
        fault = many_splits.verdict(errors).diagnosis
        rows = [_remedy_row(model, fault, remedy) for remedy in tried]
        exported += rows

        explain("Starting from degree {k}, with λ = {lam}:", k=model.degree, lam=model.lam)
        heads = {
            "remedy": tr("remedy"),
            "change": tr("change"),
            "gain": tr("gain, %"),
        }
        lesson.show([{**row, "gain": _percent(row["gain"])} for row in rows], heads)
        _advise(fault, rows)
    lesson.export("remedies", exported)


def _try_remedies(many_splits: ManySplits, model: Polynomial) -> tuple[Errors, list[Remedy]]:
    """Return the model's own errors, and what each change makes of them."""
    k, lam = model
    m = len(many_splits.sets.train)
    fewer = 2 * m // 3
    [on_fewer_rows] = many_splits.errors([model], share=fewer / m)
    changed = [
        Polynomial(k + 2, lam),
        Polynomial(k // 2, lam),
        Polynomial(k, lam * 100),
        Polynomial(k, lam / 100),
    ]
    now, higher, lower, stronger, weaker = many_splits.errors([model, *changed])
    return now, [
        Remedy(MORE_DATA, HIGH_VARIANCE, f"m={fewer}→{m}", on_fewer_rows, now),
        Remedy(Term("more features"), HIGH_BIAS, f"k={k}→{k + 2}", now, higher),
        Remedy(Term("fewer features"), HIGH_VARIANCE, f"k={k}→{k // 2}", now, lower),
        Remedy(Term("more λ"), HIGH_VARIANCE, f"λ={lam:g}→{lam * 100:g}", now, stronger),
        Remedy(Term("less λ"), HIGH_BIAS, f"λ={lam:g}→{lam / 100:g}", now, weaker),
    ]


def _remedy_row(model: Polynomial, fault: Term, remedy: Remedy) -> dict[str, Any]:
    before = remedy.before.held_out
    after = remedy.after.held_out
    gain = share_removed(before.on_such_rows, after.on_such_rows)
    # More rows are no change of model, so they may help whatever the verdict.
    suits = remedy.name == MORE_DATA or fault in (remedy.cures, BOTH)
    return {
        "k": model.degree,
        "remedy": remedy.name,
        "change": remedy.change,
        "before": before.on_these_rows,
        "after": after.on_these_rows,
        "gain": gain,
        "gain_se": gain.se,
        "endorsed": int(suits and is_worthwhile(gain)),
        "doubtful": int(suits and gain > WORTHWHILE and not is_worthwhile(gain)),
    }


def _advise(fault: Term, rows: list[dict[str, Any]]) -> None:
    helpful = join(row["remedy"] for row in rows if row["endorsed"])
    doubtful = join(row["remedy"] for row in rows if row["doubtful"])
    if fault == BOTH:
        say("This model has both faults.")
    elif fault in (HIGH_BIAS, HIGH_VARIANCE):
        say("This model has {fault}.", fault=fault)
    else:
        say("This model has no clear fault, so no change of model is advised.")
    if helpful:
        say("What clearly helps it: {remedies}.", remedies=helpful)
    elif fault in (HIGH_BIAS, HIGH_VARIANCE, BOTH):
        say("None of the remedies for that clearly helps here.")
    if doubtful:
        say(
            "What may help, though these rows are too few to be sure: {remedies}.",
            remedies=doubtful,
        )
