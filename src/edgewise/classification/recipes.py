"""What a classifier is made of, and the named choices."""

from dataclasses import dataclass, replace
from typing import Self

from edgewise.descriptors import registry
from edgewise.descriptors.contract import Descriptor
from edgewise.errors import InputError
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.parts import Parts
from edgewise.hog import HOGDescriptor
from edgewise.io.storage import State


@dataclass(frozen=True)
class Recipe:
    name: str
    descriptors: tuple[Descriptor, ...]
    kernel: str
    C: float = 10.0
    mirror: bool = False
    """Train on mirror images too, unless cross-validation finds that they mislead."""

    @property
    def sizes(self) -> list[int]:
        return [descriptor.size for descriptor in self.descriptors]

    @property
    def library(self) -> Parts:
        return self.descriptors[0].library  # type: ignore[attr-defined]

    @property
    def extended(self) -> ExtendedDescriptor | None:
        """The strong preset's descriptor, some of whose settings training chooses."""
        first = self.descriptors[0]
        return first if isinstance(first, ExtendedDescriptor) else None

    def with_extended(self, **settings: float) -> Self:
        """With these settings in the extended descriptor, if there is one."""
        if self.extended is None:
            return self
        changed = ExtendedDescriptor.from_state(self.extended.to_state() | settings)
        return replace(self, descriptors=(changed,))

    def to_state(self) -> State:
        return vars(self) | {"descriptors": list(map(registry.to_stored, self.descriptors))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        descriptors = tuple(map(registry.from_stored, state["descriptors"]))
        return cls(state["name"], descriptors, state["kernel"], state["C"], state["mirror"])


def preset(name: str, library: Parts | None = None) -> Recipe:
    """The recipe "strong", "paper" or "fast". The last two can use a library of your own."""
    if name == "strong":
        if library is not None:
            raise InputError(
                "The strong preset's third layer is learnt over the shipped library. "
                "Choose the preset paper or fast to use your own."
            )
        return Recipe(name, (ExtendedDescriptor.default(),), "linear", mirror=True)
    if name not in ("paper", "fast"):
        raise InputError(f"The preset must be strong, paper or fast, not {name!r}.")
    hoc = HoCDescriptor(library or Parts.default(), long_side=300 if name == "paper" else 128)
    return Recipe(name, (hoc, HOGDescriptor()), "rbf-chi2")
