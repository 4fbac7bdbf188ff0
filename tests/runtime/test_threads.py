import itertools
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from edgewise.runtime import threads
from edgewise.runtime.threads import map_in_order, one_blas_thread, thread_count


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_limits_leave_the_hosts_blas_as_it_was():
    entered, leave = threading.Event(), threading.Event()

    def other():
        with one_blas_thread():
            entered.set()
            leave.wait()

    np.ones((2, 2)) @ np.ones(2)
    with threadpool_limits(2, "blas"):
        thread = threading.Thread(target=other)
        with one_blas_thread():
            thread.start()
            entered.wait()
            during = blas_threads()
        leave.set()
        thread.join()
        assert (during, blas_threads()) == ({1}, {2})


def test_all_cores_means_the_quota(monkeypatch):
    monkeypatch.setenv(
        "LOKY_MAX_CPU_COUNT", "1"
    )  # joblib takes the least of this and the cgroup's.
    assert (thread_count(-1), thread_count(-2), thread_count(3)) == (1, 1, 3)


@pytest.mark.parametrize(("seconds", "alone"), [(1e-5, 500), (1e-2, 2)])
def test_only_slow_items_are_handed_to_threads(monkeypatch, seconds, alone):
    clock = itertools.count(0, seconds)
    monkeypatch.setattr(threads, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    numbers, owners = zip(
        *map_in_order(lambda n: (n, threading.get_ident()), range(500), 2), strict=True
    )
    assert numbers == tuple(range(500))
    assert owners.count(threading.get_ident()) == alone
