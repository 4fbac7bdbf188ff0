import pickle
import sys

import numpy as np
import pytest

from edgewise import InputError
from edgewise.descriptors import registry
from edgewise.descriptors.network import NetworkDescriptor
from tests.networks import WEIGHTS, write_network

IMAGE = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)


def by_hand(image, mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225)):
    tiles = ((image / 255 - mean) / std).reshape(4, 4, 4, 4, -1)
    maps = np.einsum("yixjc,kcij->kyx", tiles, WEIGHTS[:, : tiles.shape[-1]])
    return np.maximum(maps, 0).mean(axis=(1, 2))


@pytest.mark.parametrize("pooled", [True, False])
@pytest.mark.parametrize("shape", [(1, 3, 16, 16), (1, 16, 16, 3), ("n", 3, "h", "w")])
def test_any_layout_gives_the_networks_values(shape, pooled, tmp_path):
    file = write_network(tmp_path / "net.onnx", shape, pooled, {"input_size": "16"})
    assert NetworkDescriptor.load(file).describe(IMAGE) == pytest.approx(by_hand(IMAGE), abs=1e-4)


def test_the_file_states_its_normalisation_and_may_take_grey(tmp_path):
    file = write_network(tmp_path / "net", (1, 1, 16, 16), metadata={"mean": "0.5", "std": "[2]"})
    found = NetworkDescriptor.load(file).describe(IMAGE[..., 0])
    assert found == pytest.approx(by_hand(IMAGE[..., :1], 0.5, 2), abs=1e-4)


def test_a_stored_network_needs_none_of_its_files(tmp_path):
    write_network(tmp_path / "net.onnx", save_as_external_data=True, size_threshold=0)
    network = NetworkDescriptor.load(tmp_path / "net.onnx")
    for file in tmp_path.iterdir():
        file.unlink()
    for copy in (
        registry.from_stored(registry.to_stored(network)),
        pickle.loads(pickle.dumps(network)),
    ):
        assert copy.describe(IMAGE) == pytest.approx(by_hand(IMAGE), abs=1e-4)


def test_what_is_no_image_encoder_is_refused(tmp_path, monkeypatch):
    (tmp_path / "weights.pt").write_bytes(b"PK\3\4 not a network")
    with pytest.raises(InputError, match=r"weights\.pt as an ONNX network"):
        NetworkDescriptor.load(tmp_path / "weights.pt")
    with pytest.raises(InputError, match="cannot describe images"):
        NetworkDescriptor.load(write_network(tmp_path / "wide", (1, 3, 9000, 9000)))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"\[network\]"):
        NetworkDescriptor.load(write_network(tmp_path / "net"))
