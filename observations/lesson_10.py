"""Lesson 10's tables, and the sentences that are true of them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.cuts import Indices
from bias_variance_lessons.numerics.decomposition import Decomposition, decompose, mean_over_sets
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    plus_minus,
    ratio,
    total,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.runner import Lesson, checks
from linear_models import Array
from plots import lesson_10 as plots

Row: TypeAlias = dict[str, Any]

LIMITS = {
    "IDLE_INPUTS": checks.whole(0, 45),
    "NOISE_STD": checks.amount,
    "REPEATS": checks.whole(2, 1000),
    "TREES": checks.whole(2, 10_000),
    "TRIED": checks.each(checks.whole(1, 50)),
    "DEPTH": checks.whole(1, 8),
    "RATE": checks.between(0.001, 1),
    "ROUNDS": checks.each(checks.whole(0, 100_000)),
    "SINE_N": checks.size,
    "SINE_NOISE_STD": checks.amount,
    "SINE_REPEATS": checks.whole(2, 2000),
    "SINE_ROUNDS": checks.each(checks.whole(0, 10_000)),
    "RATES": checks.each(checks.between(0.001, 1)),
    "N_VALIDATION": checks.whole(1, 1000),
}
EXPORTED = ("model", "setting", "bias2", "variance", "total")
CLOSE = 1.1  # an error within this many times another is "about" the same


class Sets(NamedTuple):
    """R training sets of n points, and m test points."""

    x: Array  # (R, n), or (R, n, inputs)
    y: Array  # (R, n)
    x_test: Array  # (m,), or (m, inputs)
    target: Array  # (m,) at the test points
    noise: float  # σ²


class Stage(NamedTuple):
    """Boosting after some number of rounds."""

    fits: Array  # (R, m) at the test points
    train_errors: Array  # (R,)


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


def counts_to_check(listed: Sequence[int]) -> list[int]:
    """Return the listed counts from 1 up, and enough between them to draw a smooth curve."""
    between = np.geomspace(1, max(1, *listed), 25).round().astype(int).tolist()
    return sorted({*between, *listed} - {0})


def introduction(sets: Sets) -> None:
    repeats, n, inputs = sets.x.shape
    explain(
        "A tree cuts the training points in two, at the value of one input that best separates "
        "high y from low y. Then it cuts each part again. Each final part, called a leaf, "
        "predicts its mean y. An ensemble joins many trees into one model, and we will see two "
        "ways to do that."
    )
    explain(
        "Our main problem has {inputs} inputs, each random between 0 and 1. Only the first five "
        "affect y, but the models are not told so:",
        inputs=inputs,
    )
    show_code(tr("y = 10 sin(πx₁x₂) + 20(x₃ − ½)² + 10x₄ + 5x₅ + noise"))
    explain(
        "We fit each model to the same {sets} training sets of {n} points, and test it at the "
        "same {m} other points. As in lesson 01, its "
        "test error is bias² + variance + noise. Bias² is the miss that all its fits share, "
        "variance is how much they differ, and the noise is σ² = {noise}. A ± gives a number's "
        "standard error.",
        sets=repeats,
        n=n,
        m=len(sets.target),
        noise=float(sets.noise),
    )


def forests(
    lesson: Lesson,
    sets: Sets,
    trees: int,
    one_tree: Mapping[int, Decomposition],
    all_trees: Mapping[int, Decomposition],
) -> None:
    """Compare the forests. Both mappings go by the number of inputs tried."""
    inputs = sets.x.shape[-1]
    heading("1. From bagging to a random forest")
    explain(
        "Bagging grows {trees} full trees, with a leaf for each point, and averages them. Each "
        "tree gets its own resample: points drawn from the training set, with repeats allowed. A "
        "random forest adds one rule. At each cut, a tree may try only a few of the inputs, "
        "picked at random. A forest that tries all {inputs} is plain bagging.",
        trees=trees,
        inputs=inputs,
    )
    explain(
        "Two trees of one forest share a training set, so their errors are partly the same. The "
        "correlation in the table measures that. It is 0 if they miss the mean fit independently "
        "of each other, and 1 if they always miss it in the same way."
    )
    rows = []
    for tried, parts in all_trees.items():
        row = {"model": "forest", "setting": tried, **_parts(parts)}
        row["tree_variance"] = _parts(one_tree[tried])["variance"]
        row["correlation"] = _correlation(row["tree_variance"], row["variance"], trees)
        rows.append(row)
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
    _judge_averaging(table)
    _judge_inputs_tried(table, inputs)
    lesson.figure(
        "10_forest",
        plots.parts,
        rows,
        sets.noise,
        Term("inputs tried at each cut"),
        caption=tr("Each forest's test error, as the sum of its three parts."),
    )


def _correlation(tree_variance: Estimate, forest_variance: Estimate, trees: int) -> Estimate:
    """Solve forest's variance = tree's variance × (ρ + (1 − ρ)/trees) for ρ."""
    if tree_variance == 0.0:
        return Estimate(1)
    share_left = ratio(forest_variance, tree_variance)
    return plus_minus(ratio(difference(share_left, 1 / trees), 1 - 1 / trees))


def _judge_averaging(table: Table) -> None:
    row = table.rows[-1]
    if clearly_below(row["variance"], row["tree_variance"]):
        say(
            "Averaging cuts variance: in the last row, from {tree} for one tree to {forest} for "
            "the forest. It cannot remove what the trees have in common. Even endless trees "
            "would keep one tree's variance times the correlation.",
            tree=row["tree_variance"],
            forest=row["variance"],
        )


def _judge_inputs_tried(table: Table, inputs: int) -> None:
    fewest = table.rows[0]
    most = table.rows[-1]
    if table.rises("correlation") and table.rises("variance"):
        say(
            "Trying fewer inputs forces the trees to differ. Their correlation falls, and so the "
            "forest's variance falls too, from {most} to {fewest}.",
            most=most["variance"],
            fewest=fewest["variance"],
        )
    if table.falls("bias2") and not fewest["bias2"].rough:
        say(
            "Trying fewer inputs has a price: bias² rises from {most} to {fewest}. A tree must "
            "often cut on an input that matters little, and averaging does nothing for bias².",
            most=most["bias2"],
            fewest=fewest["bias2"],
        )
        if fewest["setting"] == 1 and inputs > 5:
            say(
                "With one input to try, a tree has no choice of input at all. Since {idle} of the "
                "{inputs} are useless, that share of its cuts is wasted.",
                idle=inputs - 5,
                inputs=inputs,
            )
    best = table.lowest("total")
    if len(best) == len(table.rows):
        return
    settings = sorted(row["setting"] for row in best)
    say("The test error is lowest when a cut may try {tried} of the inputs.", tried=join(settings))
    if settings == [inputs] and clearly_below(most["variance"], most["bias2"]):
        say(
            "So plain bagging wins here, because bias² is the larger part of the error. To do "
            "better, we need something that cuts bias²."
        )
    elif most["setting"] == inputs and inputs not in settings:
        say(
            "So a random forest beats plain bagging here. The variance that it saves outweighs the "
            "bias² that it adds."
        )


def rounds(
    lesson: Lesson, sets: Sets, stages: Mapping[int, Stage], rate: float, depth: int
) -> None:
    heading("2. Boosting")
    explain(
        "Boosting starts with a flat fit, the mean of y, and improves it in rounds. Each round "
        "finds the residuals, y − fit, which are what the fit still gets wrong. It fits a small "
        "tree to them, of depth {depth}, and so with at most {leaves} leaves. It then adds a "
        "fraction of that tree to the fit. The fraction is called the rate:",
        depth=depth,
        leaves=2**depth,
    )
    show_code(tr("new fit = fit + {rate} × (a small tree fitted to y − fit)", rate=rate))
    explain(
        "We watch this first on one input, where we can draw the fits. The target is sin(2πx), "
        "the noise is σ² = {noise}, and there are {sets} training sets of {n} points.",
        noise=float(sets.noise),
        sets=len(sets.y),
        n=sets.y.shape[1],
    )
    rows = []
    for count, stage in stages.items():
        parts = decompose(stage.fits, sets.target, noise=sets.noise)
        train = _mean(without_rounding(stage.train_errors, sets.target))
        rows.append({"rounds": count, "train": train, **_parts(parts)})
    heads = {"rounds": tr("rounds"), "train": tr("training error"), **_part_heads()}
    table = lesson.table("boosting_rounds", rows, heads)
    _judge_rounds(table, sets.noise)
    lesson.figure(
        "10_boosting",
        plots.stages,
        sets,
        stages,
        caption=tr(
            "Above: one training set, and its fit as the rounds go on. Below: the fits to many "
            "training sets. Bias² is the gap between the mean fit and the target, and variance "
            "is the spread of the single fits."
        ),
    )


def _judge_rounds(table: Table, noise: float) -> None:
    first = table.rows[0]
    last = table.rows[-1]
    if table.falls("bias2") and not first["bias2"].rough:
        say(
            "Boosting cuts bias². Each small tree is a poor model by itself, but each corrects "
            "the ones before it, and together they can follow the target."
        )
    if table.rises("variance") and clearly_below(last["train"], noise):
        say(
            "Variance grows meanwhile, from {first} to {last}. The training error ends below the "
            "noise, so the later trees are fitting the noise in their own training set.",
            first=first["variance"],
            last=last["variance"],
        )


def rates(lesson: Lesson, counts: Sequence[int], by_rate: Mapping[float, Array]) -> None:
    """Compare the rates, given each one's test errors (counts, R)."""
    explain(
        "How does the rate matter? For each rate, we look for the number of rounds, up to {most}, "
        "with the lowest test error on the sine.",
        most=counts[-1],
    )
    curves = {rate: [_mean(row) for row in errors] for rate, errors in by_rate.items()}
    rows: list[Row] = []
    for rate, curve in curves.items():
        best = int(np.argmin(curve))
        rows.append({"rate": rate, "rounds": counts[best], "total": curve[best]})
    heads = {"rate": tr("rate"), "rounds": tr("best rounds, roughly"), "total": tr("test error")}
    lesson.table("boosting_rates", rows, heads)

    slow = rows[0]
    fast = rows[-1]
    if slow["rounds"] > 1.5 * fast["rounds"] and slow["total"] < CLOSE * fast["total"]:
        say(
            "The rate and the rounds trade off. A rate of {slow} takes smaller steps than {fast}, "
            "so it needs more rounds to get as far.",
            slow=slow["rate"],
            fast=fast["rate"],
        )
    if slow["rounds"] == counts[-1] > 1:
        say(
            "At a rate of {slow}, the test error is still falling when the rounds run out.",
            slow=slow["rate"],
        )
    elif clearly_below(slow["total"], fast["total"]):
        say(
            "The smaller rate also reaches a lower test error, by {gain}. No single tree, with its "
            "accidents, counts for much.",
            gain=plus_minus(difference(fast["total"], slow["total"])),
        )
    lesson.figure(
        "10_rates",
        plots.rates,
        counts,
        curves,
        caption=tr("Test error on the sine at each rate. A dot marks each curve's lowest point."),
    )


