"""Tables as CSV files, and how an earlier export is told from a user's own file."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from bias_variance_lessons.output.saving import is_read_only, write_whole
from bias_variance_lessons.output.tables import Rows

# Columns that a table has for some data only.
OPTIONAL_COLUMNS = {"error_rate"}
# The headers of release 0.2.0, whose exports are replaced like this release's own.
RELEASED_HEADERS = {
    "approximation": "k n approximation estimation estimation_se rule excess",
    "bagging": "model fits train bias2 variance total",
    "classification": "k train test bayes",
    "classification_dimensions": "d k neighbours linear bayes",
    "classification_losses": "k test squared",
    "classification_split": "k bayes bias costs helps test",
    "coefficients": "j k=",
    "comparison": "model train cv cv_se diagnosis",
    "contest": "target model setting train bias2 variance total",
    "cures": "cure mean median worst true true_se true_bias2 true_variance",
    "curves": "model rows train cv",
    "degree": "k train bias2 variance total test_mean test_median test_p90",
    "degree_true": (
        "k bias2 bias2_se variance variance_se total total_se approximation estimation"
    ),
    "degrees": "degree train kfold kfold_se loo choice",
    "descent_features": "p risk median_risk exact_risk theta_norm smallest_singular",
    "descent_ridge": "n lambda risk ridge_risk",
    "descent_sizes": "n bias2 variance risk exact_bias2 exact_variance exact_risk",
    "diagnosis": "degree lambda train held_out floor bias gap diagnosis bias_se gap_se",
    "dials": "model setting train bias2 variance total",
    "final": "degree lambda test test_se",
    "first_cures": "cure n lambda train test",
    "forecast": "model rows error low high gain gain_low gain_high",
    "lambda": "lambda train validation",
    "lambdas": "lambda kfold kfold_se choice",
    "leakage": "folds degree score true",
    "learning_linear": "m train validation",
    "learning_polynomial": "m train validation",
    "learning_subsets": "m k=,λ=",
    "line": "theta gradient numerical fit_tnc fit_exact",
    "my_models": "model train bias2 variance total test_mean test_median test_p90",
    "overfitting": "k train test",
    "parameters": "model setting train bias2 variance total parameters",
    "recommendation": (
        "x y rows degree miss nested_miss centre scale equation forward_miss without_lines"
    ),
    "remedies": "k remedy change before after gain gain_se endorsed doubtful",
    "ridge": (
        "lambda train bias2 variance total test_mean test_median test_p90 theta_norm "
        "parameters bias2_se variance_se total_se approximation estimation"
    ),
    "running_mean": "sets mean median true true_se worst_share",
    "scaling": "features condition train_tnc train_exact",
    "selection": "estimate median too_low",
    "splits": "degree wins lowest median highest",
    "true_by_size": "n k= k=_se",
}


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows at full precision, with `inf` for infinite and `nan` for undefined."""
    lines: list[Iterable[object]] = [rows[0].keys(), *(row.values() for row in rows)]
    text = _as_csv(map(_as_cell, line) for line in lines)
    # Excel reads λ only after a byte-order mark, which other programs are spared where possible.
    write_whole(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def is_replaceable(path: Path, rows: Rows) -> bool:
    """Say whether the path is free, or holds an earlier export of this table.

    An export has this table's whole header, and our own way with quotes and line ends.
    """
    if not path.exists():
        return True
    if not path.is_file() or is_read_only(path):
        return False
    try:
        text = path.read_bytes().decode("utf-8-sig")
        header, *lines = csv.reader(io.StringIO(text, newline=""))
    except (ValueError, csv.Error):  # in another encoding, empty, or no table
        return False
    known_headers = (_outline(rows[0]), RELEASED_HEADERS.get(path.stem))
    return _outline(header) in known_headers and text == _as_csv([header, *lines])


def _outline(header: Iterable[str]) -> str:
    """Return a header without what changes from run to run, such as the 3 of a column k=3."""
    names = [re.sub(r"(?<==)[\d.e+-]+", "", name) for name in header]
    return " ".join(name for name in dict.fromkeys(names) if name not in OPTIONAL_COLUMNS)


def _as_csv(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue()


def _as_cell(value: object) -> object:
    """Keep text that a spreadsheet would run as a formula as text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
