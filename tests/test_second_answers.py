"""A second answer is what a user gets by putting the table right, with the same options."""

import numpy as np
import pytest

from bias_variance_lessons import diagnose
from bias_variance_lessons.reading.datafile import data_from_columns
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.next_steps import in_short
from bias_variance_lessons.your_data.study import try_models

ROWS = 90
WILD = 17


def through_diagnose(X, y, labels, folds, seed):
    return diagnose(X, y, folds=folds, seed=seed, **labels)


def through_the_lesson(X, y, labels, folds, seed):
    return try_models(data_from_columns(X, y, **labels), folds, {}, seed, False, False, None)


@pytest.mark.parametrize("answer", [through_diagnose, through_the_lesson])
@pytest.mark.parametrize("held_out_by", [None, "groups", "time"])
def test_a_second_answer_keeps_the_folds_seed_groups_and_time(monkeypatch, answer, held_out_by):
    monkeypatch.setattr(comparison, "MOST_CUTS", 1)  # to save time
    compare_briefly = comparison.compare_briefly
    second_findings = []

    def recorded(*arguments):
        second_findings.append(compare_briefly(*arguments))
        return second_findings[-1]

    monkeypatch.setattr(comparison, "compare_briefly", recorded)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 2))
    y = X @ [1, 2] + rng.normal(size=ROWS)
    y[WILD] = -999
    labels = {held_out_by: np.arange(ROWS) // 3} if held_out_by else {}
    spoilt = answer(X, y, labels, folds=3, seed=7)

    kept = np.arange(ROWS) != WILD
    kept_labels = {name: column[kept] for name, column in labels.items()}
    mended = answer(X[kept], y[kept], kept_labels, folds=3, seed=7)

    [second] = second_findings
    expected = {finding.name: float(finding.cv) for finding in mended.findings}
    assert {finding.name: float(finding.cv) for finding in second} == pytest.approx(expected)
    said = spoilt.notes[0] if answer is through_diagnose else spoilt.doubts[0].answer
    assert in_short(data_from_columns(X, y), mended.findings) in said


def test_a_second_answer_reports_on_a_model_that_was_asked_for_by_name():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 2))
    y = 20 + X @ [1, 2] + rng.normal(size=ROWS)
    y[WILD] = 9999  # without this row y is not skewed, so log y is not tried unasked
    second_answer = diagnose("ridge on log y", X, y).notes[0].split("Without")[1]
    assert "ridge on log y" in second_answer
