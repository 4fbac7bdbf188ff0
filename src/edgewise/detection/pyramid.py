"""Images at every octave, from which any scale can be rendered without aliasing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

OCTAVES = 14
_load16 = simd.loader(16)


class Pyramids(NamedTuple):
    """Planes of brightness and, in colour, of red less green and blue less yellow, around 128."""

    pixels: np.ndarray
    layout: np.ndarray
    """(images, planes, octaves, 3): each plane's start in `pixels`, its height and its width."""

    @classmethod
    def of(cls, image: np.ndarray, colour: bool) -> "Pyramids":
        """Of one uint8 image, which is grey unless `colour` is set."""
        flat = np.ascontiguousarray(image).reshape(-1)
        flat.flags.writeable = False  # One array type, so one compilation.
        layout = np.empty((1, 3 if colour else 1, OCTAVES, 3), np.int64)
        # NumPy asks for huge pages, and numba does not. Pixels are read in pairs, hence one more.
        pixels = np.empty(_lay_out(*image.shape[:2], layout) + 1, np.uint8)
        _build(flat, layout, pixels)
        return cls(pixels, layout)

    @classmethod
    def joined(cls, parts: Sequence["Pyramids"]) -> "Pyramids":
        layout = np.concatenate([part.layout for part in parts])
        layout[..., 0] += np.cumsum([0] + [len(part.pixels) for part in parts[:-1]])[:, None, None]
        return cls(np.concatenate([part.pixels for part in parts]), layout)

    @property
    def colour(self) -> bool:
        return self.layout.shape[1] > 1

    def shape(self, image: int) -> tuple[int, int]:
        return tuple(self.layout[image, 0, 0, 1:].tolist())

    def turned(self, image: int, turn: int) -> "Pyramids":
        """One of the images. The bits of `turn` mirror it, flip it and then transpose it."""
        if turn == 0:
            return Pyramids(self.pixels, self.layout[image : image + 1])
        planes = []
        for start, height, width in self.layout[image, :, 0]:
            plane = self.pixels[start : start + height * width].reshape(height, width)
            plane = plane[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
            planes.append(Pyramids.of(plane.T if turn & 4 else plane, False))
        pixels, layout = Pyramids.joined(planes)
        return Pyramids(pixels, layout.reshape(1, -1, OCTAVES, 3))


@compiled(inline="always")
def octave_for(step: float) -> int:
    """The coarsest whose pixels are at most `step` of the image's."""
    octave = 0
    while step >= 2 << octave and octave < OCTAVES - 1:
        octave += 1
    return octave


@compiled()
def plane_for(
    pixels: np.ndarray, layout: np.ndarray, image: int, plane: int, step: float
) -> tuple[np.ndarray, float]:
    """One plane at the `octave_for` this step, and the size of its pixels."""
    octave = octave_for(step)
    start, height, width = layout[image, plane, octave]
    return pixels[start : start + height * width].reshape(height, width), float(1 << octave)


@compiled(nogil=False)
def _lay_out(height: int, width: int, layout: np.ndarray) -> int:
    """Fill in the layout, and count its pixels."""
    size = 0
    for octave in range(OCTAVES):
        for plane in range(layout.shape[1]):
            place = layout[0, plane, octave]
            place[0], place[1], place[2] = size, -(-height >> octave), -(-width >> octave)
            size += place[1] * place[2]
    return size


@compiled()
def _build(image: np.ndarray, layout: np.ndarray, pixels: np.ndarray) -> None:
    planes, area = layout.shape[1], layout[0, 0, 0, 1] * layout[0, 0, 0, 2]
    pixels[-1] = 0
    if len(image) == area:
        for i in range(area):
            pixels[i] = image[i]
        pixels[area : planes * area] = 128
    else:
        _separate(image, pixels[:area], pixels[area : 2 * area], pixels[2 * area : 3 * area])
    for octave in range(1, OCTAVES):
        for plane in range(planes):
            source, rows, columns = layout[0, plane, octave - 1]
            _halve(pixels[source:], rows, columns, pixels[layout[0, plane, octave, 0] :])


@compiled(_nrt=False)
def _separate(rgb: np.ndarray, grey: np.ndarray, red: np.ndarray, blue: np.ndarray) -> None:
    for i in range(len(grey)):
        r, g, b = rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]
        grey[i] = np.uint16(77 * r + 150 * g + 29 * b + 128) >> 8
        red[i] = np.uint16(256 + r - g) >> 1
        blue[i] = np.uint16(512 + 2 * b - r - g) >> 2


