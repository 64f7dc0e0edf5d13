"""The `bias-variance-lessons` command: list the lessons, run one, or copy them all."""

import ast
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import emit, explain, join, report, tr, use_utf8, wrap
from bias_variance_lessons.runner.command import ROOT, find_script, lessons, run_python
from bias_variance_lessons.runner.options import use_language_option

COMMAND = "bias-variance-lessons"
STUDENT_FILES = (
    "*.py",
    "observations/*.py",
    "plots/*.py",
    "bias_variance_lessons/**/*.py",
    "bias_variance_lessons/**/*.mo",
    "data/*",
    "docs/*.md",
    "docs/*.png",
    "docs/answers/*.py",
)


def list_lessons() -> None:
    for number, path in lessons().items():
        docstring = ast.get_docstring(ast.parse(path.read_text("utf-8"))) or "?"
        emit(wrap(tr(docstring.splitlines()[0]), first=f"{number}  "))
    explain("Run one with `{command} 01`; add --help for its options.", command=COMMAND)
    emit(wrap(tr("Turn the dials in a window with `{command} explore`.", command=COMMAND)))
    emit(wrap(tr("Get a copy to edit with `{command} copy DIR`.", command=COMMAND)))


def run_lesson(number: str, options: list[str]) -> int:
    if (path := find_script(number)) is None:
        raise InputError(
            "There is no lesson {name}. Choose from {numbers}, or use explore or copy DIR.",
            name=number,
            numbers=join(list(lessons())),
        )
    return run_python(path, *options)


def copy_lessons(folder: Path) -> None:
    """Copy the files that are not there yet, and keep any that are."""
    kept = 0
    for source in (path for pattern in STUDENT_FILES for path in ROOT.glob(pattern)):
        copy = folder / source.relative_to(ROOT)
        if os.path.lexists(copy):
            kept += 1
        elif source.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    if kept:
        emit(tr("Files already there, and left as they are: {count}.", count=kept))
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    emit(tr("Your copy is in {path}. Run the first lesson with:", path=folder))
    emit(quote([sys.executable, str(folder / lessons()["00"].name)]))


def main() -> int:
    use_utf8()
    try:
        match use_language_option(sys.argv[1:]):
            case [] | ["-h" | "--help"]:
                list_lessons()
            case ["copy", folder] if not folder.startswith("-"):
                copy_lessons(Path(folder).expanduser().resolve())
            case ["copy", *_]:
                raise InputError("Name one folder, as in: {command} copy DIR", command=COMMAND)
            case [number, *_]:
                options = sys.argv[1:]
                options.remove(number)
                return run_lesson(number, options)
    except (InputError, OSError) as error:
        return report(error)
    return 0


if __name__ == "__main__":
    sys.exit(main())
