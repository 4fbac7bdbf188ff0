"""Write detections: as tables, as COCO, and as labels for people to correct in their tools."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from xml.etree import ElementTree

import yaml

from edgewise.errors import InputError
from edgewise.io.boxes.text_formats import YOLO_LINE
from edgewise.io.boxes.yolo_config import class_names
from edgewise.io.files import atomic_path, check_writable
from edgewise.io.mirroring import mirrored, relative_paths
from edgewise.io.tables import write_csv

_COCO_FILE = "annotations/instances_default.json"  # CVAT's importer insists on both names.


class Detection(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    score: float
    label: str


class Scanned(NamedTuple):
    """A picture or a video's frame, with what was found in it."""

    path: Path
    frame: int | None
    width: int
    height: int
    detections: list[Detection]

    def key(self, with_frame: bool) -> list[object]:
        return [self.path, self.frame] if with_frame else [self.path]


def write_boxes(file: TextIO, scanned: Iterable[Scanned], frames: bool) -> None:
    rows = ([*each.key(frames), *found] for each in scanned for found in each.detections)
    write_csv(file, ["path", *["frame"] * frames, *Detection._fields], rows)


def write_counts(
    file: TextIO, scanned: Iterable[Scanned], frames: bool, classes: Sequence[str]
) -> None:
    def row(each: Scanned) -> list[object]:
        labels = [found.label for found in each.detections]
        return [*each.key(frames), *map(labels.count, classes)]

    write_csv(file, ["path", *["frame"] * frames, *classes], map(row, scanned))


def as_coco(scanned: Iterable[Scanned], classes: Sequence[str]) -> dict[str, Any]:
    images = []
    annotations: list[dict[str, Any]] = []
    for number, (path, frame, width, height, detections) in enumerate(scanned, 1):
        image = {"id": number, "file_name": str(path), "width": width, "height": height}
        images.append(image if frame is None else {**image, "frame": frame})
        for found in detections:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": classes.index(found.label) + 1,
                    "bbox": found[:4],
                    "area": round(found.width * found.height, 1),
                    "iscrowd": 0,
                    "segmentation": [],
                    "score": found.score,
                }
            )
    categories = [{"id": i, "name": name, "supercategory": ""} for i, name in enumerate(classes, 1)]
    return {
        "info": {},
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }


