"""With one data set and no truth, how do I choose?

Real data comes once, without a target to compare with. Cross-validation reuses it: fit on most
rows, test on the rest, and take turns. Run with --data FILE to choose a model for your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. FOLDS = 392, one row each. How does the kfold column compare with loo?
2. DEGREES = [3]. With nothing to choose from, does nested cross-validation still differ?
3. SYNTHETIC_N = 400. Does the winner's score flatter it more, or less?
4. In five to ten lines, call resampling.cross_validate on 100 different shuffles of the rows. Count
   the degrees that its result's best() and simplest_close() choose. Which rule is steadier?
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.output.text import explain, heading, say
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from bias_variance_lessons.your_data import advice, remarks
from bias_variance_lessons.your_data.advice import Study, plain_polynomials, scaled_ridge
from bias_variance_lessons.your_data.selection import choose_on_made_up_data, mostly_below
from bias_variance_lessons.your_data.suspects import suspect_rows
from datasets import Problem, sine_target
from linear_models import Array
from plots import lesson_03 as plots
from resampling import ERROR_CAP, CrossValidation, Split, average_folds, squared_misses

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


Shared = tuple[Data, Study, list[int]]  # the file, its rows, and the degrees that they allow


def introduce(lesson: Lesson) -> Shared:
    work = REPEATS * SYNTHETIC_N * min(FOLDS, SYNTHETIC_N) ** 2
    checks.workload("REPEATS × SYNTHETIC_N × FOLDS²", work, 10**9)
    checks.problem(Problem(TARGET, NOISE_STD, SYNTHETIC_N))
    data = lesson.read_data(DATA, fewest_rows=3, use_split=False)
    checks.workload("FOLDS × rows", min(FOLDS, len(data.y)) * len(data.y), 10**8)
    remarks.refuse_constant_columns(data)
    degrees = advice.possible_degrees(data.x, DEGREES)
    study = Study.of(data.x, data.y, data.groups, data.time)
    data.describe()
    remarks.describe_splits(data, study.tied)
    remarks.describe_degrees(data, DEGREES, degrees)
    return data, study, degrees


def demo_lottery(lesson: Lesson, shared: Shared) -> None:
    _, study, degrees = shared
    halves = study.halves(min(SPLITS, max(10, 2_000_000 // len(study.y))), lesson.rng(1))
    model = plain_polynomials(degrees)
    errors = np.array([k_fold(model, study.x, study.y, [split]).mean for split in halves])
    wins = np.bincount(errors.argmin(axis=1), minlength=len(degrees)) / len(errors)

    heading("1. Choosing from one split")
    explain(
        "Split the rows in two, fit each degree to one part, and measure its mean squared error on "
        "the other. Over {count} splits, wins is how often a degree beats the rest. Next "
        "come its lowest, median and highest error.",
        count=len(errors),
    )
    table = lesson.table(
        "splits",
        [
            {
                "degree": k,
                "wins": share,
                "lowest": e.min(),
                "median": np.median(e),
                "highest": e.max(),
            }
            for k, share, e in zip(degrees, wins, errors.T, strict=True)
        ],
    )
    top = {"k": degrees[wins.argmax()], "share": wins.max(), "count": np.count_nonzero(wins)}
    if wins.max() < 0.8:
        say(
            "One split is a lottery: {count} different degrees win, none more often than degree "
            "{k} ({share:.0%}).",
            **top,
        )
    elif np.ptp(errors, axis=1).all() and len(errors) >= 10:
        say("Here one split would mostly do: degree {k} wins {share:.0%} of the time.", **top)
    lesson.figure("03_splits", plots.splits, table, errors)


def demo_folds(lesson: Lesson, shared: Shared) -> None:
    data, study, degrees = shared
    x, y, splits = study.x, study.y, study.splits(FOLDS, lesson.rng(0))
    cv = k_fold(plain_polynomials(degrees), x, y, splits)
    train, loo = advice.training_errors(x, y, degrees), study.leave_one_out(degrees, lesson.rng(2))

    heading("2. Cross-validation")
    explain(
        "{how} ± is kfold's standard error, or how far chance may move it. best marks the lowest "
        "kfold, and 1-SE the simplest model within one ± of that.",
        how=remarks.how_folds_work(data, study.tied, len(splits)),
    )
    skipped = Estimate(np.nan, note=Term("With so many groups or times, it takes too many fits."))
    table = lesson.table(
        "degrees",
        [
            {"degree": k, "train": train[i]}
            | scores(cv, i, loo=skipped if np.isnan(loo[i]) else loo[i])
            for i, k in enumerate(degrees)
        ],
        digits={"train": 4, "kfold": 4, "loo": 7},
    )
    best, simple = degrees[cv.best()], degrees[cv.simplest_close()]
    if simple < best:
        say("Degree {k} ties with degree {best}, so prefer the simpler.", k=simple, best=best)
    if len(degrees) > 1:
        say("Training error never rises with the degree, so it cannot choose one.")
    if cv.mean.max() >= ERROR_CAP / len(y):
        say("Errors are capped at {cap}. Those near it are in truth larger still.", cap=ERROR_CAP)
    lesson.figure("03_degrees", plots.degrees, table)
    choose_lambda(lesson, study, splits, to_beat=cv.mean.min())


def choose_lambda(lesson: Lesson, study: Study, splits: list[Split], to_beat: float) -> None:
    lambdas = LAMBDAS[::-1]  # the strongest penalty gives the simplest model, so it goes first
    cv = k_fold(scaled_ridge(RIDGE_DEGREE, lambdas), study.x, study.y, splits)
    best, simple = cv.best(), cv.simplest_close()
    say(
        "The same folds can choose ridge's λ, where larger is simpler. At degree {k}, best is "
        "λ = {best} (kfold {low:.4g}), and 1-SE is λ = {simple} ({close:.4g}).",
        k=RIDGE_DEGREE,
        best=lambdas[best],
        low=cv.mean[best],
        simple=lambdas[simple],
        close=cv.mean[simple],
    )
    if cv.mean[best] + cv.se[best] < to_beat:
        say("Ridge beats every plain polynomial here, by more than one ±.")
    if cv.still_falling() and lambdas[best] > 0:
        say("The error is still falling at an end of LAMBDAS, so look further.")
    rows = [{"lambda": lam} | scores(cv, i) for i, lam in enumerate(lambdas)]
    lesson.figure("03_lambdas", plots.lambdas, lesson.export("lambdas", rows), RIDGE_DEGREE)


def scores(cv: CrossValidation, i: int, **more: float) -> dict[str, Any]:
    chosen = {"best": cv.best(), "1-SE": cv.simplest_close()}
    choice = ", ".join(name for name, index in chosen.items() if index == i)
    return {"kfold": cv.mean[i], "kfold_se": cv.se[i], **more, "choice": choice}


def demo_flattery(lesson: Lesson, shared: Shared) -> None:
    problem = Problem(TARGET, NOISE_STD, SYNTHETIC_N)
    found = choose_on_made_up_data(problem, DEGREES, FOLDS, REPEATS, lesson.rng(3), nested=True)
    heading("3. Can the winner's score be trusted?")
    explain(
        "Make up {repeats} data sets of {n} rows, so that the true error is known. In each, the "
        "lowest kfold picks the winner and is its score. The nested score picks anew for each "
        "fold, without that fold's rows. too_low is how often a score is below the true error.",
        repeats=REPEATS,
        n=SYNTHETIC_N,
    )
    names = Term("winner's own score"), Term("nested score"), Term("true error")
    _, nested, true = lesson.table(
        "selection",
        [
            {"estimate": name, "median": np.median(score), "too_low": np.mean(score < found.true)}
            for name, score in zip(names, (found.own, found.nested, found.true), strict=True)
        ],
    ).rows
    if len(DEGREES) == 1:
        say("With one degree there is no choice to flatter, and the two scores are the same.")
    elif mostly_below(found.own, found.true) and mostly_below(found.own, found.nested):
        say("The winner's score flatters it: the lowest of several is partly luck.")
        if true["median"] < nested["median"] and nested["too_low"] > 0:
            say(
                "Nesting is on the safe side at the median, yet too low {share:.0%} of the time.",
                share=nested["too_low"],
            )
    else:
        say("Here the winner's score is not clearly below both of the others.")


def demo_leakage(lesson: Lesson, shared: Shared) -> None:
    problem, repeats = Problem(TARGET, NOISE_STD, SYNTHETIC_N), min(REPEATS, 200)
    leaky, sound = (
        choose_on_made_up_data(problem, DEGREES, FOLDS, repeats, lesson.rng(4), COPIES, together)
        for together in (False, True)
    )
    heading("4. Leakage")
    explain(
        "Copy each made-up row (COPIES = {copies}), as if one subject were measured again. Here "
        "are the medians of the winner's degree, its score and its true error.",
        copies=COPIES,
    )
    lesson.table(
        "leakage",
        [
            {"folds": name, "degree": np.median(found.degree)}
            | {"score": np.median(found.own), "true": np.median(found.true)}
            for name, found in ((Term("rows shuffled"), leaky), (Term("copies together"), sound))
        ],
    )
    if COPIES > 1 and mostly_below(leaky.own, sound.own) and mostly_below(leaky.own, leaky.true):
        say(
            "Shuffling leaks: a test row's copy is in training, so memory passes for skill. Use "
            "--group COLUMN to keep related rows together, or --time COLUMN to test on the future."
        )
    else:
        say("Here shuffling does not clearly flatter the score.")


def demo_recommendation(lesson: Lesson, shared: Shared) -> None:
    data, study, degrees = shared
    suspects = suspect_rows(data.x, data.y)  # such as a code −999, which would decide the answer
    studies = [study, study.without(suspects)] if len(suspects) else [study]
    answers = [advice.advise(s, degrees, FOLDS, lesson.rng(0), data.x_is_date) for s in studies]
    wrong_tool = advice.wrong_tool(studies[-1], degrees, lesson.rng(5))

    heading("5. Recommendation for {file}", file=data.file)
    remarks.recommend(data, answers, suspects, wrong_tool, degrees)
    left_out = "", " ".join(map(str, data.lines[suspects]))
    lesson.export(
        "recommendation",
        [
            {"x": data.x_name, "y": data.y_name} | answer.columns() | {"without_lines": lines}
            for answer, lines in zip(answers, left_out, strict=False)
        ],
    )
    lesson.figure("03_fit", plots.fit, data, answers, suspects)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_lottery, demo_folds, demo_flattery, demo_leakage, demo_recommendation],
        FOLDS=checks.size,
        SPLITS=checks.whole(1, 10_000),
        RIDGE_DEGREE=checks.degree,
        SYNTHETIC_N=checks.whole(4, checks.MAX_POINTS),
        COPIES=checks.whole(1, 5),
        REPEATS=checks.whole(1, checks.MAX_REPEATS),
    )
