"""With one data set and no truth, how do I choose?

Real data comes once, without a target to compare with. Cross-validation reuses it: fit on most
rows, test on the rest, and take turns. Run with --data FILE to choose a model for your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. FOLDS = 392, one row each. How does the kfold column compare with loo?
2. DEGREES = [3]. With nothing to choose from, does nested cross-validation still differ?
3. SYNTHETIC_N = 400. Does the winner's score flatter it more, or less?
4. In five to ten lines, run 10-fold cross-validation on 100 different shuffles of the rows, and
   count the degrees that `best` and `simplest_close` choose. Which rule is steadier?
"""

from collections.abc import Sequence
from math import isnan
from typing import Any

from support import checks, remarks
from support.datafile import Data
from support.lesson import Lesson, run
from support.text import explain, heading, join, say

import numpy as np

import advice
from advice import Advice, Study, plain_polynomials, scaled_ridge
from datasets import Problem, sine_target
from linear_models import Array
from numerics.batching import progress
from numerics.errors import InputError, Term
from numerics.estimate import Estimate, clearly_below, mean_of
from numerics.lifting import Model
from plots import lesson_03 as plots
from resampling import ERROR_CAP, CrossValidation, Split, average_folds, squared_misses
from selection import choose_on_made_up_data
from suspects import suspect_rows

SEED = 0
DATA = "data/auto_mpg.csv"  # or run with --data FILE
DEGREES: Sequence[int] = range(1, 11)
FOLDS = 10
SPLITS = 200  # random half-and-half splits in demo 1
RIDGE_DEGREE = 10
LAMBDAS = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10]

TARGET = sine_target  # the made-up data of demos 3 and 4, where the truth is known
NOISE_STD = 0.3
SYNTHETIC_N = 30
REPEATS = 500
COPIES = 3  # how often demo 4 writes each row


def k_fold(models: Model, x: Array, y: Array, splits: list[Split]) -> CrossValidation:
    """Return each model's error on rows that it never saw. This is the whole idea."""
    misses = []
    for train, test in progress(splits):  # each fold takes its turn as the test rows
        predictions = models(x[train], y[train], x[test])  # fit on the rest: (models, test)
        misses.append(squared_misses(predictions, y[test]))
    return average_folds(misses, y, splits)  # the mean miss, and how much it varies by fold


Shared = tuple[Data, Study, list[int], Problem]


def introduce(lesson: Lesson) -> Shared:
    work = REPEATS * SYNTHETIC_N * min(FOLDS, SYNTHETIC_N) ** 2
    checks.workload("REPEATS × SYNTHETIC_N × FOLDS²", work, 10**9)
    problem = checks.problem(Problem(TARGET, NOISE_STD, SYNTHETIC_N))
    data = lesson.read_data(DATA, fewest_rows=3, use_split=False)
    checks.workload("FOLDS × rows", min(FOLDS, len(data.y)) * len(data.y), 10**8)
    for name, column in ((data.x_name, data.x), (data.y_name, data.y)):
        if np.ptp(column) == 0:
            raise InputError("{column} is constant, so there is nothing to learn.", column=name)
    study, distinct = Study.of(data.x, data.y, data.groups, data.time), len(np.unique(data.x))
    if not (degrees := [k for k in DEGREES if k < distinct]):
        raise InputError("With {count} distinct x, DEGREES needs a lower degree.", count=distinct)
    data.describe()
    remarks.describe_splits(data, study.tied)
    if left_out := DEGREES[len(degrees) :]:
        say(
            "Only {count} distinct x exist, and degree k needs k + 1. Left out: k = {degrees}.",
            count=distinct, degrees=join(left_out),
        )
    if distinct <= 2 * degrees[-1] + 1:
        say("Where a split leaves too few distinct x for a degree, a lower one stands in.")
    return data, study, degrees, problem


