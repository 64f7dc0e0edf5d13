"""Each lesson's numbers, against published and independently computed values."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from .claims import check_claims
from .running import ROOT, SHARED, Run, needs_shared, write_xy

COURSE = SHARED / "ex5data1.mat"


def test_01_exports_the_fixed_columns_and_right_values():
    run = Run(1)
    measured = ["train", "bias2", "variance", "total", "test_mean", "test_median", "test_p90"]
    assert list(run["degree"]) == ["k", *measured]
    assert list(run["ridge"])[:9] == ["lambda", *measured, "theta_norm"]
    assert run["degree_true"]["total"][9] == pytest.approx(607, rel=0.2)
    assert run["degree"]["test_median"][9] == pytest.approx(0.18, rel=0.1)
    assert run["approximation"].at(k=7, n=30)["estimation"] == pytest.approx(1.97, rel=0.1)
    ridge = run["ridge"]
    assert_allclose(
        ridge["test_median"][2:], [0.28, 0.178, 0.173, 0.177, 0.215, 0.298, 0.479, 0.586], 0.06
    )
    assert 1e9 < ridge["test_median"][0] < 1e10 and 3e6 < ridge["theta_norm"][0] < 3e7
    assert np.isnan(ridge["bias2"][0]) and ridge["variance"][0] == np.inf


def test_01_editing_one_demo_leaves_the_other_numbers_alone():
    before, after = Run(1, REPEATS=40), Run(1, REPEATS=40, DEGREES=[3], APPROX_SIZES=[100])
    assert_allclose(before["ridge"]["test_mean"], after["ridge"]["test_mean"], 0)
    assert before["degree"]["variance"][3] == pytest.approx(after["degree"]["variance"][0])
    assert before["approximation"].at(k=5, n=100) == after["approximation"].at(k=5, n=100)


def test_02_tells_its_story_on_the_bundled_data():
    verdicts = re.findall(r"Diagnosis: (.*?)\.", Run(2).text)
    assert verdicts == ["high bias", "high variance", "neither", "high bias", "high variance"]


def test_02_matches_a_plain_solution_on_the_bundled_data():
    x, y = np.loadtxt(ROOT / "data/reservoir.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    powers = x[:, None] ** np.arange(1, 7)
    Phi = np.column_stack([np.ones(54), (powers - powers[:12].mean(0)) / powers[:12].std(0)])
    run = Run(2)
    for lam in run["lambda"]["lambda"]:
        theta = np.linalg.solve(
            Phi[:12].T @ Phi[:12] + lam * np.diag([0] + [1] * 6), Phi[:12].T @ y[:12]
        )
        train, validation, test = (
            part.mean() / 2 for part in np.split((Phi @ theta - y) ** 2, [12, 33])
        )
        row = run["lambda"].at(**{"lambda": lam})
        assert_allclose([row["train"], row["validation"]], [train, validation], 1e-7)
        if lam == run["final"]["lambda"][0]:
            assert run["final"]["test"][0] == pytest.approx(test)


@needs_shared
def test_02_gives_the_courses_numbers():
    run = Run(2, "--data", COURSE)
    assert "303.993192" in run.text
    assert_allclose(run["line"]["gradient"], [-15.303016, 598.250744], atol=1e-6)
    assert_allclose(run["line"]["fit_exact"], [13.087904, 0.367779], atol=1e-6)
    assert_allclose(
        run["learning_linear"]["train"][[0, 3, 10]], [0, 13.154049, 22.373906], atol=1e-6
    )
    assert_allclose(
        run["learning_linear"]["validation"][[0, 10]], [110.300366, 29.433818], atol=1e-6
    )
    assert_allclose(
        run["lambda"]["validation"][[0, 5, 9]], [22.119420, 7.012447, 10.596068], atol=1e-6
    )
    assert_allclose(np.ravel(list(run["final"].values())), [6, 3, 4.397619], atol=1e-6)
    run = Run(2, "--data", COURSE, DEGREE=8, STD_DDOF=1)
    assert_allclose(np.ravel(list(run["final"].values())), [8, 3, 3.859888], atol=1e-6)
    assert run["lambda"]["validation"][0] == pytest.approx(53.881426)


@pytest.mark.parametrize(
    ("number", "table", "column"), [(2, "lambda", "validation"), (3, "degrees", "loo")]
)
def test_years_and_timestamps_fit_as_well_as_small_numbers(number, table, column, tmp_path):
    rng = np.random.default_rng(0)
    t = np.arange(60.0)
    y = np.sin(t / 10) + rng.normal(0, 0.1, 60)
    small, years, stamps = (
        Run(number, "--data", write_xy(tmp_path, x, y))[table][column]
        for x in (t - 30, t + 1960, 86400 * t + 4155915305)
    )
    assert_allclose(years, stamps, 1e-7)
    assert years[0] == pytest.approx(small[0], rel=1e-7)


def test_02_spaces_the_sizes_of_a_long_curve(tmp_path):
    x = np.linspace(0, 1, 5000)
    sizes = Run(2, "--data", write_xy(tmp_path, x, np.sin(9 * x)), SUBSETS=5)["learning_linear"][
        "m"
    ]
    assert len(sizes) <= 20 and sizes[-1] == 3000


def test_03_reproduces_the_textbooks_leave_one_out_errors():
    run = Run(3)
    printed = (
        "24.23151 19.24821 19.33498 19.42443 19.03321 18.97864 18.83305 18.96115 19.06863 19.49093"
    )
    assert [f"{value:.5f}" for value in run["degrees"]["loo"]] == printed.split()
    assert all(value in run.text for value in printed.split())
    assert "bias" not in run.text
    own, nested, true = run["selection"]["median"]
    assert own < true < nested


@needs_shared
@pytest.mark.parametrize(
    ("name", "degree", "rows", "certified"),
    [
        ("Filip", 10, 82, 0.795851382172941e-03),
        ("Pontius", 2, 40, 0.155761768796992e-05),
        ("Norris", 1, 36, 26.6173985294224),
        ("Wampler1", 5, 21, 0),
    ],
)
def test_03_matches_nists_certified_residuals(name, degree, rows, certified):
    run = Run(3, "--data", SHARED / f"{name}.dat", "--x", "x", "--y", "y", REPEATS=2)
    assert_allclose(rows * run["degrees"].at(degree=degree)["train"], certified, rtol=1e-10)


@needs_shared
def test_03_on_the_co2_file():
    train = Run(3, "--data", SHARED / "co2_annmean_mlo.txt", REPEATS=2)["degrees"]["train"]
    assert_allclose(train[[0, 1, 2, 4]], [8.318703, 0.416364, 0.408603, 0.245631], atol=1e-6)


def test_03_says_when_the_degrees_tried_are_too_low(tmp_path):
    x = np.linspace(0, 1, 200)
    path = write_xy(tmp_path, x, np.sin(12 * x) + np.random.default_rng(0).normal(0, 0.1, 200))
    low, enough = (Run(3, "--data", path, DEGREES=range(top), REPEATS=2) for top in (6, 20))
    for words in ("one above 5 may do better", "Ridge at degree 10 beat"):
        assert words in low.text
    for words in ("may do better", "Ridge at degree 10 beat"):
        assert words not in enough.text
    check_claims(low)


def test_03_leaves_out_degrees_that_the_data_cannot_support(tmp_path):
    run = Run(3, "--data", write_xy(tmp_path, [1, 1, 2, 2], [0, 2, 2, 4]), REPEATS=2)
    assert list(run["degrees"]["degree"]) == [1]
    assert "Only 2 distinct x exist" in run.text


@pytest.mark.parametrize("number", [2, 3])
@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1], [2], "too few rows"),
        ([3] * 9, range(9), "x is constant"),
        (range(9), [0.1] * 9, "y is constant"),
    ],
)
def test_data_with_nothing_to_learn_is_refused(number, x, y, words, tmp_path):
    Run(number, "--data", write_xy(tmp_path, x, y)).assert_refused(words)


def test_04_true_values_and_cures():
    run = Run(4, REPEATS=2000)
    assert run["running_mean"]["true"][0] == pytest.approx(607, rel=0.2)
    assert run["true_by_size"].at(n=30)["k=5"] == pytest.approx(0.1475, rel=0.03)
    cures = run["cures"]
    assert cures.at(cure="even spacing")["true_variance"] == pytest.approx(0.0269, abs=5e-5)
    assert_allclose(cures["mean"][1:], cures["true"][1:], 0.05)


def test_05_measurements_follow_the_formulas():
    d, noise, repeats = 20, 0.25, 4000
    run = Run(
        5,
        D=d,
        NOISE_STD=0.5,
        REPEATS=repeats,
        SIZES=[5, 12, 19, 20, 21, 30, 60],
        N_TRAIN=10,
        FEATURE_COUNTS=[1, 3, 10, 18, 20],
    )
    sizes = run["descent_sizes"]
    assert np.isinf(sizes["exact_risk"][2:5]).all()
    for n in (5, 12, 30, 60):
        risk = 1 - n / d + noise * n / (d - n - 1) if n < d else noise * d / (n - d - 1)
        bias2, row = max(1 - n / d, 0) ** 2, sizes.at(n=n)
        assert_allclose([row["exact_risk"], row["exact_bias2"]], [risk, bias2])
        assert_allclose([row["risk"], row["bias2"]], [risk, bias2], 0.05, 3 * risk / repeats)
    features = run["descent_features"]
    assert_allclose(np.delete(features["risk"], 2), np.delete(features["exact_risk"], 2), 0.05)
    assert features["theta_norm"].argmax() == features["smallest_singular"].argmin() == 2
    assert (np.diff(run["descent_ridge"]["ridge_risk"]) < 0).all()
