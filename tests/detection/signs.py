"""Made-up scenes with a ring-and-bar sign among other shapes."""

import numpy as np
from PIL import Image, ImageDraw


def sign(width, ground=230, ink=30):
    """The ring is on the left, so it differs from its mirror image."""
    image = Image.new("L", (240, 160), ground)
    draw = ImageDraw.Draw(image)
    draw.ellipse((15, 25, 125, 135), outline=ink, width=22)
    draw.rectangle((165, 20, 215, 140), fill=ink)
    return np.asarray(image.resize((width, width * 2 // 3), Image.Resampling.BOX))


def clutter(rng, height=150, width=200):
    image = Image.fromarray(rng.integers(215, 240, (height, width), np.uint8))
    draw = ImageDraw.Draw(image)
    for _ in range(12):
        x, y, across, down = rng.integers([width, height, 40, 40]).tolist()
        shape = draw.rectangle if rng.random() < 0.5 else draw.ellipse
        shape((x, y, x + across, y + down), fill=int(rng.integers(200)))
    return np.array(image)


def scene(rng, width):
    """An image, and the (1, 4) box of its sign."""
    image, drawn = clutter(rng), sign(width, int(rng.integers(190, 250)), int(rng.integers(90)))
    y, x = rng.integers(np.subtract(image.shape, drawn.shape))
    image[y : y + len(drawn), x : x + width] = drawn
    return image, np.array([[x, y, width, len(drawn)]], float)


def scenes(widths, seed):
    rng = np.random.default_rng(seed)
    images, boxes = zip(*(scene(rng, width) for width in widths), strict=True)
    return list(images), list(boxes)


SHAPES = {"red disc": (200, 60, 60), "green disc": (60, 130, 60), "red ring": (200, 60, 60)}


def shapes(count, seed):
    """Images with one stretched shape of each class, their boxes, and their labels."""
    rng, images, boxes = np.random.default_rng(seed), [], []
    for _ in range(count):
        image = Image.fromarray(clutter(rng, 110, 180)).convert("RGB")
        sizes = rng.integers(24, 44, (3, 2))
        corners = np.column_stack([60 * rng.permutation(3) + 8, rng.integers(5, 60, 3)])
        for (name, colour), corner, size in zip(SHAPES.items(), corners, sizes, strict=True):
            fill = "white" if "ring" in name else colour
            ImageDraw.Draw(image).ellipse([*corner, *(corner + size - 1)], fill, colour, 7)
        images.append(np.array(image))
        boxes.append(np.hstack([corners, sizes]).astype(float))
    return images, boxes, [list(SHAPES)] * count


def write_shapes(folder, count, seed):
    """`shapes` as files, and the path of the table of their boxes."""
    folder.mkdir()
    rows = ["path,x,y,width,height,label"]
    for number, (image, boxes, labels) in enumerate(zip(*shapes(count, seed), strict=True)):
        Image.fromarray(image).save(folder / f"{number}.png")
        for box, label in zip(boxes, labels, strict=True):
            rows.append(",".join(map(str, [f"{number}.png", *box, label])))
    (folder / "boxes.csv").write_text("\n".join(rows))
    return folder / "boxes.csv"
