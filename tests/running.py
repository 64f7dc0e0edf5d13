"""Run a lesson with edited constants, and read what it printed, exported and drew."""

import ast
import contextlib
import csv
import io
import os
import re
import runpy
import sys
import tempfile
import types
from decimal import Decimal
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
LESSONS = {int(path.name[:2]): path for path in sorted(ROOT.glob("[0-9][0-9]_*.py"))}
EDITS = int(os.environ.get("EDITS", 8))  # random edits of each lesson
EXERCISES_HEADING = re.compile(r"\n(?:Try this|动手试试)\n=+\n")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data is absent")

# What random edits choose from. A string is Python source.
TARGETS = [
    "sine_target",
    "sine_target",
    "lambda x: np.cos(2 * np.pi * x)",
    "lambda x: x > 0.5",
    "lambda x: np.where(x < 0.3, -1, 1)",
    "lambda x: abs(x - 0.5)",
    "lambda x: 3 * x - 1",
    "lambda x: 2",
    "lambda x: 0 * x",
    "np.exp",
    "np.sqrt",
    "np.poly1d([1, 0, -1])",
    "lambda x: 1e6 * np.sin(9 * x)",
]
NOISES = [0, 0, 1e-6, 0.01, 0.3, 0.3, 1, 100, "lambda x: 0.1 + x"]
INPUTS = ["'uniform'"] * 4 + ["'even'", "__import__('scipy.stats').stats.beta(2, 2)"]
DEGREES = [0, 1, 2, 3, 4, 5, 6, 7, 9, 14, 25, 50]
SIZES = [2, 3, 5, 8, 15, 30, 30, 60, 300]
LAMBDAS = [0, 0, 1e-15, 1e-9, 1e-6, 1e-3, 0.01, 0.3, 1, 10, 1e4, 1e15]


def edited(number, **constants):
    """Return a lesson's source with constants replaced. A string value is Python source."""
    lines = LESSONS[number].read_text("utf-8").splitlines()
    for name, value in constants.items():
        [index] = [i for i, line in enumerate(lines) if re.match(rf"{name}(: .*)? = ", line)]
        lines[index] = f"{name} = {value}"
    return "\n".join(lines)


def quick(number):
    """Return options that shorten a lesson, for tests that are not about its numbers."""
    has_repeats = re.search(r"(?m)^REPEATS\b", LESSONS[number].read_text("utf-8"))
    return ["--set", "REPEATS=30"] if has_repeats else []


class Table(dict):
    """Columns by name; `at` picks a row."""

    def at(self, **keys):
        [index] = np.flatnonzero(np.all([self[k] == v for k, v in keys.items()], axis=0))
        return {name: column[index] for name, column in self.items()}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        heads, *rows = csv.reader(file)
    table = Table()
    for head, cells in zip(heads, zip(*rows, strict=True), strict=True):
        try:
            table[head] = np.array(cells, dtype=float)
        except ValueError:
            table[head] = np.array(cells)
    return table


def printed_tables(text):
    """Return the Markdown tables in a text, each as a dict from heads to cells."""
    tables = []
    for block in re.findall(r"(?m)(?:^\|.*\n)+", text):
        head, _, *body = (re.split(r"(?<!\\)\|", line)[1:-1] for line in block.splitlines())
        columns = zip(head, *body, strict=True)
        columns = ([cell.strip().replace("\\", "") for cell in column] for column in columns)
        tables.append({name: cells for name, *cells in columns})
    return tables


def last_unit(cell):
    """Return what one unit in the last digit of a printed number is worth. 600 counts as 6e2."""
    number = Decimal(cell)
    return 10.0 ** (number if "." in cell else number.normalize()).as_tuple().exponent


def shows(cell, value):
    """Say whether a printed cell is this value, rounded."""
    if isinstance(value, str):
        return cell == value
    if cell.startswith("<"):
        return value < float(cell[1:])
    cell = cell.partition(" ±")[0].strip("~*")
    if not np.isfinite(value):
        return cell == ("n/a" if np.isnan(value) else "∞")
    return value == 0 if cell == "0" else abs(float(cell) - value) <= 0.5001 * last_unit(cell)


