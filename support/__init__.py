"""Options, checks, sentences, tables, data files and translations. No statistics."""

import os
import sys
from types import TracebackType


def _plain_end(kind: type[BaseException], error: BaseException, tb: TracebackType | None) -> None:
    """End a lesson plainly even before `run` starts: on Ctrl-C, or on a bad constant's call."""
    if any(isinstance(e, KeyboardInterrupt) for e in (error, error.__cause__, error.__context__)):
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(130)
    if kind.__name__ == "InputError":
        print(error, file=sys.stderr, flush=True)
        os._exit(2)
    sys.__excepthook__(kind, error, tb)


# Lessons import this package first, ahead of the slow imports. A user's own script is left alone.
if os.path.basename(sys.argv[0] if sys.argv else "").startswith(("0", "explore.py")):
    sys.excepthook = _plain_end