@compiled(_nrt=False)
def _halve(source: np.ndarray, height: int, width: int, half: np.ndarray) -> None:
    columns = (width + 1) // 2
    for y in range((height + 1) // 2):
        above, below = source[2 * y * width :], source[min(2 * y + 1, height - 1) * width :]
        row = half[y * columns :]
        for x in range(width // 2):
            total = above[2 * x] + above[2 * x + 1] + below[2 * x] + below[2 * x + 1]
            row[x] = np.uint16(total + 2) >> 2
        if width % 2:
            row[columns - 1] = np.uint16(above[width - 1] + below[width - 1] + 1) >> 1


@compiled()
def resample(source: np.ndarray, step: float, top: float, left: float, pixels: np.ndarray) -> None:
    """Fill `pixels`, at least a vector wide, with part of the source shrunk bilinearly by `step`.

    The source's edge pixels continue beyond it.
    """
    height, width = pixels.shape
    first, _ = _between(left, step, source.shape[1])
    last, _ = _between(left + width - 1, step, source.shape[1])
    count = min(last + 2, source.shape[1]) - first
    span = -(-width // simd.LANES) * simd.LANES
    columns, shares = np.zeros(span, np.uint32), np.zeros(span, np.int32)
    for x in range(width):
        column, shares[x] = _between(left + x, step, source.shape[1])
        columns[x] = column - first
    line = np.zeros(count + 2 * simd.LANES, np.uint16)
    pairs, gathered = np.empty(count + simd.LANES, np.int32), np.empty(span, np.int32)
    for y in range(height):
        row, share = _between(top + y, step, len(source))
        upper = row * source.shape[1] + first
        lower = min(row + 1, len(source) - 1) * source.shape[1] + first
        _blend_rows(source, upper, lower, share, count, line)
        # Neighbours travel in one word, so that the only loop without vectors is a bare copy.
        for x in range(0, count, simd.LANES):
            own, following = simd.load(line, x), simd.load(line, x + 1)
            simd.store(
                pairs, x, simd.convert(own, np.int32) | simd.convert(following, np.int32) << 16
            )
        for x in range(span):
            gathered[x] = pairs[columns[x]]
        for start in range(0, width, simd.LANES):
            x = min(start, width - simd.LANES)  # The last vector overlaps its neighbour.
            pair = simd.load(gathered, x)
            near, far = pair & 0xFFFF, pair >> 16 & 0xFFFF
            mixed = (near << 8) + (far - near) * simd.load(shares, x) + 2**15
            simd.store(pixels, y * width + x, simd.convert(mixed >> 16, np.uint8))


@compiled(inline="always")
def _blend_rows(
    source: np.ndarray, upper: int, lower: int, share: int, count: int, line: np.ndarray
) -> None:
    """`upper` and `lower` are offsets in the flat source."""
    vectors = min(count + 15, source.size - lower) // 16 * 16
    for x in range(0, vectors, 16):
        above = simd.convert(_load16(source, upper + x), np.uint16)
        below = simd.convert(_load16(source, lower + x), np.uint16)
        simd.store(line, x, above * (256 - share) + below * share)
    for x in range(vectors, count):  # Only at the very end of the source.
        line[x] = source.flat[upper + x] * (256 - share) + source.flat[lower + x] * share


@compiled(inline="always")
def _between(index: float, step: float, length: int) -> tuple[int, int]:
    """The source pixel at or before this pixel's centre, and the next one's share in 256ths."""
    place = int(min(max((index + 0.5) * step - 0.5, 0.0), length - 1.0) * 256 + 0.5)
    return place >> 8, place & 255
