"""Lesson 00, against np.polyfit and the normal equations on the points that it draws."""

import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from .running import DEGREES, EDITS, LAMBDAS, SIZES, Run, run_answer

GRID = (np.arange(4000) + 0.5) / 4000


def true_error(u_coefficients):
    return (
        np.mean((np.polyval(u_coefficients, 2 * GRID - 1) - np.sin(2 * np.pi * GRID)) ** 2) + 0.09
    )


def test_tables_and_figures_match_polyfit():
    run = Run(0, figures=True)
    x, y = run.line("00_fits", "training points")
    assert len(x) == 10 and list(run["overfitting"]["k"]) == [0, 1, 3, 9]
    for panel, k in enumerate([0, 1, 3, 9]):
        theta, row = np.polyfit(2 * x - 1, y, k), run["overfitting"].at(k=k)
        assert_allclose(run["coefficients"][f"k={k}"][: k + 1].astype(float), theta[::-1], 1e-6)
        assert_allclose(row["train"], np.mean((np.polyval(theta, 2 * x - 1) - y) ** 2), atol=1e-12)
        assert row["test"] == pytest.approx(true_error(theta), rel=0.06)
        grid, curve = run.line("00_fits", "fit", panel)
        assert_allclose(curve, np.polyval(theta, 2 * grid - 1), atol=1e-5)
        drawn = [run.line("00_errors", label)[1][k] for label in ("training error", "test error")]
        assert drawn == [row["train"], row["test"]]
    assert run["overfitting"]["train"][-1] == 0

    Phi = np.vander(2 * x - 1, 10)
    ridge = np.linalg.solve(Phi.T @ Phi + 10 * 0.001 * np.diag([1] * 9 + [0]), Phi.T @ y)
    more_x, more_y = run.line("00_cures", "training points", 1)
    assert len(more_x) == 100 and set(x) < set(more_x)
    for panel, theta in ((1, np.polyfit(2 * more_x - 1, more_y, 9)), (2, ridge)):
        assert run["first_cures"]["test"][panel] == pytest.approx(true_error(theta), rel=0.04)
        assert_allclose(
            run.line("00_cures", "fit", panel)[1], np.polyval(theta, 2 * grid - 1), atol=1e-8
        )
    for words in (
        "overfits",
        "underfits",
        "lowest at k = 3.",
        "swell",
        "More data",
        "Ridge raises",
    ):
        assert words in run.text


def test_answers():
    assert Run(0, NOISE_STD=0)["overfitting"]["test"].argmin() == 3
    test = Run(0, N_TRAIN=200)["overfitting"]["test"]
    assert_allclose(test[2:], 0.095, 0.07)
    strong = Run(0, LAMBDA=100)
    assert "almost flat" in strong.text and "almost flat" not in Run(0).text
    cures = strong["first_cures"]
    assert cures["test"][2] == pytest.approx(Run(0)["overfitting"]["test"][0], rel=0.02)
    first, *_, last = run_answer(0)["rows"]
    assert first["train"] < 1e-9 < 1 < first["test"]
    assert_allclose([last["train"], last["test"]], 0.09, atol=0.025)


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    r = random.Random(seed)
    run = Run(
        0,
        figures=seed % 4 == 0,
        SEED=seed,
        N_TRAIN=r.choice(SIZES),
        LAMBDA=r.choice(LAMBDAS[2:]),
        NOISE_STD=r.choice([0, 0.01, 0.3, 5]),
        DEGREES=r.choices(DEGREES, k=r.choice([1, 2, 4, 9])),
        EXTRA_POINTS=r.choice(SIZES),
    )
    run.assert_tidy()
    table, cures = run["overfitting"], run["first_cures"]
    for k in re.findall(r"Degree (\d+) fits the training set best", run.text):
        row = table.at(k=int(k))
        assert row["train"] <= table["train"].min() * 1.001 and row["test"] > table["test"].min()
    for k in re.findall(r"Degree (\d+) does worse on both", run.text):
        assert all(
            table.at(k=int(k))[e] > table[e][table["test"].argmin()] for e in ("train", "test")
        )
    for k in re.findall(r"lowest at k = (\d+)", run.text):
        assert int(k) == table["k"][table["test"].argmin()]
    assert "More data pins" not in run.text or cures["test"][1] < cures["test"][0]
    if "Ridge raises" in run.text:
        assert cures["test"][2] < cures["test"][0] and cures["train"][2] > cures["train"][0]
