"""Models beyond polynomials: neighbours, trees, Gaussian bumps, bagging, forests and boosting.

Each function returns a model, (x, y, x_new) → predictions, for `measure` or to call yourself:

    neighbours(3)(x, y, x_new)          x (n,), y (n,), x_new (m,)    →  (m,)
    neighbours([1, 3])(x, y, x_new)     a list gives a family         →  (2, m)

A stack of training sets, x and y (..., n), gives (..., m), with the family's axis first.
`@stacked` sees to these shapes: the function under it gets S sets as x and y (S, n) and x_new
(S, m), and returns (M, S, m) for M settings.
"""

from collections.abc import Sequence
from functools import wraps
from math import inf
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics import arguments
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.descent import coefficients_fitted, descend
from bias_variance_lessons.numerics.ensembles import boost, forests, trees_in_space
from bias_variance_lessons.numerics.lifting import Model, as_family
from bias_variance_lessons.numerics.local import neighbours_on_a_line, trees_on_a_line
from bias_variance_lessons.numerics.nearest import neighbours_in_space
from bias_variance_lessons.numerics.stacks import stacked
from linear_models import Array, fit_ridge

BUMPS = 12
MOST_STEPS = 10**9  # beyond this, the steps would magnify rounding errors


def neighbours(k: int | Sequence[int]) -> Model:
    """Predict the mean label of the k nearest rows, or of all rows if there are fewer.

    With labels 0 and 1, that is the share of votes for 1. Rows that tie for the last place share
    it; but on a line, of two equally near x the smaller comes first.

    It also takes several input columns, x (..., n, d) and x_new (m, d). Distance is Euclidean,
    so put the columns on one scale first.
    """
    ks = arguments.counts("k", k, least=1)

    @stacked(k, ks, columns=True)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        n = y.shape[1]
        possible_ks = [min(one, n) for one in ks]
        if x.ndim == 2:  # one input column, where sorting finds the neighbours fast
            return neighbours_on_a_line(x, y, x_new, possible_ks)
        return neighbours_in_space(x, y, x_new, possible_ks)

    return model


def squared_distances(x_new: Array, x: Array) -> Array:
    """Return the squared distance from each new point (m, d) to each row (n, d), shaped (m, n).

    It is ‖a − b‖² = a·a − 2a·b + b·b, since one matrix product gives every a·b.
    """
    distances = x_new @ (-2 * x.T)
    distances += np.sum(x**2, axis=1)
    distances += np.sum(x_new**2, axis=1)[:, None]
    return distances


def in_pieces(model: Model) -> Model:
    """Give a model that compares each new point with every row only some new points at a time."""

    @wraps(model)
    def piece_by_piece(x: Array, y: Array, x_new: Array) -> Array:
        pieces = [model(x, y, x_new[some]) for some in batches(len(x_new), len(x))]
        return np.concatenate(pieces, axis=-1)

    return piece_by_piece


def tree(depth: float | Sequence[float] = inf) -> Model:
    """Cut x in two where that most lowers the squared error, then each part, `depth` times over.

    Each leaf predicts its mean label. Depth 0 is a constant, and `math.inf` a full tree, which has
    a leaf for each distinct x.

    It also takes several input columns, x (..., n, d) and x_new (m, d). Each cut then picks the
    best column too, or the first of several that tie.
    """
    depths = _checked_depths(depth)

    @stacked(depth, depths, columns=True)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        if x.ndim == 2:  # one input column
            return trees_on_a_line(x, y, x_new, depths)
        return trees_in_space(x, y, x_new, depths)

    return model


def gaussian_features(x_new: Array, x: Array, bumps: int = BUMPS) -> Array:
    """Return 1 and the bumps exp(−(x_new − c)²/2s²): (..., m) → (..., m, 1 + bumps).

    Their centres c run evenly from the least to the greatest training input x, and lie s apart.
    """
    low = x.min(axis=-1, keepdims=True)
    span = np.ptp(x, axis=-1, keepdims=True)
    span = np.where(span > 0, span, inf)  # if every x is the same, the bumps are flat
    position = (x_new - low) / span * (bumps - 1)  # in units of s: the centres are 0, 1, 2, …

    # For speed, each feature is a row until the end, and the array is changed in place.
    centres = np.arange(-1.0, bumps)  # with a spare one, whose row becomes the intercept
    Phi = position[..., None, :] - centres[:, None]
    np.square(Phi, out=Phi)
    Phi *= -0.5
    np.exp(Phi, out=Phi)
    Phi[..., 0, :] = 1
    return np.asarray(Phi.mT)


def gaussian_basis(lam: ArrayLike, bumps: int = BUMPS) -> Model:
    """Ridge on `gaussian_features`: minimise (1/2n)‖Φθ − y‖² + (λ/2)‖θ₁:‖²."""
    lambdas = arguments.amounts("lam", lam).ravel()
    bumps = arguments.count("bumps", bumps, least=2)

    @stacked(lam, lambdas, floats_per_row=2 * bumps)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        Phi = gaussian_features(x, x, bumps)
        theta = fit_ridge(Phi, y[..., None], lambdas)
        return _predict_each(gaussian_features(x_new, x, bumps), theta)

    return model


