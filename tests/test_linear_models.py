"""The fits, against hand-solved cases and a 200-digit oracle."""

import re
import warnings
from functools import partial

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from bias_variance_lessons.numerics.lifting import fit_and_score
from bias_variance_lessons.numerics.orthonormal import fit_degrees
from gen_tools import fit_least_squares, fit_ridge, make_sine, poly_features, to_unit_interval
from linear_models import effective_parameters, polynomial, ridge, standardise

from .running import SHARED, needs_shared

mp.mp.dps = 200


def oracle(Phi, y, lam=0):
    """Solve the normal equations exactly. A vanishing penalty picks the shortest solution."""
    A = mp.matrix(np.asarray(Phi).tolist())
    penalty = mp.diag([mp.mpf("1e-100")] + [mp.mpf("1e-100") + len(y) * mp.mpf(lam)] * (A.cols - 1))
    return mp.lu_solve(A.T * A + penalty, A.T * mp.matrix(list(y)))


def floats(vector):
    return np.array([float(value) for value in vector])


def exact_powers(x, k):
    return [[mp.mpf(float(value)) ** j for j in range(k + 1)] for value in x]


def assert_close_in_norm(found, exact, tolerance):
    assert np.linalg.norm(found - exact) <= tolerance * np.linalg.norm(exact)


