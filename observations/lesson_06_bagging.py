"""Lesson 06's table of bagging, and the sentences that are true of it."""

from collections.abc import Mapping

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    margin,
    ratio,
)
from bias_variance_lessons.output import Term, explain, heading, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem
from linear_models import Array
from observations.lesson_06_columns import error_columns, error_heads
from observations.lesson_06_sampling import Errors, Results
from plots import lesson_06 as plots

MUCH_WORSE = 1.25  # an error this many times another needs a reason


def one_bag(
    lesson: Lesson, problem: Problem, x: Array, y: Array, depth: float, average: Array, fits: Array
) -> None:
    heading("2. Bagging")
    explain(
        "Averaging the fits to many training sets would cut variance, but in real life we have "
        "only one set. So we resample it: we draw {n} points from it at random, repeating some "
        "and missing others. This is called the bootstrap. Bagging fits a model to each of many "
        "resamples, and averages the fits. Together, these fits are called a bag.",
        n=problem.n,
    )
    explain(
        "We bag the trees of section 1b at depth {depth}, and then straight lines. To compare, a "
        "plain model is fitted once, to the whole training set.",
        depth=depth,
    )
    lesson.figure(
        "06_bagged_fit",
        plots.bagged_fit,
        problem,
        x,
        y,
        depth,
        average,
        fits,
        caption=tr(
            "One training set. On the left, its plain tree. On the right, trees fitted to its "
            "resamples, and their average."
        ),
        notice=_notice_the_pull(x, depth),
    )


def _notice_the_pull(x: Array, depth: float) -> str:
    if depth < len(x) - 1:
        return ""
    return tr(
        "The plain tree hits every point. The bag goes only part of the way to a point that some "
        "of its resamples miss."
    )


def bagging_errors(lesson: Lesson, problem: Problem, results: Mapping[str, Results]) -> None:
    [plain_tree] = results["plain tree"].values()
    [plain_line] = results["plain line"].values()
    [line_bag] = results["bagged lines"].values()
    bags = results["bagged trees"]
    most = max(bags)
    rows = [{"model": Term("plain tree"), "fits": 1, **error_columns(plain_tree)}]
    for size, bag in bags.items():
        rows.append({"model": Term("bagged trees"), "fits": size, **error_columns(bag)})
    rows.append({"model": Term("plain line"), "fits": 1, **error_columns(plain_line)})
    rows.append({"model": Term("bagged lines"), "fits": most, **error_columns(line_bag)})
    heads = {"model": tr("model"), "fits": tr("fits averaged"), **error_heads()}
    lesson.table("bagging", rows, heads)

    _judge_trees(plain_tree, bags)
    floor = _floor(bags)
    if floor is not None:
        say(
            "More trees can bring the variance down only to a floor of about {floor}. Averaging "
            "removes the luck of the resamples. It cannot remove the luck of the training set, "
            "which all the trees share.",
            floor=floor,
        )
    _judge_lines(plain_line, line_bag, problem.n)

    lesson.figure(
        "06_bagging",
        plots.bagging,
        plain_tree,
        bags,
        floor,
        caption=tr("The table's bias² and variance, as the bag of trees grows."),
    )
    lesson.figure(
        "06_bagging_along_x",
        plots.along_x,
        problem,
        plain_tree,
        bags[most],
        most,
        caption=tr("The three parts of the test error at each x. The table has their averages."),
        notice=_notice_the_ends(bags[most]),
    )


def _notice_the_ends(bag: Errors) -> str:
    bias2 = bag.bias2_along_x
    peaks_at_an_end = bias2.argmax() in (0, len(bias2) - 1)
    if peaks_at_an_end and not bag.bias2.rough and bias2.max() > 5 * bag.bias2 > 0:
        return tr(
            "Bias² peaks at an end of the range, where the nearby points all lie on one side."
        )
    return ""


def _judge_trees(plain: Errors, bags: Results) -> None:
    most = max(bags)
    bag = bags[most]
    if not clearly_below(bag.total, plain.total):
        say("A bag of {most} trees does not clearly beat the plain tree.", most=most)
        return
    say(
        "Bagging helps: a bag of {most} trees has a test error {gain} below the plain tree's.",
        most=most,
        gain=difference(plain.total, bag.total),
    )
    saved = difference(plain.variance, bag.variance)
    if abs(plain.bias2 - bag.bias2) < saved / 5:
        say(
            "The gain comes from variance, which falls by {saved}. Bias² changes by only {moved}.",
            saved=saved,
            moved=difference(max(plain.bias2, bag.bias2), min(plain.bias2, bag.bias2)),
        )
    if clearly_below(plain.variance, plain.bias2) and clearly_below(bag.variance, bag.bias2):
        say(
            "These trees have more bias² than variance, and averaging does little for bias². "
            "Bagging does most for a flexible model, whose trouble is variance."
        )
    if clearly_below(plain.total, bags[1].total):
        say("A bag of one tree is worse than the plain tree, since its resample misses points.")


def _floor(bags: Results) -> Estimate | None:
    """Return the variance of an endless bag, if the largest bag is near enough to tell.

    The mean of B fits with variance v and correlation ρ has variance ρv + (1 − ρ)v/B. The bag of
    one and the largest bag give two such equations, which are solved for ρv.
    """
    most = max(bags)
    single = bags[1]
    bag = bags[most]
    still_to_gain = ratio(difference(single.variance, bag.variance), most - 1)
    is_near = 0 < still_to_gain < bag.variance / 2
    if is_near and clearly_below(bag.total, single.total):
        return difference(bag.variance, still_to_gain)
    return None


def _judge_lines(plain: Errors, bag: Errors, n: int) -> None:
    change = difference(bag.total, plain.total)
    if bag.total > MUCH_WORSE * plain.total and bag.variance - plain.variance > change / 2:
        say(
            "Bagged lines do much worse than the plain line here. A resample of only {n} points "
            "can hold just two or three different ones, close together. A line through those can "
            "be very steep, and one wild line spoils the average.",
            n=n,
        )
    elif abs(change) + margin(change) < 0.02 * plain.total:
        say(
            "Bagging a straight line does next to nothing. Its fits to the resamples average out "
            "to nearly the plain line."
        )
    elif clearly_below(plain.total, bag.total):
        say("Bagged lines do worse than the plain line, which makes equal use of every point.")
