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

_BLAS_OWNER = threading.Lock()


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


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run BLAS on one thread, since it rounds differently on different numbers of them.

    The limit is the whole process's, so only the first thread in sets it and puts it back: a later
    one would "restore" the limit itself. Enter this around a `thread_map`, not inside its tasks.
    """
    if not _BLAS_OWNER.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools("scipy.linalg" in sys.modules).limit(limits=1):
            yield
    finally:
        _BLAS_OWNER.release()


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding the libraries is slow, so it is repeated only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
