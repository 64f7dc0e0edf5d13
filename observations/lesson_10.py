"""Lesson 10's limits, and its tables and sentences on the main problem: demos 1 and 4."""

from collections.abc import Mapping, Sequence
from typing import Any

from bias_variance_lessons.numerics.estimate import clearly_below, difference
from bias_variance_lessons.output import explain, heading, join, say, show_code, tr
from bias_variance_lessons.output.digits import format_number, is_rough
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.runner import Lesson, checks
from observations.lesson_10_errors import (
    Forest,
    Parts,
    Row,
    Sets,
    forest_columns,
    part_columns,
    part_heads,
)
from plots import lesson_10 as plots

LIMITS = {
    "IDLE_INPUTS": checks.whole(0, 45),
    "NOISE_STD": checks.amount,
    "REPEATS": checks.whole(3, 1000),
    "TREES": checks.whole(2, 10_000),
    "TRIED": checks.each(checks.whole(1, 50)),
    "DEPTH": checks.whole(1, 8),
    "RATE": checks.between(0.001, 1),
    "ROUNDS": checks.each(checks.whole(0, 100_000)),
    "SINE_N": checks.size,
    "SINE_NOISE_STD": checks.amount,
    "SINE_REPEATS": checks.whole(3, 2000),
    "SINE_ROUNDS": checks.each(checks.whole(0, 10_000)),
    "RATES": checks.each(checks.between(0.001, 1)),
    "N_VALIDATION": checks.whole(1, 1000),
}
EXPORTED = ("model", "setting", "bias2", "variance", "total")


def check_limits(constants: Mapping[str, Any]) -> None:
    """Refuse constants that would take many minutes, or too much memory."""
    inputs = 5 + constants["IDLE_INPUTS"]
    cells = constants["REPEATS"] * constants["N_TRAIN"] * inputs
    name = "REPEATS × N_TRAIN × (5 + IDLE_INPUTS)"
    checks.workload(name, cells, 3 * 10**6)
    trees = constants["TREES"] * len(constants["TRIED"])
    checks.workload(name + " × TREES × len(TRIED)", cells * trees, 3 * 10**8)
    levels = max(constants["ROUNDS"]) * constants["DEPTH"]
    checks.workload(name + " × max(ROUNDS) × DEPTH", cells * levels, 2 * 10**9)

    points = constants["SINE_REPEATS"] * (constants["SINE_N"] + constants["N_VALIDATION"])
    name = "SINE_REPEATS × (SINE_N + N_VALIDATION)"
    checks.workload(name, points, 10**6)
    rounds = max(constants["SINE_ROUNDS"]) * len(constants["RATES"])
    checks.workload(name + " × max(SINE_ROUNDS) × len(RATES)", points * rounds, 10**8)


def introduction(sets: Sets) -> None:
    repeats, n, inputs = sets.x.shape
    explain(
        "A tree cuts the training points in two with a question about one input, such as "
        "“is x₄ < 0.5?”. Each part predicts its own mean y, and the tree picks the question that "
        "leaves the least squared error. Then it cuts each part again. An ensemble joins many "
        "trees into one model, and we will see two ways to do that."
    )
    explain(
        "Our main problem has {inputs} inputs, each random between 0 and 1. Only the first five "
        "affect y, but the models are not told so. The target is y without its noise:",
        inputs=inputs,
    )
    show_code(tr("target = 10 sin(πx₁x₂) + 20(x₃ − ½)² + 10x₄ + 5x₅"))
    explain(
        "We fit each model to the same {sets} training sets of {n} points. Its test error is its "
        "mean squared miss of y at {m} other points. As in lesson 01, that is bias² + variance + "
        "noise. Bias² is the squared distance from the mean of all its fits to the target, and "
        "variance is how much the fits differ. The noise adds σ² = {noise}. Numbers show only the "
        "digits that we can trust, so sums are not exact.",
        sets=repeats,
        n=n,
        m=len(sets.target),
        noise=float(sets.noise),
    )


