"""One run of a lesson: its options, random streams, tables and figures."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from . import checks
from .charts import Panel
from .options import parse_options
from .tables import Rows, print_table, write_csv
from .text import InputError, emit, explain, heading, report, tr, use_utf8

if TYPE_CHECKING:
    from .datafile import Data

ROOT = Path(__file__).resolve().parent.parent


class Lesson:
    def __init__(self, options: argparse.Namespace, question: str, seed: int) -> None:
        self.seed: int = seed if options.seed is None else options.seed
        checks.whole("SEED" if options.seed is None else "--seed", self.seed, 0, 2**64)
        self.options = options
        self.question = question
        self._figures: dict[str, Callable[[], list[Panel]]] = {}
        self._data_path: Path | None = None

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a random stream of its own, so that editing one demo leaves the others alone."""
        return np.random.default_rng([self.seed, *stream])

    def begin(self) -> None:
        """Print the lesson's question."""
        heading(self.question)

    def read_data(self, default: object, fewest_rows: int, use_split: bool = True) -> Data:
        """Read the file of --data, or else `default`, a path from the lesson's folder."""
        from .datafile import read_data

        if not isinstance(default, str | Path):
            raise InputError("DATA must be a file's path, in quotes.")
        options = self.options
        self._data_path = options.data or ROOT / Path(default).expanduser()
        data = read_data(self._data_path, options.x, options.y, options.encoding, use_split)
        data.require_rows(fewest_rows)
        return data

    def table(self, name: str, rows: Rows, digits: int = 4, hide: Sequence[str] = ()) -> None:
        """Print a table and export it. Hidden columns go to the CSV file alone."""
        print_table(rows, digits, hide)
        self.export(name, rows)

    def export(self, name: str, rows: Rows) -> None:
        if self.options.csv:
            path = self.options.csv / f"{name}.csv"
            if self._data_path and path.exists() and path.samefile(self._data_path):
                raise InputError("--csv would overwrite {path}. Choose another folder.", path=path)
            write_csv(path, rows)

    def figure(self, name: str, describe: Callable[[], list[Panel]]) -> None:
        """Queue a figure. It is drawn after the last table, as matplotlib is slow to import."""
        self._figures[name] = describe

    def finish(self) -> None:
        if self.options.csv:
            emit("\n" + tr("Tables saved in {path}", path=self.options.csv.resolve()))
        if not self.options.no_figures:
            from .figures import save_figures

            options = self.options
            save_figures(self._figures, options.figures, options.format, options.show)
        explain("Now edit a constant at the top of the script, where you will also find exercises.")


def run(
    main: Callable[[Lesson], None], docstring: str | None, seed: int, reads_data: bool = False
) -> None:
    """Run a lesson whose docstring opens with its question. Mistakes end in one line."""
    use_utf8()
    question = (docstring or "?").strip().splitlines()[0]
    try:
        lesson = Lesson(parse_options(question, reads_data), question, seed)
        main(lesson)
        lesson.finish()
    except (InputError, OSError, KeyboardInterrupt) as error:
        raise SystemExit(report(error)) from None
