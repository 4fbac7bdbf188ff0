"""Compile hot loops with numba, and keep the machine code where it cannot go stale."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from platformdirs import user_cache_path

from edgewise.runtime.fingerprint import code_digest

_config: Any = numba.config  # Its settings are made at run time, where mypy cannot see them.
_CACHE_ROOT = Path(_config.CACHE_DIR or user_cache_path("edgewise") / "kernels")


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` without the GIL, so that plain threads run kernels side by side.

    numba checks only the kernel's own file, and would keep running an old callee from another.
    So each file's kernels are cached under a digest of all the code that the file imports.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        folder = _CACHE_ROOT / code_digest(Path(function.__code__.co_filename))
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            return dispatcher  # With no writable cache, every process compiles for itself.
        usual, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            _config.CACHE_DIR = usual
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
