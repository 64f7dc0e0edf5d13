"""One run of a lesson: its options, constants, random streams, tables and figures."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics import batching
from bias_variance_lessons.output.saving import is_replaceable, write_csv
from bias_variance_lessons.output.tables import Rows, Table, print_table
from bias_variance_lessons.output.text import (
    emit,
    explain,
    heading,
    join,
    report,
    say,
    show_observations,
    show_progress,
    tr,
    use_utf8,
)
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.command import ROOT
from bias_variance_lessons.runner.options import command_line, parse_options, parse_setting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bias_variance_lessons.reading.datafile import Data

Shared = TypeVar("Shared")


class Lesson:
    def __init__(self, options: argparse.Namespace, seed: int) -> None:
        self.options, self.seed = options, seed
        self._tables: dict[str, Rows] = {}
        self._figures: dict[str, Callable[[Figure], object]] = {}
        self._data_path: Path | None = None

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a random stream of its own, so that editing one demo leaves the others alone."""
        return np.random.default_rng([self.seed, *stream])

    def read_data(
        self, default: str, fewest_rows: int, use_split: bool = True, several: bool = False
    ) -> Data:
        """Read the file of --data, or else `default`, a path from the lesson's folder."""
        from bias_variance_lessons.reading.datafile import read_data

        options = self.options
        self._data_path = options.data or ROOT / Path(default).expanduser()
        data = read_data(
            self._data_path,
            options.x,
            options.y,
            options.encoding,
            options.group,
            options.time,
            use_split,
            several,
            options.sheet,
            options.categories,
        )
        data.require_rows(fewest_rows)
        return data

    def table(
        self,
        name: str,
        rows: Rows,
        show: Sequence[str] | Mapping[str, str] | None = None,
        digits: Mapping[str, int] | None = None,
    ) -> Table:
        """Print the columns in `show`, and export them all."""
        self.show(rows, show, digits)
        return self.export(name, rows)

    def show(
        self,
        rows: Rows,
        show: Sequence[str] | Mapping[str, str] | None = None,
        digits: Mapping[str, int] | None = None,
    ) -> Table:
        """Print a table, in the style of --tables, and do not export it."""
        print_table(rows, show, digits, self.options.tables)
        return Table(rows)

    def export(self, name: str, rows: Rows) -> Table:
        """Keep a table for --csv."""
        self._tables[name] = rows
        return Table(rows)

    def figure(
        self,
        name: str,
        draw: Callable[..., object],
        /,
        *args: object,
        caption: str = "",
        notice: str = "",
    ) -> None:
        """Put the figure draw(figure, *args) here. It is drawn last, as Matplotlib is slow to load.

        `caption` says what is drawn. `notice` says what to see in it, and is an observation.
        """
        if self.options.no_figures:
            return
        self._figures[name] = lambda figure: draw(figure, *args)
        file = f"{name}.{self.options.format}"
        explain("Figure {file}. {caption}", file=file, caption=caption)
        if notice:
            say(notice)

    def finish(self) -> None:
        options = self.options
        kept = self._save_tables(options.csv) if options.csv else []
        if self._figures and not options.no_figures:
            from bias_variance_lessons.output.figures import save_figures

            save_figures(self._figures, options.figures, options.format, options.show)
        if kept:
            raise InputError(
                "--csv did not overwrite {files}: not an earlier export. Choose another folder.",
                files=join(kept),
            )
        explain("Now try the exercises at the top of the script: edit a constant, and run again.")

    def _save_tables(self, folder: Path) -> list[Path]:
        """Save the tables, and return the user's own files that stood in the way of any."""
        kept = []
        for name, rows in self._tables.items():
            path = folder / f"{name}.csv"
            is_data = self._data_path and path.exists() and path.samefile(self._data_path)
            if is_data or not is_replaceable(path, rows):
                kept.append(path)
            else:
                write_csv(path, rows)
        emit("\n" + tr("Tables saved in {path}", path=folder.resolve()))
        return kept


@contextmanager
def started(script: dict[str, Any], demos: int, **own: checks.Check) -> Iterator[Lesson]:
    """Read the options, then set and check a script's constants. Mistakes end in one line."""
    use_utf8()
    batching.on_progress = show_progress
    try:
        options = parse_options(command_line(), question_of(script["__doc__"]), demos, script)
        rules = {name: rule for name, rule in (checks.USUAL | own).items() if name in script}
        script.update(parse_setting(setting, rules) for setting in options.set)
        if options.seed is not None:
            script["SEED"] = rules["SEED"]("--seed", options.seed)
        if "GOAL" in script and options.goal is not None:
            script["GOAL"] = rules["GOAL"]("--goal", options.goal)
        show_observations(not (demos and options.questions))
        script.update({name: check(name, script[name]) for name, check in rules.items()})
        yield Lesson(options, script["SEED"])
    except (InputError, OSError, KeyboardInterrupt) as error:
        raise SystemExit(report(error)) from None
    finally:
        batching.on_progress = None
        show_observations(True)


def run(
    script: dict[str, Any],
    introduce: Callable[[Lesson], Shared],
    demos: Sequence[Callable[[Lesson, Shared], object]],
    **own: checks.Check,
) -> None:
    """Run a lesson, given its globals, and checks for the constants that `checks.USUAL` lacks.

    What `introduce` returns goes to every demo, so each can also run alone.
    """
    with started(script, len(demos), **own) as lesson:
        heading(question_of(script["__doc__"]))
        shared = introduce(lesson)
        for number, demo in enumerate(demos, start=1):
            if lesson.options.demo in (None, number):
                demo(lesson, shared)
        lesson.finish()


def question_of(docstring: str | None) -> str:
    return (docstring or "?").strip().splitlines()[0]
