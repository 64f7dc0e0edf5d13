"""The findings as rows of tables: to export or hand to pandas, and to print."""

from collections.abc import Sequence
from typing import Any

from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.quoting import (
    forecast_of,
    in_percent,
    rounded,
    share_removed_of,
    training_error,
    typical_error,
)
from bias_variance_lessons.your_data.verdict_words import verdict_in_short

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
            tr("training error"): training_error(finding),
            tr("cross-validated error"): typical_error(finding),
        }
        if finding.classes:
            row[tr("error rate, %")] = in_percent(finding.classes.error_rate)
        row[tr("best model removes, %")] = share_removed_of(finding)
        row[tr("diagnosis")] = verdict_in_short(finding.verdict)
        rows.append(row)
    return rows


def forecasts_to_print(findings: Sequence[Finding]) -> list[Row]:
    """Return each model's first and last forecast, and the range of the last."""
    rows = []
    for finding in findings:
        first = forecast_of(finding)[0]
        last = forecast_of(finding)[-1]
        row: Row = {tr("model"): finding.name}
        for forecast in (first, last):
            row[tr("{rows:,.0f} rows", rows=forecast.rows)] = rounded(finding, forecast.error)
        low = format_number(rounded(finding, last.low))
        high = format_number(rounded(finding, last.high))
        span = low if low == high else tr("{low} to {high}", low=low, high=high)
        row[tr("range at {rows:,.0f} rows", rows=last.rows)] = span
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
