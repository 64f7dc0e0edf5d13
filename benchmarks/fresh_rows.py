"""Do lesson 08's reported error and forecast hold on fresh rows?

    python -m benchmarks.fresh_rows [TABLES]

Each problem gives so many tables. The recommended model is fitted again to the whole table, and to
four times its rows. Each fit is scored on fresh rows. Under time, the added rows are older ones and
the fresh rows are later.
"""

import sys
from typing import NamedTuple

import numpy as np

from benchmarks.harness import row, table
from benchmarks.tables import RELATED_ROWS, SIMULATED, Simulated, subjects
from bias_variance_lessons.numerics.splitting import Split
from bias_variance_lessons.your_data import comparison, curves, ladder
from bias_variance_lessons.your_data.uncertainty import scatter_only

FRESH = 8000


def heavy_noise(rng, n):
    x = rng.normal(size=(n, 4))
    return x, x[:, 0] + x[:, 1] ** 2 + rng.standard_t(4, n)


def counts(rng, n):
    x = rng.normal(size=(n, 5))
    return x, 1 + rng.poisson(np.exp(2 + 0.6 * x[:, 0] + 0.3 * x[:, 1] * x[:, 2]))


def rare_class(rng, n):
    x = rng.normal(size=(n, 4))
    return x, np.where(x[:, 0] + x[:, 1] + rng.normal(size=n) > 2.8, "yes", "no")


# These had no part in choosing the rule for the standard error.
UNSEEN = [
    Simulated("Noise with heavy tails", heavy_noise, 120),
    Simulated("Counts", counts, 300),
    Simulated("A class of 1 in 20", rare_class, 300),
    Simulated("12 subjects, 8 rows each", subjects, 96),
]


class Outcome(NamedTuple):
    """Whether each claim held. It is nan where the claim was not made."""

    scatter: float  # cv is within twice the misses' scatter of the error of a fit to all the rows
    whole: float  # the same, for the standard error that is reported
    error_now: float = np.nan  # the forecast's range holds the error of that fit
    error_ahead: float = np.nan
    gain_ahead: float = np.nan


def fresh_error(data, name, train, rng):
    fresh = np.arange(len(data.y) - FRESH, len(data.y))
    rungs = [rung for rung in ladder.ON_Y + ladder.ON_LOG_Y if rung.name == name]
    found = curves.train_and_score(data, [Split(train, fresh)], [1], rungs, {}, rng)
    return found.squared.held_out.mean()


def try_one_table(problem, rng):
    n = problem.rows
    data = problem.table(rng, 4 * n + FRESH)
    rows = np.arange(3 * n, 4 * n)
    findings = comparison.compare_briefly(data.take(rows), 5, rng, {}, [])
    best = comparison.recommend(findings)
    now = fresh_error(data, best.name, rows, rng)
    miss = abs(best.cv - now)
    outcome = Outcome(scatter=miss <= 2 * scatter_only(best.cv).se, whole=miss <= 2 * best.cv.se)
    if best.no_forecast:
        return outcome
    later = fresh_error(data, best.name, np.arange(4 * n), rng)
    present = best.forecast[0]
    ahead = best.forecast[-1]
    return outcome._replace(
        error_now=present.low <= now <= present.high,
        error_ahead=ahead.low <= later <= ahead.high,
        gain_ahead=ahead.gain_low <= 1 - later / now <= ahead.gain_high,
    )


def tally(outcomes):
    """Return, for each claim, how often it held and how often it was made."""
    for held in np.array(outcomes, dtype=float).T:
        made = held[~np.isnan(held)]
        yield f"{made.sum():.0f} of {len(made)}" if len(made) else "none given"


def main(tables=20):
    table("Problem", "Rows", "Scatter alone", "Reported ±", "Range, 1×", "Range, 4×", "Gain, 4×")
    everything = []
    for number, problem in enumerate(SIMULATED + RELATED_ROWS + UNSEEN):
        rng = np.random.default_rng(number)
        outcomes = [try_one_table(problem, rng) for _ in range(tables)]
        row(problem.name, f"{problem.rows:,}", *tally(outcomes))
        everything += outcomes
    row("**All**", "", *tally(everything))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
