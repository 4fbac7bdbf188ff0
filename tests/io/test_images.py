import io
import struct
import zlib

import numpy as np
import pytest
from imagecodecs import png_encode
from PIL import Image
from skimage import data

from edgewise.errors import InputError
from edgewise.io.batches import check_images
from edgewise.io.images import as_image, checked_size, decode_image, read_image
from edgewise.io.resampling import resize, resize_long_side, to_grey

RGB = data.astronaut()[:240:4, 100:420:4]
GREY = to_grey(RGB)
DEEP = GREY.astype(np.uint16)


def saved(tmp_path, name, picture, **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(tmp_path / name, **options)
    return tmp_path / name


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize(
    "deep", [DEEP, DEEP * 257, DEEP << 8, DEEP << 4, np.rint(GREY / 255 * 4095).astype(np.uint16)]
)
def test_a_16_bit_file_reads_as_its_8_bit_twin(tmp_path, name, deep):
    assert np.array_equal(read_image(saved(tmp_path, name, deep)), GREY)


@pytest.mark.parametrize("white", [1, 255, 65535])
def test_a_float_tiff_reads_as_its_8_bit_twin(tmp_path, white):
    path = saved(tmp_path, "a.tif", (GREY / 255 * white).astype(np.float32))
    assert np.array_equal(read_image(path), GREY)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_exif_orientation_is_applied_once(tmp_path, name, orientation):
    stored = GREY.T if orientation > 4 else GREY
    stored = stored[:: -1 if orientation in (3, 4, 6, 7) else 1]
    stored = stored[:, :: -1 if orientation in (2, 3, 7, 8) else 1]
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {} if name == "a.tif" else {"quality": 100}
    path = saved(tmp_path, name, stored, exif=exif, **options)
    assert difference(read_image(path), GREY) < 2
    assert checked_size(path) == GREY.shape[::-1]


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
@pytest.mark.parametrize("block", [b"nonsense", b"MM\0*\0", b"MM\0*\0\0\0\x08\0\x05\x01\x12"])
def test_broken_metadata_does_not_stop_a_picture(tmp_path, name, block):
    assert read_image(saved(tmp_path, name, GREY, exif=b"Exif\0\0" + block)).shape == GREY.shape


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"keep_rgb": True}])
@pytest.mark.parametrize("trailer", [b"", b"a phone's own data"])
def test_a_jpeg_has_the_pixels_that_pillow_gives(tmp_path, options, trailer):
    path = saved(tmp_path, "a.jpg", RGB[:-1, :-3], **options)
    with Image.open(path) as image:
        assert np.array_equal(decode_image(path.read_bytes() + trailer, "a", colour=True), image)


def test_a_4_bit_grey_png_keeps_its_clear_level():
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 4, 0, 0, 0, 0)
    chunks = [header, b"tRNS\0\x0f", b"IDAT" + zlib.compress(b"\0\x1f"), b"IEND"]
    content = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))
    assert decode_image(content, "a").tolist() == [[17, 128]]


@pytest.mark.parametrize("factor", [4, 16, 257])
@pytest.mark.parametrize("kind", ["png", "png with alpha", "ppm"])
def test_deep_colour_reads_as_its_8_bit_twin(kind, factor):
    deep = RGB.astype(np.uint16) * factor + (factor < 257)
    if kind == "ppm":
        content = b"P6\n# camera\n80 60\n65535\n" + deep.astype(">u2").tobytes()
    else:
        opaque = np.full_like(DEEP, 65535)
        content = png_encode(deep if kind == "png" else np.dstack([deep, opaque]))
    assert np.array_equal(decode_image(content, "a", colour=True), RGB)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("kind", ["RGBA", "LA", "palette.png", "palette.gif", "array"])
