"""Every lesson as a whole process, at its defaults and at a larger size."""

from functools import partial

import numpy as np

from datasets import make_sine

from .harness import ROOT, duration, peak_megabytes, python, row, table, timed


def data_file(folder, rows, columns):
    rng = np.random.default_rng()
    path = folder / f"{rows}_{columns}.csv"
    x, y = make_sine((columns, rows), rng)
    header = ",".join([*(f"x{i}" for i in range(columns)), "y"])
    np.savetxt(path, np.column_stack([*x, y.sum(axis=0)]), "%.6g", ",", header=header, comments="")
    return path


def larger(number, folder):
    """Return a description and options: ten or more times the training sets or the rows."""
    if number in ("02", "03"):
        return "100,000 rows", ["--data", data_file(folder, 100_000, 1)]
    if number == "08":
        return "4,000 rows", ["--data", data_file(folder, 4000, 7)]
    [path] = ROOT.glob(f"{number}_*.py")
    name = "N_TRAIN" if number == "00" else "REPEATS"
    [line] = [line for line in path.read_text("utf-8").splitlines() if line.startswith(f"{name} =")]
    value = (100 if number == "01" else 10) * int(line.split()[2])
    return f"`{name}` = {value:,}", ["--set", f"{name}={value}"]


def main(folder):
    table("Lesson", "Tables", "With figures", "Larger", "Tables", "Peak memory")
    for path in sorted(ROOT.glob("[0-9][0-9]_*.py")):
        size, options = larger(path.name[:2], folder)
        runs = (["--no-figures"], ["--figures", folder], ["--no-figures", *options])
        bare, full, large = (duration(timed(partial(python, path, *run), 2)[1]) for run in runs)
        row(path.name[:2], bare, full, size, large, f"{peak_megabytes(path, *runs[2]):.0f} MB")