def several_inputs(
    lesson: Lesson, sets: Sets, by_rounds: Mapping[int, Decomposition], depth: int
) -> None:
    explain(
        "Now we go back to the main problem, and boost on its {inputs} inputs.",
        inputs=sets.x.shape[-1],
    )
    rows = []
    for count, parts in by_rounds.items():
        rows.append({"model": "boosting", "setting": count, **_parts(parts)})
    table = lesson.show(rows, {"setting": tr("rounds"), **_part_heads()})
    every_row = _export(lesson, rows)

    if table.falls("bias2") and table.rises("variance") and not rows[0]["bias2"].rough:
        say("More rounds lower bias² and raise variance.")
    tied = table.lowest("total")
    if len(tied) < len(rows):
        counts = sorted(row["setting"] for row in tied)
        say("The test error is lowest after {rounds} rounds.", rounds=join(counts))
        if counts[-1] < rows[-1]["setting"] and table.rises("variance"):
            say("Later rounds add more variance than they remove bias², so boosting overfits.")
    if depth == 1:
        say(
            "A tree of depth 1 looks at a single input. No sum of such trees can follow "
            "sin(πx₁x₂), in which two inputs act together, so some bias² stays for good."
        )
    forest_rows = [row for row in every_row if row["model"] == "forest"]  # if demo 1 has run
    if forest_rows:
        _compare_ensembles(tied[0], min(forest_rows, key=lambda row: row["total"]))


