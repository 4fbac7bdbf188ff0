"""The methods that categorization compares: descriptors, sums of them, and trained recipes."""

import difflib
import logging
import re
from collections.abc import Mapping, Sequence

from edgewise.descriptors import registry
from edgewise.descriptors.user_code import is_network
from edgewise.errors import InputError

PAPER = ("hog", "hoc", "hoc+hog")
PRESETS = ("strong", "paper", "fast")

_HOC_VARIANT = re.compile(r"hoc-\d+-\d+-\d+x\d+")


def plain_name(method: str) -> str:
    """A method as users name it, without the settings that its work files are named by."""
    return "+".join("hoc" if _HOC_VARIANT.fullmatch(part) else part for part in method.split("+"))


def is_recipe(method: str) -> bool:
    """Whether it is trained from the images as by `edgewise train`, and not from stored rows."""
    return any(part in PRESETS or part.startswith("strong-") for part in method.split("+"))


def check_methods(methods: Sequence[str], own: Mapping[str, str]) -> None:
    for name in own:
        if name in registry.REGISTRY or is_recipe(name) or name != plain_name(name):
            raise InputError(f"descriptors: {name} is a built-in name. Choose another.")
        if not any(name in method.split("+") for method in methods):
            logging.getLogger("edgewise").warning(
                "The descriptor %s is not run, since categorization.methods does not name it.", name
            )
    for method in methods:
        if fault := _fault(method, own):
            raise InputError(f"categorization.methods: {fault}")


def _fault(method: str, own: Mapping[str, str]) -> str:
    parts, known = method.split("+"), [*registry.names(), *own, *PRESETS]
    if "strong-" in method:
        from edgewise.classification.recipes import ABLATIONS  # Slow to import.

        known += ABLATIONS
    for part in parts:
        if part not in known:
            close = difflib.get_close_matches(part.lower(), known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"Use: {', '.join(known)}."
            return f"there is no descriptor {part!r}. {hint} Your own go under `descriptors:`."
    if len(set(parts)) < len(parts):
        return f"{method} names a descriptor twice."
    fused = len(parts) == 2 and parts[0].startswith("strong") and is_network(own.get(parts[1], ""))
    if is_recipe(method) and len(parts) > 1 and not fused:
        return (
            f"{next(filter(is_recipe, parts))} is a whole classifier, so {method} is not possible. "
            "Only strong takes an addition: one network, as in strong+NAME."
        )
    return ""
