"""Run a lesson in a notebook, one step to a cell."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import isfunction
from typing import Any

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.blocks import Block
from bias_variance_lessons.output.inline import show_inline
from bias_variance_lessons.output.tables import Rows
from bias_variance_lessons.output.text import as_text, presenting_to
from bias_variance_lessons.runner.checks import Check
from bias_variance_lessons.runner.lesson import Lesson, prepare


class Mistake(Exception):
    """A mistake in a constant or a file, which IPython shows in one line."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Notebook:
    """Takes the place of `run`, given the notebook's globals, options and checks.

    Every step reads the constants afresh, so it follows an edit.
    """

    def __init__(self, script: dict[str, Any], arguments: Sequence[str], **own: Check) -> None:
        self._script = script
        self._arguments = arguments
        self._own = own
        self._introduce: Callable[[Lesson], object] | None = None
        self._shared: object = None
        self._exports: dict[str, Rows] = {}  # a demo may build on an earlier one's table
        self._introduced_with: dict[str, str] = {}

    def introduce(self, introduce: Callable[[Lesson], object]) -> None:
        """Run the introduction, and keep what it returns for the demos."""
        self._introduce = introduce
        with self._lesson() as lesson:
            self._share(lesson)

    def run(self, demo: Callable[[Lesson, Any], object]) -> None:
        """Run a demo. After an edit, the introduction first runs again in silence."""
        with self._lesson() as lesson:
            if self._is_edited():
                with presenting_to(_ignore):
                    self._share(lesson)
            demo(lesson, self._shared)

    @contextmanager
    def _lesson(self) -> Iterator[Lesson]:
        try:
            lesson = prepare(self._script, self._arguments, 1, self._own, show_inline)
            lesson.exports = self._exports
            with presenting_to(lesson.hear):
                yield lesson
        except InputError as error:
            raise Mistake(as_text(error)) from None

    def _share(self, lesson: Lesson) -> None:
        if self._introduce is None:
            raise InputError("Run the cell that ends in notebook.introduce(…) first.")
        self._introduced_with = {}  # so that an introduction that fails is tried again
        self._exports.clear()
        self._shared = self._introduce(lesson)
        self._introduced_with = self._settings()

    def _settings(self) -> dict[str, str]:
        """Return the constants and the functions as text. A function's text holds its address."""
        return {
            name: repr(value)
            for name, value in self._script.items()
            if name.isupper() or (isfunction(value) and not name.startswith("_"))
        }

    def _is_edited(self) -> bool:
        now = self._settings()
        before = self._introduced_with
        return not before or any(now.get(name) != text for name, text in before.items())


def _ignore(block: Block) -> None:
    pass
