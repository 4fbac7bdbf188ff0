import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from edgewise.errors import InputError
from edgewise.io.images import is_image, read_image
from edgewise.io.resampling import to_grey

RGB = data.astronaut()[:240:4, 100:420:4]
GREY = to_grey(RGB)
DEEP, DEEP_RGB = GREY * np.uint16(257), RGB * np.uint16(257)
PLANES = np.moveaxis(DEEP_RGB, 2, 0)
HOLE = np.hypot(*np.indices(GREY.shape) - 30) < 9
ALPHA = np.uint16(65535) * ~HOLE
HOLED = np.where(HOLE, 128, GREY)
GREYS = {"photometric": "minisblack"}
PALETTE = np.arange(256, dtype=np.uint16) * np.uint16([[257], [0], [257]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


@pytest.mark.parametrize(
    ("stored", "options", "twin"),
    [
        (DEEP, {"compression": "lzw", "predictor": True}, GREY),
        (DEEP, {"tile": (16, 32), "compression": "zstd", "bigtiff": True}, GREY),
        (DEEP, {"byteorder": ">", "compression": "packbits"}, GREY),
        (~DEEP, {"photometric": "miniswhite"}, GREY),
        (~GREY, {"photometric": "miniswhite"}, GREY),
        (GREY > 99, {"photometric": "miniswhite"}, 255 * (GREY <= 99)),
        (GREY >> 4, {"bitspersample": 4}, (GREY >> 4) * 17),
        (DEEP >> 4, {"bitspersample": 12}, GREY),
        (GREY.astype(np.uint32) * 0x01010101, {}, GREY),
        (GREY / 255, {}, GREY),
        (np.float16(GREY / 255), {}, GREY),
        (np.float32(GREY / 255), {"byteorder": ">", "compression": "zlib"}, GREY),
        (np.float32(RGB / 255), {"photometric": "rgb"}, RGB),
        (DEEP_RGB >> 4, {"photometric": "rgb"}, RGB),
        (DEEP_RGB >> 6, {"photometric": "rgb"}, RGB),
        (PLANES, {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (np.dstack([DEEP_RGB, DEEP]), {"photometric": "rgb", "extrasamples": [0]}, RGB),
        (np.dstack([DEEP, ALPHA]), {**GREYS, "extrasamples": ["unassalpha"]}, HOLED),
        (np.dstack([DEEP * ~HOLE, ALPHA]), {**GREYS, "extrasamples": ["assocalpha"]}, HOLED),
        (np.where(HOLE, np.nan, GREY), {}, HOLED),
        (np.where(HOLE, -9999, np.int16(GREY)), {"extratags": [(42113, "s", 0, "-9999")]}, HOLED),
        (GREY, {"colormap": PALETTE}, np.dstack([GREY, 0 * GREY, GREY])),
        (np.rot90(DEEP), {"extratags": [(274, "H", 1, 6)]}, GREY),
        (PLANES, {"imagej": True, "metadata": {"axes": "CYX"}}, RGB),
        (PLANES, {"ome": True, **GREYS, "metadata": {"axes": "CYX"}}, RGB),
        (PLANES[:2], {"imagej": True, "metadata": {"axes": "CYX"}}, RGB[..., [0, 1, 0]]),
        (PLANES.repeat(2, axis=0), {**GREYS, "planarconfig": "separate"}, RGB),
        (DEEP[None, None], {"imagej": True, "metadata": {"axes": "TZYX"}}, GREY),
        (DEEP[:1], {}, GREY[:1]),
        (DEEP[..., None], {}, GREY),
    ],
)
def test_a_tiff_reads_as_its_8_bit_twin(path, stored, options, twin):
    tifffile.imwrite(path, stored, **options)
    assert is_image(path)
    assert np.array_equal(read_image(path, colour=True), twin)


@pytest.mark.parametrize(("mode", "compression"), [("CMYK", "tiff_lzw"), ("YCbCr", "jpeg")])
def test_other_colour_models_become_rgb(path, mode, compression):
    Image.fromarray(RGB).convert(mode).save(path, compression=compression)
    assert np.abs(read_image(path, colour=True).astype(int) - RGB).mean() < 6


@pytest.mark.parametrize("thumbnail_first", [False, True])
def test_thumbnails_and_overviews_are_passed_over(path, thumbnail_first):
    pages = [(DEEP, 0), (DEEP[::2, ::2], 1), (RGB[::8, ::8], 0)]
    with tifffile.TiffWriter(path) as tiff:
        for pixels, kind in pages[:: -1 if thumbnail_first else 1]:
            tiff.write(pixels, subfiletype=kind, metadata=None)
    assert np.array_equal(read_image(path), GREY)


@pytest.mark.parametrize(
    ("stored", "options", "cause"),
    [
        (PLANES, {"imagej": True, "metadata": {"axes": "ZYX"}}, "3 slices"),
        (PLANES, {"ome": True, **GREYS, "metadata": {"axes": "TYX"}}, "3 time points"),
        (PLANES, {**GREYS, "metadata": None}, "3 pages"),
        (np.full((4, 4), np.nan), {}, "every pixel is NaN"),
        (np.ones((4, 4), complex), {}, "real numbers"),
        (DEEP, {"photometric": "cfa"}, "raw file"),
        (None, {"shape": (14_000, 14_000), "dtype": "u1"}, "175 megapixels"),
    ],
)
def test_what_is_not_one_picture_is_refused_with_the_cause(path, stored, options, cause):
    tifffile.imwrite(path, stored, **options)
    with pytest.raises(InputError, match=rf"a\.tif.*{cause}"):
        read_image(path)


def test_pages_of_different_sizes_are_refused(path):
    Image.fromarray(GREY).save(path, save_all=True, append_images=[Image.fromarray(GREY.T)])
    with pytest.raises(InputError, match="2 pages"):
        read_image(path)


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}, {"compression": "lzw"}])
def test_cut_off_channels_are_refused(path, options):
    tifffile.imwrite(path, PLANES, **GREYS, metadata={"axes": "CYX"}, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="cut off"):
        read_image(path)
