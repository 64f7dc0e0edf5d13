"""Share work with a copy of this process, which has already paid for its imports."""

import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar
from weakref import finalize

from bias_variance_lessons.numerics import batching
from bias_variance_lessons.numerics.threads import is_on_one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def _can_fork() -> bool:
    """A fork is safe only on Linux, and only with no other thread, such as a notebook's."""
    return sys.platform == "linux" and threading.active_count() == 1


class _Child:
    """A copy of this process that works out some numbered results. They must survive pickling."""

    def __init__(self, job: Callable[[], dict[int, Any]]) -> None:
        reading, writing = os.pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()  # Python warns of BLAS's idle threads, which are made to survive this
        if pid == 0:
            try:
                batching.on_progress = None
                with open(writing, "wb") as to_parent:
                    to_parent.write(pickle.dumps(job()))
            finally:
                os._exit(0)
        os.close(writing)
        self._reading = reading
        self._results: dict[int, Any] | None = None
        self.stop = finalize(self, _end, pid, reading)  # at the latest, when this process ends

    def results(self) -> dict[int, Any]:
        """Wait for the results. A child that fails gives none."""
        if self._results is None:
            with open(self._reading, "rb", closefd=False) as from_child:
                answer = from_child.read()
            self._results = pickle.loads(answer) if answer else {}
            self.stop()
        return self._results


def _end(pid: int, pipe: int) -> None:
    os.close(pipe)
    os.kill(pid, signal.SIGKILL)  # it has finished, unless we failed or were interrupted
    os.waitpid(pid, 0)


def map_on_two_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return work(item) for each item."""
    if len(items) < 2 or not _can_fork():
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

    child = _Child(work_through_queue)
    try:
        done = work_through_queue() | child.results()
    finally:
        child.stop()
        os.close(queue)
    # If the child failed, doing its share here raises its error, with a whole traceback.
    return [done[i] if i in done else work(item) for i, item in enumerate(items)]


_started: list[tuple[partial[Any], _Child, int]] = []  # each call, its child, and its number there


def start_early(calls: Sequence[partial[Any]]) -> None:
    """Begin these calls of `may_start_early` functions on the second core."""
    _started.clear()
    if calls and _can_fork() and is_on_one_thread():  # or the two would fight for the cores
        child = _Child(lambda: {number: call() for number, call in enumerate(calls)})
        _started.extend((call, child, number) for number, call in enumerate(calls))


def _are_equal(started: tuple[Any, ...], asked: tuple[Any, ...]) -> bool:
    try:
        return started == asked
    except ValueError:  # an array, whose comparison is not one truth value
        return False


def may_start_early(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a call take its result from `start_early`, if that began the very same call."""

    @wraps(function)
    def early_or_now(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for call, child, number in _started:
            is_same = call.func is early_or_now and _are_equal(call.args, args) and not kwargs
            if is_same and number in child.results():
                result: Result = child.results().pop(number)
                return result
        return function(*args, **kwargs)

    return early_or_now
