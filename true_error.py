"""True errors: averages over all possible training sets, which plain sampling cannot reach.

Three ideas, explained in docs/true-values.md:

1. A fit is linear in y, so the noise is averaged out by formula. Only inputs are drawn.
2. Rare sets with a wide gap supply most of the error. They are drawn often, and weighted down.
3. With too few points for its degree, a fit has no average at all. That follows from theory.

Each result is a `Truth`, with the fields bias2, variance, total, approximation and estimation.
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import amounts, count, counts, instance
from bias_variance_lessons.numerics.study import Study
from bias_variance_lessons.numerics.truth import Truth
from datasets import Problem
from linear_models import features, ridge

__all__ = ["Truth", "true_by_degree", "true_by_lambda"]


def true_by_degree(
    problem: Problem, degrees: Sequence[int], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the true errors of least squares at each degree.

    Without `rng` the draws are fixed, so a problem and a degree always get the same values.
    """
    instance("problem", problem, Problem)
    study = Study(problem, features, ridge, rng)
    return study.least_squares(counts("degree", degrees))


def true_by_lambda(
    problem: Problem, degree: int, lambdas: Sequence[float], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the true errors of ridge at each λ. Any λ > 0 keeps them finite."""
    instance("problem", problem, Problem)
    study = Study(problem, features, ridge, rng)
    return study.ridge(count("degree", degree), amounts("lam", lambdas).ravel().tolist())