def test_a_shape_on_a_clear_ground_survives(tmp_path, level, kind):
    pixels = np.full((20, 20, 4), level, np.uint8)
    pixels[..., 3] = 0
    pixels[5:15, 5:15, 3] = 255
    if kind == "array":
        source = pixels
    elif kind.startswith("palette"):
        image = Image.fromarray(pixels[..., 3] // 255)
        image.putpalette([level] * 6)
        source = saved(tmp_path, kind, image, transparency=0, optimize=False)
    else:
        source = saved(tmp_path, "a.png", Image.fromarray(pixels).convert(kind))
    image = as_image(source)
    assert (image[10, 10], image[0, 0]) == (level, 255 if level == 128 else 128)


@pytest.mark.parametrize(
    ("name", "mode", "format", "tolerance"),
    [
        ("a.jpg", "CMYK", "JPEG", 2),
        ("a.JPG", "RGB", "JPEG", 2),
        ("a.jpeg", "L", "JPEG", 2),
        ("a.gif", "P", "GIF", 12),
        ("a.bmp", "RGB", "BMP", 0),
        ("a.pgm", "L", "PPM", 0),
        ("a.ppm", "RGB", "PPM", 0),
        ("a.webp", "RGB", "WEBP", 2),
        ("really a png.jpg", "RGB", "PNG", 0),
    ],
)
def test_files_are_read_by_content(tmp_path, name, mode, format, tolerance):
    path = saved(tmp_path, name, Image.fromarray(RGB).convert(mode), format=format, quality=100)
    assert difference(read_image(path), GREY) <= tolerance
    assert read_image(path, colour=True).shape == (GREY if mode == "L" else RGB).shape
    assert np.array_equal(decode_image(path.read_bytes(), name), read_image(path))


def test_a_1_bit_file_is_black_and_white(tmp_path):
    assert np.array_equal(read_image(saved(tmp_path, "a.png", GREY > 99)), (GREY > 99) * 255)


@pytest.mark.parametrize("header", [b"P5\n3 2\n255\n", b"P5 3 2 255 ", b"P5\n# note\n3 2\n255\n"])
def test_pgm_pixels_that_look_like_white_space_are_kept(header):
    content = header + b"\n \t\r\0\xff"
    assert np.array_equal(decode_image(content, "a"), np.asarray(Image.open(io.BytesIO(content))))


@pytest.mark.parametrize(
    "array",
    [
        RGB / 255,
        RGB.astype(np.float32),
        RGB.astype(np.uint16) * 257,
        RGB.astype(np.int64),
        np.dstack([RGB, np.full_like(GREY, 255)]),
        np.asfortranarray(RGB),
        np.repeat(RGB, 2, axis=1)[:, ::2],
        np.broadcast_to(RGB, RGB.shape),
        RGB.tolist(),
        Image.fromarray(RGB),
    ],
    ids=range(10),
)
def test_every_kind_of_array_gives_the_same_image(array):
    assert np.array_equal(as_image(array), GREY)
    colour = as_image(array, colour=True)
    assert np.array_equal(colour, RGB) and colour.dtype == np.uint8 and colour.flags.c_contiguous


def test_floats_a_little_outside_their_range_keep_their_scale():
    assert as_image(np.array([[-0.02, 0.4, 1.03]])).tolist() == [[0, 102, 255]]
    assert as_image(np.array([[-5.0, 102.0, 262.0]])).tolist() == [[0, 102, 255]]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.full((4, 4), np.nan), "NaN"),
        (np.zeros(9), "shape"),
        (np.zeros((0, 5)), "shape"),
        (np.zeros((3, 20, 20)), "shape"),
        (np.array([["a"]]), "numbers"),
        (np.broadcast_to(0.0, (20_000, 20_000)), "megapixels"),
    ],
)
def test_bad_arrays_are_refused(array, cause):
    with pytest.raises(InputError, match=cause):
        as_image(array)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_300, 100_000])
def test_a_huge_file_is_refused_from_its_header(tmp_path, side):
    content = bytearray(saved(tmp_path, "a.png", GREY).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match=r"huge\.png.*175 megapixels"):
        decode_image(bytes(content), "huge.png")


def test_only_much_larger_jpegs_are_decoded_small(tmp_path):
    usual = saved(tmp_path, "usual.jpg", resize(RGB, 1200, 1600))
    assert np.array_equal(read_image(usual, long_side=64), as_image(np.asarray(Image.open(usual))))
    large = saved(tmp_path, "large.jpg", resize(RGB, 3000, 4000))
    small = read_image(large, long_side=300)
    assert small.shape == (375, 500)
    assert difference(resize_long_side(small, 300), resize_long_side(read_image(large), 300)) < 1


def test_resizing_averages_and_keeps_thin_images():
    stripes = np.tile(np.array([0, 255], np.uint8), (20, 5000))
    thin = resize_long_side(stripes, 200)
    assert thin.shape == (1, 200) and np.abs(thin - 127.5).max() < 2


def test_every_unreadable_file_is_named(tmp_path, caplog):
    good = saved(tmp_path, "good.png", RGB)
    bad = {"empty.jpg": b"", "phone.heic": b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99)}
    for name in ("cut.jpg", "cut.png", "cut.pgm", "cut.bmp", "cut.gif", "cut.webp", "cut.tif"):
        content = saved(tmp_path, name, GREY).read_bytes()
        bad[name] = content[: len(content) * 3 // 4]
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    paths = [good, *(tmp_path / name for name in bad), tmp_path / "missing.png"]
    with pytest.raises(InputError) as refusal:
        check_images(paths, threads=2)
    assert check_images(paths, skip=True).tolist() == [True] + [False] * (len(paths) - 1)
    for text in (str(refusal.value), caplog.text):
        assert all(str(path) in text for path in paths[1:]) and "good.png" not in text
