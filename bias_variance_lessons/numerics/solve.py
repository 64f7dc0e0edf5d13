"""The linear algebra under least squares and ridge. `data` is [Φ, y], shaped (..., n, p + 1)."""

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.rounding import EPSILON

ROWS_PER_BLOCK = 4000


@np.errstate(all="ignore")  # a fit that overflows fails its check, and is solved with care
def least_squares(data: Array, rows: int | None = None) -> Array:
    """Return the shortest θ that minimises ‖Φθ − y‖. `data` may stand in for so many `rows`.

    QR turns [Φ, y] into [R, Qᵀy], and Rθ = Qᵀy has the same solutions as Φθ ≈ y.
    The normal equations would lose twice the digits.
    """
    n = data.shape[-2]
    p = data.shape[-1] - 1
    if n < p:
        theta, sound = _interpolate(data[..., :p], data[..., p:])
    else:
        data = triangular_factor(data)
        theta, sound = _back_substitute(data[..., :p, :p], data[..., :p, p:])
    if not sound.all():
        theta[~sound] = _solve_with_care(data[~sound], rows or n)
    return theta


@np.errstate(all="ignore")
def penalised_least_squares(data: Array, penalties: Array, free: int) -> Array:
    """For each penalty c, minimise ‖Φθ − y‖² + c‖θ[free:]‖², with `free` 0 or 1: (M, ..., p).

    A penalty above ‖Φ‖²/10⁷ leaves the normal equations nine good digits, and they are several
    times faster. A weaker one is least squares with one extra row, √c·θⱼ ≈ 0, per coefficient.
    """
    n = data.shape[-2]
    p = data.shape[-1] - 1
    theta = np.empty((len(penalties), *data.shape[:-2], p))
    size = np.einsum("...ij,...ij->...", data[..., :p], data[..., :p]).max()
    strong = penalties > size / 1e7
    if strong.any():
        theta[strong] = _normal_equations(data, penalties[strong], free)
    is_done = [strong[i] and np.isfinite(fits).all() for i, fits in enumerate(theta)]
    weak = [i for i, done in enumerate(is_done) if not done]
    if len(weak) > 1 and n > p:  # shrink the rows once, for all of these penalties
        data = triangular_factor(data)
    for i in weak:
        theta[i] = least_squares(_with_penalty_rows(data, penalties[i], free), n)
    return theta


