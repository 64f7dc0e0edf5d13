"""Run a lesson with edited constants, and read what it printed and exported."""

import ast
import contextlib
import csv
import io
import re
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
LESSONS = {int(path.name[:2]): path for path in sorted(ROOT.glob("0*.py"))}

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data is absent")


def edited(number, **constants):
    """Return a lesson's source with constants replaced. A string value is Python source."""
    lines = LESSONS[number].read_text("utf-8").splitlines()
    for name, value in constants.items():
        [index] = [i for i, line in enumerate(lines) if re.match(rf"{name}(: .*)? = ", line)]
        lines[index] = f"{name} = {value}"
    return "\n".join(lines)


class Table(dict):
    """Columns by name; `at` picks a row."""

    def at(self, **keys):
        [index] = np.flatnonzero(np.all([self[k] == v for k, v in keys.items()], axis=0))
        return {name: column[index] for name, column in self.items()}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        heads, *rows = csv.reader(file)
    table = Table()
    for head, cells in zip(heads, zip(*rows, strict=True), strict=True):
        try:
            table[head] = np.array(cells, dtype=float)
        except ValueError:
            table[head] = np.array(cells)
    return table


class Run:
    """One run of a lesson in this process, where any NumPy warning is an error."""

    def __init__(self, number, *options, figures=None, **constants):
        self.number, self.edits = number, constants
        self.module = types.ModuleType("__main__")
        code = compile(ast.parse(edited(number, **constants)), str(LESSONS[number]), "exec")
        out, err, self.status = io.StringIO(), io.StringIO(), 0
        with tempfile.TemporaryDirectory() as folder:
            drawing = ["--figures", figures] if figures else ["--no-figures"]
            argv = ["lesson", "--csv", folder, *map(str, [*drawing, *options])]
            with (
                mock.patch.object(sys, "argv", argv),
                contextlib.redirect_stdout(out),
                contextlib.redirect_stderr(err),
            ):
                try:
                    exec(code, self.module.__dict__)
                except SystemExit as stop:
                    self.status = stop.code
            self.tables = {path.stem: read_csv(path) for path in Path(folder).glob("*.csv")}
        self.out, self.err = out.getvalue(), err.getvalue()
        self.text = " ".join(self.out.split())

    def __getitem__(self, name):
        assert self.status == 0, self.err
        return self.tables[name]

    @property
    def bullets(self):
        return [" ".join(b.split()) for b in re.findall(r"(?m)^• (.*(?:\n  \S.*)*)", self.out)]

    def assert_refused(self, *words):
        assert self.status == 2
        assert self.err.count("\n") == 1
        for word in words:
            assert word in self.err


def write_xy(folder, x, y):
    path = folder / "data.csv"
    np.savetxt(path, np.column_stack([x, y]), "%.17g", ",", header="x,y", comments="")
    return path
