"""How numbers and tables are written."""

import shutil
import subprocess
from math import inf, nan

import numpy as np
import pytest

from bias_variance_lessons.numerics.estimate import Estimate, plus_minus
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.tables import Table, as_grid, print_table
from bias_variance_lessons.output.terminal import plain_text

from .running import LESSONS, Run, quick

AWKWARD = r"[a]_b & 5% $x$ #{c} \input ~^ <i>|*--"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.11134, "0.111"),
        (0.09999, "0.100"),
        (0.01, "0.01"),
        (-2.1949e-5, "-2.19e-5"),
        (3146.0, "3150"),
        (4.107e9, "4.11e9"),
        (Estimate(607.3, 4), "610"),
        (Estimate(607.3, 9), "600"),
        (Estimate(0.14753, 0.0004), "0.148"),
        (Estimate(0.14753, 0.0008), "0.15"),
        (Estimate(0.14753, 0.008), "0.1"),
        (Estimate(0.0962, 0.004), "0.10"),
        (plus_minus(Estimate(7.68, 0.87)), "7.7 ± 0.9"),
        (plus_minus(Estimate(24.23, 1.86)), "24 ± 2"),
        (plus_minus(Estimate(0.1118, 0.0004)), "0.112 ± 0.001"),
        (plus_minus(Estimate(59, 1e40)), "59 ± 1e40"),
        (Estimate(0, rough=True), "~0"),
        (Estimate(0.14753, inf), "~0.1"),
        (Estimate(3146, 900, rough=True), "~3000"),
        (inf, "∞"),
        (nan, "n/a"),
    ],
)
def test_digits(value, text):
    assert format_number(value) == text


def test_numbers_line_up_on_the_point_and_footnotes_come_once(capsys):
    wild = Estimate(inf, note="Too wild.")
    print_table([{"k": k, "total": total} for k, total in enumerate([0.0123, 45.61, wild, wild])])
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:4] == ["0   0.0123", "1  45.6"] and lines.count("∞   Too wild.") == 1


def test_a_wide_table_continues_below(capsys):
    print_table([{"n": 7} | {f"column{i}": i + 0.5 for i in range(20)}])
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    cells = [cell for line in lines if line.startswith("7") for cell in line.split()[1:]]
    assert list(map(float, cells)) == list(np.arange(20) + 0.5)


def test_a_value_and_its_error_each_line_up():
    values = [Estimate(7.68, 0.87), Estimate(124.2, 18.6), Estimate(0.312, 0.021)]
    rows = [{"cv": plus_minus(value)} for value in values] + [{"cv": 2.5}]
    assert plain_text(as_grid(rows)).splitlines()[1:] == [
        "  7.7  ±  0.9",
        "120    ± 20",
        "  0.31 ±  0.02",
        "  2.5",
    ]


def test_heads_wrap_only_where_that_keeps_a_table_in_one_piece():
    heads = ["k", "training error", "cross-validated error", "error on new rows"]
    assert len(plain_text(as_grid([dict.fromkeys(heads, 1)])).splitlines()) == 2
    heads += ["its standard error", "share of wins"]
    assert plain_text(as_grid([dict.fromkeys(heads, 1)])).splitlines() == [
        "   training  cross-validated  error on  its standard    share",
        "k     error            error  new rows         error  of wins",
        "1         1                1         1             1        1",
    ]


def test_trends_respect_the_uncertainty():
    table = Table({"a": a, "b": Estimate(a, 1)} for a in (3.0, 1.0, 2.0))
    assert (table.falls("a"), table.rises("a"), table.falls("b")) == (True, False, False)
    assert [len(table.lowest(column)) for column in "ab"] == [1, 3]


def test_markdown_keeps_text_as_text():
    grid = as_grid([{"model": "a|*b*<i>", "bias2": 0.5}])
    expected = ["| model | bias² |", "| :--- | ---: |", r"| a\|\*b\*\<i\> | 0.5 |"]
    assert plain_text(grid, "markdown").splitlines() == expected


def test_latex_keeps_text_as_text():
    lines = plain_text(as_grid([{"model": r"[5%]_$\x", "lambda": inf}]), "latex").splitlines()
    assert r"model & $\lambda$ \\" in lines
    assert r"{[}5\%{]}\_\$$\backslash$x & $\infty$ \\" in lines


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_every_lessons_latex_compiles(tmp_path):
    printed = plain_text(as_grid([{"model": AWKWARD, "α γ θ₁": -1e-9}]), "latex") + "\n\n"
    printed += "".join(Run(n, "--tables", "latex", *quick(n)).out for n in LESSONS)
    tables = [part for part in printed.split("\n\n") if part.lstrip().startswith(r"\begin")]
    assert len(tables) > 2 * len(LESSONS)
    document = [r"\documentclass{article}\begin{document}", *tables, r"\end{document}"]
    (tmp_path / "handout.tex").write_text("\n\n".join(document), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "handout.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-600:]
