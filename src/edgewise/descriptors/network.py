"""A pretrained image encoder as one more descriptor, run by ONNX Runtime."""

import json
from importlib import import_module
from typing import Any, Self

import numpy as np

from edgewise.errors import InputError
from edgewise.io.files import StrPath
from edgewise.io.resampling import resize, to_grey
from edgewise.io.storage import State, checked_array

MAX_SIDE = 2048
MAX_VALUES = 2**16
# What a network expects if its file does not say: ImageNet's usual size and normalisation.
_USUAL: dict[str, Any] = {
    "input_size": 224,
    "mean": [0.485, 0.456, 0.406],
    "std": [0.229, 0.224, 0.225],
}
_INPUT_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(uint8)": np.uint8,
}
_POOLED_OUTPUTS = ("image_embeds", "pooler_output")  # Their names in Hugging Face's exports.


class NetworkDescriptor:
    """The network's output for the whole image, stretched to its input size.

    The input is one batch of grey or RGB images, with the channels first or last. A float input
    gets (pixel / 255 - mean) / std. The file's metadata can give `mean`, `std` and, where the shape
    is open, `input_size`, each as JSON. A feature map or a row of tokens is averaged.
    """

    def __init__(self, content: np.ndarray) -> None:
        """`content` is the ONNX file's bytes, which a model file then holds too."""
        runtime = _optional("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Our threads share out images, which scales better.
        options.log_severity_level = 4  # Its faults come as exceptions too.
        self._content = content
        try:
            self._session = runtime.InferenceSession(
                content.tobytes(), options, ["CPUExecutionProvider"]
            )
            self._read_interface()
            self.size = len(self.describe(np.zeros((8, 8), np.uint8)))
        except Exception as error:  # ONNX Runtime's errors share no other base class.
            raise InputError(f"The network cannot describe images: {error}") from error
        if not 2 <= self.size <= MAX_VALUES:
            raise InputError(
                f"The network must give 2 to {MAX_VALUES:,} values, not {self.size:,}."
            )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """From an ONNX file, with any weights that it keeps in files beside it."""
        onnx = _optional("onnx")
        try:
            content = onnx.load(path, "protobuf").SerializeToString()
        except Exception as error:  # A missing file, protobuf's errors, or over its 2 GB.
            raise InputError(f"Cannot read {path} as an ONNX network: {error}") from error
        return cls(np.frombuffer(content, np.uint8))

    def describe(self, image: np.ndarray) -> np.ndarray:
        pixels = resize(image if self.colour else to_grey(image), *self._sides)
        pixels = np.broadcast_to(np.atleast_3d(pixels), (*self._sides, 3 if self.colour else 1))
        if self._dtype != np.uint8:
            pixels = (pixels / np.float32(255) - self._mean) / self._std
        batch = (pixels.transpose(2, 0, 1) if self._channels_first else pixels)[np.newaxis]
        feed = {self._input: np.ascontiguousarray(batch, self._dtype)}
        values = self._session.run([self._output], feed)[0][0].astype(np.float32)
        if values.ndim == 3 and self._channels_first:
            values = values.transpose(1, 2, 0)
        if not np.isfinite(values).all():
            raise InputError("The network gives NaN or infinite values.")
        return values.reshape(-1, values.shape[-1]).mean(axis=0)

    def to_state(self) -> State:
        return {"content": self._content}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(checked_array(state["content"], "the network's bytes", (None,), "u"))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._content,)  # A session cannot be pickled.

    def _read_interface(self) -> None:
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _INPUT_TYPES:
            found = ", ".join(f"{each.name} {each.type} {each.shape}" for each in inputs)
            raise InputError(f"it must take one batch of images, not {found}.")
        self._input, self._dtype = inputs[0].name, _INPUT_TYPES[inputs[0].type]
        metadata = self._session.get_modelmeta().custom_metadata_map
        given = _USUAL | {key: json.loads(metadata[key]) for key in _USUAL if key in metadata}
        shape = [side if isinstance(side, int) else None for side in inputs[0].shape[1:]]
        self._channels_first = shape[0] in (1, 3) or shape[2] not in (1, 3)
        channels, *sides = shape if self._channels_first else (shape[2], *shape[:2])
        self.colour = channels != 1
        self._sides = [side or int(given["input_size"]) for side in sides]
        self.decode_side = max(self._sides)
        if self.decode_side > MAX_SIDE:
            raise InputError(f"its input is over {MAX_SIDE:,} pixels wide.")
        mean, std = (np.array(given[key], np.float32) for key in ("mean", "std"))
        self._mean, self._std = (each if self.colour else each.mean() for each in (mean, std))
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = next((name for name in _POOLED_OUTPUTS if name in outputs), outputs[0])


def _optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"A network needs {module}. In edgewise's folder, run: pip install '.[network]'"
        ) from error
