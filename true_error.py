"""True errors: averages over all possible training sets, which plain sampling cannot reach.

Three ideas, explained in docs/true-values.md:

1. A fit is linear in y, so the noise is averaged out by formula. Only inputs are drawn.
2. Rare sets with an empty end supply most of the error. They are drawn often, and weighted down.
3. With too few points for its degree, a fit has no average at all. That follows from theory.

Each result is a `Truth`, with the fields bias2, variance, total, approximation and estimation.
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import amounts, count, counts, instance
from bias_variance_lessons.numerics.projection import has_jump
from bias_variance_lessons.numerics.study import Study
from bias_variance_lessons.numerics.truth import Truth
from bias_variance_lessons.numerics.two_cores import may_start_early
from datasets import Problem
from linear_models import features, ridge

__all__ = ["Truth", "has_wild_fits", "true_by_degree", "true_by_lambda"]


@may_start_early
def true_by_degree(
    problem: Problem, degrees: Sequence[int], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the true errors of least squares at each degree.

    Without `rng` the draws are fixed, so a problem and a degree always get the same values.
    """
    instance("problem", problem, Problem)
    study = Study(problem, features, ridge, rng)
    return study.least_squares(counts("degree", degrees))


@may_start_early
def true_by_lambda(
    problem: Problem, degree: int, lambdas: Sequence[float], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the true errors of ridge at each λ. Any λ > 0 keeps them finite."""
    instance("problem", problem, Problem)
    study = Study(problem, features, ridge, rng)
    return study.ridge(count("degree", degree), amounts("lam", lambdas).ravel().tolist())


def has_wild_fits(problem: Problem, degree: int) -> bool:
    """Say whether least squares' test error, averaged over drawn sets, can only be rough.

    The p-th power of that error has a mean only from n = 2kp + 2 points on. So below 4k + 2 the
    average has no standard error. Below 6k + 2 it is so skewed that most samples understate it.
    """
    if problem.inputs == "even" or problem.n >= 6 * degree + 2:
        return False
    return problem.noise > 0 or has_jump(problem.f, *problem.grid(2))
