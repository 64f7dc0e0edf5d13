"""Time the project beside a peer, within one run, once both are seen to agree."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
HEADS = ("Work", "Peer", "Ours", "Peer's", "Ratio", "Target")

# Peak memory is read in a fresh parent: a child starts out as large as the process that forks it.
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(work, budget=1.0):
    """Return work()'s result and its best time over as many calls as fit in the budget."""
    times, result = [], None
    while sum(times) < budget or (len(times) < 3 and sum(times) < 8 * budget):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def peak_megabytes(*arguments):
    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return int(python("-c", PEAK, sys.executable, *arguments)) / units_per_megabyte


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*heads):
    print()
    row(*heads)
    row(*["---"] * len(heads))


def report(work, peer, ours, theirs, target):
    ratio = theirs / ours
    goal = "" if target is None else f"{target:.2g}×" if target < 10 else f"{target}×"
    verdict = goal + (", **missed**" if target and ratio < target else "")
    shown = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"
    row(work, peer, duration(ours), duration(theirs), shown, verdict)


def compare(work, peer, ours, theirs, target=None, rtol=1e-6):
    our_answer, our_time = timed(ours)
    their_answer, their_time = timed(theirs)
    np.testing.assert_allclose(our_answer, their_answer, rtol=rtol, err_msg=work)
    report(work, peer, our_time, their_time, target)
