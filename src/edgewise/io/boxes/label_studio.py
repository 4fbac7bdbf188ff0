"""Parse Label Studio's tasks: in full (JSON), or flattened to a record each (JSON-MIN, CSV)."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from edgewise.errors import InputError
from edgewise.io.boxes.entries import Entry, centred, enclosing, number, sized, stated_size, turned
from edgewise.io.listing import has_picture_suffix

Record = dict[str, Any]

_BOOKKEEPING = frozenset(
    {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
)


def is_task(record: Record) -> bool:
    if "data" in record:
        return "annotations" in record or "completions" in record
    return "annotation_id" in record or {"result", "task"} <= record.keys()


def read_tasks(file: Path, records: list[Record]) -> list[Entry]:
    """An entry for each task that someone has labelled. Predictions are not labels."""
    entries = {}
    for count, record in enumerate(records, 1):
        if "result" in record:  # Cloud storage gets a file for each annotation.
            record = {**record["task"], "annotations": [record]}
        where = f"{file}, task {record.get('id', count)}"
        data, values = _full(record) if "data" in record else _flattened(record)
        if values is None:
            continue
        entry = Entry(file, where, fractions=True, subset=str(data.get("split", "")))
        with entry.noting_faults():
            entry.image = _picture(data, where)
        for place, value in enumerate(values, 1):
            with entry.noting_faults():
                _add(entry, value, f"{where}, region {place}")
        # Flattened, each annotator of a task has a record. As in full, the last one counts.
        entries[where, entry.image] = entry
    return list(entries.values())


def _full(task: Record) -> tuple[Record, list[Record] | None]:
    annotations = task.get("annotations") or task.get("completions") or []
    done = [each for each in annotations if not each.get("was_cancelled")]
    if not done:
        return task["data"], None
    chosen = [each for each in done if each.get("ground_truth")] or done
    regions: dict[object, Record] = {}
    for count, result in enumerate(chosen[-1].get("result") or []):
        if "value" in result:  # A region's shape and its label may be two results with one id.
            sides = {key: result.get(key) for key in ("original_width", "original_height")}
            regions.setdefault(result.get("id") or count, sides).update(result["value"])
    return task["data"], list(regions.values())


def _flattened(record: Record) -> tuple[Record, list[Record] | None]:
    """Here a task's data and its labels lie side by side, under names that the project chose."""
    if record.get("annotation_id") in (None, ""):
        return record, None
    fields = {key: value for key, value in record.items() if key not in _BOOKKEEPING}
    values = [
        item
        for value in fields.values()
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, dict)
    ]
    texts = {
        key: value
        for key, value in fields.items()
        if value and isinstance(value, str) and key != "split" and not _as_picture(value)
    }
    usual = [texts[key] for key in ("choice", "label", "class") if key in texts]
    return record, [*values, {"choices": usual[:1] or list(texts.values())}]


def _picture(data: Record, where: str) -> str:
    texts = [value for value in (data.get("image"), *data.values()) if isinstance(value, str)]
    if name := next(filter(None, map(_as_picture, texts)), ""):
        return name
    raise InputError(f"{where}: its data names no picture.")


def _as_picture(address: str) -> str:
    """The path in a picture's address, or nothing. Addresses are never fetched."""
    path = address.partition("/local-files/?d=")[2] or address.partition("?")[0]
    return unquote(path) if has_picture_suffix(path) else ""


def _add(entry: Entry, value: Record, where: str) -> None:
    """Positions are in percent of the picture's sides."""
    names = [name for key in value if key.endswith("labels") for name in value[key] or []]
    choices = [*value.get("choices", []), *(path[-1] for path in value.get("taxonomy", []))]
    if value.keys().isdisjoint({"x", "points", "rle"}):
        entry.tags += map(str, choices)
        return
    label = str(next(iter(names or choices), ""))
    size = stated_size(value.get("original_width"), value.get("original_height"), where)
    entry.size = size if all(size) else entry.size
    # A turn is about (x, y), and in pixels, which are square where percents are not.
    aspect = size[0] / size[1] if all(size) else 1
    if "points" in value:
        box = enclosing(value["points"], where, label)
    elif "radiusX" in value:
        radii = (2 * number(value.get(key), where) for key in ("radiusX", "radiusY"))
        box = centred((value["x"], value.get("y"), *radii), where, label)
    elif "height" in value:
        box = sized([value.get(key) for key in ("x", "y", "width", "height")], where, label)
    else:
        entry.leave_out(where, "brush" if "rle" in value else "key point")
        return
    box = box._replace(x=box.x * aspect, width=box.width * aspect)
    if value.get("rotation"):
        pivot = number(value.get("x"), where) * aspect, number(value.get("y"), where)
        box = turned(box, value["rotation"], pivot, ellipse="radiusX" in value)
    x, width = box.x / aspect / 100, box.width / aspect / 100
    entry.boxes.append(box._replace(x=x, y=box.y / 100, width=width, height=box.height / 100))