def shows_column(cells, values):
    return len(cells) == len(values) and all(map(shows, cells, values))


class Run:
    """One run of a lesson in this process, where any NumPy warning is an error.

    `figures` is a folder to save them in, or True to draw them without the cost of rendering.
    """

    def __init__(self, number, *options, figures=None, **constants):
        self.number, self.edits, self.figures = number, constants, {}
        self.module = types.ModuleType("__main__")
        self.module.__file__ = str(LESSONS[number])
        code = compile(ast.parse(edited(number, **constants)), str(LESSONS[number]), "exec")
        out, err, self.status = io.StringIO(), io.StringIO(), 0
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            drawing = ["--figures", figures] if figures else ["--no-figures"]
            argv = ["lesson", "--csv", folder, *map(str, [*drawing, *options])]
            stack.enter_context(mock.patch.object(sys, "argv", argv))
            stack.enter_context(contextlib.redirect_stdout(out))
            stack.enter_context(contextlib.redirect_stderr(err))
            if figures is True:
                stack.enter_context(
                    mock.patch("bias_variance_lessons.output.figures.save_figures", self._draw)
                )
            try:
                exec(code, self.module.__dict__)
            except SystemExit as stop:
                self.status = stop.code
            self.tables = {path.stem: read_csv(path) for path in Path(folder).glob("*.csv")}
        self.err = err.getvalue()
        # The exercises are kept apart, so that their words never pass for an observation.
        self.out, *ending = EXERCISES_HEADING.split(out.getvalue().replace(folder, "DIR"))
        self.exercises = " ".join("".join(ending).split())
        self.text = " ".join(self.out.split())

    def _draw(self, drawings, *_):
        from bias_variance_lessons.output.figures import Figure, styled

        with styled() as draw:
            for name, drawing in drawings.items():
                self.figures[name] = Figure()
                draw(self.figures[name], drawing)

    def __getitem__(self, name):
        assert self.status == 0, self.err
        return self.tables[name]

    def line(self, figure, label, panel=0):
        """Return the x and y of the line with this label."""
        [line] = [one for one in self.figures[figure].axes[panel].lines if one.get_label() == label]
        return tuple(np.asarray(values, dtype=float) for values in line.get_data())

    def assert_table_shows(self, export, heads):
        """A printed table has this export's values. `heads` maps its heads to the export's columns.

        The run needs `--tables markdown`.
        """
        tables = [table for table in printed_tables(self.out) if set(heads) <= set(table)]
        assert tables, f"no printed table is headed {list(heads)}"
        assert any(
            all(shows_column(table[head], self[export][name]) for head, name in heads.items())
            for table in tables
        ), (tables, self[export])

    @property
    def bullets(self):
        return [" ".join(b.split()) for b in re.findall(r"(?m)^• (.*(?:\n  \S.*)*)", self.out)]

    def assert_refused(self, *words):
        assert self.status == 2
        assert self.err.count("\n") == 1
        for word in words:
            assert word in self.err

    def assert_tidy(self):
        """The run ended well, fits 80 columns, and shows no raw nan, inf or template."""
        assert (self.status, self.err) == (0, "")
        assert [line for line in self.out.splitlines() if len(line) > 80 and "/" not in line] == []
        assert not re.search(r"\b(nan|inf)\b|np\.float|\{\w+\}", self.out)


def run_answer(number):
    """Run the answer to a lesson's code exercise, and return its variables."""
    return runpy.run_path(str(ROOT / f"docs/answers/lesson_{number:02}.py"), run_name="__main__")


def write_xy(folder, x, y):
    path = folder / "data.csv"
    np.savetxt(path, np.column_stack([x, y]), "%.17g", ",", header="x,y", comments="")
    return path
