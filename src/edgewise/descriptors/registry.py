"""The built-in descriptors, by the names that commands, configs and model files use.

Each is imported only when used. So editing one leaves the others' caches and jobs alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from edgewise.errors import InputError

if TYPE_CHECKING:
    from edgewise.descriptors.contract import Descriptor


class Entry(NamedTuple):
    module: str
    name: str
    signed: bool = False
    """Its values can be negative, which rules out the chi-squared kernel."""
    has_default: bool = True
    """False for one that exists only inside a model, since it is trained or needs a file."""


REGISTRY = {
    "hoc": Entry("edgewise.hoc.descriptor", "HoCDescriptor"),
    "hog": Entry("edgewise.hog", "HOGDescriptor"),
    "extended": Entry("edgewise.hoc.extended", "ExtendedDescriptor", signed=True),
    "adaptive": Entry("edgewise.hoc.adaptive.descriptor", "AdaptiveDescriptor", True, False),
    "network": Entry("edgewise.descriptors.network", "NetworkDescriptor", True, has_default=False),
}


def names() -> list[str]:
    """The descriptors that users can ask for by name."""
    return [name for name, entry in REGISTRY.items() if entry.has_default]


def make(name: str, **settings: Any) -> "Descriptor":
    """A descriptor with its default settings, but for these."""
    if name not in names():
        raise InputError(f"There is no descriptor {name!r}. Choose among {', '.join(names())}.")
    return _class(name).default(**settings)


def to_stored(descriptor: "Descriptor") -> dict[str, Any]:
    kind = type(descriptor)
    (name,) = (n for n, entry in REGISTRY.items() if entry[:2] == (kind.__module__, kind.__name__))
    return {"type": name, "state": descriptor.to_state()}


def from_stored(stored: dict[str, Any]) -> "Descriptor":
    if stored["type"] not in REGISTRY:
        raise InputError(f"This edgewise has no descriptor {stored['type']!r}. Try upgrading.")
    return _class(stored["type"]).from_state(stored["state"])


def _class(name: str) -> Any:
    return getattr(import_module(REGISTRY[name].module), REGISTRY[name].name)
