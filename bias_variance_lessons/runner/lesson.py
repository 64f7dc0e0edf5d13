"""What a demo is handed: the run's options, random streams, data, tables and figures."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output.blocks import Block, Drawing, Observation, Picture
from bias_variance_lessons.output.docstring import question_of
from bias_variance_lessons.output.tables import Rows, Table, print_table
from bias_variance_lessons.output.terminal import Terminal
from bias_variance_lessons.output.text import one_line, present, say, tr
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.folders import ROOT
from bias_variance_lessons.runner.options import parse_options, parse_setting

if TYPE_CHECKING:
    from bias_variance_lessons.reading.datafile import Data


class Lesson:
    """One run of a lesson."""

    def __init__(
        self,
        options: argparse.Namespace,
        seed: int,
        folder: Path = ROOT,
        show: Callable[[Block], None] | None = None,
    ) -> None:
        self.options = options
        self.seed = seed
        self.folder = folder  # the script's
        self.settings: dict[str, object] = {}  # the constants that the options changed
        self.said: list[Block] = []
        self.exports: dict[str, Rows] = {}
        self.drawings: dict[str, Drawing] = {}
        self.data_path: Path | None = None
        self._show = show or Terminal(getattr(options, "tables", "text"))

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a random stream of its own, so that editing one demo leaves the others alone."""
        return np.random.default_rng([self.seed, *stream])

    def read_data(
        self, default: str, fewest_rows: int, use_split: bool = True, several: bool = False
    ) -> Data:
        """Read the file of --data, or else `default`, a path from the script's folder."""
        from bias_variance_lessons.reading.datafile import read_data

        options = self.options
        self.data_path = options.data or self._find(Path(default).expanduser())
        data = read_data(
            self.data_path,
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

    def _find(self, path: Path) -> Path:
        """Look beside the script. One that was moved away still finds the lessons' own data."""
        if (ROOT / path).exists() and not (self.folder / path).exists():
            return ROOT / path
        return self.folder / path

    def table(
        self,
        name: str,
        rows: Rows,
        show: Sequence[str] | Mapping[str, str] | None = None,
        digits: Mapping[str, int] | None = None,
    ) -> Table:
        """Show the columns in `show`, and export them all."""
        self.show(rows, show, digits)
        return self.export(name, rows)

    def show(
        self,
        rows: Rows,
        show: Sequence[str] | Mapping[str, str] | None = None,
        digits: Mapping[str, int] | None = None,
    ) -> Table:
        """Show a table, and do not export it."""
        print_table(rows, show, digits)
        return Table(rows)

    def export(self, name: str, rows: Rows) -> Table:
        """Keep a table for --csv."""
        self.exports[name] = rows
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
        self.drawings[name] = lambda figure: draw(figure, *args)
        present(Picture(name, self.drawings[name], self._label(name), one_line(caption)))
        if notice:
            say(notice)

    def _label(self, name: str) -> str:
        """Call a figure by its file, or on a page or in a handout by its number."""
        save = self.options.save
        if save and save.suffix.lower() != ".ipynb":
            return tr("Figure {label}.", label=len(self.drawings))
        return tr("Figure {label}.", label=f"{name}.{self.options.format}")

    def hear(self, block: Block) -> None:
        """Show a block and keep it for --save, unless --questions leaves it out."""
        if isinstance(block, Observation) and getattr(self.options, "questions", False):
            return
        self.said.append(block)
        self._show(block)


def prepare(
    script: dict[str, Any],
    arguments: Sequence[str],
    demos: int,
    own: Mapping[str, checks.Check],
    show: Callable[[Block], None] | None = None,
) -> Lesson:
    """Read the options, and then set and check the constants among a script's globals."""
    options = parse_options(arguments, question_of(script.get("__doc__")), demos, script)
    rules = {name: rule for name, rule in {**checks.USUAL, **own}.items() if name in script}

    settings = dict(parse_setting(setting, rules) for setting in options.set)
    if options.seed is not None:
        settings["SEED"] = rules["SEED"]("--seed", options.seed)
    if "GOAL" in script and options.goal is not None:
        settings["GOAL"] = rules["GOAL"]("--goal", options.goal)
    script.update(settings)
    for name, check in rules.items():
        script[name] = check(name, script[name])

    # A notebook has no file, and runs in its own folder.
    folder = Path(script["__file__"]).resolve().parent if "__file__" in script else Path.cwd()
    lesson = Lesson(options, script["SEED"], folder, show)
    lesson.settings = settings
    return lesson
