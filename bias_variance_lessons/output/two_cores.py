"""Share work with a copy of this process, which has already paid for importing Matplotlib."""

import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_two_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return work(item) for each item. Only the results need to survive pickling."""
    # A fork is safe only on Linux, and only with no other thread, such as a notebook's.
    if len(items) < 2 or sys.platform != "linux" or threading.active_count() > 1:
        return [work(item) for item in items]

    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()  # Python warns of BLAS's idle threads, which are made to survive this
    if child == 0:
        try:
            with open(writing, "wb") as to_parent:
                to_parent.write(pickle.dumps([work(item) for item in items[1::2]]))
        finally:
            os._exit(0)

    os.close(writing)
    try:
        with open(reading, "rb") as from_child:
            ours = [work(item) for item in items[::2]]
            answer = from_child.read()
    finally:
        os.kill(child, signal.SIGKILL)  # it has finished, unless we failed or were interrupted
        os.waitpid(child, 0)
    # If the child failed, doing its share here raises its error, with a whole traceback.
    theirs = pickle.loads(answer) if answer else [work(item) for item in items[1::2]]
    results = ours + theirs
    results[::2] = ours
    results[1::2] = theirs
    return results
