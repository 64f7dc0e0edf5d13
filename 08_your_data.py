"""Do I need a better model, or more data?

Try a ladder of models, from simple to flexible, on any table, and give each one more and more rows.
If another model does far better on the same rows, you need that model. If the error is still
falling at the last row, more rows will help, and this learning curve says by about how much.

    python3 08_your_data.py --data FILE --y COLUMN [--x A,B,C] [--group COLUMN] [--time COLUMN]

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Run with --x horsepower. Which would gain more: more rows, or the other columns?
2. Run with --time year. Why does every model do worse?
3. MY_MODELS = {"copy": lambda x, y, new: y[((new[:, None] - x) ** 2).sum(axis=2).argmin(axis=1)]}.
   It copies the nearest row. What is its diagnosis, and why is it so far behind `neighbours`?
4. In five to ten lines of your own, test a forecast: give `diagnose` from diagnosis.py a quarter
   of the cars, and compare its forecast for "quadratic" with the error on all of them.
"""

from math import isnan, sqrt
from typing import Any, NamedTuple

from bias_variance_lessons.numerics.ridge_path import LANDMARKS
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import explain, heading, join, say, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.comparison import (
    Finding,
    best_with_more_rows,
    lowest,
    recommended,
)
from bias_variance_lessons.your_data.examples import (
    FEWEST_ROWS,
    Examples,
    check,
    giveaways,
    repeated_rows,
)
from bias_variance_lessons.your_data.ladder import MOST_LEVELS
from bias_variance_lessons.your_data.remarks import describe_splits
from plots import lesson_08 as plots

SEED = 0
DATA = "data/auto_mpg.csv"
FOLDS = 5
MY_MODELS: dict[str, Any] = {}  # functions (x, y, x_new), or scikit-learn estimators and pipelines
QUANTITY = False  # True if y is an amount, though it looks like numbered classes


class Study(NamedTuple):
    data: Data
    findings: list[Finding]  # one for each model, the simplest first


def experiment(lesson: Lesson, examples: Examples) -> list[Finding]:
    """Train every model on growing shares of the same folds, and read the curves."""
    mine = {name: comparison.on_encoded_rows(name, MY_MODELS[name], examples) for name in MY_MODELS}
    splits = comparison.shuffled_splits(examples, FOLDS, lesson.rng(1))
    curves = comparison.learning_curves(examples, mine, splits, lesson.rng(2))
    return comparison.read_curves(curves, len(examples.y))


def introduce(lesson: Lesson) -> Study:
    options = lesson.options
    if DATA == "data/auto_mpg.csv" and not (options.data or options.y):
        options.y = "mpg"
    data = lesson.read_data(DATA, FEWEST_ROWS, use_split=False, several=True)
    names, is_category = [c.name for c in data.inputs], [c.kind == "category" for c in data.inputs]
    examples = Examples(data.x, data.y, names, is_category, data.groups, data.time)
    check(examples, data.y_name, QUANTITY)

    data.describe()
    if (copies := repeated_rows(examples)) is None:
        describe_splits(data, tied=False)
    else:
        examples = examples._replace(groups=copies)
        say(
            "Some rows repeat, and cannot test one another, so they are held out together. The "
            "{rows} rows count as {count}.",
            rows=len(data.y),
            count=copies.max() + 1,
        )
    mention_leaks(data, giveaways(examples, lesson.rng(3)))
    findings = experiment(lesson, examples)
    mention_shortcuts(data, findings)
    return Study(data, findings)


def mention_leaks(data: Data, suspects: list[str]) -> None:
    """Point out the columns that could make the scores better than real predictions would be."""
    if data.time is None and (dates := [c.name for c in data.inputs if c.kind == "date"]):
        say("To score predictions of later dates, add --time {date}.", date=dates[0])
    if data.groups is None and (subjects := [c.name for c in data.inputs if len(c.labels) >= 10]):
        say("To score predictions for a new {name}, add --group {name}.", name=subjects[0])
    if suspects:
        say(
            "{y} can be read almost exactly from {columns}. If you would not know that when "
            "predicting, name the other columns with --x. If it is a time, add --time.",
            y=data.y_name,
            columns=join(suspects),
        )


def mention_shortcuts(data: Data, findings: list[Finding]) -> None:
    if findings[0].sizes[-1] > LANDMARKS:
        say("To save time, the kernel is approximated from {count} rows.", count=LANDMARKS)
    if len(data.y) > comparison.MOST_SCORED:
        say(
            "The models train on all of a fold's rows, and are scored on a sample of {count:,}.",
            count=comparison.MOST_SCORED,
        )
    if sum(len(column.labels) for column in data.inputs) > MOST_LEVELS:
        say("Only the {count} commonest categories are told apart.", count=MOST_LEVELS)