class PreLabels:
    """Labels for these pictures in `folder`, as "yolo", "voc" or "coco".

    Making it refuses, before any scanning, to replace a file without `overwrite`.
    """

    def __init__(
        self,
        folder: Path,
        format: str,
        pictures: Sequence[Path],
        classes: Sequence[str],
        overwrite: bool,
    ) -> None:
        self.folder, self._format, self._overwrite = folder, format, overwrite
        self._classes = list(classes)
        self._root, self._relative = relative_paths(pictures)
        self._files: dict[Path, Path] = {}
        self._shared = [folder / _COCO_FILE] if format == "coco" else []
        if format != "coco":
            suffix = ".txt" if format == "yolo" else ".xml"
            self._files = mirrored(pictures, folder, lambda p: p.with_suffix(suffix), overwrite)
        if format == "yolo":
            self._plan_yolo()
        if clashes := set(self._shared) & set(self._files.values()):
            raise InputError(f"A picture's labels would be written as {min(clashes)}. Rename it.")
        for file in self._shared:
            check_writable(file, overwrite)

    def _plan_yolo(self) -> None:
        """Labels that are there already keep their meaning, so their class numbers go on."""
        replaced = set(self._files.values())
        kept = [file for file in self.folder.rglob("*.txt") if file not in replaced]
        known = class_names(self.folder, self.folder).names if kept else {}
        if not known and (unnamed := next(filter(_holds_yolo, kept), None)):
            raise InputError(
                f"No classes.txt names the class numbers in {unnamed}, so new labels could clash "
                "with them. Add one, or choose another folder."
            )
        names = [known.get(number) or str(number) for number in range(max(known, default=-1) + 1)]
        new = [name for name in self._classes if name not in names]
        self._classes = names + new
        from_earlier_run = self._overwrite and (self.folder / "obj.list").exists()
        if new or from_earlier_run:
            self._shared = [self.folder / name for name in self._yolo_configs([])]

    def write(self, scanned: Sequence[Scanned]) -> None:
        for file, text in self._texts([_clipped(each) for each in scanned]):
            with atomic_path(file, self._overwrite) as partial:
                partial.write_bytes(text.encode(errors="surrogateescape"))

    def _texts(self, scanned: list[Scanned]) -> Iterator[tuple[Path, str]]:
        if self._format == "coco":
            coco = as_coco(scanned, self._classes)
            for image, each in zip(coco["images"], scanned, strict=True):
                relative = self._relative[each.path]  # Tools match pictures by this name.
                image |= {"file_name": relative.as_posix(), "path": str(self._root / relative)}
            yield self._shared[0], json.dumps(coco, indent=1)
        elif self._format == "voc":
            for each in scanned:
                yield self._files[each.path], _as_voc(each, self._root, self._relative[each.path])
        else:
            configs = self._yolo_configs(scanned)
            yield from ((file, configs[file.name]) for file in self._shared)
            yield from ((self._files[each.path], _as_yolo(each, self._classes)) for each in scanned)

    def _yolo_configs(self, scanned: list[Scanned]) -> dict[str, str]:
        """labelImg reads the first, Ultralytics and Roboflow the second, and CVAT the others."""
        names = "".join(f"{name}\n" for name in self._classes)
        config = {"train": str(self._root), "nc": len(self._classes), "names": self._classes}
        return {
            "classes.txt": names,
            "data.yaml": yaml.safe_dump(config, allow_unicode=True, sort_keys=False),
            "obj.names": names,
            "obj.data": f"classes = {len(self._classes)}\nnames = obj.names\ntrain = obj.list\n",
            "obj.list": "".join(f"{self._relative[each.path].as_posix()}\n" for each in scanned),
        }


def _holds_yolo(file: Path) -> bool:
    return bool(YOLO_LINE.match(file.read_text(errors="replace")))


def _clipped(scanned: Scanned) -> Scanned:
    """Tools refuse boxes that reach past the picture."""
    detections = []
    for x, y, width, height, score, label in scanned.detections:
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + width, scanned.width), min(y + height, scanned.height)
        if left < right and top < bottom:
            sides = round(right - left, 1), round(bottom - top, 1)
            detections.append(Detection(left, top, *sides, score, label))
    return scanned._replace(detections=detections)


def _as_yolo(scanned: Scanned, classes: list[str]) -> str:
    across, down = scanned.width, scanned.height
    return "".join(
        f"{classes.index(label)} {(x + width / 2) / across:.6f} {(y + height / 2) / down:.6f} "
        f"{width / across:.6f} {height / down:.6f}\n"
        for x, y, width, height, _, label in scanned.detections
    )


def _as_voc(scanned: Scanned, root: Path, relative: Path) -> str:
    annotation = ElementTree.Element("annotation")
    _add(annotation, folder=root.name, filename=relative.as_posix(), path=root / relative)
    _add(annotation, size={"width": scanned.width, "height": scanned.height, "depth": 3})
    for x, y, width, height, _, label in scanned.detections:
        corners = {
            "xmin": round(x) + 1,
            "ymin": round(y) + 1,
            "xmax": round(x + width),
            "ymax": round(y + height),
        }
        flags = {"pose": "Unspecified", "truncated": 0, "difficult": 0}
        _add(annotation, object={"name": label, **flags, "bndbox": corners})
    ElementTree.indent(annotation)
    return ElementTree.tostring(annotation, "unicode") + "\n"


def _add(parent: ElementTree.Element, **children: object) -> None:
    for tag, content in children.items():
        child = ElementTree.SubElement(parent, tag)
        if isinstance(content, dict):
            _add(child, **content)
        else:
            child.text = str(content)
