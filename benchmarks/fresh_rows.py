"""Do lesson 08's reported error and forecast hold on fresh rows?

    python -m benchmarks.fresh_rows [TABLES]

Each problem gives so many tables. The recommended model is fitted again to the whole table, and to
four times its rows, and both fits are scored on fresh rows. Under time, the added rows are older
ones and the fresh rows are later.
"""

import sys
from typing import NamedTuple

import numpy as np

from benchmarks.harness import row, table
from benchmarks.tables import RELATED_ROWS, SIMULATED
from bias_variance_lessons.numerics.splitting import Split
from bias_variance_lessons.your_data import comparison, curves, ladder

FRESH = 4000


class Outcome(NamedTuple):
    """Whether each claim held. It is nan where the claim was not made."""

    cv: float
    error_forecast: float
    gain_forecast: float


def fresh_error(data, name, train, rng):
    fresh = np.arange(len(data.y) - FRESH, len(data.y))
    rungs = [rung for rung in ladder.ON_Y + ladder.ON_LOG_Y if rung.name == name]
    found = curves.train_and_score(data, [Split(train, fresh)], [1], rungs, {}, rng)
    return found.squared.held_out.mean()


def try_one_table(problem, rng):
    n = problem.rows
    data = problem.table(rng, 4 * n + FRESH)
    rows = np.arange(3 * n, 4 * n)
    best = comparison.recommend(comparison.compare(data.take(rows), 5, rng).findings)
    now = fresh_error(data, best.name, rows, rng)
    cv_holds = abs(best.cv - now) <= 2 * best.cv.se
    if best.no_forecast:
        return Outcome(cv_holds, np.nan, np.nan)
    later = fresh_error(data, best.name, np.arange(4 * n), rng)
    ahead = best.forecast[-1]
    gain = 1 - later / now
    return Outcome(
        cv_holds, ahead.low <= later <= ahead.high, ahead.gain_low <= gain <= ahead.gain_high
    )


def tally(outcomes):
    """Return, for each claim, how often it held and how often it was made."""
    for held in np.array(outcomes, dtype=float).T:
        made = held[~np.isnan(held)]
        yield f"{made.sum():.0f} of {len(made)}" if len(made) else "none given"


def main(tables=20):
    table("Problem", "Rows", "cv within 2 se", "Error at 4× in range", "Gain at 4× in range")
    everything = []
    for number, problem in enumerate(SIMULATED + RELATED_ROWS):
        rng = np.random.default_rng(number)
        outcomes = [try_one_table(problem, rng) for _ in range(tables)]
        row(problem.name, f"{problem.rows:,}", *tally(outcomes))
        everything += outcomes
    row("**All**", "", *tally(everything))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
