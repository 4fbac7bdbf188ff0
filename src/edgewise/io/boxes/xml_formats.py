"""Parse Pascal VOC, LabelMe's XML, CVAT's XML and dlib's."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from edgewise.errors import InputError
from edgewise.io.boxes.entries import (
    Box,
    Entry,
    centred,
    enclosing,
    number,
    sized,
    stated_size,
    turned,
)


def read_xml(file: Path) -> tuple[str, list[Entry]]:
    """The format's name and the entries; none for XML of another kind."""
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file} is not well-formed XML: {error}.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # Without its namespace.
    if root.tag == "annotation":
        return "Pascal VOC", [_voc(file, root)]
    if root.tag == "annotations":
        return "CVAT", [*_cvat_images(file, root), *_cvat_tracks(file, root)]
    return "dlib", list(_dlib(file, root)) if root.tag == "dataset" else []


def _voc(file: Path, root: Element) -> Entry:
    """LabelMe's XML, which CVAT writes too, is the same but for polygons in place of boxes."""
    width = root.findtext("size/width") or root.findtext("imagesize/ncols")
    height = root.findtext("size/height") or root.findtext("imagesize/nrows")
    name, last_seen = (root.findtext(tag, "").strip() for tag in ("filename", "path"))
    size = stated_size(width, height, str(file))
    entry = Entry(file, str(file), name, last_seen, size, own_file=True)
    for count, item in enumerate(root.findall("object"), 1):
        if item.findtext("deleted", "").strip() != "1":
            with entry.noting_faults():
                entry.boxes.append(_voc_box(item, f"{file}, object {count}"))
    return entry


def _voc_box(item: Element, where: str) -> Box:
    label = item.findtext("name", "").strip()
    outline = [(point.findtext("x"), point.findtext("y")) for point in item.findall("polygon/pt")]
    if outline and item.find("bndbox") is None:
        return enclosing(outline, where, label)
    holder = "bndbox" if item.find("segm/box") is None else "segm/box"
    corners = [
        number(item.findtext(f"{holder}/{tag}"), f"{where}, <{tag}>")
        for tag in ("xmin", "ymin", "xmax", "ymax")
    ]
    box = enclosing([corners[:2], corners[2:]], where, label)
    if box.width and box.height:  # Corners count from 1, and both lie inside the box.
        box = box._replace(x=box.x - 1, y=box.y - 1, width=box.width + 1, height=box.height + 1)
    return turned(box, item.findtext("attributes/attribute[name='rotation']/value"))


def _cvat_images(file: Path, root: Element) -> Iterator[Entry]:
    for image in root.findall("image"):
        name = image.get("name", "")
        where = f"{file}, image '{name}'"
        size = stated_size(image.get("width"), image.get("height"), where)
        entry = Entry(file, where, name, size=size, subset=image.get("subset", ""))
        for count, shape in enumerate(image, 1):
            _add_cvat_shape(entry, shape, shape.get("label", ""), f"{where}, shape {count}")
        yield entry


def _cvat_tracks(file: Path, root: Element) -> Iterator[Entry]:
    """A video's boxes are listed by object. Its pictures are named after their frame."""
    frames: dict[tuple[str, str], Entry] = {}
    sides = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size = stated_size(next(sides), next(sides), str(file))
    for track in root.findall("track"):
        subset = track.get("subset", "")
        for shape in track:
            if shape.get("outside") == "1" or not (frame := shape.get("frame")):
                continue
            where = f"{file}, frame {frame}"
            new = Entry(file, where, f"frame_{frame:0>6}", size=size, subset=subset)
            entry = frames.setdefault((subset, frame), new)
            where = f"{where}, track {track.get('id')}"
            _add_cvat_shape(entry, shape, track.get("label", ""), where)
    yield from frames.values()


def _add_cvat_shape(entry: Entry, shape: Element, label: str, where: str) -> None:
    def numbers(*names: str) -> list[float]:
        return [number(shape.get(name), f"{where}, {name}") for name in names]

    with entry.noting_faults():
        if shape.tag == "tag":
            entry.tags.append(label)
        elif shape.tag == "box":
            box = enclosing([numbers("xtl", "ytl"), numbers("xbr", "ybr")], where, label)
            entry.boxes.append(turned(box, shape.get("rotation")))
        elif shape.tag == "ellipse":
            x, y, across, down = numbers("cx", "cy", "rx", "ry")
            box = centred((x, y, 2 * across, 2 * down), where, label)
            entry.boxes.append(turned(box, shape.get("rotation"), ellipse=True))
        elif shape.tag == "polygon":
            points = [point.split(",") for point in shape.get("points", "").split(";")]
            entry.boxes.append(enclosing(points, where, label))
        elif shape.tag == "mask":
            entry.boxes.append(sized(numbers("left", "top", "width", "height"), where, label))
        else:
            entry.leave_out(where, shape.tag)


def _dlib(file: Path, root: Element) -> Iterator[Entry]:
    for image in root.findall("images/image"):
        name = image.get("file", "")
        where = f"{file}, image '{name}'"
        size = stated_size(image.get("width"), image.get("height"), where)
        entry = Entry(file, where, name, size=size)
        for count, item in enumerate(image.findall("box"), 1):
            with entry.noting_faults():
                values = [item.get(key) for key in ("left", "top", "width", "height")]
                box = sized(values, f"{where}, box {count}", item.findtext("label", "").strip())
                entry.boxes.append(box._replace(crowd=item.get("ignore") in ("1", "true")))
        yield entry
