import pickle

import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.hoc.extended import ExtendedDescriptor, suited_long_side
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.io import storage
from edgewise.runtime.threads import thread_map
from tests.hoc import reference

SMALL = ExtendedDescriptor.default(long_side=96)


@pytest.mark.parametrize("grid", [2, 3])
def test_a_unit_vector_that_float16_can_hold(grid):
    descriptor = ExtendedDescriptor.default(grid=grid)
    vector = descriptor.describe(reference.crops()[1])
    assert (vector.shape, vector.dtype) == ((descriptor.size,), np.float32)
    assert vector @ vector.astype(np.float16) == pytest.approx(1, abs=1e-4)
    assert 102 * descriptor.size * vector.itemsize < 60e6


def test_the_whole_images_values_come_first_with_the_weight_asked_for():
    image, count = reference.crops()[1], SMALL.whole_size
    usual = SMALL.describe(image)
    heavy = ExtendedDescriptor.from_state(SMALL.to_state() | {"whole_weight": 2}).describe(image)
    assert np.linalg.norm(heavy[:count]) == pytest.approx(2 * np.linalg.norm(heavy[count:]), 1e-4)
    usual[:count] *= 2 / 0.3
    np.testing.assert_allclose(usual / np.linalg.norm(usual), heavy, atol=1e-5)


def test_a_shifted_and_dimmed_copy_is_the_nearest():
    images = reference.crops(8)
    originals = np.array([SMALL.describe(image) for image in images])
    copies = np.array([SMALL.describe(image[5:, :-4] // 2 + 40) for image in images])
    assert (copies @ originals.T).argmax(axis=1).tolist() == list(range(8))


def test_grey_is_equal_red_green_and_blue_and_only_the_colour_block_sees_hue():
    grey = reference.crops()[0]
    np.testing.assert_array_equal(SMALL.describe(grey), SMALL.describe(np.dstack([grey] * 3)))
    red, green = (np.full((96, 96, 3), rgb, np.uint8) for rgb in [(255, 0, 0), (0, 130, 0)])
    red, green = SMALL.fisher_gradients(red), SMALL.fisher_gradients(green)
    assert [kind for kind in red if not np.array_equal(red[kind], green[kind])] == ["colour"]


@pytest.mark.parametrize("shape", [(1, 1), (10_000, 20), (2, 5000, 3), (19, 19)])
def test_any_shape_is_finite_and_a_blank_image_has_no_edges(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for image in noise, 0 * noise:
        assert np.linalg.norm(SMALL.describe(image)) <= 1.0001
    edges = ExtendedDescriptor(SMALL.vocabulary.only("parts", "energy", "gradients"))
    assert not edges.colour and not edges.describe(np.full(shape, 200, np.uint8)).any()


def test_threads_files_and_pickles_give_the_same_values(tmp_path):
    images = reference.crops(6)
    expected = [SMALL.describe(image) for image in images]
    storage.save(tmp_path / "extended", "test", SMALL.to_state())
    stored = ExtendedDescriptor.from_state(storage.load(tmp_path / "extended", "test"))
    for twin in stored, pickle.loads(pickle.dumps(SMALL)):
        assert np.array_equal(list(thread_map(twin.describe, images, 3)), expected)


def test_small_images_get_a_smaller_long_side():
    assert [suited_long_side(side) for side in (8, 32, 60, 4000)] == [96, 160, 300, 300]


def test_bad_settings_and_malformed_codebooks_are_refused():
    with pytest.raises(InputError, match="grid"):
        ExtendedDescriptor.default(grid=0)
    with pytest.raises(InputError, match="'texture'"):
        SMALL.vocabulary.only("texture")
    for name in "words", "projection":
        state = Vocabulary.default().to_state()
        state["codebooks"]["energy"][name] = state["codebooks"]["energy"][name][:5]
        with pytest.raises(InputError, match="malformed"):
            ExtendedDescriptor(Vocabulary.from_state(state), 32).describe(reference.crops()[0])
