"""Progress bars, shown on a terminal while the "edgewise" logger is at INFO, as in the CLI."""

import logging
import shutil
import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """The same items, counted on stderr once they have taken half a second."""
    if not (logging.getLogger("edgewise").isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    # Unlike tqdm's own measure, this has a fallback for terminals that report no size.
    columns, lines = shutil.get_terminal_size()
    return tqdm(
        items, description, total, leave=False, ncols=columns - 1, nrows=lines, delay=0.5, unit=""
    )