def demo_models(lesson: Lesson, study: Study) -> None:
    heading("1. A ladder of models")
    explain(
        "From simple to flexible: mean predicts the average y, linear gives each column a slope, "
        "quadratic adds the columns' squares and products, neighbours averages the most similar "
        "rows, and kernel fits a smooth curve of any shape. train is the mean squared error on the "
        "rows that a model learnt from. cv (cross-validation) is that on rows held out, and ± is "
        "its standard error."
    )
    lesson.table(
        "comparison",
        [
            {
                "model": f.name,
                "train": f.train,
                "cv": f.cv,
                "cv_se": f.cv.se,
                "diagnosis": f.verdict.diagnosis,
            }
            for f in study.findings
        ],
        digits={"cv": 3},
    )
    best = lowest(study.findings)
    say(
        "High bias (too simple): train is well above the lowest cv. High variance (too flexible): "
        "cv is over twice train. Neither: no such sign. Unclear: too close to call."
    )
    say(
        "The lowest cv, {cv}, is only an upper bound on the noise, the error that no model can "
        "remove. An untried model may do better.",
        cv=float(best.cv),
    )
    if len(wild := best.wild_rows()):
        say(
            "Over half of the lowest cv comes from {count} of the rows. Check them for slips or "
            "codes such as −999, starting with these lines of the file: {lines}.",
            count=len(wild),
            lines=join(study.data.lines[wild[:5]]),
        )


def demo_forecast(lesson: Lesson, study: Study) -> None:
    heading("2. Learning curves, and a forecast")
    explain("A learning curve shows cv as the number of training rows, n, grows:")
    lesson.show(
        [
            {"model": f.name} | {f"n={m:.0f}": e for m, e in zip(f.sizes, f.cv_curve, strict=True)}
            for f in study.findings
        ]
    )
    lesson.export(
        "curves",
        [
            {"model": f.name, "rows": m, "train": train, "cv": cv}
            for f in study.findings
            for m, train, cv in zip(f.sizes, f.train_curve, f.cv_curve, strict=True)
        ],
    )
    say(
        "Extended, each curve forecasts cv with all your rows, and with twice and four times as "
        "many. The range in brackets should hold the truth 8 times in 10."
    )
    lesson.show([{"model": f.name} | forecast_cells(f) for f in study.findings])
    lesson.export(
        "forecast",
        [{"model": f.name} | ahead._asdict() for f in study.findings for ahead in f.forecast],
    )
    if any(isnan(f.forecast[0].error) for f in study.findings):
        say("n/a: the model fails on so few rows, and a forecast needs two sizes.")
    if study.data.time is not None:
        say("More rows here means a longer history. The forecast is untested for that.")
    elif study.data.groups is not None:
        say("More rows here means new values of {group}.", group=study.data.group_name)
    lesson.figure("08_forecast", plots.forecasts, study.findings, study.data.y_name)
    lesson.figure("08_curves", plots.curves, study.findings)


def forecast_cells(finding: Finding) -> dict[str, object]:
    now, *later = finding.forecast
    cells: dict[str, object] = {f"n={now.rows}": now.error}
    for f in later:
        cell = tr("{error} ({low} to {high})", error=f.error, low=f.low, high=f.high)
        cells[f"n={f.rows}"] = cell if f.error > 0 else f.error
    return cells


def demo_advice(lesson: Lesson, study: Study) -> None:
    heading("3. What to do next")
    mean, linear, *_ = findings = study.findings
    choice, y = recommended(findings), study.data.y_name
    if choice is mean:
        explain(
            "No model clearly beats the mean, whose typical miss (√cv) is {miss}, in the units of "
            "{y}.",
            miss=sqrt(mean.cv),
            y=y,
        )
    else:
        explain(
            "Use {model}: no model tried is clearly better, and its typical miss (√cv) is {miss}, "
            "in the units of {y}.",
            model=choice.name,
            miss=sqrt(choice.cv),
            y=y,
        )
        # Where one would otherwise stand: with a model of one's own, or with least squares.
        advise_on_model(lowest(findings[-len(MY_MODELS) :]) if MY_MODELS else linear, choice)
    if choice.forecast[0].error > 0:
        advise_on_rows(choice, best_with_more_rows(findings))


def advise_on_model(start: Finding, choice: Finding) -> None:
    if choice.beats(start):
        say(
            "A better model: changing from {start} to {model} takes {gain} off the miss.",
            start=start.name,
            model=choice.name,
            gain=rough(sqrt(start.cv) - sqrt(choice.cv)),
        )


def advise_on_rows(choice: Finding, rival: Finding) -> None:
    now, later = choice.forecast[0], choice.forecast[-1]
    # A gain is a share of the squared error. This turns it into the units of y.
    gain, low, high = (
        rough(sqrt(now.error) * (1 - sqrt(1 - share)))
        for share in (later.gain, later.gain_low, later.gain_high)
    )
    if rival is choice:
        say(
            "More data: {rows:,} rows would take {low} to {high} off its miss, most likely {gain}.",
            rows=later.rows,
            gain=gain,
            low=low,
            high=high,
        )
    else:
        say(
            "More data: {rows:,} rows would take {low} to {high} off its miss, most likely {gain}, "
            "and {model} might then miss by only about {miss}.",
            rows=later.rows,
            gain=gain,
            low=low,
            high=high,
            model=rival.name,
            miss=rough(sqrt(rival.forecast[-1].error)),
        )


def rough(value: float) -> str:
    return format_number(value, digits=2)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_models, demo_forecast, demo_advice],
        FOLDS=checks.whole(2, comparison.MOST_FOLDS),
        QUANTITY=checks.true_or_false,
    )
