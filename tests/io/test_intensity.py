import json

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from edgewise.io.images import as_image
from edgewise.io.intensity import BY_BIT_DEPTH, IntensityScale, learn_scale

GREY = np.asarray(Image.fromarray(data.camera()[60:180:2, 160:320:2])).copy()
GREY[:2, :4] = [0, 0, 255, 255]
LEVELS = GREY + np.random.default_rng(0).uniform(0, 0.99, GREY.shape)  # No longer 256 values.
LEVELS[:2, :4] = [0, 0, 255.99, 255.99]

CAMERAS = {
    "10 bits": np.uint16(LEVELS * 4),
    "just over 10 bits": np.uint16(LEVELS * 4.03),
    "dim": np.uint16(300 + LEVELS),
    "thermal counts": np.uint16(51200 + LEVELS * 4),
    "kelvin": np.float32(293 + LEVELS / 64),
    "kelvin, wide": np.float32(250 + LEVELS / 4),
    "degrees": 20 + LEVELS / 64,
    "up to 1.2": LEVELS / 256 * 1.2,
    "up to 1.3": LEVELS / 256 * 1.3,
    "up to 0.002": LEVELS / 256 * 0.002,
    "amperes": LEVELS * 1e-12,
    "standardised": (LEVELS - 128) / 60,
    "Hounsfield": np.int16(LEVELS * 8 - 1000),
    "int8": np.int8(GREY.astype(int) - 128),
    "negative": np.int32(LEVELS * 100 - 90_000),
}


def error(image, twin=GREY):
    return np.median(np.abs(image.astype(int) - twin))


def spoilt(frame, where, value):
    frame = frame.copy()
    frame[where] = value
    return frame


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_picture_keeps_its_contrast_in_any_unit(camera):
    frame = CAMERAS[camera]
    for scale in (None, learn_scale([frame, frame[10:]])):
        assert np.abs(as_image(frame, scale=scale).astype(int) - GREY).max() <= 1


@pytest.mark.parametrize(
    ("camera", "where", "value"),
    [
        ("10 bits", np.s_[9, 9], 65535),
        ("10 bits", np.s_[5::9, 5::9], np.arange(7 * 9).reshape(7, 9) * 990 + 3000),
        ("10 bits", np.s_[:, 9], 65535),
        ("10 bits", np.s_[9:12, 9:12], np.arange(9).reshape(3, 3) * 99 + 60000),
        ("dim", np.s_[9:29, 9:29], 65535),
        ("thermal counts", np.s_[9, 9], 0),
        ("thermal counts", np.s_[-9:], 0),
        ("thermal counts", np.s_[-9:], np.repeat([0, 65535], 40)),
        ("Hounsfield", np.s_[-9:], -32768),
        ("kelvin", np.s_[-9:], -3.4e38),
        ("degrees", np.s_[-9:], -9999),
        ("degrees", np.s_[-9:], np.finfo(float).min),
    ],
)
@pytest.mark.filterwarnings("error")
def test_faulty_pixels_and_fill_values_change_no_others(camera, where, value):
    clean, faulty = CAMERAS[camera], spoilt(CAMERAS[camera], where, value)
    assert np.array_equal(*(spoilt(as_image(frame), where, 0) for frame in (clean, faulty)))
    assert learn_scale([faulty] * 3) == learn_scale([clean] * 3)


@pytest.mark.parametrize("period", [2, 7])
def test_thin_lines_are_content_beside_a_hot_pixel(period):
    lines = spoilt(np.full((40, 40), 301, np.uint16), np.s_[::period], 402)
    image = as_image(spoilt(lines, (9, 9), 65535))
    assert (image[0, 0], image[1, 0]) == (255, 0)


def test_small_bright_spots_are_content():
    y, x = np.indices((300, 300)) - 150
    sky = np.random.default_rng(0).normal(500, 20, y.shape) + 60000 * np.exp(-(x**2 + y**2) / 18)
    assert np.array_equal(as_image(np.uint16(sky)), np.uint16(sky) >> 8)


def test_a_single_minus_one_is_black():
    assert np.array_equal(as_image(spoilt(np.int16(GREY), (0, 0), -1)), GREY)