def _compare_ensembles(boosted: Mapping[str, Any], forest: Row) -> None:
    errors = {"boosted": boosted["total"], "forest": forest["total"]}
    if clearly_below(forest["total"], boosted["total"]):
        say("The best forest beats boosting here, with {forest} against {boosted}.", **errors)
    elif clearly_below(boosted["total"], forest["total"]):
        say("Boosting beats the best forest here, with {boosted} against {forest}.", **errors)
        if clearly_below(boosted["bias2"], forest["bias2"]) and not forest["bias2"].rough:
            say(
                "Its bias² is {boosted}, where that forest's is {forest}.",
                boosted=boosted["bias2"],
                forest=forest["bias2"],
            )


def more_trees(
    lesson: Lesson,
    counts: Sequence[int],
    listed: Sequence[int],
    forest_errors: Array,
    boosting_errors: Array,
) -> None:
    """Follow both test errors, (counts, R), as trees are added. The table has `listed` counts."""
    heading("3. Can there be too many trees?")
    explain(
        "We add more and more trees to each ensemble, on the sine. For boosting, a tree is a "
        "round. The forest has just one input to try, so it is the same as bagging."
    )
    forest = [_mean(errors) for errors in forest_errors]
    boosted = [_mean(errors) for errors in boosting_errors]
    rows = []
    for i, count in enumerate(counts):
        if count == 1 or count in listed:
            rows.append({"trees": count, "forest": forest[i], "boosting": boosted[i]})
    heads = {
        "trees": tr("trees"),
        "forest": tr("forest's test error"),
        "boosting": tr("boosting's test error"),
    }
    table = lesson.table("more_trees", rows, heads)

    steps = pairwise(row["forest"] for row in rows)
    if table.falls("forest") and not any(_is_well_below(old, new) for old, new in steps):
        say(
            "More trees do not make the forest overfit. Every tree is grown in the same way, so "
            "more of them only make the average steadier, and the error levels off."
        )
    best = int(np.argmin(boosted))
    if _is_well_below(boosted[best], boosted[-1]):
        say(
            "More rounds do make boosting overfit. Its test error is lowest near {best} rounds, "
            "and then rises. Each new tree chases what is left in the residuals, and by then "
            "that is mostly noise.",
            best=counts[best],
        )
    elif len(counts) > 1 and boosted[-1] <= CLOSE * boosted[best]:
        say(
            "Boosting does not overfit here to speak of: after {most} rounds, its test error is "
            "at or near its lowest.",
            most=counts[-1],
        )
    lesson.figure(
        "10_more_trees",
        plots.more_trees,
        counts,
        forest,
        boosted,
        caption=tr("The test error of both ensembles on the sine, as trees are added."),
    )