@pytest.mark.parametrize("seed", range(40))
def test_fits_match_the_oracle_on_tall_wide_and_repeated_inputs(seed):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(1, 14), rng.integers(0, 8)
    u = rng.integers(-4, 5, n) / 4 if seed % 2 else rng.uniform(-1, 1, n)
    Phi, y, lam = poly_features(u, k), rng.normal(size=n), 10 ** rng.uniform(-9, 9)
    assert_close_in_norm(fit_least_squares(Phi, y), floats(oracle(Phi, y)), 1e-8)
    assert_close_in_norm(fit_ridge(Phi, y, 0), floats(oracle(Phi, y)), 1e-8)
    assert_close_in_norm(fit_ridge(Phi, y, lam), floats(oracle(Phi, y, lam)), 1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_ill_conditioned_interpolation_is_not_truncated(seed):
    x, y = make_sine(15, np.random.default_rng(seed))
    Phi = poly_features(to_unit_interval(x), 14)
    allowed = 10 * np.finfo(float).eps * np.linalg.cond(Phi)
    assert_close_in_norm(fit_least_squares(Phi, y), floats(oracle(Phi, y)), allowed)


@pytest.mark.parametrize("n", [6, 600, 200_000])
def test_many_rows_on_few_distinct_x_give_the_shortest_fit(n):
    values, means = np.array([0.1, 0.7, 0.9]), np.array([1.0, -2, 3])
    theta = fit_least_squares(poly_features(np.tile(values, n // 3), 5), np.tile(means, n // 3))
    assert_allclose(theta, floats(oracle(poly_features(values, 5), means)), rtol=1e-7)


@pytest.mark.parametrize("lam", [0, 1e-3, 1e12])
def test_fits_in_blocks_of_rows_match_the_oracle(lam):
    x, y = make_sine((2, 9), np.random.default_rng(0))
    Phi = poly_features(x, 4)
    # Repeating every row changes no mean, and gives each block different rows.
    found = fit_ridge(Phi.repeat(3001, axis=1), y.repeat(3001, axis=1), lam)
    for i in range(2):
        assert_allclose(found[i], floats(oracle(Phi[i], y[i], lam)), rtol=1e-8)


def test_a_stack_gives_what_each_set_gives_alone():
    x, y = make_sine((2, 3, 8), np.random.default_rng(0))
    x[1, 1] = x[1, 1, 0]  # one degenerate set among the others
    for k in (3, 11):
        Phi = poly_features(x, k)
        for fit in (fit_least_squares, lambda Phi, y: fit_ridge(Phi, y, 0.1)):
            for index in np.ndindex(2, 3):
                assert_close_in_norm(fit(Phi, y)[index], fit(Phi[index], y[index]), 1e-7)
    shared = poly_features(x[0, 0], 2)
    assert_allclose(fit_least_squares(shared, y)[1, 2], fit_least_squares(shared, y[1, 2]))


def test_years_and_timestamps():
    x = np.arange(2000, 2006)
    theta = fit_least_squares(poly_features(x, 2), (x - 2000) ** 2)
    assert poly_features([2006], 2) @ theta == pytest.approx(36, rel=1e-7)
    stamps = 4155915305 + np.array([0, 200, 400, 600])
    assert fit_least_squares(poly_features(stamps, 1), range(4))[1] == pytest.approx(0.005)
    assert poly_features(np.array([2000]), 6)[0, 6] == 6.4e19


def test_cases_solved_by_hand():
    assert_allclose(fit_ridge(poly_features([-1, 0, 1], 1), [9, 10, 11], 2), [10, 0.25])
    theta = fit_least_squares(poly_features([1, 1, 2, 2], 3), [0, 2, 2, 4])
    assert_allclose(poly_features([1, 2], 3) @ theta, [1, 3])
    assert_allclose(fit_least_squares([[1, 2]], [5]), [1, 2])
    assert_allclose(fit_least_squares(np.zeros((3, 2)), [1, 2, 3]), [0, 0])


def test_a_column_of_labels_is_not_broadcast():
    Phi, y = poly_features([0, 1, 2], 1), np.array([1.0, 2, 4])
    assert_allclose(fit_ridge(Phi, y[:, None], 0.5), fit_ridge(Phi, y, 0.5), strict=True)


@pytest.mark.parametrize(
    ("y", "lam", "words"),
    [([1, 2], 0, "one label per row"), ([1, np.nan, 2], 0, "finite"), ([1, 2, 3], -1, "lam")],
)
def test_bad_arguments_are_named(y, lam, words):
    with pytest.raises(ValueError, match=words):
        fit_ridge(poly_features([0, 1, 2], 1), y, lam)


def test_constant_columns_are_not_divided_by_zero():
    Phi = poly_features([0.1, 0.1, 0.1], 2)
    assert_allclose(standardise(Phi, Phi), [[1, 0, 0]] * 3, atol=1e-15)
    assert_allclose(standardise(Phi[:1], Phi[:1], ddof=1), [[1, 0, 0]])


@pytest.mark.parametrize(
    ("make_x", "k"),
    [
        (lambda rng: rng.random(15), 14),
        (lambda rng: rng.random(70), 30),
        (lambda rng: 1.7e9 + 1000 * rng.random(20), 5),
        (lambda rng: np.append(rng.random(30), 1000), 8),
    ],
)
def test_degree_fits_stay_exact_where_powers_fail(make_x, k):
    rng = np.random.default_rng(k)
    x = make_x(rng)
    y, new = rng.normal(size=len(x)), x[:5] + 0.01
    theta = oracle(exact_powers(x, k), y)
    predictions, train = fit_and_score(partial(fit_degrees, degrees=[0, k]), x, y, new)
    assert_allclose(predictions[1], floats(mp.matrix(exact_powers(new, k)) * theta), 1e-7)
    misses = floats(mp.matrix(exact_powers(x, k)) * theta - mp.matrix(list(y)))
    assert_allclose(train, [y.var(), np.mean(misses**2)], 1e-9, 1e-25)


def test_the_polynomial_model_is_least_squares_on_powers_even_with_too_few_points():
    x, y = make_sine((4, 6), np.random.default_rng(1))
    new, degrees = np.linspace(0, 1, 5), [9, 0, 5, 6]
    for k, found in zip(degrees, polynomial(degrees)(x, y, new), strict=True):
        theta = fit_least_squares(poly_features(2 * x - 1, k), y)
        assert_allclose(found, theta @ poly_features(2 * new - 1, k).T, 1e-7)


@pytest.mark.parametrize("n", [1, 5, 20])
def test_several_lambdas_match_the_oracle(n):
    x, y = make_sine((2, n), np.random.default_rng(n))
    Phi, new, lambdas = poly_features(2 * x - 1, 6), np.array([0.0, 0.4]), [1e-12, 0.1, 0, 1e-6, 10]
    thetas, preds = fit_ridge(Phi, y[..., None], lambdas), ridge(6, lambdas)(x, y, new)
    for i, lam in enumerate(lambdas):
        exact = floats(oracle(Phi[1], y[1], lam))
        assert_close_in_norm(thetas[i, 1], exact, 1e-8)
        assert_close_in_norm(preds[i, 1], poly_features(2 * new - 1, 6) @ exact, 1e-8)
        hat = [Phi[1] @ fit_ridge(Phi[1], label, lam) for label in np.eye(n)]  # each label alone
        assert effective_parameters(Phi, lambdas)[i, 1] == pytest.approx(np.trace(hat))


@pytest.mark.parametrize("lam", [1e-12, 0.1])
def test_ridge_can_penalise_every_coefficient(lam):
    Phi, y = np.random.default_rng(0).normal(size=(9, 4)), np.arange(9.0)
    exact = np.linalg.solve(Phi.T @ Phi + 9 * lam * np.eye(4), Phi.T @ y)
    assert_allclose(fit_ridge(Phi, y, lam, free=0), exact)


def test_columns_of_inputs_are_not_taken_for_a_stack():
    u = np.linspace(-1, 1, 7)[:, None]
    with pytest.raises(ValueError, match="ravel"):
        fit_ridge(poly_features(u, 2), u**2, 0.1)


@pytest.mark.parametrize("k", [22, 30, 35])
def test_raw_powers_of_high_degree_still_fit(k):
    x = np.linspace(0, 100, 80)
    Phi, y = poly_features(x, k), np.sin(x / 8) + np.random.default_rng(0).normal(0, 0.2, 80)
    for theta in (fit_least_squares(Phi, y), fit_ridge(Phi, y, 1e-3)):
        assert np.mean((Phi @ theta - y) ** 2) < 0.04  # the noise


def awkward_data(rng):
    n, k = rng.choice([1, 2, 5, 12, 30, 80, 400]), rng.integers(0, 41)
    shapes = [rng.random(n), np.arange(n) / n, rng.lognormal(0, 2, n), rng.integers(0, 4, n) / 3]
    u = shapes[rng.integers(4)]
    x = rng.choice([0, 0, -0.5, 1, 2000]) + 10.0 ** rng.integers(-3, 4) * u
    y = rng.choice([0, 1]) * np.sin(8 * u) + rng.choice([0, 0.2]) * rng.normal(size=n)
    return x, 10.0 ** rng.integers(-8, 9) * (y + rng.choice([0, 0, 1e6])), k


def test_a_fit_is_never_worse_than_the_mean_nor_much_worse_than_polyfit():
    for seed in range(1500):
        rng = np.random.default_rng(seed)
        x, y, k = awkward_data(rng)
        Phi, rounding = poly_features(x, k), 1e-14 * y.var() + (1e-13 * np.abs(y).max()) ** 2

        def error(theta, x=x, y=y, Phi=Phi):  # evaluated in two ordinary ways
            return max(np.mean((p - y) ** 2) for p in (Phi @ theta, np.polyval(theta[::-1], x)))

        free = error(fit_least_squares(Phi, y))
        penalised = error(fit_ridge(Phi, y, 10 ** rng.uniform(-12, 3)))
        assert max(free, penalised) <= y.var() * (1 + 1e-9) + rounding, seed
        if 1e-150 < np.abs(Phi[:, -1]).max() < 1e150:  # else polyfit itself fails
            with warnings.catch_warnings(action="ignore"):
                peer = np.polyfit(x, y, k)[::-1]
            # Where the fit is perfect, polyfit's error is only what rounding its terms leaves.
            its_rounding = np.mean((np.finfo(float).eps * np.abs(Phi) @ np.abs(peer)) ** 2)
            assert free <= 1.1 * max(error(peer), its_rounding) + rounding, seed


def test_columns_that_are_all_but_dependent_with_no_small_pivot():
    """Each column adds a clear direction to those before it, yet the inverse grows like 2^p."""
    rng, p = np.random.default_rng(0), 80
    Q = np.linalg.qr(np.column_stack([np.ones(200), rng.normal(size=(200, p - 1))]))[0]
    Phi, y = Q @ (np.eye(p) - np.triu(np.ones((p, p)), 1)), rng.normal(size=(20, 200))
    fits = fit_least_squares(Phi, y), np.linalg.lstsq(Phi, y.T)[0].T
    ours, theirs = (np.mean((theta @ Phi.T - y) ** 2, axis=1) for theta in fits)
    assert (ours <= 1.001 * theirs).all()


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_huge_and_tiny_columns_fit(scale):
    Phi = np.column_stack([np.ones(4), scale * np.arange(4)])
    assert_allclose(Phi @ fit_least_squares(Phi, [1, 3, 5, 7]), [1, 3, 5, 7])


@needs_shared
@pytest.mark.parametrize("name", ["Norris", "Pontius", "Filip", "Wampler1"])
def test_nists_certified_coefficients(name):
    path = SHARED / f"{name}.dat"
    certified = np.array(re.findall(r"(?m)^ +B\d+ +(\S+) +\S+ *$", path.read_text()), dtype=float)
    y, x = np.loadtxt(path, skiprows=60).T
    assert_allclose(fit_least_squares(poly_features(x, len(certified) - 1), y), certified, 1e-6)
