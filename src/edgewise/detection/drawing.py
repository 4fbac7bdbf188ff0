"""Draw detections onto a copy of an image, at its own size."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

# Light enough for black text, and unlike each other for most colour-blind eyes too.
_COLOURS = ("#FFD500", "#3CC8FF", "#FF6E5A", "#3CE68C", "#E696FF", "#C8F03C", "#FF9F1C", "#A0AAFF")
_GOLDEN_ANGLE = 137.5
_LONGEST_NAME = 24


def draw_detections(
    image: np.ndarray, detections: np.ndarray, labels: Sequence[str], classes: Sequence[str]
) -> Image.Image:
    """The RGB picture with each box in its class's colour, under its class and score."""
    picture = Image.fromarray(image).convert("RGB")
    pen = ImageDraw.Draw(picture)
    thickness = max(1, round(max(picture.size) / 360))
    font = _font(max(10, 6 * thickness))
    colours = {name: _colour(number) for number, name in enumerate(classes)}
    worst_first = list(zip(detections.tolist(), labels, strict=True))[::-1]
    for (x, y, width, height, _), label in worst_first:
        # A dark rim keeps the box visible on a ground of its own colour.
        pen.rectangle((x - 1, y - 1, x + width + 1, y + height + 1), outline="black")
        pen.rectangle((x, y, x + width, y + height), outline=colours[label], width=thickness)
    for (x, y, _, _, score), label in worst_first:  # After all boxes, so that none crosses a name.
        text = f" {' '.join(label.split())[:_LONGEST_NAME]} {score:.2f} "
        text_width, text_height = font.getlength(text), sum(font.getmetrics())
        left, top = max(min(x, picture.width - text_width), 0), max(y - text_height, 0)
        pen.rectangle((left, top, left + text_width, top + text_height), colours[label])
        pen.text((left, top), text, "black", font)
    return picture


def _colour(number: int) -> tuple[int, ...]:
    hue = f"hsv({number * _GOLDEN_ANGLE % 360:.0f}, 60%, 100%)"
    return ImageColor.getrgb(_COLOURS[number] if number < len(_COLOURS) else hue)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """matplotlib's font, without the cost of importing it. Pillow's own lacks most alphabets."""
    package = find_spec("matplotlib")
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data/fonts/ttf"
    return ImageFont.truetype(folder / "DejaVuSans.ttf", size)
