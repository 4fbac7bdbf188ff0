"""Tiny stand-ins for the public data sets, cut from the pictures that ship inside scikit-image."""

import io
import tarfile
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

# The two groups share no photograph, just as the general images hold none from Caltech-101.
_GENERAL = ("camera.png", "brick.png", "rocket.jpg", "page.png", "text.png", "retina.jpg")
_CLASSES = ("astronaut.png", "chelsea.png", "coffee.png", "coins.png", "ihc.png", "gravel.png")

Members = Iterator[tuple[str, Image.Image | bytes]]


def write_demo_archive(name: str, path: Path) -> None:
    """Write the archive of `demo-caltech101`, `demo-bsds500`, `demo-cbcl` or `demo-uiuc`."""
    makers = {"caltech101": _objects, "bsds500": _general, "cbcl": _faces, "uiuc": _vehicles}
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for member, content in makers[name.removeprefix("demo-")](np.random.default_rng(0)):
            data = content if isinstance(content, bytes) else _encoded(content, member)
            info = tarfile.TarInfo(member)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))


def _objects(rng: np.random.Generator) -> Members:
    for photo in _CLASSES:
        for number in range(12):
            name = f"101_ObjectCategories/{Path(photo).stem}/image_{number:04}.jpg"
            yield name, _crop(photo, (128, 96), rng)


def _general(rng: np.random.Generator) -> Members:
    for number in range(24):
        crop = _crop(_GENERAL[number % len(_GENERAL)], (160, 120), rng)
        yield f"BSDS500/data/images/train/{number}.jpg", crop


def _faces(rng: np.random.Generator) -> Members:
    faces = np.load(str(files("skimage") / "data" / "lfw_subset.npy"))[:100]
    for number, face in enumerate(faces):
        part = "train" if number < 60 else "test"
        patch = Image.fromarray((face * 255).astype(np.uint8)).resize((19, 19))
        yield f"{part}/face/{number}.pgm", patch
        for photo in _CLASSES[:4]:
            name = f"{part}/non-face/{Path(photo).stem}{number}.pgm"
            yield name, _crop(photo, (19, 19), rng).convert("L")


def _vehicles(rng: np.random.Generator) -> Members:
    def background(size: tuple[int, int]) -> Image.Image:
        return _crop(rng.choice(_CLASSES), size, rng).convert("L")

    def motorcycle(view: str) -> Image.Image:
        box = np.array([100, 90, 690, 460]) + rng.integers(-20, 20, 4)
        return _photo(f"motorcycle_{view}.png").resize((100, 40), box=tuple(box)).convert("L")

    for number in range(30):
        yield f"CarData/TrainImages/pos-{number}.pgm", motorcycle("left")
        yield f"CarData/TrainImages/neg-{number}.pgm", background((100, 40))
    corners = [(int(rng.integers(70)), int(rng.integers(90))) for _ in range(8)]
    for number, (top, left) in enumerate(corners):
        scene = background((200, 120))
        scene.paste(motorcycle("right"), (left, top))
        yield f"CarData/TestImages/test-{number}.pgm", scene
    lines = (f"{number}: ({top},{left})\n" for number, (top, left) in enumerate(corners))
    yield "CarData/trueLocations.txt", "".join(lines).encode()


def _crop(name: str, size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """A random part of a photograph, a third to two thirds of its size."""
    photo = _photo(name)
    scale = rng.uniform(1 / 3, 2 / 3) * min(photo.width / size[0], photo.height / size[1])
    width, height = size[0] * scale, size[1] * scale
    left, top = rng.uniform(0, photo.width - width), rng.uniform(0, photo.height - height)
    return photo.resize(size, box=(left, top, left + width, top + height))


@cache
def _photo(name: str) -> Image.Image:
    # Straight from the package: skimage.data's own functions may go to the network.
    with Image.open(str(files("skimage") / "data" / name)) as image:
        return image.convert("RGB")


def _encoded(image: Image.Image, name: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, Image.registered_extensions()[Path(name).suffix])
    return buffer.getvalue()
