"""Python's garbage collector, set for a process that is ours alone."""

import atexit
import gc


def sweep_rarely() -> None:
    """Importing numba and compiling make a great many lasting objects.

    Sweeping them is a fifth of a short run.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
