"""Running a lesson: its options, the checks on its constants, and the installed command."""

import os
import sys
from types import TracebackType

from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run

__all__ = ["Lesson", "checks", "run"]


def _plain_end(kind: type[BaseException], error: BaseException, tb: TracebackType | None) -> None:
    """End a lesson plainly even before `run` starts: on Ctrl-C, or on a bad constant's call."""
    if any(isinstance(e, KeyboardInterrupt) for e in (error, error.__cause__, error.__context__)):
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(130)
    if kind.__name__ == "InputError":
        print(error, file=sys.stderr, flush=True)
        os._exit(2)
    sys.__excepthook__(kind, error, tb)


# A user's own script is left alone.
if os.path.basename(sys.argv[0] if sys.argv else "").startswith(("0", "1", "explore.py")):
    sys.excepthook = _plain_end
