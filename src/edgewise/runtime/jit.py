"""Compile hot loops with numba."""

import logging
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event

from edgewise.runtime.kernel_cache import KernelCache

# glibc hands free memory back once it exceeds twice the largest block ever freed, and faulting it
# in again for each image takes a sixth of the time. Freeing one large, untouched block stops that.
np.empty(30 << 20, np.uint8)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached, and without the GIL so that plain threads run kernels side by side."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        dispatcher._cache = KernelCache(function)
        return dispatcher

    return compile_lazily


class _CompileNotice(event.Listener):
    """Explains the first run's pause, once."""

    given = False

    def on_start(self, started: event.Event) -> None:
        module = str(started.data["dispatcher"].__module__)
        if not self.given and module.startswith("edgewise"):
            self.given = True
            logging.getLogger("edgewise").info("Compiling kernels for this CPU (first run only).")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
