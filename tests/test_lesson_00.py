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
        assert row["test"] == pytest.approx(true_error(theta), rel=1e-3)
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
        assert run["first_cures"]["test"][panel] == pytest.approx(true_error(theta), rel=1e-3)
        assert run["first_cures"]["largest"][panel] == pytest.approx(np.abs(theta).max())
        assert_allclose(
            run.line("00_cures", "fit", panel)[1], np.polyval(theta, 2 * grid - 1), atol=1e-8
        )
    for words in ("overfitting.", "underfitting.", "lowest at degree 3.", "Such huge terms"):
        assert words in run.text


def test_the_printed_tables_are_the_exports():
    run = Run(0, "--tables", "markdown")
    errors = {"training error": "train", "test error": "test"}
    run.assert_table_shows("overfitting", {"degree k": "k"} | errors)
    run.assert_table_shows("first_cures", {"points": "n", "λ": "lambda"} | errors)
    run.assert_table_shows("coefficients", {"power of u": "j", "degree 9": "k=9"})
    assert "its test error is 2110." in run.text
    assert "test error falls to 0.0942." in run.text
    assert "test error falls to 0.251." in run.text


def test_test_error_never_falls_below_the_noise():
    assert Run(0, N_TRAIN=10_000)["overfitting"].at(k=9)["test"] == pytest.approx(0.0902, abs=5e-5)


def test_answers():
    clean = Run(0, NOISE_STD=0)
    assert clean["overfitting"]["test"].argmin() == 3
    assert "Degree 9 does not overfit" in clean.text
    assert "Ridge makes the test error worse" in clean.text
    assert "close to that limit at degree 3, 9." in Run(0, N_TRAIN=200).text
    strong = Run(0, LAMBDA=100)
    assert "too strong" in strong.text and "In return" not in strong.text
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
    for k in re.findall(r"Degree (\d+) has the lowest training error", run.text):
        row = table.at(k=int(k))
        assert row["train"] <= table["train"].min() * 1.001 and row["test"] > table["test"].min()
    for k in re.findall(r"Degree (\d+) has a high error even", run.text):
        assert all(
            table.at(k=int(k))[e] > table[e][table["test"].argmin()] for e in ("train", "test")
        )
    for k in re.findall(r"It is lowest at degree (\d+)", run.text):
        assert int(k) == table["k"][table["test"].argmin()]
    assert "less room to swing" not in run.text or cures["test"][1] < cures["test"][0]
    assert "error worse" not in run.text or cures["test"][2] > cures["test"][0]
    if "In return" in run.text:
        assert cures["test"][2] < cures["test"][0] and cures["train"][2] > cures["train"][0]
