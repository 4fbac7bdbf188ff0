import threading

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from edgewise.runtime.threads import one_blas_thread, thread_count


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
