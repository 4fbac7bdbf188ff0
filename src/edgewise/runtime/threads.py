"""Run kernels on several threads. Results never depend on how many."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from edgewise.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_IN_A_TASK = 8  # Handing an item to a thread can cost as much as a small image does.
_QUICK = 2.5e-4  # Seconds. Quicker items are mostly Python's work, which threads only slow.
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


def map_in_order(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """`thread_map` for many items of unknown cost. It stays on one thread while they are quick."""
    done, spent, count = 0, 0.0, len(items)
    while count > 32 * threads and done < count and spent < _QUICK * (done + 8):
        start = time.perf_counter()
        result = function(items[done])
        spent += (time.perf_counter() - start) * (done > 0)  # The first loads libraries.
        done += 1
        yield result
    rest = items[done:]
    tasks = blocks(len(rest), min(1 + count // (16 * threads), _MOST_IN_A_TASK))
    threads = min(threads, len(tasks) or 1)
    for results in thread_map(lambda task: list(map(function, rest[task])), tasks, threads):
        yield from results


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
