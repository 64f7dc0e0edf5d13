"""Does every model have a dial that trades bias for variance?

A polynomial's dial is its degree. Four other models meet the problem of lesson 01 here, each with
a dial of its own. Then bagging cuts variance by averaging, and all the models compete.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 300. Is the lowest error at more neighbours or at fewer? At a larger λ or a smaller?
2. NOISE_STD = 0. Which dials still have a U?
3. BAG_DEPTH = 1. Does bagging do as much for a tree with a single cut?
4. In five to ten lines, write a model that averages all the labels, with weights
   exp(−(x − x_new)²/2h²). Pass it to `measure` for several widths h. Is h a dial too?
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf, isfinite, isnan
from typing import Any, NamedTuple

from support import checks
from support.lesson import Lesson, run
from support.tables import Row, Table
from support.text import explain, heading, join, say

import numpy as np

from datasets import Problem, Target, sine_target, spike_target, step_target
from gen_tools import Measured, measure, training_sets
from linear_models import effective_parameters, polynomial
from numerics.errors import Term
from numerics.estimate import Estimate, clearly_below, margin, mean_of
from numerics.lifting import Model
from other_models import (
    BUMPS,
    MOST_STEPS,
    bagged,
    descent_parameters,
    gaussian_basis,
    gaussian_features,
    gradient_descent,
    neighbours,
    tree,
)
from plots import lesson_06 as plots
from true_error import true_by_degree

SEED = 0
TARGET = sine_target  # any function of x
NOISE_STD = 0.3  # σ: a number, or a function of x
INPUTS = "uniform"  # on [0, 1]; or "even"; or a distribution, such as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn; demo 3 draws a quarter as many for each target

NEIGHBOURS = [1, 2, 3, 5, 10, 30]
LAMBDAS = [1e-5, 1e-3, 0.01, 0.03, 0.1, 1]
DEPTHS = [0, 1, 2, 3, 5, 10]
STEPS = [1, 3, 10, 100, 1000, 100_000]
DEGREES: Sequence[int] = range(8)

BAG_SIZES = [1, 2, 5, 10, 25]  # trees in a bag
BAG_DEPTH = inf  # no limit: the cuts go on until each point stands alone


class Dial(NamedTuple):
    model: Callable[[Any], Model]
    settings: Sequence[float]  # from the simplest model to the most flexible


def dials() -> dict[str, Dial]:
    ks = sorted({min(k, N_TRAIN) for k in NEIGHBOURS})  # there are no more neighbours than points
    return {
        Term("neighbours"): Dial(neighbours, ks[::-1]),
        Term("bumps"): Dial(gaussian_basis, LAMBDAS[::-1]),
        Term("tree"): Dial(tree, DEPTHS),
        Term("descent"): Dial(gradient_descent, STEPS),
        Term("polynomial"): Dial(polynomial, DEGREES),
    }


def errors(fits: Measured) -> dict[str, Any]:
    return dict(train=fits.train, bias2=fits.bias2, variance=fits.variance, total=fits.expected)


def turn_dials(lesson: Lesson, demo: int, problem: Problem, repeats: int) -> dict[str, Table]:
    """Measure each model at each setting. The same random stream gives all the same sets."""
    tables = {}
    for name, (model, settings) in dials().items():
        drawn = measure(problem, model(settings), repeats, lesson.rng(demo))
        rows = [{"model": name, "setting": s} | errors(drawn[i]) for i, s in enumerate(settings)]
        if model is polynomial:  # whose rare wild fits the sets drawn would miss: see lesson 04
            for row, true in zip(rows, true_by_degree(problem, DEGREES), strict=True):
                row.update(bias2=true.bias2, variance=true.variance, total=true.total)
        tables[name] = Table(rows)
    return tables


def introduce(lesson: Lesson) -> Problem:
    checks.workload("REPEATS × N_TRAIN", REPEATS * N_TRAIN, 10**7)
    rows = REPEATS * (N_TRAIN + 200) * BAG_SIZES[-1]  # each fit is also read at the test points
    checks.workload("REPEATS × (N_TRAIN + 200) × max(BAG_SIZES)", rows, 5 * 10**8)
    problem = checks.problem(Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS))
    explain("Each model has a setting, its dial, that runs from simple to flexible:")
    say("neighbours: the mean label of the k nearest points. The dial is k.")
    say("bumps: a sum of {bumps} Gaussian bumps, fitted by ridge. The dial is λ.", bumps=BUMPS)
    say("tree: cut x in two, then each part, and predict each part's mean label. The dial is the "
        "depth, or rounds of cuts.")
    say("descent: the same bumps, fitted by gradient descent, in small steps from a flat start. "
        "The dial is the number of steps: this is early stopping.")
    return problem


def demo_dials(lesson: Lesson, problem: Problem) -> None:
    tables = turn_dials(lesson, 1, problem, REPEATS)
    lesson.export("dials", [row for table in tables.values() for row in table.rows])
    linear = {
        name: [{**row, "parameters": p} for row, p in zip(tables[name].rows, counts, strict=True)]
        for name, counts in count_parameters(lesson, problem).items()
    }
    axis = lesson.export("parameters", [row for rows in linear.values() for row in rows])
    del tables["polynomial"]  # lesson 01 has its table

    heading("1. Four dials, on {repeats:,} training sets of {n} points", repeats=REPEATS, n=N_TRAIN)
    explain(
        "total, the test error, is bias² + variance + the noise, {noise}. Effective parameters add "
        "up how far each label pulls the fit at its own x, which for a polynomial counts its "
        "coefficients. A tree has no fixed count.",
        noise=problem.noise,
    )
    lesson.show([
        {**row, "parameters": row.get("parameters")}
        for name, table in tables.items() for row in linear.get(name, table.rows)
    ])
    if with_u := [name for name, table in tables.items() if has_u(table)]:
        say("The test error makes a U for {models}: too simple a setting has more bias², and too "
            "flexible a one more variance.", models=join(with_u))
        if all(tables[name]["train"][-1] <= tables[name]["train"].min() for name in with_u):
            say("Training error cannot find the bottom: it is lowest at the flexible end.")
    if others := [name for name in tables if name not in with_u]:
        say("These settings show no clear U for {models}.", models=join(others))
    counts = [low["parameters"] for low in map(lowest, linear.values()) if isfinite(low["total"])]
    if min(counts) < 0.8 * max(counts):
        say("Effective parameters put all but the tree on one scale with the polynomials. Their "
            "lowest test errors come at {few:,.1f} to {many:,.1f} parameters.",
            few=min(counts), many=max(counts))

    lesson.figure("06_fits", lambda fig: plots.fits(fig, problem, sample(lesson, problem, tables)))
    lesson.figure("06_dials", plots.dials, tables, problem.noise)
    lesson.figure("06_parameters", plots.parameters, axis, problem.noise)


def count_parameters(lesson: Lesson, problem: Problem) -> dict[str, Any]:
    """Return Σ ∂fit(xᵢ)/∂yᵢ at each setting, for the models whose fit is linear in the labels."""
    x, _ = next(training_sets(problem, min(REPEATS, 200), lesson.rng(1)))
    Phi = gaussian_features(x, x)
    return {
        "neighbours": [N_TRAIN / k for k in dials()["neighbours"].settings],
        "bumps": effective_parameters(Phi, dials()["bumps"].settings).mean(axis=1),
        "descent": descent_parameters(Phi, STEPS).mean(axis=1),
        "polynomial": [min(k + 1, N_TRAIN) for k in DEGREES],
    }


def lowest(rows: Sequence[Row]) -> Row:
    return min(rows, key=lambda row: (isnan(row["total"]), row["total"]))


def has_u(table: Table) -> bool:
    """Say whether both ends do worse than a setting between them, each for its own reason."""
    low = lowest(table.rows)
    return all(
        clearly_below(low["total"], end["total"]) and clearly_below(low[part], end[part])
        for end, part in ((table.rows[0], "bias2"), (table.rows[-1], "variance"))
    )


def demo_bagging(lesson: Lesson, problem: Problem) -> None:
    sizes = sorted({1, 2, *BAG_SIZES})
    most, resampling = sizes[-1], lesson.rng(2, 1)
    models = [tree(BAG_DEPTH), bagged(tree(BAG_DEPTH), sizes, resampling)]
    models += [polynomial(1), bagged(polynomial(1), most, resampling)]
    plain, *bags, line, lines = measure(problem, models, REPEATS, lesson.rng(2))
    # The mean of B fits with variance v and correlation ρ has variance ρv + (1 − ρ)v/B.
    one, bag = bags[0], bags[-1]
    floor = (most * bag.variance - one.variance) / (most - 1)  # ρv, solved from B = 1 and the most

    heading("2. Bagging")
    explain(
        "A resample draws {n} points from the training set at random, so it repeats some and "
        "misses others. Bagging fits a model to each of many resamples, and averages the fits. "
        "The trees' depth limit is {depth}.",
        n=N_TRAIN, depth=BAG_DEPTH,
    )
    rows = [(Term("plain tree"), 1, plain)]
    rows += [(Term("bagged trees"), size, fits) for size, fits in zip(sizes, bags, strict=True)]
    rows += [(Term("plain line"), 1, line), (Term("bagged lines"), most, lines)]
    table = lesson.table("bagging", [{"model": m, "fits": b} | errors(f) for m, b, f in rows])

    saved, moved = plain.variance - bag.variance, abs(plain.bias2 - bag.bias2)
    if not clearly_below(bag.expected, plain.expected):
        say("A bag of {most} trees does not clearly beat the plain tree.", most=most)
    elif moved < saved / 5:
        say("Bagging helps: {most} trees cut the plain tree's variance by {saved}, while bias² "
            "moves by only {moved}.", most=most, saved=saved, moved=moved)
    else:
        say("Bagging helps: a bag of {most} trees beats the plain tree.", most=most)
    near_floor = bag.variance / 2 < floor < bag.variance  # from further off, it is poorly known
    if has_floor := near_floor and clearly_below(bag.expected, one.expected):
        say("More trees bring variance down to a floor of about {floor}. They share a training "
            "set, so their correlation is about {rho:.2f}, and that share of one resampled tree's "
            "variance never averages out.",
            floor=Estimate(floor, bag.expected.se), rho=floor / one.variance)
    change = mean_of(lines.test_errors - line.test_errors)  # set by set
    if abs(change) + margin(change) < 0.02 * line.total:
        say("Bagging a straight line does next to nothing: the mean of its refits is close to the "
            "plain line.")
    lesson.figure("06_bagging", plots.bagging, table, floor if has_floor else None)
    lesson.figure("06_bagging_along_x", plots.along_x, problem, plain, bag, most)


def demo_contest(lesson: Lesson, problem: Problem) -> None:
    low, high = problem.grid(2)  # the step and the spike are stretched over the inputs' range
    targets: dict[str, Target] = {
        Term("smooth") if TARGET is sine_target else "TARGET": TARGET,
        Term("step"): lambda x: step_target((x - low) / (high - low)),
        Term("spike"): lambda x: spike_target((x - low) / (high - low)),
    }
    contests, unknown = [], []
    for name, target in targets.items():
        task = replace(problem, target=target)
        tables = turn_dials(lesson, 3, task, max(2, REPEATS // 4)).values()
        entries = Table({"target": name, **lowest(table.rows)} for table in tables)
        if any(np.isnan(table["total"]).any() for table in tables):
            unknown.append(name)
        first = lowest(entries.rows)
        leader = dials()[first["model"]].model(first["setting"])
        contests.append(plots.Contest(task, entries, leader))

    heading("3. Is one model best everywhere?")
    explain("Each model's lowest test error, over its settings, on three targets:")
    columns = {name: contest.entries for name, contest in zip(targets, contests, strict=True)}
    lesson.export("contest", [row for entries in columns.values() for row in entries.rows])
    lesson.show([
        {"model": model} | {name: entries.rows[i]["total"] for name, entries in columns.items()}
        for i, model in enumerate(dials())
    ])
    winners = {name: [row["model"] for row in t.lowest("total")] for name, t in columns.items()}
    if unbeaten := [model for model in dials() if all(model in won for won in winners.values())]:
        say("Not clearly beaten on any of these targets: {models}.", models=join(unbeaten))
    else:
        say("No model is best everywhere: each suits the shapes that it draws easily.")
    for name, won in winners.items():
        if len(won) == 1:
            say("{target}: the winner is {model}.", target=name, model=won[0])
        else:
            say("{target}: a tie between {models}.", target=name, models=join(won))
    if unknown:
        say("{targets}: degrees whose error is unknown did not compete.", targets=join(unknown))
    lesson.figure("06_contest", plots.contest, contests, lesson.rng(3))


def sample(lesson: Lesson, problem: Problem, tables: dict[str, Table]) -> list[plots.Fits]:
    """For the figure, fit each model again: simpler than at its lowest error, there, and beyond."""
    x, y = next(training_sets(problem, min(REPEATS, 20), lesson.rng(1)))
    panels = []
    for name, table in tables.items():
        (model, settings), low = dials()[name], int(table["total"].argmin())
        for s in settings[low // 3], settings[low], settings[-1]:
            [drawn] = measure(problem, model(s), REPEATS, lesson.rng(1))
            panels.append(plots.Fits(name, s, x[0], y[0], model(s)(x, y, drawn.x), drawn))
    return panels


if __name__ == "__main__":
    run(
        globals(), introduce, [demo_dials, demo_bagging, demo_contest],
        NEIGHBOURS=checks.each(checks.whole(1, checks.MAX_POINTS)),
        DEPTHS=checks.each(checks.whole(0, 100)),
        BAG_DEPTH=lambda name, d: inf if str(d) == "inf" else checks.whole(0, 100)(name, d),
        STEPS=checks.each(checks.whole(0, MOST_STEPS)),
        BAG_SIZES=checks.each(checks.whole(1, 10_000)),
    )
