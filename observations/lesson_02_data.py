"""What lesson 02 says about its rows: where they come from, and what could spoil the answer."""

from collections.abc import Callable

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import plus_minus
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.output import explain, say, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks
from bias_variance_lessons.your_data import one_column
from bias_variance_lessons.your_data.holding_out import how_rows_are_held_out
from bias_variance_lessons.your_data.many_splits import RIVAL_DEGREES, ManySplits, Polynomial
from bias_variance_lessons.your_data.three_sets import Sets, reservoir_data, without_rows
from bias_variance_lessons.your_data.verdict_words import verdict_in_short
from bias_variance_lessons.your_data.wild_rows import describe_wild_rows, wild_rows
from observations.lesson_02_curves import Tuning, error_on_test_rows
from plots import lesson_02 as plots

LIMITS: dict[str, checks.Check] = {
    "NEW_RESERVOIR": checks.true_or_false,
    "DEGREE": checks.whole(1, checks.MAX_DEGREE),
    "STD_DDOF": checks.whole(0, 1),
    "SUBSETS": checks.whole(1, 10_000),
    "SPLITS": checks.whole(10, 10_000),
    "REMEDY_LAMBDA": checks.positive,
}


def drawn(lesson: Lesson, rows: list[tuple[float, float, str]]) -> Data:
    """Return a new reservoir's rows as data, unless the options ask for a file's."""
    options = lesson.options
    if any([options.data, options.x, options.y, options.group, options.time]):
        raise InputError(
            "NEW_RESERVOIR draws its own rows, so it takes no --data, --x, --y, --group or --time."
        )
    return reservoir_data(rows)


def check_size(data: Data, degree: int) -> None:
    checks.workload("rows × DEGREE", len(data.y) * degree, 50_000_000)


def introduction(lesson: Lesson, sets: Sets) -> None:
    data = sets.data
    is_reservoir = (data.x_name, data.y_name) == ("level_change", "outflow")
    is_bundled = is_reservoir and not lesson.options.data and data.file in ("", "reservoir.csv")
    if is_bundled:
        explain(
            "An imaginary dam holds back a reservoir. From x, the change in the water's level, we "
            "want to predict y, the water that flows out. Each row of our data is one reading of "
            "both, with some random noise in y."
        )
    if data.file:
        data.describe()
    else:
        explain("These {rows} rows are drawn from seed {seed}.", rows=len(data.y), seed=lesson.seed)

    explain(
        "We split the rows into three sets. We fit models to the {train:,} training rows, and "
        "compare them on the {validation:,} validation rows. The {test:,} test rows are kept for "
        "one last check. Our measure of error is J, half the average of (prediction − y)².",
        train=len(sets.train),
        validation=len(sets.validation),
        test=len(sets.test),
    )
    _describe_split(sets)
    if sets.is_course_file:
        explain(
            "Numbers on this split print in full, so that you can check them with the course's."
        )
    lesson.figure("02_data", plots.three_sets, sets, caption=tr("The rows of the three sets."))


def _describe_split(sets: Sets) -> None:
    data = sets.data
    is_the_files_own = data.split is not None and data.groups is None and data.time is None
    if is_the_files_own:
        return
    for sentence in how_rows_are_held_out(data):
        explain("{sentence}", sentence=sentence)
    if data.split is not None:
        explain("The file's own split may not respect that, so it is not used.")
    unused = len(data.y) - len(sets.train) - len(sets.validation) - len(sets.test)
    if unused:
        explain(
            "{count} rows are left out: their group belongs to another time's set.", count=unused
        )


def check_for_odd_rows(
    lesson: Lesson, many_splits: ManySplits, tune: Callable[[Sets], Tuning]
) -> None:
    """Say what the verdicts overlook. `tune` is the lesson's way to choose and test λ."""
    data = many_splits.sets.data
    if data.time is not None:
        say(
            "If the pattern drifts over time, errors on later rows hold that drift too. It can "
            "pass for high variance, but more rows will not cure it."
        )
    wild = wild_rows(data)
    if len(wild):
        say("{sentence}", sentence=describe_wild_rows(data, wild))
        try:
            _answer_without(lesson, many_splits, wild, tune)
        except InputError as problem:
            say("The other rows alone give no answer. {problem}", problem=problem)
    else:
        degrees = range(max(many_splits.degree, *RIVAL_DEGREES) + 1)
        found = one_column.wrong_tool(
            data.x, data.y, degrees, lesson.rng(4), data.groups, data.time
        )
        if found:
            one_column.warn_of_wrong_tool(data, found)
    one_column.mention_other_columns(data)


def _answer_without(
    lesson: Lesson, every_row: ManySplits, wild: Rows, tune: Callable[[Sets], Tuning]
) -> None:
    sets = without_rows(every_row.sets, wild, lesson.rng(1))
    tuning = tune(sets)
    rest = every_row.on_other_sets(sets, lesson.rng(2))
    line = rest.diagnose(Polynomial(1, 0))
    polynomial = rest.diagnose(Polynomial(rest.degree, 0))
    say(
        "On the other rows alone, the line's verdict is {line}, and the polynomial's is {other}. "
        "λ = {lam} is chosen, with a test error of {error}.",
        line=verdict_in_short(line),
        other=verdict_in_short(polynomial),
        lam=tuning.chosen.lam,
        error=plus_minus(error_on_test_rows(sets, tuning)),
    )
