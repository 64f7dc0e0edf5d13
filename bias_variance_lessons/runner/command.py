"""Where the `bias-variance-lessons` command starts. It hands over to a second Python.

Once installed, the project's files lie inside one package, where names such as `numerics` cannot
be imported. So this file imports none of them, and runs the rest from their own folder.
"""

import os
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# The lessons lie beside the package in a clone, and inside it once installed.
ROOT = PACKAGE / "scripts" if (PACKAGE / "scripts").is_dir() else PACKAGE.parent


def lessons() -> dict[str, Path]:
    return {path.name[:2]: path for path in sorted(ROOT.glob("[0-9][0-9]_*.py"))}


def find_script(name: str) -> Path | None:
    return (lessons() | {"explore": ROOT / "explore.py"}).get(name.zfill(2))


def run_python(*arguments: str | Path) -> int:
    """Run Python so that it finds the project's helpers before any others of the same name."""
    folders = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", *arguments]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": folders}) as python:
        try:
            return python.wait()
        except KeyboardInterrupt:  # Ctrl-C reaches the lesson too, which reports it
            return python.wait()


def main() -> int:
    if sys.argv[1:] and (script := find_script(sys.argv[1])):
        return run_python(script, *sys.argv[2:])
    return run_python("-m", "bias_variance_lessons.runner.launcher", *sys.argv[1:])