@pytest.mark.parametrize("factor", [np.int64(1), 1.0, 1 / 255, np.uint16(257)])
def test_an_8_bit_picture_in_a_wider_type_is_never_stretched(factor):
    dull = 20 + GREY // 16
    for scale in (None, BY_BIT_DEPTH, learn_scale([dull * factor])):
        assert np.array_equal(as_image(dull * factor, scale=scale), dull)


def test_the_scale_of_older_models_reads_by_bit_depth():
    dull = 0.4 + LEVELS / 2560
    assert np.array_equal(as_image(dull, scale=BY_BIT_DEPTH), np.rint(dull * 255))
    assert np.array_equal(as_image(CAMERAS["dim"], scale=BY_BIT_DEPTH), CAMERAS["dim"] >> 2)


def test_one_camera_has_one_scale_and_brightness_survives(caplog):
    frames = [np.uint16(LEVELS * top / 256) for top in (1020, 1030, 510, 60)]
    means = [as_image(frame, scale=learn_scale(frames)).mean() for frame in frames]
    np.testing.assert_allclose(means, GREY.mean() * np.array([1020, 1030, 510, 60]) / 1030, atol=1)
    assert not caplog.text


def test_the_scale_ignores_order_form_and_a_few_odd_pictures(tmp_path):
    frames = [CAMERAS["thermal counts"] + np.uint16(40 * number) for number in range(12)]
    scale = learn_scale(frames)
    paths = [tmp_path / f"{number}.tif" for number in range(12)]
    for path, frame in zip(paths, frames, strict=True):
        tifffile.imwrite(path, frame)
    odd = [0 * frames[0], CAMERAS["10 bits"], tmp_path / "missing.tif"]
    for same in (frames[::-1], np.stack(frames), paths):
        assert learn_scale(same, threads=2) == scale
    assert learn_scale([*odd, *frames]).white == scale.white == frames[-1].max()
    assert learn_scale([*odd, *frames]).black == scale.black == frames[0].min()
    assert IntensityScale.from_state(json.loads(json.dumps(scale.to_state()))) == scale


def test_8_bit_pictures_need_no_scale(tmp_path):
    paths = [tmp_path / f"a.{kind}" for kind in ("png", "jpg", "tif", "pgm", "jp2")]
    for path in paths:
        Image.fromarray(GREY).save(path)
    assert learn_scale([*paths, GREY, GREY > 9, Image.fromarray(GREY)]) is None


@pytest.mark.parametrize("other", [CAMERAS["thermal counts"], GREY / 255, 1.0 * GREY])
def test_pictures_of_another_depth_keep_their_contrast_in_a_set(other, caplog):
    frames = [GREY, GREY / 255, other] * 3
    assert all(error(as_image(frame, scale=learn_scale(frames))) <= 1 for frame in frames)
    assert "has 8 bits" not in caplog.text


@pytest.mark.parametrize(
    ("trained_on", "given"),
    [
        (CAMERAS["10 bits"], CAMERAS["thermal counts"]),
        (CAMERAS["10 bits"], np.uint16(LEVELS * 256)),
        (np.uint16(LEVELS * 256), CAMERAS["10 bits"]),
        (CAMERAS["kelvin"], CAMERAS["degrees"]),
        (CAMERAS["Hounsfield"], LEVELS / 256),
        (CAMERAS["kelvin"], GREY),
    ],
)
def test_a_picture_far_outside_the_scale_is_named_and_still_read(
    tmp_path, caplog, trained_on, given
):
    tifffile.imwrite(tmp_path / "other.tif", given)
    scale = learn_scale([trained_on])
    assert error(as_image(tmp_path / "other.tif", scale=scale)) <= 1
    as_image(given, scale=scale, number=7)
    assert "other.tif" in caplog.text and "Image 7" in caplog.text


def test_a_dark_frame_stays_dark_and_a_hot_pixel_is_not_named(caplog):
    scale = learn_scale([np.uint16(LEVELS * 16)])
    as_image(spoilt(np.uint16(LEVELS * 16), (9, 9), 65535), scale=scale)
    assert not caplog.text
    assert as_image(np.uint16(100 + LEVELS / 20), scale=scale).max() < 8
    assert "loses contrast" in caplog.text
