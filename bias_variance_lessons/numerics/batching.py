"""Long jobs a batch at a time: bounded memory, a progress report, and averages that accumulate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from bias_variance_lessons.numerics.arguments import Array

T = TypeVar("T")

FLOATS_PER_BATCH = 250_000  # 2 MB, so the working arrays stay in the processor's cache

# Once glibc has freed a block this large, it keeps each batch's memory for the next one.
np.empty(12 * FLOATS_PER_BATCH)

# Told the share of the job that is done. A lesson sets this, to show it on the terminal.
on_progress: Callable[[float], None] | None = None
_loops: dict[object, tuple[int, int]] = {}  # steps done and steps in all, outermost first


def batches(count: int, floats_each: int) -> Iterator[slice]:
    """Cut `count` items, which each take that many floats to work on, into batches."""
    step = max(1, FLOATS_PER_BATCH // max(floats_each, 1))
    for start in progress(range(0, count, step)):
        yield slice(start, min(start + step, count))


def in_batches(items: Iterable[T], floats_in: Callable[[T], int]) -> Iterator[list[T]]:
    """Gather items that are made one by one into batches of the same size as `batches` gives."""
    batch: list[T] = []
    for item in items:
        batch.append(item)
        if len(batch) * floats_in(item) >= FLOATS_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def progress(steps: Sequence[T]) -> Iterator[T]:
    """Yield the steps, and report how far along they are, within any loops around them."""
    loop = object()
    try:
        for done, step in enumerate(steps):
            _loops[loop] = done, len(steps)
            if on_progress:
                on_progress(_share_done())
            yield step
    finally:
        _loops.pop(loop, None)


def _share_done() -> float:
    share = 0.0
    for done, total in reversed(list(_loops.values())):
        share = (done + share) / total
    return share


class RunningSpread:
    """The mean and variance (..., m) of fits that come in batches (..., R, m) and are not kept."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Array = np.zeros(1)
        self.variance: Array = np.zeros(1)

    def add(self, batch: Array) -> None:
        """Pool the variance within the old and the new fits, and that between their means."""
        size = batch.shape[-2]
        self.count += size
        new_share = size / self.count
        old_share = 1 - new_share
        mean = np.ones(size) @ batch / size
        strays = batch - mean[..., None, :]
        within = np.einsum("...rm,...rm->...m", strays, strays) / size
        between = old_share * (mean - self.mean) ** 2
        self.variance = old_share * self.variance + new_share * (within + between)
        self.mean = old_share * self.mean + new_share * mean