def triangular_factor(A: Array) -> Array:
    """Return the R of A = QR. It has few rows, yet ‖Rv‖ = ‖Av‖ for every v."""
    if A.shape[-2] > max(ROWS_PER_BLOCK, 40 * A.shape[-1]):  # blocks fit the processor's cache
        blocks = np.array_split(A, 1 + A.shape[-2] // ROWS_PER_BLOCK, axis=-2)
        A = np.concatenate([np.linalg.qr(block, mode="r") for block in blocks], axis=-2)
    return np.asarray(np.linalg.qr(A, mode="r"))


def _normal_equations(data: Array, penalties: Array, free: int) -> Array:
    """Solve (ΦᵀΦ + cI)θ = Φᵀy, after taking a free column's part out of the others."""
    first = data[..., :free]
    rest = data[..., free:]
    parts = first.mT @ rest / (first * first).sum(axis=-2)[..., None]  # for an intercept, the means
    if free:
        rest = rest - first * parts
    products = rest.mT @ rest
    gram = products[..., :-1, :-1]
    moments = products[..., :-1, -1:]
    identity = np.eye(gram.shape[-1])
    slopes = np.array([np.linalg.solve(gram + c * identity, moments) for c in penalties])
    intercept = parts[..., -1:] - parts[..., :-1] @ slopes
    return np.concatenate([intercept, slopes], axis=-2)[..., 0]


def _with_penalty_rows(data: Array, penalty: float, free: int) -> Array:
    if penalty == 0:
        return data
    p = data.shape[-1] - 1
    rows = np.zeros((*data.shape[:-2], p + data.shape[-2], p + 1))
    rows[..., free:p, :] = np.eye(p - free, p + 1, free) * penalty**0.5  # first, in case it is huge
    rows[..., p:, :] = data
    return rows


def _clear_factor(R: Array) -> tuple[Array, NDArray[np.bool], Array]:
    """Return a safe R, the sets in which every column adds a clear direction, and lengths².

    In the other sets, R is replaced by the identity, so that solving with it cannot fail.
    """
    squares = R * R
    lengths2 = squares.sum(axis=-2)
    clear = (squares.diagonal(0, -2, -1) > EPSILON * lengths2).all(axis=-1)
    if not clear.all():
        R = np.where(clear[..., None, None], R, np.eye(R.shape[-1]))
    return R, clear, lengths2


def _back_substitute(R: Array, z: Array) -> tuple[Array, NDArray[np.bool]]:
    """Solve Rθ = z, and say where that is sound.

    R can be all but singular with no small diagonal entry. Solving for an arbitrary second
    right-hand side shows it: that solution is then huge.
    """
    R, clear, lengths2 = _clear_factor(R)
    sides = z.repeat(2, axis=-1)
    sides[..., 1] = np.cos(np.arange(z.shape[-2]) ** 2)
    solutions = np.asarray(np.linalg.solve(R, sides), dtype=float)
    theta = solutions[..., 0]
    growth = np.vecdot(solutions[..., 1] ** 2, lengths2)
    return theta, clear & (growth < 1e22) & np.isfinite(theta.sum(axis=-1))


def _interpolate(Phi: Array, y: Array) -> tuple[Array, NDArray[np.bool]]:
    """With fewer rows than columns, return the shortest θ with Φθ = y, and where that holds."""
    Q, R = np.linalg.qr(Phi.mT)
    R, clear, _ = _clear_factor(R)
    theta = Q @ np.linalg.solve(R.mT, y)
    miss = np.abs(Phi @ theta - y) + EPSILON * np.abs(Phi) @ np.abs(theta)
    allowed = 1e-8 * np.ptp(y, axis=-2, keepdims=True) + 64 * EPSILON * np.abs(y)
    return theta[..., 0], clear & (miss <= allowed).all(axis=(-2, -1))


def _length(A: Array) -> Array:
    """Return each column's length, (..., 1, p), with no square to overflow."""
    return np.asarray(np.hypot.reduce(A, axis=-2, keepdims=True, initial=0))


def _solve_with_care(data: Array, rows: int) -> Array:
    """Solve sets (S, n, p + 1) in which some direction may be lost in rounding.

    Columns are scaled first, or a small one, such as 1 beside year⁶, would pass for rounding
    error. The shortest θ is then taken, unless another fits better once the rounding of its own
    terms is counted: one that uses fewer directions, or one column alone, such as the intercept.
    """
    Phi = data[..., :-1]
    y = data[..., -1:]
    p = Phi.shape[-1]
    lengths = _length(Phi)
    units = np.where(lengths > 0, lengths, 1)
    U, s, Vt = np.linalg.svd(Phi / units, full_matrices=False)
    kept = (s > 2 * EPSILON * rows**0.5 * s[:, :1])[..., None]
    fixed = np.where(kept, U.mT @ y / s[..., None], 0)  # the data fix (Vt·lengths)θ = fixed
    shortest = _shortest(kept * Vt * lengths, fixed, kept)
    with_fewer_directions = (Vt * fixed).mT.cumsum(axis=-1)[..., ::-1] / units.mT
    with_one_column = np.eye(p) * (y.mT @ (Phi / units) / units)
    candidates = np.concatenate([shortest, with_fewer_directions, with_one_column], axis=-1)
    loss = _length(Phi @ candidates - y) + EPSILON * _length(candidates * lengths.mT)
    loss = np.where(np.isfinite(loss), loss, np.inf)[:, 0]
    slack = 1e-8 * loss[:, -p:].min(axis=1) + 32 * EPSILON * _length(y)[:, 0, 0]
    first_good = (loss <= (loss.min(axis=1) + slack)[:, None]).argmax(axis=1)
    return np.asarray(candidates[np.arange(len(y)), :, first_good])


def _shortest(A: Array, b: Array, kept: NDArray[np.bool]) -> Array:
    """Return the shortest θ with Aθ = b, which lies in the span of A's kept rows."""
    longest_first = np.argsort(-_length(A).mT, axis=-2)  # keeps QR accurate on uneven scales
    Q, T = np.linalg.qr(np.take_along_axis(A.mT, longest_first, axis=-2))
    blank = ~kept | (T.diagonal(0, -2, -1) == 0)[..., None]
    theta = Q @ _forward_substitute(T.mT + blank * np.eye(b.shape[-2]), b)
    return np.take_along_axis(theta, np.argsort(longest_first, axis=-2), axis=-2)


def _forward_substitute(L: Array, b: Array) -> Array:
    """Solve Lx = b. Reversed, L is upper triangular, so `solve` swaps no rows of uneven scale."""
    return np.asarray(np.linalg.solve(L[..., ::-1, ::-1], b[..., ::-1, :])[..., ::-1, :])
