"""Reading a user's file, beside NumPy's reader for tables with missing values."""

import numpy as np

from benchmarks.harness import HEADS, compare, peak_megabytes, row, table
from bias_variance_lessons.reading.datafile import read_data

READ = (
    "import pathlib, sys;"
    "from bias_variance_lessons.reading.datafile import read_data;"
    "read_data(pathlib.Path(sys.argv[1]), several=True)"
)
FILES = ((1_000_000, 2, 6), (1_000_000, 2, 17), (400_000, 20, 6))  # rows, columns, digits


def write_table(folder, rows, columns, digits):
    path = folder / f"table_{rows}_{columns}_{digits}.csv"
    values = np.random.default_rng(0).normal(size=(rows, columns))
    header = ",".join(f"c{i}" for i in range(columns))
    np.savetxt(path, values, f"%.{digits}g", ",", header=header, comments="")
    return path


def ours(path):
    data = read_data(path, several=True)
    return np.column_stack([data.x, data.y])


def main(folder):
    paths = {}
    table(*HEADS)
    for rows, columns, digits in FILES:
        name = f"{rows:,} rows of {columns} numbers with {digits} digits"
        path = write_table(folder, rows, columns, digits)
        paths[name] = path
        compare(
            f"Reading {name}",
            "`np.genfromtxt`",
            lambda path=path: ours(path),
            lambda path=path: np.genfromtxt(path, delimiter=",", skip_header=1),
            target=1,
            rtol=0,
        )
    table("File", "Size", "Peak memory to read it")
    for name, path in paths.items():
        size = path.stat().st_size / 1e6
        peak = peak_megabytes("-c", READ, path)
        row(name, f"{size:.0f} MB", f"{peak:.0f} MB")