def demo_lottery(lesson: Lesson, shared: Shared) -> None:
    _, study, degrees, _ = shared
    halves = study.halves(min(SPLITS, max(10, 2_000_000 // len(study.y))), lesson.rng(1))
    model = plain_polynomials(degrees)
    errors = np.array([k_fold(model, study.x, study.y, [split]).mean for split in halves])
    wins = np.bincount(errors.argmin(axis=1), minlength=len(degrees)) / len(errors)

    heading("1. Choosing from one split")
    explain(
        "Fit polynomials to {part}, and measure their mean squared error on {rest}. wins is the "
        "share of {count} such splits in which a degree's error is the lowest.",
        part=Term("half of the rows") if study.time is None else Term("the rows up to some time"),
        rest=Term("the other half") if study.time is None else Term("the next few"),
        count=len(errors),
    )
    table = lesson.table("splits", [
        {"degree": k, "wins": share, "lowest": e.min(), "median": np.median(e), "highest": e.max()}
        for k, share, e in zip(degrees, wins, errors.T, strict=True)
    ])
    favourite = {"k": degrees[wins.argmax()], "share": wins.max()}
    if wins.max() < 0.8:
        say(
            "One split is a lottery: {count} different degrees win, and none more often than "
            "degree {k}, at {share:.0%}.",
            count=np.count_nonzero(wins), **favourite,
        )
    elif np.ptp(errors, axis=1).all() and len(errors) >= 10:
        say("Here one split would mostly do: degree {k} wins {share:.0%} of the time.", **favourite)
    lesson.figure("03_splits", plots.splits, table, errors)


def demo_folds(lesson: Lesson, shared: Shared) -> None:
    _, study, degrees, _ = shared
    x, y, splits = study.x, study.y, study.splits(FOLDS, lesson.rng(0))
    cv = k_fold(plain_polynomials(degrees), x, y, splits)
    train, loo = advice.training_errors(x, y, degrees), study.leave_one_out(degrees, lesson.rng(2))

    heading("2. Cross-validation")
    explain(
        "kfold: hold out each of {folds} parts, or folds, in turn, and average their errors. ± is "
        "its standard error. loo, leave-one-out, makes the folds as small as they can be. best "
        "marks the lowest kfold, and 1-SE the simplest model within one ± of it.",
        folds=len(splits),
    )
    skipped = Estimate(np.nan, note=Term("With so many groups or times, it takes too many fits."))
    table = lesson.table("degrees", [
        {"degree": k, "train": train[i]} | scores(cv, i, loo=skipped if isnan(loo[i]) else loo[i])
        for i, k in enumerate(degrees)
    ], digits={"train": 4, "kfold": 4, "loo": 7})
    best, simple = degrees[cv.best()], degrees[cv.simplest_close()]
    if simple < best:
        say("Degree {k} ties with degree {best}, so prefer the simpler.", k=simple, best=best)
    if len(degrees) > 1:
        say("Training error never rises with the degree, so it cannot choose one.")
    if cv.mean.max() >= ERROR_CAP / len(y):
        say("Errors are capped at {cap}. Those near it are in truth larger still.", cap=ERROR_CAP)
    lesson.figure("03_degrees", plots.degrees, table)

    lambdas = LAMBDAS[::-1]  # the simplest model first
    ridge = k_fold(scaled_ridge(RIDGE_DEGREE, lambdas), x, y, splits)
    explain("The same folds choose ridge's penalty λ, at degree {k}.", k=RIDGE_DEGREE)
    rows = [{"lambda": lam} | scores(ridge, i) for i, lam in enumerate(lambdas)]
    table = lesson.table("lambdas", rows, digits={"kfold": 4})
    if (ridge.mean + ridge.se)[ridge.best()] < cv.mean.min():
        say("Ridge beats every plain polynomial here, by more than one ±.")
    if len(lambdas) > 1 and lambdas[ridge.best()] in {lambdas[0], lambdas[-1]} - {0}:
        say("The lowest error is at an end of LAMBDAS, so look further.")
    lesson.figure("03_lambdas", plots.lambdas, table, RIDGE_DEGREE)


def scores(cv: CrossValidation, i: int, **more: float) -> dict[str, Any]:
    chosen = {"best": cv.best(), "1-SE": cv.simplest_close()}
    choice = ", ".join(name for name, index in chosen.items() if index == i)
    return {"kfold": cv.mean[i], "kfold_se": cv.se[i], **more, "choice": choice}


def demo_flattery(lesson: Lesson, shared: Shared) -> None:
    found = choose_on_made_up_data(shared[-1], DEGREES, FOLDS, REPEATS, lesson.rng(3), nested=True)
    heading("3. Can the winner's score be trusted?")
    explain(
        "On {repeats} made-up data sets of {n} rows, choose the degree with the lowest kfold. "
        "Nested cross-validation chooses anew inside each fold, so the rows that score the choice "
        "have no say in it. too_low is the share of sets with a score below the true error.",
        repeats=REPEATS, n=SYNTHETIC_N,
    )
    names = Term("winner's own score"), Term("nested score"), Term("true error")
    own, nested, true = lesson.table("selection", [
        {"estimate": name, "median": np.median(score), "too_low": np.mean(score < found.true)}
        for name, score in zip(names, (found.own, found.nested, found.true), strict=True)
    ]).rows
    if len(DEGREES) == 1:
        say("With one degree there is no choice to flatter, and the two scores are the same.")
    elif mostly_below(found.own, found.true) and mostly_below(found.own, found.nested):
        say("The winner's score flatters it: the lowest of several scores owes something to luck.")
    else:
        say("Here choosing adds no clear flattery.")
    if own["median"] < true["median"] < nested["median"] and nested["too_low"] > 0:
        say(
            "The nested score's median errs on the safe side, yet a single nested score is too "
            "low {share:.0%} of the time.",
            share=nested["too_low"],
        )


def mostly_below(a: Array, b: Array) -> bool:
    """Say whether a is below b at the median, and in clearly more than half of the data sets."""
    return clearly_below(np.median(a), np.median(b)) and clearly_below(0.5, mean_of(1.0 * (a < b)))


def demo_leakage(lesson: Lesson, shared: Shared) -> None:
    leaky, sound = (
        choose_on_made_up_data(
            shared[-1], DEGREES, FOLDS, min(REPEATS, 200), lesson.rng(4), COPIES, together
        )
        for together in (False, True)
    )
    heading("4. Leakage")
    explain(
        "Write each made-up row {copies} times, as when one subject is measured again and again, "
        "and choose the degree as in demo 3. These are medians.",
        copies=COPIES,
    )
    lesson.table("leakage", [
        {"folds": name, "degree": np.median(found.degree)}
        | {"score": np.median(found.own), "true": np.median(found.true)}
        for name, found in ((Term("rows shuffled"), leaky), (Term("copies together"), sound))
    ])
    if COPIES > 1 and mostly_below(leaky.own, sound.own) and mostly_below(leaky.own, leaky.true):
        say(
            "Shuffling leaks: a test row's copy is in training, so memory passes for skill. Use "
            "--group COLUMN to keep related rows together, or --time COLUMN to test on the future."
        )
    else:
        say("Here shuffling does not clearly flatter the score.")


def demo_recommendation(lesson: Lesson, shared: Shared) -> None:
    data, study, degrees, _ = shared
    suspects = suspect_rows(data.x, data.y)
    studies = [study, study.without(suspects)] if len(suspects) else [study]
    answers = [advice.advise(one, degrees, FOLDS, lesson.rng(0)) for one in studies]
    wrong_tool = advice.wrong_tool(studies[-1], degrees, lesson.rng(5))

    heading("5. Recommendation for {file}", file=data.file)
    if wrong_tool:
        remarks.warn_of_wrong_tool(data, wrong_tool)
    rows = [recommend(lesson, data, answers[0], degrees) | {"without_lines": ""}]
    if len(suspects):
        remarks.name_suspects(data, suspects)
        lines = " ".join(map(str, data.lines[suspects]))
        rows.append(recommend(lesson, data, answers[1], degrees) | {"without_lines": lines})
    if not wrong_tool:
        say_what_next(answers[-1], degrees)
    remarks.mention_other_columns(data)
    lesson.export("recommendation", rows)
    lesson.figure("03_fit", plots.fit, data, answers, suspects)


def recommend(lesson: Lesson, data: Data, answer: Advice, degrees: list[int]) -> dict[str, Any]:
    study, forward = answer.study, None
    say(
        "Degree {k} is the 1-SE choice on {rows} rows. Expect it to miss {y} by about {miss:.3g}, "
        "the root of its kfold, {where}.",
        k=answer.degree, rows=len(study.y), y=data.y_name, miss=answer.miss,
        where=remarks.where_it_holds(data, study.x),
    )
    if clearly_below(1.1 * answer.miss, answer.nested_miss):
        say("That may be lucky: nested cross-validation gives {e:.3g}.", e=answer.nested_miss)
    if data.x_is_date and study.time is None:
        forward = advice.look_forward(answer, degrees, FOLDS, lesson.rng(0))
    if forward:
        remarks.give_forward_miss(data, answer.degree, forward)
    remarks.print_equation(data, answer.equation)
    ahead = {"forward_miss": forward.miss if forward else np.nan}
    return {"x": data.x_name, "y": data.y_name} | answer.columns() | ahead


def say_what_next(answer: Advice, degrees: list[int]) -> None:
    highest_possible = min(len(np.unique(answer.study.x)) - 1, checks.MAX_DEGREE)
    # An even or odd target gains only at every second degree, so look at the top two.
    if answer.degree in degrees[2:][-2:] and answer.miss > 0 and degrees[-1] < highest_possible:
        say("A degree above {top} may do better. Add some to DEGREES.", top=degrees[-1])
    if answer.degree > 0 and answer.miss > 0.975 * answer.mean_miss:
        say(
            "The fit is little or no better than the mean of y, which misses by {miss:.3g}.",
            miss=answer.mean_miss,
        )
    elif answer.miss > 0 and answer.study.time is None:
        say(
            "On its own training rows it misses by {miss:.3g}. More rows alone are unlikely to "
            "take it much below that.",
            miss=answer.train_miss,
        )


if __name__ == "__main__":
    run(
        globals(), introduce,
        [demo_lottery, demo_folds, demo_flattery, demo_leakage, demo_recommendation],
        FOLDS=checks.size, SPLITS=checks.whole(1, 10_000), RIDGE_DEGREE=checks.degree,
        SYNTHETIC_N=checks.whole(4, checks.MAX_POINTS), COPIES=checks.whole(1, 5),
        REPEATS=checks.whole(1, checks.MAX_REPEATS),
    )
