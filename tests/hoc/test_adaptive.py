"""The adaptive descriptor's kernels against slow, obvious versions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from edgewise.hoc.adaptive import points
from edgewise.hoc.adaptive.kinds import KINDS
from edgewise.hoc.adaptive.learning import learn_descriptor
from edgewise.hoc.adaptive.pyramid import MARGIN, build_pyramid

SIDE = 96
PHOTO = data.astronaut()[:384:4, 64:448:4]


@pytest.fixture(scope="module")
def descriptor():
    dense = [replace(kind, thinning=(1,) * 6) for kind in KINDS]
    return learn_descriptor(dense, [PHOTO, data.chelsea(), data.camera()], np.asarray, SIDE)


def slow_cells(planes):
    def filtered(image, across, down):
        return ndimage.correlate(image, np.outer(down, across), mode="nearest")

    grey, same, slope, bend = np.pad(planes[0], 2, "edge"), [0, 1, 0], [-1, 0, 1], [1, -2, 1]
    smooth = filtered(grey, [1, 2, 1], [1, 2, 1]) / 16
    dx, dy = filtered(grey, slope, same), filtered(grey, same, slope)
    xx, yy = filtered(smooth, bend, same), filtered(smooth, same, bend)
    xy = filtered(smooth, slope, slope) / 4
    compass = [(np.cos(k * np.pi / 4), np.sin(k * np.pi / 4)) for k in range(8)]
    votes = [c * dx + s * dy - np.hypot(dx, dy) / 2**0.5 for c, s in compass] + [
        sign * (c * c * xx + 2 * c * s * xy + s * s * yy) - np.sqrt(xx**2 + yy**2 + 2 * xy**2) / 2
        for sign in (1, -1)
        for c, s in compass[:4]
    ]
    pixels = np.dstack([*np.maximum(votes, 0)[:, 2:-2, 2:-2], *planes / 16])
    sums = pixels.reshape(len(pixels) // 4, 4, -1, 4, 19).sum(axis=(1, 3))
    margins = [(MARGIN, MARGIN)] * 2 + [(0, 0)]
    blurs = [np.dstack([np.pad(sums[..., :16], margins), np.pad(sums[..., 16:], margins, "edge")])]
    for taps in [1, 2, 1], [1, 0, 2, 0, 1]:
        weights = np.outer(taps, taps)[..., np.newaxis] / 16
        blurs.append(ndimage.correlate(blurs[-1], weights, mode="nearest"))
    cells = np.array(blurs)
    cells[..., :16] = np.sqrt(cells[..., :16] / (sums[..., :8].sum(axis=2).mean() + 0.016))
    return cells


def test_the_pyramid_matches_a_slow_version():
    pyramid = build_pyramid(PHOTO[:64, :].repeat(2, axis=1)[:, :144], SIDE)
    red, green, blue = PHOTO[:64].repeat(2, axis=1)[:, :144].transpose(2, 0, 1) / 255
    planes = np.array(
        [0.3 * red + 0.59 * green + 0.11 * blue, red - green, (red + green) / 2 - blue]
    )
    for top, rows, columns in pyramid.levels:
        zoom = 1, 4 * rows / planes.shape[1], 4 * columns / planes.shape[2]
        planes = ndimage.zoom(planes, zoom, order=1, mode="nearest", grid_mode=True)
        found = pyramid.cells[:, top : top + rows + 2 * MARGIN, : columns + 2 * MARGIN, :19]
        np.testing.assert_allclose(found, slow_cells(planes), atol=2e-3)


def slow_neighbourhood(kind, cells, y, x):
    """Turn and mirror the cells themselves, by angles and not by tables."""
    edges, turn, hand = cells[1, y, x, :8], 0, 1
    if kind.steered:
        turn = edges.argmax()
        after = np.roll(edges, -turn)
        hand = -1 if after[1:3].sum() < after[6:].sum() else 1
    directions = (turn + hand * np.arange(8)) % 8
    channels = {"edges": directions, "lines": 8 + directions % 4 + np.repeat([0, 4], 4)}

    def at(blur, radius, direction):
        step = np.array([np.sin(direction * np.pi / 4), np.cos(direction * np.pi / 4)])
        place = np.round(2 * radius * step) / 2
        near, far = np.trunc(place).astype(int), (np.sign(place) * np.ceil(abs(place))).astype(int)
        return cells[blur, y + near[0], x + near[1]], cells[blur, y + far[0], x + far[1]]

    shape = np.array([
        np.mean(at(blur, radius, direction), axis=0)[channels[channel]]
        for channel, blur, radius in kind.rings
        for direction in directions[: 8 if radius else 1]
    ])  # fmt: skip
    contrast = np.square(shape).sum() / len(shape)
    values = shape.ravel() / np.sqrt((contrast + 0.1) * len(shape))
    if kind.colour:
        own = cells[1, y, x, 16:19]
        steps = np.array([at(1, kind.colour, each)[1][16:19] - own for each in directions])
        steps /= np.sqrt((abs(steps) + 0.01) * (abs(steps).sum() + 0.4))
        values, contrast = np.r_[values, steps.ravel(), own], contrast + 0.02
    return values, contrast / (contrast + 0.3)


def slow_row(book, pyramid):
    kind, sums = book.kind, np.zeros(book.shape)
    found = points.points_of(kind, pyramid)
    for start, (x, y, _, weight, *_) in zip(found.starts, found.fields, strict=True):
        values, strength = slow_neighbourhood(
            kind, pyramid.cells, *np.unravel_index(start, pyramid.cells.shape)[1:3]
        )
        point = np.append(values, 1) @ book.projection
        point /= np.linalg.norm(point)
        distances = np.square(point - book.words).sum(axis=1)
        nearest = distances.argsort()[:2]
        odds = np.exp(-5 * distances[nearest])
        for word, share in zip(nearest, odds / odds.sum(), strict=True):
            hand, centres = word // sums.shape[2], np.arange(kind.grid)
            place = np.clip(np.array([y, 1 - x if hand else x]) * kind.grid - 0.5, 0, kind.grid - 1)
            regions = np.outer(*np.maximum(1 - abs(place[:, np.newaxis] - centres), 0))
            if kind.grid == 1:
                regions = np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / (2 * 0.3**2))
            z = (point - book.words[word]) * book.inverse_spreads[word]
            moments = weight * strength * share * np.r_[z, (z * z - 1) / 2**0.5]
            sums[hand, :, word % sums.shape[2]] += np.outer(np.append(1, regions), moments)
    size = abs(sums).sum(axis=3, keepdims=True) + 1e-6
    roots = sums / np.sqrt(abs(sums) + 0.1 * size / sums.shape[3]) / size**0.25
    row = []
    for part in roots[:, :1], roots[:, 1:]:
        unit = part.reshape(kind.hands, -1) / (np.linalg.norm(part) * kind.hands**0.5)
        row += [unit[0] + unit[1], unit[0] - unit[1]] if kind.hands == 2 else [unit[0]]
    return np.concatenate(row)


@pytest.mark.parametrize("number", range(len(KINDS)))
def test_each_kind_matches_a_slow_version(descriptor, number):
    book, pyramid = descriptor.codebooks[number], build_pyramid(PHOTO[:70], 32)
    expected = slow_row(book, pyramid)
    row = np.empty(len(expected), np.float32)
    book.encode(pyramid, np.empty(book.kind.words + 1, np.float32), row)
    assert np.linalg.norm(row - expected) < 0.01


def test_a_mirror_negates_the_handed_blocks_and_a_turn_leaves_the_steered_ones(descriptor):
    row, mirrored, turned = map(descriptor.describe, (PHOTO, PHOTO[:, ::-1], np.rot90(PHOTO)))
    for block in descriptor.blocks:
        here, sign = block.columns, -1 if block.handed else 1
        assert np.linalg.norm(row[here] - sign * mirrored[here]) < 0.05
        moved = np.linalg.norm(row[here] - turned[here])
        assert moved > 0.3 if block.kind.startswith("upright") else moved < 0.05


def test_a_small_spot_stands_out_from_stronger_stripes():
    image = np.tile(np.uint8(128 + 60 * np.sin(np.arange(SIDE))), (SIDE, 1))
    image[60:64, 20:24] -= 50
    found = points.points_of(KINDS[-1], build_pyramid(image, SIDE)).fields
    assert SIDE * found[0, [points.X, points.Y]] == pytest.approx([22, 62], abs=5)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2, 3), (50, 70, 3)])
def test_any_shape_gives_finite_values_that_its_points_account_for(descriptor, shape):
    random = np.random.default_rng(0)
    weights = random.normal(size=descriptor.size).astype(np.float32)
    weights[descriptor.summary] = 0
    for image in random.integers(0, 256, shape, np.uint8), np.zeros(shape, np.uint8):
        total = descriptor.contributions(image, weights)[:, 3].sum()
        assert total == pytest.approx(weights @ descriptor.describe(image), abs=1e-3)


def test_fewer_kinds_give_the_same_columns_and_grey_equals_its_rgb(descriptor):
    fewer, columns = descriptor.only({"upright edges", "spots"})
    assert np.array_equal(fewer.describe(PHOTO), descriptor.describe(PHOTO)[columns])
    grey = data.camera()
    assert np.array_equal(fewer.describe(grey), fewer.describe(np.dstack([grey] * 3)))
