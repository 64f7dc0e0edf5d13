"""The `bias-variance-lessons` command: list the lessons, run one, or copy them all."""

import ast
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.docstring import question_of
from bias_variance_lessons.output.terminal import emit, use_utf8
from bias_variance_lessons.output.text import explain, join, report, tr
from bias_variance_lessons.output.wrapping import wrap
from bias_variance_lessons.runner.folders import PACKAGE, ROOT
from bias_variance_lessons.runner.options import use_language_option

COMMAND = "bias-variance-lessons"
STUDENT_FILES = (
    "*.py",
    "observations/*.py",
    "plots/*.py",
    "data/*",
    "docs/*.md",
    "docs/*.png",
    "docs/answers/*.py",
)


def lessons() -> dict[str, Path]:
    return {path.name[:2]: path for path in sorted(ROOT.glob("[0-9][0-9]_*.py"))}


def find_script(name: str) -> Path | None:
    if name == "explore":
        return ROOT / "explore.py"
    return lessons().get(name.zfill(2))


def run_python(*arguments: str | Path) -> int:
    """Run a script in a Python of its own, which finds the helpers beside it before any others."""
    folders = [str(ROOT)]
    if os.environ.get("PYTHONPATH"):
        folders.append(os.environ["PYTHONPATH"])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    with subprocess.Popen([sys.executable, *arguments], env=environment) as python:
        try:
            return python.wait()
        except KeyboardInterrupt:  # Ctrl-C reaches the lesson too, which reports it
            return python.wait()


def list_lessons() -> None:
    for number, path in lessons().items():
        docstring = ast.get_docstring(ast.parse(path.read_text("utf-8")))
        emit(wrap(tr(question_of(docstring)), first=f"{number}  "))
    explain("Run one with `{command} 01`; add --help for its options.", command=COMMAND)
    emit(wrap(tr("Turn the dials in a window with `{command} explore`.", command=COMMAND)))
    emit(wrap(tr("Get a copy to edit with `{command} copy DIR`.", command=COMMAND)))


def run_lesson(number: str, options: list[str]) -> int:
    path = find_script(number)
    if path is None:
        raise InputError(
            "There is no lesson {name}. Choose from {numbers}, or use explore or copy DIR.",
            name=number,
            numbers=join(list(lessons())),
        )
    return run_python(path, *options)


def student_files() -> dict[Path, Path]:
    """Return the files of a copy, each with its source. A copy is laid out like a clone."""
    files = {}
    for pattern in STUDENT_FILES:
        for path in ROOT.glob(pattern):
            files[path.relative_to(ROOT)] = path
    for path in [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.mo")]:
        if not path.is_relative_to(PACKAGE / "scripts"):
            files[path.relative_to(PACKAGE.parent)] = path
    return {name: path for name, path in files.items() if path.is_file()}


def copy_lessons(folder: Path) -> None:
    """Copy the files that are not there yet, and keep any that are."""
    kept = 0
    for name, source in student_files().items():
        copy = folder / name
        if os.path.lexists(copy):
            kept += 1
        else:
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
