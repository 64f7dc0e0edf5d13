"""The findings as rows of tables: to export or hand to pandas, and to print."""

from collections.abc import Sequence
from typing import Any

from bias_variance_lessons.numerics.estimate import plus_minus
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.quoting import in_percent, to_two_digits, typical_error

Row = dict[str, Any]


def comparison_rows(findings: Sequence[Finding]) -> list[Row]:
    """Return a row of plain values for each model. These are the columns of comparison.csv."""
    choice = comparison.recommend(findings)
    rows = []
    for finding in findings:
        row = {
            "model": str(finding.name),
            "train": float(finding.train),
            "cv": float(finding.cv),
            "cv_se": finding.cv.se,
            "diagnosis": str(finding.verdict.diagnosis),
            "recommended": int(finding is choice),
        }
        if finding.classes:
            row["error_rate"] = float(finding.classes.error_rate)
        rows.append(row)
    return rows


def comparison_to_print(findings: Sequence[Finding]) -> list[Row]:
    """Return the comparison as it is shown, with translated heads for keys."""
    rows = []
    for finding in findings:
        row = {
            tr("model"): finding.name,
            tr("training error"): to_two_digits(finding.train),
            tr("cross-validated error"): plus_minus(finding.cv),
        }
        if finding.classes:
            row[tr("error rate, %")] = in_percent(finding.classes.error_rate)
        else:
            row[tr("typical error")] = typical_error(finding)
        row[tr("diagnosis")] = finding.verdict.diagnosis
        rows.append(row)
    return rows


def curve_rows(findings: Sequence[Finding]) -> list[Row]:
    """Return a row for each model and each size of training set, as in curves.csv."""
    rows = []
    for finding in findings:
        for size, train, cv in zip(
            finding.sizes, finding.train_curve, finding.cv_curve, strict=True
        ):
            rows.append({"model": finding.name, "rows": size, "train": train, "cv": cv})
    return rows


def forecast_rows(findings: Sequence[Finding]) -> list[Row]:
    """Return a row for each model and each number of rows ahead, as in forecast.csv."""
    rows = []
    for finding in findings:
        for forecast in finding.forecast:
            rows.append({"model": finding.name, **forecast._asdict()})
    return rows
