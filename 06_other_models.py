"""Does every model have a dial that trades bias for variance?

A polynomial's dial is its degree. Four other models meet the problem of lesson 01 here, each with
a dial of its own. Then bagging cuts variance by averaging, and all the models compete.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 300. Is the lowest error at more neighbours or at fewer? At a larger λ or a smaller?
2. NOISE_STD = 0. Which dials still have a U?
3. BAG_DEPTH = 1. Does bagging do as much for a tree with a single cut?
4. In five to ten lines, write `model(x, y, x_new)`: at each new point, the mean of y with weights
   exp(−(x − x_new)²/2h²). Pass it to `measure` for h = 0.3, 0.05 and 0.01. Is h a dial too?
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, inf, isfinite, isnan
from typing import Any

import numpy as np

import other_models as models
from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, margin, mean_of
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.output.tables import Row, Table
from bias_variance_lessons.output.text import explain, heading, join, say
from bias_variance_lessons.runner import Lesson, checks, run
from datasets import Problem, Target, sine_target, spike_target, step_target
from gen_tools import Measured, measure, training_sets
from linear_models import effective_parameters, polynomial
from plots import lesson_06 as plots
from true_error import true_by_degree

SEED = 0
TARGET = sine_target  # any function of x
NOISE_STD = 0.3  # σ: a number, or a function of x
INPUTS = "uniform"  # on [0, 1]; or "even"; or a distribution, such as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn; demo 3 draws a quarter as many per target, but at least 30

NEIGHBOURS = [1, 2, 3, 5, 10, 30]
LAMBDAS = [1e-5, 1e-3, 0.01, 0.03, 0.1, 1]
DEPTHS = [0, 1, 2, 3, 5, inf]  # at inf, the cuts go on until each point stands alone
STEPS = [1, 3, 10, 100, 1000, 100_000]
DEGREES: Sequence[int] = range(8)

BAG_SIZES = [1, 2, 5, 10, 25]  # trees in a bag
BAG_DEPTH = inf


def dials() -> dict[str, tuple[Callable[[Any], Model], Sequence[float]]]:
    """Return each model and its settings, simplest first. `Term` marks a name for translation."""
    ks = sorted({min(k, N_TRAIN) for k in NEIGHBOURS})  # there are no more neighbours than points
    return {
        Term("neighbours"): (models.neighbours, ks[::-1]),
        Term("bumps"): (models.gaussian_basis, LAMBDAS[::-1]),
        Term("tree"): (models.tree, DEPTHS),
        Term("descent"): (models.gradient_descent, STEPS),
        Term("polynomial"): (polynomial, DEGREES),
    }


def errors(fits: Measured) -> dict[str, Any]:
    bias2, total = fits.bias2_or_luck, fits.expected
    return {"train": fits.train, "bias2": bias2, "variance": fits.variance, "total": total}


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
    say("neighbours: the mean y of the k nearest points. Small k is flexible.")
    say(
        "bumps: {bumps} bell curves along x, added up, with heights fitted by ridge. A small "
        "penalty λ is flexible.",
        bumps=models.BUMPS,
    )
    say(
        "tree: cut the x axis in two where that fits best, then each part again, and predict each "
        "part's mean y. The dial is the depth: the rounds of cuts."
    )
    say(
        "descent: the same bumps start flat, and each step of gradient descent nudges them towards "
        "the points. The dial is how many steps (early stopping)."
    )
    return problem


def demo_dials(lesson: Lesson, problem: Problem) -> None:
    tables = turn_dials(lesson, 1, problem, REPEATS)
    lesson.export("dials", [row for table in tables.values() for row in table.rows])
    for name, counts in count_parameters(lesson, problem).items():
        pairs = zip(tables[name].rows, counts, strict=True)
        tables[name] = Table({**row, "parameters": count} for row, count in pairs)
    counted = [table.rows for name, table in tables.items() if name != "tree"]
    axis = lesson.export("parameters", [row for rows in counted for row in rows])
    del tables["polynomial"]  # lesson 01 has its table

    heading("1. Four dials, on {repeats:,} training sets of {n} points", repeats=REPEATS, n=N_TRAIN)
    explain(
        "total, the test error, is bias² + variance + noise ({noise}). Effective parameters are "
        "the coefficients that a polynomial would need to follow the noise as closely. A tree has "
        "no fixed count.",
        noise=problem.noise,
    )
    lesson.show([{**r, "parameters": r.get("parameters")} for t in tables.values() for r in t.rows])
    if with_u := [name for name, table in tables.items() if has_u(table)]:
        say(
            "The test error makes a U for {models}: too simple a setting has more bias², and too "
            "flexible a one more variance.",
            models=join(with_u),
        )
        if all(tables[name]["train"][-1] <= tables[name]["train"].min() for name in with_u):
            say("Training error cannot find the bottom: it is lowest at the flexible end.")
    if others := [name for name in tables if name not in with_u]:
        say("These settings show no clear U for {models}.", models=join(others))
    best = [row["parameters"] for row in map(lowest, counted) if isfinite(row["total"])]
    if min(best) < 0.8 * max(best):
        say(
            "Polynomials, neighbours, bumps and descent each have their lowest test error between "
            "{few} and {many} effective parameters.",
            few=int(min(best)),
            many=ceil(max(best)),
        )
    lesson.figure("06_fits", lambda fig: plots.fits(fig, problem, sample(lesson, problem, tables)))
    lesson.figure("06_dials", plots.dials, tables, problem.noise)
    lesson.figure("06_parameters", plots.parameters, axis, problem.noise)


def count_parameters(lesson: Lesson, problem: Problem) -> dict[str, Any]:
    """Raise one y by 1, and see how far the fit rises at its x. The count sums that over all n."""
    x, _ = next(training_sets(problem, min(REPEATS, 200), lesson.rng(1)))
    Phi = models.gaussian_features(x, x)
    settings = {name: values for name, (_, values) in dials().items()}
    return {
        "neighbours": [N_TRAIN / k for k in settings["neighbours"]],  # each rise is 1/k
        "bumps": effective_parameters(Phi, settings["bumps"]).mean(axis=1),
        "descent": models.descent_parameters(Phi, STEPS).mean(axis=1),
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
    sizes, rng, tree = sorted({1, 2, *BAG_SIZES}), lesson.rng(2, 1), models.tree(BAG_DEPTH)
    most = sizes[-1]
    trees = [tree, models.bagged(tree, sizes, rng)]
    straight = [polynomial(1), models.bagged(polynomial(1), most, rng)]
    plain, *bags, line, lines = measure(problem, trees + straight, REPEATS, lesson.rng(2))
    # The mean of B fits with variance v and correlation ρ has variance ρv + (1 − ρ)v/B.
    one, bag = bags[0], bags[-1]
    floor = (most * bag.variance - one.variance) / (most - 1)  # ρv, solved from B = 1 and the most

    heading("2. Bagging")
    explain(
        "A resample draws {n} points from the training set at random, so it repeats some and "
        "misses others. Bagging fits a model to each of many resamples, and averages the fits. "
        "A plain model fits the whole set once. Trees have depth {depth}.",
        n=N_TRAIN,
        depth=BAG_DEPTH,
    )
    rows = [(Term("plain tree"), 1, plain)]
    rows += [(Term("bagged trees"), size, fits) for size, fits in zip(sizes, bags, strict=True)]
    rows += [(Term("plain line"), 1, line), (Term("bagged lines"), most, lines)]
    table = lesson.table("bagging", [{"model": m, "fits": b} | errors(f) for m, b, f in rows])

    saved, moved = plain.variance - bag.variance, abs(plain.bias2 - bag.bias2)
    if not clearly_below(bag.expected, plain.expected):
        say("A bag of {most} trees does not clearly beat the plain tree.", most=most)
    elif moved < saved / 5:
        say(
            "Bagging helps: {most} trees cut the plain tree's variance by {saved}, while bias² "
            "moves by only {moved}.",
            most=most,
            saved=saved,
            moved=moved,
        )
    else:
        say("Bagging helps: a bag of {most} trees beats the plain tree.", most=most)
    near_floor = bag.variance / 2 < floor < bag.variance  # from further off, it is poorly known
    if has_floor := near_floor and clearly_below(bag.expected, one.expected):
        say(
            "More trees bring variance down only to a floor of about {floor}. Averaging removes "
            "the luck of the resamples, but not that of the training set, which all the trees "
            "share: their correlation is about {rho:.2f}.",
            floor=Estimate(floor, bag.expected.se),
            rho=floor / one.variance,
        )
    change = mean_of(lines.test_errors - line.test_errors)  # set by set
    if abs(change) + margin(change) < 0.02 * line.total:
        say("Bagging a straight line does next to nothing: the refits average out.")
    lesson.figure("06_bagging", plots.bagging, table, floor if has_floor else None)
    lesson.figure("06_bagging_along_x", plots.along_x, problem, plain, bag, most)


def demo_contest(lesson: Lesson, problem: Problem) -> None:
    low, high = problem.grid(2)  # the step and the spike are stretched over the inputs' range
    targets: dict[str, Target] = {
        Term("smooth") if TARGET is sine_target else "TARGET": TARGET,
        Term("step"): lambda x: step_target((x - low) / (high - low)),
        Term("spike"): lambda x: spike_target((x - low) / (high - low)),
    }
    contests, unknown = {}, []
    for name, target in targets.items():
        task = replace(problem, target=target)
        tables = turn_dials(lesson, 3, task, max(30, REPEATS // 4)).values()  # a few can be lucky
        entries = Table({"target": name, **lowest(table.rows)} for table in tables)
        if any(np.isnan(table["total"]).any() for table in tables):
            unknown.append(name)
        first = lowest(entries.rows)
        model, _ = dials()[first["model"]]
        contests[name] = plots.Contest(task, entries, model(first["setting"]))

    heading("3. Is one model best everywhere?")
    explain("Each model's lowest test error, over its settings, on three targets:")
    columns = {name: contest.entries for name, contest in contests.items()}
    lesson.export("contest", [row for entries in columns.values() for row in entries.rows])
    lesson.show(
        [
            {"model": model} | {name: entries.rows[i]["total"] for name, entries in columns.items()}
            for i, model in enumerate(dials())
        ]
    )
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
    lesson.figure("06_contest", plots.contest, list(contests.values()), lesson.rng(3))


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


def check_depth(name: str, depth: Any) -> Any:
    return inf if str(depth) == "inf" else checks.whole(0, 100)(name, depth)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_dials, demo_bagging, demo_contest],
        NEIGHBOURS=checks.each(checks.whole(1, checks.MAX_POINTS)),
        DEPTHS=checks.each(check_depth),
        BAG_DEPTH=check_depth,
        STEPS=checks.each(checks.whole(0, models.MOST_STEPS)),
        BAG_SIZES=checks.each(checks.whole(1, 10_000)),
    )
