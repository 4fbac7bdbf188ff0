"""A workflow job's log file: its messages, why it failed, what it ran on and what it cost."""

import json
import logging
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from edgewise.errors import InputError
from edgewise.runtime.garbage import sweep_rarely

_FAILED = "Failed: "
_FINISHED = "Finished: "
_LIBRARIES = {
    **{name: name for name in ("numpy", "numba", "scipy", "pandas", "matplotlib")},
    **{"pillow": "PIL", "scikit-image": "skimage", "scikit-learn": "sklearn"},
}


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Send messages and warnings to the file. A fault that the user can mend gets no traceback."""
    sweep_rarely()
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(message)s")
    logging.captureWarnings(True)
    log = logging.getLogger("edgewise")
    log.setLevel(logging.INFO)
    try:
        yield
    except (InputError, OSError) as error:
        if error.__cause__:  # Such as a fault in a user's descriptor.
            log.info("The cause:", exc_info=error.__cause__)
        log.error("%s%s", _FAILED, error)
        sys.exit(str(error))
    except Exception as error:
        log.exception("%s%r", _FAILED, error)
        raise
    ending = {
        "stage": Path(path).parent.name,
        "cpu_seconds": round(time.process_time(), 2),
        "megabytes": _peak_megabytes(),
        "made": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
        "python": f"{sys.version} on {platform.system()} {platform.machine()}",
        "libraries": {
            name: sys.modules[module].__version__
            for name, module in _LIBRARIES.items()
            if module in sys.modules
        },
    }
    log.info("%s%s", _FINISHED, json.dumps(ending))


def read_ending(path: str | Path) -> dict[str, Any]:
    """What `logged` noted of a finished job; empty if there is no such log."""
    text = Path(path).read_text("utf-8") if Path(path).is_file() else ""
    _, found, ending = text.rpartition(_FINISHED)
    return json.loads(ending.splitlines()[0]) if found else {}


def read_failure(path: str | Path) -> str:
    """Why a job failed; empty if it did not."""
    return Path(path).read_text("utf-8").partition(_FAILED)[2]


def _peak_megabytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)
