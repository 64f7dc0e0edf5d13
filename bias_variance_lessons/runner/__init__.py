"""Running a lesson: its options, the checks on its constants, and the installed command."""

import os
import sys
from types import TracebackType


def _plain_end(kind: type[BaseException], error: BaseException, tb: TracebackType | None) -> None:
    """End a lesson plainly even before `run` starts: on Ctrl-C, or on a bad constant's call."""
    chain = (error, error.__cause__, error.__context__)
    if any(isinstance(link, KeyboardInterrupt) for link in chain):
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(130)
    if kind.__name__ == "InputError":
        print(error, file=sys.stderr, flush=True)
        os._exit(2)
    sys.__excepthook__(kind, error, tb)


# A user's own script is left alone. This comes before the imports, which Ctrl-C may cut short.
if sys.argv and os.path.basename(sys.argv[0]).startswith(("0", "1", "explore.py")):
    sys.excepthook = _plain_end

from bias_variance_lessons.runner import checks  # noqa: E402
from bias_variance_lessons.runner.lesson import Lesson  # noqa: E402
from bias_variance_lessons.runner.running import run, started  # noqa: E402

__all__ = ["Lesson", "checks", "run", "started"]
