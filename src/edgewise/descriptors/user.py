"""Users' own descriptors: a scikit-learn transformer named as "module:function", or a network."""

import hashlib
import io
import pickle
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from edgewise.descriptors.network import NetworkDescriptor
from edgewise.descriptors.user_code import own_code
from edgewise.errors import InputError
from edgewise.io.images import read_image
from edgewise.io.intensity import IntensityScale


def load_network(name: str, source: str) -> NetworkDescriptor:
    try:
        return NetworkDescriptor.load(Path(source).expanduser())
    except InputError as error:
        raise InputError(f"The descriptor {name}: {error}") from None


class UserDescriptor:
    """Whatever goes wrong in the user's code becomes an InputError with the descriptor's name."""

    colour = True
    decode_side = 2**20  # Images come at their stored size.

    def __init__(self, name: str, source: str, size: int = 0) -> None:
        """If `size` is not known, `measure` finds it."""
        self.name, self.source, self.size = name, source, size
        self.code = own_code(name, source)
        module, function = source.split(":")
        if str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))
        with self._blamed("while being made"):
            self.transformer = getattr(import_module(module), function)()
        if not all(hasattr(self.transformer, method) for method in ("fit", "transform")):
            raise self._fault(
                f"is a {type(self.transformer).__name__}, not a transformer with fit and transform."
            )
        self._learnt: str | None = None

    def fit(self, paths: Sequence[Path], labels: np.ndarray, scale: IntensityScale | None) -> Self:
        before = _state_digest(self.transformer)
        with self._blamed("in fit"):
            self.transformer.fit(_Images(paths, scale), labels)
        after = _state_digest(self.transformer)
        self._learnt = None if after == before else after
        return self

    @property
    def has_learnt(self) -> bool:
        """Whether `fit` changed the transformer, or may have."""
        return self._learnt is not None

    def measure(self, image: np.ndarray) -> Self:
        """Take the number of values that every image must give from this one."""
        self.size = len(self._row(image))
        return self

    def describe(self, image: np.ndarray) -> np.ndarray:
        row = self._row(image)
        if len(row) != self.size:
            raise self._fault(
                f"gave {len(row):,} values for an image of shape {image.shape}, and "
                f"{self.size:,} for another. Every image needs as many."
            )
        return row

    def to_state(self) -> dict[str, Any]:
        return {"source": self.source, "code": self.code, "learnt": self._learnt}

    def _row(self, image: np.ndarray) -> np.ndarray:
        with self._blamed(f"in transform, on an image of shape {image.shape}"):
            given = self.transformer.transform([image.copy()])
            rows = np.asarray(given.toarray() if issparse(given) else given, np.float32)
        if rows.ndim != 2 or len(rows) != 1 or not rows.size:
            raise self._fault(
                f"gave the shape {rows.shape} for a list of one image. "
                "It must give a row of numbers for each image."
            )
        if not np.isfinite(rows).all():
            raise self._fault(f"gave NaN or an infinite value for an image of shape {image.shape}.")
        return rows[0]

    def _fault(self, what: str) -> InputError:
        return InputError(f"The descriptor {self.name} ({self.source}) {what}")

    @contextmanager
    def _blamed(self, when: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self._fault(f"failed {when}: {type(error).__name__}: {error}") from error


class _Images(Sequence[np.ndarray]):
    """Decodes on access, so that a `fit` that ignores its images costs no time or memory."""

    def __init__(self, paths: Sequence[Path], scale: IntensityScale | None) -> None:
        self.paths, self.scale = paths, scale

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[number] for number in range(len(self))[key]]
        return read_image(self.paths[key], colour=True, scale=self.scale).copy()


class _StateWriter(pickle.Pickler):
    """Writes lambdas and local classes too, since nothing is ever read back."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and "<" in value.__qualname__:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return tuple, ([value.__code__.co_code, value.__defaults__, *cells],)
        if isinstance(value, type):
            return (str, (value.__qualname__,)) if "<" in value.__qualname__ else NotImplemented
        if hasattr(type(value), "get_params") and hasattr(value, "__dict__"):
            # scikit-learn notes the input's width even in steps that learn nothing.
            return tuple, ([item for item in vars(value).items() if item[0] != "n_features_in_"],)
        return NotImplemented


def _state_digest(transformer: Any) -> str:
    """Equal for equal states. A state that cannot be written equals no other."""
    buffer = io.BytesIO()
    try:
        _StateWriter(buffer).dump(transformer)
    except Exception:
        return uuid.uuid4().hex
    return hashlib.sha256(buffer.getvalue()).hexdigest()