def forests(lesson: Lesson, sets: Sets, trees: int, by_tried: Mapping[int, Forest]) -> None:
    """Compare the forests, which go by the number of inputs tried."""
    _, n, inputs = sets.x.shape
    heading("1. From bagging to a random forest")
    explain(
        "Bagging averages {trees} trees, each cut until every point stands alone. Each tree gets "
        "its own resample: {n} points drawn from the training set, with repeats allowed. A random "
        "forest adds one rule. At each cut, a tree may try only a few of the inputs, picked at "
        "random. A forest that tries all {inputs} is plain bagging.",
        trees=trees,
        n=n,
        inputs=inputs,
    )
    explain(
        "One tree's variance has two sources. An unusual training set pushes all its trees the "
        "same way, so that part is shared. The rest is each tree's own luck, in its resample and "
        "its picks. The correlation is the shared part, as a fraction of the whole."
    )
    rows = []
    for tried, forest in by_tried.items():
        rows.append({"model": "forest", "setting": tried, **forest_columns(forest, sets, trees)})
    heads = {
        "setting": tr("inputs tried"),
        "tree_variance": tr("one tree's variance"),
        "correlation": tr("correlation"),
        "variance": tr("forest's variance"),
        "bias2": tr("forest's bias²"),
        "total": tr("forest's test error"),
    }
    table = lesson.show(rows, heads)
    _export(lesson, rows)
    _judge_averaging(rows[0], trees)
    _judge_inputs_tried(table, inputs)
    _name_the_best_forest(table, inputs)
    lesson.figure(
        "10_forest",
        plots.forests,
        rows,
        sets.noise,
        caption=tr("Each forest's test error, as the sum of its three parts."),
        notice=_what_the_bars_show(table),
    )


def _judge_averaging(row: Row, trees: int) -> None:
    if clearly_below(0, row["shared"]) and clearly_below(row["variance"], row["tree_variance"]):
        say(
            "Averaging shrinks only the trees' own luck. In the first row, one tree's variance "
            "is {tree}. The shared part is {shared}, and it stays. The rest is divided by the "
            "{trees} trees, which leaves {left}. Together they make the forest's {forest}.",
            tree=row["tree_variance"],
            left=row["own_left"],
            shared=row["shared"],
            trees=trees,
            forest=row["variance"],
        )


def _judge_inputs_tried(table: Table, inputs: int) -> None:
    fewest = table.rows[0]
    most = table.rows[-1]
    if table.falls("tree_variance") and table.rises("correlation") and table.rises("variance"):
        say(
            "With fewer inputs to try, each tree varies more, but the trees are less alike: "
            "their correlation is lower. That effect wins, so the forest's variance is lower in "
            "the first row than in the last."
        )
        _say_if_hidden(fewest["variance"], most["variance"])
    if not table.falls("bias2") or is_rough(fewest["bias2"]):
        return
    if fewest["setting"] == 1 and inputs > 5:
        say(
            "Trying fewer inputs has a price, which is more bias². A tree that tries one input "
            "has no choice, and {idle} times in {inputs} it draws a useless one.",
            idle=inputs - 5,
            inputs=inputs,
        )
    else:
        say(
            "Trying fewer inputs has a price, which is more bias². A tree must often cut on an "
            "input that matters little."
        )
    _say_if_hidden(most["bias2"], fewest["bias2"])


def _say_if_hidden(low: float, high: float) -> None:
    if format_number(low) == format_number(high):
        say(
            "The table's rounding hides that difference, which is {gap}.", gap=difference(high, low)
        )


def _name_the_best_forest(table: Table, inputs: int) -> None:
    most = table.rows[-1]
    best = sorted(row["setting"] for row in table.lowest("total"))
    if len(best) == len(table.rows):
        return
    if best == [inputs] and clearly_below(most["variance"], most["bias2"]):
        say(
            "Plain bagging wins here: trying fewer inputs costs more bias² than it saves in "
            "variance. A random forest pays when variance is the main problem, as with very noisy "
            "data (exercise 1). Bagging needs another cure, as its bias² is larger than its "
            "variance."
        )
    elif most["setting"] == inputs and inputs not in best:
        say(
            "A random forest beats plain bagging here: the variance that it saves outweighs the "
            "bias² that it adds. It is best to try {tried} of the inputs. Before rounding, that "
            "lowers the test error by {gain}.",
            tried=join(best),
            gain=difference(most["total"], min(row["total"] for row in table.rows)),
        )
    else:
        say("The test error is lowest when a cut may try {tried} of the inputs.", tried=join(best))


