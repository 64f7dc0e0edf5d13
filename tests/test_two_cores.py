"""Calls that begin early on the second core give what they would have given on the first."""

import os
import sys
import threading
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bias_variance_lessons.numerics.threads import one_thread
from bias_variance_lessons.numerics.two_cores import may_start_early, start_early

from .running import Run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@may_start_early
def inverse(values):
    return [1 / value for value in list(values)], os.getpid()


@pytest.fixture(autouse=True)
def no_other_thread(monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    with one_thread():
        yield


def test_the_threads_are_limited_and_restored():
    with threadpool_limits(2):
        before = [pool["num_threads"] for pool in threadpool_info()]
        with one_thread():
            assert 1 in [pool["num_threads"] for pool in threadpool_info()]
        assert [pool["num_threads"] for pool in threadpool_info()] == before


def test_only_the_very_same_call_takes_the_early_result():
    start_early([partial(inverse, [2, 4])])
    assert inverse([2, 5]) == ([0.5, 0.2], os.getpid())
    assert inverse(np.array([2, 4])) == ([0.5, 0.25], os.getpid())
    values, process = inverse([2, 4])
    assert values == [0.5, 0.25] and process != os.getpid()


def test_a_call_that_fails_early_raises_when_it_is_made():
    start_early([partial(inverse, [0]), partial(inverse, [2])])
    assert inverse([2])[0] == [0.5]
    with pytest.raises(ZeroDivisionError):
        inverse([0])


def test_lesson_01_prints_the_same_on_one_core(monkeypatch):
    on_two = Run(1, REPEATS=50).out
    monkeypatch.setattr(threading, "active_count", lambda: 2)
    assert Run(1, REPEATS=50).out == on_two
