"""The methods that categorization compares: descriptors, sums of them, and trained recipes."""

import difflib
import logging
import re
from collections.abc import Mapping, Sequence

from edgewise.descriptors import registry
from edgewise.errors import InputError

PAPER = ("hog", "hoc", "hoc+hog")
RECIPES = ("strong", "paper", "fast")
"""Trained from the images as by `edgewise train`, not from stored rows."""

_HOC_VARIANT = re.compile(r"hoc-\d+-\d+-\d+x\d+")


def plain_name(method: str) -> str:
    """A method as users name it, without the settings that its work files are named by."""
    return "+".join("hoc" if _HOC_VARIANT.fullmatch(part) else part for part in method.split("+"))


def check_methods(methods: Sequence[str], own: Mapping[str, str]) -> None:
    descriptors = [*registry.names(), *own]
    for name in own:
        if name in (*registry.REGISTRY, *RECIPES) or name != plain_name(name):
            raise InputError(f"descriptors: {name} is a built-in name. Choose another.")
        if not any(name in method.split("+") for method in methods):
            logging.getLogger("edgewise").warning(
                "The descriptor %s is not run, since categorization.methods does not name it.", name
            )
    for method in methods:
        parts = method.split("+")
        for part in () if method in RECIPES else parts:
            if part in RECIPES:
                raise InputError(
                    f"categorization.methods: {part} is a whole classifier, so {method} cannot "
                    "add to it. Only descriptors can be joined by +."
                )
            if part not in descriptors:
                known = [*descriptors, *RECIPES]
                close = difflib.get_close_matches(part.lower(), known, 1)
                hint = f"Did you mean {close[0]}?" if close else f"Use: {', '.join(known)}."
                raise InputError(
                    f"categorization.methods: there is no descriptor {part!r}. {hint} "
                    "Your own go under `descriptors:`."
                )
        if len(set(parts)) < len(parts):
            raise InputError(f"categorization.methods: {method} names a descriptor twice.")
