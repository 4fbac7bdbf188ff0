"""What a classifier is made of, and the named choices."""

from dataclasses import dataclass, replace
from typing import Self

from edgewise.descriptors import registry
from edgewise.descriptors.contract import Descriptor
from edgewise.descriptors.network import NetworkDescriptor
from edgewise.errors import InputError
from edgewise.hoc.adaptive.descriptor import AdaptiveDescriptor
from edgewise.hoc.adaptive.kinds import KINDS, Kind
from edgewise.hoc.parts import Parts
from edgewise.io.storage import State


@dataclass(frozen=True)
class Recipe:
    name: str
    descriptors: tuple[Descriptor, ...]
    kernel: str
    C: float = 10.0
    mirror: bool = False
    """Whether it was trained on mirror images too, as only format version 1 could be."""
    kinds: tuple[Kind, ...] = ()
    """Evidence whose words are yet to be learnt. Training puts its descriptor first."""
    weighed: bool = True
    """Let validation weigh the evidence. If not, it keeps the shares that it starts with."""
    viewed: bool = True
    """Train on turned, cropped and relit views too, unless validation finds that they mislead."""

    @property
    def sizes(self) -> list[int]:
        return [descriptor.size for descriptor in self.descriptors]

    @property
    def library(self) -> Parts | None:
        return getattr(self.descriptors[0], "library", None) if self.descriptors else None

    @property
    def adaptive(self) -> AdaptiveDescriptor | None:
        return next((d for d in self.descriptors if isinstance(d, AdaptiveDescriptor)), None)

    @property
    def network(self) -> NetworkDescriptor | None:
        return next((d for d in self.descriptors if isinstance(d, NetworkDescriptor)), None)

    def to_state(self) -> State:
        settings = {key: getattr(self, key) for key in ("name", "kernel", "C", "mirror")}
        return settings | {"descriptors": list(map(registry.to_stored, self.descriptors))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        descriptors = tuple(map(registry.from_stored, state["descriptors"]))
        name, kernel = str(state["name"]), str(state["kernel"])
        return cls(name, descriptors, kernel, float(state["C"]), bool(state["mirror"]))


_STRONG = Recipe("strong", (), "linear", kinds=KINDS)
ABLATIONS = {
    "strong-fixed": replace(_STRONG, weighed=False),
    "strong-unviewed": replace(_STRONG, viewed=False),
    "strong-upright": replace(_STRONG, kinds=tuple(k for k in KINDS if not k.steered)),
    "strong-steered": replace(_STRONG, kinds=tuple(k for k in KINDS if k.steered)),
    "strong-grey": replace(_STRONG, kinds=tuple(replace(k, colour=0) for k in KINDS)),
}
"""The strong preset with fixed shares, no views, either half of its evidence, or no colour."""


def preset(
    name: str, library: Parts | None = None, network: NetworkDescriptor | None = None
) -> Recipe:
    """The recipe "strong" or one of its `ABLATIONS`, which can add a network; "paper" or "fast"."""
    if strong := {"strong": _STRONG, **ABLATIONS}.get(name):
        if library is not None:
            raise InputError(
                "The strong preset learns its own words from the training images. "
                "Choose the preset paper or fast to use a library."
            )
        return replace(strong, descriptors=(network,) if network else ())
    if name not in ("paper", "fast"):
        raise InputError(f"The preset must be strong, paper or fast, not {name!r}.")
    if network is not None:
        raise InputError(f"A network can join the preset strong, but not {name}.")
    hoc = registry.make("hoc", library=library, long_side=300 if name == "paper" else 128)
    return Recipe(name, (hoc, registry.make("hog")), "rbf-chi2")
