import cv2
import numpy as np
import pytest
from skimage import data

from edgewise.errors import InputError
from edgewise.hog import HOGDescriptor, hog_batch
from edgewise.io.resampling import resize


def literal_hog(image):
    padded = np.pad(image.astype(float), 1, mode="reflect")
    dx, dy = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    magnitude, degrees = np.hypot(dx, dy), np.degrees(np.arctan2(dy, dx)) % 180
    values = []
    for left in range(0, len(image) - 8, 8):
        for top in range(0, len(image) - 8, 8):
            block = np.zeros((2, 2, 9))
            for y, x, cell_x, cell_y in np.ndindex(16, 16, 2, 2):
                turn = abs(degrees[top + y, left + x] - np.arange(10, 180, 20))
                block[cell_x, cell_y] += (
                    magnitude[top + y, left + x]
                    * np.exp(-((x - 8) ** 2 + (y - 8) ** 2) / (2 * 4**2))
                    * max(0, 1 - abs(x - 3.5 - 8 * cell_x) / 8)
                    * max(0, 1 - abs(y - 3.5 - 8 * cell_y) / 8)
                    * np.maximum(0, 1 - np.minimum(turn, 180 - turn) / 20)
                )
            block = np.minimum(block / (np.linalg.norm(block) + 3.6), 0.2)
            values.extend(block.ravel() / (np.linalg.norm(block) + 1e-3))
    return values


def pictures(side):
    noise = np.random.default_rng(0).integers(0, 256, (side, side), np.uint8)
    stripes = np.tile(np.uint8([0, 0, 255, 255]), (side, side // 4))
    photographs = [resize(image, side, side) for image in (data.camera(), data.coins())]
    return np.stack([*photographs, noise, noise // 128, stripes, stripes.T])


def test_matches_the_literal_version():
    images = pictures(24)
    np.testing.assert_allclose(hog_batch(images), [literal_hog(i) for i in images], atol=1e-4)


@pytest.mark.parametrize("side", [16, 64, 104])
def test_matches_opencv(side):
    peer = cv2.HOGDescriptor((side, side), (16, 16), (8, 8), (8, 8), 9)
    images = pictures(side)
    # OpenCV's arctangent is the coarser of the two.
    np.testing.assert_allclose(hog_batch(images), [peer.compute(i) for i in images], atol=2e-3)


def test_threads_and_batching_change_nothing():
    images = np.random.default_rng(1).integers(0, 256, (1100, 16, 16), np.uint8)
    together = hog_batch(images, threads=2)
    np.testing.assert_array_equal(together, hog_batch(images[::-1])[::-1])
    np.testing.assert_array_equal(together[700], HOGDescriptor(16).describe(images[700]))


@pytest.mark.parametrize("shape", [(1, 1), (10_000, 20), (50, 70, 3)])
def test_blank_images_of_any_shape_give_zeros(shape):
    values = HOGDescriptor().describe(np.full(shape, 200, np.uint8))
    np.testing.assert_array_equal(values, np.zeros(1764, np.float32), strict=True)


def test_state_round_trip():
    assert HOGDescriptor.from_state(HOGDescriptor(32).to_state()) == HOGDescriptor(32)


@pytest.mark.parametrize("side", [0, 8, 60, 4096, "64", 64.0])
def test_impossible_sides_are_refused(side):
    with pytest.raises(InputError, match="multiple of 8"):
        HOGDescriptor(side)


def test_batches_must_be_square_bytes():
    for images in np.zeros((1, 64, 64)), np.zeros((1, 64, 32), np.uint8):
        with pytest.raises(InputError, match="uint8"):
            hog_batch(images)
