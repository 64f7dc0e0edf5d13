"""A lesson from start to end: its options, its demos, the files that it saves, its exercises."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics import batching
from bias_variance_lessons.numerics.threads import one_thread
from bias_variance_lessons.output.blocks import Block, Exercises, Heading, Paragraph, Title
from bias_variance_lessons.output.docstring import exercises_of, question_of
from bias_variance_lessons.output.terminal import emit, use_utf8
from bias_variance_lessons.output.text import (
    join,
    present,
    presenting_to,
    report,
    show_progress,
    tr,
)
from bias_variance_lessons.runner.checks import Check
from bias_variance_lessons.runner.lesson import Lesson, prepare
from bias_variance_lessons.runner.options import notebook_arguments

Shared = TypeVar("Shared")


def run(
    script: dict[str, Any],
    introduce: Callable[[Lesson], Shared],
    demos: Sequence[Callable[[Lesson, Shared], object]],
    **own: Check,
) -> None:
    """Run a lesson, given its globals, and checks for the constants that `checks.USUAL` lacks.

    What `introduce` returns goes to every demo, so each can also run alone.
    """
    with started(script, len(demos), **own) as lesson:
        options = lesson.options
        if options.save:
            from bias_variance_lessons.runner.forms import refuse_to_replace

            refuse_to_replace([options.save])  # now, and not after all the work

        present(Title(tr(question_of(script.get("__doc__")))))
        steps: dict[str, list[Block]] = {}
        with _step(lesson, introduce, steps):
            shared = introduce(lesson)
        for number, demo in enumerate(demos, start=1):
            if options.demo in (None, number):
                with _step(lesson, demo, steps):
                    demo(lesson, shared)

        ending = _ending(script.get("__doc__"), options.questions)
        kept = _save_tables(lesson, options.csv) if options.csv else []
        if options.save:
            _save_form(lesson, script, steps, ending)
        _save_figures(lesson)
        if kept:
            raise InputError(
                "--csv did not overwrite {files}: it is read-only, or not an earlier export. "
                "Choose another folder.",
                files=join(kept),
            )
        for block in ending:
            present(block)


@contextmanager
def started(script: dict[str, Any], demos: int, **own: Check) -> Iterator[Lesson]:
    """Read the options, then set and check a script's constants. Mistakes end in one line."""
    use_utf8()
    batching.on_progress = show_progress
    try:
        if _is_pasted_into_jupyter():
            from bias_variance_lessons.output.inline import show_inline

            lesson = prepare(script, [], demos, own, show_inline)
        else:
            lesson = prepare(script, sys.argv[1:], demos, own)
        with presenting_to(lesson.hear), one_thread():
            yield lesson
    except (InputError, OSError, KeyboardInterrupt) as error:
        raise SystemExit(report(error)) from None
    finally:
        batching.on_progress = None


def _is_pasted_into_jupyter() -> bool:
    """Say whether the command line is a kernel's own. Under %run, it is the lesson's."""
    kernel = sys.modules.get("ipykernel.kernelapp")
    if kernel is None or not kernel.IPKernelApp.initialized():
        return False
    return bool(sys.argv[1:] == kernel.IPKernelApp.instance().argv)


@contextmanager
def _step(lesson: Lesson, function: object, steps: dict[str, list[Block]]) -> Iterator[None]:
    """File what is said in the meantime under the function's name."""
    start = len(lesson.said)
    yield
    name = getattr(function, "__name__", "")
    steps.setdefault(name, []).extend(lesson.said[start:])


def _ending(docstring: str | None, is_homework: bool) -> list[Block]:
    exercises = [tr(exercise) for exercise in exercises_of(docstring)]
    if not exercises:
        return []
    advice = tr("Predict what will happen, then edit the code and run it again.")
    if not is_homework:
        advice = tr("{advice} The answers are in docs/exercises.md.", advice=advice)
    return [Heading(tr("Try this")), Paragraph(advice), Exercises(exercises)]


def _save_tables(lesson: Lesson, folder: Path) -> list[Path]:
    """Save the tables, and return the user's own files that stood in the way of any."""
    from bias_variance_lessons.output.exports import is_replaceable, write_csv

    kept = []
    for name, rows in lesson.exports.items():
        path = folder / f"{name}.csv"
        is_data = lesson.data_path and path.exists() and path.samefile(lesson.data_path)
        if is_data or not is_replaceable(path, rows):
            kept.append(path)
        else:
            write_csv(path, rows)
    if len(kept) < len(lesson.exports):
        emit("\n" + tr("Tables saved in {path}", path=folder.resolve()))
    return kept


def _save_figures(lesson: Lesson) -> None:
    """A saved form or a notebook holds its own figures, so they are saved apart only on request."""
    options = lesson.options
    are_in_place = options.save or _is_pasted_into_jupyter()
    are_wanted = options.figures or options.show or not are_in_place
    if lesson.drawings and are_wanted:
        from bias_variance_lessons.output.figures import save_figures

        folder = options.figures or Path("figures")
        save_figures(lesson.drawings, folder, options.format, options.show)


def _save_form(
    lesson: Lesson, script: dict[str, Any], steps: dict[str, list[Block]], ending: list[Block]
) -> None:
    from bias_variance_lessons.runner.forms import Transcript, save
    from bias_variance_lessons.runner.script import Script

    options = lesson.options
    source = Path(script["__file__"]).read_text("utf-8-sig") if "__file__" in script else ""
    transcript = Transcript(
        Title(tr(question_of(script.get("__doc__")))),
        steps,
        ending,
        Script(source, lesson.settings),
        notebook_arguments(options),
        options.questions,
    )
    emit("\n" + save(transcript, options.save, options.format))
