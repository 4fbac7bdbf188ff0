"""Versions of installed libraries, for cache keys and provenance."""

from functools import cache

# An upgrade of one of these can change a result, so it counts as a change of code.
COMPUTING = ("imagecodecs", "libsvm-official", "numba", "numpy", "pillow", "tifffile")


@cache
def library_versions(names: tuple[str, ...] = COMPUTING) -> dict[str, str]:
    from importlib.metadata import version  # Slow to import, and predicting does not need it.

    return {name: version(name) for name in names}