def gradient_descent(steps: int | Sequence[int], bumps: int = BUMPS) -> Model:
    """Least squares on `gaussian_features`, stopped after so many steps θ ← θ − Φᵀ(Φθ − y)/n.

    The bumps are centred, and the fit starts flat, at the mean label. The steps are summed in
    one formula, so a million take no longer than one.
    """
    counts = _checked_steps(steps)
    bumps = arguments.count("bumps", bumps, least=2)

    @stacked(steps, counts, floats_per_row=2 * bumps)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        Phi = gaussian_features(x, x, bumps)
        theta = descend(Phi, y, counts)
        return _predict_each(gaussian_features(x_new, x, bumps), theta)

    return model


def descent_parameters(Phi: Array, steps: int | Sequence[int]) -> Array:
    """Count the coefficients that `gradient_descent` has fitted: (..., n, p) → (M, ...)."""
    return coefficients_fitted(Phi, _checked_steps(steps))


def bagged(model: object, counts: int | Sequence[int], rng: np.random.Generator) -> Model:
    """Average the model's fits to so many resamples: n rows each, drawn with replacement.

    Any one model will do, also your own. Several counts give a family, in which a larger bag
    holds the fits of the smaller ones. Every call draws fresh resamples from `rng`.
    """
    sizes = np.array(arguments.counts("counts", counts, least=1))
    rng = np.random.default_rng(arguments.generator(rng))  # a RandomState has no `integers`
    # An estimator with a seed of its own must still give each member new randomness.
    member = as_family({"bagged": model}, seed=int(rng.integers(2**32)), keep_seeds=False)

    @stacked(counts, sizes, floats_per_row=2 * int(sizes.max()), columns=True)
    def bag(x: Array, y: Array, x_new: Array) -> Array:
        sets, n = y.shape
        m = x_new.shape[1]
        x, y = _sorted_by_first_input(x, y)  # the models are faster on rows that are in order

        # With the sets laid end to end, one number picks a row.
        all_x = x.reshape(sets * n, *x.shape[2:])
        all_y = y.ravel()
        set_starts = n * np.arange(sets)[:, None, None]

        sums = np.zeros((sets, len(sizes), m))
        for batch in batches(sizes.max(), 2 * (x.size + x_new.size)):
            fit_numbers = np.arange(batch.start, batch.stop)
            stack = (sets, len(fit_numbers))

            resamples = rng.integers(n, size=(*stack, n), dtype=np.int32)
            rows = set_starts + np.sort(resamples)
            points = np.broadcast_to(x_new[:, None], stack + x_new.shape[1:])
            fits = member(all_x.take(rows, axis=0), all_y.take(rows), points)[0]  # (*stack, m)

            is_in_bag = fit_numbers < sizes[:, None]  # a bag of B holds the first B fits
            sums += is_in_bag.astype(float) @ fits
        means = sums / sizes[:, None]
        return np.asarray(means.swapaxes(0, 1))

    return bag


def forest(counts: int | Sequence[int], tried: int, rng: np.random.Generator) -> Model:
    """A random forest: average so many full trees, each grown on its own resample of the rows.

    Each cut may use only `tried` of the d input columns, picked at random for that cut. With d or
    more, this is bagging. If none of those picked can lower the error, the node stays a leaf.

    Several counts give a family, in which a larger forest holds the trees of the smaller ones.
    Every call draws fresh resamples from `rng`.
    """
    sizes = arguments.counts("counts", counts, least=1)
    tried = arguments.count("tried", tried, least=1)
    rng = np.random.default_rng(arguments.generator(rng))

    @stacked(counts, sizes, columns=True)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        return forests(x, y, x_new, sizes, tried, rng)

    return model


def boosting(rounds: int | Sequence[int], rate: float = 0.1, depth: float = 2) -> Model:
    """Boosted trees: start from the mean label, and correct that fit round by round.

    A round fits a tree of this depth to the residuals y − fit, and adds `rate` times that tree to
    the fit. Several counts of rounds give a family: the stages of one run.
    """
    stages = arguments.counts("rounds", rounds)
    depth = _checked_depth(depth)
    if not isinstance(rate, Real) or not 0 < float(rate) <= 1:
        raise InputError(
            "rate must be above 0 and at most 1, not {value}.", value=arguments.shown(rate)
        )

    @stacked(rounds, stages, columns=True)
    def model(x: Array, y: Array, x_new: Array) -> Array:
        return boost(x, y, x_new, stages, rate, depth)

    return model


def _checked_depth(depth: object) -> float:
    return inf if depth == inf else arguments.count("depth", depth)


def _checked_depths(depths: object) -> list[float]:
    listed = np.array(depths, dtype=object).ravel()
    if not len(listed):
        return [_checked_depth(depths)]  # which refuses it
    return [_checked_depth(depth) for depth in listed]


def _sorted_by_first_input(x: Array, y: Array) -> tuple[Array, Array]:
    """Reorder the rows of each set: x (S, n) or (S, n, d), and y (S, n)."""
    first_input = x if x.ndim == 2 else x[..., 0]
    order = np.argsort(first_input, axis=1)
    each_set = np.arange(len(y))[:, None]
    return x[each_set, order], y[each_set, order]


def _predict_each(Phi: Array, theta: Array) -> Array:
    """Return Φθ for a family: (S, m, p) and (M, S, p) → (M, S, m)."""
    by_set = theta.swapaxes(0, 1) @ Phi.mT  # (S, M, m)
    return np.asarray(by_set.swapaxes(0, 1))


def _checked_steps(steps: int | Sequence[int]) -> list[int]:
    counts = arguments.counts("steps", steps)
    if max(counts) > MOST_STEPS:
        raise InputError("steps must be at most {most}.", most=MOST_STEPS)
    return counts