def early_stopping(
    lesson: Lesson, counts: Sequence[int], errors: Array, stops: Indices, n_validation: int
) -> None:
    """Judge stopping each set at counts[stop], given the test errors (counts, R)."""
    explain(
        "In real life we cannot see the test error, so how do we know when to stop? Early "
        "stopping uses a validation set: here {n} more points, which no tree is fitted to. For "
        "each training set, we keep the number of rounds with the lowest error on those points.",
        n=n_validation,
    )
    best = int(errors.mean(axis=1).argmin())
    never = _mean(errors[-1])
    early = _mean(errors[stops, np.arange(len(stops))])
    ideal = _mean(errors[best])
    rows = [
        {"rule": Term("use every round"), "total": never},
        {"rule": Term("early stopping"), "total": early},
        {"rule": Term("best rounds, in hindsight"), "total": ideal},
    ]
    lesson.table("early_stopping", rows, {"rule": tr("when to stop"), "total": tr("test error")})
    if _is_well_below(early, never):
        low, high = np.quantile(np.take(counts, stops), [0.25, 0.75], method="nearest")
        say(
            "Early stopping lowers the test error by {gain}, without ever seeing the target. Half "
            "of these training sets stop between {low} and {high} rounds.",
            gain=plus_minus(difference(never, early)),
            low=int(low),
            high=int(high),
        )
        if early < CLOSE * ideal:
            say("That is about as good as knowing the best number of rounds in advance.")
    explain("The boosted trees that lesson 08 fits to your own table stop in this way.")


def _is_well_below(a: float, b: float) -> bool:
    return clearly_below(a, b) and CLOSE * a < b


def _mean(errors: Array) -> Estimate:
    return plus_minus(mean_over_sets(errors))


def _parts(parts: Decomposition) -> Row:
    """Return bias², variance and their total with the noise.

    The mean of only R fits still wobbles, which passes a share 1/R of the variance off as bias².
    With few training sets that matters, so it is handed back.
    """
    if parts.bias2.rough:
        bias2 = parts.bias2
        variance = parts.variance
    else:
        wobble = ratio(parts.variance, len(parts.each_total) - 1)
        bias2 = plus_minus(difference(parts.bias2, wobble))
        variance = total(parts.variance, wobble)
    return {"bias2": bias2, "variance": plus_minus(variance), "total": plus_minus(parts.total)}


def _part_heads() -> dict[str, str]:
    return {"bias2": tr("bias²"), "variance": tr("variance"), "total": tr("test error")}


def _export(lesson: Lesson, rows: Sequence[Row]) -> list[Row]:
    """Put one model's rows into the export that two demos share, and return all its rows."""
    earlier = lesson.exports.get("ensembles", [])
    every_row = [dict(row) for row in earlier if row["model"] != rows[0]["model"]]
    for row in rows:
        every_row.append({name: row[name] for name in EXPORTED})
    lesson.export("ensembles", every_row)
    return every_row
