"""Threads that last a whole training run.

A round takes a few milliseconds, too short for the system to spread new threads over the cores.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from edgewise.runtime.threads import blocks

Result = TypeVar("Result")


class Workers:
    """The caller, and `threads` - 1 helpers that end when this object is dropped."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._helpers = ThreadPoolExecutor(max(threads - 1, 1))

    def share(self, work: Callable[[slice], Result], count: int) -> list[Result]:
        """The results, in order, of `work` on equal slices of range(count)."""
        own, *others = blocks(count, -(-count // self._threads))
        started = [self._helpers.submit(work, part) for part in others]
        return [work(own), *(future.result() for future in started)]


ONE_THREAD = Workers(1)
