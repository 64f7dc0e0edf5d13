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

    # Each process takes the next number from this pipe whenever it is free.
    queue, into_queue = os.pipe()
    os.write(into_queue, bytes(range(min(len(items), 256))))
    os.close(into_queue)

    def work_through_queue() -> dict[int, Result]:
        done = {}
        while number := os.read(queue, 1):
            done[number[0]] = work(items[number[0]])
        return done

    try:
        done = _in_both(work_through_queue)
    finally:
        os.close(queue)
    # If the child failed, doing its share here raises its error, with a whole traceback.
    return [done[i] if i in done else work(item) for i, item in enumerate(items)]


def _in_both(job: Callable[[], dict[int, Result]]) -> dict[int, Result]:
    """Run a job here and in a child, and merge the results. A child that fails adds none."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()  # Python warns of BLAS's idle threads, which are made to survive this
    if child == 0:
        try:
            with open(writing, "wb") as to_parent:
                to_parent.write(pickle.dumps(job()))
        finally:
            os._exit(0)

    os.close(writing)
    try:
        with open(reading, "rb") as from_child:
            ours = job()
            answer = from_child.read()
    finally:
        os.kill(child, signal.SIGKILL)  # it has finished, unless we failed or were interrupted
        os.waitpid(child, 0)
    theirs: dict[int, Result] = pickle.loads(answer) if answer else {}
    return ours | theirs