def _what_the_bars_show(table: Table) -> str:
    if table.falls("bias2") and table.rises("variance"):
        return tr("From left to right, bias² shrinks and variance grows.")
    return ""


def contest(
    lesson: Lesson, sets: Sets, counts: Sequence[int], stages: Sequence[Parts], depth: int
) -> None:
    """Follow boosting on the main problem, and set it against the forests if demo 1 has run."""
    heading("4. Forest or boosting?")
    explain(
        "Last, we go back to the main problem, and boost on its {inputs} inputs.",
        inputs=sets.x.shape[-1],
    )
    rows = []
    for count, parts in zip(counts, stages, strict=True):
        rows.append({"model": "boosting", "setting": count, **part_columns(parts, sets)})
    table = lesson.show(rows, {"setting": tr("rounds"), **part_heads()})
    every_row = _export(lesson, rows)

    if table.falls("bias2") and table.rises("variance") and not is_rough(rows[0]["bias2"]):
        say("More rounds lower bias² and raise variance.")
    _name_the_best_rounds(table)
    if depth == 1:
        say(
            "A tree of depth 1 looks at a single input. No sum of such trees can follow "
            "sin(πx₁x₂), in which two inputs act together, so some bias² stays for good."
        )
    forest_rows = [row for row in every_row if row["model"] == "forest"]
    if forest_rows:
        best_forest = min(forest_rows, key=lambda row: row["total"])
        _compare_ensembles(table.lowest("total")[0], best_forest)


def _name_the_best_rounds(table: Table) -> None:
    last = table.rows[-1]
    best = sorted(row["setting"] for row in table.lowest("total"))
    if len(best) == len(table.rows):
        return
    if best == [last["setting"]]:
        before = table.rows[-2]
        say(
            "Of these rows the last is best. Before rounding, its test error is {gain} lower than "
            "after {before} rounds. So these rows show no overfitting yet. How soon that comes "
            "depends on the data, and more noise brings it sooner (exercise 1).",
            gain=difference(before["total"], last["total"]),
            before=before["setting"],
        )
        return
    say("Of these rows, the test error is lowest after {rounds} rounds.", rounds=join(best))
    if best[-1] < last["setting"] and table.rises("variance"):
        say("Later rounds add more variance than they remove bias², so boosting overfits.")


def _compare_ensembles(boosted: Mapping[str, Any], forest: Row) -> None:
    if clearly_below(forest["total"], boosted["total"]):
        say(
            "The best forest of section 1 beats boosting here, by {gain} in test error.",
            gain=difference(boosted["total"], forest["total"]),
        )
    elif clearly_below(boosted["total"], forest["total"]):
        say(
            "Boosting beats the best forest of section 1, by {gain} in test error.",
            gain=difference(forest["total"], boosted["total"]),
        )
        if clearly_below(boosted["bias2"], forest["bias2"]) and not is_rough(forest["bias2"]):
            say(
                "That answers our question. Averaging lowers variance, and boosting lowers bias²: "
                "here to {boosted}, against the forest's {forest}.",
                boosted=boosted["bias2"],
                forest=forest["bias2"],
            )


def _export(lesson: Lesson, rows: Sequence[Row]) -> list[Row]:
    """Put one model's rows into the export that two demos share, and return all its rows."""
    earlier = lesson.exports.get("ensembles", [])
    every_row = [dict(row) for row in earlier if row["model"] != rows[0]["model"]]
    for row in rows:
        every_row.append({name: row[name] for name in EXPORTED})
    lesson.export("ensembles", every_row)
    return every_row
