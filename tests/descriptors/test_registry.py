import subprocess
import sys

import numpy as np
import pytest

from edgewise import InputError
from edgewise.descriptors import registry


@pytest.mark.parametrize("name", registry.names())
@pytest.mark.parametrize("shape", [(1, 1), (40, 50), (40, 50, 3)])
def test_every_descriptor_keeps_the_contract(name, shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    descriptor = registry.make(name)
    row = descriptor.describe(image)
    assert row.shape == (descriptor.size,) and row.dtype == np.float32 and np.isfinite(row).all()
    assert registry.REGISTRY[name].signed or row.min() >= 0
    assert descriptor.decode_side > 0 and descriptor.colour in (True, False)
    assert np.array_equal(registry.from_stored(registry.to_stored(descriptor)).describe(image), row)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="hoc, hog"):
        registry.make("sift")


def test_using_one_descriptor_imports_no_other():
    code = (
        "from edgewise.descriptors.registry import *; make('hog'); import sys; print(*sys.modules)"
    )
    assert "edgewise.hoc" not in subprocess.check_output([sys.executable, "-c", code], text=True)
