import pickle

import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.partitions import partition_gaussians
from edgewise.hoc.parts import Parts
from edgewise.io import storage
from edgewise.io.resampling import resize, to_grey
from edgewise.runtime.threads import thread_map
from tests.hoc import reference

LIBRARY = Parts.default()


@pytest.mark.parametrize(
    ("rings", "sectors", "gate", "scale"), [(2, 6, 0.1, 0.25), (3, 4, 0.05, 1.0)]
)
def test_equations_2_and_3_from_pixels(rings, sectors, gate, scale):
    grey = reference.crops()[0][:48]
    found = reference.detections(reference.elements(reference.energy(grey)), LIBRARY)
    means, covariances = partition_gaussians(rings, sectors)
    boxes = [(0, 0, 64, 48), (10.5, 4, 40, 30), (-20, -8, 70, 90)]
    expected = [reference.histogram(found, 77, b, means, covariances * scale, gate) for b in boxes]
    descriptor = HoCDescriptor(LIBRARY, 64, rings, sectors, gate, scale)
    np.testing.assert_allclose(descriptor.describe(grey), expected[0], atol=1e-6)
    np.testing.assert_allclose(descriptor.describe_regions(grey, boxes), expected, atol=1e-6)


def test_defaults_are_the_papers():
    descriptor = HoCDescriptor(LIBRARY)
    histogram = descriptor.describe(reference.crops()[1])
    assert (descriptor.size, descriptor.gate, descriptor.covariance_scale) == (924, 0.1, 0.25)
    assert (histogram.shape, histogram.dtype) == ((924,), np.float32)
    assert histogram.sum() == pytest.approx(1)
    np.testing.assert_array_equal(histogram, descriptor.describe(to_grey(reference.crops()[1])))


def test_boxes_are_in_the_given_images_pixels():
    image, descriptor = reference.crops()[0][:48], HoCDescriptor(LIBRARY, 128)
    given = descriptor.describe_regions(image, [(8, 4, 40, 30), (500, 500, 9, 9)])
    enlarged = descriptor.describe_regions(resize(image, 96, 128), [(16, 8, 80, 60)])
    np.testing.assert_array_equal(given[0], enlarged[0])
    assert given[0].any() and not given[1].any()
    assert descriptor.describe_regions(image, []).shape == (0, 924)


@pytest.mark.parametrize("shape", [(1, 1), (10_000, 20), (2, 5000, 3), (19, 19)])
def test_any_shape_is_finite_and_blank_is_zero(shape):
    descriptor = HoCDescriptor(LIBRARY)
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.isfinite(descriptor.describe(noise)).all()
    assert not descriptor.describe(np.full(shape, 200, np.uint8)).any()


def test_threads_files_and_pickles_give_the_same_values(tmp_path):
    descriptor = HoCDescriptor(LIBRARY, 80, 3, 4, 0.2, 0.5)
    expected = [descriptor.describe(image) for image in reference.crops()]
    storage.save(tmp_path / "hoc", "test", descriptor.to_state())
    stored = HoCDescriptor.from_state(storage.load(tmp_path / "hoc", "test"))
    for twin in stored, pickle.loads(pickle.dumps(descriptor)):
        assert np.array_equal(list(thread_map(twin.describe, reference.crops(), 3)), expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [("long_side", 0), ("rings", 0), ("sectors", 2.5), ("gate", 2), ("covariance_scale", 0)],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        HoCDescriptor(LIBRARY, **{name: value})


@pytest.mark.parametrize("boxes", [[1, 2, 3, 4], [[0, 0, 0, 5]], [[np.nan, 0, 5, 5]], [["a"] * 4]])
def test_bad_regions_are_refused(boxes):
    with pytest.raises(InputError, match="Region"):
        HoCDescriptor(LIBRARY).describe_regions(reference.crops()[0], boxes)
