"""What holds for any pixels, and for any damage to a file."""

import io

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from imagecodecs import png_encode
from PIL import Image

from edgewise.errors import InputError
from edgewise.io.images import as_image, decode_image
from edgewise.io.intensity import learn_scale

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
TYPES = ["u1", "i1", "u2", ">u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def images(types=TYPES, channels=((), (3,))):
    sides = st.integers(1, 9)
    shapes = st.builds(lambda h, w, c: (h, w, *c), sides, sides, st.sampled_from(channels))
    finite = {"allow_nan": False, "allow_infinity": False}
    return arrays.arrays(st.sampled_from(types).map(np.dtype), shapes, elements=finite)


def tiff(image, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, image, photometric="rgb" if image.ndim == 3 else "minisblack", **options)
    return file.getvalue()


def encoded(kind):
    image = np.random.default_rng(0).integers(0, 2**16, (12, 16, 3), np.uint16)
    if kind in ("deep PNG", "deep TIFF"):
        return bytes(png_encode(image)) if kind == "deep PNG" else tiff(image, compression="lzw")
    file = io.BytesIO()
    Image.fromarray(np.uint8(image >> 8)).save(file, kind)
    return file.getvalue()


@seeded
@given(images())
@pytest.mark.filterwarnings("error")
def test_a_larger_value_is_never_darker(image):
    for scale in (None, learn_scale([image])):
        read = as_image(image, colour=True, scale=scale)
        assert read.dtype == np.uint8 and read.shape == image.shape
        assert (np.diff(read.ravel()[image.argsort(axis=None)].astype(int)) >= 0).all()


@seeded
@given(images(), st.sampled_from([None, "lzw", "zlib"]))
def test_a_tiff_reads_as_its_array(image, compression):
    content = tiff(image, compression=compression)
    assert np.array_equal(decode_image(content, "a", colour=True), as_image(image, colour=True))


@seeded
@given(images(["u1", "u2"], [(), (2,), (3,), (4,)]))
def test_a_png_reads_as_its_array(image):
    assert np.array_equal(decode_image(png_encode(image), "a"), as_image(image))


@seeded
@given(st.lists(images(), min_size=1, max_size=5), st.randoms())
def test_the_scale_does_not_depend_on_the_order(frames, random):
    assert learn_scale(random.sample(frames, len(frames))) == learn_scale(frames)


@settings(seeded, max_examples=25)
@given(st.data())
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "PPM", "BMP", "deep PNG", "deep TIFF"])
def test_a_damaged_file_is_read_or_named(kind, data):
    content = bytearray(encoded(kind))
    content[data.draw(st.integers(0, min(len(content) - 1, 300)))] = data.draw(st.integers(0, 255))
    length = data.draw(st.none() | st.integers(0, len(content)))
    try:
        image = decode_image(bytes(content[:length]), "damaged")
    except InputError as error:
        assert str(error).startswith("Cannot read damaged: ")
    else:
        assert image.dtype == np.uint8 and image.ndim == 2 and image.size
