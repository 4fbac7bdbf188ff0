"""Files of every format version open and compute what they did when they were written."""

from pathlib import Path

import numpy as np
import pytest

from edgewise import ImageClassifier, InputError
from edgewise.io import storage
from tests.fixtures.make import results

FIXTURES = Path(__file__).parent / "fixtures"


def test_every_version_has_its_files():
    found = {file.parent.name for file in FIXTURES.glob("v*/*.edgewise")}
    assert found == {f"v{version + 1}" for version in range(storage.FORMAT_VERSION)}


@pytest.mark.parametrize(
    "file", sorted(FIXTURES.glob("v*/*.edgewise")), ids=lambda f: f"{f.parent.name}-{f.stem}"
)
def test_a_stored_file_computes_the_same(file):
    with np.load(file.with_name("expected.npz")) as expected:
        # Rounding differs between CPUs, and moves a few edge pixels across a threshold.
        np.testing.assert_allclose(results(file), expected[file.stem], atol=0.01)


def test_a_descriptor_from_a_later_release_gets_a_message(tmp_path):
    state = storage.load(FIXTURES / "v1/fast.edgewise", "classifier")
    state["recipe"]["descriptors"][0]["type"] = "layer-4"
    storage.save(tmp_path / "later", "classifier", state)
    with pytest.raises(InputError, match=r"layer-4.*upgrading"):
        ImageClassifier.load(tmp_path / "later")
