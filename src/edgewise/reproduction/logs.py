"""A workflow job's log file: its messages, why it failed, and what it cost."""

import logging
import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edgewise.errors import InputError

_FAILED = "Failed: "
_COST = re.compile(r"Took (\S+) s of CPU time and (\d+) MB")


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: int


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Send messages and warnings to the file. A fault that the user can mend gets no traceback."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(message)s")
    logging.captureWarnings(True)
    log = logging.getLogger("edgewise")
    log.setLevel(logging.INFO)
    try:
        yield
    except (InputError, OSError) as error:
        log.error("%s%s", _FAILED, error)
        sys.exit(str(error))
    except Exception as error:
        log.exception("%s%r", _FAILED, error)
        raise
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak // (2**20 if sys.platform == "darwin" else 2**10)
    log.info("Took %.1f s of CPU time and %d MB.", time.process_time(), megabytes)


def read_cost(path: str | Path) -> Cost | None:
    """What a finished job cost, if its log is still there."""
    found = Path(path).is_file() and _COST.search(Path(path).read_text("utf-8"))
    return Cost(float(found[1]), int(found[2])) if found else None


def read_failure(path: str | Path) -> str:
    """Why a job failed; empty if it did not."""
    return Path(path).read_text("utf-8").partition(_FAILED)[2]
