"""Run kernels on several threads. Results never depend on how many."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from edgewise.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, in order, reading only a few items ahead so that memory stays constant."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, -1 is every core we may use, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(
            f"n_jobs must be a number of threads, or -1 for all cores, not {n_jobs!r}."
        )
    if n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count  # It reads a container's CPU quota.

    return max(1, cpu_count() + 1 + int(n_jobs))


class _BlasLimit:
    """The limit is the whole process's, so the first thread in sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        self._limit: Any = None

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Run BLAS on one thread, since it rounds differently on different numbers of them."""
        with self._lock:
            if not self._holders:
                pools = _thread_pools("scipy.linalg" in sys.modules)
                self._limit = pools.limit(limits=1, user_api="blas")
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.restore_original_limits()


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding the libraries is slow, so it is repeated only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _BlasLimit().hold
