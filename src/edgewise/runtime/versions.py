"""Versions of installed libraries, for cache keys and provenance."""

from functools import cache
from importlib.metadata import version

# An upgrade of one of these can change a result, so it counts as a change of code.
COMPUTING = ("libsvm-official", "numba", "numpy", "pillow")


@cache
def library_versions(names: tuple[str, ...] = COMPUTING) -> dict[str, str]:
    return {name: version(name) for name in names}
